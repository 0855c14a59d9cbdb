//! `linkloom sweep`, and the page that `sim --report` writes.

use crate::sandbox::Sandbox;

#[test]
fn the_default_sweep_shows_latency_rising_with_load() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("sweep net.toml --json").json();
    let runs = report["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 10);
    let (lightest, heaviest) = (&runs[0], &runs[9]);
    assert_eq!(lightest["settings"]["sim.load"], 0.1);
    assert!(lightest["saturated"] == false && heaviest["saturated"] == true);
    let mean = |run: &serde_json::Value, key: &str| run[key]["mean"].as_f64().unwrap();
    assert!(mean(lightest, "total_latency") < 50.0);
    // Past saturation frames queue at their sources, which `latency` alone would hide.
    assert!(mean(heaviest, "total_latency") > 20.0 * mean(heaviest, "latency"));

    let files = sandbox.snapshot("build/net-sweep");
    assert_eq!(files["sweep.csv"].lines().count(), 11);
    assert!(files["sweep.csv"].starts_with("sim.load,passed,"));
    assert_eq!(files["latency.svg"].matches("<circle").count(), 10);
}

#[test]
fn each_run_of_a_sweep_is_the_sim_with_those_settings() {
    let sandbox = Sandbox::new();
    let mut sweep = sandbox
        .run("sweep net.toml --vary sim.bytes=8,[1,99] --patterns uniform,hotspot --seeds 2 --set sim.cycles=3000 --json")
        .json();
    let mut alone = sandbox
        .run("sim net.toml --set sim.bytes=[1,99] --set sim.pattern=hotspot --seed 2 --set sim.cycles=3000 --json")
        .json();
    let runs = sweep["runs"].as_array_mut().unwrap();
    assert_eq!(runs.len(), 8);
    alone["settings"] =
        serde_json::json!({"sim.bytes": [1, 99], "sim.pattern": "hotspot", "sim.seed": 2});
    alone["cycles_per_second"] = runs[7]["cycles_per_second"].clone();
    assert_eq!(runs[7], alone);
}

#[test]
fn bad_lists_are_refused_before_anything_runs() {
    let sandbox = Sandbox::new();
    for (arguments, phrase) in [
        ("--loads 0.5,2", "sim.load=2"),
        ("--vary sim.byts=1,2", "did you mean `bytes`"),
        ("--vary sim.bytes", "lacks a key or a value"),
        ("--loads 0.5 --vary sim.load=1", "varied twice"),
        ("--seeds 2000", "20000 runs"),
    ] {
        sandbox
            .run_without_tools(&format!("sweep net.toml {arguments}"))
            .is_refused(&[phrase]);
    }
    assert!(!sandbox.path("build").exists());
}

#[test]
fn a_users_text_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write("=<b>.csv", "0,0,2,64\n");
    sandbox
        .run("sweep net.toml --loads 0.5 --patterns =<b>.csv -o out")
        .succeeds();
    sandbox
        .run("sim net.toml --set sim.pattern==<b>.csv --report out/sim.html")
        .succeeds();
    let files = sandbox.snapshot("out");
    assert!(files["sweep.csv"].contains(",'=<b>.csv,"));
    for name in ["sweep.html", "latency.svg", "sim.html"] {
        assert!(
            files[name].contains("&lt;b&gt;") && !files[name].contains("<b>"),
            "{name}"
        );
    }
}

#[test]
fn a_report_is_one_page_with_its_plots_inside() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("sim net.toml --report run.html").succeeds();
    let page = sandbox.read("run.html");
    assert!(page.contains(text.lines().nth(1).unwrap()));
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(!page.contains("src=") && !page.contains("href="));
    sandbox
        .run("sim net.toml --report net.toml")
        .is_refused(&[".html"]);
}
