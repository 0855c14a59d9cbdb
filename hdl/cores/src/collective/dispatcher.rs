//! Picks one job at a time, and looks up all that it needs. Errands go first; trees take turns.
//!
//! Ports: `source` and `target` are the slots that the job reads and answers, and `way` the tree
//! and edge that it sends along. `found_*` must be their entries. `starts` is high for a cycle, when
//! `job`, `label`, `serial` and `neighbour` are known; they stay until a cycle after `is_busy` falls.
//! `commits` is that cycle too, with a bit for each tree. No job is picked while `hold`.
//! Timing: `starts` is 2 cycles after a job is picked. The next is picked 3 or more after that, when
//! the tree has thought again.
//! Reset: drops the job.

use linkloom_registers::tree_edge::USER;
use linkloom_verilog::dialect::*;

use super::format::{EDGE_BITS, EngineShape, Failures, Job, Label, SERIAL_BITS, Slot};
use crate::primitives::{RoundRobin, index_bits};

#[derive(LogicBlock, Default)]
pub struct Dispatcher {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub hold: Signal<In, Bit>,
    /// A bit for the network's errand, then one for the user's.
    pub has_errand: Wire<In>,
    pub errand: Vec<Wire<In>>,
    pub errand_taken: Wire<Out>,
    pub has_job_soon: Wire<In>,
    pub has_job: Wire<In>,
    pub offered: Vec<Wire<In>>,
    pub source: Wire<Out>,
    pub target: Wire<Out>,
    pub way: Wire<Out>,
    pub found_label: Wire<In>,
    pub found_partial_label: Wire<In>,
    pub found_serial: Wire<In>,
    pub found_neighbour: Wire<In>,
    pub starts: Signal<Out, Bit>,
    pub commits: Wire<Out>,
    pub job: Wire<Out>,
    pub is_for_user: Signal<Out, Bit>,
    pub label: Wire<Out>,
    pub serial: Wire<Out>,
    pub neighbour: Wire<Out>,
    pub is_busy: Signal<In, Bit>,

    turns: RoundRobin,
    turn: Reg,
    is_idle: DFF<Bit>,
    picks: Signal<Local, Bit>,
    /// A one moves up from the cycle after a job is picked.
    step: Reg,
    picked: Reg,
    source_edge: Reg,
    target_edge: Reg,
    taken: Reg,
    committed: Reg,
    to_user: DFF<Bit>,
    job_label: Reg,
    job_serial: Reg,
    job_neighbour: Reg,

    slot: Slot,
    does: Job,
    part: Label,
    failures: Failures,
    above_edge: Field,
    first_tree: Const,
    user: Int,
}

impl Dispatcher {
    pub fn new(shape: EngineShape) -> Self {
        let (slot, label, entry) = (
            shape.slot(),
            shape.label_bits(),
            shape.entry().edge_number.end(),
        );
        Self {
            about: About::new(
                "dispatcher",
                "Picks one job at a time, and looks up all that it needs.",
            ),
            has_errand: Wire::new(2),
            errand: wires(2, shape.job_bits()),
            errand_taken: Wire::new(2),
            has_job_soon: Wire::new(shape.trees),
            has_job: Wire::new(shape.trees),
            offered: wires(shape.trees, shape.job_bits()),
            source: Wire::new(shape.slot_bits()),
            target: Wire::new(shape.slot_bits()),
            way: Wire::new(slot.tree.end()),
            found_label: Wire::new(label),
            found_partial_label: Wire::new(label),
            found_serial: Wire::new(SERIAL_BITS),
            found_neighbour: Wire::new(entry),
            commits: Wire::new(shape.trees),
            job: Wire::new(shape.job_bits()),
            label: Wire::new(label),
            serial: Wire::new(SERIAL_BITS),
            neighbour: Wire::new(entry),
            turns: RoundRobin::new(shape.trees),
            turn: Reg::new(index_bits(shape.trees)),
            step: Reg::new(3),
            picked: Reg::new(shape.job_bits()),
            source_edge: Reg::new(EDGE_BITS),
            target_edge: Reg::new(EDGE_BITS),
            taken: Reg::new(2),
            committed: Reg::new(shape.trees),
            job_label: Reg::new(label),
            job_serial: Reg::new(SERIAL_BITS),
            job_neighbour: Reg::new(entry),
            slot,
            does: shape.job(),
            part: shape.label(),
            above_edge: slot.edge_number.then(shape.slot_bits() - EDGE_BITS),
            first_tree: Const::new(shape.trees, 1),
            user: Int(USER),
            ..Self::default()
        }
    }
}

impl Logic for Dispatcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            turn,
            is_idle,
            step,
            picked,
            source_edge,
            target_edge,
            taken,
            committed
        );
        dff_setup!(self, clock, to_user, job_label, job_serial, job_neighbour);
        self.turns.request.next = self.has_job_soon.val();
        self.turns.current.next = self.turn.q.val();
        if self.has_job_soon.val().any()
            && (self.step.q.val().get_bit(0) || !self.has_job_soon.val().get_bit(self.turn.q.val()))
        {
            self.turn.d.next = self.turns.successor.val();
        }
        self.picks.next = self.is_idle.q.val()
            && (self.has_errand.val().any() || self.has_job.val().get_bit(self.turn.q.val()));
        self.step.d.next = (self.step.q.val() << 1) | self.picks.val();
        self.is_idle.d.next = !self.picks.val()
            && !self.step.q.val().any()
            && !self.is_busy.val()
            && !self.hold.val();
        self.taken.d.next = 0.into();
        if self.is_idle.q.val() {
            for t in 0..self.offered.len() {
                if t == 0 || self.turn.q.val() == t {
                    self.picked.d.next =
                        self.offered[t].val() | (self.turn.q.val() << self.slot.tree.val());
                }
            }
            if self.has_errand.val().get_bit(0) {
                self.picked.d.next = self.errand[0].val();
                self.taken.d.next = 1.into();
            } else if self.has_errand.val().get_bit(1) {
                self.picked.d.next = self.errand[1].val();
                self.taken.d.next = 2.into();
            }
            // The parent's edge is 0.
            self.source_edge.d.next = self.picked.d.val() >> self.slot.edge_number.val();
            self.target_edge.d.next = self.picked.d.val() >> self.slot.edge_number.val();
            if ((self.picked.d.val() >> self.does.releases.val())
                | (self.picked.d.val() >> self.does.spreads.val()))
            .any()
            {
                self.source_edge.d.next = 0.into();
            }
            if (self.picked.d.val() >> self.does.lifts.val()).any() {
                self.target_edge.d.next = 0.into();
            }
        }
        self.errand_taken.next = self.taken.q.val();
        self.job.next = self.picked.q.val();
        self.target.next = self.picked.q.val() >> self.slot.whole.val();
        self.source.next = self.source_edge.q.val()
            | ((self.target.val() >> self.above_edge.val()) << self.above_edge.val());
        self.way.next = self.target_edge.q.val()
            | ((self.target.val() >> self.slot.tree.val()) << self.slot.tree.val());

        self.committed.d.next = 0.into();
        if self.step.q.val().get_bit(0) {
            self.committed.d.next =
                self.first_tree.val() << (self.target.val() >> self.slot.tree.val());
        }
        self.to_user.d.next = self.target_edge.q.val() == self.user.val();
        if self.step.q.val().get_bit(0) {
            self.job_neighbour.d.next = self.found_neighbour.val();
            self.job_serial.d.next = self.picked.q.val() >> self.does.serial.val();
            if ((self.picked.q.val() >> self.does.releases.val())
                | (self.picked.q.val() >> self.does.acknowledges.val()))
            .any()
            {
                self.job_serial.d.next = self.found_serial.val();
            }
            if (self.picked.q.val() >> self.does.raises.val()).any() {
                self.job_label.d.next = self.found_partial_label.val();
            } else if (self.picked.q.val() >> self.does.denies.val()).any() && self.to_user.d.val()
            {
                self.job_label.d.next = self.failures.refused.val() << self.part.status.val();
            } else if (self.picked.q.val() >> self.does.denies.val()).any() {
                self.job_label.d.next = self.failures.lost.val() << self.part.status.val();
            } else if ((self.picked.q.val() >> self.does.polls.val())
                | (self.picked.q.val() >> self.does.acknowledges.val()))
            .any()
            {
                self.job_label.d.next = 0.into();
            } else {
                self.job_label.d.next = self.found_label.val();
            }
        }
        self.starts.next = self.step.q.val().get_bit(1);
        self.commits.next = self.committed.q.val();
        self.is_for_user.next = self.to_user.q.val();
        self.label.next = self.job_label.q.val();
        self.serial.next = self.job_serial.q.val();
        self.neighbour.next = self.job_neighbour.q.val();
        if self.rst.val() {
            self.step.d.next = 0.into();
            self.is_idle.d.next = false;
        }
    }
}
