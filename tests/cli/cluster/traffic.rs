//! Sound cables: topologies, lengths, stalls and options, and hangs told from saturation.

use std::num::NonZeroUsize;

use linkloom_plan::{Action, Hop, Routes, prove};
use linkloom_sim::cluster::{Cause, Cluster};
use linkloom_sim::{Observer, Random};
use rand::{Rng, SeedableRng};

use super::rig::{GENERAL_RIG, OPTIONS_RIG, ROW_RIG, all_delivered, setup};

#[test]
fn every_topology_delivers_everything_at_saturation() {
    for (topology, size) in [
        ("ring", "7"),
        ("mesh", "[3,3]"),
        ("torus", "[4,4]"),
        ("torus", "[5,3]"),
        ("hypercube", "8"),
        ("full", "5"),
        ("clos", "[8,4]"),
        ("dragonfly", "[3,4]"),
    ] {
        let report = GENERAL_RIG.delivers_all(&format!(
            "network.topology={topology}; network.size={size}; sim.cycles=6000; sim.bytes=[1,50]"
        ));
        assert!(
            report.frames.saturated && !report.frames.deadlocked,
            "{topology}"
        );
        assert!(report.up_cycles.unwrap() < 4000, "{topology}");
        assert_eq!((report.replays, report.link_falls), (0, 0), "{topology}");
    }
}

#[test]
fn random_graphs_deliver_everything_at_saturation() {
    for seed in 0..10 {
        let mut random = Random::seed_from_u64(seed);
        let nodes = random.random_range(4..=12);
        let (mut cables, mut used) = (Vec::new(), vec![0; nodes]);
        // First a tree, so that the graph is connected, and then any further cables that fit.
        for step in 1..3 * nodes {
            let a = if step < nodes {
                step
            } else {
                random.random_range(0..nodes)
            };
            let free: Vec<_> = (0..step.min(nodes))
                .filter(|&b| b != a && used[b] < 4)
                .collect();
            if used[a] < 4 && !free.is_empty() && (step < nodes || random.random_bool(0.4)) {
                let b = free[random.random_range(0..free.len())];
                cables.push([a, b]);
                used[a] += 1;
                used[b] += 1;
            }
        }
        GENERAL_RIG.delivers_all(&format!("network.cables={cables:?}; sim.seed={seed}"));
    }
}

#[test]
fn frames_around_the_mtu_arrive_whole() {
    for bytes in ["1", "63", "64", "65", "[127,129]", "1000"] {
        ROW_RIG.delivers_all(&format!("sim.bytes={bytes}; sim.load=1; sim.cycles=6000"));
    }
    for bytes in [1023, 1024, 1025] {
        GENERAL_RIG.delivers_all(&format!(
            "network.size=4; sim.bytes={bytes}; sim.cycles=6000"
        ));
    }
}

#[test]
fn hesitant_and_stalled_users_lose_nothing() {
    ROW_RIG.delivers_all("sim.load=1; sim.sink_stall=0.9; sim.source_stall=0.3");
    // Longer than the watchdog, and than a destination waits before it asks about an open frame.
    let report = ROW_RIG
        .delivers_all("sim.load=1; sim.faults=[{at=2000, action='stall', node=2, cycles=50000}]");
    assert!(report.frames.latency.max > 49_000);
}

#[test]
fn frames_to_no_host_are_dropped_and_counted() {
    let report = ROW_RIG.delivers_all("sim.misaddressed=0.3");
    assert!(report.misaddressed > 20 && report.dropped == report.misaddressed);
}

#[test]
fn wide_links_long_cables_two_endpoints_and_a_user_clock() {
    for ratio in [0.31, 1.137, 3.7] {
        OPTIONS_RIG.delivers_all(&format!(
            "sim.user_clock_ratio={ratio}; sim.load=1; sim.sink_stall=0.1; sim.misaddressed=0.05"
        ));
    }
    let light = OPTIONS_RIG.delivers_all("sim.load=0.1; sim.cycles=50000");
    // Each endpoint offers the load.
    assert!(
        (light.frames.throughput - 0.2).abs() < 0.03,
        "{}",
        light.frames.throughput
    );
}

#[test]
fn one_thread_and_two_give_the_same_result() {
    let design = GENERAL_RIG.design("network.size=[3,3]; cable.ber=1e-5; sim.sink_stall=0.1");
    let [one, two] = [1, 2].map(|threads| {
        let cluster = GENERAL_RIG
            .cluster(&design)
            .on_threads(NonZeroUsize::new(threads).unwrap());
        cluster.unwrap().run(Observer::default())
    });
    assert_eq!((one.cycles, &one.details), (two.cycles, &two.details));
    assert!(all_delivered(one, "one thread").replays > 0);
}

#[test]
fn a_torus_of_side_5_without_its_dateline_deadlocks() {
    let design = GENERAL_RIG
        .design("network.size=5; sim.pattern=tornado; sim.sink_stall=0.7; sim.cycles=30000");
    let sound = all_delivered(
        GENERAL_RIG.cluster(&design).run(Observer::default()),
        "with it",
    );
    assert!(sound.frames.saturated);

    let network = setup(&design).network;
    let routes = Routes::from_fn(5, 5, |node, to| {
        network.routes.hop(node, to).map(|hop| Hop { vc: 0, ..hop })
    });
    assert!(prove(network, &routes).is_err());
    let mut cluster = GENERAL_RIG.cluster(&design);
    cluster.apply(&Action::Reroute {
        dead: Vec::new(),
        routes,
    });
    let outcome = cluster.run(Observer::default());
    assert!(!outcome.passed);
    assert!(
        outcome.failures[0].starts_with("deadlock"),
        "{:?}",
        outcome.failures
    );
    assert!(outcome.details.frames.deadlocked && !outcome.details.frames.saturated);
    let waits = outcome.details.hang.unwrap().waits;
    assert_eq!(waits.len(), 5, "{waits:#?}");
    for (step, wait) in waits.iter().enumerate() {
        let next = waits[(step + 1) % 5].split(" waits").next().unwrap();
        assert!(wait.ends_with(next), "{waits:#?}");
    }
}

#[test]
fn a_hang_is_traced_to_the_stalled_receiver_or_the_pulled_cable() {
    for (fault, cause, last) in [
        (
            "action='stall', node=2",
            Cause::StalledReceiver,
            "whose user is stalled",
        ),
        (
            "action='unplug', node=2, port=1",
            Cause::LinkDown,
            "is down: unplugged",
        ),
    ] {
        let outcome = ROW_RIG.run(&format!("sim.load=1; sim.faults=[{{at=500, {fault}}}]"));
        assert!(
            !outcome.passed
                && !outcome.details.frames.deadlocked
                && !outcome.details.frames.saturated
        );
        let hang = outcome.details.hang.unwrap();
        assert_eq!(hang.cause, cause);
        assert!(
            hang.waits.len() >= 2 && hang.waits.last().unwrap().ends_with(last),
            "{hang:#?}"
        );
    }
}

#[test]
fn two_different_designs_refuse_to_link() {
    let design = ROW_RIG.design("");
    let build = |node| {
        if node == 2 {
            &GENERAL_RIG.library
        } else {
            &ROW_RIG.library
        }
    };
    let cluster = Cluster::new(build, setup(&design), Observer::default()).unwrap();
    let outcome = cluster.run(Observer::default());
    assert!(!outcome.passed && outcome.details.up_cycles.is_none());
    let waits = outcome.details.hang.unwrap().waits;
    assert!(
        waits.len() == 2 && waits.iter().all(|wait| wait.contains("another design")),
        "{waits:#?}"
    );
}

/// Nodes 5 and 6 compete for scarce credit on one channel, while node 4's frames on the other keep
/// moving the arbiter past node 5's queue.
#[test]
fn a_busy_channel_starves_nobody_on_another() {
    let settings = "network.topology=ring; network.size=8; sim.sink_stall=0.7";
    let bulk = std::iter::repeat_n([0, 6, 7, 1024], 40);
    let trickle = (0..320).map(|n| [200 * n, 4, 0, 8]);
    let outcome = GENERAL_RIG.play(settings, bulk.chain(trickle).chain([[10_000, 5, 7, 1024]]));
    let latency = all_delivered(outcome, settings).frames.latency;
    assert!(latency.max < 20_000, "{latency:?}");
}
