//! A cluster's text report and figures.

use std::fmt;

use itertools::Itertools;
use linkloom_plan::Network;
use linkloom_sim::Latency;
use linkloom_sim::cluster::collective::CollectiveReport;
use linkloom_sim::cluster::{ClusterReport, CounterReport, EndpointReport, LinkReport};

use super::Rows;
use crate::drawing::{CableStyle, draw};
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
        for (index, endpoint) in self
            .endpoints
            .iter()
            .enumerate()
            .filter(|_| self.endpoints.len() > 1)
        {
            let EndpointReport {
                throughput,
                latency,
            } = endpoint;
            row(
                f,
                &format!("endpoint {index}"),
                format_args!(
                    "{throughput:.4} of full rate; latency mean {:.1}, max {} cycles",
                    latency.mean, latency.max
                ),
            )?;
        }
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
        self.global_counter
            .iter()
            .try_for_each(|it| counter_row(it, f))?;
        self.collectives
            .iter()
            .try_for_each(|it| collective_rows(it, f))?;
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

fn collective_rows(report: &CollectiveReport, f: &mut fmt::Formatter) -> fmt::Result {
    let (completed, failed) = (report.completed, report.failed);
    let Latency { min, mean, max, .. } = report.latency;
    row(
        f,
        "collectives",
        format_args!(
            "{completed} completed in min {min}, mean {mean:.1}, max {max} cycles; {failed} answers were failures"
        ),
    )?;
    let (sent, delivered) = (report.multicasts_sent, report.multicasts_delivered);
    row(
        f,
        "multicast",
        format_args!("{sent} frames sent, {delivered} copies delivered"),
    )
}

fn counter_row(report: &CounterReport, f: &mut fmt::Formatter) -> fmt::Result {
    let CounterReport {
        max_error,
        max_hop_error,
        falls,
        ..
    } = report;
    let Some(cycles) = report.valid_cycles else {
        return row(f, "global count", "never valid on every node");
    };
    row(
        f,
        "global count",
        format_args!(
            "valid after {cycles} cycles, {falls} falls; within {max_hop_error} of the next node's and {max_error} of the master's"
        ),
    )
}

/// From an idle cable to the busiest: viridis, backwards and without its palest part.
const SHADES: [[f64; 3]; 4] = [
    [189.0, 223.0, 38.0],
    [53.0, 183.0, 121.0],
    [49.0, 104.0, 142.0],
    [68.0, 1.0, 84.0],
];

fn shade(share: f64) -> String {
    let place: f64 = share.clamp(0.0, 1.0) * (SHADES.len() - 1) as f64;
    let below: usize = (place as usize).min(SHADES.len() - 2);
    let mix = |(low, high): (&f64, &f64)| (low + (high - low) * (place - below as f64)).round();
    format!(
        "rgb({})",
        SHADES[below]
            .iter()
            .zip(&SHADES[below + 1])
            .map(mix)
            .format(",")
    )
}

/// The topology, with each cable coloured by its busier direction.
pub fn load_picture(network: &Network, report: &ClusterReport) -> Figure {
    let cables = report.links.iter().into_group_map_by(|link| link.cable);
    let load = |cable: usize| {
        cables[&cable]
            .iter()
            .map(|link| link.load)
            .fold(0.0, f64::max)
    };
    let most: f64 = (0..network.cables.len())
        .map(load)
        .fold(f64::MIN_POSITIVE, f64::max);
    let style = |cable: usize| {
        let describe = |link: &&LinkReport| {
            let LinkReport {
                from,
                to,
                load,
                replays,
                ..
            } = link;
            format!(
                "node {} port {} to node {}: load {load:.3}, {replays} replays",
                from.0, from.1, to.0
            )
        };
        CableStyle {
            colour: (!network.dead.contains(&cable)).then(|| shade(load(cable) / most)),
            tooltip: Some(cables[&cable].iter().map(describe).join("\n")),
        }
    };
    let caption: String = format!(
        "Load: yellow 0, green {:.2}, blue {:.2}, purple {most:.2}",
        most / 3.0,
        most / 1.5
    );
    Figure::Picture {
        title: "Topology, coloured by the load of each cable's busier direction",
        svg: draw(network, &caption, style),
    }
}
