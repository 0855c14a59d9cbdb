//! The cluster node: 2-byte links and every default, unless a row says otherwise.

use std::io::Write;

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::Group;
use crate::table::{Example, Peer, median_of_five, row};

pub const GROUPS: &[Group] = &[
    ("node, rates and latency", rates),
    ("node, area and clock", circuit),
    ("cluster, 64 and 512 nodes", scaling),
    ("cluster, against one flat build", crate::flat::compare),
];

/// Cycles through the modelled transceivers and 1 m of cable.
const LINE_CYCLES: f64 = 31.0;

/// 64 nodes of 8 links, each always offering 256-byte frames to any node.
pub fn saturated_torus() -> Example {
    Example::new("rcc.toml").with("sim.pattern=uniform sim.load=1 sim.bytes=256")
}

fn rates() -> Result<()> {
    let thesis = |percent: f64| Peer::Most(percent, "Kritikos, with no replay");
    let neighbours: Example =
        Example::new("ring4.toml").with("sim.pattern=neighbour sim.load=1 sim.cycles=500000");
    for (figure, settings, peer) in [
        ("8,160-byte frames", "sim.bytes=8160", thesis(99.4)),
        (
            "the same, both ways",
            "sim.bytes=8160 sim.pattern=bitcomp",
            thesis(99.4),
        ),
        (
            "one way, mtu 8192",
            "sim.bytes=8160 network.mtu=8192",
            thesis(99.4),
        ),
        ("8-byte frames", "sim.bytes=8", thesis(18.0)),
        (
            "1,024 bytes, errors at 1e-6",
            "sim.bytes=1024 cable.ber=1e-6",
            Peer::None,
        ),
    ] {
        let share: f64 = neighbours.with(settings).sim()?.at("/throughput")?;
        row(&format!("payload %, {figure}"), 100.0 * share, peer);
    }
    row(
        "4x4x4 torus, saturated",
        saturated_torus()
            .with("sim.cycles=40000")
            .sim()?
            .at("/throughput")?,
        Peer::Most(0.646, "BookSim, 2 VCs, no headers"),
    );
    for bytes in [2, 1024] {
        let peer: Peer = Peer::Least(12.0, "RCube");
        row(
            &format!("one hop, {bytes} bytes, cycles"),
            hop_cycles(bytes)?,
            peer,
        );
    }
    Ok(())
}

/// What each further node on its way adds to a lone frame's latency, less the line.
fn hop_cycles(bytes: usize) -> Result<f64> {
    const NODES: usize = 12;
    let mut trace: NamedTempFile = NamedTempFile::new()?;
    writeln!(trace, "0,0,1,{bytes}\n3000,0,{},{bytes}", NODES - 1)?;
    let figures = Example::new("ring4.toml")
        .with(&format!(
            "network.topology=mesh network.size={NODES} cable.ppm=0"
        ))
        .with(&format!("sim.pattern={}", trace.path().display()))
        .sim()?;
    let further: f64 = figures.at("/latency/max")? - figures.at("/latency/min")?;
    Ok(further / (NODES - 2) as f64 - LINE_CYCLES)
}

fn circuit() -> Result<()> {
    let design: Example = Example::new("rcc.toml");
    let area = design.synth("xc2vp")?;
    let peer: &str = "8 Auroras and ProNoC, with no replay";
    row(
        "Virtex-II Pro LUT4s",
        area.at("/luts")?,
        Peer::Least(8133.0, peer),
    );
    row("block RAMs", area.at("/block_rams")?, Peer::None);
    row("clock, MHz", design.mhz()?, Peer::Most(60.0, peer));
    Ok(())
}

fn scaling() -> Result<()> {
    let small: Example = saturated_torus().with("sim.cycles=10000");
    let speed: f64 = median_of_five(|| small.sim()?.at("/cycles_per_second"))?;
    row(
        "64 nodes, cycles/s",
        speed,
        Peer::Most(8300.0, "BookSim, which runs no RTL"),
    );
    let large: Example = saturated_torus().with("network.size=[8,8,8] sim.cycles=3000");
    let large_speed: f64 = large.sim()?.at("/cycles_per_second")?;
    let (each, large_each) = (1e9 / (64.0 * speed), 1e9 / (512.0 * large_speed));
    row("64 nodes, ns a node and cycle", each, Peer::None);
    row("512 nodes, ns a node and cycle", large_each, Peer::None);
    row("512 nodes, MiB", large.cost(&["sim"])?.peak_mib, Peer::None);
    Ok(())
}
