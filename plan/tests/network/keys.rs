//! The keys of a node, and what is said about bad ones.

use std::collections::HashSet;

use linkloom_plan::Cable;

use crate::support::{cluster, read};

#[test]
fn a_name_and_a_core_are_enough() {
    let (node, network) = cluster("");
    assert_eq!(
        (node.links, node.vcs, node.buffer, node.mtu),
        (8, 1, None, 1024)
    );
    assert_eq!((node.endpoints, node.user_clock), (1, false));
    assert_eq!((network.hosts, network.dimensions), (64, vec![4, 4, 4]));
    for topology in [
        "ring",
        "mesh",
        "torus",
        "hypercube",
        "full",
        "clos",
        "dragonfly",
    ] {
        assert!(cluster(&format!("network.topology = '{topology}'")).1.hosts >= 8);
    }
}

#[test]
fn every_key_is_read() {
    let (node, _) = cluster(
        "router = { ports = 6, width = 32, vcs = 3, buffer = 700, keep = true }
         link = { bytes = 4, lanes = 1, mode = 'framing' }
         network = { mtu = 8192, routing = 'ordered' }
         endpoint = { count = 2, user_clock = true }",
    );
    assert_eq!(
        (node.links, node.vcs, node.buffer, node.mtu),
        (6, 3, Some(700), 8192)
    );
    assert_eq!(
        (node.lane.bytes, node.endpoints, node.user_clock),
        (4, 2, true)
    );
}

#[test]
fn ends_without_a_port_take_the_lowest_that_no_cable_names() {
    let (_, network) =
        cluster("network.cables = [[0, 1], [[0, 0], [1, 5]], { a = 2, b = [1, 1] }, [1, 2]]");
    let expected = [
        ((0, 1), (1, 0)),
        ((0, 0), (1, 5)),
        ((2, 0), (1, 1)),
        ((1, 2), (2, 1)),
    ];
    assert_eq!(network.cables, expected.map(|(a, b)| Cable { a, b }));
}

#[test]
fn the_hash_covers_what_both_ends_share_and_nothing_else() {
    let hash = |body: &str| {
        let (node, network) = cluster(body);
        node.design_hash(&network)
    };
    let shared = [
        "",
        "link.bytes = 4",
        "router.vcs = 2",
        "network.mtu = 512",
        "endpoint.count = 2",
        "network.topology = 'mesh'\nnetwork.size = [4, 4, 4]",
        "network.dead = [[0, 1]]",
    ];
    assert_eq!(HashSet::from(shared.map(hash)).len(), shared.len());
    for own in [
        "cable.length_m = 50",
        "sim.load = 0.1",
        "router.ports = 6",
        "endpoint.user_clock = true",
    ] {
        assert_eq!(hash(own), hash(""), "{own}");
    }
}

#[test]
fn each_mistake_gets_one_problem_with_its_line_and_mend() {
    for (body, line, message, mend) in [
        ("topology = 'tours'", 4, "cannot be `tours`", "`torus`"),
        ("size = [16, 16, 16]", 4, "makes 4096 nodes", "2 to 1024"),
        (
            "size = [999, 999, 999, 999, 999, 999, 999]",
            4,
            "too many nodes",
            "2 to 1024",
        ),
        ("size = []", 4, "only one node", "2 to 1024"),
        ("size = [4, 0]", 4, "cannot be 0", "from 1 to"),
        ("size = '4x4'", 4, "the text `4x4`", "[4, 4, 4]"),
        (
            "size = [3, 3, 3, 3, 3]",
            4,
            "`router.ports` is 8",
            "ports = 10",
        ),
        ("[router]\nports = 4", 3, "needs 6 links", "ports = 6"),
        ("[router]\nports = 33", 5, "cannot be 33", "1 to 32"),
        (
            "topology = 'ring'\nsize = [4, 4]",
            5,
            "one number",
            "size = 8",
        ),
        (
            "topology = 'hypercube'\nsize = 6",
            5,
            "power of two",
            "size = 64",
        ),
        (
            "topology = 'full'\nsize = 34",
            5,
            "at most 32",
            "fewer cables",
        ),
        ("topology = 'clos'\nsize = [64, 7]", 5, "Clos", "even"),
        (
            "topology = 'clos'\nsize = 1024",
            5,
            "nodes",
            "switches included",
        ),
        (
            "topology = 'dragonfly'\nsize = 20",
            5,
            "two numbers",
            "[4, 5]",
        ),
        ("topology = 'custom'", 3, "must list", "cables = "),
        (
            "topology = 'ring'\ncables = [[0, 1]]",
            5,
            "only for a custom",
            "remove",
        ),
        ("cables = '0-1'", 4, "the text", "a list"),
        (
            "cables = [\n[0, 1],\n[1, 1]]",
            6,
            "node 1 to itself",
            "[node, node]",
        ),
        (
            "cables = [\n[0, 1],\n[1, 2, 3]]",
            6,
            "not a cable",
            "[node, node]",
        ),
        ("cables = [\n[0, 1024]]", 5, "1024 for a node", "0 to 1023"),
        ("cables = [\n[0, [1, 32]]]", 5, "32 for a port", "0 to 31"),
        (
            "cables = [\n[0, [1, 2]],\n[[1, 2], 2]]",
            6,
            "port 2 of node 1 twice",
            "free port",
        ),
        (
            "cables = [[1, 2], [2, 3]]",
            4,
            "node 0 is cut off",
            "from 0",
        ),
        ("cables = [[0, 1]]\nsize = 3", 5, "joins 2 nodes", "remove"),
        ("cables = [[0, 1]]\nhosts = 3", 5, "joins 2 nodes", "remove"),
        (
            "dead = [\n[0, 1],\n[0, 2]]",
            6,
            "nodes 0 and 2",
            "cables.csv",
        ),
        (
            "cables = [[0, 1], [0, 1]]\ndead = [[1, 0]]",
            5,
            "which of",
            "[[0, 0], [1, 0]]",
        ),
        (
            "size = 5\ndead = [[0, 1], [2, 3]]",
            5,
            "nodes 1, 2 are cut off",
            "replace",
        ),
        ("mtu = 101", 4, "multiple", "102"),
        (
            "routing = 'adaptive'\n[router]\nports = 17",
            4,
            "256 nodes of 16 links",
            "ordered",
        ),
        (
            "[classes]\nweights = [1, 1, 1]\n[router]\nvcs = 3",
            5,
            "needs 9 virtual channels",
            "fewer classes",
        ),
        ("[link]\nlanes = 2", 5, "not built", "write 1"),
        ("[link]\nmode = 'streaming'", 5, "not built", "framing"),
        ("[router]\nkeep = false", 5, "not built", "true"),
        ("[router]\nwidth = 32", 5, "not built", "link.bytes"),
        (
            "[router]\nwidth = 32\n[link]\nbytes = 3",
            7,
            "cannot be 3",
            "2, 4",
        ),
    ] {
        let problems = read(&format!("[network]\n{body}"))
            .map(|_| body)
            .unwrap_err();
        let [problem] = &problems.0[..] else {
            panic!("{problems}")
        };
        assert_eq!(problem.line(), line, "{problem}");
        assert!(
            problem.message.contains(message) && problem.mend.contains(mend),
            "{problem}"
        );
    }
}
