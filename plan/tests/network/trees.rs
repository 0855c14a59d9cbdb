//! The trees of the collectives, and what is said about bad ones.

use linkloom_plan::Tree;

use crate::support::{cluster, read, standard};

fn nodes_under(tree: &Tree, node: usize) -> Vec<usize> {
    let below = tree.children[node]
        .iter()
        .flat_map(|&child| nodes_under(tree, child));
    below.chain([node]).collect()
}

#[test]
fn a_tree_holds_each_member_once_and_no_idle_node() {
    let networks = [
        ("torus", "[4, 4, 4]"),
        ("mesh", "[5, 3]"),
        ("full", "20"),
        ("hypercube", "128"),
        ("ring", "13"),
    ];
    let networks = networks.map(|(topology, size)| {
        format!("router.ports = 32\nnetwork = {{ topology = '{topology}', size = {size} }}")
    });
    let others = ["clos", "dragonfly"].map(|topology| format!("network.topology = '{topology}'"));
    for (network, most) in networks
        .iter()
        .chain(&others)
        .flat_map(|it| [(it, 2), (it, 6)])
    {
        let trees = "[{}, { root = 3, members = [7, 0, 5, 6] }, { members = [4] }]";
        let (_, built) = cluster(&format!(
            "{network}\ncollectives = {{ children = {most}, trees = {trees} }}"
        ));
        assert_eq!(built.trees[0].members.len(), built.hosts);
        for tree in &built.trees {
            let mut nodes = nodes_under(tree, tree.root);
            assert_eq!(nodes.len(), 1 + tree.children.concat().len(), "{network}");
            for &node in &nodes {
                let children = tree.children[node].len();
                assert!(node < built.hosts && children <= most, "{network}");
                assert!(
                    tree.is_member(node) || node == tree.root || children >= 2,
                    "{network}"
                );
            }
            nodes.retain(|&node| tree.is_member(node));
            nodes.sort_unstable();
            assert_eq!(nodes, tree.members, "{network}");
        }
    }
}

#[test]
fn trees_are_shallow_and_have_different_roots() {
    let roots_and_depths = |topology, size| {
        let trees = standard(topology, size, "collectives.trees = 2").1.trees;
        [0, 1].map(|tree| (trees[tree].root, trees[tree].depth()))
    };
    assert_eq!(roots_and_depths("torus", "[4, 4, 4]"), [(0, 6), (32, 6)]);
    assert_eq!(roots_and_depths("mesh", "[4, 4]"), [(5, 4), (9, 4)]);
    assert_eq!(roots_and_depths("full", "32"), [(0, 2), (16, 2)]);
}

#[test]
fn other_trees_make_another_design() {
    let hash = |keys: &str| {
        let (node, network) = cluster(keys);
        node.design_hash(&network)
    };
    assert_eq!(
        hash(""),
        hash("collectives = { trees = 0, bytes = 8 }\nsim.rounds = 1")
    );
    for other in [
        "",
        "collectives.trees = [{ root = 1 }]",
        "collectives = { trees = 1, bytes = 8 }",
    ] {
        assert_ne!(hash("collectives.trees = 1"), hash(other));
    }
}

#[test]
fn bad_keys_are_named() {
    for (keys, message) in [
        ("collectives.trees = 9", "from 0 to 8"),
        ("collectives.trees = [3]", "has a tree 0 that is"),
        (
            "collectives.trees = [{}, { root = 64 }]",
            "has a tree 1 whose `root`",
        ),
        (
            "collectives.trees = [{ members = [1, 2, 1] }]",
            "names node 1 twice",
        ),
        (
            "collectives.trees = [{ members = [] }]",
            "is no list of nodes",
        ),
        ("collectives.trees = [{ member = [1] }]", "did you mean"),
        (
            "collectives = { trees = 1, bytes = 1024 }",
            "raise `network.mtu` to 1028",
        ),
        ("collectives.bytes = 8", "needs collectives"),
        ("sim.rounds = 8", "needs collectives"),
        (
            "collectives.trees = 1\nsim = { operator = 'xor', operand = 'F32' }",
            "not defined for floats",
        ),
    ] {
        let problems = read(keys).unwrap_err().to_string();
        assert!(problems.contains(message), "{keys}: {problems}");
    }
}
