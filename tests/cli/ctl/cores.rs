//! The `aurora` and `bert` cores, and a node on a board.

use serde_json::json;

use super::rig::{Served, column};
use crate::sandbox::Sandbox;

const AURORA: &str = "name = 'pipe'\ncore = 'aurora'\ncontrol.uart = true\nsim.cycles = 2000\n";

const TESTER: &str = "name = 'tester'\ncore = 'bert'\ncontrol.uart = true\n\
    bert = { channels = 2, mode = 'raw', patterns = ['prbs31'] }\nsim.cycles = 2000\n";

/// Its nodes wait for their numbers, and its transceivers can be tuned. Setting 0 kills a link.
const BOARDS: &str = r#"
name = "trio"
core = "node"
board = "kc705"
node_id = "ctl"
router.ports = 2
network = { topology = "ring", size = 3, mtu = 64 }
transceiver = { lanes = ["sfp", "sma"], reference = "onboard" }
control.traffic = false
sim = { cycles = 2000, load = 0.05, bytes = 64, tuned_ber = [0.3, 0.0] }
"#;

#[test]
fn an_aurora_core_shows_its_link_and_counts() {
    let sim = Served::new(AURORA, "");
    let status = sim.report("status", 0);
    assert_eq!(
        (&status["core"], &status["notes"]),
        (&json!("aurora"), &json!([]))
    );
    assert_eq!(column(&status["links"], "state"), json!(["up"]));
    sim.ctl("bert").is_refused(&["no testers"]);
    sim.ctl("read --node @0 magic")
        .is_refused(&["only a node's links"]);
    let report = sim.stop();
    assert_eq!(report["passed"], true);
    let counted = status["nodes"][0]["frames_received"].as_u64().unwrap();
    assert!((1..report["delivered"].as_u64().unwrap()).contains(&counted));
}

#[test]
fn a_bert_core_measures_the_ratio_of_its_cables() {
    let sim = Served::new(&format!("{TESTER}cable.ber = 1e-3"), "");
    assert_eq!(sim.report("bert --ber 2e-3", 0)["failures"], json!([]));
    let report = sim.report("bert --ber 1e-6", 1);
    assert_eq!(
        column(&report["links"], "result"),
        json!(["failed", "failed"])
    );
    for ratio in column(&report["links"], "ber").as_array().unwrap() {
        assert!(
            (0.5e-3..1.5e-3).contains(&ratio.as_f64().unwrap()),
            "{report}"
        );
    }
    sim.ctl("bert --preemphasis 1")
        .is_refused(&["cannot change their pre-emphasis"]);
    assert_eq!(sim.stop()["passed"], true);
}

#[test]
fn nodes_without_numbers_are_numbered_and_a_sweep_survives_a_fatal_setting() {
    let sim = Served::new(BOARDS, "");
    let status = sim.report("status", 0);
    assert_eq!(
        column(&status["nodes"], "node"),
        json!(["@here", "@0", "@1"])
    );
    assert_eq!(
        column(&status["links"], "why"),
        json!(vec!["held for a number"; 6])
    );
    assert_eq!(
        column(&sim.report("assign", 0)["nodes"], "path"),
        json!([[], [0], [1]])
    );
    assert_eq!(sim.report("cables", 0)["as_designed"], 3);

    let sweep = format!(
        "ctl --port {} bert --link 0:0 --ber 1e-4 --preemphasis 0,1 --timeout 3 --json",
        sim.port
    );
    assert_eq!(
        sim.sandbox.run(&sweep).json()["settings"],
        json!([
            { "preemphasis": 0, "passed": 0, "links": 2 },
            { "preemphasis": 1, "passed": 2, "links": 2 },
        ])
    );
    assert_eq!(sim.read("all", "link0.control link1.control"), [0; 6]);
    let report = sim.stop();
    assert_eq!(
        (&report["failures"], &report["lost"]),
        (&json!([]), &json!(0))
    );
}

#[test]
fn designs_with_a_uart_simulate_without_anyone_on_it() {
    for design in [AURORA, TESTER, BOARDS] {
        let sandbox = Sandbox::new();
        sandbox.write("net.toml", design);
        assert_eq!(sandbox.run("sim net.toml --json").json()["passed"], true);
    }
}
