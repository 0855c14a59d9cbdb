//! `linkloom synth`

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::circuit::build_rtl;
use crate::load::DesignArgs;
use crate::measure::{Area, Clock, Device, Family, Measurement, Method, measure};
use crate::report::{Format, row};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// The FPGA family. Only ecp5 gives a clock
    #[arg(long, value_enum, default_value = "xc7", ignore_case = true)]
    family: Family,
    /// The ECP5 to place and route on [default: 45k]
    #[arg(long, value_enum, ignore_case = true)]
    device: Option<Device>,
    /// Place and route with seeds 1 to N and report the median; 0 for area alone [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100))]
    seeds: Option<u32>,
    /// Keep the scripts, netlists and logs in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> Result<()> {
    ensure!(
        args.family == Family::Ecp5 || (args.device.is_none() && args.seeds.is_none()),
        "--device and --seeds apply only to the ECP5: add `--family ecp5`"
    );
    let design = args.design.load()?;
    let default = Method::new(args.family);
    let method = Method {
        family: args.family,
        device: args.device.unwrap_or(default.device),
        seeds: args.seeds.unwrap_or(default.seeds),
        keep: args.keep.clone(),
    };
    args.format.print(&Report {
        measured: measure(&build_rtl(&design)?, &method)?,
        name: design.name,
        family: args.family,
    })
}

#[derive(Serialize)]
struct Report {
    name: String,
    family: Family,
    #[serde(flatten)]
    measured: Measurement,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let measured = &self.measured;
        writeln!(f, "{} on {}", self.name, self.family.name())?;
        write_area(f, &measured.area, self.family)?;
        if let Some(clock) = &measured.clock {
            write_clock(f, clock)?;
        }
        row(f, "tools", measured.tools.join(", "))
    }
}

fn write_area(f: &mut fmt::Formatter, area: &Area, family: Family) -> fmt::Result {
    let (all, memory, inputs) = (area.luts, area.memory_luts, family.lut_inputs());
    let luts = format!("{all} ({inputs}-input; {memory} of them as memory)");
    row(f, "LUTs", luts)?;
    row(f, "flip-flops", area.flip_flops)?;
    row(f, "block RAMs", area.block_rams)?;
    if area.multipliers > 0 {
        row(f, "multipliers", area.multipliers)?;
    }
    Ok(())
}

fn write_clock(f: &mut fmt::Formatter, clock: &Clock) -> fmt::Result {
    let each: Vec<_> = (clock.mhz_by_seed.iter())
        .map(|mhz| format!("{mhz:.1}"))
        .collect();
    let (mhz, device, each) = (clock.mhz, clock.device.name(), each.join(", "));
    row(
        f,
        "clock",
        format!("{mhz:.1} MHz on the {device} (median of {each})"),
    )?;

    let path = &clock.critical_path;
    let (logic, routing, seed) = (path.logic_ns, path.routing_ns, clock.median_seed);
    let split = format!("{logic:.2} ns logic + {routing:.2} ns routing (seed {seed})");
    row(f, "critical path", split)?;
    row(f, "  from", &path.from)?;
    row(f, "  to", &path.to)
}
