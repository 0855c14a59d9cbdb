//! The working cables, looked up by node and port.

use super::{CutOff, End, MAX_LINKS, Network};

/// One direction of a cable.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub port: usize,
    pub neighbour: usize,
}

pub(super) struct Wiring {
    pub hosts: usize,
    /// For each node.
    pub exits: Vec<Vec<Exit>>,
    far_ends: Vec<[Option<(u16, u8)>; MAX_LINKS]>,
}

impl Wiring {
    pub fn new(network: &Network, dead: &[usize]) -> Self {
        let mut wiring: Wiring = Wiring {
            hosts: network.hosts,
            exits: vec![Vec::new(); network.nodes],
            far_ends: vec![[None; MAX_LINKS]; network.nodes],
        };
        let cables = network.cables.iter().enumerate();
        for (_, cable) in cables.filter(|(number, _)| !dead.contains(number)) {
            for ((node, port), (neighbour, far_port)) in [(cable.a, cable.b), (cable.b, cable.a)] {
                wiring.exits[node].push(Exit { port, neighbour });
                wiring.far_ends[node][port] = Some((neighbour as u16, far_port as u8));
            }
        }
        wiring
    }

    pub fn nodes(&self) -> usize {
        self.exits.len()
    }

    pub fn far_end(&self, (node, port): End) -> Option<End> {
        (*self.far_ends[node].get(port)?).map(|(node, port)| (node.into(), port.into()))
    }

    pub fn neighbour(&self, end: End) -> Option<usize> {
        Some(self.far_end(end)?.0)
    }

    /// Each node that `start` reaches, with its distance, nearest first.
    pub fn reach(&self, start: usize) -> Vec<(usize, usize)> {
        let mut seen: Vec<bool> = vec![false; self.nodes()];
        let mut reached: Vec<(usize, usize)> = vec![(start, 0)];
        seen[start] = true;
        let mut visited: usize = 0;
        while let Some(&(node, distance)) = reached.get(visited) {
            for exit in &self.exits[node] {
                if !std::mem::replace(&mut seen[exit.neighbour], true) {
                    reached.push((exit.neighbour, distance + 1));
                }
            }
            visited += 1;
        }
        reached
    }

    /// The host with the least distance to all others, provided that it reaches every host.
    pub fn central_host(&self) -> Result<usize, CutOff> {
        let remoteness = |&host: &usize| {
            let (mut missed, mut distances): (usize, usize) = (self.hosts, 0);
            for (node, distance) in self.reach(host) {
                missed -= usize::from(node < self.hosts);
                distances += distance;
            }
            (missed, distances)
        };
        let centre: usize = (0..self.hosts).min_by_key(remoteness).unwrap_or(0);
        let reached: Vec<(usize, usize)> = self.reach(centre);
        let is_missed = |&host: &usize| reached.iter().all(|&(node, _)| node != host);
        let nodes: Vec<usize> = (0..self.hosts).filter(is_missed).collect();
        if nodes.is_empty() {
            Ok(centre)
        } else {
            Err(CutOff { nodes })
        }
    }
}
