//! Tables 4.1 to 4.5 of Kritikos's thesis, computed or simulated again.

use anyhow::Result;
use linkloom_sim::ber::confidence::upper_bound;

use crate::Group;
use crate::table::{Example, Peer, row};

pub const GROUPS: &[Group] = &[
    ("thesis, error ratios x 1e16", error_ratios),
    ("thesis, latency and bandwidth", link),
];

const THESIS: &str = "Kritikos 2007";

const CYCLE_NS: f64 = 6.4;
const METRE_NS: f64 = 4.9;

/// The thesis's own estimate is (errors + 1) / line bits.
fn error_ratios() -> Result<()> {
    for (test, lines, gbps, hours, errors, printed) in [
        ("4.1, to 5 m", 2.0, 3.125, 1.0, 0, 444.444),
        ("4.1, from 7.5 m", 2.0, 2.5, 1.0, 0, 555.556),
        ("4.2, pre-emphasis 2", 8.0, 3.125, 72.0, 106, 165.123),
        ("4.2, pre-emphasis 3", 8.0, 3.125, 72.0, 0, 4.62963),
        ("4.3", 16.0, 3.125, 24.0, 0, 3.08642),
    ] {
        let bits: f64 = lines * gbps * 1e9 * hours * 3600.0;
        let estimate: f64 = (errors + 1) as f64 / bits;
        let bound: f64 = upper_bound(errors, bits as u64, 0.95);
        row(test, estimate * 1e16, Peer::Least(printed, THESIS));
        row("  bound at 95%", bound * 1e16, Peer::None);
    }
    Ok(())
}

/// Latency is taken as the thesis took it: around one transceiver, with a metre of cable added.
fn link() -> Result<()> {
    let looped: &str = "cable.length_m=0 cable.ppm=0 cable.ber=0";
    let aurora: Example = Example::new("aurora.toml");
    let streaming = aurora
        .with(looped)
        .with("link.mode=streaming sim.load=0.1")
        .sim()?;
    let framing = aurora.with(looped).with("sim.load=0.1").sim()?;
    for (mode, cycles, printed_ns) in [
        ("streaming", streaming.at("/latency/min")?, 248.1),
        ("framing", framing.at("/latency/min")?, 260.9),
    ] {
        row(&format!("4.4, {mode}, cycles"), cycles, Peer::None);
        let ns: f64 = cycles * CYCLE_NS + METRE_NS;
        row(
            "  with a metre of cable, ns",
            ns,
            Peer::Least(printed_ns, THESIS),
        );
    }

    // 8,160 bytes of each 8,192-byte frame are the user's, and the rest is the thesis's header.
    let saturated: Example = aurora.with("sim.load=1 sim.bytes=8192 sim.cycles=4000000");
    for (mode, user_share, printed_gbps) in [
        ("streaming", 1.0, 2.497),
        ("framing", 8160.0 / 8192.0, 2.486),
    ] {
        let run = saturated.with(&format!("link.mode={mode}")).sim()?;
        row(
            &format!("4.5, {mode}, Aurora's efficiency, %"),
            100.0 * run.at("/throughput")?,
            Peer::None,
        );
        row(
            "  user data, Gb/s",
            user_share * run.at("/payload_gbps")?,
            Peer::Most(printed_gbps, THESIS),
        );
    }
    Ok(())
}
