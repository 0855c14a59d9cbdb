//! The links that an unordered packet may take in place of its route, and the proof that it arrives.
//!
//! Detours have a virtual channel of their own, and a packet never waits for it: it can always fall
//! back on its route, whose channels cannot deadlock (Duato). A packet starts only when the next
//! buffer can hold all of it, so no dependency reaches across a detour. What is left to prove is
//! that detours lead only to nodes with a route, and never round in a circle or straight back.

use super::wiring::Wiring;
use super::{End, Flaw, Hop, Network, Routes, Topology};

/// A bit for each port.
pub type Ports = u16;

/// A route table's entry has room for this many.
pub const MAX_ADAPTIVE_LINKS: usize = Ports::BITS as usize;

/// The bitstream holds every node's detours, which grow as the square of the nodes.
pub const MAX_ADAPTIVE_NODES: usize = 256;

impl Network {
    /// Whether detours are a dragonfly's indirect routes, which are longer than the direct ones.
    pub fn has_indirect_routes(&self) -> bool {
        matches!(self.topology, Topology::Dragonfly(_))
    }

    /// The ports that a packet may stray to after it came in by `port`, on a detour or not.
    pub fn detours_after(&self, port: usize, was_detour: bool) -> Ports {
        match &self.topology {
            Topology::Dragonfly(groups) => groups.detours_after(port, was_detour),
            _ => !(1 << port),
        }
    }
}

/// Adds a detour to every neighbour whose route is shorter than this node's.
pub(super) fn add_nearer(routes: &mut Routes, wiring: &Wiring) {
    for destination in 0..wiring.hosts {
        let length = |start: usize| {
            let onward = |&node: &usize| Some(routes.step(wiring, node, destination)?.1);
            let way = std::iter::successors(Some(start), onward).take(wiring.nodes());
            let (hops, end): (usize, usize) = way.enumerate().last()?;
            (end == destination).then_some(hops)
        };
        let lengths: Vec<Option<usize>> = (0..wiring.nodes()).map(length).collect();
        for (node, exits) in wiring.exits.iter().enumerate() {
            let is_nearer = |other: usize| {
                lengths[other]
                    .zip(lengths[node])
                    .is_some_and(|(a, b)| a < b)
            };
            let nearer = exits.iter().filter(|exit| is_nearer(exit.neighbour));
            routes.set_detours(
                node,
                destination,
                nearer.fold(0, |all, exit| all | 1 << exit.port),
            );
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    OnTheWay,
    Arrives,
}

/// Follows every way that a packet for one destination can go.
struct Walk<'a> {
    network: &'a Network,
    wiring: &'a Wiring,
    routes: &'a Routes,
    destination: usize,
    /// By node, port of arrival, and whether that was a detour.
    visits: Vec<[[Visit; 2]; MAX_ADAPTIVE_LINKS]>,
}

impl Walk<'_> {
    fn leave(&mut self, node: usize, came_by: Option<usize>, may_stray: Ports) -> Result<(), Flaw> {
        let destination: usize = self.destination;
        let dead_end: Flaw = Flaw::DeadEnd { node, destination };
        if node == destination {
            return Ok(());
        }
        let Hop { port: route, .. } = self.routes.hop(node, destination).ok_or(dead_end.clone())?;
        let detours: Ports = self.routes.detours(node, destination) & may_stray;
        let strays = (0..MAX_ADAPTIVE_LINKS).filter(|port| detours >> port & 1 == 1);
        for (port, is_detour) in strays.map(|port| (port, true)).chain([(route, false)]) {
            let far: Option<End> = self
                .wiring
                .far_end((node, port))
                .filter(|_| came_by != Some(port));
            self.arrive(far.ok_or(dead_end.clone())?, is_detour)?;
        }
        Ok(())
    }

    fn arrive(&mut self, (node, port): End, by_detour: bool) -> Result<(), Flaw> {
        let destination: usize = self.destination;
        match std::mem::replace(
            &mut self.visits[node][port][usize::from(by_detour)],
            Visit::OnTheWay,
        ) {
            Visit::OnTheWay => return Err(Flaw::Circle { node, destination }),
            Visit::NotYet => self.leave(
                node,
                Some(port),
                self.network.detours_after(port, by_detour),
            )?,
            Visit::Arrives => {}
        }
        self.visits[node][port][usize::from(by_detour)] = Visit::Arrives;
        Ok(())
    }
}

pub(super) fn prove_arrival(
    network: &Network,
    wiring: &Wiring,
    routes: &Routes,
) -> Result<(), Flaw> {
    (0..wiring.hosts).try_for_each(|destination| {
        let mut walk: Walk = Walk {
            network,
            wiring,
            routes,
            destination,
            visits: vec![[[Visit::NotYet; 2]; MAX_ADAPTIVE_LINKS]; wiring.nodes()],
        };
        (0..wiring.hosts).try_for_each(|source| walk.leave(source, None, Ports::MAX))
    })
}
