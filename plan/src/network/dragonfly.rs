//! Two levels of full graph, as between POWER7 hubs: a cable between every two nodes of a group,
//! and one between every two groups.

use std::fmt;

use super::{Cable, End, Hop, Ports, Routes};

/// A node's number is its place in its group + `group_size` · its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dragonfly {
    pub group_size: usize,
    pub groups: usize,
}

/// Where `other` comes when all but `own` are counted.
fn rank_among_others(own: usize, other: usize) -> usize {
    other - usize::from(other > own)
}

impl Dragonfly {
    pub fn nodes(&self) -> usize {
        self.group_size * self.groups
    }

    /// The end at `node` of its cable to `peer` of the same group. These take the lowest ports.
    fn local_end(&self, node: usize, peer: usize) -> End {
        (
            node,
            rank_among_others(node % self.group_size, peer % self.group_size),
        )
    }

    /// The end in `group` of its cable to `other`. Each node serves an even share of consecutive
    /// groups, which keeps the runs in a route table long.
    fn global_end(&self, group: usize, other: usize) -> End {
        let (rank, cables): (usize, usize) = (rank_among_others(group, other), self.groups - 1);
        let place: usize = rank * self.group_size / cables;
        let first_served: usize = (place * cables).div_ceil(self.group_size);
        let port: usize = self.group_size - 1 + rank - first_served;
        (group * self.group_size + place, port)
    }

    pub(super) fn cables(&self) -> Vec<Cable> {
        let pairs =
            |count: usize| (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)));
        let local = (0..self.nodes())
            .step_by(self.group_size)
            .flat_map(|first| {
                pairs(self.group_size).map(move |(a, b)| Cable {
                    a: self.local_end(first + a, first + b),
                    b: self.local_end(first + b, first + a),
                })
            });
        let global = pairs(self.groups).map(|(a, b)| Cable {
            a: self.global_end(a, b),
            b: self.global_end(b, a),
        });
        local.chain(global).collect()
    }

    /// Direct routes: to the node with the right global cable, across it, and to the destination.
    /// `None` if they need a second virtual channel, for the first of these hops, and there is none.
    pub(super) fn routes(&self, vcs: usize) -> Option<Routes> {
        let can_deadlock: bool = self.groups > 2 && self.group_size > 1;
        let hop = |node: usize, destination: usize| {
            let (group, goal): (usize, usize) =
                (node / self.group_size, destination / self.group_size);
            let local = |peer: usize, vc: usize| {
                let port: usize = self.local_end(node, peer).1;
                (peer != node).then_some(Hop { port, vc })
            };
            if group == goal {
                return local(destination, 0);
            }
            let (gateway, port): End = self.global_end(group, goal);
            local(gateway, usize::from(can_deadlock)).or(Some(Hop { port, vc: 0 }))
        };
        (vcs > 1 || !can_deadlock).then(|| Routes::from_fn(self.nodes(), self.nodes(), hop))
    }

    /// Indirect routes go through a third group: by one of the source's own cables between groups, or
    /// by those of another node in its group. From that group on, they are direct.
    pub(super) fn add_indirect(&self, routes: &mut Routes) {
        for (node, destination) in
            (0..self.nodes()).flat_map(|a| (0..self.nodes()).map(move |b| (a, b)))
        {
            let (group, goal): (usize, usize) =
                (node / self.group_size, destination / self.group_size);
            if group == goal {
                continue;
            }
            let gateway: usize = self.global_end(group, goal).0;
            let thirds = (0..self.groups).filter(|&third| third != group && third != goal);
            let way_out = |(holder, port): End| match holder {
                _ if holder == node => Some(port),
                // From there, the direct route would lead straight back.
                _ if gateway == node => None,
                _ if holder == gateway => None,
                _ => Some(self.local_end(node, holder).1),
            };
            let ports = thirds.filter_map(|third| way_out(self.global_end(group, third)));
            routes.set_detours(
                node,
                destination,
                ports.fold(0, |all, port| all | 1 << port),
            );
        }
    }

    /// Only a packet that has strayed within its group may stray again, and only out of it.
    pub(super) fn detours_after(&self, port: usize, was_detour: bool) -> Ports {
        let local_ports: usize = self.group_size - 1;
        if was_detour && port < local_ports {
            Ports::MAX.unbounded_shl(local_ports as u32)
        } else {
            0
        }
    }
}

impl fmt::Display for Dragonfly {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "dragonfly, {} groups of {}",
            self.groups, self.group_size
        )
    }
}
