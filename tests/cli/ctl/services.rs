//! The registers of adaptive routing and of traffic classes.

use super::rig::Served;

const SQUARE: &str = r#"
name = "square"
core = "node"
router.ports = 2
network = { topology = "hypercube", size = 4, mtu = 64, routing = "adaptive" }
classes.weights = [1, 1]
control.uart = true
sim = { pattern = "bitcomp", load = 1, bytes = 64 }
"#;

#[test]
fn detours_are_counted_until_a_register_turns_them_off() {
    let sim = Served::new(SQUARE, "");
    sim.ctl("routes").exits(0, &[]);
    let counts = || sim.read("@here", "detours frames_sent");
    assert!((0..50).any(|_| counts()[0] > 0));
    assert_eq!(sim.read("@here", "route3.hop.detour_links"), [0b11]);

    sim.ctl("write --node all adaptive.mode.choice 3")
        .exits(0, &[]);
    let [_, before, after] = [(); 3].map(|()| counts());
    assert!(
        after[0] == before[0] && after[1] > before[1],
        "{before:?} {after:?}"
    );
    assert_eq!(sim.stop()["passed"], true);
}

#[test]
fn a_register_changes_a_weight() {
    let sim = Served::new(SQUARE, " --set sim.unordered=0");
    sim.ctl("write --node all class0.share 0x100").exits(0, &[]);
    let sent = || sim.read("@here", "frames_sent")[0];
    let enough = 4 * sent();
    assert!((0..2000).any(|_| sent() >= enough));
    let report = sim.stop();
    let [strict, other] = [0, 1].map(|class| report["endpoints"][class]["throughput"].as_f64());
    assert!(
        strict.unwrap() > 1.5 * other.unwrap(),
        "{}",
        report["endpoints"]
    );
}
