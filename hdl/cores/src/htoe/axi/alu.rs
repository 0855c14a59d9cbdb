//! The new value of a word under an atomic request.
//!
//! Ports: `count` is the request's: 1 adds `first`; 3 swaps in `second` if the word equals `first`;
//! 2 combines it with `first` as `second` says. `changes` is low if the word stays as it is.
//! Timing: 2 cycles.
//! Reset: none.

use linkloom_verilog::dialect::*;

use super::ports::operation;
use crate::htoe::packet::WORD_BITS;

#[derive(LogicBlock, Default)]
pub struct Alu {
    about: About,
    pub clock: Signal<In, Clock>,
    pub count: Wire<In>,
    pub old: Wire<In>,
    pub first: Wire<In>,
    pub second: Wire<In>,
    pub new_value: Wire<Out>,
    pub changes: Signal<Out, Bit>,
    sum: Reg,
    is_equal: DFF<Bit>,
    combined: Reg,
    result: Reg,
    is_changed: DFF<Bit>,
    code: Field,
    and: Int,
    or: Int,
    xor: Int,
}

impl Alu {
    pub fn new() -> Self {
        Self {
            about: About::new(
                "atomic_alu",
                "The new value of a word under an atomic request.",
            ),
            count: Wire::new(4),
            old: Wire::new(WORD_BITS),
            first: Wire::new(WORD_BITS),
            second: Wire::new(WORD_BITS),
            new_value: Wire::new(WORD_BITS),
            sum: Reg::new(WORD_BITS),
            combined: Reg::new(WORD_BITS),
            result: Reg::new(WORD_BITS),
            code: Field::new(0, operation::BITS),
            and: Int(operation::AND),
            or: Int(operation::OR),
            xor: Int(operation::XOR),
            ..Self::default()
        }
    }
}

impl Logic for Alu {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sum, is_equal, combined, result, is_changed);
        self.sum.d.next = self.old.val() + self.first.val();
        self.is_equal.d.next = self.old.val() == self.first.val();
        self.combined.d.next = self.old.val();
        if (self.second.val() >> self.code.val()) == self.and.val() {
            self.combined.d.next = self.old.val() & self.first.val();
        }
        if (self.second.val() >> self.code.val()) == self.or.val() {
            self.combined.d.next = self.old.val() | self.first.val();
        }
        if (self.second.val() >> self.code.val()) == self.xor.val() {
            self.combined.d.next = self.old.val() ^ self.first.val();
        }
        // The adapter lets no other count through.
        self.result.d.next = self.sum.q.val();
        self.is_changed.d.next = true;
        if !self.count.val().get_bit(0) {
            self.result.d.next = self.combined.q.val();
        } else if self.count.val().get_bit(1) {
            self.result.d.next = self.second.val();
            self.is_changed.d.next = self.is_equal.q.val();
        }
        self.new_value.next = self.result.q.val();
        self.changes.next = self.is_changed.q.val();
    }
}
