//! Balanced, deadlock-free routes for any connected graph.
//!
//! Nodes are ranked by their distance from a root, and a hop towards a lower rank goes up. Routes
//! that never turn from down to up cannot deadlock (up*/down* routing). Here a route may make that
//! turn, but moves to a lower virtual channel when it does. So a hop's channel is the number of
//! such turns still ahead, which depends on node and destination alone, as a table needs.
//!
//! Routes grow backwards from the destination, a hop at a time. No node is left out, even with one
//! channel: the root's shortest routes only go down, and every other node can go up.

use super::usage::follow;
use super::wiring::{Exit, Wiring};
use super::{CutOff, Hop, MAX_LINKS, Routes};

/// How often each destination's routes are laid. Later rounds see the load of all the others.
const ROUNDS: usize = 3;

/// Twice a hop's virtual channel, plus one if it goes up. It never rises along a route.
type Phase = usize;

/// Routes through each port of each node.
type Loads = Vec<[usize; MAX_LINKS]>;

pub(super) struct UpDown<'a> {
    wiring: &'a Wiring,
    ranks: Vec<usize>,
}

/// A node's way to one destination.
#[derive(Clone, Copy)]
struct Way {
    hops: usize,
    phase: Phase,
    /// The node that comes next.
    next: usize,
}

/// The shortest ways to one destination that the virtual channels allow, each in its lowest phase.
struct Tree {
    /// The nodes reached, nearest first.
    order: Vec<usize>,
    ways: Vec<Option<Way>>,
}

impl<'a> UpDown<'a> {
    /// The root is a host, since from there every shortest route of a Clos goes up and then down.
    pub fn new(wiring: &'a Wiring) -> Result<Self, CutOff> {
        let mut ranks: Vec<usize> = vec![usize::MAX; wiring.nodes()];
        for (rank, (node, _)) in wiring.reach(wiring.central_host()?).into_iter().enumerate() {
            ranks[node] = rank;
        }
        Ok(UpDown { wiring, ranks })
    }

    /// The virtual channels with which no host takes a detour.
    pub fn vcs_for_shortest(&self) -> usize {
        let hosts: usize = self.wiring.hosts;
        let ways = (0..hosts).flat_map(|to| self.tree(to, Phase::MAX).ways.into_iter().take(hosts));
        ways.flatten().map(|way| way.phase / 2).max().unwrap_or(0) + 1
    }

    pub fn routes(&self, vcs: usize) -> Routes {
        let (wiring, top): (&Wiring, Phase) = (self.wiring, 2 * vcs - 1);
        let mut routes: Routes = Routes::from_fn(wiring.nodes(), wiring.hosts, |_, _| None);
        let mut loads: Loads = vec![[0; MAX_LINKS]; wiring.nodes()];
        let trees: Vec<Tree> = (0..wiring.hosts).map(|to| self.tree(to, top)).collect();
        for _ in 0..ROUNDS {
            for (to, tree) in trees.iter().enumerate() {
                follow(wiring, &routes, to, |(node, port), flows| {
                    loads[node][port] -= flows
                });
                self.lay(tree, top, &loads, &mut routes);
                follow(wiring, &routes, to, |(node, port), flows| {
                    loads[node][port] += flows
                });
            }
        }
        routes
    }

    #[inline]
    fn goes_up(&self, node: usize, next: usize) -> usize {
        usize::from(self.ranks[next] < self.ranks[node])
    }

    /// The lowest phase for a hop from `node` to `next`, which goes on in phase `onward`.
    #[inline]
    fn phase(&self, node: usize, next: usize, onward: Phase) -> Phase {
        onward + (onward + self.goes_up(node, next)) % 2
    }

    fn tree(&self, destination: usize, top: Phase) -> Tree {
        let mut order: Vec<usize> = vec![destination];
        let mut ways: Vec<Option<Way>> = vec![None; self.wiring.nodes()];
        ways[destination] = Some(Way {
            hops: 0,
            phase: 0,
            next: destination,
        });
        let mut visited: usize = 0;
        while let Some(&next) = order.get(visited) {
            let onward: Way = ways[next].expect("it was reached");
            let hops: usize = onward.hops + 1;
            for &Exit { neighbour, .. } in &self.wiring.exits[next] {
                let phase: Phase = self.phase(neighbour, next, onward.phase);
                match ways[neighbour] {
                    None if phase <= top => order.push(neighbour),
                    Some(known) if known.hops == hops && phase < known.phase => {}
                    _ => continue,
                }
                ways[neighbour] = Some(Way { hops, phase, next });
            }
            visited += 1;
        }
        Tree { order, ways }
    }

    /// The highest phase that each node may take and still leave those behind it their way.
    fn ceilings(&self, tree: &Tree, top: Phase) -> Vec<Phase> {
        let mut ceilings: Vec<Phase> = vec![top; self.wiring.nodes()];
        for &node in tree.order[1..].iter().rev() {
            let next: usize = tree.ways[node].expect("it was reached").next;
            let highest: Phase = ceilings[node] - (ceilings[node] + self.goes_up(node, next)) % 2;
            ceilings[next] = ceilings[next].min(highest);
        }
        ceilings
    }

    /// Gives each node the least loaded of the routes that are as short as its way in `tree`.
    fn lay(&self, tree: &Tree, top: Phase, loads: &Loads, routes: &mut Routes) {
        let ceilings: Vec<Phase> = self.ceilings(tree, top);
        let hops = |node: usize| tree.ways[node].map(|way| way.hops);
        // The cost and the phase of each node's route. Squares make one busy link cost more than
        // two that are half as busy.
        let mut chosen: Vec<(u64, Phase)> = vec![(0, 0); self.wiring.nodes()];
        for &node in &tree.order[1..] {
            let nearer: Option<usize> = hops(node).map(|hops| hops - 1);
            let mut best: (u64, Phase, usize) = (u64::MAX, 0, 0);
            for &Exit { port, neighbour } in &self.wiring.exits[node] {
                if hops(neighbour) != nearer {
                    continue;
                }
                let (cost, onward): (u64, Phase) = chosen[neighbour];
                let phase: Phase = self.phase(node, neighbour, onward);
                if phase <= ceilings[node] {
                    best = best.min((cost + (loads[node][port] as u64).pow(2), phase, port));
                }
            }
            let (cost, phase, port): (u64, Phase, usize) = best;
            chosen[node] = (cost, phase);
            routes.set(
                node,
                tree.order[0],
                Some(Hop {
                    port,
                    vc: phase / 2,
                }),
            );
        }
    }
}
