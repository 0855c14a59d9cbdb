//! What the traffic generator, the buses and a processor's frames add to an Aurora core.

use anyhow::Result;

use crate::Group;
use crate::table::{Example, Peer, row};

pub const GROUPS: &[Group] = &[
    ("traffic generator and processor, area", area),
    ("traffic generator and processor, clock", clock),
];

/// A part, its keys, and the keys of what it is added to.
const PARTS: [(&str, &str, &str); 5] = [
    ("traffic generator", "control.traffic=true", ""),
    ("AXI4-Lite", "control.bus=axi control.frames=false", ""),
    ("PLB v3.4", "control.bus=plb34 control.frames=false", ""),
    ("PLB v4.6", "control.bus=plb46 control.frames=false", ""),
    (
        "frames",
        "control.bus=axi",
        "control.bus=axi control.frames=false",
    ),
];

fn area() -> Result<()> {
    let with_registers: Example = Example::new("aurora.toml").with("control.uart=true");
    for (part, keys, before) in PARTS {
        let before = with_registers.with(before).synth("xc2vp")?;
        let after = with_registers.with(keys).synth("xc2vp")?;
        for (unit, key) in [("LUT4s", "/luts"), ("block RAMs", "/block_rams")] {
            row(
                &format!("{part}, {unit}"),
                after.at(key)? - before.at(key)?,
                Peer::None,
            );
        }
    }
    Ok(())
}

fn clock() -> Result<()> {
    let design: Example =
        Example::new("aurora.toml").with("control.bus=plb34 control.traffic=true");
    row(
        "generator, PLB v3.4 and frames, MHz",
        design.mhz()?,
        Peer::None,
    );
    Ok(())
}
