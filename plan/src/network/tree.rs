//! A tree for collectives, laid along the routes to its root.

use std::cmp::Reverse;

use super::Network;
use super::wiring::Wiring;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub root: usize,
    /// In rising order. Other hosts may be in the tree too, where branches meet.
    pub members: Vec<usize>,
    /// For each node, in the order in which operands are combined: the lowest branch first, since
    /// it answers first.
    pub children: Vec<Vec<usize>>,
}

impl Tree {
    /// No node gets more than `most_children`, which is at least 2.
    pub fn new(network: &Network, root: usize, members: Vec<usize>, most_children: usize) -> Self {
        let wiring: Wiring = Wiring::new(network, &network.dead);
        let step = |&node: &usize| Some(network.routes.step(&wiring, node, root)?.1);
        let mut children: Vec<Vec<usize>> = vec![Vec::new(); network.nodes];
        let mut is_joined: Vec<bool> = vec![false; network.nodes];
        for &member in &members {
            // A switch has no number that packets can be sent to.
            let mut hosts =
                std::iter::successors(Some(member), step).filter(|&node| node < network.hosts);
            let mut child: usize = hosts.next().unwrap_or(member);
            for parent in hosts {
                if std::mem::replace(&mut is_joined[child], true) {
                    break;
                }
                children[parent].push(child);
                child = parent;
            }
        }
        let mut tree: Tree = Tree {
            root,
            members,
            children,
        };
        tree.shape(root, most_children);
        tree
    }

    /// Leaves out nodes that would only pass packets on, and hangs surplus children under their
    /// siblings.
    fn shape(&mut self, node: usize, most_children: usize) {
        let mut children: Vec<usize> = std::mem::take(&mut self.children[node]);
        for child in &mut children {
            while !self.is_member(*child) && self.children[*child].len() == 1 {
                *child = self.children[*child].remove(0);
            }
        }
        children.sort_unstable();
        let groups: usize = children.len().min(most_children);
        let border = |group: usize| group * children.len() / groups;
        for group in 0..groups {
            let mut siblings: Vec<usize> = children[border(group)..border(group + 1)].to_vec();
            siblings.sort_by_cached_key(|&sibling| Reverse(self.height(sibling)));
            self.children[siblings[0]].extend(&siblings[1..]);
            self.shape(siblings[0], most_children);
            self.children[node].push(siblings[0]);
        }
        let mut kept: Vec<usize> = self.children[node].clone();
        kept.sort_by_cached_key(|&child| self.height(child));
        self.children[node] = kept;
    }

    pub fn is_member(&self, node: usize) -> bool {
        self.members.binary_search(&node).is_ok()
    }

    fn height(&self, node: usize) -> usize {
        let heights = self.children[node]
            .iter()
            .map(|&child| 1 + self.height(child));
        heights.max().unwrap_or(0)
    }

    /// Edges from the root to the furthest member.
    pub fn depth(&self) -> usize {
        self.height(self.root)
    }
}

impl Network {
    /// Those of `members` that have the least distance to all the others.
    pub(crate) fn centres(&self, members: &[usize]) -> Vec<usize> {
        let wiring: Wiring = Wiring::new(self, &self.dead);
        let remoteness = |&member: &usize| -> usize {
            let reached = wiring.reach(member).into_iter();
            let others = reached.filter(|(node, _)| members.binary_search(node).is_ok());
            others.map(|(_, distance)| distance).sum()
        };
        let sums: Vec<usize> = members.iter().map(remoteness).collect();
        let least: Option<&usize> = sums.iter().min();
        let central = members
            .iter()
            .zip(&sums)
            .filter(|(_, sum)| Some(*sum) == least);
        central.map(|(&member, _)| member).collect()
    }
}
