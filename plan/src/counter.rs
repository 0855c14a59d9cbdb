//! The `[global_counter]` section.

use serde::Serialize;

use crate::expect::{Refusal, flag, whole};
use crate::link::LaneSettings;
use crate::reader::Reader;

/// Neighbours compare counts this often, or every few delays on a long link.
const PERIOD_CYCLES: usize = 1024;
const DELAYS_A_PERIOD: usize = 5;

/// What two clocks may drift apart in a period.
const MOST_DRIFT_CYCLES: f64 = 0.65;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CounterSettings {
    /// The host whose clock is counted.
    pub master: usize,
}

impl CounterSettings {
    /// `hosts` is `None` if the network was itself refused.
    pub(crate) fn read(
        reader: &mut Reader,
        lane: &LaneSettings,
        hosts: Option<usize>,
    ) -> Option<Self> {
        let last_host: usize = hosts.map_or(usize::MAX, |hosts| hosts - 1);
        let master: Option<usize> = reader.get("global_counter.master", whole(0..=last_host));
        if !reader
            .get("global_counter.enabled", flag)
            .unwrap_or(master.is_some())
        {
            return None;
        }
        let period: usize = PERIOD_CYCLES.max(DELAYS_A_PERIOD * lane.delay_cycles());
        let most_ppm: f64 = (MOST_DRIFT_CYCLES / (2e-6 * period as f64)).floor();
        if lane.cable.ppm > most_ppm {
            let refusal: Refusal = Refusal::new(
                format!(
                    "is more than the global counter can follow over a link of {} cycles",
                    lane.delay_cycles()
                ),
                format!("shorten the cable, or use clocks within {most_ppm} ppm and say so here"),
            );
            reader.accept::<()>("cable.ppm", Err(refusal));
        }
        Some(Self {
            master: master.unwrap_or(0),
        })
    }
}
