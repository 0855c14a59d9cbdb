//! Holds arriving packets until they are whole, drops the marked ones, and takes off the CRC.
//!
//! Ports: `whole` gives good packets, header first. `flush` drops one that is still arriving.
//! Timing: a packet is offered 4 cycles after its last word. `packets.ready` and `whole` are
//! registers.
//! Reset: drops everything.

use linkloom_verilog::dialect::*;

use super::cutter::store_words;
use crate::packet::PacketShape;
use crate::primitives::{PacketStore, Release, index_bits};
use crate::stream::{WordsIn, WordsOut};

/// The store counts as full this many bits of address early, for the words that are on their way.
const MARGIN_BITS: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Intake {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub flush: Signal<In, Bit>,
    pub packets: WordsIn,
    pub whole: WordsOut,

    store: PacketStore,
    has_room: DFF<Bit>,
    in_valid: DFF<Bit>,
    in_word: Reg,
    in_last: DFF<Bit>,
    is_marked: Signal<Local, Bit>,
    /// The latest words, which may turn out to be the CRC, and a bit for each that is there.
    delayed: Vec<Reg>,
    is_delayed: Reg,
    out_valid: DFF<Bit>,
    out_word: Reg,
    out_last: DFF<Bit>,

    data: Field,
    mark: Field,
    oldest: Int,
    above_margin: Field,
}

impl Intake {
    pub fn new(shape: PacketShape) -> Self {
        let depth: usize = store_words(shape);
        Self {
            about: About::new(
                "intake",
                "Holds arriving packets until they are whole, drops the marked ones, and takes off the CRC.",
            ),
            packets: WordsIn::new(shape.mark().end(), 0),
            whole: WordsOut::new(shape.width(), 0),
            store: PacketStore::new(depth, shape.width(), Release::Whole),
            in_word: Reg::new(shape.mark().end()),
            delayed: Reg::many(shape.crc_words(), shape.width()),
            is_delayed: Reg::new(shape.crc_words()),
            out_word: Reg::new(shape.width()),
            data: shape.data(),
            mark: shape.mark(),
            oldest: Int(shape.crc_words() - 1),
            above_margin: Field::new(MARGIN_BITS, index_bits(depth) - MARGIN_BITS),
            ..Self::default()
        }
    }
}

impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, has_room, in_valid, in_word, in_last, is_delayed, out_valid, out_word,
            out_last
        );
        self.packets.ready.next = self.has_room.q.val();
        self.in_valid.d.next =
            (self.packets.valid.val() && self.has_room.q.val()) || self.flush.val();
        self.in_word.d.next = self.packets.word.val() | (self.flush.val() << self.mark.val());
        self.in_last.d.next = self.packets.last.val() || self.flush.val();
        self.is_marked.next = (self.in_word.q.val() >> self.mark.val()).any();
        for w in 0..self.delayed.len() {
            dff_setup!(self, clock, delayed[w]);
            if self.in_valid.q.val() && w == 0 {
                self.delayed[w].d.next = self.in_word.q.val() >> self.data.val();
            } else if w > 0 && self.in_valid.q.val() {
                self.delayed[w].d.next = self.delayed[w - 1].q.val();
            }
        }
        if self.in_valid.q.val() {
            self.is_delayed.d.next = (self.is_delayed.q.val() << 1) | 1;
            if self.in_last.q.val() {
                self.is_delayed.d.next = 0.into();
            }
        }

        clock!(self, clock, store);
        self.store.rst.next = self.rst.val();
        self.store.in_valid.next = self.in_valid.q.val() && self.is_delayed.q.val().all();
        self.store.in_data.next = self.delayed[self.oldest.val()].q.val();
        self.store.in_last.next = self.in_last.q.val();
        self.store.in_marked.next = self.is_marked.val();
        self.has_room.d.next = !((self.store.write_pointer.val() - self.store.read_pointer.val())
            >> self.above_margin.val())
        .all();

        self.store.out_ready.next = self.whole.ready.val() || !self.out_valid.q.val();
        if self.whole.ready.val() || !self.out_valid.q.val() {
            self.out_valid.d.next = self.store.out_valid.val();
            self.out_word.d.next = self.store.out_data.val();
            self.out_last.d.next = self.store.out_last.val();
        }
        self.whole.valid.next = self.out_valid.q.val();
        self.whole.word.next = self.out_word.q.val();
        self.whole.last.next = self.out_last.q.val();
        if self.rst.val() {
            self.has_room.d.next = false;
            self.in_valid.d.next = false;
            self.is_delayed.d.next = 0.into();
            self.out_valid.d.next = false;
        }
    }
}
