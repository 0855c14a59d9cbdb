//! Compares every node's global count with the master's, between batches.

use anyhow::Result;
use linkloom_plan::Routes;
use serde::Serialize;

use super::Cluster;
use super::node::Node;
use crate::verilator::{Library, Pin};

/// What the counter promises, for clocks within this tolerance. Beyond it the error grows in
/// proportion.
const CYCLES_A_HOP: f64 = 2.0;
const TOLERANCE_PPM: f64 = 100.0;

/// News of a master's reset goes a hop in this many cycles, and two more round trips.
const PERIOD_CYCLES: u64 = 1200;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CounterReport {
    /// From power-up until every node's count was valid.
    pub valid_cycles: Option<u64>,
    /// How often a count stopped being valid.
    pub falls: u64,
    /// Valid counts that were compared with the master's.
    pub samples: u64,
    /// The furthest that one was from the master's, in cycles.
    pub max_error: u64,
    /// The same, divided by its hops from the master.
    pub max_error_a_hop: f64,
    /// The furthest that one was from that of the neighbour that it follows.
    pub max_hop_error: u64,
}

pub struct Watch {
    master: usize,
    count: Pin,
    valid: Pin,
    /// For each node: the neighbour that it follows, its hops, and its last valid count.
    upstream: Vec<Option<usize>>,
    hops: Vec<u64>,
    last: Vec<Option<u64>>,
    /// Until then, a count may still follow a master that has been reset.
    excused_until: u64,
    went_back: Option<usize>,
    report: CounterReport,
}

impl Watch {
    pub fn new(library: &Library, master: usize, nodes: &[Node], routes: &Routes) -> Result<Self> {
        let mut watch: Watch = Watch {
            master,
            count: library.pin("global_count")?,
            valid: library.pin("global_valid")?,
            upstream: Vec::new(),
            hops: Vec::new(),
            last: vec![None; nodes.len()],
            excused_until: 0,
            went_back: None,
            report: CounterReport::default(),
        };
        watch.follow(nodes, routes);
        Ok(watch)
    }

    pub fn follow(&mut self, nodes: &[Node], routes: &Routes) {
        let upstream = |node: &Node| {
            let port: usize = routes.hop(node.number, self.master)?.port;
            Some(node.links[port].incoming.as_ref()?.from.0)
        };
        self.upstream = nodes.iter().map(upstream).collect();
        let hops = |node: usize| {
            std::iter::successors(self.upstream[node], |&up| self.upstream[up])
                .take(nodes.len())
                .count() as u64
        };
        self.hops = (0..nodes.len()).map(hops).collect();
    }

    /// A node is being reset.
    pub fn excuse(&mut self, node: usize, now: u64, delay: u64) {
        self.last[node] = None;
        if node == self.master {
            let depth: u64 = self.hops.iter().copied().fold(0, u64::max);
            self.excused_until = now + depth * (PERIOD_CYCLES + 4 * delay);
        }
    }

    pub fn sample(&mut self, nodes: &mut [Node], now: u64) {
        let report: &mut CounterReport = &mut self.report;
        for (node, last) in nodes.iter_mut().zip(&mut self.last) {
            let is_valid: bool = node.model.is_high(self.valid) && !node.is_held();
            let count: Option<u64> = is_valid.then(|| node.model.get(self.count) as u64);
            match (*last, count) {
                (Some(_), None) => report.falls += 1,
                (None, Some(_)) if report.falls < 8 * self.hops.len() as u64 => {
                    node.last_active = now
                }
                (Some(last), Some(count)) if count < last => self.went_back = Some(node.number),
                _ => {}
            }
            *last = count;
        }
        let mut followers = (0..nodes.len()).filter(|&node| self.upstream[node].is_some());
        if followers.all(|node| self.last[node].is_some()) {
            report.valid_cycles.get_or_insert(now);
        }
        let Some(master) = self.last[self.master].filter(|_| now >= self.excused_until) else {
            return;
        };
        for (node, count) in self.last.iter().enumerate() {
            let Some((count, upstream)) = count.zip(self.upstream[node]) else {
                continue;
            };
            let error: u64 = count.abs_diff(master);
            report.samples += 1;
            report.max_error = report.max_error.max(error);
            report.max_error_a_hop = report
                .max_error_a_hop
                .max(error as f64 / self.hops[node] as f64);
            report.max_hop_error = report
                .max_hop_error
                .max(self.last[upstream].map_or(0, |it| it.abs_diff(count)));
        }
    }
}

impl Cluster<'_> {
    /// A node whose count should be valid by the end of a run, and is not.
    pub(super) fn uncounted_node(&self) -> Option<usize> {
        let watch: &Watch = self
            .watch
            .as_ref()
            .filter(|_| self.down_links().next().is_none())?;
        (0..self.nodes.len()).find(|&node| {
            watch.upstream[node].is_some()
                && (watch.last[node].is_none() || self.cycle < watch.excused_until)
        })
    }

    pub(super) fn judge_counter(&self, failures: &mut Vec<String>) -> Option<CounterReport> {
        let Watch {
            report, went_back, ..
        } = self.watch.as_ref()?;
        failures.extend(
            self.uncounted_node()
                .map(|node| format!("node {node}: its global count is not valid")),
        );
        failures.extend(
            went_back.map(|node| format!("node {node}: its global count went back while valid")),
        );
        if report.max_error_a_hop
            > CYCLES_A_HOP * (self.setup.node.lane.cable.ppm / TOLERANCE_PPM).max(1.0)
        {
            failures.push(format!(
                "a valid global count was {} cycles a hop from the master's",
                report.max_error_a_hop
            ));
        }
        Some(report.clone())
    }
}
