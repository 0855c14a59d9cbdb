//! Decides, each time that a channel comes up, whether the link may run and from what state.
//!
//! Both ends keep their counts only if both have a history and each finds the same partner. Then
//! nothing is lost. Otherwise both forget, which drops the packets that were not acknowledged:
//! sending them again could deliver them twice. An end runs once the other has heard it and says
//! the same, or has started to run.
//!
//! Ports: `refused` says that the far end is another design, or speaks no protocol that we know.
//! `distrust` asks for a restart after two whole periods with no good block. A link does not
//! run while `hold`, and each change of that restarts it, so that every greeting begins afresh.
//! `wipe` forgets, and needs `hold`.
//! Timing: all outputs but `identity` are registers.
//! Reset: forgets.

use linkloom_verilog::dialect::*;

use super::format::{Identity, LinkShape, MESSAGE_BITS};

#[derive(LogicBlock, Default)]
pub struct Greeter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub up: Signal<In, Bit>,
    pub hold: Wire<In>,
    pub wipe: Wire<In>,
    pub period_ends: Signal<In, Bit>,
    /// Our node, then our port.
    pub place: Wire<In>,
    pub got_block: Signal<In, Bit>,
    pub got_design: Signal<In, Bit>,
    pub got_identity: Signal<In, Bit>,
    pub got_status: Signal<In, Bit>,
    pub message: Wire<In>,
    pub identity: Wire<Out>,
    pub peer: Wire<Out>,
    pub has_peer: Wire<Out>,
    pub peer_is_held: Wire<Out>,
    pub running: Signal<Out, Bit>,
    pub forget: Signal<Out, Bit>,
    pub refused: Signal<Out, Bit>,
    pub distrust: Signal<Out, Bit>,

    /// The message is steady for a cycle before its block is known to be good.
    is_our_design: DFF<Bit>,
    is_same_peer: DFF<Bit>,
    design_matches: DFF<Bit>,
    has_heard: DFF<Bit>,
    is_running: DFF<Bit>,
    is_new: DFF<Bit>,
    is_refused: DFF<Bit>,
    peer_place: Reg,
    /// A one is shifted in for each period that ends with no good block since.
    silence: Reg,
    peer_has_history: Signal<Local, Bit>,
    was_held: Reg,
    hold_changed: Reg,
    is_held: Signal<Local, Bit>,
    knows_peer: Reg,
    peer_holds: Reg,

    fields: Identity,
    hash: Const,
}

impl Greeter {
    pub fn new(shape: LinkShape) -> Self {
        let fields: Identity = shape.identity();
        let managed: usize = shape.is_managed.into();
        Self {
            about: About::new(
                "greeter",
                "Decides, each time that a channel comes up, whether the link may run and from what state.",
            ),
            place: Wire::new(fields.place.width()),
            message: Wire::new(MESSAGE_BITS),
            identity: Wire::new(MESSAGE_BITS),
            peer: Wire::new(fields.place.width()),
            peer_place: Reg::new(fields.place.width()),
            silence: Reg::new(3),
            hold: Wire::new(managed),
            wipe: Wire::new(managed),
            has_peer: Wire::new(managed),
            peer_is_held: Wire::new(managed),
            was_held: Reg::new(managed),
            hold_changed: Reg::new(managed),
            knows_peer: Reg::new(managed),
            peer_holds: Reg::new(managed),
            fields,
            hash: shape.hash(),
            ..Self::default()
        }
    }
}

impl Logic for Greeter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_our_design,
            is_same_peer,
            design_matches,
            has_heard,
            is_running,
            is_new,
            is_refused,
            peer_place,
            silence
        );
        dff_setup!(self, clock, was_held, hold_changed, knows_peer, peer_holds);
        self.was_held.d.next = self.hold.val();
        self.hold_changed.d.next = self.hold.val() ^ self.was_held.q.val();
        self.is_held.next = self.was_held.q.val().any();
        self.is_our_design.d.next = self.message.val() == self.hash.val();
        self.is_same_peer.d.next =
            self.message.val() >> self.fields.place.val() == self.peer_place.q.val();
        self.peer_has_history.next = (self.message.val() >> self.fields.has_history.val()).any();
        if self.got_design.val() {
            self.design_matches.d.next = self.is_our_design.q.val();
            self.is_refused.d.next = !self.is_our_design.q.val();
        }
        if self.got_identity.val() && self.design_matches.q.val() && !self.is_running.q.val() {
            self.has_heard.d.next = true;
            self.knows_peer.d.next = true.into();
            self.peer_holds.d.next = self.message.val() >> self.fields.is_held.val();
            self.peer_place.d.next = self.message.val() >> self.fields.place.val();
            self.is_new.d.next =
                self.is_new.q.val() || !self.peer_has_history.val() || !self.is_same_peer.q.val();
            self.is_running.d.next = self.has_heard.q.val()
                && (self.message.val() >> self.fields.has_heard.val()).any()
                && self.peer_has_history.val() != self.is_new.q.val();
        }
        if self.got_status.val() && self.has_heard.q.val() {
            self.is_running.d.next = true;
        }
        if self.is_running.q.val() {
            self.is_new.d.next = false;
        }

        if self.period_ends.val() {
            self.silence.d.next = (self.silence.q.val() << 1) | 1;
        }
        if self.silence.q.val().get_bit(2) && !self.is_running.q.val() {
            self.is_refused.d.next = true;
        }
        // A greeting between matching designs that gets nowhere counts as silence.
        if (self.got_block.val()
            && (self.is_running.q.val()
                || !self.design_matches.q.val()
                || self.is_held.val()
                || self.peer_holds.q.val().any()))
            || !self.up.val()
        {
            self.silence.d.next = 0.into();
        }
        if self.rst.val() || !self.up.val() {
            self.design_matches.d.next = false;
            self.knows_peer.d.next = 0.into();
            self.peer_holds.d.next = 0.into();
        }
        if self.rst.val() || !self.up.val() || self.is_held.val() || self.wipe.val().any() {
            self.has_heard.d.next = false;
            self.is_running.d.next = false;
        }
        if self.rst.val() || self.wipe.val().any() {
            self.is_new.d.next = true;
        }
        if self.rst.val() {
            self.is_refused.d.next = false;
        }

        self.identity.next = self.place.val()
            | (!self.is_new.q.val() << self.fields.has_history.val())
            | (self.has_heard.q.val() << self.fields.has_heard.val())
            | (self.was_held.q.val() << self.fields.is_held.val());
        self.has_peer.next = self.knows_peer.q.val();
        self.peer_is_held.next = self.peer_holds.q.val();
        self.peer.next = self.peer_place.q.val();
        self.running.next = self.is_running.q.val();
        self.forget.next = self.is_new.q.val();
        self.refused.next = self.is_refused.q.val();
        self.distrust.next = self.silence.q.val().get_bit(2) || self.hold_changed.q.val().any();
    }
}
