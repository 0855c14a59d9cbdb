//! How long the routes are, and how they load the cables.

use super::wiring::Wiring;
use super::{End, MAX_LINKS, Network, Routes};

/// What uniform traffic does on a set of routes.
#[derive(Clone, Debug, PartialEq)]
pub struct Usage {
    /// The hops of the longest route between hosts.
    pub diameter: usize,
    /// Over all pairs of different hosts.
    pub mean_hops: f64,
    /// For each cable, from `a` to `b` and back: its load in links' worth, when each host spreads
    /// one link's worth evenly over all hosts, itself included.
    pub loads: Vec<[f64; 2]>,
}

impl Usage {
    /// For routes that `prove` accepts.
    pub fn of(network: &Network, routes: &Routes) -> Self {
        let wiring: Wiring = Wiring::new(network, &[]);
        let mut flows: Vec<[usize; MAX_LINKS]> = vec![[0; MAX_LINKS]; network.nodes];
        let longest = (0..network.hosts).map(|destination| {
            follow(&wiring, routes, destination, |(node, port), count| {
                flows[node][port] += count
            })
        });
        let diameter: usize = longest.max().unwrap_or(0);
        let (hops, hosts): (usize, f64) = (flows.iter().flatten().sum(), network.hosts as f64);
        let load = |(node, port): End| flows[node][port] as f64 / hosts;
        Usage {
            diameter,
            mean_hops: hops as f64 / (hosts * (hosts - 1.0)),
            loads: (network
                .cables
                .iter()
                .map(|cable| [load(cable.a), load(cable.b)]))
            .collect(),
        }
    }

    /// The load on the busiest direction of any cable.
    pub fn busiest(&self) -> f64 {
        self.loads.iter().flatten().copied().fold(0.0, f64::max)
    }
}

/// Tells `carry` how many hosts' routes to `destination` leave by each port, and returns the hops
/// of the longest. Each node is visited once, after all that send through it.
pub(super) fn follow(
    wiring: &Wiring,
    routes: &Routes,
    destination: usize,
    mut carry: impl FnMut(End, usize),
) -> usize {
    let nodes: usize = wiring.nodes();
    let mut feeders: Vec<usize> = vec![0; nodes];
    for node in 0..nodes {
        if let Some((_, next)) = routes.step(wiring, node, destination) {
            feeders[next] += 1;
        }
    }
    let mut ready: Vec<usize> = (0..nodes).filter(|&node| feeders[node] == 0).collect();
    let mut flows: Vec<usize> = (0..nodes)
        .map(|node| usize::from(node < wiring.hosts))
        .collect();
    let mut longest: Vec<usize> = vec![0; nodes];
    while let Some(node) = ready.pop() {
        let Some((hop, next)) = routes.step(wiring, node, destination) else {
            continue;
        };
        if flows[node] > 0 {
            carry((node, hop.port), flows[node]);
            flows[next] += flows[node];
            longest[next] = longest[next].max(longest[node] + 1);
        }
        feeders[next] -= 1;
        if feeders[next] == 0 {
            ready.push(next);
        }
    }
    longest[destination]
}
