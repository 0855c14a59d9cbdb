//! The sizes of an adapter, and what follows from them.

use linkloom_verilog::dialect::*;

use super::frame::{self, Frame};
use super::packet::{CHANNELS, LONGEST_PACKET_WORDS};
use super::registers::MemoryBlocks;
use super::tables::TableWrite;
use crate::primitives::index_bits;
use crate::takeover::StreamShape;

/// A buffer holds one packet, and starts on a multiple of 16 words.
pub const BUFFER_WORD_BITS: usize = 4;

/// The host holds at most this many credits for each channel.
pub const HOST_CREDITS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostSide {
    HyperTransport,
    Axi { id_bits: usize },
}

impl HostSide {
    pub fn id_bits(self) -> Option<usize> {
        match self {
            HostSide::HyperTransport => None,
            HostSide::Axi { id_bits } => Some(id_bits),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Stream {
        ethertype: u16,
    },
    Xgmii {
        ethertype: u16,
    },
    /// A cluster node's, whose packets hold `mtu` bytes.
    Endpoint {
        stream: StreamShape,
        mtu: usize,
    },
}

/// In cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeouts {
    pub retry: usize,
    pub frame_life: usize,
    pub dead: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub peers: usize,
    /// Posted buffers for each peer: a power of two, at least 16. The other channels have half.
    pub buffers: usize,
    pub windows: usize,
    pub exports: usize,
    pub timeouts: Timeouts,
    pub carrier: Carrier,
    pub has_registers: bool,
    pub host: HostSide,
    /// For each `node_id`, what its tables hold after reset.
    pub tables: Vec<Vec<TableWrite>>,
}

impl Shape {
    /// What the carrier allows a frame, in words.
    pub fn shortest_frame(&self) -> usize {
        match self.carrier {
            Carrier::Endpoint { .. } => frame::SHORTEST_WORDS,
            _ => frame::SHORTEST_ETHERNET_WORDS,
        }
    }

    pub fn longest_frame(&self) -> usize {
        match self.carrier {
            Carrier::Endpoint { mtu, .. } => frame::LONGEST_WORDS.min(1 + mtu / 8),
            _ => frame::LONGEST_WORDS,
        }
    }

    pub fn blocks(&self) -> MemoryBlocks {
        MemoryBlocks {
            peers: self.peers,
            windows: self.windows,
            exports: self.exports,
            has_macs: !matches!(self.carrier, Carrier::Endpoint { .. }),
        }
    }

    pub fn link_bits(&self) -> usize {
        index_bits(self.peers)
    }

    pub fn node_bits(&self) -> usize {
        index_bits(self.tables.len()).max(1)
    }

    pub fn buffers_in(&self, channel: usize) -> usize {
        self.buffers / if channel == 0 { 1 } else { 2 }
    }

    /// A buffer's number within its channel, under a bit that flips on each lap.
    pub fn pointer_bits(&self, channel: usize) -> usize {
        index_bits(self.buffers_in(channel)) + 1
    }

    /// Where each channel's pointer lies in a word of all three.
    pub fn pointers(&self) -> Vec<Field> {
        let mut last: Field = Field::new(0, 0);
        let next = |channel: usize| {
            last = last.then(self.pointer_bits(channel));
            last
        };
        (0..CHANNELS).map(next).collect()
    }

    pub fn pointers_bits(&self) -> usize {
        self.pointers()[CHANNELS - 1].end()
    }

    /// Addresses one peer's words in either memory. The sending ring needs only 9 words for each of
    /// the far end's buffers, so it never fills.
    pub fn position_bits(&self) -> usize {
        index_bits(2 * self.buffers) + BUFFER_WORD_BITS
    }

    pub fn address_bits(&self) -> usize {
        self.position_bits() + self.link_bits()
    }

    /// Where the link's number lies in an address of either memory.
    pub fn link_in_address(&self) -> Field {
        Field::new(self.position_bits(), self.link_bits())
    }

    /// Where a buffer's number lies in an address, and for each channel the first number.
    pub fn buffer_in_address(&self) -> Field {
        Field::new(BUFFER_WORD_BITS, index_bits(2 * self.buffers))
    }

    pub fn first_buffers(&self) -> Vec<Const> {
        [0, self.buffers, self.buffers * 3 / 2]
            .map(|first| Const::new(self.buffer_in_address().width(), first))
            .into()
    }

    /// For each channel, the part of its pointer that is a buffer's number.
    pub fn buffer_numbers(&self) -> Vec<Field> {
        (0..CHANNELS)
            .map(|channel| Field::new(0, self.pointer_bits(channel) - 1))
            .collect()
    }

    /// A frame ends with the packet that reaches this word. It uses a little over half the posted
    /// credits, so that they come back while the next frame is sent.
    pub fn closing_word(&self) -> usize {
        let packets: usize = self.buffers * 9 / 16;
        (frame::HEADER_WORDS - 1 + packets * LONGEST_PACKET_WORDS)
            .min(self.longest_frame() - 1 - LONGEST_PACKET_WORDS)
    }

    pub fn dialect(&self) -> Const {
        Const::new(8, frame::VERSION | index_bits(self.buffers) << 4)
    }

    /// A frame's fields, cut to the bits that this adapter uses.
    pub fn frame(&self) -> Frame {
        let wide: Frame = Frame::default();
        let cut = |field: Field, bits: usize| Field::new(field.offset(), bits);
        Frame {
            position: cut(wide.position, self.position_bits()),
            acknowledged: cut(wide.acknowledged, self.position_bits()),
            freed: cut(wide.freed, self.pointer_bits(0)),
            ..wide
        }
    }
}
