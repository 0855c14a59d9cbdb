//! `linkloom sim` on a cluster.

use super::rig::ROW;
use crate::sandbox::Sandbox;

fn sandbox(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", format!("{ROW}{more}"));
    sandbox
}

#[test]
fn json_has_every_promised_key_and_leaves_start_up_out() {
    let sandbox = sandbox("load = 0.3\n");
    let report = sandbox
        .run("sim net.toml --json --set sim.cycles=100000")
        .json();
    assert_eq!(report["passed"], true);
    assert!(report["cycles"].as_u64().unwrap() > 100_000 + report["up_cycles"].as_u64().unwrap());
    assert!(report["cycles_per_second"].as_f64().unwrap() > 0.0);
    assert!(report["sent"].as_u64().unwrap() > 1000);
    assert_eq!(report["delivered"], report["sent"]);
    for fault in ["lost", "duplicated", "corrupted", "reordered", "replays"] {
        assert_eq!(report[fault], 0);
    }
    assert!((report["throughput"].as_f64().unwrap() - 0.3).abs() < 0.02);
    let latency = ["min", "mean", "p99", "max"].map(|key| report["latency"][key].as_f64().unwrap());
    assert!(latency[0] > 0.0 && latency.is_sorted(), "{latency:?}");
    assert_eq!(report["links"].as_array().unwrap().len(), 4);
}

#[test]
fn a_trace_loads_only_the_links_on_its_way() {
    let sandbox = sandbox("pattern = 'trace.csv'\n");
    sandbox.write("trace.csv", "0,0,1,6000\n");
    let report = sandbox.run("sim net.toml --json --report run.html").json();
    assert_eq!(report["delivered"], 1);
    for link in report["links"].as_array().unwrap() {
        let is_on_the_way = link["from"][0] == 0;
        assert_eq!(
            link["load"].as_f64().unwrap() > 0.6,
            is_on_the_way,
            "{link}"
        );
    }
    assert!(sandbox.read("run.html").contains("<h2>Topology"));
}

#[test]
fn a_hang_fails_the_run_and_says_who_waits() {
    let sandbox = sandbox("load = 1\n[[sim.faults]]\nat = 100\naction = 'stall'\nnode = 2\n");
    let run = sandbox.run("sim net.toml");
    let text = run.exits(1, &["failed its simulation"]);
    assert!(
        text.contains("a receiver takes nothing") && text.contains("waits for port"),
        "{text}"
    );
}

#[test]
fn waveforms_are_of_the_chosen_node() {
    let sandbox = sandbox("pattern = 'trace.csv'\n");
    sandbox.write("trace.csv", "0,2,2,6000\n");
    let [idle, busy] = [0, 2].map(|node| {
        sandbox
            .run(&format!("sim net.toml --wave run.fst --wave-node {node}"))
            .succeeds();
        sandbox.path("run.fst").metadata().unwrap().len()
    });
    assert!(busy > idle + 12_000, "{idle} and {busy}");
    sandbox
        .run("sim net.toml --wave run.fst --wave-node 3")
        .is_refused(&["no node 3"]);
}

#[test]
fn a_bad_fault_is_refused_on_its_own_line() {
    let first = "{ at = 5, action = 'unplug', node = 0, port = 0 }";
    for (fault, phrase) in [
        ("7", "write each fault like"),
        ("{ action = 'reset', node = 0 }", "without `at`"),
        ("{ at = 4, action = 'reset', node = 0 }", "in order of time"),
        (
            "{ at = 9, action = 'rest', node = 0 }",
            "did you mean `reset`",
        ),
        ("{ at = 9, action = 'reset', node = 3 }", "from 0 to 2"),
        (
            "{ at = 9, action = 'reset', node = 0, cycle = 2 }",
            "did you mean `cycles`",
        ),
        (
            "{ at = 9, action = 'plug', node = 0, port = 1 }",
            "has no cable",
        ),
        (
            "{ at = 9, action = 'errors', node = 0, port = 0, ber = 2 }",
            "at most 0.5",
        ),
        ("{ at = 9, action = 'reroute' }", "node 0 is cut off"),
    ] {
        let sandbox = sandbox(&format!("faults = [\n{first},\n{fault},\n]\n"));
        sandbox
            .run_without_tools("sim net.toml")
            .is_refused(&["net.toml:13:", phrase]);
    }
    sandbox("user_clock_ratio = 2\n")
        .run("check net.toml")
        .is_refused(&["user_clock = true"]);
}
