//! The collectives engine: barriers, broadcasts, reductions and multicast over trees of nodes.
//!
//! Each node keeps a slot for each edge of each tree, and a neighbour sends to a slot only when it
//! is empty. So the engine takes whatever the switch brings. The root is its own parent: what it
//! sends up comes back through the switch as the answer, and nothing treats it apart.
//!
//! Ports: `sent` goes to the switch and `received` comes from it. `header_start` asks a route table,
//! which answers on `next_*` a cycle later. While `flush`, the switch is being emptied. An edge that
//! has had no answer is polled once a sweep, which finds what a reset or a flush has lost.
//! Timing: one job at a time. No output depends on an input in the same cycle.
//! Reset: forgets every request, and loads the built-in trees unless others have been written.
//! `flush` must be high from the cycle after.

mod alu;
mod combiner;
mod dispatcher;
mod edges;
mod format;
mod mover;
mod outlet;
mod ports;
mod requests;
mod slots;
mod sorter;
mod tree;

use linkloom_registers::tree as map;
use linkloom_registers::tree_edge::{PARENT, USER};
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, AccessOut, field};
use crate::control::{Bank, Splitter};
use crate::stream::{WordsIn, WordsOut};
pub use alu::Alu;
use combiner::Combiner;
use dispatcher::Dispatcher;
use edges::Edges;
use format::{DepositOut, EDGE_BITS, Failures, Job, Label, Slot};
pub use format::{EngineShape, Forest, Neighbour};
use mover::Mover;
use outlet::Outlet;
pub use ports::{AnswersOut, RequestsIn};
use requests::Requests;
use slots::Slots;
use sorter::Sorter;
use tree::Tree;

/// Each edge has its turn to be polled for two to this power of cycles.
const TURN_BITS: usize = 10;

#[derive(LogicBlock, Default)]
pub struct Collectives {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub restore: Signal<In, Bit>,
    pub flush: Signal<In, Bit>,
    pub node: Wire<In>,
    pub bus: Vec<AccessIn>,
    pub s_collective: RequestsIn,
    pub m_collective: AnswersOut,
    pub header_start: Wire<Out>,
    pub next_output: Wire<In>,
    pub next_vc: Wire<In>,
    pub sent: WordsOut,
    pub received: WordsIn,
    /// High for a cycle when a multicast frame that this node sent on may have been lost.
    pub lost: Signal<Out, Bit>,

    edges: Edges,
    sorter: Sorter,
    requests: Requests,
    slots: Slots,
    trees: Vec<Tree>,
    dispatcher: Dispatcher,
    combiner: Combiner,
    mover: Mover,
    splitter: Vec<Splitter>,
    bank: Vec<Bank>,
    sweep: Reg,
    was_acknowledged: DFF<Bit>,
    combines: Signal<Local, Bit>,
    /// A bit for each tree.
    is_vacant: Wire<Local>,
    is_awaited: Wire<Local>,
    is_member: Wire<Local>,
    is_fresh: Wire<Local>,
    has_operands: Wire<Local>,
    has_frame: Wire<Local>,
    has_job_soon: Wire<Local>,
    has_job: Wire<Local>,

    slot: Slot,
    label: Label,
    does: Job,
    failures: Failures,
    parent: Int,
    user: Int,
    second_errand: Field,
    late_in_turn: Int,
    polled_edge: Field,
    awaited_bits: Field,
    unanswered_bits: Field,
    is_raised_bit: Field,
    is_fresh_bit: Field,
}

impl Collectives {
    pub fn new(shape: EngineShape, forest: &Forest, has_registers: bool) -> Self {
        let (mover, mask) = (Mover::new(shape), || Wire::new(shape.trees));
        let packet_bits: usize = shape.packet.mark().end();
        Self {
            about: About::new(
                "collectives",
                format!(
                    "Barriers, broadcasts, reductions and multicast of up to {} bytes, on {} trees.",
                    shape.bytes, shape.trees
                ),
            ),
            node: Wire::new(shape.packet.node_bits),
            bus: optional(has_registers.then(AccessIn::default)),
            s_collective: RequestsIn::new(Some(shape)),
            m_collective: AnswersOut::new(Some(shape)),
            header_start: Wire::new(mover.header_start.width()),
            next_output: Wire::new(shape.output_bits),
            next_vc: Wire::new(mover.next_vc.width()),
            sent: WordsOut::new(packet_bits, shape.output_bits),
            received: WordsIn::new(packet_bits, 0),
            edges: Edges::new(shape, forest, has_registers),
            sorter: Sorter::new(shape),
            requests: Requests::new(shape),
            slots: Slots::new(shape),
            trees: (0..shape.trees).map(|_| Tree::new(shape)).collect(),
            dispatcher: Dispatcher::new(shape),
            combiner: Combiner::new(shape),
            mover,
            splitter: optional(has_registers.then(|| Splitter::new(2))),
            bank: optional(has_registers.then(|| Bank::new(map::BLOCK.times(shape.trees)))),
            sweep: Reg::new(TURN_BITS + EDGE_BITS),
            is_vacant: mask(),
            is_awaited: mask(),
            is_member: mask(),
            is_fresh: mask(),
            has_operands: mask(),
            has_frame: mask(),
            has_job_soon: mask(),
            has_job: mask(),
            slot: shape.slot(),
            label: shape.label(),
            does: shape.job(),
            parent: Int(PARENT),
            user: Int(USER),
            second_errand: Field::new(1, 1),
            late_in_turn: Int(TURN_BITS - 1),
            polled_edge: Field::new(TURN_BITS, EDGE_BITS),
            awaited_bits: field(map::AWAITED),
            unanswered_bits: field(map::UNANSWERED),
            is_raised_bit: field(map::IS_RAISED),
            is_fresh_bit: field(map::IS_FRESH),
            ..Self::default()
        }
    }
}

impl Logic for Collectives {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, edges, sorter, requests, slots, dispatcher, combiner, mover
        );
        dff_setup!(self, clock, sweep, was_acknowledged);
        self.sweep.d.next = self.sweep.q.val() + 1;
        self.edges.rst.next = self.rst.val();
        self.edges.restore.next = self.restore.val();
        self.edges.node.next = self.node.val();
        self.edges.way.next = self.dispatcher.way.val();

        self.sorter.rst.next = self.edges.is_loading.val();
        self.sorter.flush.next = self.flush.val();
        self.sorter.node.next = self.node.val();
        self.sorter.is_vacant.next = self.is_vacant.val();
        self.sorter.is_awaited.next = self.is_awaited.val();
        self.sorter.errand_taken.next = self.dispatcher.errand_taken.val().get_bit(0);
        WordsIn::link(&mut self.received, &mut self.sorter.packets);
        self.was_acknowledged.d.next = self.sorter.is_acknowledged.val();
        self.lost.next = self.sorter.lost.val();

        self.requests.rst.next = self.rst.val() || self.edges.is_loading.val();
        self.requests.node.next = self.node.val();
        self.requests.is_member.next = self.is_member.val();
        self.requests.is_fresh.next = self.is_fresh.val();
        self.requests.has_operands.next = self.has_operands.val();
        self.requests.has_frame.next = self.has_frame.val();
        self.requests.may_deposit.next = self.slots.takes_user.val();
        self.requests.errand_taken.next = self.dispatcher.errand_taken.val().get_bit(1);
        RequestsIn::link(&mut self.s_collective, &mut self.requests.stream);

        DepositOut::join(&mut self.sorter.deposit, &mut self.slots.network);
        DepositOut::join(&mut self.requests.deposit, &mut self.slots.user);
        self.slots.network_settles.next = self.sorter.is_acknowledged.val();
        self.slots.source.next = self.dispatcher.source.val();
        self.slots.target.next = self.dispatcher.target.val();
        self.slots.restart.next = self.dispatcher.starts.val();
        self.slots.length.next = self.dispatcher.label.val() >> self.label.length.val();
        self.slots.fetch.next = self.combiner.fetch.val() || self.mover.fetch.val();
        self.slots.store.next = self.combiner.store.val();
        self.slots.stored_word.next = self.combiner.stored_word.val();
        self.slots.store_label.next = self.combiner.store_label.val();
        self.slots.stored_label.next = self.combiner.stored_label.val();

        for t in 0..self.trees.len() {
            clock!(self, clock, trees[t]);
            self.trees[t].rst.next = self.edges.is_loading.val();
            self.trees[t].sets.next = self.edges.sets.val().get_bit(t);
            self.trees[t].set_edge.next = self.edges.set_edge.val();
            self.trees[t].set_is_used.next = self.edges.set_is_used.val();
            self.trees[t].asked.next = self.sorter.asked.val();
            self.trees[t].asked_serial.next = self.sorter.asked_serial.val();
            self.trees[t].arrived.next = self.slots.filled.val();
            self.trees[t].fills.next =
                self.slots.fills.val() && self.slots.filled.val() >> self.slot.tree.val() == t;
            self.trees[t].is_acknowledged.next = self.was_acknowledged.q.val()
                && self.slots.filled.val() >> self.slot.tree.val() == t;
            self.trees[t].may_poll.next = !self.sweep.q.val().get_bit(self.late_in_turn.val());
            self.trees[t].polled_edge.next = self.sweep.q.val() >> self.polled_edge.val();
            self.trees[t].commits.next = self.dispatcher.commits.val().get_bit(t);
            self.trees[t].begun.next = self.dispatcher.job.val();
            self.trees[t].begun_is_lost.next =
                self.dispatcher.label.val() >> self.label.status.val() == self.failures.lost.val();
            self.dispatcher.offered[t].next = self.trees[t].job.val();
            self.is_vacant.next = self
                .is_vacant
                .val()
                .replace_bit(t, self.trees[t].is_vacant.val());
            self.is_awaited.next = self
                .is_awaited
                .val()
                .replace_bit(t, self.trees[t].is_awaited.val());
            self.is_fresh.next = self
                .is_fresh
                .val()
                .replace_bit(t, self.trees[t].state.is_fresh.val());
            self.has_job_soon.next = self
                .has_job_soon
                .val()
                .replace_bit(t, self.trees[t].has_job_soon.val());
            self.has_job.next = self
                .has_job
                .val()
                .replace_bit(t, self.trees[t].has_job.val());
            self.is_member.next = self
                .is_member
                .val()
                .replace_bit(t, self.trees[t].state.used.val().get_bit(self.user.val()));
            self.has_operands.next = self.has_operands.val().replace_bit(
                t,
                self.trees[t].state.operands.val().get_bit(self.user.val()),
            );
            self.has_frame.next = self
                .has_frame
                .val()
                .replace_bit(t, self.trees[t].state.frames.val().get_bit(self.user.val()));
            for only in 0..self.bank.len() {
                self.bank[only].shown[t][0].next = ((self.trees[t].state.used.val()
                    & !self.trees[t].state.operands.val())
                .replace_bit(self.parent.val(), false)
                    << self.awaited_bits.val())
                    | (self.trees[t].state.owed.val() << self.unanswered_bits.val())
                    | (self.trees[t].state.is_raised.val() << self.is_raised_bit.val())
                    | (self.trees[t].state.is_fresh.val() << self.is_fresh_bit.val());
            }
        }
        for only in 0..self.bank.len() {
            clock!(self, clock, bank[only]);
            self.bank[only].rst.next = self.rst.val();
            AccessIn::link(&mut self.bus[only], &mut self.splitter[only].bus);
            AccessOut::join(&mut self.splitter[only].slave[0], &mut self.edges.bus[only]);
            AccessOut::join(&mut self.splitter[only].slave[1], &mut self.bank[only].bus);
        }

        self.dispatcher.rst.next = self.edges.is_loading.val();
        self.dispatcher.hold.next = self.flush.val();
        self.dispatcher.has_errand.next = (self.requests.has_errand.val()
            << self.second_errand.val())
            | self.sorter.has_errand.val();
        self.dispatcher.errand[0].next = self.sorter.errand.val();
        self.dispatcher.errand[1].next = self.requests.errand.val();
        self.dispatcher.has_job_soon.next = self.has_job_soon.val();
        self.dispatcher.has_job.next = self.has_job.val();
        self.dispatcher.found_label.next = self.slots.label.val();
        self.dispatcher.found_partial_label.next = self.slots.partial_label.val();
        self.dispatcher.found_serial.next = self.slots.serial.val();
        self.dispatcher.found_neighbour.next = self.edges.neighbour.val();
        self.dispatcher.is_busy.next = self.combiner.is_busy.val() || self.mover.is_busy.val();
        self.combines.next = (self.dispatcher.job.val() >> self.does.combines.val()).any();

        self.combiner.rst.next = self.edges.is_loading.val();
        self.combiner.starts.next = self.dispatcher.starts.val() && self.combines.val();
        self.combiner.is_first.next = (self.dispatcher.job.val() >> self.does.is_first.val()).any();
        self.combiner.label.next = self.dispatcher.label.val();
        self.combiner.partial_label.next = self.slots.partial_label.val();
        self.combiner.has_more.next = self.slots.has_more.val();
        self.combiner.word.next = self.slots.word.val();
        self.combiner.partial_word.next = self.slots.partial_word.val();

        self.mover.rst.next = self.requests.rst.val();
        self.mover.flush.next = self.flush.val();
        self.mover.starts.next = self.dispatcher.starts.val() && !self.combines.val();
        self.mover.job.next = self.dispatcher.job.val();
        self.mover.is_for_user.next = self.dispatcher.is_for_user.val();
        self.mover.label.next = self.dispatcher.label.val();
        self.mover.serial.next = self.dispatcher.serial.val();
        self.mover.neighbour.next = self.dispatcher.neighbour.val();
        self.mover.has_more.next = self.slots.has_more.val();
        self.mover.word.next = self.slots.word.val();
        self.mover.partial_word.next = self.slots.partial_word.val();
        self.mover.next_output.next = self.next_output.val();
        self.mover.next_vc.next = self.next_vc.val();
        self.header_start.next = self.mover.header_start.val();
        WordsOut::link(&mut self.sent, &mut self.mover.packets);
        AnswersOut::link(&mut self.m_collective, &mut self.mover.answers);
    }
}
