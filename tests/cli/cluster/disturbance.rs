//! Resets and changes of routes, which may lose what was on its way and nothing worse.

use linkloom_sim::Random;
use rand::{Rng, SeedableRng};

use super::rig::{GENERAL_RIG, OPTIONS_RIG, ROW_RIG, Rig, passed};

/// Resets each of the three nodes in turn, at random moments. Under `bitcomp` node 1 is only on
/// the way, and the others are the source and the destination of each other's frames.
fn reset_trials(rig: &Rig, seeds: std::ops::Range<u64>) {
    let (mut lost, mut marked, mut counted) = (0, 0, 0);
    for seed in seeds.clone() {
        let mut random = Random::seed_from_u64(seed);
        let (at, cycles) = (
            random.random_range(0..1200),
            [1, 1, 7, 200][random.random_range(0..4)],
        );
        let settings = format!(
            "sim.seed={seed}; sim.pattern={}; sim.load={}; sim.sink_stall={}; sim.bytes=[8,300]; sim.cycles=4500; \
             sim.faults=[{{at={at}, action='reset', node={}, cycles={cycles}}}]",
            ["bitcomp", "uniform"][random.random_range(0..2)],
            [0.4, 1.0][random.random_range(0..2)],
            [0.0, 0.3][random.random_range(0..2)],
            seed % 3,
        );
        let report = passed(rig.run(&settings), &settings);
        lost += report.frames.counts.lost;
        marked += report.damaged;
        counted += report.losses_counted;
    }
    // Trials that harmed nothing would show nothing.
    let trials = seeds.count() as u64;
    assert!(
        lost > trials / 2 && marked > trials / 4 && counted > trials / 2,
        "{lost} {marked} {counted}"
    );
}

#[test]
fn a_reset_keeps_the_promise_in_500_trials() {
    reset_trials(&ROW_RIG, 0..500);
}

#[test]
fn a_reset_keeps_the_promise_in_500_more() {
    reset_trials(&ROW_RIG, 500..1000);
}

#[test]
fn a_reset_keeps_the_promise_across_a_user_clock() {
    reset_trials(&OPTIONS_RIG, 0..30);
}

#[test]
fn a_frame_whose_sender_is_reset_and_then_silent_is_closed() {
    let settings = "sim.pattern=bitcomp; sim.bytes=4000; sim.load=1; sim.cycles=100; \
        sim.faults=[{at=1000, action='reset', node=0}]";
    let report = passed(ROW_RIG.run(settings), settings);
    assert!(
        report.damaged == 1 && report.losses_counted >= 1,
        "{report:?}"
    );
}

#[test]
fn new_routes_lead_around_a_dead_cable() {
    for seed in 0..6 {
        let (node, port, at) = (seed, seed % 4, 1500 + 211 * seed);
        let settings = format!(
            "network.size=[3,3]; sim.seed={seed}; sim.cycles=9000; sim.bytes=[8,1500]; \
             sim.faults=[{{at=1000, action='unplug', node={node}, port={port}}}, {{at={at}, action='reroute'}}]"
        );
        let report = passed(GENERAL_RIG.run(&settings), &settings);
        let counts = report.frames.counts;
        assert!(
            counts.lost > 0 && counts.delivered > counts.lost,
            "{counts:?}"
        );
        assert!(report.losses_counted > 0);
    }
}
