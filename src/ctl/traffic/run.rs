//! Loads the generators, runs them, and reads the checkers.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use linkloom_registers::{Register, traffic};

use super::Args;
use super::plan::Plan;
use super::report::{Findings, Latency, NodeTally, Tally};
use crate::ctl::cluster::{Cluster, wide};
use crate::ctl::{Verdict, failed};
use crate::interrupt::Interrupt;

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
pub const TAKE: u32 = traffic::TAKE_STREAM.mask();
const USUAL_RUN: Duration = Duration::from_secs(1);
const NAP: Duration = Duration::from_millis(20);

/// In a slow simulation, time says less than the number of times that nothing has moved.
const FEWEST_STILL_LOOKS: usize = 5;

/// A run on the FPGA of each host.
pub struct Run<'a> {
    pub cluster: &'a mut Cluster,
    pub plan: Plan,
    /// By host.
    pub fpgas: Vec<usize>,
}

impl Run<'_> {
    pub fn measure(&mut self, args: &Args, interrupt: &Interrupt) -> Result<Findings> {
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
        self.expect_streams("the user's logic is stopped in mid-frame on these nodes")?;

        let start: Vec<[u64; 8]> = self.counts()?;
        let once: Option<u16> = (self.plan.is_trace && args.seconds.is_none()).then_some(1);
        let passes: Option<u16> = args.passes.or(once);
        let running: u32 =
            listening | traffic::RUN.mask() | traffic::PASSES.put(passes.unwrap_or(0).into());
        self.set_all(|has_frames| if has_frames { running } else { listening })?;
        let is_over = |status: u32| traffic::IS_RUNNING.get(status) == 0;
        let mut stuck: Vec<String> = Vec::new();
        if let Some(passes) = passes {
            let planned: u64 = self.plan.frames.concat().len() as u64 * u64::from(passes);
            self.watch(&start, |total| {
                total.sent >= planned || interrupt.has_come()
            })?;
            if !interrupt.has_come() {
                stuck = self.those_not(is_over)?;
            }
        } else {
            let end: Instant = Instant::now() + args.seconds.unwrap_or(USUAL_RUN);
            while Instant::now() < end && !interrupt.has_come() {
                std::thread::sleep(NAP);
            }
        }
        self.expect_streams("these nodes were reset during the run")?;
        self.set_all(|_| listening)?;
        if stuck.is_empty() {
            stuck = self.those_not(is_over)?;
        }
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
        let asked =
            |(host, node): (usize, &NodeTally)| self.plan.echoes(host, node.tally.sent, args.echo);
        let asked: u64 = nodes.iter().enumerate().map(asked).sum();
        let missing: u64 = match total.missing() + total.faults() {
            0 => total.missing_echoes(asked),
            _ => total.missing(),
        };
        let mut findings: Findings = Findings {
            passed: false,
            missing: is_cluster.then_some(missing),
            total,
            latency_kind: traffic::MEASURE_NAMES[measure as usize],
            stuck,
            nodes,
        };
        findings.passed = findings.complaint().is_none();
        Ok(findings)
    }

    /// `control` is told whether the node has frames to send. It tries every node, even after one fails.
    pub fn set_all(&mut self, control: impl Fn(bool) -> u32) -> Result<()> {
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

    fn expect_streams(&mut self, otherwise: &str) -> Result<()> {
        let both: u32 = traffic::IS_SENDING.mask() | traffic::IS_CHECKING.mask();
        match &self.those_not(|status| status & both == both)?[..] {
            [] => Ok(()),
            nodes => Err(failed(format!("{otherwise}: {}", nodes.join(" ")))),
        }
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
