//! The text report of any run in which frames flow.

use std::fmt;

use linkloom_sim::{Curves, FrameCounts, FrameReport, Latency};

use super::Rows;
use crate::plot::{Axis, Figure, Plot};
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

    fn figures(&self) -> Vec<Figure> {
        let curves: &Curves = &self.curves;
        let mut latency: Plot = Plot::new(
            "Latency",
            Axis::log("cycles"),
            Axis::linear("share of frames"),
        )
        .with("from accepted", curves.latency.clone());
        // An equal curve would only hide the first.
        if curves.total_latency != curves.latency {
            latency = latency.with("with the wait at the source", curves.total_latency.clone());
        }
        let delivery: Plot = Plot::new(
            "Payload delivered",
            Axis::linear("cycle"),
            Axis::linear("bytes a cycle, all outputs"),
        )
        .with("", curves.delivery.clone());
        vec![Figure::Plot(latency), Figure::Plot(delivery)]
    }
}
