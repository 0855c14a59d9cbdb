//! `linkloom ctl`

mod access;
mod assign;
mod bert;
mod cables;
mod change;
mod cluster;
mod fpga;
mod line;
mod names;
mod numbering;
mod routes;
mod status;
mod traffic;
mod walk;

use std::fmt::{self, Display};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use linkloom_plan::{Core, Design, Network, NodeSettings};
use serde::Serialize;
use tabwriter::TabWriter;

use crate::load::DesignArgs;
use crate::report::{DesignFailed, Format};
use cluster::Cluster;
use line::Line;

const USUAL_BAUD: u32 = 115_200;

#[derive(clap::Args)]
pub struct Args {
    /// The serial port of any one board, or what `linkloom sim --serve` printed
    #[arg(long, global = true, value_name = "DEVICE")]
    port: Option<String>,
    /// The design that the boards should hold
    #[arg(long, global = true, value_name = "FILE")]
    design: Option<PathBuf>,
    /// Override one key of the design; may be repeated
    #[arg(long = "set", global = true, value_name = "SECTION.KEY=VALUE")]
    overrides: Vec<String>,
    /// The serial port's rate [default: the design's, or 115200]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// Keep asking an FPGA that does not answer for this long
    #[arg(long, global = true, value_name = "SECONDS", default_value = "2", value_parser = seconds)]
    timeout: Duration,
    /// Print one JSON object in place of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show every link of the cluster in one table
    Status,
    /// Compare what is plugged in with the design
    Cables,
    /// Measure the error ratio of all links at once
    Bert(bert::Args),
    /// Load proven routes around dead cables
    Routes(routes::Args),
    /// Number the nodes from the design's cabling
    Assign(assign::Args),
    /// Play the design's traffic on every node's generator, and report counts and latency
    Traffic(traffic::Args),
    /// Read registers
    Read(access::ReadArgs),
    /// Write a register, or one of its fields
    Write(access::WriteArgs),
}

pub fn run(args: &Args) -> Result<()> {
    let device: &str = (args.port.as_deref())
        .context("name the board's serial port, as in `--port /dev/ttyUSB0`")?;
    ensure!(
        args.design.is_some() || args.overrides.is_empty(),
        "`--set` changes a design, so it needs `--design FILE`"
    );
    let load = |file: &PathBuf| {
        let (file, overrides) = (file.clone(), args.overrides.clone());
        DesignArgs { file, overrides }.load()
    };
    let design: Option<Design> = args.design.as_ref().map(load).transpose()?;
    let design: Option<&Design> = design.as_ref();
    let baud: u32 = (args.baud.or_else(|| design?.control?.baud)).unwrap_or(USUAL_BAUD);
    let attach = || Cluster::attach(Line::open(device, baud, args.timeout)?, design);
    let walk = || attach()?.walk();
    let format: Format = Format { json: args.json };
    match &args.command {
        Command::Status => format.print(&status::run(&mut walk()?, design)?),
        Command::Cables => {
            let (_, network) = network_of(design, "cables")?;
            conclude(&format, &cables::compare(&walk()?, network))
        }
        Command::Bert(args) => conclude(&format, &bert::run(&mut walk()?, design, args)?),
        Command::Routes(args) => {
            let (node, network) = network_of(design, "routes")?;
            format.print(&routes::run(&mut walk()?, node, network, args)?)
        }
        Command::Assign(args) => {
            let (node, network) = network_of(design, "assign")?;
            conclude(&format, &assign::run(&mut walk()?, node, network, args)?)
        }
        Command::Traffic(args) => conclude(&format, &traffic::run(walk, design, args)?),
        Command::Read(args) => format.print(&access::read(attach, args)?),
        Command::Write(args) => format.print(&access::write(attach, args)?),
    }
}

/// A report that may find fault with the cluster.
trait Verdict: Serialize + Display {
    fn complaint(&self) -> Option<String>;
}

fn conclude(format: &Format, report: &impl Verdict) -> Result<()> {
    format.print(report)?;
    report.complaint().map_or(Ok(()), |why| Err(failed(why)))
}

/// An error that blames the cluster, and not the command line.
fn failed(why: impl Display) -> anyhow::Error {
    DesignFailed(anyhow!("{why}")).into()
}

/// One FPGA that does not answer is a finding, and no reason to give up on the others.
fn unless_lost<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is::<DesignFailed>() => Ok(None),
        result => result.map(Some),
    }
}

fn network_of<'a>(
    design: Option<&'a Design>,
    command: &str,
) -> Result<(&'a NodeSettings, &'a Network)> {
    match design.map(|design| &design.core) {
        Some(Core::Node { node, network, .. }) => Ok((node, network)),
        Some(core) => bail!(
            "`{command}` is for a cluster, and this design's core is `{}`",
            core.name()
        ),
        None => bail!("`{command}` needs the cluster's design: add `--design FILE`"),
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds: Option<f64> = text.parse().ok().filter(|it| (0.001..=1e8).contains(it));
    let seconds: f64 = seconds.ok_or("write a number of seconds, such as 10 or 0.5")?;
    Ok(Duration::from_secs_f64(seconds))
}

/// Writes rows, whose cells end at tabs, in columns.
fn table(f: &mut fmt::Formatter, rows: impl IntoIterator<Item = String>) -> fmt::Result {
    let mut columns: TabWriter<Vec<u8>> = TabWriter::new(Vec::new());
    for row in rows {
        writeln!(columns, "{row}").map_err(|_| fmt::Error)?;
    }
    let text: Vec<u8> = columns.into_inner().map_err(|_| fmt::Error)?;
    (String::from_utf8_lossy(&text).lines()).try_for_each(|line| writeln!(f, "{}", line.trim_end()))
}

/// "1 cable", or "2 cables".
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
