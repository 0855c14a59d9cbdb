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

/// The sender counts from zero again, and the second reset loses just enough of its next frame to
/// bring it back to the number that the open frame is waiting for.
#[test]
fn two_resets_do_not_splice_two_frames() {
    for second in (3000..3500).step_by(100) {
        let faults = format!(
            "network.topology=ring; network.size=4; sim.faults=[{{at=1900, action='reset', node=0}}, {{at={second}, action='reset', node=1}}]"
        );
        let report = passed(
            GENERAL_RIG.play(&faults, [[0, 0, 2, 4096], [2000, 0, 2, 4096]]),
            &faults,
        );
        assert!(report.damaged > 0, "{faults}");
    }
}

#[test]
fn written_routes_outlast_a_reset() {
    let settings = "network.topology=ring; network.size=4; sim.load=0.5; sim.cycles=10000; sim.faults=[\
        {at=1000, action='unplug', node=0, port=0}, {at=2000, action='reroute'}, {at=6000, action='reset', node=0}]";
    passed(GENERAL_RIG.run(settings), settings);
}

#[test]
fn a_broken_frame_is_closed_while_its_destination_is_busy() {
    let settings = "sim.sink_stall=0.6; sim.faults=[{at=1000, action='reset', node=0}]";
    let backlog = || std::iter::repeat_n([1500, 2, 2, 256], 120);
    let outcome = ROW_RIG.play(settings, backlog().chain([[0, 0, 2, 4096]]));
    let (cycles, without) = (outcome.cycles, ROW_RIG.play(settings, backlog()).cycles);
    assert_eq!(passed(outcome, settings).damaged, 1);
    assert!(
        cycles < without + 3000,
        "the run waited for the mark: {cycles} against {without}"
    );
}
