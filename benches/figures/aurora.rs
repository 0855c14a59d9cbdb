//! The Aurora link: one 2-byte lane, framing and no options unless a row says otherwise.

use anyhow::Result;

use crate::Group;
use crate::table::{Example, Peer, median_of_five, row};

pub const GROUPS: &[Group] = &[("aurora", plain), ("aurora, other builds", other_builds)];

const XILINX: &str = "Xilinx Aurora v5.3";

fn reference() -> Example {
    Example::new("aurora.toml")
}

fn plain() -> Result<()> {
    let area = reference().synth("xc7")?;
    row("LUTs", area.at("/luts")?, Peer::Least(208.0, XILINX));
    row(
        "flip-flops",
        area.at("/flip_flops")?,
        Peer::Least(393.0, XILINX),
    );
    row("clock, MHz", reference().mhz()?, Peer::Most(301.0, XILINX));
    let wire: Example =
        reference().with("sim.phy_latency=0 cable.length_m=0 cable.ppm=0 sim.load=0.1");
    row(
        "latency, logic only, cycles",
        wire.sim()?.at("/latency/min")?,
        Peer::Least(10.0, XILINX),
    );
    let saturated: Example = reference().with("sim.load=1 sim.cycles=2000000");
    for (bytes, theirs) in [(8, 66.57), (64, 93.99), (8192, 99.81)] {
        let share: f64 = saturated
            .with(&format!("sim.bytes={bytes}"))
            .sim()?
            .at("/throughput")?;
        row(
            &format!("efficiency at {bytes} bytes, %"),
            100.0 * share,
            Peer::Most(theirs, XILINX),
        );
    }
    let gbps: f64 = saturated
        .with("link.mode=streaming")
        .sim()?
        .at("/payload_gbps")?;
    row(
        "streaming at 3.125 Gb/s, Gb/s",
        gbps,
        Peer::Most(2.497, "Kritikos 2007"),
    );
    row(
        "sim, both ends, cycles/s",
        median_of_five(|| saturated.sim()?.at("/cycles_per_second"))?,
        Peer::None,
    );
    Ok(())
}

fn other_builds() -> Result<()> {
    for settings in [
        "link.bytes=4",
        "link.lanes=2",
        "link.lanes=4",
        "link.lanes=4 link.bytes=4",
        "link.nfc=immediate link.ufc=true link.crc=true",
        "link.pcs=soft",
    ] {
        let (design, name) = (reference().with(settings), settings.replace("link.", ""));
        row(
            &format!("{name}: LUTs"),
            design.synth("xc7")?.at("/luts")?,
            Peer::None,
        );
        row(&format!("{name}: MHz"), design.mhz()?, Peer::None);
    }
    Ok(())
}
