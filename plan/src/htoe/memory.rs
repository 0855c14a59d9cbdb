//! The `[memory]` section: the host's bus, the buffers, the timeouts and the map.

use std::fmt;

use serde::Serialize;

use super::map::Map;
use crate::expect::{Refusal, number, one_of, whole, word};
use crate::node::NodeSettings;
use crate::reader::Reader;

pub const MAX_PEERS: usize = 64;
pub(super) const MAX_ENTRIES: usize = 64;
const DEFAULT_ENTRIES: usize = 4;

/// A frame must fit one of a node's packets.
const LEAST_MTU: usize = 128;

/// A frame's stamp takes over 400 ms to go half way round, even at the highest rate of frames.
const LONGEST_DEAD_US: f64 = 250_000.0;

/// For each peer, in words on the carrier. A replay waits for a longest frame to every peer, and
/// keepalives take no more than a fifth of the line.
const RETRY_WORDS: f64 = 390.625;
const LEAST_DEAD_WORDS: f64 = 3906.25;

/// A link takes three lives of a frame to come up, and a replay needs a few tries.
const LEAST_DEAD_RATIO: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    HyperTransport,
    Axi,
}

/// What the carrier is like.
#[derive(Clone, Copy)]
pub(super) struct MemoryContext {
    pub nodes: usize,
    pub peers: usize,
    pub cycles_a_word: usize,
    pub clock_mhz: f64,
    pub reaches_itself: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MemorySettings {
    pub host: Host,
    pub id_bits: usize,
    /// Posted writes that one peer may have under way.
    pub buffers: usize,
    pub window_slots: usize,
    pub export_slots: usize,
    pub retry_us: f64,
    pub frame_life_us: f64,
    pub dead_us: f64,
    #[serde(skip)]
    pub clock_mhz: f64,
    #[serde(flatten)]
    pub map: Map,
}

impl MemorySettings {
    /// A node has remote memory if its design has the section.
    pub(crate) fn read_for_node(
        reader: &mut Reader,
        node: &NodeSettings,
        hosts: usize,
    ) -> Option<Self> {
        reader.has_section("memory").then_some(())?;
        let mut require = |holds: bool, key: &'static str, reason: String, mend: &str| {
            reader.accept(key, holds.then_some(()).ok_or(Refusal::new(reason, mend)));
        };
        require(
            hosts <= MAX_PEERS,
            "network.size",
            format!("makes {hosts} hosts, and remote memory reaches {MAX_PEERS}"),
            "make the network smaller, or remove `[memory]`",
        );
        require(
            node.mtu >= LEAST_MTU,
            "network.mtu",
            "is too small for remote memory".into(),
            &format!("write at least {LEAST_MTU}"),
        );
        // A network that was refused has no hosts.
        let hosts: usize = if hosts == 0 {
            MAX_PEERS
        } else {
            hosts.min(MAX_PEERS)
        };
        let context: MemoryContext = MemoryContext {
            nodes: hosts,
            peers: hosts,
            cycles_a_word: 8 / node.lane.bytes,
            clock_mhz: node.lane.clock_mhz(),
            reaches_itself: true,
        };
        Some(Self::read(reader, context))
    }

    pub(super) fn read(reader: &mut Reader, context: MemoryContext) -> Self {
        let hosts = [("hypertransport", Host::HyperTransport), ("axi", Host::Axi)];
        let host: Host = (reader.get("memory.host", word(&hosts))).unwrap_or(Host::HyperTransport);
        let id_bits: usize = reader.get("memory.id_bits", whole(1..=16)).unwrap_or(4);
        reader.refuse_if(
            host != Host::Axi && !reader.was_refused("memory.host"),
            "memory.id_bits",
            "is the width of AXI's IDs",
            "remove it, or write `host = \"axi\"` in `[memory]`",
        );
        let map: Map = Map::read(reader, context);
        let mut slots = |key: &'static str, list: &'static str, needed: usize| -> usize {
            let mend: String = format!("give a node at most {MAX_ENTRIES}");
            reader.refuse_if(needed > MAX_ENTRIES, list, "is too long", &mend);
            let needed: usize = needed.clamp(1, MAX_ENTRIES);
            (reader.get(key, whole(needed..=MAX_ENTRIES))).unwrap_or(needed.max(DEFAULT_ENTRIES))
        };
        let most =
            |count: &dyn Fn(usize) -> usize| (0..context.nodes).map(count).fold(0, usize::max);
        let window_slots: usize = slots(
            "memory.window_slots",
            "memory.windows",
            most(&|node| map.windows_of(node).count()),
        );
        let export_slots: usize = slots(
            "memory.export_slots",
            "memory.exports",
            most(&|node| map.exports_of(node).count()),
        );

        let us_a_word: f64 = context.cycles_a_word as f64 / context.clock_mhz;
        let for_each_peer = |words: f64| (words * context.peers as f64 * us_a_word).round();
        let mut time =
            |key: &'static str| reader.get(key, number(2.0..=LONGEST_DEAD_US / LEAST_DEAD_RATIO));
        let retry_us: f64 = time("memory.retry_us")
            .unwrap_or(for_each_peer(RETRY_WORDS).max(20.0 * context.cycles_a_word as f64));
        let frame_life_us: f64 = time("memory.frame_life_us").unwrap_or(1000.0);
        let least_dead: f64 =
            for_each_peer(LEAST_DEAD_WORDS).max(LEAST_DEAD_RATIO * retry_us.max(frame_life_us));
        let dead_us: Option<f64> = reader.get("memory.dead_us", |value| {
            let dead_us: f64 = number(0.0..=LONGEST_DEAD_US)(value)?;
            if dead_us < least_dead {
                return Err(Refusal::new(
                    "is too short for this number of peers, `memory.retry_us` and `memory.frame_life_us`",
                    format!("write at least {least_dead}, or lower those"),
                ));
            }
            Ok(dead_us)
        });
        MemorySettings {
            host,
            id_bits,
            buffers: (reader.get("memory.buffers", one_of(&[16, 32, 64, 128, 256]))).unwrap_or(32),
            window_slots,
            export_slots,
            retry_us,
            frame_life_us,
            dead_us: dead_us.unwrap_or(least_dead.max(10_000.0)),
            clock_mhz: context.clock_mhz,
            map,
        }
    }

    pub fn cycles(&self, microseconds: f64) -> usize {
        (microseconds * self.clock_mhz).ceil() as usize
    }
}

impl fmt::Display for MemorySettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let host: &str = match self.host {
            Host::HyperTransport => "hypertransport",
            Host::Axi => "axi",
        };
        write!(f, "host = {host}, buffers = {}", self.buffers)
    }
}

/// Whether remote memory has, or with other settings would have, a port of this name.
pub(crate) fn is_memory_port(name: &str) -> bool {
    let groups: [&str; 4] = ["s_ht_", "m_ht_", "s_axi_mem_", "m_axi_mem_"];
    let is_of_a_peer = |rest: &str| {
        let field: &str = rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
        [
            "_up",
            "_state",
            "_writes_lost",
            "_unconfirmed",
            "_restarted",
        ]
        .contains(&field)
    };
    let is_among = |prefix: &str, rests: &[&str]| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rests.contains(&rest))
    };
    ["warm_reset", "cold_reset"].contains(&name)
        || is_among("table_", &["write", "address", "data", "ready"])
        || is_among(
            "event_",
            &[
                "replay",
                "frame_dropped",
                "refused",
                "unmapped",
                "host_error",
            ],
        )
        || groups.iter().any(|group| name.starts_with(group))
        || name.strip_prefix("peer").is_some_and(is_of_a_peer)
}
