//! What one peer owes this node: credits for posted writes, responses, and the end of a flush.
//!
//! A posted credit comes back when the far host has taken the write. A non-posted credit is a buffer
//! there and one here, and the response is its return.
//!
//! Ports: `is_full` has a bit for each of those two channels, high while the link could not take
//! all that the host has credit for. `posts` is any posted write for this peer, admitted or not.
//! Timing: `is_full` is right 3 cycles after an admission.
//! Reset: `clear` forgets the debts, and `forgive` the record of lost writes.

use linkloom_verilog::dialect::*;

use crate::htoe::shape::{HOST_CREDITS, Shape};
use crate::htoe::timers::{DEAD_TICKS, Watch};

/// A host's responses wait behind its posted writes. So those are given up on first, before a third
/// node's request to this one can time out.
const STALLED_WRITE_TICKS: usize = DEAD_TICKS - 2;

#[derive(LogicBlock, Default)]
pub struct Account {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub forgive: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub is_accepting: Signal<In, Bit>,
    pub is_settled: Signal<In, Bit>,
    pub posts: Signal<In, Bit>,
    pub requests: Signal<In, Bit>,
    pub got_status: Signal<In, Bit>,
    pub freed: Wire<In>,
    pub has_response: Signal<In, Bit>,
    pub answered: Signal<In, Bit>,
    pub flush_starts: Signal<In, Bit>,
    pub flush_sent: Signal<In, Bit>,
    pub flushed: Signal<In, Bit>,
    pub failed: Signal<In, Bit>,
    pub is_full: Wire<Out>,
    pub is_stalled: Signal<Out, Bit>,
    pub flush_due: Signal<Out, Bit>,
    pub flush_busy: Signal<Out, Bit>,
    pub flush_failed: Signal<Out, Bit>,
    pub writes_lost: Signal<Out, Bit>,
    pub unconfirmed: Wire<Out>,

    posted: Reg,
    confirmed: Reg,
    earlier_confirmed: Reg,
    owing: Reg,
    open: Reg,
    open_step: Wire<Local>,
    posts_full: DFF<Bit>,
    requests_full: DFF<Bit>,
    posts_move: DFF<Bit>,
    requests_move: DFF<Bit>,
    posts_wait: Watch,
    requests_wait: Watch,
    was_settled: DFF<Bit>,
    loses: DFF<Bit>,
    has_lost: DFF<Bit>,
    owed_at_reset: Reg,
    /// Since the last flush: there has been a posted write, and one may have been lost.
    is_dirty: DFF<Bit>,
    is_spoiled: DFF<Bit>,
    is_due: DFF<Bit>,
    is_busy: DFF<Bit>,
    has_failed: DFF<Bit>,

    most_posts: Int,
    most_requests: Int,
    minus_one: Const,
    first: Field,
    second: Field,
}

impl Account {
    pub fn new(shape: &Shape) -> Self {
        let (bits, open_bits) = (shape.pointer_bits(0), shape.pointer_bits(1) - 1);
        Self {
            about: About::new(
                "account",
                "What one peer owes: credits, responses and the end of a flush.",
            ),
            freed: Wire::new(bits),
            is_full: Wire::new(2),
            unconfirmed: Wire::new(bits),
            posted: Reg::new(bits),
            confirmed: Reg::new(bits),
            earlier_confirmed: Reg::new(bits),
            owing: Reg::new(bits),
            open: Reg::new(open_bits),
            open_step: Wire::new(open_bits),
            posts_wait: Watch::new(STALLED_WRITE_TICKS),
            requests_wait: Watch::new(DEAD_TICKS),
            owed_at_reset: Reg::new(bits),
            most_posts: Int(shape.buffers_in(0) - HOST_CREDITS),
            // One buffer is kept for a flush.
            most_requests: Int(shape.buffers_in(1) - HOST_CREDITS - 1),
            minus_one: Word::ones(open_bits).into(),
            first: Field::new(0, 1),
            second: Field::new(1, 1),
            ..Self::default()
        }
    }
}

impl Logic for Account {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            posted,
            confirmed,
            earlier_confirmed,
            owing,
            open,
            posts_full,
            requests_full,
            posts_move,
            requests_move
        );
        clock!(self, clock, posts_wait, requests_wait);
        if self.posts.val() && self.is_accepting.val() {
            self.posted.d.next = self.posted.q.val() + 1;
        }
        if self.got_status.val() {
            self.confirmed.d.next = self.freed.val();
        }
        self.owing.d.next = self.posted.q.val() - self.confirmed.q.val();
        self.open_step.next = 1.into();
        if self.answered.val() {
            self.open_step.next = self.minus_one.val();
        }
        if (self.requests.val() && self.is_accepting.val()) != self.answered.val() {
            self.open.d.next = self.open.q.val() + self.open_step.val();
        }
        if self.clear.val() {
            self.posted.d.next = 0.into();
            self.confirmed.d.next = 0.into();
            self.open.d.next = 0.into();
        }
        self.posts_full.d.next =
            self.is_accepting.val() && self.owing.q.val() > self.most_posts.val();
        self.requests_full.d.next =
            self.is_accepting.val() && self.open.q.val() > self.most_requests.val();
        self.is_full.next = (self.posts_full.q.val() << self.first.val())
            | (self.requests_full.q.val() << self.second.val());

        self.earlier_confirmed.d.next = self.confirmed.q.val();
        self.posts_move.d.next = !self.is_accepting.val()
            || !self.owing.q.val().any()
            || self.confirmed.q.val() != self.earlier_confirmed.q.val();
        // A response that this node's host has not taken yet is not the peer's delay.
        self.requests_move.d.next = !self.is_accepting.val()
            || self.has_response.val()
            || !(self.open.q.val().any() || self.is_busy.q.val());
        self.posts_wait.restart.next = self.posts_move.q.val();
        self.posts_wait.tick.next = self.tick.val();
        self.requests_wait.restart.next = self.requests_move.q.val();
        self.requests_wait.tick.next = self.tick.val();
        self.is_stalled.next = self.posts_wait.expired.val() || self.requests_wait.expired.val();

        dff_setup!(self, clock, was_settled, loses, has_lost, owed_at_reset);
        dff_setup!(
            self, clock, is_dirty, is_spoiled, is_due, is_busy, has_failed
        );
        self.was_settled.d.next = self.is_settled.val();
        self.loses.d.next = self.posts.val() && !self.is_accepting.val();
        if self.is_settled.val() && !self.was_settled.q.val() && self.owing.q.val().any() {
            self.owed_at_reset.d.next = self.owing.q.val();
            self.loses.d.next = true;
        }
        if self.flush_sent.val() {
            self.is_due.d.next = false;
        }
        if self.flushed.val() || !self.is_accepting.val() {
            self.is_due.d.next = false;
            self.is_busy.d.next = false;
            if self.is_busy.q.val() && (self.failed.val() || !self.is_accepting.val()) {
                self.has_failed.d.next = true;
            }
        }
        if self.flush_starts.val() {
            self.is_due.d.next = self.is_dirty.q.val();
            self.is_busy.d.next = self.is_dirty.q.val();
            self.has_failed.d.next = self.is_spoiled.q.val();
            self.is_dirty.d.next = false;
            self.is_spoiled.d.next = false;
        }
        if self.posts.val() {
            self.is_dirty.d.next = true;
        }
        if self.loses.q.val() {
            self.has_lost.d.next = true;
            self.is_spoiled.d.next = true;
        }
        if self.forgive.val() {
            self.has_lost.d.next = false;
            self.owed_at_reset.d.next = 0.into();
            self.is_dirty.d.next = false;
            self.is_spoiled.d.next = false;
        }
        self.flush_due.next = self.is_due.q.val();
        self.flush_busy.next = self.is_busy.q.val();
        self.flush_failed.next = self.has_failed.q.val();
        self.writes_lost.next = self.has_lost.q.val();
        self.unconfirmed.next = self.owed_at_reset.q.val();
    }
}
