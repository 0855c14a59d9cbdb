//! Planning a cluster: what `check` says of it, and the cabling files that `generate` writes.

use serde_json::json;

use crate::sandbox::{DESIGN, Sandbox};

/// `network` starts on line 4.
fn cluster(network: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "net.toml",
        format!("name = 'net'\ncore = 'node'\n[network]\n{network}"),
    );
    sandbox
}

#[test]
fn check_gives_the_figures_of_the_routes() {
    let report = cluster("")
        .run_without_tools("check net.toml --json")
        .json();
    let figures = ["nodes", "cables", "diameter", "busiest_link_load"];
    let figures = figures.map(|key| &report["network"][key]);
    assert_eq!(json!(figures), json!([64, 192, 6, 0.5]));
    let mean_hops = report["network"]["mean_hops"].as_f64().unwrap();
    assert!((mean_hops - 192.0 / 63.0).abs() < 1e-12);
    assert_eq!(report["node"]["vcs"], 1);
}

#[test]
fn check_says_when_too_few_channels_force_detours() {
    let sandbox = cluster("topology = 'ring'\nsize = 8");
    let enough = sandbox.run("check net.toml").succeeds();
    assert!(enough.contains("on 2 virtual channels\n") && enough.contains("diameter 4"));
    let too_few = sandbox.run("check net.toml --set router.vcs=1").succeeds();
    assert!(too_few.contains("`router.vcs = 2`") && too_few.contains("diameter 6"));
}

#[test]
fn a_bad_network_is_refused_with_its_place_and_nothing_is_written() {
    let sandbox = cluster("cables = [\n  [0, 1],\n  [1, 2],\n  [2, 2],\n]");
    let run = sandbox.run("generate net.toml -o out");
    run.is_refused(&["net.toml:7:3", "joins node 2 to itself", "help:"]);
    assert!(!sandbox.path("out").exists());

    let sandbox = cluster("size = 4");
    for (setting, phrase) in [
        ("network.dead=[[0,1],[1,2]]", "node 1 is cut off"),
        ("network.size=[64,64,64]", "262144 nodes"),
        ("network.detours=random", "only for adaptive routing"),
        ("classes.weights=[1,16]", "from 1 to 15"),
        ("classes.weights=[1]", "2 to 4 classes"),
        ("name=phy3_tx_data", "port"),
    ] {
        let run = sandbox.run(&format!("check net.toml --set {setting}"));
        run.is_refused(&[setting, phrase, "help:"]);
    }
}

#[test]
fn the_cable_list_the_picture_and_the_manifest_agree() {
    let sandbox = cluster("cables = [[0, 1], [[1, 3], 2], [2, 0]]\ndead = [[0, 2]]");
    let run = sandbox.run_without_tools("generate net.toml -o out --set router.ports=4");
    assert!(run.succeeds().contains("cables.csv"));
    assert_eq!(
        sandbox.read("out/cables.csv"),
        "cable,a_node,a_port,b_node,b_port,dead\n0,0,0,1,0,false\n1,1,3,2,0,false\n2,2,1,0,1,true\n"
    );
    let manifest = sandbox.manifest("out");
    let ends = [([0, 0], [1, 0]), ([1, 3], [2, 0]), ([2, 1], [0, 1])];
    assert_eq!(
        manifest["cables"],
        json!(ends.map(|(a, b)| json!({ "a": a, "b": b })))
    );
    let picture = sandbox.read("out/topology.svg");
    assert_eq!(picture.matches("<path").count(), 3);
    assert!(picture.contains("cable 2 (dead): node 2 port 1 to node 0 port 1"));

    let files = manifest["files"].as_array().unwrap();
    assert_eq!(files.len(), sandbox.snapshot("out/rtl").len());
    for port in manifest["ports"].as_array().unwrap() {
        let run = sandbox.run(&format!("check net.toml --set name={}", port["name"]));
        run.is_refused(&["`name`"]);
    }
}

#[test]
fn cabling_files_are_replaced_and_removed_like_the_verilog() {
    let sandbox = cluster("size = 3\n[router]\nports = 2");
    sandbox.run("generate net.toml -o out").succeeds();
    sandbox
        .run("generate net.toml -o out --set network.size=4")
        .succeeds();
    assert_eq!(sandbox.read("out/cables.csv").lines().count(), 5);

    sandbox.write("out/cables.csv", "with my own labels");
    (sandbox.run("generate net.toml -o out")).is_refused(&["cables.csv has been edited"]);
    sandbox.write("net.toml", DESIGN);
    sandbox
        .run("generate net.toml -o out")
        .exits(0, &["cables.csv"]);
    assert_eq!(sandbox.read("out/cables.csv"), "with my own labels");
    assert!(!sandbox.path("out/topology.svg").exists());
}

#[test]
fn buffers_grow_with_the_cable_and_on_request() {
    let words = |setting: &str| {
        let report = cluster("")
            .run(&format!("check net.toml --json --set {setting}"))
            .json();
        report["derived"]["buffer_words"].as_u64().unwrap()
    };
    assert!(words("cable.length_m=1000") > words("cable.length_m=1"));
    assert!(words("router.buffer=5000") >= 5000);
}
