//! What a core's registers, and the ways to them, are built with.

use linkloom_registers::{
    Map, adaptive, class, descriptor, frames, link, mailbox, node, route, routing, time, traffic,
    tree, tree_edge,
};

use super::Tuning;
use crate::htoe::MemoryBlocks;

/// A processor's bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BusKind {
    Axi4Lite,
    Plb34,
    Plb46,
}

/// In the order of `node::CORE_NAMES`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoreKind {
    Node,
    Aurora,
    Bert,
    Htoe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ControlShape {
    pub core: CoreKind,
    pub links: usize,
    /// Of a node's number: none for the other cores.
    pub node_bits: usize,
    pub design_hash: u32,
    pub clock_khz: u32,
    /// Cycles in each of the UART's bits, if there is one.
    pub uart_divisor: Option<usize>,
    pub bus: Option<BusKind>,
    /// The bus is not on the core's clock. A PLB never is.
    pub has_bus_clock: bool,
    /// In bytes, if the processor sends and receives frames.
    pub longest_frame: Option<usize>,
    pub tester: bool,
    pub traffic: bool,
    /// The transceivers' pre-emphasis can change while they run.
    pub tuning: bool,
    /// Of the collectives.
    pub trees: usize,
    pub global_counter: bool,
    /// The node carries no frames until it is given a number.
    pub awaits_number: bool,
    pub is_adaptive: bool,
    /// Traffic classes: none if there is only one.
    pub classes: usize,
    /// Remote memory's blocks, if it has that.
    pub memory: Option<MemoryBlocks>,
}

impl ControlShape {
    /// A processor's way to other nodes.
    pub fn has_mailbox(&self) -> bool {
        self.bus.is_some() && self.mail_links() > 0
    }

    pub fn has_frames(&self) -> bool {
        self.longest_frame.is_some()
    }

    /// Only a node's links carry mail.
    pub fn mail_links(&self) -> usize {
        if self.core == CoreKind::Node {
            self.links
        } else {
            0
        }
    }

    pub fn tuning_ports(&self) -> Vec<Tuning> {
        let count: usize = if self.tuning { self.links } else { 0 };
        (0..count).map(|_| Tuning::default()).collect()
    }

    pub fn map(&self) -> Map {
        let is_node: bool = self.core == CoreKind::Node;
        let mut map: Map = vec![
            node::BLOCK.times(1),
            link::BLOCK.times(self.links),
            adaptive::BLOCK.times(self.is_adaptive.into()),
            class::BLOCK.times(self.classes),
            routing::BLOCK.times(is_node.into()),
            route::BLOCK.times(usize::from(is_node) << self.node_bits),
            traffic::BLOCK.times(self.traffic.into()),
            descriptor::BLOCK.times(usize::from(self.traffic) * descriptor::COUNT),
            frames::BLOCK.times(self.has_frames().into()),
            mailbox::BLOCK.times(self.has_mailbox().into()),
            tree_edge::BLOCK.times(self.trees * tree_edge::EDGES),
            tree::BLOCK.times(self.trees),
            time::BLOCK.times(self.global_counter.into()),
        ];
        map.extend(self.memory.iter().flat_map(|blocks| blocks.map()));
        map.retain(|placed| placed.count > 0);
        map.sort_by_key(|placed| placed.block.base);
        map
    }
}
