//! `core = "aurora"` through `check`, `generate` and `sim`.

use crate::sandbox::Sandbox;

/// The first of `keys` is on line 5.
fn with_link(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "net.toml",
        format!("name = \"net\"\ncore = \"aurora\"\n\n[link]\n{keys}\n"),
    );
    sandbox
}

#[test]
fn check_derives_the_clock_and_a_buffer_that_grows_with_the_cable() {
    let sandbox = with_link("bytes = 4\nlanes = 2\nnfc = true");
    let derived = |metres| {
        let arguments = format!("check net.toml --json --set cable.length_m={metres}");
        sandbox.run(&arguments).json()["derived"].take()
    };
    let (short, long) = (derived(1), derived(1000));
    assert_eq!(short["clock_mhz"], 78.125);
    assert_eq!(short["word_bytes"], 8);
    // 4.9 ns a metre, on top of 96 cycles of transceiver.
    assert_eq!([&short["delay_cycles"], &long["delay_cycles"]], [97, 479]);
    for link in [short, long] {
        let round_trip = 2 * link["delay_cycles"].as_u64().unwrap();
        assert!(link["receive_buffer_words"].as_u64().unwrap() > 2 * round_trip);
    }
}

#[test]
fn an_option_that_is_off_has_no_ports_and_no_module() {
    for (key, trace) in [
        ("nfc = true", "m_axis_tready"),
        ("ufc = true", "s_ufc_valid"),
        ("crc = true", "net__crc_checker"),
        ("pcs = \"soft\"", "line0_rx_raw"),
    ] {
        for (keys, is_on) in [("", false), (key, true)] {
            let sandbox = with_link(keys);
            sandbox.run("generate net.toml -o out").succeeds();
            assert_eq!(
                sandbox.read("out/rtl/net.v").contains(trace),
                is_on,
                "{key}"
            );
        }
    }
}

#[test]
fn conflicting_keys_are_refused_with_their_line_and_a_mend() {
    for (keys, mend) in [
        ("crc = true\nlanes = 2", "lanes = 1"),
        ("crc = true\nmode = \"streaming\"", "mode = \"framing\""),
        ("nfc = \"completion\"\nmode = \"streaming\"", "immediate"),
        ("max_frame = 64\nnfc = \"immediate\"", "remove it"),
        ("lanes = 5", "1 to 4"),
    ] {
        let run = with_link(keys).run_without_tools("sim net.toml");
        run.is_refused(&["net.toml:5:", mend]);
    }
}

#[test]
fn sim_delivers_everything_on_a_clean_line_and_marks_frames_on_a_noisy_one() {
    let sandbox = with_link("[sim]\nload = 1\nbytes = [1, 8192]");
    let clean = sandbox.run("sim net.toml --json").json();
    assert!(clean["sent"].as_u64().unwrap() > 50);
    assert_eq!(clean["delivered"], clean["sent"]);
    assert!(clean["up_cycles"].as_u64().unwrap() < 4000);
    assert!(clean["payload_gbps"].as_f64().unwrap() > 2.49);

    let noisy = sandbox
        .run("sim net.toml --json --set cable.ber=1e-5")
        .json();
    assert!(noisy["damaged"].as_u64().unwrap() > 10);
    assert_eq!(noisy["corrupted"], 0);
}

#[test]
fn a_link_that_cannot_come_up_fails_and_names_its_step() {
    let run = with_link("").run("sim net.toml --set cable.ber=0.4");
    let text = run.exits(1, &[]);
    assert!(text.contains("not up") && text.contains("align"), "{text}");
}
