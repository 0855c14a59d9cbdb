//! One output of a switch: its arbiter, and its column of the crossbar.
//!
//! Ports: `request`, `valid`, `last` and `word` have one entry for each queue that can reach this
//! output. `grant` tells the chosen queue that its head word may leave: now, or in the next cycle
//! if the pace is not `Direct`. `departure.tag` is that queue's position, or with a `Referee` the
//! packet's channel; `asking`, `blocked` and `weight` are the referee's.
//! Timing: the choice is a register, and the data passes through logic only. See `Pace`.
//! Reset: chooses position 0.

use linkloom_verilog::dialect::*;

use super::{Pace, Referee, WEIGHT_BITS};
use crate::primitives::{RoundRobin, index_bits};
use crate::stream::WordsOut;

#[derive(LogicBlock, Default)]
pub struct Output {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub request: Wire<In>,
    pub asking: Vec<Wire<In>>,
    pub grant: Wire<Out>,
    pub valid: Wire<In>,
    pub last: Wire<In>,
    pub word: Vec<Wire<In>>,
    pub blocked: Wire<In>,
    pub weight: Vec<Wire<In>>,
    pub departure: WordsOut,
    /// With detours: a queue asks for it, other than the one that has it.
    pub is_awaited: Wire<Out>,

    arbiter: Vec<RoundRobin>,
    referee: Vec<Referee>,
    chosen: Reg,
    is_chosen: Wire<Local>,
    chosen_word: Vec<Wire<Local>>,
    /// The choice again, one-hot and a cycle late.
    connected: Reg,
    has_finished: Reg,
    finishes: Signal<Local, Bit>,
    in_frame: Signal<Local, Bit>,
    is_direct: Flag,
}

impl Output {
    /// `channels` is as for `Referee`, and counts only at the pace that has one.
    pub fn new(queues: usize, width: usize, pace: Pace, channels: &[Vec<usize>]) -> Self {
        let summary: String =
            format!("One switch output. It takes whole frames from {queues} queues in turn.");
        let has_referee: bool = pace.channels().is_some();
        let classes = pace
            .channels()
            .and_then(|it| it.classes)
            .filter(|_| channels.len() > 1);
        let referee: Option<Referee> = has_referee.then(|| Referee::new(queues, channels, classes));
        let asking = referee.iter().flat_map(|it| &it.asking);
        let tag_bits: usize = index_bits(if has_referee { channels.len() } else { queues });
        Self {
            about: About::new("output", summary),
            request: Wire::new(queues),
            asking: asking.map(|wire| Wire::new(wire.width())).collect(),
            grant: Wire::new(queues),
            valid: Wire::new(queues),
            last: Wire::new(queues),
            word: wires(queues, width),
            blocked: Wire::new(referee.as_ref().map_or(0, |it| it.blocked.width())),
            weight: wires(classes.map_or(0, |it| it.count), WEIGHT_BITS),
            departure: WordsOut::new(width, tag_bits),
            arbiter: optional((!has_referee).then(|| RoundRobin::new(queues))),
            referee: optional(referee),
            chosen: Reg::new(if has_referee { 0 } else { tag_bits }),
            is_chosen: Wire::new(queues),
            chosen_word: wires(if has_referee { queues } else { 0 }, width),
            is_awaited: Wire::new(pace.detour_links().min(1)),
            connected: Reg::new(if pace == Pace::Registered { queues } else { 0 }),
            has_finished: Reg::new((pace == Pace::Registered).into()),
            is_direct: Flag::new(pace == Pace::Direct),
            ..Self::default()
        }
    }
}

impl Logic for Output {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, chosen, connected, has_finished);
        self.departure.word.next = 0.into();
        self.finishes.next = false;
        self.in_frame.next = false;
        for only in 0..self.arbiter.len() {
            self.departure.tag.next = self.chosen.q.val();
            for queue in 0..self.word.len() {
                self.is_chosen.next = self
                    .is_chosen
                    .val()
                    .replace_bit(queue, self.chosen.q.val() == queue);
                if queue == 0 || self.chosen.q.val() == queue {
                    self.departure.word.next = self.word[queue].val();
                }
            }
            self.in_frame.next = self.request.val().get_bit(self.chosen.q.val());
            if self.is_direct.val() {
                self.departure.valid.next =
                    self.in_frame.val() && self.valid.val().get_bit(self.chosen.q.val());
                self.departure.last.next = self.last.val().get_bit(self.chosen.q.val());
                self.finishes.next = self.departure.last.val() && self.departure.ready.val();
            } else {
                self.departure.valid.next = (self.connected.q.val() & self.valid.val()).any();
                self.departure.last.next = (self.connected.q.val() & self.last.val()).any();
                self.has_finished.d.next = self.departure.last.val().into();
                self.finishes.next = self.has_finished.q.val().any();

                self.connected.d.next = self.is_chosen.val() & self.request.val();
            }
            self.arbiter[only].request.next = self.request.val();
            self.arbiter[only].current.next = self.chosen.q.val();
            // Staying put while nobody asks saves the last sender a cycle on its next frame.
            if (!self.in_frame.val() || self.finishes.val())
                && (self.is_direct.val() || self.request.val().any())
            {
                self.chosen.d.next = self.arbiter[only].successor.val();
            }
        }

        if self.rst.val() {
            self.chosen.d.next = 0.into();
        }

        for only in 0..self.referee.len() {
            clock!(self, clock, referee[only]);
            self.referee[only].request.next = self.request.val();
            self.referee[only].blocked.next = self.blocked.val();
            for c in 0..self.asking.len() {
                self.referee[only].asking[c].next = self.asking[c].val();
            }
            for k in 0..self.weight.len() {
                self.referee[only].weight[k].next = self.weight[k].val();
            }
            self.referee[only].moves.next = self.departure.valid.val().into();
            self.is_chosen.next = self.referee[only].connected.val();
            for queue in 0..self.word.len() {
                self.chosen_word[queue].next = 0.into();
                if self.is_chosen.val().get_bit(queue) {
                    self.chosen_word[queue].next = self.word[queue].val();
                }
                self.departure.word.next =
                    self.departure.word.val() | self.chosen_word[queue].val();
            }
            self.departure.valid.next = (self.is_chosen.val() & self.valid.val()).any();
            self.departure.last.next = (self.is_chosen.val() & self.last.val()).any();
            self.departure.tag.next = self.referee[only].channel.val();
            self.is_awaited.next = (self.request.val() & !self.is_chosen.val()).any().into();
        }

        self.grant.next = 0.into();
        if self.departure.ready.val() {
            self.grant.next = self.is_chosen.val();
        }
    }
}
