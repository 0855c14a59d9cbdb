//! `linkloom ctl traffic`

mod plan;
mod report;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use linkloom_plan::Design;
use linkloom_registers::{Register, descriptor, node, traffic};

use super::cluster::{Cluster, wide};
use super::{Verdict, failed, seconds};
use crate::interrupt::Interrupt;
use plan::Plan;
use report::{Findings, Latency, NodeTally, Tally};

const COUNTERS: [Register; 8] = [
    traffic::SENT,
    traffic::RECEIVED,
    traffic::MARKED,
    traffic::WRONG_LENGTH,
    traffic::WRONG_PAYLOAD,
    traffic::WRONG_ORDER,
    traffic::ECHOES_SKIPPED,
    traffic::RUN_CYCLES,
];
const LATENCIES: [Register; 5] = [
    traffic::LATENCY_COUNT,
    traffic::LATENCY_MIN,
    traffic::LATENCY_MAX,
    traffic::LATENCY_SUM_LOW,
    traffic::LATENCY_SUM_HIGH,
];
const TAKE: u32 = traffic::TAKE_STREAM.mask();
const USUAL_RUN: Duration = Duration::from_secs(1);
const NAP: Duration = Duration::from_millis(20);

/// In a slow simulation, time says less than the number of times that nothing has moved.
const FEWEST_STILL_LOOKS: usize = 5;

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

/// A run on the FPGA of each host.
struct Run<'a> {
    cluster: &'a mut Cluster,
    plan: Plan,
    /// By host.
    fpgas: Vec<usize>,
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

impl Run<'_> {
    fn measure(&mut self, args: &Args, interrupt: &Interrupt) -> Result<Findings> {
        self.set_all(|_| 0)?;
        for host in 0..self.fpgas.len() {
            ensure!(
                !interrupt.has_come(),
                "interrupted before any frame was sent"
            );
            self.cluster
                .run(self.fpgas[host], &self.plan.orders(host, args.echo))?;
        }
        let measure: u32 = if args.echo > 0 {
            traffic::ROUND_TRIP
        } else {
            traffic::ONE_WAY
        };
        let listening: u32 = TAKE | traffic::MEASURE.put(measure);
        self.set_all(|_| listening)?;
        let has_stream: u32 = traffic::IS_SENDING.mask() | traffic::IS_CHECKING.mask();
        let refusers: Vec<String> = self.those_not(|status| status & has_stream == has_stream)?;
        if !refusers.is_empty() {
            let nodes: String = refusers.join(" ");
            return Err(failed(format!(
                "the user's logic is stopped in mid-frame on these nodes: {nodes}"
            )));
        }

        let start: Vec<[u64; 8]> = self.counts()?;
        let once: Option<u16> = (self.plan.is_trace && args.seconds.is_none()).then_some(1);
        let passes: Option<u16> = args.passes.or(once);
        let running: u32 =
            listening | traffic::RUN.mask() | traffic::PASSES.put(passes.unwrap_or(0).into());
        self.set_all(|has_frames| if has_frames { running } else { listening })?;
        if let Some(passes) = passes {
            let planned: u64 = self
                .plan
                .frames
                .iter()
                .map(|it| it.len() as u64)
                .sum::<u64>()
                * u64::from(passes);
            self.watch(&start, |total| {
                total.sent >= planned || interrupt.has_come()
            })?;
        } else {
            let end: Instant = Instant::now() + args.seconds.unwrap_or(USUAL_RUN);
            while Instant::now() < end && !interrupt.has_come() {
                std::thread::sleep(NAP);
            }
        }
        self.set_all(|_| listening)?;
        let stuck: Vec<String> = self.those_not(|status| traffic::IS_RUNNING.get(status) == 0)?;
        let is_cluster: bool = self.cluster.fpgas[0].is_node();
        self.watch(&start, |total| !is_cluster || total.missing() == 0)?;

        self.set_all(|_| TAKE)?;
        let mut nodes: Vec<NodeTally> = Vec::new();
        for (mut tally, index) in self.tallies(&start)?.into_iter().zip(self.fpgas.clone()) {
            tally.latency = self.latency(index)?;
            nodes.push(NodeTally {
                node: self.cluster.label(index),
                tally,
            });
        }
        let total: Tally = Tally::total(nodes.iter().map(|it| &it.tally));
        let mut findings: Findings = Findings {
            passed: false,
            missing: is_cluster.then_some(total.missing()),
            total,
            latency_kind: traffic::MEASURE_NAMES[measure as usize],
            stuck,
            nodes,
        };
        findings.passed = findings.complaint().is_none();
        Ok(findings)
    }

    /// `control` is told whether the node has frames to send. It tries every node, even after one fails.
    fn set_all(&mut self, control: impl Fn(bool) -> u32) -> Result<()> {
        let write = |(&index, frames): (&usize, &Vec<_>)| {
            self.cluster.write(
                index,
                traffic::CONTROL.address(0),
                control(!frames.is_empty()),
            )
        };
        let results: Vec<Result<()>> = self
            .fpgas
            .iter()
            .zip(&self.plan.frames)
            .map(write)
            .collect();
        results.into_iter().collect()
    }

    /// The nodes whose status does not come to pass `test`.
    fn those_not(&mut self, test: impl Fn(u32) -> bool) -> Result<Vec<String>> {
        let mut labels: Vec<String> = Vec::new();
        for &index in &self.fpgas {
            // One wait is long enough for all, since they began together.
            let passes: bool = match labels.is_empty() {
                true => self
                    .cluster
                    .wait_for(index, &[traffic::STATUS.address(0)], &test)?,
                false => test(self.cluster.read(index, [traffic::STATUS.address(0)])?[0]),
            };
            labels.extend((!passes).then(|| self.cluster.label(index)));
        }
        Ok(labels)
    }

    /// Waits until `is_done`, or until no frame has moved for the line's patience.
    fn watch(&mut self, start: &[[u64; 8]], is_done: impl Fn(&Tally) -> bool) -> Result<()> {
        let (mut moved, mut since, mut still_looks) = (0, Instant::now(), 0);
        while still_looks < FEWEST_STILL_LOOKS || since.elapsed() < self.cluster.line.patience {
            let total: Tally = Tally::total(self.tallies(start)?.iter());
            if is_done(&total) {
                break;
            }
            still_looks += 1;
            let now: u64 = total.sent + total.received + total.faults();
            if now != moved {
                (moved, since, still_looks) = (now, Instant::now(), 0);
            }
        }
        Ok(())
    }

    fn counts(&mut self) -> Result<Vec<[u64; 8]>> {
        let read = |&index: &usize| Ok(self.cluster.counters(index, COUNTERS, [0])?[0]);
        self.fpgas.iter().map(read).collect()
    }

    fn tallies(&mut self, start: &[[u64; 8]]) -> Result<Vec<Tally>> {
        let now: Vec<[u64; 8]> = self.counts()?;
        let tally = |host: usize| {
            if now[host]
                .iter()
                .zip(start[host])
                .any(|(&now, start)| now < start)
            {
                return Err(failed(format!("node {host} was reset during the run")));
            }
            let [
                sent,
                received,
                marked,
                wrong_length,
                wrong_payload,
                wrong_order,
                echoes_skipped,
                cycles,
            ] = std::array::from_fn(|counter| now[host][counter] - start[host][counter]);
            let most_bytes: u64 = cycles.max(1) * self.plan.word_bytes as u64;
            Ok(Tally {
                sent,
                received,
                marked,
                wrong_length,
                wrong_payload,
                wrong_order,
                echoes_skipped,
                throughput: self.plan.bytes(host, sent) as f64 / most_bytes as f64,
                latency: None,
            })
        };
        (0..now.len()).map(tally).collect()
    }

    fn latency(&mut self, index: usize) -> Result<Option<Latency>> {
        let words: Vec<u32> = self
            .cluster
            .read(index, LATENCIES.map(|it| it.address(0)))?;
        let [count, min, max] = [0, 1, 2].map(|word| u64::from(words[word]));
        let mean: f64 = wide(&words[3..]) as f64 / count as f64;
        Ok((count > 0).then_some(Latency {
            count,
            min,
            mean,
            max,
        }))
    }
}
