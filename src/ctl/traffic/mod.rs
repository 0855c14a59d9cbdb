//! `linkloom ctl traffic`

mod plan;
mod report;
mod run;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use linkloom_plan::Design;
use linkloom_registers::{descriptor, node};

use super::cluster::Cluster;
use super::{failed, seconds};
use crate::interrupt::Interrupt;
use plan::Plan;
use report::Findings;
use run::{Run, TAKE};

#[derive(clap::Args)]
pub struct Args {
    /// Run for this long once every node has begun [default: 1, or one pass of a trace]
    #[arg(long, value_parser = seconds, conflicts_with = "passes")]
    seconds: Option<Duration>,
    /// Play each node's frames this many times, and no more
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    passes: Option<u16>,
    /// Frames in each node's pass of a pattern
    #[arg(long, value_name = "N", default_value = "128", value_parser = clap::value_parser!(u16).range(1..=descriptor::COUNT as i64))]
    frames: u16,
    /// Time the round trip of one frame in N. With 0, time those that a node sends to itself
    #[arg(long, value_name = "N", default_value = "8")]
    echo: usize,
}

/// `walk` is called only once the traffic is known to fit.
pub fn run(
    walk: impl FnOnce() -> Result<Cluster>,
    design: Option<&Design>,
    args: &Args,
) -> Result<Findings> {
    let design: &Design =
        design.context("`traffic` plays the `[sim]` traffic of a design: add `--design FILE`")?;
    let plan: Plan = Plan::new(design, args.frames.into())?;
    let cluster: &mut Cluster = &mut walk()?;
    let fpgas: Vec<usize> = (0..plan.frames.len())
        .map(|host| fpga_of(cluster, host))
        .try_collect()?;
    let interrupt: Interrupt = Interrupt::catch()?;
    let mut run: Run = Run {
        cluster,
        plan,
        fpgas,
    };
    let outcome: Result<Findings> = run.measure(args, &interrupt);
    let control: u32 = if outcome.as_ref().is_ok_and(Findings::is_unfinished) {
        TAKE
    } else {
        0
    };
    let undone: Result<()> = run.set_all(|_| control);
    let findings: Findings = outcome?;
    undone.context("some generators may still hold their streams: run `traffic` again")?;
    Ok(findings)
}

fn fpga_of(cluster: &Cluster, host: usize) -> Result<usize> {
    let found: Vec<usize> = match cluster.fpgas[0].is_node() {
        true => cluster.numbered(host).collect(),
        false => vec![0],
    };
    let [index] = found[..] else {
        let count: usize = found.len();
        return Err(failed(format!(
            "{count} nodes that can be reached have the number {host}: see `status`"
        )));
    };
    ensure!(
        cluster.fpgas[index].has(node::HAS_TRAFFIC),
        "node {} has no traffic generator: it comes with `traffic = true` in `[control]`",
        cluster.label(index)
    );
    Ok(index)
}
