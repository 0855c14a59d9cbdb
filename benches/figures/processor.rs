//! What the traffic generator, the buses and a processor's frames add to a core.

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
    for (core, file) in [("Aurora", "aurora.toml"), ("node", "rcc.toml")] {
        let with_registers: Example = Example::new(file).with("control.uart=true");
        let plain = with_registers.synth("xc2vp")?;
        for (part, keys, before) in PARTS {
            let other = (!before.is_empty()).then(|| with_registers.with(before).synth("xc2vp"));
            let (other, after) = (
                other.transpose()?,
                with_registers.with(keys).synth("xc2vp")?,
            );
            for (unit, key) in [("LUT4s", "/luts"), ("block RAMs", "/block_rams")] {
                let added: f64 = after.at(key)? - other.as_ref().unwrap_or(&plain).at(key)?;
                row(&format!("{core}, {part}, {unit}"), added, Peer::None);
            }
        }
    }
    Ok(())
}

fn clock() -> Result<()> {
    let design: Example =
        Example::new("aurora.toml").with("control.bus=plb34 control.traffic=true");
    row("Aurora with all of them, MHz", design.mhz()?, Peer::None);
    Ok(())
}
