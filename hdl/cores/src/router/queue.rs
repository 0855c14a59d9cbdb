//! One virtual channel of one input: a buffer, and the request of the frame at its head.
//!
//! Ports: `arrival.tag` chooses among the outputs that this queue can reach, and is read with a
//! frame's first word. `request` has that output's bit set from then until the frame's last word
//! has left. `valid`, `word` and `last` show the head word, which leaves when the requested
//! output's bit of `grant` is high.
//! Timing: an empty queue requests 1 cycle after a word arrives and shows it 1 cycle later (2 from
//! block RAM), so arbitration costs no cycle of its own. `request` and the head are registers.
//! Reset: empties it.

use linkloom_verilog::dialect::*;

use crate::primitives::{Fifo, index_bits};
use crate::stream::WordsIn;

#[derive(LogicBlock, Default)]
pub struct Queue {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub arrival: WordsIn,
    pub request: Wire<Out>,
    pub grant: Wire<In>,
    pub valid: Signal<Out, Bit>,
    pub word: Wire<Out>,
    /// High only while `valid` is.
    pub last: Signal<Out, Bit>,

    fifo: Fifo,
    head_valid: DFF<Bit>,
    head_last: DFF<Bit>,
    head_word: Reg,
    wanted: Reg,
    /// Some bit of `wanted` is set.
    in_frame: DFF<Bit>,
    granted: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,
    upcoming_valid: Signal<Local, Bit>,
    upcoming_tag: Wire<Local>,
    upcoming_request: Wire<Local>,

    word_bits: Field,
    last_bit: Field,
    tag_bits: Field,
}

impl Queue {
    pub fn new(depth: usize, width: usize, outputs: usize) -> Self {
        let word_bits: Field = Field::new(0, width);
        let last_bit: Field = word_bits.then(1);
        let tag_bits: Field = last_bit.then(index_bits(outputs));
        let summary: String = format!(
            "One virtual channel: a buffer of {depth} words and a head register. The frame at the head \
             holds one bit of `request` high until its last word has left."
        );
        Self {
            about: About::new("queue", summary),
            arrival: WordsIn::new(width, tag_bits.width()),
            request: Wire::new(outputs),
            grant: Wire::new(outputs),
            word: Wire::new(width),
            fifo: Fifo::new(depth, tag_bits.end()),
            head_word: Reg::new(width),
            wanted: Reg::new(outputs),
            upcoming_tag: Wire::new(tag_bits.width()),
            upcoming_request: Wire::new(outputs),
            word_bits,
            last_bit,
            tag_bits,
            ..Self::default()
        }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, head_valid, head_last, head_word, wanted, in_frame
        );
        clock!(self, clock, fifo);
        self.fifo.rst.next = self.rst.val();
        self.fifo.in_valid.next = self.arrival.valid.val();
        self.fifo.in_data.next = (self.arrival.word.val() << self.word_bits.val())
            | (self.arrival.last.val() << self.last_bit.val())
            | (self.arrival.tag.val() << self.tag_bits.val());
        self.arrival.ready.next = self.fifo.in_ready.val();

        self.request.next = self.wanted.q.val();
        self.valid.next = self.head_valid.q.val();
        self.word.next = self.head_word.q.val();
        self.last.next = self.head_last.q.val();

        self.granted.next = (self.wanted.q.val() & self.grant.val()).any();
        self.advance.next = self.granted.val() || !self.head_valid.q.val();
        self.fifo.out_ready.next = self.advance.val();
        if self.advance.val() {
            self.head_valid.d.next = self.fifo.out_valid.val();
            self.head_last.d.next = self.fifo.out_valid.val()
                && (self.fifo.out_data.val() >> self.last_bit.val()).any();
            self.head_word.d.next = self.fifo.out_data.val() >> self.word_bits.val();
        }

        if self.fifo.empty.val() {
            self.upcoming_valid.next = self.arrival.valid.val();
            self.upcoming_tag.next = self.arrival.tag.val();
        } else {
            self.upcoming_valid.next = self.fifo.out_valid.val();
            self.upcoming_tag.next = self.fifo.out_data.val() >> self.tag_bits.val();
        }
        for slot in 0..self.request.width() {
            self.upcoming_request.next = self.upcoming_request.val().replace_bit(
                slot,
                self.upcoming_valid.val() && self.upcoming_tag.val() == slot,
            );
        }
        if !self.in_frame.q.val() || (self.granted.val() && self.head_last.q.val()) {
            self.in_frame.d.next = self.upcoming_valid.val();
            self.wanted.d.next = self.upcoming_request.val();
        }

        if self.rst.val() {
            self.head_valid.d.next = false;
            self.head_last.d.next = false;
            self.in_frame.d.next = false;
            self.wanted.d.next = 0.into();
        }
    }
}
