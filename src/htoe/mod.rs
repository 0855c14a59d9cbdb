//! From the settings of remote memory to its circuit's shape, and the files that go with it.

mod check;
mod dissector;

use linkloom_cores::htoe::tables::{TableWrite, export_entry, mac_entry, window_entry};
use linkloom_cores::htoe::{Carrier, HostSide, Shape, Timeouts};
use linkloom_plan::htoe::{EthernetSide, Host, HtoeSettings, Map, MemorySettings};
use linkloom_plan::{Core, Design};

use crate::circuit::node_shape;
pub use check::{HtoeReport, WithMemory};
pub use dissector::dissector;

/// The table writes that give `node` its part of a map. `link` is its link to another node.
fn map_writes(map: &Map, node: usize, link: impl Fn(usize) -> Option<usize>) -> Vec<TableWrite> {
    let windows = map.windows_of(node).enumerate().flat_map(|(slot, window)| {
        let link: usize = link(window.target()).expect("the plan has checked each window's target");
        window_entry(slot, window.local, window.size, link, window.remote())
    });
    let exports = map.exports_of(node).enumerate().flat_map(|(slot, export)| {
        let links: u64 = (export.to.iter().filter_map(|&peer| link(peer)))
            .fold(0, |links, link| links | 1 << link);
        export_entry(slot, export.base, export.size, links, export.read_only)
    });
    windows.chain(exports).collect()
}

fn adapter_map_writes(htoe: &HtoeSettings, map: &Map, node: usize) -> Vec<TableWrite> {
    map_writes(map, node, |to| (to != node).then(|| htoe.link(node, to)))
}

/// For each node, the `(address, data)` pairs that give running adapters a map.
pub fn table_writes(htoe: &HtoeSettings, map: &Map) -> Vec<Vec<(usize, u32)>> {
    let of = |node: usize| adapter_map_writes(htoe, map, node).into_iter();
    (0..htoe.nodes())
        .map(|node| of(node).map(|write| (write.address, write.data)).collect())
        .collect()
}

fn shape(
    memory: &MemorySettings,
    peers: usize,
    carrier: Carrier,
    has_registers: bool,
    tables: Vec<Vec<TableWrite>>,
) -> Shape {
    Shape {
        peers,
        buffers: memory.buffers,
        windows: memory.window_slots,
        exports: memory.export_slots,
        timeouts: Timeouts {
            retry: memory.cycles(memory.retry_us),
            frame_life: memory.cycles(memory.frame_life_us),
            dead: memory.cycles(memory.dead_us),
        },
        carrier,
        has_registers,
        host: match memory.host {
            Host::HyperTransport => HostSide::HyperTransport,
            Host::Axi => HostSide::Axi {
                id_bits: memory.id_bits,
            },
        },
        tables,
    }
}

pub fn adapter_shape(htoe: &HtoeSettings, has_registers: bool) -> Shape {
    let ethertype: u16 = htoe.ethertype;
    let carrier: Carrier = match htoe.ethernet {
        EthernetSide::Stream => Carrier::Stream { ethertype },
        EthernetSide::Xgmii => Carrier::Xgmii { ethertype },
    };
    let tables_of = |node: usize| {
        let macs = htoe.macs.iter().enumerate().flat_map(|(other, mac)| {
            mac_entry(
                (other != node).then(|| htoe.link(node, other)),
                mac.into_array(),
            )
        });
        macs.chain(adapter_map_writes(htoe, &htoe.memory.map, node))
            .collect()
    };
    shape(
        &htoe.memory,
        htoe.peers,
        carrier,
        has_registers,
        (0..htoe.nodes()).map(tables_of).collect(),
    )
}

/// The shape of a design's remote memory, if it has any.
pub fn memory_shape(design: &Design) -> Option<Shape> {
    let (memory, has_registers) = (design.memory.as_ref()?, design.control.is_some());
    match &design.core {
        Core::Htoe { htoe, .. } => Some(adapter_shape(htoe, has_registers)),
        Core::Node { node, network, .. } => {
            let carrier: Carrier = Carrier::Endpoint {
                stream: node_shape(node, network).packet().stream(),
                mtu: node.mtu,
            };
            let tables = (0..network.nodes).map(|node| map_writes(&memory.map, node, Some));
            Some(shape(
                memory,
                network.hosts,
                carrier,
                has_registers,
                tables.collect(),
            ))
        }
        _ => None,
    }
}
