//! Proves that routes deliver every packet and cannot deadlock.
//!
//! A packet that holds one channel and asks for the next makes the first depend on the second.
//! If no dependencies form a cycle there is no deadlock (Dally and Seitz). A route that loops is
//! such a cycle too, so one that never meets a dead end must arrive.

use std::fmt;

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::detours::prove_arrival;
use super::wiring::Wiring;
use super::{Hop, MAX_LINKS, MAX_VCS, Network, Routes};

const CHANNELS_A_NODE: usize = MAX_LINKS * MAX_VCS;

/// A set of the channels that leave one node.
type ChannelSet = u128;
const _: () = assert!(CHANNELS_A_NODE <= ChannelSet::BITS as usize);

/// One virtual channel of the link that leaves `node` by `port`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    pub node: usize,
    pub port: usize,
    pub vc: usize,
}

/// Why routes will not do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Packets on each channel may wait for the next, and those on the last for the first.
    Cycle(Vec<Channel>),
    /// The entry is missing, or names a channel that does not exist.
    DeadEnd { node: usize, destination: usize },
    /// Detours can bring a packet back to this node.
    Circle { node: usize, destination: usize },
}

impl Channel {
    fn index(node: usize, hop: Hop) -> usize {
        node * CHANNELS_A_NODE + hop.port * MAX_VCS + hop.vc
    }

    fn at(index: usize) -> Self {
        Channel {
            node: index / CHANNELS_A_NODE,
            port: index / MAX_VCS % MAX_LINKS,
            vc: index % MAX_VCS,
        }
    }
}

/// Checks `routes` against the working cables of `network`.
pub fn prove(network: &Network, routes: &Routes) -> Result<(), Flaw> {
    let wiring: Wiring = Wiring::new(network, &network.dead);
    let graph: DiGraph<(), ()> = dependencies(&wiring, routes)?;
    // No channel depends on itself, since no cable joins a node to itself.
    let Some(knot) = kosaraju_scc(&graph).into_iter().find(|knot| knot.len() > 1) else {
        return if routes.has_detours() {
            prove_arrival(network, &wiring, routes)
        } else {
            Ok(())
        };
    };
    let leads_back = |channel: NodeIndex| graph.contains_edge(channel, knot[0]);
    let (_, cycle): (usize, Vec<NodeIndex>) =
        astar(&graph, knot[0], leads_back, |_| 1, |_| 0).expect("the knot is strongly connected");
    let channels = cycle.iter().map(|channel| Channel::at(channel.index()));
    Err(Flaw::Cycle(channels.collect()))
}

fn dependencies(wiring: &Wiring, routes: &Routes) -> Result<DiGraph<(), ()>, Flaw> {
    let mut known: Vec<ChannelSet> = vec![0; wiring.nodes() * CHANNELS_A_NODE];
    let mut edges: Vec<(u32, u32)> = Vec::new();
    for destination in 0..wiring.hosts {
        let step = |node: usize| {
            let step: Option<(Hop, usize)> = routes.step(wiring, node, destination);
            (step.filter(|(hop, _)| hop.vc < MAX_VCS)).ok_or(Flaw::DeadEnd { node, destination })
        };
        for node in 0..wiring.nodes() {
            let needs_route: bool = node < wiring.hosts && node != destination;
            if !needs_route && routes.hop(node, destination).is_none() {
                continue;
            }
            let (hop, next): (Hop, usize) = step(node)?;
            if next == destination && routes.hop(next, destination).is_none() {
                continue;
            }
            let held: usize = Channel::index(node, hop);
            let wanted: usize = Channel::index(next, step(next)?.0);
            let member: ChannelSet = 1 << (wanted % CHANNELS_A_NODE);
            if known[held] & member == 0 {
                known[held] |= member;
                edges.push((held as u32, wanted as u32));
            }
        }
    }
    Ok(DiGraph::from_edges(edges))
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Flaw::Cycle(channels) => {
                f.write_str("the routes can deadlock, as each of these waits for the next:")?;
                let mut closed = channels.iter().chain(channels.first());
                closed.try_for_each(|Channel { node, port, vc }| {
                    write!(f, "\n  node {node}, port {port}, virtual channel {vc}")
                })
            }
            Flaw::Circle { node, destination } => {
                write!(
                    f,
                    "detours to node {destination} can circle through node {node}"
                )
            }
            Flaw::DeadEnd { node, destination } => {
                write!(f, "node {node} has no working route to node {destination}")
            }
        }
    }
}

impl std::error::Error for Flaw {}
