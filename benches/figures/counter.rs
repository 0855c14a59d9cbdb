//! The global counter, under saturating traffic.

use anyhow::Result;

use crate::Group;
use crate::table::{Example, Peer, row};

pub const GROUPS: &[Group] = &[
    ("global counter, error", error),
    ("global counter, area and clock", circuit),
];

fn error() -> Result<()> {
    let saturated: Example = Example::new("counter.toml").with("sim.load=1 sim.cycles=500000");
    for (figure, settings) in [
        ("alternating", ""),
        (
            "fast master",
            "sim.clock_ppm=[100,-100,-100,-100,-100,-100]",
        ),
        ("errors at 1e-5", "cable.ber=1e-5"),
    ] {
        let figures = saturated.with(settings).sim()?;
        for (what, key) in [
            ("cycles over a hop", "max_hop_error"),
            ("cycles in all", "max_error"),
            ("valid after", "valid_cycles"),
        ] {
            row(
                &format!("{figure}: {what}"),
                figures.at(&format!("/global_counter/{key}"))?,
                Peer::None,
            );
        }
    }
    Ok(())
}

fn circuit() -> Result<()> {
    let without: Example = Example::new("collectives.toml");
    let with: Example = without.with("global_counter.enabled=true");
    with.cost_over(&without)?;
    row("clock with collectives too, MHz", with.mhz()?, Peer::None);
    Ok(())
}
