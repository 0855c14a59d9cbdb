//! The node block: what this FPGA is, and its number.
//!
//! Ports: `number` is `strapped` unless another has been assigned, which takes effect only while
//! `is_quiet`. `is_renumbered` is high in the first cycle of each new number.
//! Timing: as `Bank`. `number` follows `strapped` 1 cycle late.
//! Reset: keeps an assigned number.

use linkloom_registers::node;
use linkloom_verilog::dialect::*;

use super::bus::{AccessIn, DATA_BITS, field, narrow_field};
use super::{Bank, ControlShape, CoreKind, word};

/// A node's number, and where it comes from. The other cores have none.
#[derive(LogicInterface, Default)]
pub struct Numbering {
    pub strapped: Wire<In>,
    pub number: Wire<Out>,
    pub has_number: Wire<Out>,
    pub is_renumbered: Wire<Out>,
}

impl Numbering {
    pub fn new(bits: usize) -> Self {
        Self {
            strapped: Wire::new(bits),
            number: Wire::new(bits),
            has_number: Wire::new(bits.min(1)),
            is_renumbered: Wire::new(bits.min(1)),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct NodeRegisters {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub is_quiet: Signal<In, Bit>,
    pub node: Numbering,
    pub pattern: Wire<Out>,

    bank: Bank,
    assigned: Reg,
    is_assigned: Reg,
    number: Reg,
    is_renumbered: Reg,
    has_number: Signal<Local, Bit>,

    constant: Vec<Const>,
    constant_word: Vec<Int>,
    place: Int,
    number_bits: Field,
    has_number_bit: Field,
    assign: Int,
    assigned_bits: Field,
    is_assigned_bit: Field,
    tester: Int,
    pattern_bits: Field,
    awaits_number: Flag,
}

fn build_word(shape: &ControlShape) -> u32 {
    node::VERSION.put(node::MAP_VERSION)
        | node::CORE.put(shape.core as u32)
        | node::LINKS.put(shape.links as u32)
        | node::HAS_TESTER.put((shape.tester || shape.core == CoreKind::Bert).into())
        | node::HAS_TRAFFIC.put(shape.traffic.into())
        | node::HAS_TUNING.put(shape.tuning.into())
        | node::HAS_FRAMES.put(shape.has_frames().into())
}

impl NodeRegisters {
    pub fn new(shape: &ControlShape) -> Self {
        let bits: usize = shape.node_bits;
        let constants = [
            (node::MAGIC, node::MAGIC_VALUE),
            (node::BUILD, build_word(shape)),
            (node::DESIGN_HASH, shape.design_hash),
            (node::CLOCK_KHZ, shape.clock_khz),
        ];
        let width = |mask: u32| DATA_BITS - mask.leading_zeros() as usize;
        Self {
            about: About::new("identity", "What this FPGA is, and its number."),
            node: Numbering::new(bits),
            pattern: Wire::new(node::PATTERN.width),
            bank: Bank::new(node::BLOCK.times(1)),
            assigned: Reg::new(bits),
            is_assigned: Reg::new(bits.min(1)),
            number: Reg::new(bits),
            is_renumbered: Reg::new(bits.min(1)),
            constant: (constants.iter())
                .map(|(register, value)| Const::new(width(register.mask()), *value))
                .collect(),
            constant_word: constants.map(|(register, _)| word(register)).into(),
            place: word(node::PLACE),
            number_bits: field(node::NUMBER),
            has_number_bit: field(node::HAS_NUMBER),
            assign: word(node::ASSIGN),
            assigned_bits: narrow_field(node::ASSIGNED_NUMBER, bits),
            is_assigned_bit: narrow_field(node::IS_ASSIGNED, bits.min(1)),
            tester: word(node::TESTER),
            pattern_bits: field(node::PATTERN),
            awaits_number: Flag::new(shape.awaits_number),
            ..Self::default()
        }
    }
}

impl Logic for NodeRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank);
        dff_setup!(self, clock, assigned, is_assigned, number, is_renumbered);
        self.bank.rst.next = self.rst.val();
        AccessIn::link(&mut self.bus, &mut self.bank.bus);
        for c in 0..self.constant.len() {
            self.bank.shown[0][self.constant_word[c].val()].next = self.constant[c].val();
        }
        if self.is_quiet.val() {
            self.assigned.d.next =
                self.bank.stored[0][self.assign.val()].val() >> self.assigned_bits.val();
            self.is_assigned.d.next =
                self.bank.stored[0][self.assign.val()].val() >> self.is_assigned_bit.val();
        }
        self.number.d.next = self.node.strapped.val();
        if self.is_assigned.q.val().any() {
            self.number.d.next = self.assigned.q.val();
        }
        self.is_renumbered.d.next = (self.number.d.val() != self.number.q.val()).into();
        self.has_number.next = self.is_assigned.q.val().any() || !self.awaits_number.val();
        self.bank.shown[0][self.place.val()].next = (self.number.q.val() << self.number_bits.val())
            | (self.has_number.val() << self.has_number_bit.val());
        self.node.number.next = self.number.q.val();
        self.node.has_number.next = self.has_number.val().into();
        self.node.is_renumbered.next = self.is_renumbered.q.val();
        self.pattern.next = self.bank.stored[0][self.tester.val()].val() >> self.pattern_bits.val();
    }
}
