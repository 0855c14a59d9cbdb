//! Two levels of full graph, as between POWER7 hubs: a cable between every two nodes of a group,
//! and one between every two groups.

use std::fmt;

use super::{Cable, End, Hop, Routes};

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
