//! `ctl traffic`

use super::rig::{Served, column};
use crate::processor::RING;
use crate::sandbox::{Run, Sandbox};
use serde_json::json;

#[test]
fn a_pattern_runs_at_its_load_and_the_streams_are_given_back() {
    let served = Served::new(
        &format!("{RING}sim = {{ load = 0.3, bytes = [8, 300] }}"),
        " --idle",
    );
    let report = served.report("traffic --frames 12 --passes 20 --echo 4", 0);
    assert_eq!(
        column(&report["nodes"], "sent"),
        json!([240, 240, 240, 240])
    );
    assert_eq!(
        (&report["received"], &report["latency"]["count"]),
        (&json!(960), &json!(240))
    );
    assert!(
        (report["throughput"].as_f64().unwrap() - 0.3).abs() < 0.005,
        "{report}"
    );
    assert_eq!(
        served.read(
            "all",
            "traffic.status.is_sending traffic.status.is_checking"
        ),
        [0; 8]
    );

    let table = served
        .ctl("traffic --frames 4 --seconds 0.1 --set sim.pattern=hotspot --set sim.load=1")
        .succeeds();
    assert!(
        table.contains("round trip") && table.lines().count() >= 6,
        "{table}"
    );
}

#[test]
fn a_trace_has_the_latency_that_the_simulator_measures() {
    let served = Served::new(RING, " --idle");
    served.sandbox.write("trace.csv", "0,2,2,64\n500,0,1,20\n");
    let report = served.report("traffic --echo 0 --set sim.pattern=trace.csv", 0);
    assert_eq!(column(&report["nodes"], "received"), json!([0, 1, 1, 0]));
    served.sandbox.write("trace.csv", "0,2,2,64\n");
    let simulated = served
        .sandbox
        .run("sim net.toml --json --set sim.pattern=trace.csv")
        .json();
    // The simulator stops at the first of the 32 words.
    let cycles = simulated["latency"]["max"].as_u64().unwrap() + 31;
    assert_eq!(
        report["latency"],
        json!({ "count": 1, "min": cycles, "mean": cycles as f64, "max": cycles })
    );
}

#[test]
fn frames_behind_a_dead_cable_fail_the_run_and_stay_from_the_user() {
    let fault = "sim.faults = [{ at = 0, action = 'unplug', node = 1, port = 0 }]";
    let served = Served::new(&format!("{RING}{fault}"), " --idle");
    // The wait for frames that never come is as long as the timeout.
    let arguments =
        "--design net.toml --timeout 3 traffic --frames 1 --passes 1 --set sim.pattern=neighbour";
    let run: Run = served
        .sandbox
        .run(&format!("ctl --port {} {arguments}", served.port));
    run.exits(1, &["1 frame did not arrive", "keep the streams"]);
    assert_eq!(served.read("all", "traffic.status.is_checking"), [1; 4]);
}

#[test]
fn traffic_that_the_generator_cannot_play_is_refused_before_the_port_is_opened() {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", RING);
    sandbox.write("late.csv", "16777216,0,1,8\n");
    sandbox.write("many.csv", "0,3,1,8\n".repeat(1025));
    for (setting, phrase) in [
        ("bytes=7", "from 8 to 65535"),
        ("bytes=65536", "from 8 to 65535"),
        ("load=0.0001", "lower `--frames`"),
        ("pattern=late.csv", "cycle 16777216"),
        ("pattern=many.csv", "from node 3"),
    ] {
        sandbox
            .run(&format!(
                "ctl --port none --design net.toml traffic --set sim.{setting}"
            ))
            .is_refused(&[phrase]);
    }
}
