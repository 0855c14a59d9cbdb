//! One tree's state at this node, and the job that it needs next.
//!
//! An operation takes one message from the user and one from each child, always in the order of
//! the edges, and raises their combination. The parent's answer is then released along the same
//! edges, last first. A multicast frame is lifted to the root and spread from there, and each edge
//! acknowledges one frame before it is sent the next.
//!
//! Ports: `is_vacant` and `is_awaited` are about the slot and the serial that are `asked`. `fills`
//! and `is_acknowledged` are about the slot `arrived`. `commits` says that `begun` is being done.
//! While `may_poll`, one poll goes out if `polled_edge` owes an answer; the user's edge stands for
//! the parent's answer to an operation.
//! Timing: `has_job_soon` follows a change by 1 cycle, and `job` by 2. All outputs are registers.
//! Reset: forgets all but the edges and the serial numbers.

use linkloom_registers::tree_edge::{EDGES, PARENT, USER};
use linkloom_verilog::dialect::*;

use super::format::{EDGE_BITS, EngineShape, Job, SERIAL_BITS, Slot};
use crate::primitives::RoundRobin;

/// Masks have a bit for each edge.
#[derive(LogicInterface, Default)]
pub struct TreeState {
    pub used: Wire<Out>,
    pub operands: Wire<Out>,
    pub frames: Wire<Out>,
    pub owed: Wire<Out>,
    pub is_raised: Signal<Out, Bit>,
    pub is_fresh: Signal<Out, Bit>,
}

#[derive(LogicBlock, Default)]
pub struct Tree {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub sets: Signal<In, Bit>,
    pub set_edge: Wire<In>,
    pub set_is_used: Signal<In, Bit>,
    pub asked: Wire<In>,
    pub asked_serial: Wire<In>,
    pub is_vacant: Signal<Out, Bit>,
    pub is_awaited: Signal<Out, Bit>,
    pub arrived: Wire<In>,
    pub fills: Signal<In, Bit>,
    pub is_acknowledged: Signal<In, Bit>,
    pub may_poll: Signal<In, Bit>,
    pub polled_edge: Wire<In>,
    pub has_job_soon: Signal<Out, Bit>,
    pub has_job: Signal<Out, Bit>,
    pub job: Wire<Out>,
    pub commits: Signal<In, Bit>,
    pub begun: Wire<In>,
    pub begun_is_lost: Signal<In, Bit>,
    pub state: TreeState,

    used: Reg,
    /// The slots that are full.
    operands: Reg,
    frames: Reg,
    /// Operands that are in the partial result.
    taken: Reg,
    is_raised: DFF<Bit>,
    is_fresh: DFF<Bit>,
    /// Edges that the parent's frame has yet to be sent along, and those that owe an acknowledgement.
    unsent: Reg,
    owed: Reg,
    is_spreading: DFF<Bit>,
    lifted: Reg,
    has_lifted: DFF<Bit>,
    has_polled: DFF<Bit>,
    /// For raising, lifting and spreading. Each moves on when its wait ends, even by a reset.
    serial: Vec<Reg>,
    waits: Wire<Local>,
    waited: Reg,

    turns: RoundRobin,
    missing: Wire<Local>,
    asked_edge: Wire<Local>,
    arrived_bit: Wire<Local>,
    begun_bit: Wire<Local>,
    vacant: DFF<Bit>,
    awaited: DFF<Bit>,
    can_release: DFF<Bit>,
    can_combine: DFF<Bit>,
    can_raise: DFF<Bit>,
    can_poll: DFF<Bit>,
    can_spread: DFF<Bit>,
    can_acknowledge: DFF<Bit>,
    can_lift: DFF<Bit>,
    first_missing: Reg,
    last_taken: Reg,
    last_unsent: Reg,
    to_lift: Reg,
    is_chosen: DFF<Bit>,
    chosen: Reg,
    next_chosen: Wire<Local>,
    next_taken: Wire<Local>,
    next_operands: Wire<Local>,
    next_unsent: Wire<Local>,
    next_owed: Wire<Local>,
    next_frames: Wire<Local>,

    slot: Slot,
    does: Job,
    edges: Int,
    parent: Int,
    user: Int,
    one: Const,
    below: Const,
    children: Const,
}

impl Tree {
    pub fn new(shape: EngineShape) -> Self {
        let (mask, edge) = (|| Reg::new(EDGES), || Reg::new(EDGE_BITS));
        let below: Word = Word::ones(EDGES).replace_bit(PARENT, false);
        Self {
            about: About::new(
                "tree",
                "One tree's state at this node, and the job that it needs next.",
            ),
            set_edge: Wire::new(EDGE_BITS),
            asked: Wire::new(shape.slot_bits()),
            asked_serial: Wire::new(SERIAL_BITS),
            arrived: Wire::new(shape.slot_bits()),
            polled_edge: Wire::new(EDGE_BITS),
            job: Wire::new(shape.job_bits()),
            begun: Wire::new(shape.job_bits()),
            state: TreeState {
                used: Wire::new(EDGES),
                operands: Wire::new(EDGES),
                frames: Wire::new(EDGES),
                owed: Wire::new(EDGES),
                ..TreeState::default()
            },
            used: mask(),
            operands: mask(),
            frames: mask(),
            taken: mask(),
            unsent: mask(),
            owed: mask(),
            lifted: edge(),
            serial: Reg::many(3, SERIAL_BITS),
            waits: Wire::new(3),
            waited: Reg::new(3),
            turns: RoundRobin::new(EDGES),
            missing: Wire::new(EDGES),
            asked_edge: Wire::new(EDGE_BITS),
            arrived_bit: Wire::new(EDGES),
            begun_bit: Wire::new(EDGES),
            first_missing: edge(),
            last_taken: edge(),
            last_unsent: edge(),
            to_lift: edge(),
            chosen: Reg::new(shape.job_bits()),
            next_chosen: Wire::new(shape.job_bits()),
            next_taken: Wire::new(EDGES),
            next_operands: Wire::new(EDGES),
            next_unsent: Wire::new(EDGES),
            next_owed: Wire::new(EDGES),
            next_frames: Wire::new(EDGES),
            slot: shape.slot(),
            does: shape.job(),
            edges: Int(EDGES),
            parent: Int(PARENT),
            user: Int(USER),
            one: Const::new(EDGES, 1),
            below: below.into(),
            children: below.replace_bit(USER, false).into(),
            ..Self::default()
        }
    }
}

impl Logic for Tree {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, used, operands, frames, taken, is_raised, is_fresh, unsent, owed
        );
        dff_setup!(
            self,
            clock,
            is_spreading,
            lifted,
            has_lifted,
            has_polled,
            waited,
            vacant,
            awaited
        );
        dff_setup!(
            self,
            clock,
            can_release,
            can_combine,
            can_raise,
            can_poll,
            can_spread,
            can_acknowledge
        );
        dff_setup!(
            self,
            clock,
            can_lift,
            first_missing,
            last_taken,
            last_unsent,
            to_lift,
            is_chosen,
            chosen
        );
        self.next_taken.next = self.taken.q.val();
        self.next_operands.next = self.operands.q.val();
        self.next_unsent.next = self.unsent.q.val();
        self.next_owed.next = self.owed.q.val();
        self.next_frames.next = self.frames.q.val();
        self.waits.next = self
            .waits
            .val()
            .replace_bit(0, self.is_raised.q.val())
            .replace_bit(1, self.owed.q.val().get_bit(self.parent.val()))
            .replace_bit(
                2,
                self.is_spreading.q.val() || (self.owed.q.val() & self.children.val()).any(),
            );
        self.waited.d.next = self.waits.val();
        for s in 0..self.serial.len() {
            dff_setup!(self, clock, serial[s]);
            if self.waited.q.val().get_bit(s) && !self.waits.val().get_bit(s) {
                self.serial[s].d.next = self.serial[s].q.val() + 1;
            }
        }

        self.asked_edge.next = self.asked.val() >> self.slot.edge_number.val();
        self.vacant.d.next =
            (self.used.q.val() & !self.operands.q.val()).get_bit(self.asked_edge.val());
        self.awaited.d.next =
            self.is_raised.q.val() && self.asked_serial.val() == self.serial[0].q.val();
        if (self.asked.val() >> self.slot.is_multicast.val()).any() {
            self.vacant.d.next =
                (self.used.q.val() & !self.frames.q.val()).get_bit(self.asked_edge.val());
            self.awaited.d.next = self.owed.q.val().get_bit(self.asked_edge.val())
                && ((self.asked_edge.val() == self.parent.val()
                    && self.asked_serial.val() == self.serial[1].q.val())
                    || (self.asked_edge.val() != self.parent.val()
                        && self.asked_serial.val() == self.serial[2].q.val()));
        }
        self.is_vacant.next = self.vacant.q.val();
        self.is_awaited.next = self.awaited.q.val();

        self.missing.next = self.used.q.val() & self.below.val() & !self.taken.q.val();
        self.can_combine.d.next = false;
        self.first_missing.d.next = 0.into();
        self.last_taken.d.next = 0.into();
        self.last_unsent.d.next = 0.into();
        for e in 1..self.edges.val() {
            if self.missing.val().get_bit(self.edges.val() - e) {
                self.first_missing.d.next = (self.edges.val() - e).into();
                self.can_combine.d.next = self.operands.q.val().get_bit(self.edges.val() - e);
            }
            if self.taken.q.val().get_bit(e) {
                self.last_taken.d.next = e.into();
            }
            if self.unsent.q.val().get_bit(e) {
                self.last_unsent.d.next = e.into();
            }
        }
        if self.is_raised.q.val() {
            self.can_combine.d.next = false;
        }
        self.can_release.d.next =
            self.operands.q.val().get_bit(self.parent.val()) && self.taken.q.val().any();
        self.can_raise.d.next =
            !self.is_raised.q.val() && !self.missing.val().any() && self.taken.q.val().any();
        self.can_poll.d.next = self.may_poll.val()
            && !self.has_polled.q.val()
            && self
                .owed
                .q
                .val()
                .replace_bit(
                    self.user.val(),
                    self.is_raised.q.val() && !self.operands.q.val().get_bit(self.parent.val()),
                )
                .get_bit(self.polled_edge.val());
        self.can_spread.d.next = self.unsent.q.val().any();
        self.can_acknowledge.d.next = self.is_spreading.q.val() || self.has_lifted.q.val();
        self.can_lift.d.next = !self.owed.q.val().get_bit(self.parent.val())
            && (self.frames.q.val() & self.below.val()).any();
        self.turns.request.next = self.frames.q.val() & self.below.val();
        self.turns.current.next = self.lifted.q.val();
        self.to_lift.d.next = self.turns.successor.val();

        self.has_job_soon.next = self.can_release.q.val()
            || self.can_combine.q.val()
            || self.can_raise.q.val()
            || self.can_poll.q.val()
            || self.can_spread.q.val()
            || self.can_acknowledge.q.val()
            || self.can_lift.q.val();
        self.is_chosen.d.next = self.has_job_soon.val();
        if self.can_release.q.val() {
            self.next_chosen.next = (true << self.does.releases.val()) | self.last_taken.q.val();
        } else if self.can_combine.q.val() {
            self.next_chosen.next = (true << self.does.combines.val()) | self.first_missing.q.val();
        } else if self.can_raise.q.val() {
            self.next_chosen.next = (true << self.does.raises.val())
                | (self.serial[0].q.val() << self.does.serial.val());
        } else if self.can_poll.q.val() && self.polled_edge.val() == self.user.val() {
            self.next_chosen.next = (true << self.does.polls.val())
                | (self.serial[0].q.val() << self.does.serial.val());
        } else {
            if self.can_poll.q.val() && self.polled_edge.val() == self.parent.val() {
                self.next_chosen.next = (true << self.does.polls.val())
                    | (self.serial[1].q.val() << self.does.serial.val());
            } else if self.can_poll.q.val() {
                self.next_chosen.next = (true << self.does.polls.val())
                    | (self.serial[2].q.val() << self.does.serial.val())
                    | self.polled_edge.val();
            } else if self.can_spread.q.val() {
                self.next_chosen.next = (true << self.does.spreads.val())
                    | (self.serial[2].q.val() << self.does.serial.val())
                    | self.last_unsent.q.val();
            } else if self.can_acknowledge.q.val() && self.has_lifted.q.val() {
                self.next_chosen.next =
                    (true << self.does.acknowledges.val()) | self.lifted.q.val();
            } else if self.can_acknowledge.q.val() {
                self.next_chosen.next = true << self.does.acknowledges.val();
            } else {
                self.next_chosen.next = (true << self.does.lifts.val())
                    | (self.serial[1].q.val() << self.does.serial.val())
                    | self.to_lift.q.val();
            }
            self.next_chosen.next = self.next_chosen.val() | (true << self.slot.is_multicast.val());
        }
        self.next_chosen.next =
            self.next_chosen.val() | (!self.taken.q.val().any() << self.does.is_first.val());
        self.has_job.next = self.is_chosen.q.val();
        self.job.next = self.chosen.q.val();

        if self.operands.q.val().get_bit(self.parent.val()) && !self.taken.q.val().any() {
            self.next_operands.next = self.operands.q.val() & self.below.val();
            self.is_raised.d.next = false;
        }
        if self.frames.q.val().get_bit(self.parent.val())
            && !self.waits.val().get_bit(2)
            && !self.waited.q.val().get_bit(2)
        {
            self.is_spreading.d.next = true;
            self.next_unsent.next = self.used.q.val() & self.below.val();
        }
        self.begun_bit.next = self.one.val() << (self.begun.val() >> self.slot.edge_number.val());
        if self.commits.val() {
            if (self.begun.val() >> self.does.combines.val()).any() {
                self.next_taken.next =
                    self.taken.q.val() | (self.begun_bit.val() & self.below.val());
            }
            if (self.begun.val() >> self.does.raises.val()).any() {
                self.is_raised.d.next = true;
            }
            if (self.begun.val() >> self.does.releases.val()).any() {
                self.next_taken.next = self.next_taken.val() & !self.begun_bit.val();
                self.next_operands.next = self.next_operands.val() & !self.begun_bit.val();
                self.is_fresh.d.next = self.begun_is_lost.val();
            }
            if (self.begun.val() >> self.does.lifts.val()).any() {
                self.next_owed.next = self.owed.q.val().replace_bit(self.parent.val(), true);
                self.lifted.d.next = self.begun.val() >> self.slot.edge_number.val();
                self.has_lifted.d.next = true;
            }
            if (self.begun.val() >> self.does.spreads.val()).any() {
                self.next_unsent.next = self.next_unsent.val() & !self.begun_bit.val();
                self.next_owed.next =
                    self.next_owed.val() | (self.begun_bit.val() & self.children.val());
            }
            if (self.begun.val() >> self.does.acknowledges.val()).any() {
                self.next_frames.next = self.frames.q.val() & !self.begun_bit.val();
                self.has_lifted.d.next = false;
                if !self.has_lifted.q.val() {
                    self.is_spreading.d.next = false;
                }
            }
            if (self.begun.val() >> self.does.polls.val()).any() {
                self.has_polled.d.next = true;
            }
        }
        if !self.may_poll.val() {
            self.has_polled.d.next = false;
        }

        self.arrived_bit.next =
            self.one.val() << (self.arrived.val() >> self.slot.edge_number.val());
        if self.fills.val() && (self.arrived.val() >> self.slot.is_multicast.val()).any() {
            self.next_frames.next = self.next_frames.val() | self.arrived_bit.val();
        } else if self.fills.val() {
            self.next_operands.next = self.next_operands.val() | self.arrived_bit.val();
        }
        if self.is_acknowledged.val() {
            self.next_owed.next = self.next_owed.val() & !self.arrived_bit.val();
        }
        if self.sets.val() {
            self.used.d.next = self
                .used
                .q
                .val()
                .replace_bit(self.set_edge.val(), self.set_is_used.val());
        }
        if self.rst.val() || self.sets.val() {
            self.is_fresh.d.next = true;
        }
        if self.rst.val() {
            self.next_operands.next = 0.into();
            self.next_frames.next = 0.into();
            self.next_taken.next = 0.into();
            self.next_unsent.next = 0.into();
            self.next_owed.next = 0.into();
            self.is_raised.d.next = false;
            self.is_spreading.d.next = false;
            self.has_lifted.d.next = false;
        }
        self.chosen.d.next = self.next_chosen.val();
        self.taken.d.next = self.next_taken.val();
        self.operands.d.next = self.next_operands.val();
        self.unsent.d.next = self.next_unsent.val();
        self.owed.d.next = self.next_owed.val();
        self.frames.d.next = self.next_frames.val();
        self.state.used.next = self.used.q.val();
        self.state.operands.next = self.operands.q.val();
        self.state.frames.next = self.frames.q.val();
        self.state.owed.next = self.owed.q.val();
        self.state.is_raised.next = self.is_raised.q.val();
        self.state.is_fresh.next = self.is_fresh.q.val();
    }
}
