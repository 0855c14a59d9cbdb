//! Eight nodes, and one serial cable.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::mpsc;

use linkloom_registers::letter::Order;
use linkloom_registers::{link, route};
use serde_json::{Value, json};

use super::rig::{CUBE, Device, Served, column, ctl_on, signal};

const DEAD_CABLE: &str = "faults = [{ at = 500, action = 'unplug', node = 0, port = 1 }]";

fn cube(keys: &str, options: &str) -> Served {
    Served::new(&format!("{CUBE}{keys}"), options)
}

#[track_caller]
fn assert_passed(report: Value) -> Value {
    assert_eq!(report["failures"], json!([]));
    assert!(report["delivered"].as_u64().unwrap() > 100);
    report
}

#[test]
fn cables_names_two_swapped_cables() {
    let sim = cube("swap_plugs = [[[5, 0], [5, 1]]]", " --idle");
    assert_eq!(
        sim.ctl("cables").exits(1, &["not cabled as designed"]),
        "10 of 12 cables as designed
  node 4 port 0 goes to node 5 port 1, expected port 0
  node 5 port 0 goes to node 7, expected node 4
  node 5 port 1 goes to node 4, expected node 7
  node 7 port 1 goes to node 5 port 0, expected port 1
swap the plugs in node 5 port 0 and node 5 port 1
"
    );
    sim.ctl("assign")
        .exits(1, &["nothing was changed", "node 5 port 0 goes to node 7"]);
}

#[test]
fn bert_finds_the_one_noisy_cable_and_loses_no_frame() {
    let sim = cube(
        "faults = [{ at = 0, action = 'errors', node = 2, port = 2, ber = 3e-5 }]",
        "",
    );
    let report = sim.report("bert --ber 4e-6", 1);
    assert_eq!(
        report["failures"],
        json!(["node 2 port 2", "node 6 port 2"])
    );
    let rows = report["links"].as_array().unwrap();
    assert_eq!(rows.len(), 24);
    for row in rows {
        let figure = |key: &str| row[key].as_f64().unwrap();
        if row["result"] == "passed" {
            assert!(
                figure("errors") == 0.0 && figure("bits") >= 2.995 / 4e-6,
                "{row}"
            );
        } else {
            // Decoding makes a few wrong bits of each one on the line.
            assert!((3e-5..5e-4).contains(&figure("ber")), "{row}");
        }
    }
    assert_eq!(assert_passed(sim.stop())["lost"], 0);
}

#[test]
fn an_interrupted_bert_leaves_no_link_testing() {
    let sim = cube("", "");
    let (sender, is_counting) = mpsc::channel();
    let relay = Device::relay(&sim.port, move |orders| {
        if orders.contains(&Order::Read(link::TEST_BITS.address(1))) {
            let _ = sender.send(());
        }
        true
    });
    let mut command = sim
        .sandbox
        .command(&ctl_on(&relay.port, "bert --link 0:1 --json"));
    let bert = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    is_counting.recv().unwrap();
    (sim.sandbox.run(&ctl_on(&relay.port, "status"))).is_refused(&["another program is using it"]);
    signal(&bert, "INT");
    let output = bert.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["interrupted"]),
        (Some(1), &json!(true))
    );
    assert_eq!(column(&report["links"], "node"), json!(["0", "2"]));
    assert_eq!(
        column(&report["links"], "result"),
        json!(["unproven", "unproven"])
    );
    drop(relay);
    let far_end = sim.read("@1", "link1.control link1.test_bits");
    assert!(far_end[0] == 0 && far_end[1] > 0, "{far_end:?}");
    assert_eq!(assert_passed(sim.stop())["lost"], 0);
}

#[test]
fn a_dead_cable_stops_the_traffic() {
    let report = cube(DEAD_CABLE, "").stop();
    assert_eq!(report["hang"]["cause"], "link_down");
}

#[test]
fn routes_restores_traffic_around_a_dead_cable_and_never_runs_half_a_change() {
    let sim = cube(DEAD_CABLE, "");
    let status = sim.ctl("status").succeeds();
    assert!(
        status.contains("22 of 24 links up") && status.contains("no signal"),
        "{status}"
    );
    let sent = || sim.read("@here", "frames_sent")[0];
    let stuck = sent();

    // The serial cable comes out once two nodes have their new routes.
    let mut tables = 0;
    let relay = Device::relay(&sim.port, move |orders| {
        tables +=
            usize::from(matches!(orders[0], Order::Write(at, _) if at == route::HOP.address(0)));
        tables <= 2
    });
    let cut_off = ctl_on(&relay.port, "routes").replace("--timeout 20", "--timeout 3");
    sim.sandbox
        .run(&cut_off)
        .exits(1, &["left held", "run `routes` again"]);
    drop(relay);
    let states = sim.read("all", "routing.progress");
    // All are still empty, and only some have been rewritten.
    assert_eq!(states.len(), 8);
    assert_eq!(BTreeSet::from_iter(states), BTreeSet::from([0b01, 0b11]));

    let report = sim.report("routes", 0);
    assert_eq!(
        report["dead"],
        json!([{ "cable": 1, "a": [0, 1], "b": [2, 1], "why": "down or misplaced" }])
    );
    assert_eq!(report["loaded"], true);
    assert_eq!(sim.report("routes", 0)["needed"], false);
    assert!(sent() > stuck + 100);
    // Every frame that was begun after the change has arrived.
    assert_passed(sim.stop());
}

#[test]
fn duplicate_numbers_and_a_dead_node_are_named_and_worked_around() {
    let sim = cube(
        "node_ids = [0, 1, 2, 3, 4, 4]\n\
         faults = [{ at = 0, action = 'reset', node = 7, cycles = 1000000000 }]",
        " --idle --serve-node 1",
    );
    sim.ctl("routes")
        .exits(1, &["these share the number 4: ", "4@2", "4@0,2"]);
    let report = sim.report("assign", 1);
    assert_eq!(
        column(&report["nodes"], "number"),
        json!([0, 1, 2, 3, 4, 5, 6])
    );
    assert_eq!(
        column(&report["nodes"], "was"),
        json!([0, 1, 2, 3, 4, 4, 6])
    );
    assert_eq!(report["missing_nodes"], json!([7]));
    sim.ctl("routes")
        .exits(1, &["node 7 is cut off", "--without 7"]);
    let report = sim.report("routes --without 7 --dead 1:0", 0);
    assert_eq!(report["dead"].as_array().unwrap().len(), 4);
    let ports = sim.read("@here", "route0.hop.port route7.hop.port");
    assert!(matches!(ports[..], [1 | 2, 3]), "{ports:?}");
}

#[test]
fn a_lost_letter_is_sent_again_and_a_long_one_in_pieces() {
    let sim = cube("", " --idle");
    let mut letters = 0;
    let relay = Device::relay(&sim.port, move |orders| {
        letters += 1;
        // The third node to be explored hears nothing long.
        let is_marking =
            |mark| matches!(orders.last(), Some(Order::Write(_, it)) if it & 0xff == mark);
        letters != 3 && !(orders.len() > 4 && is_marking(2))
    });
    let cables = ctl_on(&relay.port, "cables").replace("--timeout 20", "--timeout 3");
    assert_eq!(
        sim.sandbox.run(&cables).succeeds(),
        "12 of 12 cables as designed\n"
    );
}

#[test]
fn registers_are_read_and_written_by_name_address_number_and_path() {
    let sim = cube("", " --idle");
    sim.ctl("write --node 6 SCRATCH 0x7e7d_0001").succeeds();
    assert_eq!(
        sim.read("@1,2", "0x18 place.number link[2].status.peer_node"),
        [0x7e7d_0001, 6, 2]
    );
    assert_eq!(sim.read("@here", "node.scratch"), [0]);
    sim.ctl("write --node @2 link1.control.preemphasis 5")
        .succeeds();
    sim.ctl("write --node @2 link1.control.is_tuned 1")
        .succeeds();
    assert_eq!(
        sim.ctl("read --node @2 link1.control link1.status.state")
            .succeeds(),
        "node @2  link1.control       0x00000502  test=0 is_tuned=1 preemphasis=5\n\
         node @2  link1.status.state  up\n"
    );
    for (arguments, phrase) in [
        ("read scrach", "did you mean `scratch`?"),
        ("read link.status", "as in `link0.status`"),
        ("read link64.status", "no design has a `link64`"),
        ("read 0x19", "a multiple of 4"),
        ("read link3.status", "has no register link3.status"),
        ("write magic 1", "can only be read"),
        ("write link0.control.test 2", "does not fit"),
        ("write route0.hop 1", "cannot be written now"),
        ("read --node x magic", "write a node's number"),
        ("status --set network.mtu=128", "holds another design"),
    ] {
        sim.ctl(arguments).is_refused(&[phrase]);
    }
}
