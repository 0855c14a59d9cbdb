//! Counts errors on links that are testing, until each has shown what it can.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use linkloom_registers::{Register, link};
use linkloom_sim::ber::confidence::{Target, most_errors_expected};

use super::Direction;
use super::report::{Outcome, Row};
use crate::ctl::cluster::Cluster;
use crate::ctl::unless_lost;
use crate::interrupt::Interrupt;

const COUNTERS: [Register; 4] = [
    link::TEST_BITS,
    link::TEST_ERRORS,
    link::CODE_ERRORS,
    link::LOCK_LOSSES,
];

/// Mail takes a few bits from the pattern, so the counters are not read more often than this.
const ROUND: Duration = Duration::from_millis(200);
/// A receiver that checks nothing in this many rounds has no lock.
const IDLE_ROUNDS: usize = 3;
const BAR_STEPS: f64 = 1000.0;

pub struct Test<'a> {
    pub target: Target,
    pub longest: Option<Duration>,
    pub interrupt: &'a Interrupt,
}

/// What one receiver has counted since the start.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub bits: u64,
    pub errors: u64,
    pub code_errors: u64,
    pub lock_losses: u64,
    idle_rounds: usize,
    /// Its FPGA stopped answering, or was reset.
    is_lost: bool,
}

impl Tally {
    /// A code error outside the pattern spoils no bit of it, but is an error of the line's.
    pub fn faults(&self) -> u64 {
        self.errors.max(self.code_errors)
    }

    pub fn outcome(&self, target: &Target) -> Outcome {
        let allowed: f64 = target.ber * self.bits as f64;
        let fewest_expected = |errors: u64| most_errors_expected(errors, 1.0 - target.confidence);
        if self.is_lost {
            Outcome::Unreachable
        } else if self.lock_losses > 0 || self.idle_rounds >= IDLE_ROUNDS {
            Outcome::Unlocked
        } else if most_errors_expected(self.faults(), target.confidence) <= allowed {
            Outcome::Passed
        } else if self.faults().checked_sub(1).map(fewest_expected) > Some(allowed) {
            Outcome::Failed
        } else {
            Outcome::Unproven
        }
    }

    fn update(&mut self, start: Option<[u64; 4]>, now: Option<[u64; 4]>) {
        let growth = |n: usize| now?[n].checked_sub(start?[n]);
        let [
            Some(bits),
            Some(errors),
            Some(code_errors),
            Some(lock_losses),
        ] = [0, 1, 2, 3].map(growth)
        else {
            self.is_lost = true;
            return;
        };
        *self = Self {
            bits,
            errors,
            code_errors,
            lock_losses,
            idle_rounds: if bits == self.bits {
                self.idle_rounds + 1
            } else {
                0
            },
            is_lost: self.is_lost || bits < self.bits,
        };
    }
}

impl Test<'_> {
    /// The length is fixed beforehand: going on until a link passes would overstate the confidence.
    pub(super) fn measure(
        &self,
        cluster: &mut Cluster,
        directions: &[Direction],
        preemphasis: Option<u32>,
    ) -> Result<Vec<Row>> {
        for (index, ports) in by_receiver(directions) {
            let statuses: Vec<u32> = ports
                .iter()
                .map(|&port| link::STATUS.address(port))
                .collect();
            if !self.interrupt.has_come() {
                unless_lost(
                    cluster.wait_for(index, &statuses, |status| link::IS_LOCKED.get(status) == 1),
                )?;
            }
        }
        let start: Vec<Option<[u64; 4]>> = read_counts(cluster, directions)?;
        let mut tallies: Vec<Tally> = vec![Tally::default(); directions.len()];
        let bar: ProgressBar = ProgressBar::new(BAR_STEPS as u64)
            .with_style(ProgressStyle::with_template(
                "{wide_bar} {percent}%, {eta} left; {msg}",
            )?)
            .with_finish(ProgressFinish::AndClear);
        loop {
            let round: Instant = Instant::now();
            let now: Vec<Option<[u64; 4]>> = read_counts(cluster, directions)?;
            for ((tally, start), now) in tallies.iter_mut().zip(&start).zip(now) {
                tally.update(*start, now);
            }
            let is_open = |tally: &&Tally| {
                tally.outcome(&self.target) == Outcome::Unproven
                    && (tally.bits as f64) < self.target.bits
            };
            let Some(least) = tallies.iter().filter(is_open).map(|tally| tally.bits).min() else {
                break;
            };
            if self.interrupt.has_come() || self.longest.is_some_and(|limit| bar.elapsed() >= limit)
            {
                break;
            }
            let faulty: usize = tallies
                .iter()
                .filter(|it| it.faults() + it.lock_losses > 0)
                .count();
            let setting: String =
                preemphasis.map_or(String::new(), |step| format!(" at pre-emphasis {step}"));
            bar.set_message(format!(
                "errors on {faulty} of {} links{setting}",
                tallies.len()
            ));
            bar.set_position((BAR_STEPS * least as f64 / self.target.bits) as u64);
            std::thread::sleep(ROUND.saturating_sub(round.elapsed()));
        }
        let row = |(&direction, tally): (&Direction, &Tally)| {
            Row::measured(cluster, direction, preemphasis, tally, &self.target)
        };
        Ok(directions.iter().zip(&tallies).map(row).collect())
    }
}

/// Each FPGA's receiving ports, in the order of `directions`.
fn by_receiver(directions: &[Direction]) -> Vec<(usize, Vec<usize>)> {
    let groups = directions.chunk_by(|a, b| a.receiver.0 == b.receiver.0);
    let ports = |group: &[Direction]| group.iter().map(|it| it.receiver.1).collect_vec();
    groups
        .map(|group| (group[0].receiver.0, ports(group)))
        .collect()
}

fn read_counts(cluster: &mut Cluster, directions: &[Direction]) -> Result<Vec<Option<[u64; 4]>>> {
    let mut counts: Vec<Option<[u64; 4]>> = Vec::new();
    for (index, ports) in by_receiver(directions) {
        match unless_lost(cluster.counters(index, COUNTERS, ports.iter().copied()))? {
            Some(read) => counts.extend(read.into_iter().map(Some)),
            None => counts.extend(ports.iter().map(|_| None)),
        }
    }
    Ok(counts)
}
