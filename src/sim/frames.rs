//! The text report of any run in which frames flow.

use std::fmt;

use linkloom_sim::{FrameCounts, FrameReport, Latency};

use super::Rows;
use crate::report::row;

impl Rows for FrameReport {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let FrameCounts {
            sent,
            delivered,
            lost,
            duplicated,
            corrupted,
            reordered,
        } = self.counts;
        let Latency {
            min,
            mean,
            p50,
            p99,
            max,
        } = self.latency;
        let note: &str = if self.saturated {
            " (saturated: more was offered)"
        } else {
            ""
        };
        row(
            f,
            "frames",
            format_args!("{sent} sent, {delivered} delivered"),
        )?;
        row(
            f,
            "faults",
            format_args!(
                "{lost} lost, {duplicated} duplicated, {corrupted} corrupted, {reordered} reordered"
            ),
        )?;
        row(
            f,
            "throughput",
            format_args!("{:.4} of full rate{note}", self.throughput),
        )?;
        row(
            f,
            "latency",
            format_args!("min {min}, mean {mean:.1}, median {p50}, p99 {p99}, max {max} cycles"),
        )
    }
}
