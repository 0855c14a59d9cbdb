//! One entry of a table, in flip-flops so that all entries can be compared at once.
//!
//! Ports: `place` is the address of its word 0, a constant. `word[0]` switches it on.
//! Timing: a write shows in the next cycle.
//! Reset: zeroes it.

use linkloom_registers::Register;
use linkloom_verilog::dialect::*;

use super::{TABLE_ADDRESS_BITS, WORD_BITS, table_address};
use crate::htoe::wiring::TableIn;

#[derive(LogicBlock, Default)]
pub struct Entry {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub place: Wire<In>,
    pub table: TableIn,
    pub word: Vec<Wire<Out>>,
    held: Vec<Reg>,
    used: Vec<Field>,
    word_number: Field,
    entry_number: Field,
}

impl Entry {
    /// `widths` are those of the words after the first.
    pub fn new(widths: &[usize]) -> Self {
        let widths: Vec<usize> = [&[1], widths].concat();
        let word_number: Field = Field::new(0, WORD_BITS);
        Self {
            about: About::new("table_entry", "One entry of a table."),
            place: Wire::new(TABLE_ADDRESS_BITS),
            table: TableIn::new(),
            word: widths.iter().map(|&width| Wire::new(width)).collect(),
            held: widths.iter().map(|&width| Reg::new(width)).collect(),
            used: widths.iter().map(|&width| Field::new(0, width)).collect(),
            word_number,
            entry_number: word_number.then(TABLE_ADDRESS_BITS - WORD_BITS),
            ..Self::default()
        }
    }

    pub fn places(first: Register, count: usize) -> Vec<Int> {
        (0..count)
            .map(|index| Int(table_address(first, index)))
            .collect()
    }
}

impl Logic for Entry {
    #[hdl_gen]
    fn update(&mut self) {
        for w in 0..self.held.len() {
            dff_setup!(self, clock, held[w]);
            if self.table.write.val()
                && (self.table.address.val() >> self.entry_number.val())
                    == (self.place.val() >> self.entry_number.val())
                && (self.table.address.val() >> self.word_number.val()) == w
            {
                self.held[w].d.next = self.table.data.val() >> self.used[w].val();
            }
            if self.rst.val() {
                self.held[w].d.next = 0.into();
            }
            self.word[w].next = self.held[w].q.val();
        }
    }
}
