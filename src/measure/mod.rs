//! Measures the area and the clock of generated Verilog with Yosys and nextpnr.

mod area;
mod clock;
pub(crate) mod harness;
mod workspace;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use linkloom_keywords::is_plain_identifier;
use linkloom_tools::{Program, Tool, run};
use linkloom_verilog::Rtl;
use serde::Serialize;

pub use area::Area;
pub use clock::{Clock, CriticalPath, Device};
use workspace::Workspace;

const STATISTICS: &str = "area.json";
const NETLIST: &str = "netlist.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Virtex-II Pro
    Xc2vp,
    /// Virtex-4
    Xc4v,
    /// Xilinx 7 series
    Xc7,
    /// Lattice ECP5
    Ecp5,
}

impl Family {
    /// As Yosys spells it.
    pub fn name(self) -> &'static str {
        match self {
            Family::Xc2vp => "xc2vp",
            Family::Xc4v => "xc4v",
            Family::Xc7 => "xc7",
            Family::Ecp5 => "ecp5",
        }
    }

    pub fn lut_inputs(self) -> u32 {
        if self == Family::Xc7 { 6 } else { 4 }
    }
}

/// How to measure.
#[derive(Clone, Debug)]
pub struct Method {
    pub family: Family,
    /// ECP5 only.
    pub device: Device,
    /// ECP5 only: nextpnr runs with seeds 1 to this. With 0, only area is measured.
    pub seeds: u32,
    /// A folder to leave the scripts and logs in.
    pub keep: Option<PathBuf>,
}

impl Method {
    /// The method behind the published figures.
    pub fn new(family: Family) -> Self {
        Method {
            family,
            device: Device::Lfe45k,
            seeds: 3,
            keep: None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    #[serde(flatten)]
    pub area: Area,
    pub clock: Option<Clock>,
    /// With their versions, on which the figures depend.
    pub tools: Vec<String>,
}

/// Synthesises `rtl`, whose clock is the port `clk`. Ports called `*clk` are tied to it.
pub fn measure(rtl: &Rtl, method: &Method) -> Result<Measurement> {
    check_names(rtl)?;
    let yosys = Tool::Yosys.find()?;
    let is_ecp5 = method.family == Family::Ecp5;
    let nextpnr = (is_ecp5 && method.seeds > 0).then(|| Tool::Nextpnr.find());
    let nextpnr = nextpnr.transpose()?;
    // Also lets a WebAssembly build compile itself once, before several copies of it start.
    let mut tools = vec![format!("Yosys {}", version(&yosys)?)];
    if let Some(nextpnr) = &nextpnr {
        tools.push(format!("nextpnr {}", version(nextpnr)?));
    }

    let workspace = Workspace::new(method.keep.as_deref())?;
    let harness = is_ecp5.then(|| harness::around(rtl));
    let mut script = String::new();
    for file in rtl.files.iter().chain(&harness) {
        workspace.write(&file.name, &file.text)?;
        script += &format!("read_verilog {}\n", file.name);
    }
    workspace.write("synth.ys", &(script + &synthesis(rtl, method.family)))?;
    workspace.run(&yosys, &["-q", "-l", "yosys.log", "-s", "synth.ys"])?;

    let area = Area::from_statistics(workspace.read_json(STATISTICS)?, &rtl.top, method.family)?;
    let clock = nextpnr.map(|nextpnr| clock::place_and_route(&nextpnr, &workspace, method));
    Ok(Measurement {
        area,
        clock: clock.transpose()?,
        tools,
    })
}

fn synthesis(rtl: &Rtl, family: Family) -> String {
    let statistics = format!("tee -q -o {STATISTICS} stat -json");
    match family {
        // The core stays a module of its own until it has been mapped and counted.
        Family::Ecp5 => format!(
            "synth_ecp5 -top {}\n{statistics}\n\
             setattr -unset keep_hierarchy\nflatten\nwrite_json {NETLIST}\n",
            harness::module_name(rtl)
        ),
        _ => format!(
            "synth_xilinx -flatten -family {} -noiopad -top {}\n{statistics}\n",
            family.name(),
            rtl.top
        ),
    }
}

/// These names go into a script, a harness and paths, where they must stay names.
fn check_names(rtl: &Rtl) -> Result<()> {
    let files = (rtl.files.iter()).map(|file| file.name.trim_end_matches(".v"));
    let ports = rtl.ports.iter().map(|port| port.name.as_str());
    for name in files.chain(ports).chain([rtl.top.as_str()]) {
        ensure!(is_plain_identifier(name), "{name:?} is not a plain name");
    }
    Ok(())
}

/// The first number with a point in it that the program prints for `--version`.
fn version(program: &Program) -> Result<String> {
    let banner = run(program.command().arg("--version"))?;
    let mut numbers = banner.split(|c: char| !c.is_ascii_digit() && c != '.');
    let found = numbers.find(|number| number.trim_matches('.').contains('.'));
    Ok(found.unwrap_or("of unknown version").into())
}
