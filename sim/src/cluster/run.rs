//! The course of a run: bring-up, traffic and faults, and draining.

use std::time::Instant;

use linkloom_plan::Pattern;

use super::endpoint::Endpoint;
use super::node::Node;
use super::{Cluster, ClusterReport};
use crate::aurora::DELAYS_TO_COME_UP;
use crate::traffic::offered_cycles;
use crate::{Observer, Report};

/// Longer than a link takes to come back, and than a destination waits before it asks a silent
/// sender about an open frame.
const WATCHDOG_CYCLES: u64 = 30_000;

/// What a global count takes to become valid over a long link.
const DELAYS_TO_COUNT: u64 = 32;

/// Running totals at one moment. Rates are taken between two of them.
#[derive(Clone, Default)]
pub struct Totals {
    pub bytes: u64,
    /// The same, for each of a node's endpoints.
    pub endpoint_bytes: Vec<u64>,
    /// For each node: its cycles, and the data words that each link has sent.
    pub nodes: Vec<(u64, Vec<u64>)>,
}

/// What the run saw on its way.
#[derive(Default)]
pub struct Course {
    pub up_cycles: Option<u64>,
    pub window: [Totals; 2],
    pub saturated: bool,
    /// The cycle after which nothing happened, if the watchdog ended the run.
    pub silent_since: Option<u64>,
    /// Far more came out than went in.
    pub flooded: bool,
}

impl<'a> Cluster<'a> {
    /// Brings the links up, offers the traffic, plays the faults, drains, and judges it all.
    pub fn run(mut self, observer: Observer) -> Report<ClusterReport> {
        let started: Instant = Instant::now();
        let mut course: Course = Course::default();
        while !self.has_recovered() && self.cycle < self.patience() {
            self.advance(u64::MAX);
        }
        if self.has_recovered() {
            course.up_cycles = self.nodes.iter().map(|node| node.last_up).max();
            self.scoreboard.stop_excusing();
            self.traffic_start = Some(self.cycle);
            self.carry_traffic(&mut course, observer);
        } else {
            course.silent_since = Some(0);
        }
        let (details, failures) = self.judge(&course);
        Report::new(details, failures, self.cycle, started)
    }

    fn carry_traffic(&mut self, course: &mut Course, observer: Observer) {
        let (start, offered) = (self.cycle, offered_cycles(self.setup.traffic));
        let is_trace: bool = matches!(self.setup.traffic.pattern, Pattern::Trace(_));
        let warm: u64 = if is_trace { 0 } else { self.warm_up(offered) };
        let mut faults = self.setup.scenario.faults.iter().peekable();
        // The last cycle in which the test itself kept the cluster from finishing.
        let mut meddled: u64 = start;
        loop {
            let elapsed: u64 = self.cycle - start;
            (observer.progress)(elapsed, offered);
            while let Some(fault) = faults.next_if(|fault| fault.at <= elapsed) {
                self.apply(&fault.action);
                meddled = self.cycle;
            }
            if self.was_disturbed && self.has_recovered() {
                self.scoreboard.stop_excusing();
            }
            self.recall_members();
            if elapsed == warm {
                course.window[0] = self.totals();
            }
            if elapsed == offered {
                course.saturated = self
                    .endpoints()
                    .any(|user| user.schedule.is_saturated(offered));
            }
            // A trace is measured to its last word, and a pattern only while it is on offer.
            if elapsed == offered || (is_trace && self.bytes_out() != course.window[1].bytes) {
                course.window[1] = self.totals();
            }

            let is_paused = |node: &Node| {
                node.is_held() || (self.cycle..u64::MAX).contains(&node.stalled_until)
            };
            let has_more =
                |user: &Endpoint| !user.source.is_waiting() && !user.schedule.is_finished(elapsed);
            if faults.peek().is_some()
                || self.nodes.iter().any(is_paused)
                || self.endpoints().any(has_more)
            {
                meddled = self.cycle;
            }
            let active: u64 = self
                .nodes
                .iter()
                .map(|node| node.last_active)
                .fold(start, u64::max);
            let idle: u64 = self.cycle - active.max(meddled);
            if idle >= self.quiet_cycles() && elapsed >= offered && self.is_drained(elapsed) {
                return;
            }
            course.flooded = self.is_flooded();
            if course.flooded || idle >= self.patience() {
                course.silent_since = (!course.flooded).then_some(active - start);
                if elapsed < offered {
                    course.window[1] = self.totals();
                }
                return;
            }
            let marks = [warm, offered]
                .into_iter()
                .chain(faults.peek().map(|fault| fault.at));
            let next: Option<u64> = marks.filter(|&mark| mark > elapsed).min();
            self.advance(next.map_or(u64::MAX, |mark| start + mark));
        }
    }

    pub(super) fn endpoints(&self) -> impl Iterator<Item = &Endpoint<'a>> {
        self.nodes.iter().flat_map(|node| &node.endpoints)
    }

    fn bytes_out(&self) -> u64 {
        self.endpoints().map(|user| user.sink.total_bytes).sum()
    }

    pub(super) fn is_flooded(&self) -> bool {
        let bytes_in = self.endpoints().map(|user| user.source.total_bytes);
        self.bytes_out() > 2 * bytes_in.sum::<u64>()
    }

    pub(super) fn totals(&self) -> Totals {
        let of_endpoint = |index: usize| {
            let twins = self.endpoints().filter(|user| user.index == index);
            twins.map(|user| user.sink.total_bytes).sum()
        };
        let of_node = |node: &Node| {
            (
                node.cycles,
                node.links.iter().map(|link| link.data_words).collect(),
            )
        };
        Totals {
            bytes: self.bytes_out(),
            endpoint_bytes: (0..self.setup.node.endpoints).map(of_endpoint).collect(),
            nodes: self.nodes.iter().map(of_node).collect(),
        }
    }

    /// Whether every node runs, and every link that the routes use is up.
    pub(super) fn has_recovered(&self) -> bool {
        !self.nodes.iter().any(Node::is_held) && self.down_links().next().is_none()
    }

    pub(super) fn is_drained(&self, elapsed: u64) -> bool {
        let is_done = |user: &Endpoint| {
            user.schedule.is_finished(elapsed)
                && user.source.frame().is_none()
                && user.sink.open_frames().next().is_none()
        };
        let is_empty = |node: &Node| (0..node.queues()).all(|queue| node.wait(queue).is_none());
        self.scoreboard.owed() == 0
            && self.endpoints().all(is_done)
            && self.collectives_are_over()
            && self.uncounted_node().is_none()
            && self.nodes.iter().all(is_empty)
            && !self
                .down_links()
                .any(|(_, incoming)| self.is_plugged(incoming))
    }

    fn packet_cycles(&self) -> u64 {
        let longest: usize = self.setup.node.mtu.min(*self.setup.traffic.bytes.end());
        (longest / self.setup.node.lane.bytes) as u64
    }

    pub(super) fn delay(&self) -> u64 {
        self.setup.node.lane.delay_cycles() as u64
    }

    /// The cycles that rates leave out, in which the first packets arrive and queues fill.
    fn warm_up(&self, offered: u64) -> u64 {
        (offered / 5)
            .max(4 * self.packet_cycles() + 8 * self.delay())
            .min(offered / 2)
    }

    /// The run goes on this long after the last frame, to catch anything that follows it.
    pub(super) fn quiet_cycles(&self) -> u64 {
        2 * self.packet_cycles() + 4 * self.delay()
    }

    /// A cluster in which no user's word has moved for this long is stuck. Cycles in which the test
    /// holds back do not count, and under saturation words do move.
    pub(super) fn patience(&self) -> u64 {
        let delays: u64 = DELAYS_TO_COME_UP + self.watch.as_ref().map_or(0, |_| DELAYS_TO_COUNT);
        WATCHDOG_CYCLES + delays * self.delay() + 8 * self.packet_cycles()
    }
}
