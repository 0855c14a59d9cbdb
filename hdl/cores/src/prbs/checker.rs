//! Finds its place in a pattern, and then says how many bits of each word are wrong.
//!
//! Once locked, it compares the line with a sequence of its own that no error can reach, so one
//! flipped bit is one error.
//!
//! Ports: `data` is taken when `valid` is high. Each word taken while `locked` is high shows once
//! in `bits` and `errors`, which are zero at other times. `inverted` says that the locked
//! line is the complement of the standard pattern. `pattern` is as in [`Sequence`].
//! Timing: `bits` and `errors` come [`Checker::latency`] cycles after its word.
//! Reset: unlocks, and forgets the words under way.

use linkloom_verilog::dialect::*;

use super::{Lock, Pattern, Sequence};
use crate::primitives::{OnesCount, index_bits, value_bits};

#[derive(LogicBlock, Default)]
pub struct Checker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub valid: Signal<In, Bit>,
    pub data: Wire<In>,
    pub locked: Signal<Out, Bit>,
    pub inverted: Signal<Out, Bit>,
    pub bits: Wire<Out>,
    pub errors: Wire<Out>,

    expected: Sequence,
    wrong_bits: OnesCount,
    lock: Lock,
    received: Reg,
    received_valid: DFF<Bit>,
    /// A bit for each word under way: it was taken under lock.
    counts: Reg,
    counted_errors: Reg,
    last_stage: Int,
    word_bits: Const,
}

impl Checker {
    pub fn latency(width: usize) -> usize {
        OnesCount::latency(width) + 2
    }

    pub fn new(patterns: &[Pattern], width: usize) -> Self {
        let latency: usize = Self::latency(width);
        let summary: String = format!(
            "Locks to a pattern of either polarity, and counts the wrong bits in each word of {width}."
        );
        Self {
            about: About::new("checker", summary),
            pattern: Wire::new(index_bits(patterns.len())),
            data: Wire::new(width),
            bits: Wire::new(value_bits(width)),
            errors: Wire::new(value_bits(width)),
            expected: Sequence::new(patterns, width),
            wrong_bits: OnesCount::new(width),
            lock: Lock::new(width, latency - 1),
            received: Reg::new(width),
            counts: Reg::new(latency),
            counted_errors: Reg::new(value_bits(width)),
            word_bits: Const::new(value_bits(width), width),
            last_stage: Int(latency - 1),
            ..Self::default()
        }
    }
}

impl Logic for Checker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            received,
            received_valid,
            counts,
            counted_errors
        );
        clock!(self, clock, expected, wrong_bits, lock);

        self.expected.rst.next = false;
        self.expected.pattern.next = self.pattern.val();
        self.expected.flipped.next = self.lock.flipped.val();
        self.expected.advance.next = self.valid.val();
        self.expected.load.next = self.lock.seeding.val();
        self.expected.load_word.next = self.data.val();
        self.received.d.next = self.data.val();
        self.received_valid.d.next = self.valid.val();

        self.wrong_bits.valid.next = self.received_valid.q.val();
        self.wrong_bits.bits.next = self.received.q.val() ^ self.expected.word.val();

        self.lock.rst.next = self.rst.val();
        self.lock.word.next = self.valid.val();
        self.lock.errors.next = self.wrong_bits.count.val();
        self.lock.alive.next = self.expected.alive.val();
        self.locked.next = self.lock.locked.val();
        self.inverted.next = self.lock.flipped.val();

        self.counts.d.next =
            (self.counts.q.val() << 1) | (self.valid.val() && self.lock.locked.val());
        self.counted_errors.d.next = self.wrong_bits.count.val();
        if self.rst.val() {
            self.counts.d.next = 0.into();
        }
        if !self.counts.d.val().get_bit(self.last_stage.val()) {
            self.counted_errors.d.next = 0.into();
        }
        self.bits.next = 0.into();
        if self.counts.q.val().get_bit(self.last_stage.val()) {
            self.bits.next = self.word_bits.val();
        }
        self.errors.next = self.counted_errors.q.val();
    }
}
