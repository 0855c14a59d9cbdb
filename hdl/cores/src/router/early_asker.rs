//! The request of a queue whose outputs have no virtual channels, raised as early as it can be.
//!
//! Ports: `request` has a bit set from a frame's first word until it `ends`. That word may be
//! `arriving` at a buffer that `is_empty`, or `waiting` in it.
//! Timing: the request rises 1 cycle after a word arrives or the frame before ends. Behind credits,
//! a frame that has had to wait takes 2 more.
//! Reset: asks for nothing.

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

/// A word that may be a frame's first.
#[derive(LogicInterface, Default)]
pub struct Candidate {
    pub valid: Signal<In, Bit>,
    pub tag: Wire<In>,
}

#[derive(LogicBlock, Default)]
pub struct EarlyAsker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub is_empty: Signal<In, Bit>,
    pub arriving: Candidate,
    /// Behind credits the head, and otherwise the oldest.
    pub waiting: Candidate,
    pub ends: Signal<In, Bit>,
    pub request: Wire<Out>,

    /// The head's tag again, so that the first copy can sit beside its block RAM.
    waiting_copy: Reg,
    was_waiting: Reg,
    wanted: Reg,
    /// Some bit of `wanted` is set.
    in_frame: DFF<Bit>,
    upcoming_valid: Signal<Local, Bit>,
    upcoming_tag: Wire<Local>,
    upcoming_request: Wire<Local>,
    behind_credits: Flag,
}

impl EarlyAsker {
    pub fn new(outputs: usize, behind_credits: bool) -> Self {
        let candidate = || Candidate {
            tag: Wire::new(index_bits(outputs)),
            ..Candidate::default()
        };
        Self {
            about: About::new(
                "asker",
                "Asks for an output from a frame's first word until its last has left.",
            ),
            arriving: candidate(),
            waiting: candidate(),
            request: Wire::new(outputs),
            waiting_copy: Reg::new(usize::from(behind_credits) * index_bits(outputs)),
            was_waiting: Reg::new(behind_credits.into()),
            wanted: Reg::new(outputs),
            upcoming_tag: Wire::new(index_bits(outputs)),
            upcoming_request: Wire::new(outputs),
            behind_credits: Flag::new(behind_credits),
            ..Self::default()
        }
    }
}

impl Logic for EarlyAsker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting_copy, was_waiting, wanted, in_frame);
        self.waiting_copy.d.next = self.waiting.tag.val();
        self.was_waiting.d.next = (self.waiting.valid.val() && !self.in_frame.q.val()).into();

        // Block RAM answers too late in a cycle to be decoded. Behind credits, where the gaps between
        // packets leave time, a waiting frame therefore asks from a copy of the head's tag.
        if self.behind_credits.val() && self.waiting.valid.val() && !self.in_frame.q.val() {
            self.upcoming_valid.next = self.was_waiting.q.val().any();
            self.upcoming_tag.next = self.waiting_copy.q.val();
        } else if self.behind_credits.val() || self.is_empty.val() {
            self.upcoming_valid.next = self.arriving.valid.val() && self.is_empty.val();
            self.upcoming_tag.next = self.arriving.tag.val();
        } else {
            self.upcoming_valid.next = self.waiting.valid.val();
            self.upcoming_tag.next = self.waiting.tag.val();
        }
        for slot in 0..self.request.width() {
            self.upcoming_request.next = self.upcoming_request.val().replace_bit(
                slot,
                self.upcoming_valid.val() && self.upcoming_tag.val() == slot,
            );
        }
        if !self.in_frame.q.val() || self.ends.val() {
            self.in_frame.d.next = self.upcoming_valid.val();
            self.wanted.d.next = self.upcoming_request.val();
        }
        if self.rst.val() {
            self.in_frame.d.next = false;
            self.wanted.d.next = 0.into();
        }
        self.request.next = self.wanted.q.val();
    }
}
