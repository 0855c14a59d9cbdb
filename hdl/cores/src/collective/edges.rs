//! This node's edges in every tree: loaded from the bitstream, and open to registers.
//!
//! Ports: `neighbour` is the entry at `way`, a tree and an edge. `sets` has a bit for the tree
//! whose `set_edge` is being written.
//! Timing: `neighbour` takes no cycle. `is_loading` lasts from `rst` to a cycle for each entry after.
//! Reset: starts loading, from when `node` must be steady. Once an edge has been written, all are
//! kept, unless `restore` is high too.

use linkloom_registers::tree_edge::{self, EDGES};
use linkloom_verilog::dialect::*;

use super::format::{EDGE_BITS, EngineShape, Entry, Forest, Slot};
use crate::control::Decoder;
use crate::control::bus::{AccessIn, field, narrow_field};
use crate::primitives::{Ram, RamStyle, Rom};

#[derive(LogicBlock, Default)]
pub struct Edges {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub restore: Signal<In, Bit>,
    pub node: Wire<In>,
    pub bus: Vec<AccessIn>,
    pub way: Wire<In>,
    pub neighbour: Wire<Out>,
    pub sets: Wire<Out>,
    pub set_edge: Wire<Out>,
    pub set_is_used: Signal<Out, Bit>,
    pub is_loading: Signal<Out, Bit>,

    rom: Rom,
    table: Ram,
    /// Under a bit that is set once all have been asked for.
    asked: Reg,
    is_answered: DFF<Bit>,
    answered: Reg,
    loads: DFF<Bit>,
    loaded: Reg,
    loaded_entry: Reg,
    is_rewritten: DFF<Bit>,
    was_loading: DFF<Bit>,
    write: DFF<Bit>,
    write_address: Reg,
    write_entry: Reg,

    decoder: Vec<Decoder>,
    /// The registers read a table of their own.
    copy: Vec<Ram>,
    is_done: Reg,
    read_data: Reg,

    slot: Slot,
    entry: Entry,
    far_end: Field,
    address: Field,
    above_address: Field,
    past_end: Int,
    far_node: Field,
    far_edge: Field,
    is_used: Field,
}

impl Edges {
    pub fn new(shape: EngineShape, forest: &Forest, has_registers: bool) -> Self {
        let (entry, bits, node_bits) = (
            shape.entry(),
            shape.slot().tree.end(),
            shape.packet.node_bits,
        );
        let width: usize = entry.is_used.end();
        let word = |address: usize| {
            let (node, tree, edge) = (
                address >> bits,
                address % (1 << bits) / EDGES,
                address % EDGES,
            );
            let far = forest.trees.get(tree)?.get(node)?[edge]?;
            Some(
                (far.node | far.edge << entry.edge_number.offset() | 1 << entry.is_used.offset())
                    as u32,
            )
        };
        let words = (0..1 << (node_bits + bits)).map(|address| word(address).unwrap_or(0));
        let table = || Ram::new(1 << bits, width, RamStyle::Distributed);
        let placed = tree_edge::BLOCK.times(shape.trees * EDGES);
        Self {
            about: About::new(
                "edges",
                "This node's edges in every tree, loaded after reset with its share of the ROM.",
            ),
            node: Wire::new(node_bits),
            bus: optional(has_registers.then(AccessIn::default)),
            way: Wire::new(bits),
            neighbour: Wire::new(entry.edge_number.end()),
            sets: Wire::new(shape.trees),
            set_edge: Wire::new(EDGE_BITS),
            rom: Rom::new(words.collect(), width),
            table: table(),
            asked: Reg::new(bits + 1),
            answered: Reg::new(bits),
            loaded: Reg::new(bits),
            loaded_entry: Reg::new(width),
            write_address: Reg::new(bits),
            write_entry: Reg::new(width),
            decoder: optional(has_registers.then(|| Decoder::new(placed))),
            copy: optional(has_registers.then(table)),
            is_done: Reg::new(has_registers.into()),
            read_data: Reg::new(usize::from(has_registers) * field(tree_edge::IS_USED).end()),
            slot: shape.slot(),
            entry,
            far_end: Field::new(0, entry.edge_number.end()),
            address: Field::new(0, bits),
            above_address: Field::new(bits, node_bits),
            past_end: Int(bits),
            far_node: narrow_field(tree_edge::FAR_NODE, node_bits),
            far_edge: field(tree_edge::FAR_EDGE),
            is_used: field(tree_edge::IS_USED),
            ..Self::default()
        }
    }
}

impl Logic for Edges {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, rom, table);
        dff_setup!(
            self,
            clock,
            asked,
            is_answered,
            answered,
            loads,
            loaded,
            loaded_entry,
            is_rewritten
        );
        dff_setup!(
            self,
            clock,
            was_loading,
            write,
            write_address,
            write_entry,
            is_done,
            read_data
        );
        self.is_answered.d.next = !self.asked.q.val().get_bit(self.past_end.val());
        if self.is_answered.d.val() {
            self.asked.d.next = self.asked.q.val() + 1;
        }
        self.answered.d.next = self.asked.q.val() >> self.address.val();
        self.rom.address.next =
            self.answered.d.val() | (self.node.val() << self.above_address.val());
        self.loads.d.next = self.is_answered.q.val();
        self.loaded.d.next = self.answered.q.val();
        self.loaded_entry.d.next = self.rom.data.val();
        self.write.d.next = self.loads.q.val() && !self.is_rewritten.q.val();
        self.write_address.d.next = self.loaded.q.val();
        self.write_entry.d.next = self.loaded_entry.q.val();
        self.was_loading.d.next = self.rst.val()
            || self.is_answered.d.val()
            || self.is_answered.q.val()
            || self.loads.q.val();
        self.is_loading.next = self.was_loading.q.val();

        for only in 0..self.decoder.len() {
            clock!(self, clock, decoder[only], copy[only]);
            self.decoder[only].start.next = self.bus[only].start.val();
            self.decoder[only].by_mail.next = self.bus[only].by_mail.val();
            self.decoder[only].address.next = self.bus[only].address.val();
            self.copy[only].write.next = self.write.q.val();
            self.copy[only].write_address.next = self.write_address.q.val();
            self.copy[only].write_data.next = self.write_entry.q.val();
            self.copy[only].read_address.next = self.decoder[only].instance.val();
            self.is_done.d.next =
                (self.decoder[only].hit.val() && !self.was_loading.q.val()).into();
            self.read_data.d.next = 0.into();
            if self.is_done.d.val().any() && self.bus[only].write.val() {
                self.write.d.next = true;
                self.is_rewritten.d.next = true;
            } else if self.is_done.d.val().any() {
                self.read_data.d.next = ((self.copy[only].read_data.val()
                    >> self.entry.node.val())
                    << self.far_node.val())
                    | ((self.copy[only].read_data.val() >> self.entry.edge_number.val())
                        << self.far_edge.val())
                    | ((self.copy[only].read_data.val() >> self.entry.is_used.val())
                        << self.is_used.val());
            }
            if !self.loads.q.val() {
                self.write_address.d.next = self.decoder[only].instance.val();
                self.write_entry.d.next = (self.bus[only].write_data.val() >> self.far_node.val())
                    | ((self.bus[only].write_data.val() >> self.far_edge.val())
                        << self.entry.edge_number.val())
                    | ((self.bus[only].write_data.val() >> self.is_used.val())
                        << self.entry.is_used.val());
            }
            self.bus[only].done.next = self.is_done.q.val().any();
            self.bus[only].read_data.next = self.read_data.q.val();
        }
        if self.rst.val() {
            self.asked.d.next = 0.into();
        }
        if self.rst.val() && self.restore.val() {
            self.is_rewritten.d.next = false;
        }

        self.table.write.next = self.write.q.val();
        self.table.write_address.next = self.write_address.q.val();
        self.table.write_data.next = self.write_entry.q.val();
        self.table.read_address.next = self.way.val();
        self.neighbour.next = self.table.read_data.val() >> self.far_end.val();
        for t in 0..self.sets.width() {
            self.sets.next = self.sets.val().replace_bit(
                t,
                self.write.q.val() && self.write_address.q.val() >> self.slot.tree.val() == t,
            );
        }
        self.set_edge.next = self.write_address.q.val() >> self.slot.edge_number.val();
        self.set_is_used.next = (self.write_entry.q.val() >> self.entry.is_used.val()).any();
    }
}
