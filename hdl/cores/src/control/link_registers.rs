//! The link blocks: each link's status and controls, and the steps of its counters.
//!
//! Ports: `step[l]` goes to `Counters`. A link's `test` follows its register only while `is_quiet`,
//! since the restart would cut off the reply to the write.
//! Timing: as `Bank`. What a link shows is read 1 cycle late.
//! Reset: ends all tests and tuning.

use linkloom_registers::link;
use linkloom_verilog::dialect::*;

use super::bus::{AccessIn, field};
use super::counters::counter;
use super::{Bank, ControlShape, Tuning, ViewIn, ViewShape, word};

#[derive(LogicInterface)]
struct Layout {
    status: Int,
    state: Field,
    fault: Field,
    is_inverted: Field,
    is_held: Field,
    peer_is_held: Field,
    is_locked: Field,
    has_peer: Field,
    peer_port: Field,
    peer_node: Field,
    control: Int,
    test: Field,
    is_tuned: Field,
    preemphasis: Field,
    code_errors: Int,
    restarts: Int,
    replays: Int,
    words_sent: Int,
    words_received: Int,
    test_bits: Int,
    test_errors: Int,
    lock_losses: Int,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            status: word(link::STATUS),
            state: field(link::STATE),
            fault: field(link::FAULT),
            is_inverted: field(link::IS_INVERTED),
            is_held: field(link::IS_HELD),
            peer_is_held: field(link::PEER_IS_HELD),
            is_locked: field(link::IS_LOCKED),
            has_peer: field(link::HAS_PEER),
            peer_port: field(link::PEER_PORT),
            peer_node: field(link::PEER_NODE),
            control: word(link::CONTROL),
            test: field(link::TEST),
            is_tuned: field(link::IS_TUNED),
            preemphasis: field(link::PREEMPHASIS),
            code_errors: counter(link::CODE_ERRORS),
            restarts: counter(link::RESTARTS),
            replays: counter(link::REPLAYS),
            words_sent: counter(link::WORDS_SENT),
            words_received: counter(link::WORDS_RECEIVED),
            test_bits: counter(link::TEST_BITS),
            test_errors: counter(link::TEST_ERRORS),
            lock_losses: counter(link::LOCK_LOSSES),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct LinkRegisters {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub is_quiet: Signal<In, Bit>,
    pub link: Vec<ViewIn>,
    pub tuning: Vec<Tuning>,
    pub step: Vec<Vec<Wire<Out>>>,

    bank: Bank,
    status: Vec<Reg>,
    was_up: Vec<DFF<Bit>>,
    is_testing: Vec<Reg>,
    at: Layout,
}

impl LinkRegisters {
    pub fn new(shape: &ControlShape, view: ViewShape) -> Self {
        let links: usize = shape.links;
        let steps = || view.rates().map(|rate| Wire::new(rate.step_bits())).into();
        Self {
            about: About::new("links", "Each link's status, controls and counts."),
            link: (0..links).map(|_| ViewIn::new(view)).collect(),
            tuning: shape.tuning_ports(),
            step: (0..links).map(|_| steps()).collect(),
            bank: Bank::new(link::BLOCK.times(links)),
            status: Reg::many(links, field(link::PEER_NODE).end()),
            was_up: (0..links).map(|_| DFF::default()).collect(),
            is_testing: Reg::many(links, ViewIn::new(view).test.width()),
            ..Self::default()
        }
    }
}

impl Logic for LinkRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank);
        self.bank.rst.next = self.rst.val();
        AccessIn::link(&mut self.bus, &mut self.bank.bus);
        for l in 0..self.link.len() {
            dff_setup!(self, clock, status[l], was_up[l], is_testing[l]);
            self.status[l].d.next = (self.link[l].state.val() << self.at.state.val())
                | (self.link[l].fault.val() << self.at.fault.val())
                | (self.link[l].is_inverted.val() << self.at.is_inverted.val())
                | (self.link[l].is_held.val() << self.at.is_held.val())
                | (self.link[l].peer_is_held.val() << self.at.peer_is_held.val())
                | (self.link[l].is_locked.val() << self.at.is_locked.val())
                | (self.link[l].has_peer.val() << self.at.has_peer.val())
                | (self.link[l].peer_port.val() << self.at.peer_port.val())
                | (self.link[l].peer_node.val() << self.at.peer_node.val());
            self.bank.shown[l][self.at.status.val()].next = self.status[l].q.val();
            if self.is_quiet.val() {
                self.is_testing[l].d.next = (self.bank.stored[l][self.at.control.val()].val()
                    >> self.at.test.val())
                .any()
                .into();
            }
            self.link[l].test.next = self.is_testing[l].q.val();

            self.was_up[l].d.next = self.link[l].lane_is_up.val() && !self.rst.val();
            self.step[l][self.at.code_errors.val()].next = self.link[l].code_error.val().into();
            self.step[l][self.at.restarts.val()].next =
                (self.was_up[l].q.val() && !self.link[l].lane_is_up.val()).into();
            self.step[l][self.at.replays.val()].next = self.link[l].replays.val();
            self.step[l][self.at.words_sent.val()].next = self.link[l].word_sent.val();
            self.step[l][self.at.words_received.val()].next = self.link[l].word_received.val();
            self.step[l][self.at.test_bits.val()].next = self.link[l].test_bits.val();
            self.step[l][self.at.test_errors.val()].next = self.link[l].test_errors.val();
            self.step[l][self.at.lock_losses.val()].next =
                ((self.status[l].q.val() >> self.at.is_locked.val()).any()
                    && !self.link[l].is_locked.val().any()
                    && self.is_testing[l].q.val().all())
                .into();
        }
        for l in 0..self.tuning.len() {
            self.tuning[l].is_set.next =
                (self.bank.stored[l][self.at.control.val()].val() >> self.at.is_tuned.val()).any();
            self.tuning[l].preemphasis.next =
                self.bank.stored[l][self.at.control.val()].val() >> self.at.preemphasis.val();
        }
    }
}
