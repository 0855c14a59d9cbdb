//! `linkloom sim`, and other people's tools on what `generate` writes.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use linkloom_tools::{Tool, run};

use crate::sandbox::{Run, Sandbox};

#[test]
fn json_has_every_promised_key_and_follows_the_seed() {
    let sandbox = Sandbox::new();
    let with_seed = |seed| {
        let mut report = sandbox
            .run(&format!("sim net.toml --json --threads 1 --seed {seed}"))
            .json();
        assert!(report["cycles_per_second"].take().as_f64().unwrap() > 0.0);
        report
    };
    let report = with_seed(5);
    assert_eq!(report["passed"], true);
    assert!(report["cycles"].as_u64().unwrap() >= 100_000);
    assert!(report["sent"].as_u64().unwrap() > 1000);
    assert_eq!(report["delivered"], report["sent"]);
    for fault in ["lost", "duplicated", "corrupted", "reordered"] {
        assert_eq!(report[fault], 0);
    }
    assert!((report["throughput"].as_f64().unwrap() - 0.5).abs() < 0.03);
    let latency = ["min", "mean", "p99", "max"].map(|key| report["latency"][key].as_f64().unwrap());
    assert!(latency[0] == 2.0 && latency.is_sorted(), "{latency:?}");
    assert_eq!(report, with_seed(5));
    assert_ne!(report, with_seed(6));
}

#[test]
fn a_trace_is_played_as_written() {
    let sandbox = Sandbox::new();
    sandbox.write("trace.csv", "0,0,2,64\n0,1,2,1500\n5000,2,0,1\n");
    let text = sandbox
        .run("sim net.toml --set sim.pattern=trace.csv")
        .succeeds();
    assert!(
        text.starts_with("net passed") && text.contains("3 sent, 3 delivered"),
        "{text}"
    );
}

#[test]
fn waveforms_are_written_as_fst() {
    let sandbox = Sandbox::new();
    let wave_bytes = |cycles| {
        sandbox
            .run(&format!(
                "sim net.toml --wave run.fst --set sim.cycles={cycles}"
            ))
            .succeeds();
        fs::read(sandbox.path("run.fst")).unwrap()
    };
    let (short, long) = (wave_bytes(100), wave_bytes(5000));
    assert!(
        long.len() > 5 * short.len(),
        "{} and {}",
        short.len(),
        long.len()
    );
    sandbox
        .run("sim net.toml --wave net.toml")
        .is_refused(&[".fst"]);
    sandbox
        .run("sim net.toml --wave no/such/run.fst")
        .is_refused(&["no/such/run.fst"]);
}

#[test]
fn simultaneous_runs_share_one_model_in_a_cache_with_spaces() {
    let sandbox = Sandbox::new();
    let cache = sandbox.path("my cache");
    let start = || {
        let mut command = sandbox.command("sim net.toml --set sim.cycles=100");
        command
            .env("LINKLOOM_CACHE", &cache)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in [start(), start()] {
        assert!(child.wait().unwrap().success());
    }
    let folders = fs::read_dir(&cache)
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_dir());
    assert_eq!(folders.count(), 2, "one model and one run-time library");

    // A run that had to compile would need a temporary folder.
    let mut again = sandbox.command("sim net.toml --set sim.cycles=200");
    Run::of(
        again
            .env("LINKLOOM_CACHE", &cache)
            .env("TMPDIR", sandbox.path("absent")),
    )
    .succeeds();
}

#[test]
fn a_missing_verilator_is_named_with_the_mend() {
    Sandbox::new()
        .run_without_tools("sim net.toml")
        .is_refused(&["`verilator`", "scripts/setup"]);
}

#[test]
fn two_designs_go_into_one_project() {
    let sandbox = Sandbox::new();
    let mut iverilog = Tool::Iverilog.find().unwrap().command();
    iverilog
        .current_dir(sandbox.path(""))
        .args(["-g2001", "-o", "both.vvp"]);
    // With one underscore between design and block, these two would both define `net_fifo`.
    for name in ["net", "net_fifo"] {
        sandbox
            .run(&format!("generate net.toml --set name={name} -o {name}"))
            .succeeds();
        let manifest = sandbox.manifest(name);
        iverilog.args(
            manifest["files"]
                .as_array()
                .unwrap()
                .iter()
                .map(|file| format!("{name}/{}", file.as_str().unwrap())),
        );
    }
    run(&mut iverilog).unwrap();
}

#[test]
fn cocotbext_axi_agrees() {
    let sandbox = Sandbox::new();
    sandbox.run("generate net.toml -o out --set router.ports=5 --set router.width=32 --set router.vcs=2").succeeds();
    let (iverilog, python) = (Tool::Iverilog.find().unwrap(), Tool::Python.find().unwrap());
    let client = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cocotb/router_client.py");
    let mut command = iverilog.command_beside(&python);
    command
        .current_dir(sandbox.path(""))
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .arg(client)
        .arg("out");
    let log = run(&mut command).unwrap();
    assert!(log.contains("PASS=1 FAIL=0"), "{log}");
}
