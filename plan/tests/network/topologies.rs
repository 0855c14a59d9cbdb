//! The standard topologies: their cables, and the length and balance of their routes.

use linkloom_plan::{Cable, Network, Topology, Usage};

use crate::support::{cluster, distances, standard, walk};

fn usage(network: &Network) -> Usage {
    Usage::of(network, &network.routes)
}

#[test]
fn every_topology_has_its_cables_and_shortest_routes_on_the_fewest_channels() {
    // Nodes, cables, links and virtual channels.
    for (topology, size, expected) in [
        ("ring", "2", (2, 1, 1, 1)),
        ("ring", "3", (3, 3, 2, 1)),
        ("ring", "[4]", (4, 4, 2, 1)),
        ("ring", "5", (5, 5, 2, 2)),
        ("ring", "16", (16, 16, 2, 2)),
        ("mesh", "7", (7, 6, 2, 1)),
        ("mesh", "[5, 3]", (15, 22, 4, 1)),
        ("torus", "[4, 4, 4]", (64, 192, 6, 1)),
        ("torus", "[6, 5]", (30, 60, 4, 2)),
        ("torus", "[1, 4, 2, 1]", (8, 12, 3, 1)),
        ("torus", "[3, 3, 3, 3]", (81, 324, 8, 1)),
        ("hypercube", "32", (32, 80, 5, 1)),
        ("hypercube", "[2, 2, 2]", (8, 12, 3, 1)),
        ("full", "33", (33, 528, 32, 1)),
        ("clos", "5", (6, 5, 5, 1)),
        ("clos", "32", (44, 64, 8, 1)),
        ("clos", "64", (104, 192, 8, 1)),
        ("clos", "[16, 4]", (36, 48, 4, 1)),
        ("dragonfly", "[4, 2]", (8, 13, 4, 1)),
        ("dragonfly", "[1, 5]", (5, 10, 4, 1)),
    ] {
        let (node, network) = standard(topology, size, "");
        let found = (
            network.nodes,
            network.cables.len(),
            network.links_needed(),
            node.vcs,
        );
        assert_eq!(found, expected, "{topology} {size}");
        let walked = walk(&network, &network.routes, &[], node.vcs);
        assert_eq!(walked.hops, distances(&network, &[]), "{topology} {size}");
    }
}

#[test]
fn the_figures_agree_with_a_walk_of_the_tables() {
    for (topology, size) in [("mesh", "[5, 3]"), ("clos", "21"), ("dragonfly", "[3, 6]")] {
        let (node, network) = standard(topology, size, "");
        let (walked, usage) = (
            walk(&network, &network.routes, &[], node.vcs),
            usage(&network),
        );
        let hops: Vec<_> = walked.hops.into_iter().flatten().flatten().collect();
        let pairs = network.hosts * (network.hosts - 1);
        assert_eq!(Some(&usage.diameter), hops.iter().max());
        assert_eq!(
            usage.mean_hops,
            hops.iter().sum::<usize>() as f64 / pairs as f64
        );
        for (cable, loads) in network.cables.iter().zip(usage.loads) {
            let flows = [cable.a, cable.b].map(|end| *walked.flows.get(&end).unwrap_or(&0));
            assert_eq!(
                loads,
                flows.map(|flows| flows as f64 / network.hosts as f64)
            );
        }
    }
}

#[test]
fn symmetric_topologies_load_every_link_alike() {
    for (topology, size, load) in [
        ("torus", "[4, 4, 4]", 0.5),
        ("torus", "[5, 5]", 0.6),
        ("ring", "8", 1.0),
        ("hypercube", "64", 0.5),
        ("full", "8", 0.125),
    ] {
        let loads = usage(&standard(topology, size, "").1).loads.concat();
        assert!(
            loads.iter().all(|&found| found == load),
            "{topology} {size}: {loads:?}"
        );
    }
}

#[test]
fn the_testbed_clos_has_its_three_tiers_and_no_link_busier_than_a_hosts() {
    let (_, network) = cluster("network.topology = 'clos'");
    let Topology::Clos(clos) = &network.topology else {
        panic!("not a Clos")
    };
    let count = |tier| clos.tiers.iter().filter(|&&found| found == tier).count();
    assert_eq!([0, 1, 2, 3].map(count), [64, 16, 16, 8]);
    assert_eq!(
        (usage(&network).diameter, usage(&network).busiest()),
        (6, 63.0 / 64.0)
    );
}

#[test]
fn a_clos_of_any_size_needs_one_channel_and_is_nearly_even() {
    for radix in [4, 6, 8, 12] {
        for hosts in (2..=70).step_by(3) {
            let (node, network) = standard("clos", &format!("[{hosts}, {radix}]"), "");
            walk(&network, &network.routes, &[], 1);
            let busiest = usage(&network).busiest();
            assert!(network.links_needed() <= radix);
            assert!(
                node.vcs == 1 && busiest <= 1.25,
                "{hosts} {radix}: {} {busiest}",
                node.vcs
            );
        }
    }
}

#[test]
fn a_dragonfly_routes_directly_and_loads_its_global_cables_alike() {
    for (group_size, groups, links) in [(4, 5, 4), (4, 9, 5), (5, 3, 5), (3, 6, 4)] {
        let (node, network) = standard("dragonfly", &format!("[{group_size}, {groups}]"), "");
        let walked = walk(&network, &network.routes, &[], 2);
        assert_eq!(
            (node.vcs, network.links_needed(), usage(&network).diameter),
            (2, links, 3)
        );
        let is_global = |cable: &&Cable| cable.a.0 / group_size != cable.b.0 / group_size;
        let global = network.cables.iter().filter(is_global);
        let flows: Vec<_> = global
            .flat_map(|cable| [cable.a, cable.b])
            .map(|end| walked.flows[&end])
            .collect();
        assert_eq!(flows, vec![group_size * group_size; groups * (groups - 1)]);
    }
}

#[test]
fn grid_nodes_are_numbered_from_x_and_their_tables_have_few_runs() {
    let (_, network) = standard("torus", "[4, 3, 5]", "");
    let from_0 = network.cables.iter().filter(|cable| cable.a.0 == 0);
    assert_eq!(
        from_0.map(|cable| cable.b).collect::<Vec<_>>(),
        [(1, 1), (4, 3), (12, 5)]
    );
    let (_, network) = cluster("");
    for node in 0..64 {
        let mut table: Vec<_> = (0..64).map(|to| network.routes.hop(node, to)).collect();
        table.dedup();
        assert!(table.len() <= 10, "{table:?}");
    }
}

#[test]
fn too_few_channels_give_longer_routes_that_cannot_deadlock() {
    for (topology, size) in [("ring", "5"), ("torus", "[8, 7]"), ("dragonfly", "[4, 9]")] {
        let (node, network) = standard(topology, size, "router.vcs = 1");
        assert_eq!((node.vcs, network.vcs_wanted), (1, 2));
        walk(&network, &network.routes, &[], 1);
        assert!(usage(&network).mean_hops > usage(&standard(topology, size, "").1).mean_hops);
    }
}

#[test]
fn spare_channels_are_used_without_changing_the_paths() {
    for (topology, size) in [("torus", "[4, 4]"), ("torus", "[5, 6]"), ("clos", "32")] {
        for vcs in 2..=4 {
            let (_, network) = standard(topology, size, &format!("router.vcs = {vcs}"));
            walk(&network, &network.routes, &[], vcs);
            assert_eq!(network.routes.vcs(), vcs);
            assert_eq!(usage(&network), usage(&standard(topology, size, "").1));
        }
    }
}

#[test]
fn the_largest_networks_are_planned() {
    for (topology, size, more, diameter) in [
        ("torus", "[16, 8, 8]", "", 16),
        ("ring", "1024", "network.dead = [[0, 1]]", 1023),
        ("dragonfly", "[16, 64]", "", 3),
        ("clos", "[512, 16]", "", 6),
    ] {
        assert_eq!(usage(&standard(topology, size, more).1).diameter, diameter);
    }
}
