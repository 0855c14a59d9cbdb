//! Every node's route table.

use std::fmt;

use super::Ports;
use super::wiring::Wiring;

/// Where a node sends a packet next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub port: usize,
    pub vc: usize,
}

/// For each node and destination host, a hop. The port that a packet came in by plays no part.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Routes {
    nodes: usize,
    /// Port and virtual channel. A destination's entries are adjacent, as that is how routes are
    /// made and followed.
    hops: Vec<Option<(u8, u8)>>,
    /// In the same order, or empty.
    detours: Vec<Ports>,
}

impl Routes {
    /// Asks `hop(node, destination)` for every entry.
    pub fn from_fn(nodes: usize, hosts: usize, hop: impl Fn(usize, usize) -> Option<Hop>) -> Self {
        let mut routes: Routes = Routes {
            nodes,
            hops: vec![None; nodes * hosts],
            detours: Vec::new(),
        };
        for destination in 0..hosts {
            for node in 0..nodes {
                routes.set(node, destination, hop(node, destination));
            }
        }
        routes
    }

    /// `None` if the packet has arrived, or if the destination is cut off or is no host.
    #[inline]
    pub fn hop(&self, node: usize, destination: usize) -> Option<Hop> {
        assert!(node < self.nodes, "there is no node {node}");
        let (port, vc): (u8, u8) = (*self.hops.get(destination * self.nodes + node)?)?;
        Some(Hop {
            port: port.into(),
            vc: vc.into(),
        })
    }

    #[inline]
    pub(super) fn set(&mut self, node: usize, destination: usize, hop: Option<Hop>) {
        let narrow = |number: usize| u8::try_from(number).unwrap_or(u8::MAX);
        self.hops[destination * self.nodes + node] =
            hop.map(|hop| (narrow(hop.port), narrow(hop.vc)));
    }

    /// The ports that an unordered packet may take in place of its hop.
    pub fn detours(&self, node: usize, destination: usize) -> Ports {
        self.detours
            .get(destination * self.nodes + node)
            .copied()
            .unwrap_or(0)
    }

    pub fn set_detours(&mut self, node: usize, destination: usize, ports: Ports) {
        self.detours.resize(self.hops.len(), 0);
        self.detours[destination * self.nodes + node] = ports;
    }

    pub(super) fn has_detours(&self) -> bool {
        !self.detours.is_empty()
    }

    /// How many virtual channels the routes use.
    pub fn vcs(&self) -> usize {
        let highest: Option<u8> = self.hops.iter().flatten().map(|&(_, vc)| vc).max();
        usize::from(highest.unwrap_or(0)) + 1
    }

    /// The hop from `node`, and the node that it leads to.
    #[inline]
    pub(super) fn step(&self, wiring: &Wiring, node: usize, to: usize) -> Option<(Hop, usize)> {
        let hop: Hop = self.hop(node, to)?;
        Some((hop, wiring.neighbour((node, hop.port))?))
    }

    /// Puts spare virtual channels to use: each one in use is split by the port that the packet
    /// takes at the next node, so that fewer packets wait behind one bound elsewhere. Splitting a
    /// channel cannot close a cycle of dependencies.
    pub(super) fn spread(self, wiring: &Wiring, vcs: usize) -> Self {
        let used: usize = self.vcs();
        if used >= vcs {
            return self;
        }
        Routes::from_fn(self.nodes, wiring.hosts, |node, destination| {
            let (hop, next): (Hop, usize) = self.step(wiring, node, destination)?;
            let onward: usize = self.hop(next, destination).map_or(0, |hop| hop.port + 1);
            let copies: usize = (vcs - hop.vc).div_ceil(used);
            let vc: usize = hop.vc + used * (onward % copies);
            Some(Hop { vc, ..hop })
        })
    }
}

/// A million entries would drown any message.
impl fmt::Debug for Routes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Routes({} entries)", self.hops.len())
    }
}
