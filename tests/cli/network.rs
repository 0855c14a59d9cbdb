//! Planning a cluster: what `check` says of it, and the cabling files that `generate` writes.

use serde_json::json;

use crate::sandbox::Sandbox;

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
    let figures = [
        "nodes",
        "cables",
        "diameter",
        "busiest_link_load",
    ];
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
        ("network.routing=adaptive", "not built"),
        ("name=phy3_tx_data", "port"),
    ] {
        let run = sandbox.run(&format!("check net.toml --set {setting}"));
        run.is_refused(&[setting, phrase, "help:"]);
    }
}
