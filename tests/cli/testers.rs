//! The `prbs` and `bert` cores, from a design file to a report.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("prbs.toml", include_str!("../../examples/prbs.toml"));
    sandbox.write("bert.toml", include_str!("../../examples/bert8.toml"));
    sandbox
}

fn set(command: &str, settings: &str) -> String {
    let settings = settings.split_whitespace();
    settings.fold(command.to_owned(), |line, setting| {
        format!("{line} --set {setting}")
    })
}

fn channels(design: &str, settings: &str) -> Vec<Value> {
    let report = sandbox()
        .run(&set(&format!("sim {design} --json"), settings))
        .json();
    assert_eq!(report["passed"], true);
    report["channels"].as_array().unwrap().clone()
}

fn total(channels: &[Value], key: &str) -> f64 {
    channels
        .iter()
        .map(|channel| channel[key].as_f64().unwrap())
        .sum()
}

#[test]
fn prbs_reports_its_ratio_a_bound_and_a_test_time() {
    let report = sandbox()
        .run("sim prbs.toml --json --set cable.swapped=true")
        .json();
    let channel = &report["channels"][0];
    assert!(report["cycles"].as_u64().unwrap() > 100_000);
    assert!(report["cycles_per_second"].as_f64().unwrap() > 0.0);
    assert_eq!(channel["errors"], channel["injected"]);
    assert_eq!(channel["inverted"], true);
    let [ber, bound] = ["ber", "ber_bound"].map(|key| channel[key].as_f64().unwrap());
    assert!(0.7e-4 < ber && ber < bound && bound < 1.5e-4, "{channel}");

    let clean = "cable.ber=0 sim.confidence=0.99 sim.target_ber=1e-15 link.line_rate_gbps=10";
    let text = sandbox().run(&set("sim prbs.toml", clean)).succeeds();
    for phrase in ["below 2.88e-6", "99% confidence", "5.3 days at 10 Gb/s"] {
        assert!(text.contains(phrase), "{text}");
    }
}

#[test]
fn a_line_too_noisy_to_lock_to_fails_the_run() {
    let run = sandbox().run("sim prbs.toml --json --set cable.ber=0.3");
    let report: Value = serde_json::from_str(run.exits(1, &["failed"])).unwrap();
    assert_eq!(report["passed"], false);
    assert_eq!(report["failures"][0], "the checker did not lock");
}

#[test]
fn eight_raw_channels_count_exactly_the_bits_that_the_cables_flipped() {
    for (ber, cycles) in [
        (1e-7, 3e6),
        (1e-6, 3e5),
        (1e-5, 1e5),
        (1e-4, 1e4),
        (1e-3, 1e4),
    ] {
        let channels = channels(
            "bert.toml",
            &format!("bert.mode=raw cable.ber={ber} sim.cycles={cycles}"),
        );
        assert_eq!(channels.len(), 8);
        for channel in &channels {
            assert_eq!(channel["errors"], channel["injected"], "{channel}");
            assert!(channel["errors"] != 0, "{channel}");
        }
        let expected: f64 = ber * total(&channels, "bits");
        assert!((total(&channels, "errors") - expected).abs() < 4.0 * expected.sqrt());
    }
}

#[test]
fn raw_counts_stay_exact_between_boards_with_bursts_and_swapped_wires() {
    let settings = "bert.mode=raw sim.boards=2 sim.pattern=prbs20 sim.cycles=20000 cable.ppm=300 \
        cable.swapped=true cable.burst_rate=1e-4";
    let channels = channels("bert.toml", settings);
    assert_eq!(channels.len(), 16);
    for channel in &channels {
        assert_eq!(channel["errors"], channel["injected"], "{channel}");
        assert!(channel["errors"].as_u64().unwrap() > 100 && channel["inverted"] == true);
    }
}

#[test]
fn the_round_trip_grows_with_the_cable() {
    for (metres, cycles) in [(0, 30), (1, 31), (100, 107)] {
        let channels = channels(
            "bert.toml",
            &format!("bert.mode=raw sim.cycles=1 cable.length_m={metres}"),
        );
        assert!(channels.iter().all(|channel| channel["latency"] == cycles));
    }
}

#[test]
fn every_pattern_crosses_aurora_between_unequal_clocks_without_an_error() {
    for pattern in [
        "prbs7", "prbs9", "prbs11", "prbs15", "prbs20", "prbs23", "prbs31", "window",
    ] {
        let settings = format!("cable.ber=0 sim.boards=2 sim.cycles=12000 sim.pattern={pattern}");
        let channels = channels("bert.toml", &settings);
        assert!(
            total(&channels, "bits") > 16.0 * 16.0 * 11_900.0,
            "{pattern}"
        );
        assert_eq!(total(&channels, "errors"), 0.0, "{pattern}");
    }
}

#[test]
fn over_aurora_a_flipped_line_bit_is_a_code_error_and_some_wrong_bits() {
    let channels = channels("bert.toml", "cable.ber=1e-5");
    let [flipped, code_errors, errors] =
        ["injected", "code_errors", "errors"].map(|key| total(&channels, key));
    assert!(
        flipped > 100.0 && code_errors >= 0.9 * flipped && errors > flipped,
        "{channels:?}"
    );
}

/// A burst on the way out restarts a link, which the clean way back shows as a loss of lock.
#[test]
fn a_link_restarted_from_the_far_end_is_no_failure() {
    let channels = channels(
        "bert.toml",
        "sim.boards=2 cable.ber=0 cable.burst_rate=3e-7 cable.burst_bits=400",
    );
    let unprovoked = |channel: &Value| channel["injected"] == 0 && channel["lock_losses"] != 0;
    assert!(channels.iter().any(unprovoked), "{channels:?}");
}

#[test]
fn only_the_listed_patterns_are_built() {
    let sandbox = sandbox();
    let pattern_bits = |patterns: &str| {
        sandbox
            .run(&format!(
                "generate bert.toml -o out --set bert.patterns={patterns}"
            ))
            .succeeds();
        let ports = sandbox.manifest("out")["ports"].as_array().unwrap().clone();
        let pattern = ports.iter().find(|port| port["name"] == "pattern");
        pattern.map(|port| port["width"].as_u64().unwrap())
    };
    assert_eq!(pattern_bits("['prbs31','prbs7','window']"), Some(2));
    assert_eq!(pattern_bits("prbs31"), None);
}

#[test]
fn bad_settings_are_refused_with_a_mend() {
    let sandbox = sandbox();
    for (design, settings, phrase) in [
        ("prbs", "prbs.width=7", "from 8 to 128"),
        ("prbs", "prbs.pattern=prbs32", "did you mean"),
        ("prbs", "prbs.pattern=window", "cannot be"),
        ("prbs", "cable.ber=2", "at most 0.5"),
        ("prbs", "sim.confidence=95", "at least 0.5"),
        ("prbs", "sim.target_ber=0", "above 0"),
        ("prbs", "name=held_bit_count", "has a port"),
        ("bert", "name=ch3_latency", "has a port"),
        ("bert", "bert.channels=0", "from 1 to 64"),
        ("bert", "bert.patterns=[]", "remove the key"),
        ("bert", "bert.patterns=['prbs7','PRBS7']", "twice"),
        (
            "bert",
            "bert.mode=raw sim.pattern=window",
            "where a word begins",
        ),
        ("bert", "bert.patterns=prbs7 sim.pattern=prbs9", "add it to"),
    ] {
        let run = sandbox.run(&set(&format!("check {design}.toml"), settings));
        run.is_refused(&[phrase]);
    }
    sandbox.write(
        "bad.toml",
        "name = 'a'\ncore = 'bert'\n[bert]\nmode = 'rwa'\n",
    );
    sandbox
        .run("check bad.toml")
        .is_refused(&["bad.toml:4:", "raw"]);
}
