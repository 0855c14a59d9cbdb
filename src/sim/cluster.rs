//! A cluster's text report and figures.

use std::fmt;

use linkloom_sim::cluster::{ClusterReport, LinkReport};

use super::Rows;
use crate::plot::{Axis, Figure, Plot};
use crate::report::row;

impl Rows for ClusterReport {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let waits = self.hang.iter().flat_map(|hang| &hang.waits);
        for (step, wait) in waits.enumerate() {
            row(f, if step == 0 { "held up" } else { "" }, wait)?;
        }
        let Some(up_cycles) = self.up_cycles else {
            return Ok(());
        };
        let (nodes, cables) = (self.nodes, self.links.len() / 2);
        row(
            f,
            "cluster",
            format_args!("{nodes} nodes and {cables} cables, up after {up_cycles} cycles"),
        )?;
        self.frames.rows(f)?;
        row(
            f,
            "payload",
            format_args!("{:.4} Gb/s to each host", self.payload_gbps),
        )?;
        let loads = self.links.iter().map(|link| link.load);
        let mean: f64 = loads.sum::<f64>() / self.links.len().max(1) as f64;
        if let Some(LinkReport {
            load,
            from: (node, port),
            ..
        }) = self.links.iter().max_by(|a, b| a.load.total_cmp(&b.load))
        {
            row(
                f,
                "link load",
                format_args!("mean {mean:.3}, most {load:.3} from node {node} port {port}"),
            )?;
        }
        let Self {
            bits_flipped,
            replays,
            link_falls,
            damaged,
            losses_counted,
            misaddressed,
            dropped,
            ..
        } = self;
        row(
            f,
            "line",
            format_args!(
                "{bits_flipped} bits flipped, {replays} replays, {link_falls} link ends went down"
            ),
        )?;
        if damaged + losses_counted > 0 {
            row(
                f,
                "losses",
                format_args!("{losses_counted} counted by the nodes, {damaged} frames marked"),
            )?;
        }
        if *misaddressed > 0 {
            row(
                f,
                "misaddressed",
                format_args!("{misaddressed} sent, {dropped} dropped and counted"),
            )?;
        }
        Ok(())
    }

    fn figures(&self) -> Vec<Figure> {
        let mut loads: Vec<f64> = self.links.iter().map(|link| link.load).collect();
        loads.sort_by(|a, b| b.total_cmp(a));
        let ranked = loads
            .into_iter()
            .enumerate()
            .map(|(rank, load)| (rank as f64 + 1.0, load));
        let plot: Plot = Plot::new(
            "Link load",
            Axis::linear("directions of cables, busiest first"),
            Axis::linear("share of cycles with data"),
        );
        let mut figures: Vec<Figure> = vec![Figure::Plot(plot.with("", ranked.collect()))];
        figures.extend(self.frames.figures());
        figures
    }
}
