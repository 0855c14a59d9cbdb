//! One output of a switch: its arbiter, and its column of the crossbar.
//!
//! Ports: `request`, `valid`, `last` and `word` have one entry for each queue that can reach this
//! output. `grant` tells the chosen queue that its head word may leave. `departure.tag` is that
//! queue's position. `blocked` has a bit for each virtual channel, if there are several. It passes
//! over frames whose first word names that channel, and must be zero from a frame's second word on.
//! Timing: the choice is a register, and the data passes through logic only. The next frame is
//! chosen as the last word of this one leaves, so a busy output idles between frames only if pipelined.
//! Reset: chooses position 0.

use linkloom_verilog::dialect::*;

use super::turns::Turns;
use crate::primitives::{RoundRobin, index_bits};
use crate::stream::WordsOut;

/// An output's virtual channels, and where a frame's first word names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    /// More than one needs `is_pipelined`.
    pub vcs: usize,
    pub vc_offset: usize,
    /// Spends a cycle between frames to shorten the path from the choice to a queue's block RAM.
    pub is_pipelined: bool,
}

impl Gate {
    pub const OPEN: Self = Self {
        vcs: 1,
        vc_offset: 0,
        is_pipelined: false,
    };
}

#[derive(LogicBlock, Default)]
pub struct Output {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub request: Wire<In>,
    pub grant: Wire<Out>,
    pub valid: Wire<In>,
    pub last: Wire<In>,
    pub word: Vec<Wire<In>>,
    pub blocked: Wire<In>,
    pub departure: WordsOut,

    arbiter: RoundRobin,
    turns: Vec<Turns>,
    chosen: Reg,
    is_chosen: Wire<Local>,
    /// The choice again, one-hot and a cycle late.
    connected: Reg,
    open: Wire<Local>,
    finishes: Signal<Local, Bit>,
    allowed: Wire<Local>,
    eligible: Wire<Local>,
    in_frame: Signal<Local, Bit>,
    vc: Field,
    is_pipelined: Flag,
}

impl Output {
    pub fn new(queues: usize, width: usize, gate: Gate) -> Self {
        let summary: String =
            format!("One switch output. It takes whole frames from {queues} queues in turn.");
        Self {
            about: About::new("output", summary),
            request: Wire::new(queues),
            grant: Wire::new(queues),
            valid: Wire::new(queues),
            last: Wire::new(queues),
            word: wires(queues, width),
            departure: WordsOut::new(width, index_bits(queues)),
            blocked: Wire::new(if gate.vcs > 1 { gate.vcs } else { 0 }),
            is_chosen: Wire::new(queues),
            connected: Reg::new(queues),
            open: Wire::new(queues),
            is_pipelined: Flag::new(gate.is_pipelined),
            allowed: Wire::new(queues),
            eligible: Wire::new(queues),
            vc: Field::new(gate.vc_offset, index_bits(gate.vcs)),
            turns: optional((gate.vcs > 1).then(|| Turns::new(queues, gate.vcs))),
            arbiter: RoundRobin::new(queues),
            chosen: Reg::new(index_bits(queues)),
            ..Self::default()
        }
    }
}

impl Logic for Output {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, chosen, connected);
        self.departure.tag.next = self.chosen.q.val();
        self.departure.word.next = self.word[0].val();
        for queue in 0..self.word.len() {
            self.allowed.next = self.allowed.val().replace_bit(
                queue,
                !self
                    .blocked
                    .val()
                    .get_bit(self.word[queue].val() >> self.vc.val()),
            );
            self.is_chosen.next = self
                .is_chosen
                .val()
                .replace_bit(queue, self.chosen.q.val() == queue);
            if self.chosen.q.val() == queue {
                self.departure.word.next = self.word[queue].val();
            }
        }
        self.eligible.next = self.request.val() & self.allowed.val();
        for only in 0..self.turns.len() {
            self.eligible.next = self.eligible.val() & !self.turns[only].yields.val();
        }
        self.in_frame.next = self.eligible.val().get_bit(self.chosen.q.val());
        if self.is_pipelined.val() {
            self.open.next = self.connected.q.val() & self.allowed.val();
            self.departure.valid.next = (self.open.val() & self.valid.val()).any();
            self.departure.last.next = (self.open.val() & self.last.val()).any();
        } else {
            self.open.next = self.is_chosen.val() & self.allowed.val();
            self.departure.valid.next =
                self.in_frame.val() && self.valid.val().get_bit(self.chosen.q.val());
            self.departure.last.next = self.last.val().get_bit(self.chosen.q.val());
        }
        self.grant.next = 0.into();
        if self.departure.ready.val() {
            self.grant.next = self.open.val();
        }

        for only in 0..self.turns.len() {
            clock!(self, clock, turns[only]);
            self.turns[only].rst.next = self.rst.val();
            self.turns[only].request.next = self.request.val();
            for queue in 0..self.word.len() {
                self.turns[only].vc[queue].next = self.word[queue].val() >> self.vc.val();
            }
            self.turns[only].connected.next = self.connected.q.val();
            self.turns[only].moves.next = self.departure.valid.val() && self.departure.ready.val();
            self.turns[only].is_last.next = self.departure.last.val();
            self.turns[only].moving_vc.next = self.departure.word.val() >> self.vc.val();
        }

        self.arbiter.request.next = self.eligible.val();
        self.arbiter.current.next = self.chosen.q.val();
        self.finishes.next = self.departure.last.val() && self.departure.ready.val();
        // Staying put while nobody asks saves the last sender a cycle on its next frame.
        if (!self.in_frame.val() && (!self.is_pipelined.val() || self.eligible.val().any()))
            || self.finishes.val()
        {
            self.chosen.d.next = self.arbiter.successor.val();
        }
        self.connected.d.next = self.is_chosen.val() & self.eligible.val();
        if self.rst.val() || self.finishes.val() {
            self.connected.d.next = 0.into();
        }
        if self.rst.val() {
            self.chosen.d.next = 0.into();
        }
    }
}
