//! Cuts a user's frames into packets' worth, and holds each until it is whole.
//!
//! A packet that enters the network whole cannot keep a link waiting for a slow user.
//!
//! Ports: `piece` describes the oldest whole piece: its header, but for the fields that `Emitter`
//! adds. Its words are on `payload`. A frame that no route can carry is accepted and discarded, and
//! `dropped` is high for a cycle after it.
//! A frame stays unordered only if it is a single piece.
//! Timing: a piece is offered 2 cycles after its last word. `tready` does not depend on `s_axis`.
//! Reset: drops everything. `tready` is low meanwhile, and after `hush`.

use linkloom_verilog::dialect::*;

use super::buffer::PacketBuffer;
use crate::packet::{Header, PacketShape};
use crate::primitives::{Fifo, index_bits};
use crate::stream::{AxisIn, WordsOut};

/// Short frames wait here while long ones go out.
const PIECES: usize = 16;

#[derive(LogicBlock, Default)]
pub struct Cutter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub hush: Signal<In, Bit>,
    /// This node is one of the hosts.
    pub may_send: Signal<In, Bit>,
    pub s_axis: AxisIn,
    pub has_piece: Signal<Out, Bit>,
    pub piece: Wire<Out>,
    pub take_piece: Signal<In, Bit>,
    pub payload: WordsOut,
    pub dropped: Signal<Out, Bit>,

    store: PacketBuffer,
    pieces: Fifo,
    has_room: DFF<Bit>,
    moves: Signal<Local, Bit>,
    exists: Signal<Local, Bit>,
    words: Reg,
    fills_packet: DFF<Bit>,
    in_frame: DFF<Bit>,
    in_valid: DFF<Bit>,
    in_data: Reg,
    in_last: DFF<Bit>,
    in_piece: Reg,
    just_dropped: DFF<Bit>,
    waiting: Reg,
    described: Wire<Local>,

    header: Header,
    flags: Field,
    unordered: Field,
    unordered_bit: Field,
    flags_in_header: Field,
    hosts: Int,
    before_full: Const,
    most_waiting: Int,
}

impl Cutter {
    pub fn new(shape: PacketShape, hosts: usize) -> Self {
        let (header, words) = (shape.header(), shape.mtu / shape.bytes);
        let flags: Field = header.destination.then(2 + shape.bytes);
        let unordered: Field = flags.then(header.is_unordered.width());
        Self {
            about: About::new(
                "cutter",
                format!(
                    "Cuts frames into pieces of up to {} bytes, and holds each until it is whole.",
                    shape.mtu
                ),
            ),
            s_axis: shape.stream().axis_in(),
            piece: Wire::new(header.keep.end()),
            payload: WordsOut::new(shape.width(), 0),
            store: PacketBuffer::new(shape),
            pieces: Fifo::new(PIECES, unordered.end()),
            words: Reg::new(index_bits(words)),
            in_data: Reg::new(shape.width()),
            in_piece: Reg::new(unordered.end()),
            waiting: Reg::new(index_bits(PIECES)),
            described: Wire::new(header.keep.end()),
            header,
            flags,
            unordered,
            unordered_bit: shape.unordered_bit(),
            flags_in_header: Field::new(header.opens_frame.offset(), 2 + shape.bytes),
            hosts: Int(hosts),
            before_full: Const::new(index_bits(words), words - 2),
            most_waiting: Int(PIECES - 4),
            ..Self::default()
        }
    }
}

impl Logic for Cutter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            has_room,
            words,
            fills_packet,
            in_frame,
            in_valid,
            in_data,
            in_last,
            in_piece,
            just_dropped,
            waiting
        );
        self.s_axis.tready.next = self.has_room.q.val();
        self.moves.next = self.s_axis.tvalid.val() && self.has_room.q.val();
        self.exists.next = self.may_send.val()
            && self.s_axis.tdest.val() >> self.header.destination.val() < self.hosts.val();
        self.in_valid.d.next = self.moves.val() && self.exists.val();
        self.in_data.d.next = self.s_axis.tdata.val();
        self.in_last.d.next = self.s_axis.tlast.val() || self.fills_packet.q.val();
        self.described.next = (!self.in_frame.q.val() << self.header.opens_frame.val())
            | (self.s_axis.tlast.val() << self.header.ends_frame.val())
            | (self.s_axis.tkeep.val() << self.header.keep.val());
        self.in_piece.d.next = (self.s_axis.tdest.val() >> self.header.destination.val())
            | (((self.s_axis.tdest.val() >> self.unordered_bit.val())
                & (self.s_axis.tlast.val() && !self.in_frame.q.val()))
                << self.unordered.val())
            | ((self.described.val() >> self.flags_in_header.val()) << self.flags.val());
        self.just_dropped.d.next =
            self.moves.val() && self.s_axis.tlast.val() && !self.exists.val();
        self.dropped.next = self.just_dropped.q.val();
        if self.moves.val() {
            self.words.d.next = self.words.q.val() + 1;
            self.fills_packet.d.next = self.words.q.val() == self.before_full.val();
            if self.s_axis.tlast.val() || self.fills_packet.q.val() {
                self.words.d.next = 0.into();
                self.fills_packet.d.next = false;
                self.in_frame.d.next = !self.s_axis.tlast.val();
            }
        }

        clock!(self, clock, store, pieces);
        self.store.rst.next = self.rst.val();
        self.store.in_valid.next = self.in_valid.q.val();
        self.store.in_word.next = self.in_data.q.val();
        self.store.in_last.next = self.in_last.q.val();
        self.store.in_marked.next = false;
        WordsOut::link(&mut self.payload, &mut self.store.whole);

        self.pieces.rst.next = self.rst.val();
        self.pieces.in_valid.next = self.in_valid.q.val() && self.in_last.q.val();
        self.pieces.in_data.next = self.in_piece.q.val();
        self.pieces.out_ready.next = self.take_piece.val();
        self.has_piece.next = self.pieces.out_valid.val();
        self.piece.next = (self.pieces.out_data.val() >> self.header.destination.val())
            | ((self.pieces.out_data.val() >> self.unordered.val())
                << self.header.is_unordered.val())
            | ((self.pieces.out_data.val() >> self.flags.val()) << self.flags_in_header.val());
        if self.pieces.in_valid.val() && !self.take_piece.val() {
            self.waiting.d.next = self.waiting.q.val() + 1;
        } else if self.take_piece.val() && !self.pieces.in_valid.val() {
            self.waiting.d.next = self.waiting.q.val() - 1;
        }
        self.has_room.d.next =
            self.waiting.q.val() < self.most_waiting.val() && self.store.has_room.val();

        if self.rst.val() || self.hush.val() {
            self.has_room.d.next = false;
        }
        if self.rst.val() {
            self.words.d.next = 0.into();
            self.fills_packet.d.next = false;
            self.in_frame.d.next = false;
            self.in_valid.d.next = false;
            self.waiting.d.next = 0.into();
        }
    }
}
