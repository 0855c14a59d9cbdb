//! Collectives on whole clusters, beside traffic and faults.

use std::sync::LazyLock;

use linkloom_sim::cluster::collective::CollectiveReport;

use super::rig::{Rig, passed};

/// A ring of five with 4-byte words. Tree 1 hangs two members under a node that is none.
const RING: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\nlink.bytes = 4\n\
    network = { topology = 'ring', size = 5, mtu = 64 }\n\
    collectives.trees = [{}, { root = 2, members = [0, 4] }, { members = [1, 2, 3] }]\n\
    sim = { cycles = 10000, bytes = [1, 200], rounds = 60 }\n";

static RING_RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(RING, "", |_| {}));

fn run(settings: &str) -> CollectiveReport {
    passed(RING_RIG.run(settings), settings)
        .collectives
        .unwrap()
}

#[test]
fn every_kind_is_right_beside_saturation_errors_and_slow_users() {
    for settings in [
        "sim.load=1",
        "cable.ber=1e-4; sim.pause=300",
        "sim.source_stall=0.8; sim.sink_stall=0.9; sim.load=0.05",
        "sim.faults=[{at=2000,action='unplug',node=0,port=0},{at=14000,action='plug',node=0,port=0}]",
        "sim.faults=[{at=2000,action='stall',node=2,cycles=10000}]",
    ] {
        let report = run(settings);
        assert!(
            report.completed > 120 && report.multicasts_sent > 40,
            "{settings}: {report:?}"
        );
    }
}

#[test]
fn multicast_from_every_member_at_once_keeps_one_order() {
    let report = run("sim.collective=multicast; sim.sink_stall=0.5; sim.load=0.3");
    assert!(report.multicasts_delivered > 1000, "{report:?}");
}

#[test]
fn after_resets_and_new_routes_no_result_is_wrong_and_the_members_go_on() {
    let resets = (0..5).map(|node| {
        format!(
            "sim.faults=[{{at={},action='reset',node={node}}}]",
            1500 + 137 * node
        )
    });
    let reroute = "sim.faults=[{at=1500,action='unplug',node=0,port=0},{at=2500,action='reroute'}]";
    for settings in resets.chain([reroute.to_owned()]) {
        let report = run(&format!("{settings}; sim.load=0.2"));
        assert!(
            report.failed > 0 && report.completed > 100,
            "{settings}: {report:?}"
        );
    }
}

#[test]
fn combining_in_another_order_than_the_designs_is_caught() {
    let mut design = RING_RIG
        .design("sim.collective=all-reduce; sim.operator=sum; sim.operand=f32; sim.cycles=100");
    let linkloom_plan::Core::Node { network, .. } = &mut design.core else {
        panic!("not a node")
    };
    network.trees[0].children[0].reverse();
    let outcome = RING_RIG.cluster(&design).run(Default::default());
    assert!(
        outcome.failures[0].contains("has a wrong result"),
        "{:?}",
        outcome.failures
    );
}
