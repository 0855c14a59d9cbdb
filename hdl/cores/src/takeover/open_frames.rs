//! Knows whether any sender is in the middle of a frame, when their pieces interleave.
//!
//! Ports: `moves` says that a word from `source` passed. `are_none` is low from the cycle after a
//! word until that word is known to have left no frame open.
//! Timing: that takes 3 cycles, which is less than the pause between two packets.
//! Reset: `wipe` must visit every source during `rst`.

use linkloom_verilog::dialect::*;

use crate::primitives::{Ram, RamStyle};

#[derive(LogicBlock, Default)]
pub struct OpenFrames {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub wipe: Signal<In, Bit>,
    pub wipe_address: Wire<In>,
    pub moves: Signal<In, Bit>,
    pub is_last: Signal<In, Bit>,
    pub source: Wire<In>,
    pub are_none: Signal<Out, Bit>,

    is_open: Ram,
    writes: DFF<Bit>,
    stays_open: DFF<Bit>,
    address: Reg,
    changes: DFF<Bit>,
    closes: DFF<Bit>,
    count: Reg,
    is_settled: DFF<Bit>,
    /// The last wipe is still under way.
    was_reset: DFF<Bit>,
    minus_one: Const,
}

impl OpenFrames {
    pub fn new(node_bits: usize) -> Self {
        Self {
            about: About::new(
                "open_frames",
                "Knows whether any sender is in the middle of a frame.",
            ),
            wipe_address: Wire::new(node_bits),
            source: Wire::new(node_bits),
            is_open: Ram::new(1 << node_bits, 1, RamStyle::Distributed),
            address: Reg::new(node_bits),
            count: Reg::new(node_bits + 1),
            minus_one: Word::ones(node_bits + 1).into(),
            ..Self::default()
        }
    }
}

impl Logic for OpenFrames {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, writes, stays_open, address, changes, closes, count, is_settled
        );
        clock!(self, clock, was_reset);
        self.writes.d.next = self.moves.val() || self.wipe.val();
        self.stays_open.d.next = !self.is_last.val() && !self.rst.val();
        self.address.d.next = self.source.val();
        if self.wipe.val() {
            self.address.d.next = self.wipe_address.val();
        }

        clock!(self, clock, is_open);
        self.is_open.write.next = self.writes.q.val();
        self.is_open.write_address.next = self.address.q.val();
        self.is_open.write_data.next = self.stays_open.q.val().into();
        self.is_open.read_address.next = self.address.q.val();
        self.is_open.read.next = 0.into();
        self.closes.d.next = !self.stays_open.q.val();
        self.changes.d.next =
            self.writes.q.val() && self.is_open.read_data.val().any() != self.stays_open.q.val();
        if self.changes.q.val() && self.closes.q.val() {
            self.count.d.next = self.count.q.val() + self.minus_one.val();
        } else if self.changes.q.val() {
            self.count.d.next = self.count.q.val() + 1;
        }
        self.is_settled.d.next =
            !self.count.q.val().any() && !self.changes.q.val() && !self.writes.q.val();
        self.are_none.next = self.is_settled.q.val() && !self.writes.q.val();
        self.was_reset.d.next = self.rst.val();
        if self.rst.val() || self.was_reset.q.val() {
            self.changes.d.next = false;
            self.count.d.next = 0.into();
        }
    }
}
