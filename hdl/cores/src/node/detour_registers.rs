//! The register of adaptive routing, and the count of its detours.
//!
//! Ports: `detoured` has a bit for each link on which a detour has just left, and `count` is
//! how many.
//! Timing: as `Bank` and `OnesCount`.
//! Reset: goes back to the design's choice.

use linkloom_registers::adaptive;
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, field};
use crate::control::{Bank, word};
use crate::primitives::{OnesCount, value_bits};

#[derive(LogicBlock, Default)]
pub struct DetourRegisters {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub takes_none: Signal<Out, Bit>,
    pub is_random: Signal<Out, Bit>,
    pub detoured: Wire<In>,
    pub count: Wire<Out>,

    bank: Bank,
    ones: OnesCount,
    choice: Wire<Local>,
    is_off: DFF<Bit>,
    throws_dice: DFF<Bit>,
    mode: Int,
    choice_bits: Field,
    as_designed: Int,
    random: Int,
    none: Int,
    is_random_by_design: Flag,
}

impl DetourRegisters {
    pub fn new(links: usize, is_random_by_design: bool) -> Self {
        let code = |name: &str| {
            let position = adaptive::CHOICE_NAMES.iter().position(|it| *it == name);
            Int(position.expect("the register has that value"))
        };
        Self {
            about: About::new(
                "detour_registers",
                "The register of adaptive routing, and the count of its detours.",
            ),
            detoured: Wire::new(links),
            count: Wire::new(value_bits(links)),
            bank: Bank::new(adaptive::BLOCK.times(1)),
            ones: OnesCount::new(links),
            choice: Wire::new(adaptive::CHOICE.width),
            mode: word(adaptive::MODE),
            choice_bits: field(adaptive::CHOICE),
            as_designed: code("design"),
            random: code("random"),
            none: code("none"),
            is_random_by_design: Flag::new(is_random_by_design),
            ..Self::default()
        }
    }
}

impl Logic for DetourRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank, ones, is_off, throws_dice);
        self.bank.rst.next = self.rst.val();
        AccessIn::link(&mut self.bus, &mut self.bank.bus);
        self.choice.next = self.bank.stored[0][self.mode.val()].val() >> self.choice_bits.val();
        self.is_off.d.next = self.choice.val() == self.none.val();
        self.throws_dice.d.next = self.choice.val() == self.random.val()
            || (self.is_random_by_design.val() && self.choice.val() == self.as_designed.val());
        self.takes_none.next = self.is_off.q.val();
        self.is_random.next = self.throws_dice.q.val();
        self.ones.valid.next = true;
        self.ones.bits.next = self.detoured.val();
        self.count.next = self.ones.count.val();
    }
}
