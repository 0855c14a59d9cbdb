//! Each traffic class's weight: the design's, unless a register says otherwise.
//!
//! Ports: `weight` has an entry for each class.
//! Timing: as `Bank`, and a cycle more.
//! Reset: goes back to the design's weights.

use linkloom_registers::class;
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, field};
use crate::control::{Bank, word};
use crate::router::WEIGHT_BITS;

#[derive(LogicBlock, Default)]
pub struct ClassRegisters {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub designed: Vec<Wire<In>>,
    pub weight: Vec<Wire<Out>>,

    bank: Bank,
    in_use: Vec<Reg>,
    share: Int,
    weight_bits: Field,
    is_set: Field,
}

impl ClassRegisters {
    pub fn new(classes: usize) -> Self {
        Self {
            about: About::new("weights", "Each traffic class's weight."),
            designed: wires(classes, WEIGHT_BITS),
            weight: wires(classes, WEIGHT_BITS),
            bank: Bank::new(class::BLOCK.times(classes)),
            in_use: Reg::many(classes, WEIGHT_BITS),
            share: word(class::SHARE),
            weight_bits: field(class::WEIGHT),
            is_set: field(class::IS_SET),
            ..Self::default()
        }
    }
}

impl Logic for ClassRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank);
        self.bank.rst.next = self.rst.val();
        AccessIn::link(&mut self.bus, &mut self.bank.bus);
        for c in 0..self.weight.len() {
            clock!(self, clock, in_use[c]);
            self.in_use[c].d.next = self.designed[c].val();
            if (self.bank.stored[c][self.share.val()].val() >> self.is_set.val()).any() {
                self.in_use[c].d.next =
                    self.bank.stored[c][self.share.val()].val() >> self.weight_bits.val();
            }
            self.weight[c].next = self.in_use[c].q.val();
        }
    }
}
