//! Remote memory: the `[memory]` section, and the `[htoe]` section of the Ethernet adapter.

mod exercise;
mod map;
mod memory;

use std::fmt;

use macaddr::MacAddr6;
use serde::{Serialize, Serializer};

use crate::expect::{Checked, Refusal, text, whole, word};
use crate::problem::quote;
use crate::raw::Value;
use crate::reader::Reader;
pub use exercise::{Exercise, Mishap, MishapKind, SwitchSettings, Workload};
pub use map::{Export, Map, NODE_SPACE_BITS, Window};
use memory::MemoryContext;
pub(crate) use memory::is_memory_port;
pub use memory::{Host, MAX_PEERS, MemorySettings};

pub const CLOCK_MHZ: f64 = 156.25;

/// Set aside by the IEEE for local experiments.
const DEFAULT_ETHERTYPE: u16 = 0x88b5;

/// Smaller numbers in that field are lengths.
const FIRST_ETHERTYPE: u16 = 0x0600;

/// A locally administered address, which ends in the node's number.
const DEFAULT_MAC: [u8; 5] = [0x02, 0x4c, 0x4c, 0x00, 0x00];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EthernetSide {
    Stream,
    Xgmii,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HtoeSettings {
    /// Virtual links in each adapter.
    pub peers: usize,
    pub ethernet: EthernetSide,
    pub ethertype: u16,
    /// One for each node.
    #[serde(serialize_with = "as_text")]
    pub macs: Vec<MacAddr6>,
    #[serde(skip)]
    pub memory: MemorySettings,
}

fn as_text<S: Serializer>(macs: &[MacAddr6], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(macs.iter().map(MacAddr6::to_string))
}

impl HtoeSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let peers: Option<usize> = reader.get("htoe.peers", whole(1..=MAX_PEERS));
        let nodes: Option<usize> = reader.get("htoe.nodes", whole(2..=MAX_PEERS + 1));
        let mut seen: Vec<MacAddr6> = Vec::new();
        let macs: Option<Vec<MacAddr6>> =
            reader.get_each("htoe.macs", |value| mac(value, &mut seen));
        let nodes: Option<usize> =
            nodes.or(macs.as_ref().map(|macs| macs.len().clamp(2, MAX_PEERS + 1)));
        let peers: usize = peers.unwrap_or(nodes.map_or(4, |nodes| (nodes - 1).max(4)));
        let nodes: usize = nodes.unwrap_or(peers + 1);
        for key in ["htoe.nodes", "htoe.macs"] {
            reader.refuse_if(
                nodes > peers + 1,
                key,
                &format!("makes {nodes} nodes, and each has links to only {peers} others"),
                &format!("write `peers = {}` in `[htoe]`", nodes - 1),
            );
        }
        let macs: Option<Vec<MacAddr6>> = macs.filter(|macs| {
            reader.refuse_if(
                macs.len() != nodes,
                "htoe.macs",
                &format!("has {} addresses for {nodes} nodes", macs.len()),
                "list one for each node, in order",
            );
            macs.len() == nodes
        });
        let default_mac = |node: usize| -> MacAddr6 {
            let [a, b, c, d, e] = DEFAULT_MAC;
            MacAddr6::new(a, b, c, d, e, node as u8)
        };
        let sides = [
            ("stream", EthernetSide::Stream),
            ("xgmii", EthernetSide::Xgmii),
        ];
        let is_counted: bool =
            (["htoe.peers", "htoe.nodes", "htoe.macs"].iter()).all(|key| !reader.was_refused(key));
        let context: MemoryContext = MemoryContext {
            nodes: if is_counted { nodes } else { MAX_PEERS + 1 },
            peers,
            cycles_a_word: 1,
            clock_mhz: CLOCK_MHZ,
            reaches_itself: false,
        };
        HtoeSettings {
            peers,
            ethernet: (reader.get("htoe.ethernet", word(&sides))).unwrap_or(EthernetSide::Stream),
            ethertype: (reader.get("htoe.ethertype", whole(FIRST_ETHERTYPE..=u16::MAX)))
                .unwrap_or(DEFAULT_ETHERTYPE),
            macs: macs.unwrap_or_else(|| (0..nodes).map(default_mac).collect()),
            memory: MemorySettings::read(reader, context),
        }
    }

    pub fn nodes(&self) -> usize {
        self.macs.len()
    }

    /// Link `n` leads to node `n`. A node needs no link to itself, so that one leads to the node
    /// whose number is past the last link's.
    pub fn link(&self, from: usize, to: usize) -> usize {
        if to == self.peers { from } else { to }
    }
}

fn mac(value: &Value, seen: &mut Vec<MacAddr6>) -> Checked<MacAddr6> {
    let written: &str = text(value)?;
    let refuse =
        |why: &str, mend: &str| Refusal::new(format!("has {}, {why}", quote(written)), mend);
    let mac: MacAddr6 = (written.parse()).map_err(|_| {
        refuse(
            "which is no MAC address",
            "write one like \"02:4c:4c:00:00:01\"",
        )
    })?;
    if mac.is_multicast() || mac.is_nil() {
        return Err(refuse(
            "which is no station's address",
            "start with an even byte, such as 02",
        ));
    }
    if seen.contains(&mac) {
        return Err(refuse("twice", "give each node its own"));
    }
    seen.push(mac);
    Ok(mac)
}

impl fmt::Display for HtoeSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let side: &str = match self.ethernet {
            EthernetSide::Stream => "stream",
            EthernetSide::Xgmii => "xgmii",
        };
        write!(
            f,
            "peers = {}, nodes = {}, ethernet = {side}, {}",
            self.peers,
            self.nodes(),
            self.memory
        )
    }
}

pub(crate) fn is_port(name: &str) -> bool {
    let groups: [&str; 4] = ["s_axis_t", "m_axis_t", "xgmii_tx", "xgmii_rx"];
    name == "node_id" || is_memory_port(name) || groups.iter().any(|group| name.starts_with(group))
}
