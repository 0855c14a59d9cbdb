//! What `linkloom check` prints for the Ethernet adapter.

use std::fmt;

use itertools::Itertools;
use linkloom_cores::htoe::Shape;
use linkloom_cores::htoe::packet::LONGEST_PACKET_WORDS;
use linkloom_plan::Design;
use linkloom_plan::htoe::{Exercise, HtoeSettings, Map, MemorySettings};
use serde::Serialize;

use super::adapter_shape;
use crate::report::row;

#[derive(Serialize)]
pub struct HtoeReport<'a> {
    name: &'a str,
    core: &'a str,
    htoe: &'a HtoeSettings,
    memory: &'a MemorySettings,
    derived: Derived,
    sim: &'a Exercise,
}

#[derive(Serialize)]
struct Derived {
    buffer_bytes: usize,
    writes_in_a_frame: usize,
    /// For each node, the node at the end of each of its links.
    links: Vec<Vec<Option<usize>>>,
    warnings: Vec<String>,
}

/// Windows of which their target would refuse some part.
fn unserved_windows(map: &Map) -> Vec<String> {
    let mut warnings: Vec<String> = Vec::new();
    for window in &map.windows {
        let (target, local) = (window.target(), window.local);
        let is_refused = |&&node: &&usize| !map.serves(node, target, window.remote(), window.size);
        let refused: String = window.nodes.iter().filter(is_refused).join(", ");
        warnings.extend((!refused.is_empty()).then(|| {
            format!(
                "node {target} does not export all of the window at {local:#x} to node {refused}"
            )
        }));
    }
    warnings
}

fn write_memory(f: &mut fmt::Formatter, memory: &MemorySettings) -> fmt::Result {
    let (retry, life, dead) = (memory.retry_us, memory.frame_life_us, memory.dead_us);
    let up: f64 = 3.0 * life;
    row(
        f,
        "timeouts",
        format_args!("replay after {retry} us, a peer is dead after {dead} us"),
    )?;
    row(
        f,
        "frame life",
        format_args!("{life} us, so a link is up about {up} us after a reset"),
    )?;
    for window in &memory.map.windows {
        let (nodes, last) = (
            window.nodes.iter().join(", "),
            window.local + (window.size - 1),
        );
        let (local, target, remote) = (window.local, window.target(), window.remote());
        row(
            f,
            "window",
            format_args!("node {nodes}: {local:#x} to {last:#x} is node {target}'s {remote:#x}"),
        )?;
    }
    for export in &memory.map.exports {
        let (nodes, to) = (export.nodes.iter().join(", "), export.to.iter().join(", "));
        let (base, last) = (export.base, export.base + export.size - 1);
        let right: &str = if export.read_only {
            "read"
        } else {
            "read and written"
        };
        row(
            f,
            "export",
            format_args!("node {nodes}: {base:#x} to {last:#x} may be {right} by node {to}"),
        )?;
    }
    if memory.map.exports.is_empty() {
        row(
            f,
            "exports",
            "none: every request is refused until the tables are written",
        )?;
    }
    (unserved_windows(&memory.map).iter()).try_for_each(|warning| row(f, "warning", warning))
}

/// A node's report, and after it that of its remote memory.
#[derive(Serialize)]
pub struct WithMemory<'a, Report> {
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<&'a MemorySettings>,
}

impl<Report: fmt::Display> fmt::Display for WithMemory<'_, Report> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.report)?;
        self.memory.iter().try_for_each(|memory| {
            row(f, "remote memory", memory)?;
            write_memory(f, memory)
        })
    }
}

impl<'a> HtoeReport<'a> {
    pub fn new(design: &'a Design, htoe: &'a HtoeSettings, sim: &'a Exercise) -> Self {
        let shape: Shape = adapter_shape(htoe, false);
        let links_of = |node: usize| {
            let end =
                |link| (0..htoe.nodes()).find(|&to| to != node && htoe.link(node, to) == link);
            (0..htoe.peers).map(end).collect()
        };
        HtoeReport {
            name: &design.name,
            core: design.core.name(),
            htoe,
            memory: &htoe.memory,
            derived: Derived {
                buffer_bytes: (2 * 8) << shape.address_bits(),
                writes_in_a_frame: (shape.closing_word() - 2).div_ceil(LONGEST_PACKET_WORDS),
                links: (0..htoe.nodes()).map(links_of).collect(),
                warnings: unserved_windows(&htoe.memory.map),
            },
            sim,
        }
    }
}

impl fmt::Display for HtoeReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (htoe, derived) = (self.htoe, &self.derived);
        writeln!(f, "{} is a valid {}", self.name, self.core)?;
        row(f, "settings", htoe)?;
        let (ethertype, writes) = (htoe.ethertype, derived.writes_in_a_frame);
        row(
            f,
            "frames",
            format_args!("EtherType {ethertype:#06x}, up to {writes} writes of 64 bytes in each"),
        )?;
        row(
            f,
            "buffers",
            format_args!("{} KiB of block RAM", derived.buffer_bytes / 1024),
        )?;
        for (node, mac) in htoe.macs.iter().enumerate() {
            let last: usize = htoe.peers;
            let note: String = match derived.links[node].get(node) {
                Some(Some(_)) => format!(", whose link {node} leads to node {last}"),
                _ => String::new(),
            };
            row(f, &format!("node {node}"), format_args!("{mac}{note}"))?;
        }
        write_memory(f, self.memory)
    }
}
