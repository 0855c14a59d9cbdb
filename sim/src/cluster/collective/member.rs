//! One node's user of collectives. It plays the rounds of every tree that it is a member of.
//!
//! After a failure or its own reset it regroups as the manual says: it asks for the furthest round
//! that any member has reached, until that succeeds, and goes on from there.

use std::sync::Arc;

use anyhow::Result;
use rand::Rng;

use super::script::{MULTICAST, Request, Round, number, regrouping};
use super::streams::{Answer, Streams};
use crate::Random;
use crate::axis::Stalls;
use crate::cluster::Setup;
use crate::traffic::random_stream;
use crate::verilator::{Library, Model};

/// Values of `m_collective_tuser`.
const DONE: u8 = 0;
const FRAME: u8 = 4;

/// A multicast frame, and when it was first offered or fully delivered.
pub struct Frame {
    pub source: usize,
    pub bytes: Vec<u8>,
    pub cycle: u64,
}

/// A member's part in one tree.
#[derive(Default)]
pub struct Seat {
    pub tree: usize,
    pub next_round: usize,
    pub is_regrouping: bool,
    pub is_waiting: bool,
    not_before: Option<u64>,
    /// For each round: when it was asked for, and when it was rightly answered.
    pub asked: Vec<Option<u64>>,
    pub answered: Vec<Option<u64>>,
    pub failed: u64,
    pub sent: Vec<Frame>,
    pub received: Vec<Frame>,
}

impl Seat {
    pub fn is_finished(&self) -> bool {
        self.next_round >= self.asked.len() && !self.is_waiting && !self.is_regrouping
    }
}

pub struct Member {
    node: usize,
    script: Arc<[Vec<Round>]>,
    streams: Streams,
    pause: u64,
    random: Random,
    pub seats: Vec<Seat>,
    turn: usize,
    /// The first answer that was wrong.
    pub fault: Option<String>,
    /// When it last had an answer, or was holding back.
    pub last_active: u64,
}

impl Member {
    pub fn new(
        library: &Library,
        node: usize,
        script: Arc<[Vec<Round>]>,
        setup: Setup,
    ) -> Result<Self> {
        let (traffic, rounds) = (setup.traffic, &setup.scenario.rounds);
        let mut streams: Streams = Streams::new(library)?;
        streams.stalls = [
            (traffic.source_stall, "requests"),
            (traffic.sink_stall, "answers"),
        ]
        .map(|(chance, side)| Some(Stalls::new(chance, random_stream(traffic.seed, side, node))));
        let trees = (0..script.len()).filter(|&tree| setup.network.trees[tree].is_member(node));
        let seat = |tree: usize| Seat {
            tree,
            asked: vec![None; rounds.count],
            answered: vec![None; rounds.count],
            ..Seat::default()
        };
        Ok(Self {
            node,
            seats: trees.map(seat).collect(),
            script,
            streams,
            pause: rounds.pause,
            random: random_stream(traffic.seed, "pauses", node),
            turn: 0,
            fault: None,
            last_active: 0,
        })
    }

    pub fn is_finished(&self) -> bool {
        !self.streams.is_sending() && self.seats.iter().all(Seat::is_finished)
    }

    /// The user's logic shares the node's reset.
    pub fn reset(&mut self, model: &mut Model, has_begun: bool) {
        self.streams.abandon(model);
        for seat in self
            .seats
            .iter_mut()
            .filter(|seat| has_begun && !seat.is_finished())
        {
            (seat.is_waiting, seat.is_regrouping) = (false, true);
        }
    }

    pub fn step(&mut self, model: &mut Model, now: u64, is_stopped: bool) {
        if !self.streams.is_sending() && !self.seats.is_empty() {
            self.turn = (self.turn + 1) % self.seats.len();
            if let Some(request) = self.next_request(now) {
                self.streams.send(self.seats[self.turn].tree, request);
            }
        }
        if let Some(answer) = self.streams.step(model, is_stopped) {
            self.last_active = now;
            if let Err(fault) = self.take(&answer, now) {
                self.fault.get_or_insert(format!(
                    "node {}, tree {}: {fault}: {answer:02x?}",
                    self.node, answer.tree
                ));
            }
        }
    }

    fn next_request(&mut self, now: u64) -> Option<Request> {
        let seat: &mut Seat = &mut self.seats[self.turn];
        if seat.is_waiting || seat.is_finished() {
            return None;
        }
        self.last_active = now;
        if now
            < *seat
                .not_before
                .get_or_insert_with(|| now + self.random.random_range(0..=self.pause))
        {
            return None;
        }
        seat.not_before = None;
        if seat.is_regrouping {
            seat.is_waiting = true;
            return Some(regrouping(seat.next_round));
        }
        seat.asked[seat.next_round] = Some(now);
        seat.next_round += 1;
        let request: Request = self.script[seat.tree][seat.next_round - 1].request(self.node)?;
        seat.is_waiting = request.code != MULTICAST;
        if !seat.is_waiting {
            seat.sent.push(Frame {
                source: self.node,
                bytes: request.bytes.clone(),
                cycle: now,
            });
        }
        Some(request)
    }

    fn take(&mut self, answer: &Answer, now: u64) -> Result<(), String> {
        let seat = self.seats.iter_mut().find(|seat| seat.tree == answer.tree);
        let seat: &mut Seat = seat.ok_or("an answer came to a node that is no member")?;
        if answer.outcome == FRAME {
            seat.received.push(Frame {
                source: answer.source,
                bytes: answer.bytes.clone(),
                cycle: now,
            });
        } else if !std::mem::take(&mut seat.is_waiting) {
            return Err("an answer came that was not asked for".to_owned());
        } else if answer.outcome != DONE {
            seat.failed += 1;
            seat.is_regrouping = true;
        } else if std::mem::take(&mut seat.is_regrouping) {
            let furthest: usize = number(&answer.bytes) as usize;
            if !(seat.next_round..=seat.asked.len()).contains(&furthest) {
                return Err("the members regrouped at a round that cannot be".to_owned());
            }
            seat.next_round = furthest;
        } else {
            let round: usize = seat.next_round - 1;
            if !self.script[seat.tree][round].is_right(self.node, &answer.bytes) {
                return Err(format!("round {round} has a wrong result"));
            }
            seat.answered[round] = Some(now);
        }
        Ok(())
    }
}
