//! Measures every published figure and prints it beside its best peer's. `scripts/bench` runs it.
//!
//! Arguments choose groups of rows by a part of their name; with none, all are measured.

mod aurora;
mod boards;
mod collectives;
mod counter;
mod flat;
mod htoe;
mod mail;
mod node;
mod pcs;
mod processor;
mod router;
mod services;
mod table;
mod testers;
mod thesis;

use anyhow::Result;

type Group = (&'static str, fn() -> Result<()>);

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let groups = [
        router::GROUPS,
        aurora::GROUPS,
        node::GROUPS,
        htoe::GROUPS,
        mail::GROUPS,
        boards::GROUPS,
        processor::GROUPS,
        services::GROUPS,
        collectives::GROUPS,
        counter::GROUPS,
        pcs::GROUPS,
        testers::GROUPS,
        thesis::GROUPS,
    ]
    .concat();
    let chosen = groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|part| name.contains(part)));
    let chosen: Vec<&Group> = chosen.collect();
    anyhow::ensure!(
        !chosen.is_empty(),
        "the groups are: {:?}",
        groups.iter().map(|(name, _)| name).collect::<Vec<_>>()
    );
    for (name, measure) in chosen {
        table::heading(name);
        measure()?;
    }
    Ok(())
}
