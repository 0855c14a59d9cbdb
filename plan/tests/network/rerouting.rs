//! Routes for any graph, with and without dead cables.

use linkloom_plan::{CutOff, Network, NoRoutes, NodeSettings, Usage, prove};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{cluster, distances, standard, walk};

/// A random tree with random cables added, some of them parallel, and perhaps some switches.
fn random_cluster(random: &mut impl Rng) -> (NodeSettings, Network) {
    let nodes = random.random_range(2..40);
    let mut cables: Vec<_> = (1..nodes)
        .map(|node: usize| [node, random.random_range(node.saturating_sub(4)..node)])
        .collect();
    for _ in 0..random.random_range(0..2 * nodes) {
        let a = random.random_range(0..nodes);
        cables.push([a, (a + random.random_range(1..nodes)) % nodes]);
    }
    let hosts = random.random_range(2..2 * nodes).min(nodes);
    cluster(&format!(
        "router.ports = 32\n[network]\nhosts = {hosts}\ncables = {cables:?}"
    ))
}

#[test]
fn random_graphs_get_shortest_routes_and_no_channel_too_many() {
    for seed in 0..150 {
        let (node, network) = random_cluster(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let shortest = distances(&network, &[]);
        assert_eq!(
            walk(&network, &network.routes, &[], node.vcs).hops,
            shortest,
            "seed {seed}"
        );
        if node.vcs > 1 {
            let routes = network.reroute(&[], node.vcs - 1).unwrap();
            assert_ne!(
                walk(&network, &routes, &[], node.vcs - 1).hops,
                shortest,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn random_dead_cables_are_routed_around_or_the_cut_is_named() {
    let (mut rerouted, mut cut) = (0, 0);
    for seed in 0..300 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (_, network) = random_cluster(&mut random);
        let dead: Vec<_> = (0..network.cables.len())
            .filter(|_| random.random_bool(0.15))
            .collect();
        let distances = distances(&network, &dead);
        let unreached =
            |row: &Vec<Option<usize>>| (0..row.len()).filter(|&to| row[to].is_none()).collect();
        let unreached: Vec<Vec<_>> = distances.iter().map(unreached).collect();
        let vcs = [1, 1, 2, 3, 4][seed as usize % 5];
        match network.reroute(&dead, vcs) {
            Ok(routes) => {
                walk(&network, &routes, &dead, vcs);
                assert_eq!(prove(&Network { dead, ..network }, &routes), Ok(()));
                rerouted += 1;
            }
            Err(cut_off) => {
                assert!(
                    !cut_off.nodes.is_empty() && unreached.contains(&cut_off.nodes),
                    "seed {seed}"
                );
                assert!(
                    unreached
                        .iter()
                        .all(|others| others.len() >= cut_off.nodes.len())
                );
                cut += 1;
            }
        }
    }
    assert!(rerouted > 100 && cut > 30, "{rerouted} and {cut}");
}

#[test]
fn standard_topologies_stay_balanced_after_losing_a_cable() {
    for (topology, size, first_spare, worst) in [
        ("torus", "[4, 4, 4]", 0, 1.0),
        ("torus", "[8, 8]", 0, 1.3),
        ("dragonfly", "[4, 9]", 0, 0.75),
        ("clos", "64", 64, 2.0),
    ] {
        let (node, network) = standard(topology, size, "");
        for dead in (first_spare..network.cables.len()).step_by(7) {
            let routes = network.reroute(&[dead], node.vcs).unwrap();
            walk(&network, &routes, &[dead], node.vcs);
            let busiest = Usage::of(&network, &routes).busiest();
            assert!(busiest <= worst, "{topology} {size} {dead}: {busiest}");
        }
    }
}

#[test]
fn grids_survive_any_two_dead_cables_on_one_channel_or_two() {
    for (topology, size) in [("torus", "[5, 4]"), ("torus", "[3, 2]"), ("hypercube", "8")] {
        let (_, network) = standard(topology, size, "");
        let cables = network.cables.len();
        for pair in 0..cables * cables {
            let dead = [pair / cables, pair % cables];
            let vcs = if dead[0] < dead[1] { 1 } else { 2 };
            walk(&network, &network.reroute(&dead, vcs).unwrap(), &dead, vcs);
        }
    }
}

#[test]
fn parallel_cables_share_the_load() {
    let (_, network) = cluster("network.cables = [[0, 2], [1, 2], [2, 3], [2, 3], [3, 4], [3, 5]]");
    let flows = walk(&network, &network.routes, &[], 1).flows;
    for cable in &network.cables[2..4] {
        assert!(flows[&cable.a] >= 3 && flows[&cable.b] >= 3, "{flows:?}");
    }
}

#[test]
fn dead_cables_in_the_design_keep_their_numbers_and_add_to_later_ones() {
    let (node, network) = standard("ring", "4", "network.dead = [[2, 1], [[1, 0], [2, 1]]]");
    assert_eq!(
        (network.cables.len(), &network.dead, node.vcs),
        (4, &vec![1], 1)
    );
    assert_eq!(walk(&network, &network.routes, &[1], 1).hops[1][2], Some(3));
    assert_eq!(network.reroute(&[0], 1).unwrap_err().nodes, [1]);
}

#[test]
fn a_switch_that_is_cut_off_is_no_loss() {
    let (_, network) = cluster("[network]\nhosts = 2\ncables = [[0, 1], [1, 2]]\ndead = [[1, 2]]");
    assert_eq!(network.routes.hop(2, 0), None);
    assert_eq!(walk(&network, &network.routes, &[1], 1).hops[0][1], Some(1));
}

#[test]
fn routes_without_a_node_join_all_the_others_and_never_touch_it() {
    let (node, network) = standard("torus", "[4, 3]", "");
    let routes = network.proven_routes(&[0], &[5], node.vcs).unwrap();
    let ends = network
        .cables
        .iter()
        .enumerate()
        .filter(|&(number, _)| number != 0);
    let ends: Vec<_> = ends
        .flat_map(|(_, it)| [(it.a, it.b.0), (it.b, it.a.0)])
        .collect();
    for (source, destination) in (0..12).flat_map(|source| (0..12).map(move |to| (source, to))) {
        let next = |&at: &usize| {
            let port = routes.hop(at, destination)?.port;
            Some(ends.iter().find(|(end, _)| *end == (at, port)).unwrap().1)
        };
        let way: Vec<_> = std::iter::successors(Some(source), next).take(13).collect();
        match source == 5 || destination == 5 {
            true => assert_eq!(way, [source]),
            false => assert!(
                way.ends_with(&[destination]) && !way.contains(&5),
                "{way:?}"
            ),
        }
    }
    let (node, ring) = standard("ring", "7", "");
    assert_eq!(
        ring.proven_routes(&[], &[2, 4], node.vcs).unwrap_err(),
        NoRoutes::CutOff(CutOff { nodes: vec![3] })
    );
    assert!(
        ring.proven_routes(&[], &[0, 1, 2, 3, 4, 5], node.vcs)
            .is_ok()
    );
}
