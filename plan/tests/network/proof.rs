//! The proof can fail.

use linkloom_plan::{Flaw, Hop, Network, Routes, prove};

use crate::support::standard;

fn edited(network: &Network, edit: impl Fn(usize, usize, Option<Hop>) -> Option<Hop>) -> Routes {
    let hop = |node, to| edit(node, to, network.routes.hop(node, to));
    Routes::from_fn(network.nodes, network.hosts, hop)
}

fn cycle(network: &Network, routes: &Routes) -> Vec<(usize, usize)> {
    match prove(network, routes) {
        Err(Flaw::Cycle(channels)) => channels.iter().map(|it| (it.node, it.port)).collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_torus_of_side_5_without_its_dateline_is_caught() {
    let (_, network) = standard("torus", "[5, 5]", "");
    assert_eq!(prove(&network, &network.routes), Ok(()));
    let routes = edited(&network, |_, _, hop| hop.map(|hop| Hop { vc: 0, ..hop }));
    let ring = cycle(&network, &routes);
    assert_eq!(ring.len(), 5);
    let message = prove(&network, &routes).unwrap_err().to_string();
    for (index, &(node, port)) in ring.iter().enumerate() {
        let next = ring[(index + 1) % 5].0;
        let mut ends = network
            .cables
            .iter()
            .flat_map(|it| [(it.a, it.b.0), (it.b, it.a.0)]);
        assert!(ends.any(|end| end == ((node, port), next)), "{ring:?}");
        assert!(message.contains(&format!("node {node}, port {port}, virtual channel 0")));
    }
}

#[test]
fn a_ring_of_4_that_breaks_every_tie_forwards_is_caught() {
    let (_, network) = standard("ring", "4", "");
    let forward = Some(Hop { port: 0, vc: 0 });
    let routes = edited(
        &network,
        |node, to, hop| if node ^ to == 2 { forward } else { hop },
    );
    assert_eq!(cycle(&network, &routes).len(), 4);
}

#[test]
fn a_route_that_loops_or_passes_its_destination_is_caught() {
    let (_, network) = standard("mesh", "4", "");
    let back = Some(Hop { port: 1, vc: 0 });
    for turning in [2, 3] {
        let routes = edited(&network, |node, to, hop| {
            if (node, to) == (turning, 3) {
                back
            } else {
                hop
            }
        });
        let mut found = cycle(&network, &routes);
        found.sort();
        assert_eq!(found, [(turning - 1, 0), (turning, 1)]);
    }
}

#[test]
fn dead_ends_are_caught() {
    let (_, network) = standard("mesh", "4", "");
    let dead_end = Err(Flaw::DeadEnd {
        node: 2,
        destination: 3,
    });
    let hop = |port, vc| Some(Hop { port, vc });
    for wrong in [None, hop(2, 0), hop(256, 0), hop(0, 4)] {
        let routes = edited(
            &network,
            |node, to, hop| if (node, to) == (2, 3) { wrong } else { hop },
        );
        assert_eq!(prove(&network, &routes), dead_end);
    }
    let cut = Network {
        dead: vec![2],
        ..network
    };
    assert!(matches!(
        prove(&cut, &cut.routes),
        Err(Flaw::DeadEnd { node: 3, .. })
    ));
}
