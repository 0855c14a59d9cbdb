//! A request that the master has begun on AXI, and has still to see through.

use linkloom_verilog::dialect::*;

use crate::htoe::packet::TAG_BITS;

#[derive(Clone, Copy, LogicInterface)]
pub struct Job {
    pub tag: Field,
    /// The response's `Count`.
    pub count: Field,
    pub awaits_read: Field,
    pub awaits_write: Field,
    pub is_answered: Field,
    pub has_data: Field,
    /// The read starts in the upper half of a word.
    pub is_odd: Field,
    pub passes_writes: Field,
}

impl Default for Job {
    fn default() -> Self {
        let flag = |index: usize| Field::new(TAG_BITS + 4 + index, 1);
        Self {
            tag: Field::new(0, TAG_BITS),
            count: Field::new(TAG_BITS, 4),
            awaits_read: flag(0),
            awaits_write: flag(1),
            is_answered: flag(2),
            has_data: flag(3),
            is_odd: flag(4),
            passes_writes: flag(5),
        }
    }
}

impl Job {
    pub fn bits() -> usize {
        Self::default().passes_writes.end()
    }
}
