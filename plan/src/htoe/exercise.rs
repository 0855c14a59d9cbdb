//! What a simulation of adapters does: the `[sim]` and `[switch]` sections.

use std::ops::Bound::{Excluded, Included};
use std::ops::RangeInclusive;

use serde::Serialize;

use super::HtoeSettings;
use crate::expect::{Checked, Refusal, number, whole, whole_range, word};
use crate::fields::{Fields, Item};
use crate::raw::Value;
use crate::reader::Reader;
use crate::sim::MAX_CYCLES;

const FAULT: Item = Item {
    name: "fault",
    a_name: "a fault",
    example: "{ at = 2000, action = \"warm\", node = 0, peer = 1 }",
};

/// A frame takes this long to enter the switch and to leave it.
const LONGEST_FRAME_TWICE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    /// Every kind and size of request.
    Mixed,
    /// 64 bytes each.
    Writes,
    Reads,
    /// Every node adds 1 to the same word.
    Counter,
}

/// Shares are of the frames that enter the switch, and times are in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SwitchSettings {
    pub delay: usize,
    pub drop: f64,
    pub duplicate: f64,
    pub reorder: f64,
    /// The most that a reordered frame, or a duplicate, is held back.
    pub reorder_cycles: usize,
    pub corrupt: f64,
    /// Frames that get a random, truncated, oversized or foreign one ahead of them.
    pub junk: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MishapKind {
    Reset,
    Warm,
    Cold,
    Unplug,
    Plug,
    Stall,
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mishap {
    /// Cycles since the links came up.
    pub at: u64,
    pub kind: MishapKind,
    pub node: usize,
    /// The far end, for the reset of one link.
    pub peer: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Exercise {
    pub pattern: Workload,
    /// From each node that has a window.
    pub requests: u64,
    /// The share of a host port's cycles that requests are offered for.
    pub load: f64,
    pub memory_cycles: RangeInclusive<usize>,
    pub seed: u64,
    pub switch: SwitchSettings,
    #[serde(skip)]
    pub faults: Vec<Mishap>,
}

impl Exercise {
    pub(crate) fn read(reader: &mut Reader, htoe: &HtoeSettings) -> Self {
        let patterns = [
            ("mixed", Workload::Mixed),
            ("writes", Workload::Writes),
            ("reads", Workload::Reads),
            ("counter", Workload::Counter),
        ];
        let mut latest: u64 = 0;
        let faults = reader.get_each("sim.faults", |value| {
            mishap(value, htoe.nodes(), &mut latest)
        });
        let load = number((Excluded(0.0), Included(1.0)));
        Exercise {
            pattern: reader
                .get("sim.pattern", word(&patterns))
                .unwrap_or(Workload::Mixed),
            requests: reader
                .get("sim.requests", whole(1..=MAX_CYCLES))
                .unwrap_or(2000),
            load: reader.get("sim.load", load).unwrap_or(1.0),
            memory_cycles: (reader.get("sim.memory_cycles", whole_range(0..=10_000)))
                .unwrap_or(0..=20),
            seed: reader.get("sim.seed", whole(0..=u64::MAX)).unwrap_or(1),
            switch: switch(reader, htoe.memory.cycles(htoe.memory.frame_life_us)),
            faults: faults.unwrap_or_default(),
        }
    }
}

fn switch(reader: &mut Reader, life: usize) -> SwitchSettings {
    let mut share = |key: &'static str| reader.get(key, number(0.0..=0.9)).unwrap_or(0.0);
    let mut settings: SwitchSettings = SwitchSettings {
        drop: share("switch.drop"),
        duplicate: share("switch.duplicate"),
        reorder: share("switch.reorder"),
        corrupt: share("switch.corrupt"),
        junk: share("switch.junk"),
        ..SwitchSettings::default()
    };
    let room: usize = life.saturating_sub(LONGEST_FRAME_TWICE);
    let mut time = |key: &'static str, default: usize, room: usize| {
        let cycles: Option<usize> =
            reader.get(key, |value| match whole(0..=u32::MAX as usize)(value)? {
                cycles if cycles <= room => Ok(cycles),
                _ => Err(Refusal::new(
                    "would keep a frame for longer than `memory.frame_life_us`",
                    format!("write at most {room}, or raise that"),
                )),
            });
        cycles.unwrap_or(default.min(room))
    };
    settings.delay = time("switch.delay", 50, room);
    settings.reorder_cycles = time("switch.reorder_cycles", 300, room - settings.delay);
    settings
}

fn mishap(value: &Value, nodes: usize, latest: &mut u64) -> Checked<Mishap> {
    let kinds = [
        ("reset", MishapKind::Reset),
        ("warm", MishapKind::Warm),
        ("cold", MishapKind::Cold),
        ("unplug", MishapKind::Unplug),
        ("plug", MishapKind::Plug),
        ("stall", MishapKind::Stall),
        ("resume", MishapKind::Resume),
    ];
    let mut fields: Fields = Fields::of(value, FAULT)?;
    let at: u64 = fields.require("at", whole(0..=MAX_CYCLES))?;
    if at < *latest {
        let reason: String = format!("goes back from cycle {latest} to {at}");
        return Err(Refusal::new(reason, "list the faults in order of time"));
    }
    *latest = at;
    let kind: MishapKind = fields.require("action", word(&kinds))?;
    let node: usize = fields.require("node", whole(0..=nodes - 1))?;
    let peer: Option<usize> = matches!(kind, MishapKind::Warm | MishapKind::Cold)
        .then(|| fields.require("peer", whole(0..=nodes - 1)))
        .transpose()?;
    if peer == Some(node) {
        let reason: String = format!("resets a link from node {node} to itself");
        return Err(Refusal::new(reason, "name another node as `peer`"));
    }
    fields.finish()?;
    Ok(Mishap {
        at,
        kind,
        node,
        peer,
    })
}
