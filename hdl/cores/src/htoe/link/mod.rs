//! One virtual link: all that an adapter knows about one peer. The packets lie in shared memories.
//!
//! Ports: the bundles are common to all links, and each heeds what carries its `number`.
//! Reset: a cold one.

mod account;
mod inbox;
mod ring;
mod session;

use linkloom_verilog::dialect::*;

use super::packet::{CHANNELS, TAG_BITS};
use super::shape::Shape;
use super::wiring::{AdmissionIn, ArrivalIn, DeliveryIn, ServiceIn, TakingIn, TicksIn};
use account::Account;
use inbox::Inbox;
use ring::Ring;
use session::Session;

/// Where a link's values lie in the word that the framer and the parser choose from each link.
#[derive(Clone, Copy, LogicInterface, Default)]
pub struct View {
    pub state: Field,
    pub is_cold: Field,
    pub complaint: Field,
    pub written: Field,
    pub sent: Field,
    pub expected: Field,
    pub filled: Field,
    pub taken: Field,
    pub freed: Field,
}

impl View {
    pub fn new(shape: &Shape) -> Self {
        let state: Field = Field::new(0, 2);
        let is_cold: Field = state.then(1);
        let complaint: Field = is_cold.then(1);
        let written: Field = complaint.then(shape.position_bits());
        let sent: Field = written.then(shape.position_bits());
        let expected: Field = sent.then(shape.position_bits());
        let filled: Field = expected.then(shape.pointers_bits());
        Self {
            state,
            is_cold,
            complaint,
            written,
            sent,
            expected,
            filled,
            taken: filled.then(shape.pointers_bits()),
            freed: filled.then(shape.pointer_bits(0)),
        }
    }

    pub fn width(self) -> usize {
        self.taken.end()
    }
}

/// What a user sees of a link.
#[derive(LogicInterface, Default)]
pub struct PeerState {
    pub state: Wire<Out>,
    pub writes_lost: Signal<Out, Bit>,
    pub unconfirmed: Wire<Out>,
    pub restarted: Signal<Out, Bit>,
}

impl PeerState {
    pub fn new(shape: &Shape) -> Self {
        Self {
            state: Wire::new(2),
            unconfirmed: Wire::new(shape.pointer_bits(0)),
            ..Self::default()
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct VirtualLink {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub number: Wire<In>,
    pub enabled: Signal<In, Bit>,
    pub warm_reset: Signal<In, Bit>,
    pub cold_reset: Signal<In, Bit>,
    pub ticks: TicksIn,
    pub admission: AdmissionIn,
    pub service: ServiceIn,
    pub arrival: ArrivalIn,
    pub taking: TakingIn,
    pub delivery: DeliveryIn,
    pub lap: Signal<In, Bit>,
    pub flush_starts: Signal<In, Bit>,
    pub peer: PeerState,
    pub view: Wire<Out>,
    /// It is up. This changes only between the host's packets.
    pub is_accepting: Signal<Out, Bit>,
    pub is_full: Wire<Out>,
    pub wants_frame: Signal<Out, Bit>,
    pub offers: Wire<Out>,
    pub is_settled: Signal<Out, Bit>,
    pub wants_sweep: Signal<Out, Bit>,
    pub flush_due: Signal<Out, Bit>,
    pub flush_busy: Signal<Out, Bit>,
    pub flush_failed: Signal<Out, Bit>,
    pub replays: Signal<Out, Bit>,

    session: Session,
    ring: Ring,
    account: Account,
    inbox: Inbox,
    is_admitted: Signal<Local, Bit>,
    is_served: Signal<Local, Bit>,
    was_served: DFF<Bit>,
    was_opened: DFF<Bit>,
    /// A cold reset forgives only as it begins, since it may itself lose writes.
    was_cold: DFF<Bit>,
    /// The arriving frame is for this link and can be heard; its trailer counts; its packets do.
    hears: DFF<Bit>,
    trusts: DFF<Bit>,
    agrees: DFF<Bit>,
    is_delivered: Signal<Local, Bit>,
    accepting: DFF<Bit>,
    expected: Reg,
    /// Of the frame before: its packets were taken, or it was out of order.
    took_packets: DFF<Bit>,
    was_in_order: DFF<Bit>,
    saw_gap: DFF<Bit>,
    has_complained: DFF<Bit>,
    complaint: DFF<Bit>,
    /// A status goes at once, or waits for a tick in the hope of riding on other packets.
    ack_due: DFF<Bit>,
    credit_due: DFF<Bit>,
    status_due: DFF<Bit>,
    wanting: DFF<Bit>,
    /// Tags that the host holds for this peer. The link stays down until they are back.
    lent: Reg,
    lent_step: Wire<Local>,
    returns_tag: DFF<Bit>,
    minus_one: Const,
    fields: View,
}

impl VirtualLink {
    pub fn new(shape: &Shape) -> Self {
        Self {
            about: About::new("virtual_link", "All that an adapter knows about one peer."),
            number: Wire::new(shape.link_bits()),
            ticks: TicksIn::new(),
            admission: AdmissionIn::new(shape),
            service: ServiceIn::new(shape),
            arrival: ArrivalIn::new(shape),
            taking: TakingIn::new(shape),
            delivery: DeliveryIn::new(shape),
            peer: PeerState::new(shape),
            view: Wire::new(View::new(shape).width()),
            is_full: Wire::new(2),
            offers: Wire::new(CHANNELS),
            session: Session::new(),
            ring: Ring::new(shape),
            account: Account::new(shape),
            inbox: Inbox::new(shape),
            expected: Reg::new(shape.position_bits()),
            lent: Reg::new(TAG_BITS + 1),
            lent_step: Wire::new(TAG_BITS + 1),
            minus_one: Word::ones(TAG_BITS + 1).into(),
            fields: View::new(shape),
            ..Self::default()
        }
    }
}

impl Logic for VirtualLink {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, session, ring, account, inbox);
        dff_setup!(self, clock, accepting, expected, lent, returns_tag);
        dff_setup!(
            self,
            clock,
            took_packets,
            was_in_order,
            saw_gap,
            has_complained,
            complaint
        );
        dff_setup!(self, clock, ack_due, credit_due, status_due, wanting);
        self.is_admitted.next = self.admission.link.val() == self.number.val();
        self.is_served.next = self.service.link.val() == self.number.val();
        clock!(self, clock, was_served, was_opened, hears, trusts, agrees);
        self.was_served.d.next = self.is_served.val();
        self.was_opened.d.next = self.is_served.val() && self.service.opens.val();
        self.hears.d.next =
            self.arrival.is_believed.val() && self.arrival.link.val() == self.number.val();
        self.trusts.d.next = self.hears.d.val() && self.arrival.in_session.val();
        self.agrees.d.next = self.trusts.d.val() && self.arrival.is_expected.val();
        self.is_delivered.next = self.delivery.link.val() == self.number.val();

        self.session.rst.next = self.rst.val();
        TicksIn::link(&mut self.ticks, &mut self.session.ticks);
        self.session.enabled.next = self.enabled.val();
        self.session.warm_reset.next = self.warm_reset.val();
        self.session.cold_reset.next = self.cold_reset.val();
        self.session.is_stalled.next = self.account.is_stalled.val();
        self.session.is_quiet.next = !self.lent.q.val().any() && !self.ring.is_served.val();
        self.session.lap.next = self.lap.val();
        self.session.heard.next = self.hears.q.val() && self.arrival.has_ended.val();
        self.session.far_state.next = self.arrival.state.val();
        self.session.far_is_cold.next = self.arrival.is_cold.val();
        if !self.admission.valid.val() || self.admission.last.val() {
            self.accepting.d.next = self.session.is_up.val();
        }

        self.ring.clear.next = self.session.clear.val();
        self.ring.is_up.next = self.accepting.q.val();
        self.ring.tick.next = self.ticks.retry.val();
        self.ring.writes.next =
            self.is_admitted.val() && self.admission.valid.val() && self.accepting.q.val();
        self.ring.is_served.next = self.is_served.val() && self.service.busy.val();
        self.ring.sends.next = self.was_served.q.val() && self.service.step.val();
        self.ring.got_status.next = self.trusts.q.val() && self.arrival.has_ended.val();
        self.ring.acknowledged.next = self.arrival.acknowledged.val();
        self.ring.complaint.next = self.arrival.complaint.val();

        self.account.clear.next = self.session.clear.val();
        clock!(self, clock, was_cold);
        self.was_cold.d.next = self.cold_reset.val();
        self.account.forgive.next =
            (self.cold_reset.val() && !self.was_cold.q.val()) || self.rst.val();
        self.account.tick.next = self.ticks.dead.val();
        self.account.is_accepting.next = self.accepting.q.val();
        self.account.is_settled.next = self.session.is_settled.val();
        self.account.posts.next = self.is_admitted.val() && self.admission.posted.val();
        self.account.requests.next = self.is_admitted.val() && self.admission.request.val();
        self.account.got_status.next = self.ring.got_status.val();
        self.account.freed.next = self.arrival.freed.val();
        self.account.has_response.next = self.inbox.has_response.val();
        self.account.answered.next = self.is_delivered.val() && self.delivery.answered.val();
        self.account.flush_starts.next = self.flush_starts.val();
        self.account.flush_sent.next = self.is_admitted.val() && self.admission.flush.val();
        self.account.flushed.next = self.is_delivered.val() && self.delivery.flushed.val();
        self.account.failed.next = self.delivery.failed.val();

        self.inbox.clear.next = self.session.clear.val();
        self.inbox.is_up.next = self.accepting.q.val();
        self.inbox.accepts.next =
            self.agrees.q.val() && self.arrival.has_ended.val() && !self.arrival.has_overrun.val();
        self.inbox.now_filled.next = self.arrival.filled.val();
        self.inbox.takes.next = 0.into();
        if self.taking.link.val() == self.number.val() {
            self.inbox.takes.next = self.taking.channel.val();
        }
        if self.inbox.accepts.val() {
            self.expected.d.next = self.arrival.reach.val();
        }

        // One complaint for each gap, or every frame behind it would start another replay.
        self.took_packets.d.next = self.inbox.accepts.val() && self.arrival.has_packets.val();
        self.was_in_order.d.next = self.inbox.accepts.val();
        self.saw_gap.d.next = self.ring.got_status.val() && !self.inbox.accepts.val();
        if self.saw_gap.q.val() {
            self.has_complained.d.next = true;
            self.complaint.d.next = self.complaint.q.val() == self.has_complained.q.val();
        }
        if self.was_in_order.q.val() {
            self.has_complained.d.next = false;
        }
        if self.session.clear.val() {
            self.expected.d.next = 0.into();
            self.has_complained.d.next = false;
            self.complaint.d.next = false;
        }

        if self.was_opened.q.val() {
            self.ack_due.d.next = false;
            self.credit_due.d.next = false;
            self.status_due.d.next = false;
        } else if (self.ack_due.q.val() && self.ticks.retry.val())
            || (self.credit_due.q.val() && self.ticks.fast.val())
        {
            self.status_due.d.next = true;
        }
        if self.took_packets.q.val() {
            self.ack_due.d.next = true;
        }
        if self.inbox.takes.val().get_bit(0) || self.saw_gap.q.val() {
            self.credit_due.d.next = true;
        }
        if self.session.has_news.val() {
            self.status_due.d.next = true;
        }
        self.wanting.d.next =
            self.status_due.q.val() || (self.accepting.q.val() && self.ring.has_words.val());

        self.returns_tag.d.next = self.is_admitted.val() && self.admission.response.val();
        self.lent_step.next = 1.into();
        if self.returns_tag.q.val() {
            self.lent_step.next = self.minus_one.val();
        }
        if self.returns_tag.q.val() != (self.is_delivered.val() && self.delivery.lent.val()) {
            self.lent.d.next = self.lent.q.val() + self.lent_step.val();
        }
        if self.rst.val() {
            self.lent.d.next = 0.into();
            self.ack_due.d.next = false;
            self.credit_due.d.next = false;
            self.status_due.d.next = false;
        }

        self.view.next = self.session.state.val()
            | (self.session.is_cold.val() << self.fields.is_cold.val())
            | (self.complaint.q.val() << self.fields.complaint.val())
            | (self.ring.written.val() << self.fields.written.val())
            | (self.ring.sent.val() << self.fields.sent.val())
            | (self.expected.q.val() << self.fields.expected.val())
            | (self.inbox.filled.val() << self.fields.filled.val())
            | (self.inbox.taken.val() << self.fields.taken.val());
        self.peer.state.next = self.session.state.val();
        self.peer.writes_lost.next = self.account.writes_lost.val();
        self.peer.unconfirmed.next = self.account.unconfirmed.val();
        self.peer.restarted.next = self.session.restarted.val();
        self.is_accepting.next = self.accepting.q.val();
        self.is_full.next = self.account.is_full.val();
        self.wants_frame.next = self.wanting.q.val();
        self.offers.next = self.inbox.offers.val();
        self.is_settled.next = self.session.is_settled.val();
        self.wants_sweep.next = self.session.wants_sweep.val();
        self.flush_due.next = self.account.flush_due.val();
        self.flush_busy.next = self.account.flush_busy.val();
        self.flush_failed.next = self.account.flush_failed.val();
        self.replays.next = self.ring.replays.val();
    }
}
