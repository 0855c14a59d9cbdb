//! Holds a finished run to the network's promise, and reports it.

use linkloom_plan::End;
use serde::Serialize;

use super::collective::CollectiveReport;
use super::node::Node;
use super::run::{Course, Totals};
use super::{Cause, Cluster, CounterReport, Hang};
use crate::report::Latency;
use crate::scoreboard::Break;
use crate::{FrameCounts, FrameReport};

/// A fault of the design tends to show at every node. This many are enough to find it by.
const MOST_NODE_FAILURES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClusterReport {
    #[serde(flatten)]
    pub frames: FrameReport,
    pub nodes: usize,
    /// Payload delivered to each host.
    pub payload_gbps: f64,
    /// From power-up to the last link up.
    pub up_cycles: Option<u64>,
    /// Frames that ended with `tuser` set. They are not counted as lost if they had an excuse.
    pub damaged: u64,
    /// The sum of every node's `loss_count`.
    pub losses_counted: u64,
    /// Frames sent to no host, and the sum of every node's `drop_count`.
    pub misaddressed: u64,
    pub dropped: u64,
    pub bits_flipped: u64,
    pub replays: u64,
    /// How often one end of a link went down.
    pub link_falls: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collectives: Option<CollectiveReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub global_counter: Option<CounterReport>,
    pub hang: Option<Hang>,
    pub endpoints: Vec<EndpointReport>,
    pub links: Vec<LinkReport>,
}

/// The endpoints of one number, and so of one traffic class, over all hosts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EndpointReport {
    pub throughput: f64,
    pub latency: Latency,
}

/// One direction of a cable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LinkReport {
    pub cable: usize,
    pub from: End,
    pub to: End,
    /// The share of cycles in which a word of data symbols was sent.
    pub load: f64,
    pub replays: u64,
    pub bits_flipped: u64,
}

impl Cluster<'_> {
    pub(super) fn judge(&self, course: &Course) -> (ClusterReport, Vec<String>) {
        let hang: Option<Hang> = course.silent_since.and_then(|_| self.diagnose());
        let is_deadlock: bool = hang
            .as_ref()
            .is_some_and(|hang| hang.cause == Cause::Deadlock);
        let lane = &self.setup.node.lane;
        let host_cycles: u64 = (0..self.setup.network.hosts)
            .map(|node| course.growth(|totals| totals.cycles(node)))
            .sum();
        let rate = |bytes: u64| bytes as f64 / (host_cycles.max(1) * lane.bytes as u64) as f64;
        let throughput: f64 = rate(course.growth(|totals| totals.bytes));
        let endpoints = self
            .timings
            .iter()
            .enumerate()
            .map(|(index, timing)| EndpointReport {
                throughput: rate(
                    course.growth(|totals| *totals.endpoint_bytes.get(index).unwrap_or(&0)),
                ),
                latency: timing.latency(),
            });
        let links: Vec<LinkReport> = self.link_reports(course);
        let sum = |figure: fn(&Node) -> u64| self.nodes.iter().map(figure).sum::<u64>();
        let mut of_services: Vec<String> = Vec::new();
        let report: ClusterReport = ClusterReport {
            frames: self.scoreboard.report(
                throughput,
                course.saturated && hang.is_none(),
                is_deadlock,
            ),
            nodes: self.nodes.len(),
            payload_gbps: throughput * lane.symbol_rate_gbps(),
            up_cycles: course.up_cycles,
            damaged: self.endpoints().map(|user| user.marked).sum(),
            losses_counted: sum(|node| node.count(node.losses)),
            misaddressed: self.endpoints().map(|user| user.misaddressed).sum(),
            dropped: sum(|node| node.count(node.drops)),
            bits_flipped: links.iter().map(|link| link.bits_flipped).sum(),
            replays: links.iter().map(|link| link.replays).sum(),
            link_falls: sum(|node| node.link_falls),
            collectives: self.judge_collectives(&mut of_services),
            global_counter: self.judge_counter(&mut of_services),
            hang,
            endpoints: endpoints.collect(),
            links,
        };
        let failures: Vec<String> = self.failures(&report, course);
        (report, [failures, of_services].concat())
    }

    fn link_reports(&self, course: &Course) -> Vec<LinkReport> {
        let arriving = self.nodes.iter().flat_map(|node| {
            node.cabled()
                .map(|(port, incoming)| ((node.number, port), incoming))
        });
        let reports = arriving.map(|(to, incoming)| {
            let from: End = incoming.from;
            let words: u64 = course.growth(|totals| totals.data_words(from));
            LinkReport {
                cable: incoming.cable,
                from,
                to,
                load: words as f64 / course.growth(|totals| totals.cycles(from.0)).max(1) as f64,
                replays: self.nodes[from.0].links[from.1].replays,
                bits_flipped: incoming.line.bits_flipped(),
            }
        });
        let mut reports: Vec<LinkReport> = reports.collect();
        reports.sort_by_key(|link| (link.cable, link.from));
        reports
    }

    fn failures(&self, report: &ClusterReport, course: &Course) -> Vec<String> {
        let mut failures: Vec<String> = Vec::new();
        if let Some((hang, since)) = report.hang.as_ref().zip(course.silent_since) {
            failures.push(match course.up_cycles {
                Some(_) => format!(
                    "{}; no word has moved since cycle {since}",
                    hang.cause.describe()
                ),
                None => format!("the links were not all up after {} cycles", self.cycle),
            });
        }
        if course.flooded {
            failures.push("far more came out than went in, so the run was stopped".to_owned());
        }
        let unexcused: FrameCounts = FrameCounts {
            lost: self.scoreboard.owed(),
            ..report.frames.counts
        };
        failures.extend(unexcused.failures());
        let ClusterReport {
            misaddressed,
            dropped,
            losses_counted,
            ..
        } = *report;
        // A disturbance may lose a frame before it is counted.
        if dropped != misaddressed
            && report.hang.is_none()
            && !(self.was_disturbed && dropped < misaddressed)
        {
            failures.push(format!(
                "{misaddressed} frames were sent to no host, but `drop_count` shows {dropped}"
            ));
        }
        if losses_counted > 0 && !self.was_disturbed {
            failures.push(format!(
                "`loss_count` shows {losses_counted}, with no reset or change of routes"
            ));
        }
        let broken: Vec<u64> = self.broken_flows();
        let of_nodes = self
            .nodes
            .iter()
            .flat_map(|node| node_failures(node, broken[node.number], report.hang.is_some()));
        failures.extend(of_nodes.take(MOST_NODE_FAILURES));
        failures
    }

    /// For each destination, the flows that it should have found a break in.
    fn broken_flows(&self) -> Vec<u64> {
        let mut flows: Vec<u64> = vec![0; self.nodes.len()];
        for (route, place) in self.scoreboard.breaks() {
            let [source, destination] =
                [route.0, route.1].map(|address| &self.nodes[address / self.setup.node.endpoints]);
            // A source that starts afresh looks no different to a destination that has no memory
            // of it.
            let has_no_memory: bool = place == Break::BeforeAnyDelivery || destination.was_reset;
            flows[destination.number] += u64::from(!(source.was_reset && has_no_memory));
        }
        flows
    }
}

fn node_failures(node: &Node, broken_flows: u64, is_hung: bool) -> Vec<String> {
    let mut failures: Vec<String> = Vec::new();
    for user in &node.endpoints {
        failures.extend(user.sink.violation.clone());
        let open = user.sink.open_frames().filter(|_| !is_hung);
        failures.extend(open.map(|sender| format!("a frame from node {sender} was left open")));
    }
    let losses: u64 = node.count(node.losses);
    if losses < broken_flows {
        failures.push(format!(
            "{broken_flows} flows lost frames and went on, but `loss_count` shows {losses}"
        ));
    }
    for (port, incoming) in node.cabled().filter(|&(port, _)| node.is_up(port)) {
        let (named, cabled) = (node.links[port].peer(&node.model), incoming.from);
        if named != cabled {
            failures.push(format!(
                "port {port} names its peer {named:?}, but is cabled to {cabled:?}"
            ));
        }
    }
    failures
        .iter()
        .map(|failure| format!("node {}: {failure}", node.number))
        .collect()
}

impl Course {
    /// How much a total grew while rates were measured.
    fn growth(&self, total: impl Fn(&Totals) -> u64) -> u64 {
        total(&self.window[1]).saturating_sub(total(&self.window[0]))
    }
}

impl Totals {
    fn cycles(&self, node: usize) -> u64 {
        self.nodes.get(node).map_or(0, |(cycles, _)| *cycles)
    }

    fn data_words(&self, (node, port): End) -> u64 {
        self.nodes.get(node).map_or(0, |(_, words)| words[port])
    }
}
