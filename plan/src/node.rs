//! The cluster node: its keys in `[router]`, `[link]`, `[network]` and `[endpoint]`.

use std::fmt;

use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use serde::Serialize;

use crate::classes::Classes;
use crate::collectives::CollectiveSettings;
use crate::counter::CounterSettings;
use crate::expect::{Checked, Refusal, as_whole, flag, text, whole, word};
use crate::link::LaneSettings;
use crate::network::{Cable, Hop, MAX_LINKS, MAX_VCS, Network, read_network};
use crate::raw::Value;
use crate::reader::Reader;

pub(crate) static DIGEST: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// A status has three bits to name one.
const MAX_CHANNELS: usize = 8;

/// How an unordered frame picks among equally good detours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    RoundRobin,
    Random,
}

/// What every node of a cluster is built with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct NodeSettings {
    #[serde(flatten)]
    pub lane: LaneSettings,
    /// Spare links are built too.
    pub links: usize,
    /// Those that the routes use, in each class.
    pub vcs: usize,
    /// With adaptive routing only.
    pub detours: Option<Choice>,
    pub classes: Classes,
    /// The least number of words in each queue. The circuit rounds it up.
    pub buffer: Option<usize>,
    /// The most payload bytes in a packet: a whole number of words.
    pub mtu: usize,
    pub endpoints: usize,
    /// A processor has one more endpoint, after those.
    pub processor_endpoint: bool,
    /// Remote memory has another.
    pub memory_endpoint: bool,
    /// Whether the endpoints run on a clock of the user's.
    pub user_clock: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collectives: Option<CollectiveSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub global_counter: Option<CounterSettings>,
}

impl NodeSettings {
    /// The node, and its routed network unless a problem was reported.
    pub(crate) fn read(reader: &mut Reader) -> (Self, Option<Network>) {
        let lane: LaneSettings = LaneSettings::read(reader);
        let bytes: Option<usize> = (!reader.was_refused("link.bytes")).then_some(lane.bytes);
        read_fixed_keys(reader, bytes);
        let links: usize = reader
            .get("router.ports", whole(1..=MAX_LINKS))
            .unwrap_or(8);
        let vcs: Option<usize> = reader.get("router.vcs", whole(1..=MAX_VCS));
        let detours: Option<Choice> = read_detours(reader);
        let mut routed: Option<(Network, usize)> =
            read_network(reader, links, vcs, detours.is_some());
        let classes: Classes = Classes::read(reader);
        let mtu: usize =
            (reader.get("network.mtu", |value| mtu(value, lane.bytes))).unwrap_or(1024);
        let node: NodeSettings = NodeSettings {
            lane,
            links,
            vcs: routed.as_ref().map_or(1, |&(_, vcs)| vcs),
            detours,
            classes,
            buffer: reader.get("router.buffer", whole(2..=16384)),
            mtu,
            endpoints: reader
                .get("endpoint.count", whole(1..=4))
                .unwrap_or(classes.count()),
            processor_endpoint: false,
            memory_endpoint: false,
            user_clock: reader.get("endpoint.user_clock", flag).unwrap_or(false),
            collectives: CollectiveSettings::read(reader, mtu, routed.as_mut().map(|it| &mut it.0)),
            global_counter: CounterSettings::read(
                reader,
                &lane,
                routed.as_ref().map(|it| it.0.hosts),
            ),
        };
        reader.refuse_if(
            node.endpoints < classes.count(),
            "endpoint.count",
            "is less than the number of classes, each of which needs an endpoint",
            "remove it",
        );
        let reason: String = format!(
            "needs {} virtual channels, {} for each class, and a link has at most {MAX_CHANNELS}",
            node.channels(),
            node.channels() / classes.count()
        );
        reader.refuse_if(
            node.channels() > MAX_CHANNELS,
            "classes.weights",
            &reason,
            "list fewer classes, or lower `router.vcs`",
        );
        (node, routed.map(|(network, _)| network))
    }

    pub fn all_endpoints(&self) -> usize {
        self.endpoints + usize::from(self.processor_endpoint) + usize::from(self.memory_endpoint)
    }

    /// All the virtual channels of a link.
    pub fn channels(&self) -> usize {
        self.classes.count() * (self.vcs + usize::from(self.detours.is_some()))
    }

    /// A digest of all that the two ends of a cable must agree on. That includes the routes,
    /// since the proof says nothing about a mixture of two sets of tables.
    pub fn design_hash(&self, network: &Network) -> u32 {
        let mut digest: Digest<u32> = DIGEST.digest();
        let mut add = |numbers: &[usize]| {
            for &number in numbers {
                digest.update(&(number as u16).to_le_bytes());
            }
        };
        add(&[self.lane.bytes, self.vcs, self.channels(), self.mtu]);
        add(&[self.endpoints, self.all_endpoints(), self.classes.count()]);

        if self.memory_endpoint {
            add(&[self.processor_endpoint.into()]);
        }
        add(&[network.nodes, network.hosts, network.cables.len()]);
        for Cable { a, b } in &network.cables {
            add(&[a.0, a.1, b.0, b.1]);
        }
        for destination in 0..network.hosts {
            for node in 0..network.nodes {
                let hop: Option<Hop> = network.routes.hop(node, destination);
                add(&[hop.map_or(0, |hop| 1 + hop.port * MAX_VCS + hop.vc)]);
            }
        }
        if let Some(counter) = self.global_counter {
            add(&[usize::MAX, counter.master]);
        }
        for tree in &network.trees {
            add(&[self.collectives.map_or(0, |it| it.bytes), tree.root]);
            add(&tree.members);
            for children in &tree.children {
                add(&[children.len()]);
                add(children);
            }
        }
        digest.finalize()
    }
}

fn read_detours(reader: &mut Reader) -> Option<Choice> {
    let routings = [("ordered", false), ("adaptive", true)];
    let is_adaptive: bool = reader
        .get("network.routing", word(&routings))
        .unwrap_or(false);
    let choices = [
        ("round-robin", Choice::RoundRobin),
        ("random", Choice::Random),
    ];
    let choice: Option<Choice> = reader.get("network.detours", word(&choices));
    reader.refuse_if(
        !is_adaptive && !reader.was_refused("network.routing"),
        "network.detours",
        "is only for adaptive routing",
        "remove it, or write `routing = \"adaptive\"`",
    );
    is_adaptive.then(|| choice.unwrap_or(Choice::RoundRobin))
}

fn mtu(value: &Value, word_bytes: usize) -> Checked<usize> {
    let mtu: usize = whole(16..=8192)(value)?;
    if !mtu.is_multiple_of(word_bytes) {
        return Err(Refusal::new(
            format!("must be a multiple of `link.bytes`, which is {word_bytes}"),
            format!("write {}", mtu.next_multiple_of(word_bytes)),
        ));
    }
    Ok(mtu)
}

/// Keys that a node is built with one value of. `bytes` is `None` if it was itself refused.
fn read_fixed_keys(reader: &mut Reader, bytes: Option<usize>) {
    let mut only = |key: &'static str, built: &str, fits: &dyn Fn(&Value) -> bool| {
        reader.get(key, |value| {
            fits(value).then_some(()).ok_or_else(|| {
                let reason: String =
                    format!("is {}, which is not built for a node", value.describe());
                Refusal::new(reason, format!("remove it, or write {built}"))
            })
        });
    };
    let is_word =
        |value: &Value, word: &str| text(value).is_ok_and(|it| it.eq_ignore_ascii_case(word));
    only("link.lanes", "1", &|value| as_whole(value) == Some(1));
    only("link.mode", "\"framing\"", &|value| {
        is_word(value, "framing")
    });

    only("router.keep", "true", &|value| {
        flag(value).is_ok_and(|keep| keep)
    });
    let width: usize = 8 * bytes.unwrap_or(0);
    let built: String = format!("{width}: a node's width follows `link.bytes`");
    only("router.width", &built, &|value| {
        bytes.is_none() || as_whole(value) == Some(width)
    });
}

impl fmt::Display for NodeSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "links = {}, bytes = {}, vcs = {}, mtu = {}, endpoints = {}, user_clock = {}",
            self.links, self.lane.bytes, self.vcs, self.mtu, self.endpoints, self.user_clock
        )?;
        if let Some(CounterSettings { master }) = self.global_counter {
            write!(f, ", counter_master = {master}")?;
        }
        if let Some(CollectiveSettings { trees, bytes }) = self.collectives {
            write!(f, ", trees = {trees} of {bytes} bytes")?;
        }
        if self.classes.count() > 1 {
            write!(f, ", classes = {}", self.classes.count())?;
        }
        self.detours
            .map_or(Ok(()), |_| f.write_str(", routing = adaptive"))
    }
}

/// Whether a node of any size has a port called `name`.
pub(crate) fn is_port(name: &str) -> bool {
    const SINGLE: [&str; 19] = [
        "route_detours",
        "route_restore",
        "route_ready",
        "node_id",
        "user_clk",
        "user_rst",
        "link_up",
        "link_replay",
        "link_status",
        "link_peer_node",
        "link_peer_port",
        "loss_count",
        "drop_count",
        "reroute",
        "route_write",
        "route_dest",
        "route_port",
        "route_vc",
        "phy_fault",
    ];
    const GROUPS: [&str; 5] = ["s_axis_t", "m_axis_t", "phy_tx_", "phy_rx_", "wait_"];
    let unnumbered: String = name.replace(|digit: char| digit.is_ascii_digit(), "");
    unnumbered
        .get(1..)
        .is_some_and(|it| it.starts_with("_collective_t"))
        || ["global_count", "global_valid"].contains(&name)
        || SINGLE.contains(&unnumbered.as_str())
        || GROUPS.iter().any(|group| unnumbered.starts_with(group))
}
