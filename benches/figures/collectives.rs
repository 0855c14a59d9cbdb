//! Collectives on the 4x4x4 torus, against the same tree run by the nodes' users.

use std::io::Write;

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::Group;
use crate::table::{Example, Peer, row};

pub const GROUPS: &[Group] = &[
    ("collectives, latency", latency),
    ("collectives, area", circuit),
];

/// 1 µs at 156.25 MHz.
const RESPONSE_CYCLES: f64 = 156.25;

fn latency() -> Result<()> {
    let quiet: Example =
        Example::new("rcc.toml").with("collectives.trees=1 sim.cycles=1 sim.load=1e-9");
    let depth: f64 = quiet.run(&["check"])?.0.at("/trees/0/depth")?;
    let mut trace: NamedTempFile = NamedTempFile::new()?;
    writeln!(trace, "0,0,1,8")?;
    let lone: Example = quiet.with(&format!(
        "sim.rounds=0 sim.pattern={}",
        trace.path().display()
    ));
    let hop: f64 = lone.sim()?.at("/latency/min")?;
    row("an 8-byte frame to a neighbour, cycles", hop, Peer::None);
    // Only the longest branch counts, up and down, and no frame waits for another.
    let by_users: f64 = 2.0 * depth * hop + (2.0 * depth - 1.0) * RESPONSE_CYCLES;
    let peer: Peer = Peer::Least(by_users, "ideal endpoints that respond in 1 µs");
    for (figure, settings, peer) in [
        ("barrier", "sim.collective=barrier", Peer::None),
        ("all-reduce, one u64", "sim.operand=u64", peer),
        ("all-reduce, one f64", "sim.operand=f64", peer),
        (
            "all-reduce, 8 f64",
            "sim.operand=f64 sim.collective_bytes=64",
            Peer::None,
        ),
    ] {
        let sums: Example =
            quiet.with("sim.collective=all-reduce sim.operator=sum sim.collective_bytes=8");
        let figures = sums.with(settings).sim()?;
        row(
            &format!("{figure}, mean cycles"),
            figures.at("/collectives/latency/mean")?,
            peer,
        );
        row(
            &format!("{figure}, most cycles"),
            figures.at("/collectives/latency/max")?,
            peer,
        );
    }
    Ok(())
}

fn circuit() -> Result<()> {
    let design: Example = Example::new("collectives.toml");
    design.cost_over(&design.with("collectives.trees=0"))
}
