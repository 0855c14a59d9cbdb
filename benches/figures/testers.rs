//! The `prbs` and `bert` cores.

use anyhow::Result;

use crate::Group;
use crate::table::{Example, Peer, row};

pub const GROUPS: &[Group] = &[
    ("prbs, PRBS31 at 16 bits", prbs),
    ("bert, 8 Aurora channels", aurora_channels),
    ("bert, 8 raw channels", raw_channels),
];

/// LiteX's sender and receiver have 3 patterns, and one counter of bad words.
fn prbs() -> Result<()> {
    let design: Example = Example::new("prbs.toml");
    area(&design, Peer::Least(166.0, "LiteX"))?;
    row("clock, MHz", design.mhz()?, Peer::Most(246.0, "LiteX"));
    Ok(())
}

fn aurora_channels() -> Result<()> {
    let design: Example = Example::new("bert8.toml");
    bert_area(&design)?;
    row("clock, MHz", design.mhz()?, Peer::None);
    Ok(())
}

fn raw_channels() -> Result<()> {
    let design: Example = Example::new("bert8.toml").with("bert.mode=raw");
    bert_area(&design)?;
    row("clock, MHz", design.mhz()?, Peer::None);
    Ok(())
}

fn bert_area(design: &Example) -> Result<()> {
    area(design, Peer::None)?;
    let smallest: Example = design.with("bert.channels=1 bert.patterns=prbs31");
    row(
        "Virtex-4 LUT4s, one channel of PRBS31",
        smallest.synth("xc4v")?.at("/luts")?,
        Peer::None,
    );
    Ok(())
}

fn area(design: &Example, luts: Peer) -> Result<()> {
    let area = design.synth("xc7")?;
    row("LUTs", area.at("/luts")?, luts);
    row("flip-flops", area.at("/flip_flops")?, Peer::None);
    row(
        "Virtex-4 LUT4s",
        design.synth("xc4v")?.at("/luts")?,
        Peer::None,
    );
    Ok(())
}
