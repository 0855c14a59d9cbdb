//! Where each node goes in a picture of its network.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};
use linkloom_plan::{Dragonfly, Network, Topology};
use petgraph::algo::dijkstra;
use petgraph::graph::{NodeIndex, UnGraph};

/// The usual distance between neighbours, in pixels.
const PITCH: f64 = 96.0;

/// The least distance at which two nodes do not touch.
const TIGHT_PITCH: f64 = 2.0 * super::RADIUS + 6.0;

/// Each node's centre, in pixels, with y downwards.
pub fn place_nodes(network: &Network) -> Vec<DVec2> {
    let sides: Vec<usize> = long_sides(network);
    let on_a_circle = || circle(network.nodes, 0..network.nodes);
    match &network.topology {
        Topology::Grid(grid) if grid.wraps && sides.len() == 1 => on_a_circle(),
        Topology::Grid(_) => lattice(&sides),
        Topology::Full(_) => on_a_circle(),
        Topology::Dragonfly(Dragonfly { group_size, groups }) => {
            let with_gaps = (0..network.nodes).map(|node| node + node / group_size);
            circle(network.nodes + groups, with_gaps)
        }
        Topology::Clos(clos) => rows(&clos.tiers),
        Topology::Custom => relax(network, on_a_circle()),
    }
}

/// The sides of a grid that have cables along them.
pub(super) fn long_sides(network: &Network) -> Vec<usize> {
    (network.dimensions.iter().copied().filter(|&side| side > 1)).collect()
}

/// The `taken` of a circle's `seats`, clockwise from the top.
fn circle(seats: usize, taken: impl Iterator<Item = usize>) -> Vec<DVec2> {
    let roomy: f64 = PITCH * (seats as f64).sqrt() * 0.7;
    let radius: f64 = roomy.max(TIGHT_PITCH * seats as f64 / TAU);
    let angle = |seat: usize| TAU * (seat as f64 / seats as f64 - 0.25);
    taken
        .map(|seat| radius * DVec2::from_angle(angle(seat)))
        .collect()
}

/// Two dimensions lie flat. Three are a stack of planes, seen at a slant at which no cable hides
/// another. Further ones repeat that stack, across and down by turns.
fn lattice(sides: &[usize]) -> Vec<DVec2> {
    let mut steps: Vec<DVec2> = vec![dvec2(PITCH, 0.0), dvec2(0.0, PITCH)];
    if let [_, depth, _, ..] = *sides {
        let slant: DVec2 = dvec2(0.62, 0.5) * PITCH;
        let plane: DVec2 = slant * depth as f64;
        steps = vec![
            dvec2(plane.x, 0.0),
            slant,
            dvec2(0.0, plane.y + 0.6 * PITCH),
        ];
    }
    let mut places: Vec<DVec2> = vec![DVec2::ZERO];
    for (dimension, &side) in sides.iter().enumerate() {
        let beyond: DVec2 = places[places.len() - 1] + 1.5 * PITCH;
        let aside: DVec2 = [dvec2(0.0, beyond.y), dvec2(beyond.x, 0.0)][dimension % 2];
        let step: DVec2 = steps.get(dimension).copied().unwrap_or(aside);
        let copy = |position: usize| {
            places
                .iter()
                .map(move |place| place + step * position as f64)
        };
        places = (0..side).flat_map(copy).collect();
    }
    places
}

/// A row for each tier, with the hosts at the bottom.
fn rows(tiers: &[usize]) -> Vec<DVec2> {
    let count =
        |nodes: &[usize], tier: usize| nodes.iter().filter(|&&it| it == tier).count() as f64;
    let width: f64 = (TIGHT_PITCH * count(tiers, 0)).max(6.0 * PITCH);
    let place = |(node, &tier): (usize, &usize)| {
        let across: f64 = (count(&tiers[..node], tier) + 0.5) / count(tiers, tier);
        dvec2(across * width, -PITCH * (3.2 * tier as f64 - 2.0).max(0.0))
    };
    tiers.iter().enumerate().map(place).collect()
}

/// Moves each pair of nodes in turn towards a distance that matches the hops between them, by
/// ever smaller steps (Zheng, Pawar and Goodman's stress layout).
fn relax(network: &Network, mut places: Vec<DVec2>) -> Vec<DVec2> {
    const ROUNDS: i32 = 30;
    const LAST_STEP: f64 = 0.05;
    let edges = (network.cables.iter()).map(|cable| (cable.a.0 as u32, cable.b.0 as u32));
    let graph: UnGraph<(), ()> = UnGraph::from_edges(edges);
    let mut pairs: Vec<(usize, usize, f64)> = Vec::new();
    for a in 0..network.nodes {
        let reached = dijkstra(&graph, NodeIndex::new(a), None, |_| 1.0).into_iter();
        pairs.extend(
            reached
                .filter(|(b, _)| b.index() > a)
                .map(|(b, hops)| (a, b.index(), hops)),
        );
    }
    // Shuffled, since a regular order leaves folds, but the same in every run.
    pairs.sort_by_key(|&(a, b, _)| ((a * network.nodes + b) as u32).wrapping_mul(0x9e37_79b9));
    let first_step: f64 = pairs
        .iter()
        .map(|&(_, _, hops)| hops * hops)
        .fold(1.0, f64::max);
    let pitch: f64 = PITCH * (network.nodes as f64 / first_step).sqrt().max(1.4);
    for round in 0..=ROUNDS {
        let progress: f64 = f64::from(round) / f64::from(ROUNDS);
        let step: f64 = first_step * (LAST_STEP / first_step).powf(progress);
        for &(a, b, hops) in &pairs {
            let (direction, length): (DVec2, f64) = (places[b] - places[a]).normalize_and_length();
            let pull: f64 = (step / (hops * hops)).min(1.0) * (length - hops * pitch) / 2.0;
            places[a] += direction * pull;
            places[b] -= direction * pull;
        }
    }
    places
}
