//! Holds a message for each edge of each tree, and each tree's partial result.
//!
//! Ports: `network` always deposits, and `user` while `takes_user`. `filled` names the slot that
//! `fills`. `label` is that of `source`, or of its tree's partial result; `serial` that of `target`.
//! `restart` begins on `length` bytes of `source`, and each `fetch` reads a word of them and of the
//! partial result. `store` writes the partial result's words in order, and `store_label` its label.
//! Timing: labels and `serial` take no cycle. `has_more` is right from the cycle after `restart`.
//! Words come 2 cycles after `fetch`, from registers.
//! Reset: none.

use linkloom_verilog::dialect::*;

use super::format::{DepositIn, EngineShape, SERIAL_BITS, Slot};
use crate::primitives::{Ram, RamStyle};

#[derive(LogicBlock, Default)]
pub struct Slots {
    about: About,
    pub clock: Signal<In, Clock>,
    pub network: DepositIn,
    pub user: DepositIn,
    pub takes_user: Signal<Out, Bit>,
    /// Keeps `user` waiting, so that `filled` is the network's slot in the next cycle.
    pub network_settles: Signal<In, Bit>,
    pub fills: Signal<Out, Bit>,
    pub filled: Wire<Out>,
    pub source: Wire<In>,
    pub target: Wire<In>,
    pub label: Wire<Out>,
    pub partial_label: Wire<Out>,
    pub serial: Wire<Out>,
    pub restart: Signal<In, Bit>,
    pub length: Wire<In>,
    pub fetch: Signal<In, Bit>,
    pub has_more: Signal<Out, Bit>,
    pub word: Wire<Out>,
    pub partial_word: Wire<Out>,
    pub store: Signal<In, Bit>,
    pub stored_word: Wire<In>,
    pub store_label: Signal<In, Bit>,
    pub stored_label: Wire<In>,

    words: Ram,
    labels: Ram,
    serials: Ram,
    partial_words: Ram,
    partial_labels: Ram,
    in_slot: Reg,
    in_writes: DFF<Bit>,
    in_index: Reg,
    in_word: Reg,
    in_fills: DFF<Bit>,
    in_serial: Reg,
    in_label: Reg,
    tree: Wire<Local>,
    read_index: Reg,
    store_index: Reg,
    left: Reg,
    is_left: DFF<Bit>,
    fetched: Reg,
    partial_fetched: Reg,

    slot: Slot,
    slot_in_address: Field,
    tree_in_address: Field,
    word_bytes: Int,
}

impl Slots {
    pub fn new(shape: EngineShape) -> Self {
        let (width, label, index) = (shape.packet.width(), shape.label_bits(), shape.index_bits());
        let (slot, tree) = (shape.slot_bits(), shape.tree_bits());
        Self {
            about: About::new(
                "slots",
                format!(
                    "Holds up to {} bytes for each edge of each tree, and each tree's partial result.",
                    shape.bytes
                ),
            ),
            network: DepositIn::new(shape),
            user: DepositIn::new(shape),
            filled: Wire::new(slot),
            source: Wire::new(slot),
            target: Wire::new(slot),
            label: Wire::new(label),
            partial_label: Wire::new(label),
            serial: Wire::new(SERIAL_BITS),
            length: Wire::new(shape.label().length.width()),
            word: Wire::new(width),
            partial_word: Wire::new(width),
            stored_word: Wire::new(width),
            stored_label: Wire::new(label),
            words: Ram::new(1 << (slot + index), width, RamStyle::Block),
            labels: Ram::new(1 << slot, label, RamStyle::Distributed),
            serials: Ram::new(1 << slot, SERIAL_BITS, RamStyle::Distributed),
            partial_words: Ram::new(1 << (tree + index), width, RamStyle::Block),
            partial_labels: Ram::new(1 << tree, label, RamStyle::Distributed),
            in_slot: Reg::new(slot),
            in_index: Reg::new(index),
            in_word: Reg::new(width),
            in_serial: Reg::new(SERIAL_BITS),
            in_label: Reg::new(label),
            tree: Wire::new(tree),
            read_index: Reg::new(index),
            store_index: Reg::new(index),
            left: Reg::new(shape.label().length.width()),
            fetched: Reg::new(width),
            partial_fetched: Reg::new(width),
            slot: shape.slot(),
            slot_in_address: Field::new(index, slot),
            tree_in_address: Field::new(index, tree),
            word_bytes: Int(shape.packet.bytes),
            ..Self::default()
        }
    }
}

impl Logic for Slots {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            words,
            labels,
            serials,
            partial_words,
            partial_labels
        );
        dff_setup!(
            self, clock, in_slot, in_writes, in_index, in_word, in_fills, in_serial, in_label
        );
        dff_setup!(
            self,
            clock,
            read_index,
            store_index,
            left,
            is_left,
            fetched,
            partial_fetched
        );
        self.takes_user.next =
            !self.network.writes.val() && !self.network.fills.val() && !self.network_settles.val();
        if self.takes_user.val() {
            self.in_slot.d.next = self.user.slot.val();
            self.in_writes.d.next = self.user.writes.val();
            self.in_index.d.next = self.user.index.val();
            self.in_word.d.next = self.user.word.val();
            self.in_fills.d.next = self.user.fills.val();
            self.in_serial.d.next = self.user.serial.val();
            self.in_label.d.next = self.user.label.val();
        } else {
            self.in_slot.d.next = self.network.slot.val();
            self.in_writes.d.next = self.network.writes.val();
            self.in_index.d.next = self.network.index.val();
            self.in_word.d.next = self.network.word.val();
            self.in_fills.d.next = self.network.fills.val();
            self.in_serial.d.next = self.network.serial.val();
            self.in_label.d.next = self.network.label.val();
        }
        self.fills.next = self.in_fills.q.val();
        self.filled.next = self.in_slot.q.val();

        self.labels.write.next = self.in_fills.q.val();
        self.labels.write_address.next = self.in_slot.q.val();
        self.labels.write_data.next = self.in_label.q.val();
        self.labels.read_address.next = self.source.val();
        self.label.next = self.labels.read_data.val();
        self.serials.write.next = self.in_fills.q.val();
        self.serials.write_address.next = self.in_slot.q.val();
        self.serials.write_data.next = self.in_serial.q.val();
        self.serials.read_address.next = self.target.val();
        self.serial.next = self.serials.read_data.val();
        self.tree.next = self.source.val() >> self.slot.tree.val();
        self.partial_labels.write.next = self.store_label.val();
        self.partial_labels.write_address.next = self.tree.val();
        self.partial_labels.write_data.next = self.stored_label.val();
        self.partial_labels.read_address.next = self.tree.val();
        self.partial_label.next = self.partial_labels.read_data.val();

        if self.fetch.val() {
            self.read_index.d.next = self.read_index.q.val() + 1;
            self.left.d.next = self.left.q.val() - self.word_bytes.val();
            self.is_left.d.next = self.left.q.val() > self.word_bytes.val();
        }
        if self.store.val() {
            self.store_index.d.next = self.store_index.q.val() + 1;
        }
        if self.restart.val() {
            self.read_index.d.next = 0.into();
            self.store_index.d.next = 0.into();
            self.left.d.next = self.length.val();
            self.is_left.d.next = self.length.val().any();
        }
        self.has_more.next = self.is_left.q.val();

        self.words.write.next = self.in_writes.q.val();
        self.words.write_address.next =
            self.in_index.q.val() | (self.in_slot.q.val() << self.slot_in_address.val());
        self.words.write_data.next = self.in_word.q.val();
        self.words.read.next = self.fetch.val().into();
        self.words.read_address.next =
            self.read_index.q.val() | (self.source.val() << self.slot_in_address.val());
        self.fetched.d.next = self.words.read_data.val();
        self.word.next = self.fetched.q.val();
        self.partial_words.write.next = self.store.val();
        self.partial_words.write_address.next =
            self.store_index.q.val() | (self.tree.val() << self.tree_in_address.val());
        self.partial_words.write_data.next = self.stored_word.val();
        self.partial_words.read.next = self.fetch.val().into();
        self.partial_words.read_address.next =
            self.read_index.q.val() | (self.tree.val() << self.tree_in_address.val());
        self.partial_fetched.d.next = self.partial_words.read_data.val();
        self.partial_word.next = self.partial_fetched.q.val();
    }
}
