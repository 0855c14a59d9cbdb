//! Places and routes on an ECP5, and reads nextpnr's timing report.

use std::thread;

use anyhow::{Context, Result};
use linkloom_tools::Program;
use serde::{Deserialize, Serialize};

use super::workspace::Workspace;
use super::{Method, NETLIST};

/// 156.25 MHz is the word clock of a 2-byte lane at 3.125 Gb/s. Missing it is a result, not an
/// error.
const OPTIONS: &str = "--speed 8 --package CABGA381 --freq 156.25 --timing-allow-fail --quiet";

/// The usual three seeds finish sooner sharing two cores than with one left to run alone.
const MIN_PARALLEL_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize)]
pub enum Device {
    #[value(name = "45k")]
    #[serde(rename = "45k")]
    Lfe45k,
    #[value(name = "85k")]
    #[serde(rename = "85k")]
    Lfe85k,
}

impl Device {
    /// As nextpnr spells it.
    pub fn name(self) -> &'static str {
        match self {
            Device::Lfe45k => "45k",
            Device::Lfe85k => "85k",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Clock {
    pub device: Device,
    /// The median; of an even number of seeds, the slower of the middle two.
    pub mhz: f64,
    pub mhz_by_seed: Vec<f64>,
    pub median_seed: usize,
    /// Of the median seed.
    pub critical_path: CriticalPath,
}

/// The core's cells are called `core.*`; its ports' registers `core_inputs` and `core_outputs`.
#[derive(Clone, Debug, Serialize)]
pub struct CriticalPath {
    pub from: String,
    pub to: String,
    /// Includes the registers' own delay and set-up time.
    pub logic_ns: f64,
    pub routing_ns: f64,
    /// The nets along the way.
    pub nets: Vec<String>,
}

struct Routed {
    mhz: f64,
    critical_path: CriticalPath,
}

pub(super) fn place_and_route(
    nextpnr: &Program,
    workspace: &Workspace,
    method: &Method,
) -> Result<Clock> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let seeds: Vec<_> = (1..=method.seeds).collect();
    let mut runs = Vec::new();
    for batch in seeds.chunks(cores.max(MIN_PARALLEL_RUNS)) {
        thread::scope(|scope| -> Result<()> {
            let start = |&seed| scope.spawn(move || route(nextpnr, workspace, method.device, seed));
            for handle in batch.iter().map(start).collect::<Vec<_>>() {
                runs.push(handle.join().expect("running nextpnr does not panic")?);
            }
            Ok(())
        })?;
    }

    let mhz_by_seed: Vec<_> = runs.iter().map(|run| run.mhz).collect();
    let mut slowest_first: Vec<_> = (0..runs.len()).collect();
    slowest_first.sort_by(|&a, &b| mhz_by_seed[a].total_cmp(&mhz_by_seed[b]));
    let median = slowest_first[(runs.len() - 1) / 2];
    Ok(Clock {
        device: method.device,
        mhz: mhz_by_seed[median],
        mhz_by_seed,
        median_seed: median + 1,
        critical_path: runs.swap_remove(median).critical_path,
    })
}

fn route(nextpnr: &Program, workspace: &Workspace, device: Device, seed: u32) -> Result<Routed> {
    let report = format!("seed{seed}.json");
    let arguments = format!(
        "--{} {OPTIONS} --json {NETLIST} --seed {seed} --report {report} --log seed{seed}.log",
        device.name()
    );
    let script = format!("nextpnr-ecp5 {arguments}\n");
    workspace.write(&format!("seed{seed}.sh"), &script)?;
    workspace.run(nextpnr, &arguments.split(' ').collect::<Vec<_>>())?;
    let report: TimingReport = workspace.read_json(&report)?;
    (report.summarise()).context("nextpnr found no path from a register to a register")
}

#[derive(Deserialize)]
struct TimingReport {
    fmax: std::collections::BTreeMap<String, Frequency>,
    critical_paths: Vec<ReportedPath>,
}

#[derive(Deserialize)]
struct Frequency {
    achieved: f64,
}

#[derive(Deserialize)]
struct ReportedPath {
    /// A clock edge, or `<async>` for a pin.
    from: String,
    to: String,
    path: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    #[serde(rename = "type")]
    kind: String,
    delay: f64,
    to: Pin,
    net: Option<String>,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

impl TimingReport {
    fn summarise(&self) -> Option<Routed> {
        let is_clocked = |path: &&ReportedPath| path.from == path.to && path.from != "<async>";
        let steps = &self.critical_paths.iter().find(is_clocked)?.path;
        let delay = |routing: bool| {
            let chosen = steps.iter().filter(|s| (s.kind == "routing") == routing);
            hundredths(chosen.map(|step| step.delay).sum())
        };
        Some(Routed {
            mhz: hundredths(self.fmax.values().next()?.achieved),
            critical_path: CriticalPath {
                from: steps.first()?.to.cell.clone(),
                to: steps.last()?.to.cell.clone(),
                logic_ns: delay(false),
                routing_ns: delay(true),
                nets: steps.iter().filter_map(|step| step.net.clone()).collect(),
            },
        })
    }
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
