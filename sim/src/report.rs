//! What a run found.

use std::time::Instant;

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::Curves;

/// The result of a run, with the `details` that its kind of core adds.
#[derive(Clone, Debug, Serialize)]
pub struct Report<Details> {
    pub passed: bool,
    /// Why the run failed, one sentence each.
    pub failures: Vec<String>,
    pub cycles: u64,
    pub cycles_per_second: f64,
    #[serde(flatten)]
    pub details: Details,
}

impl<Details> Report<Details> {
    pub(crate) fn new(
        details: Details,
        failures: Vec<String>,
        cycles: u64,
        started: Instant,
    ) -> Self {
        let cycles_per_second: f64 = cycles as f64 / started.elapsed().as_secs_f64();
        Self {
            passed: failures.is_empty(),
            failures,
            cycles,
            cycles_per_second,
            details,
        }
    }
}

/// What became of the frames that should have arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FrameCounts {
    pub sent: u64,
    /// Arrived intact, in order or not.
    pub delivered: u64,
    pub lost: u64,
    pub duplicated: u64,
    pub corrupted: u64,
    /// Arrived after a frame that was sent later between the same two ports.
    pub reordered: u64,
}

impl FrameCounts {
    pub(crate) fn failures(&self) -> impl Iterator<Item = String> {
        [
            ("lost", self.lost),
            ("duplicated", self.duplicated),
            ("corrupted", self.corrupted),
            ("reordered", self.reordered),
        ]
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(fate, count)| format!("frames {fate}: {count}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FrameReport {
    #[serde(flatten)]
    pub counts: FrameCounts,
    /// Payload delivered while traffic was offered, as a fraction of what the ports could carry.
    pub throughput: f64,
    pub latency: Latency,
    /// The same from when each frame was due, so with its wait at the source.
    pub total_latency: Latency,
    /// The sources fell ever further behind their schedules. That is no failure.
    pub saturated: bool,
    /// Words were waiting, and none could move.
    pub deadlocked: bool,
    #[serde(skip)]
    pub curves: Curves,
}

/// Cycles from a frame's first word accepted to that word valid. All zero if nothing arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Latency {
    pub min: u64,
    pub mean: f64,
    pub p50: u64,
    pub p99: u64,
    pub max: u64,
}

impl From<&Histogram<u64>> for Latency {
    fn from(samples: &Histogram<u64>) -> Self {
        Self {
            min: samples.min(),
            mean: samples.mean(),
            p50: samples.value_at_quantile(0.5),
            p99: samples.value_at_quantile(0.99),
            max: samples.max(),
        }
    }
}
