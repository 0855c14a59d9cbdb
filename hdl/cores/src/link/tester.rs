//! Sends PRBS31 between the blocks of a link that is held, and checks the far end's.
//!
//! Ports: while `may_send`, the sender fills the line with `pattern`, and raises `advance` for each
//! word. It stops for mail, and for a greeting every 8 ticks. `was_pattern` describes the `parsed`
//! word of the cycle before. `locked`, `bits` and `errors` are as in `Checker`.
//! Timing: 2 cycles more than `Checker`.
//! Reset: while `test` or `up` is low.

use linkloom_verilog::dialect::*;

use crate::prbs::{Checker, Pattern, Sequence};
use crate::primitives::value_bits;

const TICK_BITS: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Tester {
    about: About,
    pub clock: Signal<In, Clock>,
    pub test: Signal<In, Bit>,
    pub up: Signal<In, Bit>,
    pub running: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub has_mail: Signal<In, Bit>,
    pub may_send: Signal<Out, Bit>,
    pub pattern: Wire<Out>,
    pub advance: Signal<In, Bit>,
    pub parsed: Wire<In>,
    pub was_pattern: Signal<In, Bit>,
    pub locked: Signal<Out, Bit>,
    pub bits: Wire<Out>,
    pub errors: Wire<Out>,

    is_off: DFF<Bit>,
    ticks: Reg,
    sends: DFF<Bit>,
    generator: Sequence,
    last_word: Reg,
    word: Reg,
    is_valid: DFF<Bit>,
    checker: Checker,
}

impl Tester {
    pub fn new(width: usize) -> Self {
        Self {
            about: About::new(
                "tester",
                "Sends PRBS31 between the blocks of a link that is held, and checks the far end's.",
            ),
            pattern: Wire::new(width),
            parsed: Wire::new(width),
            bits: Wire::new(value_bits(width)),
            errors: Wire::new(value_bits(width)),
            ticks: Reg::new(TICK_BITS),
            generator: Sequence::new(&[Pattern::PRBS31], width),
            last_word: Reg::new(width),
            word: Reg::new(width),
            checker: Checker::new(&[Pattern::PRBS31], width),
            ..Self::default()
        }
    }
}

impl Logic for Tester {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, generator, checker);
        dff_setup!(self, clock, is_off, ticks, sends, last_word, word, is_valid);
        self.is_off.d.next = !self.test.val() || !self.up.val() || self.running.val();
        if self.tick.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        self.sends.d.next = !(self.is_off.q.val()
            || self.has_mail.val()
            || (self.tick.val() && self.ticks.q.val().all()));
        self.may_send.next = self.sends.q.val();
        self.generator.rst.next = self.is_off.q.val();
        self.generator.pattern.next = 0.into();
        self.generator.flipped.next = false;
        self.generator.advance.next = self.advance.val();
        self.generator.load.next = false;
        self.generator.load_word.next = 0.into();
        self.pattern.next = self.generator.word.val();

        self.last_word.d.next = self.parsed.val();
        self.word.d.next = self.last_word.q.val();
        self.is_valid.d.next = self.was_pattern.val();
        self.checker.rst.next = self.is_off.q.val();
        self.checker.pattern.next = 0.into();
        self.checker.valid.next = self.is_valid.q.val();
        self.checker.data.next = self.word.q.val();
        self.locked.next = self.checker.locked.val();
        self.bits.next = self.checker.bits.val();
        self.errors.next = self.checker.errors.val();
    }
}
