//! Keeps a link's credit limits, and decides when to send a status.
//!
//! A limit rises as whole good packets leave its buffer. When the link forgets its history, the
//! limit stays at zero until what the old partner sent has drained.
//!
//! Ports: `message` is on offer while `is_due`, and `taken` says that it went. A status is due at
//! each tick while the line is idle, and at the next for a complaint. Other news waits a few ticks,
//! so that one status carries it all. One goes in each clock compensation period anyway.
//! `has_mail` makes one due at once, which opens the gap that the mail then takes first.
//! Timing: `is_due` is a register.
//! Reset: by `forget`.

use linkloom_verilog::dialect::*;

use super::format::{BUSY_TICKS, LinkShape, MESSAGE_BITS, Status};
use crate::primitives::{GoodWords, index_bits};
use crate::router::DrainIn;

#[derive(LogicBlock, Default)]
pub struct Reporter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub forget: Signal<In, Bit>,
    pub running: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub period_ends: Signal<In, Bit>,
    pub line_is_idle: Signal<In, Bit>,
    pub position: Wire<In>,
    pub complaint: Signal<In, Bit>,
    pub has_mail: Wire<In>,
    pub has_news: Signal<In, Bit>,
    pub buffer: Vec<DrainIn>,
    pub is_due: Signal<Out, Bit>,
    pub message: Wire<Out>,
    pub taken: Signal<In, Bit>,

    limit: Vec<GoodWords>,
    is_draining: Reg,
    is_stale: Reg,
    position_is_stale: DFF<Bit>,
    /// The channel that the next status is about. It moves on until it finds news.
    vc: Reg,
    ticks: Reg,
    told_complaint: DFF<Bit>,
    due: DFF<Bit>,
    draining: Wire<Local>,
    stale: Wire<Local>,
    limit_now: Wire<Local>,

    status: Status,
    limit_in_total: Field,
    last_vc: Int,
}

impl Reporter {
    pub fn new(shape: LinkShape) -> Self {
        let vcs: usize = shape.packet.vcs;
        Self {
            about: About::new(
                "reporter",
                "Keeps a link's credit limits, and decides when to send a status.",
            ),
            position: Wire::new(shape.position_bits()),
            buffer: (0..vcs).map(|_| DrainIn::default()).collect(),
            has_mail: Wire::new(shape.has_courier().into()),
            message: Wire::new(MESSAGE_BITS),
            limit: (0..vcs)
                .map(|_| GoodWords::starting_at(shape.first_limit()))
                .collect(),
            is_draining: Reg::new(vcs),
            is_stale: Reg::new(vcs),
            ticks: Reg::new((BUSY_TICKS / vcs).max(1).ilog2() as usize),
            vc: Reg::new(index_bits(vcs)),
            draining: Wire::new(vcs),
            stale: Wire::new(vcs),
            limit_now: Wire::new(shape.status().limit.width()),
            status: shape.status(),
            limit_in_total: shape.limit_in_total(),
            last_vc: Int(vcs - 1),
            ..Self::default()
        }
    }
}

impl Logic for Reporter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_draining,
            is_stale,
            position_is_stale,
            vc,
            due
        );
        self.limit_now.next = 0.into();
        for v in 0..self.limit.len() {
            clock!(self, clock, limit[v]);
            self.limit[v].restart.next = self.is_draining.q.val().get_bit(v);
            self.limit[v].step.next = self.buffer[v].left.val();
            self.limit[v].is_last.next = self.buffer[v].was_last.val();
            self.limit[v].is_marked.next = self.buffer[v].was_marked.val();
            self.draining.next = self.draining.val().replace_bit(
                v,
                self.forget.val()
                    || (self.is_draining.q.val().get_bit(v) && !self.buffer[v].is_empty.val()),
            );
            self.stale.next = self.stale.val().replace_bit(
                v,
                (self.buffer[v].left.val() && self.buffer[v].was_last.val())
                    || self.period_ends.val()
                    || !self.running.val()
                    || self.is_draining.q.val().get_bit(v)
                    || (self.tick.val() && self.line_is_idle.val() && !self.is_stale.q.val().any())
                    || (self.is_stale.q.val().get_bit(v)
                        && !(self.taken.val() && self.vc.q.val() == v)),
            );
            if self.vc.q.val() == v && !self.is_draining.q.val().get_bit(v) {
                self.limit_now.next = self.limit[v].settled.val() >> self.limit_in_total.val();
            }
        }
        self.is_draining.d.next = self.draining.val();
        self.is_stale.d.next = self.stale.val();
        self.position_is_stale.d.next =
            self.has_news.val() || (self.position_is_stale.q.val() && !self.taken.val());
        if self.taken.val() || !self.is_stale.q.val().get_bit(self.vc.q.val()) {
            self.vc.d.next = self.vc.q.val() + 1;
            if self.vc.q.val() >= self.last_vc.val() {
                self.vc.d.next = 0.into();
            }
        }
        dff_setup!(self, clock, ticks, told_complaint);
        if self.tick.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        if self.taken.val() {
            self.told_complaint.d.next = self.complaint.val();
        }
        self.due.d.next = (self.due.q.val() && !self.taken.val())
            || self.has_mail.val().any()
            || (self.tick.val()
                && (self.line_is_idle.val()
                    || self.complaint.val() != self.told_complaint.q.val()
                    || (self.ticks.q.val().all()
                        && (self.position_is_stale.q.val() || self.is_stale.q.val().any()))));

        self.is_due.next = self.due.q.val();
        self.message.next = self.position.val()
            | (self.complaint.val() << self.status.complaint.val())
            | (self.vc.q.val() << self.status.vc.val())
            | (self.limit_now.val() << self.status.limit.val());
    }
}
