//! The side of a raw receiver that runs on the recovered clock: a checker, and sums of its results
//! that stand still long enough to be read from another clock domain.
//!
//! Ports: every 8 words, `bits`, `errors`, `locked` and `inverted` change, and `batch` toggles.
//! `erred` toggles for each wrong word. `hold` and `pattern` may come from any clock domain, if
//! `hold` is high for a while after `pattern` changes.
//! Timing: all outputs are registers.
//! Reset: `hold` unlocks the checker and empties the sums. `batch` goes on toggling.

use linkloom_verilog::dialect::*;

use crate::prbs::{Checker, Pattern};
use crate::primitives::{Synchroniser, index_bits, value_bits};

pub const BATCH_WORDS: usize = 8;

#[derive(LogicBlock, Default)]
pub struct Batcher {
    about: About,
    pub clock: Signal<In, Clock>,
    pub hold: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub data: Wire<In>,
    pub batch: Signal<Out, Bit>,
    pub bits: Wire<Out>,
    pub errors: Wire<Out>,
    pub locked: Signal<Out, Bit>,
    pub inverted: Signal<Out, Bit>,
    pub erred: Signal<Out, Bit>,

    controls: Synchroniser,
    receiver: Checker,
    /// A word's place in its batch, under a bit that toggles with each batch.
    words: Reg,
    bits_so_far: Reg,
    errors_so_far: Reg,
    batch_bits: Reg,
    batch_errors: Reg,
    batch_locked: DFF<Bit>,
    batch_inverted: DFF<Bit>,
    error_toggle: DFF<Bit>,
    bit_sum: Wire<Local>,
    error_sum: Wire<Local>,
    holding: Signal<Local, Bit>,

    pattern_field: Field,
    place: Field,
    toggle_bit: Int,
}

impl Batcher {
    pub fn new(patterns: &[Pattern], width: usize) -> Self {
        let pattern_field: Field = Field::new(1, index_bits(patterns.len()));
        let sum_bits: usize = value_bits(BATCH_WORDS * width);
        let place: Field = Field::new(0, index_bits(BATCH_WORDS));
        let summary: String = format!(
            "Checks a raw line on its recovered clock, and sums the results of every {BATCH_WORDS} words."
        );
        Self {
            about: About::new("batcher", summary),
            pattern: Wire::new(pattern_field.width()),
            data: Wire::new(width),
            bits: Wire::new(sum_bits),
            errors: Wire::new(sum_bits),
            controls: Synchroniser::new(pattern_field.end()),
            receiver: Checker::new(patterns, width),
            words: Reg::new(place.end() + 1),
            bits_so_far: Reg::new(sum_bits),
            errors_so_far: Reg::new(sum_bits),
            batch_bits: Reg::new(sum_bits),
            batch_errors: Reg::new(sum_bits),
            bit_sum: Wire::new(sum_bits),
            error_sum: Wire::new(sum_bits),
            pattern_field,
            place,
            toggle_bit: Int(place.end()),
            ..Self::default()
        }
    }
}

impl Logic for Batcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, words, bits_so_far, errors_so_far, error_toggle);
        dff_setup!(
            self,
            clock,
            batch_bits,
            batch_errors,
            batch_locked,
            batch_inverted
        );
        clock!(self, clock, controls, receiver);

        self.controls.unsettled.next =
            (self.pattern.val() << self.pattern_field.val()) | self.hold.val();
        self.holding.next = self.controls.settled.val().get_bit(0);
        self.receiver.rst.next = self.holding.val();
        self.receiver.pattern.next = self.controls.settled.val() >> self.pattern_field.val();
        self.receiver.valid.next = true;
        self.receiver.data.next = self.data.val();
        self.error_toggle.d.next = self.error_toggle.q.val() ^ self.receiver.errors.val().any();

        self.words.d.next = self.words.q.val() + 1;
        self.bit_sum.next = self.bits_so_far.q.val() + self.receiver.bits.val();
        self.error_sum.next = self.errors_so_far.q.val() + self.receiver.errors.val();
        self.bits_so_far.d.next = self.bit_sum.val();
        self.errors_so_far.d.next = self.error_sum.val();
        if (self.words.q.val() >> self.place.val()).all() {
            self.batch_bits.d.next = self.bit_sum.val();
            self.batch_errors.d.next = self.error_sum.val();
            self.batch_locked.d.next = self.receiver.locked.val();
            self.batch_inverted.d.next = self.receiver.inverted.val();
        }
        if (self.words.q.val() >> self.place.val()).all() || self.holding.val() {
            self.bits_so_far.d.next = 0.into();
            self.errors_so_far.d.next = 0.into();
        }

        self.batch.next = self.words.q.val().get_bit(self.toggle_bit.val());
        self.bits.next = self.batch_bits.q.val();
        self.errors.next = self.batch_errors.q.val();
        self.locked.next = self.batch_locked.q.val();
        self.inverted.next = self.batch_inverted.q.val();
        self.erred.next = self.error_toggle.q.val();
    }
}
