//! The totals of one checker: bits, wrong bits and losses of lock.
//!
//! Ports: `bits` were checked in this cycle, and `errors` of them were wrong. Each fall of
//! `locked` is a loss, and pulses `lost`. `snapshot` copies all of `live` to `held` on one edge.
//! Timing: `live` is 3 cycles behind, and its counts always cover the same words.
//! Reset: `clear` zeroes `live`.

use linkloom_verilog::dialect::*;

use crate::primitives::{Counter, value_bits};

pub const COUNT_BITS: usize = 64;

#[derive(LogicInterface)]
pub struct Counts {
    pub bit_count: Wire<Out>,
    pub error_count: Wire<Out>,
    pub lock_losses: Wire<Out>,
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            bit_count: Wire::new(COUNT_BITS),
            error_count: Wire::new(COUNT_BITS),
            lock_losses: Wire::new(COUNT_BITS),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Tally {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub snapshot: Signal<In, Bit>,
    pub bits: Wire<In>,
    pub errors: Wire<In>,
    pub locked: Signal<In, Bit>,
    pub lost: Signal<Out, Bit>,
    pub live: Counts,
    pub held: Counts,

    bit_counter: Counter,
    error_counter: Counter,
    loss_counter: Counter,
    was_locked: DFF<Bit>,
    just_lost: DFF<Bit>,
}

impl Tally {
    pub fn new(most_bits_a_cycle: usize) -> Self {
        Self {
            about: About::new("tally", "Counts bits, wrong bits and losses of lock."),
            bits: Wire::new(value_bits(most_bits_a_cycle)),
            errors: Wire::new(value_bits(most_bits_a_cycle)),
            bit_counter: Counter::new(COUNT_BITS, most_bits_a_cycle),
            error_counter: Counter::new(COUNT_BITS, most_bits_a_cycle),
            loss_counter: Counter::new(COUNT_BITS, 1),
            ..Self::default()
        }
    }
}

impl Logic for Tally {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, was_locked, just_lost);
        clock!(self, clock, bit_counter, error_counter, loss_counter);
        self.was_locked.d.next = self.locked.val();
        self.just_lost.d.next = self.was_locked.q.val() && !self.locked.val();
        if self.clear.val() {
            self.was_locked.d.next = false;
            self.just_lost.d.next = false;
        }
        self.lost.next = self.just_lost.q.val();

        self.bit_counter.clear.next = self.clear.val();
        self.bit_counter.snapshot.next = self.snapshot.val();
        self.bit_counter.step.next = self.bits.val();
        self.live.bit_count.next = self.bit_counter.count.val();
        self.held.bit_count.next = self.bit_counter.held.val();

        self.error_counter.clear.next = self.clear.val();
        self.error_counter.snapshot.next = self.snapshot.val();
        self.error_counter.step.next = self.errors.val();
        self.live.error_count.next = self.error_counter.count.val();
        self.held.error_count.next = self.error_counter.held.val();

        self.loss_counter.clear.next = self.clear.val();
        self.loss_counter.snapshot.next = self.snapshot.val();
        self.loss_counter.step.next = self.just_lost.q.val().into();
        self.live.lock_losses.next = self.loss_counter.count.val();
        self.held.lock_losses.next = self.loss_counter.held.val();
    }
}
