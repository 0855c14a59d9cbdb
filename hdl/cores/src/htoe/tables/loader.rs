//! Fills the tables after reset with what the design gives this node, then passes on a user's writes.
//!
//! Ports: while `loading`, `wipe_address` passes over every address of the other blocks' memories.
//! Timing: a user's write reaches the tables 1 cycle later.
//! Reset: starts again, and takes `Loader::cycles`. `clears` is the tables' reset.

use std::collections::BTreeMap;

use linkloom_verilog::dialect::*;

use super::{TABLE_ADDRESS_BITS, TABLE_DATA_BITS, TableWrite, table_address};
use crate::htoe::shape::Shape;
use crate::htoe::ticket::IDENTITY_BITS;
use crate::htoe::wiring::{TableIn, TableOut};
use crate::primitives::{Rom, index_bits};

/// A write for one node, or for all.
type Step = (Option<usize>, TableWrite);

/// Each word's commonest value goes to all nodes, and then the others to theirs, which keeps the
/// list from growing as the square of the nodes.
fn program(shape: &Shape) -> Vec<Step> {
    let tables: &[Vec<TableWrite>] = &shape.tables;
    let mut words: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
    // The registers' copy of the tables has no reset, so with it every word must be written.
    for placed in shape
        .blocks()
        .tables()
        .iter()
        .filter(|_| shape.has_registers)
    {
        for register in placed.block.registers {
            let addresses = (0..placed.count).map(|index| table_address(*register, index));
            words.extend(addresses.map(|address| (address, vec![0; tables.len()])));
        }
    }
    for (node, writes) in tables.iter().enumerate() {
        for write in writes {
            words.entry(write.address).or_insert(vec![0; tables.len()])[node] = write.data;
        }
    }
    let mut steps: Vec<Step> = Vec::new();
    for (address, values) in words {
        let holders = |value: &u32| values.iter().filter(|other| *other == value).count();
        let common: u32 = values.iter().copied().max_by_key(holders).unwrap_or(0);
        let to = |node: Option<usize>, data: u32| (node, TableWrite { address, data });
        steps.extend((common != 0 || shape.has_registers).then(|| to(None, common)));
        let others = (values.iter().enumerate()).filter(|&(_, &data)| data != common);
        steps.extend(others.map(|(node, &data)| to(Some(node), data)));
    }
    steps
}

#[derive(LogicBlock, Default)]
pub struct Loader {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node_id: Wire<In>,
    pub user: TableIn,
    pub table: TableOut,
    pub clears: Signal<Out, Bit>,
    pub loading: Signal<Out, Bit>,
    pub wipe_address: Wire<Out>,

    places: Rom,
    values: Rom,
    /// Its top bit rises when all is loaded.
    step: Reg,
    was_reset: DFF<Bit>,
    /// A one for each stage that a step has reached: out of the ROM, and in a register.
    fetched: DFF<Bit>,
    is_loading: DFF<Bit>,
    place: Reg,
    value: Reg,
    write: DFF<Bit>,
    address: Reg,
    data: Reg,

    step_in_rom: Field,
    step_in_wipe: Field,
    done: Int,
    target: Field,
    for_one: Field,
    for_all: Field,
    node: Field,
}

impl Loader {
    pub fn cycles(shape: &Shape) -> usize {
        (program(shape).len().next_power_of_two()).max(1 << IDENTITY_BITS)
    }

    pub fn new(shape: &Shape) -> Self {
        let target: Field = Field::new(0, TABLE_ADDRESS_BITS);
        let (for_one, for_all) = (target.then(1), target.then(1).then(1));
        let node: Field = for_all.then(shape.node_bits());
        let place = |(only, write): &Step| -> u32 {
            let who: usize = only.map_or(1 << for_all.offset(), |only| {
                1 << for_one.offset() | only << node.offset()
            });
            (who | write.address) as u32
        };
        let steps: Vec<Step> = program(shape);
        let depth: usize = steps.len().next_power_of_two().max(2);
        let padded = |mut words: Vec<u32>| {
            words.resize(depth, 0);
            words
        };
        let step_bits: usize = index_bits(Self::cycles(shape));
        Self {
            about: About::new(
                "table_loader",
                "Fills the tables after reset with what the design gives this node.",
            ),
            node_id: Wire::new(node.width()),
            user: TableIn::new(),
            table: TableOut::new(),
            wipe_address: Wire::new(IDENTITY_BITS),
            places: Rom::new(padded(steps.iter().map(place).collect()), node.end()),
            values: Rom::new(
                padded(steps.iter().map(|(_, write)| write.data).collect()),
                TABLE_DATA_BITS,
            ),
            step: Reg::new(step_bits + 1),
            place: Reg::new(node.end()),
            value: Reg::new(TABLE_DATA_BITS),
            address: Reg::new(TABLE_ADDRESS_BITS),
            data: Reg::new(TABLE_DATA_BITS),
            step_in_rom: Field::new(0, index_bits(depth)),
            step_in_wipe: Field::new(0, IDENTITY_BITS),
            done: Int(step_bits),
            target,
            for_one,
            for_all,
            node,
            ..Self::default()
        }
    }
}

impl Logic for Loader {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, step, was_reset, fetched, is_loading, place, value, write, address, data
        );
        clock!(self, clock, places, values);
        // A short program runs several times over, which changes nothing.
        if !self.step.q.val().get_bit(self.done.val()) {
            self.step.d.next = self.step.q.val() + 1;
        }
        self.places.address.next = self.step.q.val() >> self.step_in_rom.val();
        self.values.address.next = self.step.q.val() >> self.step_in_rom.val();
        self.fetched.d.next = !self.step.q.val().get_bit(self.done.val());
        self.place.d.next = self.places.data.val();
        self.value.d.next = self.values.data.val();
        self.is_loading.d.next = self.fetched.q.val();

        self.write.d.next = self.user.write.val();
        self.address.d.next = self.user.address.val();
        self.data.d.next = self.user.data.val();
        if self.is_loading.q.val() {
            self.write.d.next = (self.place.q.val() >> self.for_all.val()).any()
                || ((self.place.q.val() >> self.for_one.val()).any()
                    && (self.place.q.val() >> self.node.val()) == self.node_id.val());
            self.address.d.next = self.place.q.val() >> self.target.val();
            self.data.d.next = self.value.q.val();
        }
        self.was_reset.d.next = self.rst.val();
        if self.rst.val() {
            self.step.d.next = 0.into();
            self.fetched.d.next = true;
            self.is_loading.d.next = true;
        }
        self.table.write.next = self.write.q.val();
        self.table.address.next = self.address.q.val();
        self.table.data.next = self.data.q.val();
        self.clears.next = self.was_reset.q.val();
        self.loading.next = self.is_loading.q.val();
        self.wipe_address.next = self.step.q.val() >> self.step_in_wipe.val();
    }
}
