//! Simulating Ethernet adapters, and the text report of that.

use std::fmt;

use anyhow::Result;
use linkloom_plan::htoe::{Exercise, HtoeSettings, Map};
use linkloom_sim::htoe::switch::SwitchCounts;
use linkloom_sim::htoe::{HtoeReport, Setup};
use linkloom_sim::verilator::Library;
use linkloom_sim::{Latency, Observer, Report};

use super::Rows;
use crate::htoe::table_writes;
use crate::plot::Figure;
use crate::report::row;

pub fn simulate(
    library: &Library,
    htoe: &HtoeSettings,
    exercise: &Exercise,
    observer: Observer,
) -> Result<Report<HtoeReport>> {
    let map: Map = Map::for_trial(htoe.nodes(), htoe.memory.window_slots);
    let writes: Vec<Vec<(usize, u32)>> = table_writes(htoe, &map);
    let setup: Setup = Setup {
        exercise,
        htoe,
        trial: htoe
            .memory
            .map
            .windows
            .is_empty()
            .then_some((&map, &writes)),
    };
    linkloom_sim::htoe::simulate(library, setup, observer)
}

impl Rows for HtoeReport {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let HtoeReport {
            sent,
            delivered,
            duplicated,
            lost,
            corrupted,
            aborted,
            poisoned,
            reported_lost,
            link_resets,
            replays,
            ..
        } = self;
        let Latency {
            min,
            mean,
            p99,
            max,
            ..
        } = self.latency;
        let Some(up_cycles) = self.up_cycles else {
            return Ok(());
        };
        if self.trial_map {
            row(
                f,
                "map",
                "the design has no windows, so the run wrote its own to the tables",
            )?;
        }
        row(f, "up after", format_args!("{up_cycles} cycles"))?;
        row(
            f,
            "requests",
            format_args!("{sent} made, {delivered} completed, {aborted} of those by a due abort"),
        )?;
        row(
            f,
            "faults",
            format_args!("{lost} lost, {duplicated} duplicated, {corrupted} corrupted"),
        )?;
        if let Some(gained) = self.counter {
            row(f, "counter", format_args!("gained {gained}"))?;
        }
        row(
            f,
            "payload",
            format_args!("{:.3} Gb/s for each requester", self.payload_gbps),
        )?;
        if max > 0 {
            row(
                f,
                "latency",
                format_args!("min {min}, mean {mean:.1}, p99 {p99}, max {max} cycles"),
            )?;
        }
        row(
            f,
            "links",
            format_args!(
                "{replays} replays, {link_resets} ends reset: {poisoned} requests poisoned, \
                 {reported_lost} writes lost and reported"
            ),
        )?;
        let SwitchCounts {
            frames,
            dropped,
            duplicated,
            reordered,
            corrupted,
            junk,
            expired,
        } = self.switch;
        row(
            f,
            "switch",
            format_args!(
                "{frames} frames: {dropped} dropped, {duplicated} duplicated, {reordered} reordered, \
                 {corrupted} corrupted, {expired} expired, {junk} junk added"
            ),
        )
    }

    fn figures(&self) -> Vec<Figure> {
        Vec::new()
    }
}
