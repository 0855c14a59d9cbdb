//! A cluster's packet: header, payload, and a CRC-32 of both that goes with it from end to end.
//!
//! The header's fields, from bit 0 of its first word, are those of `Header` in order. Those that a
//! router needs come first, within the 16 bits that each link checks before it forwards anything.

use linkloom_verilog::dialect::*;

use crate::primitives::{CrcKind, index_bits};
use crate::takeover::StreamShape;

pub const PACKET_CRC: CrcKind = CrcKind::ETHERNET;

pub const MOST_SEQUENCE_BITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketShape {
    /// Bytes in a word.
    pub bytes: usize,
    /// Bits of a node's number.
    pub node_bits: usize,
    pub vcs: usize,
    pub endpoints: usize,
    /// Frames may be unordered, which the top bit of `tdest` and `tid` says.
    pub has_unordered: bool,
    /// The most payload bytes in a packet; a whole number of words.
    pub mtu: usize,
    /// The sequence number also takes what is left of its word.
    pub least_sequence_bits: usize,
}

#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Header {
    pub destination: Field,
    /// The virtual channel on the link that the packet is crossing. It counts as zero in the CRC.
    pub vc: Field,
    pub endpoint: Field,
    /// A question to the source of an open frame. A link that is down discards it.
    pub is_query: Field,
    /// A whole frame that may take detours. It has no place in `sequence`.
    pub is_unordered: Field,
    /// Zero.
    pub reserved: Field,
    /// Flips when the source is reset, so that no packet passes for the rest of an earlier frame.
    pub epoch: Field,
    pub opens_frame: Field,
    pub ends_frame: Field,
    /// `tkeep` of the frame's last word.
    pub keep: Field,
    pub source: Field,
    /// Counts the packets with payload from this source to this destination.
    pub sequence: Field,
}

impl PacketShape {
    pub fn width(self) -> usize {
        8 * self.bytes
    }

    /// Of the frames at an endpoint.
    pub fn stream(self) -> StreamShape {
        StreamShape {
            bytes: self.bytes,
            node_bits: self.unordered_bit().end(),
        }
    }

    pub fn header(self) -> Header {
        let destination: Field = Field::new(0, self.node_bits);
        let vc: Field = destination.then(index_bits(self.vcs));
        let endpoint: Field = vc.then(index_bits(self.endpoints));
        let is_query: Field = endpoint.then(1);
        let is_unordered: Field = is_query.then(self.has_unordered.into());
        let reserved: Field = is_unordered.then(4 - is_unordered.width());
        let epoch: Field = reserved.then(1);
        let opens_frame: Field = epoch.then(1);
        let ends_frame: Field = opens_frame.then(1);
        let keep: Field = ends_frame.then(self.bytes);
        let source: Field = keep.then(self.node_bits);
        let room: usize =
            (source.end() + self.least_sequence_bits).next_multiple_of(self.width()) - source.end();
        let sequence: Field = source.then(room.min(MOST_SEQUENCE_BITS));
        Header {
            destination,
            vc,
            endpoint,
            is_query,
            is_unordered,
            reserved,
            epoch,
            opens_frame,
            ends_frame,
            keep,
            source,
            sequence,
        }
    }

    /// Where `tdest` and `tid` say that a frame is unordered.
    pub fn unordered_bit(self) -> Field {
        Field::new(self.node_bits, self.has_unordered.into())
    }

    /// The start of a header, which is all that a route table needs.
    pub fn routing_bits(self) -> Field {
        let header: Header = self.header();
        Field::new(
            0,
            if self.has_unordered {
                header.is_unordered.end()
            } else {
                header.endpoint.end()
            },
        )
    }

    pub fn header_words(self) -> usize {
        self.header().sequence.end().div_ceil(self.width())
    }

    pub fn crc_words(self) -> usize {
        PACKET_CRC.bytes / self.bytes
    }

    pub fn most_words(self) -> usize {
        self.header_words() + self.mtu / self.bytes + self.crc_words()
    }

    /// The bits of a packet's word inside a node. Above them is its mark.
    pub fn data(self) -> Field {
        Field::new(0, self.width())
    }

    /// Set on the last word of a copy that is damaged or cut short.
    pub fn mark(self) -> Field {
        self.data().then(1)
    }

    /// A header's first word with ones everywhere but in `vc`.
    pub fn without_vc(self) -> Const {
        (!(Word::new(self.width(), 0) | Word::ones(self.width()) << self.header().vc)).into()
    }
}
