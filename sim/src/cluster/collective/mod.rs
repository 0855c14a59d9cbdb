//! Plays rounds of collectives on every tree, and holds them to their promise.

mod member;
mod script;
mod streams;

use std::sync::Arc;

use anyhow::Result;
use hdrhistogram::Histogram;
use linkloom_plan::Collective;
use serde::Serialize;

use super::{Cluster, Setup};
use crate::Latency;
use crate::verilator::Library;
pub use member::Member;
use member::{Frame, Seat};
pub use script::{Request, Round};
pub use streams::{Answer, Streams};

/// Longer than an engine takes to find that an answer will not come.
const STUCK_CYCLES: u64 = 12_000;

pub type Script = Arc<[Vec<Round>]>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CollectiveReport {
    pub trees: usize,
    /// Barriers, broadcasts and reductions that every member completed.
    pub completed: u64,
    /// Answers that were failures.
    pub failed: u64,
    /// From the last member's first word to the last member's last.
    pub latency: Latency,
    pub multicasts_sent: u64,
    /// Summed over the members.
    pub multicasts_delivered: u64,
}

pub fn script(setup: Setup) -> Script {
    (0..setup.network.trees.len())
        .map(|tree| Round::all_of(tree, setup))
        .collect()
}

pub fn member(
    library: &Library,
    node: usize,
    script: &Script,
    setup: Setup,
) -> Result<Option<Member>> {
    (!script.is_empty())
        .then(|| Member::new(library, node, script.clone(), setup))
        .transpose()
}

impl Cluster<'_> {
    fn members(&self) -> impl Iterator<Item = &Member> {
        self.nodes.iter().filter_map(|node| node.member.as_ref())
    }

    /// With their nodes.
    fn seats(&self, tree: usize) -> Vec<(usize, &Seat)> {
        let seats = self
            .members()
            .enumerate()
            .flat_map(|(node, member)| member.seats.iter().map(move |seat| (node, seat)));
        seats.filter(|(_, seat)| seat.tree == tree).collect()
    }

    pub(super) fn collectives_are_over(&self) -> bool {
        let has_all_frames = |tree: usize| {
            let seats: Vec<(usize, &Seat)> = self.seats(tree);
            let sent: usize = seats.iter().map(|(_, seat)| seat.sent.len()).sum();
            seats.iter().all(|(_, seat)| seat.received.len() >= sent)
        };
        self.members().all(Member::is_finished)
            && (self.was_disturbed || (0..self.script.len()).all(has_all_frames))
    }

    /// A member that fails in the last round has to regroup with some that think they are done.
    pub(super) fn recall_members(&mut self) {
        let last_active: Option<u64> = self.members().map(|member| member.last_active).max();
        if !self.was_disturbed || last_active.is_none_or(|last| self.cycle < last + STUCK_CYCLES) {
            return;
        }
        for tree in 0..self.script.len() {
            let needs_all: bool = self.seats(tree).iter().any(|(_, seat)| seat.is_regrouping);
            let members = self
                .nodes
                .iter_mut()
                .filter_map(|node| node.member.as_mut());
            for seat in members.flat_map(|member| &mut member.seats) {
                seat.is_regrouping |= needs_all && seat.tree == tree && seat.is_finished();
            }
        }
    }

    pub(super) fn judge_collectives(&self, failures: &mut Vec<String>) -> Option<CollectiveReport> {
        let trees: usize = self.setup.node.collectives?.trees;
        failures.extend(self.members().find_map(|member| member.fault.clone()));
        let mut latencies: Histogram<u64> =
            Histogram::new(4).expect("4 significant digits are in range");
        for (tree, rounds) in self.script.iter().enumerate() {
            let seats: Vec<(usize, &Seat)> = self.seats(tree);
            let mut faults: Vec<String> = Vec::new();
            let operations = (0..rounds.len())
                .filter(|&round| rounds[round].collective != Collective::Multicast);
            for round in operations {
                let asked = seats
                    .iter()
                    .map(|(_, seat)| seat.asked[round].unwrap_or(u64::MAX));
                let last_asked: u64 = asked.max().unwrap_or(0);
                let answered: Vec<u64> = seats
                    .iter()
                    .filter_map(|(_, seat)| seat.answered[round])
                    .collect();
                if answered.iter().any(|&cycle| cycle <= last_asked) {
                    faults.push(format!(
                        "round {round} was answered before every member had asked"
                    ));
                } else if answered.len() == seats.len() {
                    latencies += answered.into_iter().fold(0, u64::max) - last_asked;
                }
            }
            for &(node, seat) in &seats {
                if seat.failed > 0 && !self.was_disturbed {
                    faults.push(format!(
                        "an operation failed at node {node}, with no reset or change of routes"
                    ));
                }
                if !seat.is_finished() {
                    faults.push(format!(
                        "node {node} got no further than round {}",
                        seat.next_round.max(1) - 1
                    ));
                }
                faults.extend(
                    self.multicast_fault(&seats, seat)
                        .map(|fault| format!("node {node} {fault}")),
                );
            }
            failures.extend(faults.first().map(|fault| format!("tree {tree}: {fault}")));
        }
        let sum = |figure: fn(&Seat) -> u64| {
            self.members()
                .flat_map(|member| &member.seats)
                .map(figure)
                .sum()
        };
        Some(CollectiveReport {
            trees,
            completed: latencies.len(),
            failed: sum(|seat| seat.failed),
            latency: Latency::from(&latencies),
            multicasts_sent: sum(|seat| seat.sent.len() as u64),
            multicasts_delivered: sum(|seat| seat.received.len() as u64),
        })
    }

    fn multicast_fault(&self, seats: &[(usize, &Seat)], seat: &Seat) -> Option<&'static str> {
        let mut known: usize = 0;
        for &(source, sender) in seats {
            let mut sent = sender.sent.iter();
            for frame in seat.received.iter().filter(|frame| frame.source == source) {
                known +=
                    usize::from(sent.any(|it| it.bytes == frame.bytes && it.cycle < frame.cycle));
            }
        }
        let sent: usize = seats.iter().map(|(_, sender)| sender.sent.len()).sum();
        let sources = |frames: &[Frame]| {
            frames
                .iter()
                .map(|frame| frame.source)
                .collect::<Vec<usize>>()
        };
        if known < seat.received.len() {
            Some("got a multicast frame that was damaged, repeated or out of order")
        } else if self.was_disturbed {
            None
        } else if known < sent {
            Some("missed a multicast frame")
        } else if sources(&seat.received) != sources(&seats[0].1.received) {
            Some("got the multicast frames in another order than the first member")
        } else {
            None
        }
    }
}
