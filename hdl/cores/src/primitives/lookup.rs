//! A truth table, worked out in Rust.
//!
//! Ports: `value` is the table's entry for `index`.
//! Timing: combinational.

use linkloom_verilog::dialect::*;

#[derive(LogicBlock, Default)]
pub struct Lookup {
    about: About,
    pub index: Wire<In>,
    pub value: Wire<Out>,
    /// For each bit of `value`, that bit of every entry.
    column: Vec<Const>,
}

impl Lookup {
    /// A table as wide as its `(index, value)` rows, with at most 8 bits of index. Rows may repeat
    /// but not disagree. An index with no row gives 0.
    pub fn new(about: About, rows: impl IntoIterator<Item = (Word, Word)>) -> Self {
        let rows: Vec<(Word, Word)> = rows.into_iter().collect();
        let (index_bits, value_bits) = (rows[0].0.width(), rows[0].1.width());
        let mut entries: Vec<Option<Word>> = vec![None; 1 << index_bits];
        for (index, value) in rows {
            let entry: Word = *entries[index.to_u128() as usize].get_or_insert(value);
            assert!(entry == value, "{about:?} has two rows for {index:#x}");
        }
        let column = |bit: usize| -> Const {
            let is_set = |entry: &Option<Word>| entry.is_some_and(|value| value.get_bit(bit));
            Word::from_bits(entries.iter().map(is_set)).into()
        };
        Self {
            about,
            index: Wire::new(index_bits),
            value: Wire::new(value_bits),
            column: (0..value_bits).map(column).collect(),
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        for bit in 0..self.column.len() {
            self.value.next = self
                .value
                .val()
                .replace_bit(bit, self.column[bit].val().get_bit(self.index.val()));
        }
    }
}
