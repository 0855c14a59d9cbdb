//! The global counter on whole clusters.

use std::sync::LazyLock;

use linkloom_sim::cluster::CounterReport;

use super::rig::{Rig, passed};

const RING: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\nglobal_counter.master = 1\n\
    network = { topology = 'ring', size = 5, mtu = 64 }\n\
    sim = { cycles = 30000, bytes = [1, 200], clock_ppm = [100, -100] }\n";

static RING_RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(RING, "", |_| {}));

fn run(settings: &str) -> CounterReport {
    let report = passed(RING_RIG.run(settings), settings)
        .global_counter
        .unwrap();
    assert!(
        report.samples > 500 && report.max_hop_error <= 2,
        "{settings}: {report:?}"
    );
    report
}

#[test]
fn counts_stay_within_2_cycles_a_hop_whatever_the_delay_load_and_errors() {
    for settings in [
        "sim.load=1",
        "sim.load=1; sim.clock_ppm=[-100,100]; sim.phy_latency=96",
        "sim.load=0.001; sim.phy_latency=9",
        "cable.ber=1e-5",
        "sim.faults=[{at=0,action='stall',node=1,cycles=30000}]",
    ] {
        let report = run(settings);
        assert!(
            report.falls == 0 && report.valid_cycles.unwrap() < 14_000,
            "{settings}: {report:?}"
        );
    }
}

#[test]
fn counts_are_not_valid_while_cut_off_and_then_recover() {
    let unplug = "{at=14000,action='unplug',node=1,port=0}";
    for (faults, falls) in [
        (
            format!("{unplug},{{at=35000,action='plug',node=1,port=0}}"),
            2,
        ),
        (format!("{unplug},{{at=25000,action='reroute'}}"), 4),
        ("{at=19000,action='reset',node=1}".to_owned(), 4),
        ("{at=19000,action='reset',node=2}".to_owned(), 1),
    ] {
        // A reset node's own fall is not counted, and the master's at new routes may be too short to show.
        let seen = run(&format!("sim.faults=[{faults}]")).falls;
        assert!(seen == falls || (seen, falls) == (5, 4), "{faults}: {seen}");
    }
}

#[test]
fn counts_become_valid_over_the_longest_link_for_these_clocks() {
    let long =
        "cable.length_m=720; sim.phy_latency=96; network.size=2; sim.cycles=60000; sim.load=0.05";
    let report = passed(Rig::new(RING, long, |_| {}).run(long), long)
        .global_counter
        .unwrap();
    assert!(report.samples > 30 && report.falls == 0, "{report:?}");
}

#[test]
fn a_counter_that_ignores_the_links_delay_is_caught() {
    let rig = Rig::new(RING, "", |rtl| {
        let file = rtl
            .files
            .iter_mut()
            .find(|file| file.name == "net__follower.v")
            .unwrap();
        assert!(file.text.contains("+ flight"), "{}", file.text);
        file.text = file.text.replace("+ flight", "+ (flight >> 1)");
    });
    let failures = rig.run("sim.cycles=5000").failures;
    assert!(
        failures[0].contains("cycles a hop from the master's"),
        "{failures:?}"
    );
}
