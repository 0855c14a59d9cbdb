//! Holds arriving packets until they are whole, drops the marked ones, and takes off the CRC.
//!
//! Ports: it takes every valid word of `packets`, and has room for those that follow a fall of
//! `ready`. `whole` gives good packets, header first. `flush` drops one that is still arriving.
//! Timing: a packet is offered 4 cycles after its last word. `packets.ready` and `whole` are
//! registers.
//! Reset: drops everything.

use linkloom_verilog::dialect::*;

use super::buffer::PacketBuffer;
use crate::packet::PacketShape;
use crate::stream::{WordsIn, WordsOut};

#[derive(LogicBlock, Default)]
pub struct Intake {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub flush: Signal<In, Bit>,
    pub packets: WordsIn,
    pub whole: WordsOut,

    store: PacketBuffer,
    in_valid: DFF<Bit>,
    in_word: Reg,
    in_last: DFF<Bit>,
    is_marked: Signal<Local, Bit>,
    /// The latest words, which may turn out to be the CRC, and a bit for each that is there.
    delayed: Vec<Reg>,
    is_delayed: Reg,

    data: Field,
    mark: Field,
    oldest: Int,
}

impl Intake {
    pub fn new(shape: PacketShape) -> Self {
        Self {
            about: About::new(
                "intake",
                "Holds arriving packets until they are whole, drops the marked ones, and takes off the CRC.",
            ),
            packets: WordsIn::new(shape.mark().end(), 0),
            whole: WordsOut::new(shape.width(), 0),
            store: PacketBuffer::new(shape),
            in_word: Reg::new(shape.mark().end()),
            delayed: Reg::many(shape.crc_words(), shape.width()),
            is_delayed: Reg::new(shape.crc_words()),
            data: shape.data(),
            mark: shape.mark(),
            oldest: Int(shape.crc_words() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_valid, in_word, in_last, is_delayed);
        self.packets.ready.next = self.store.has_room.val();
        self.in_valid.d.next = self.packets.valid.val() || self.flush.val();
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
        self.store.in_word.next = self.delayed[self.oldest.val()].q.val();
        self.store.in_last.next = self.in_last.q.val();
        self.store.in_marked.next = self.is_marked.val();
        WordsOut::link(&mut self.whole, &mut self.store.whole);
        if self.rst.val() {
            self.in_valid.d.next = false;
            self.is_delayed.d.next = 0.into();
        }
    }
}
