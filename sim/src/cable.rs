//! From a design's `[cable]` section to the model of a line.

use linkloom_plan::{CableSettings, LaneSettings};

use crate::line::{CommaByte, LineSettings};

impl From<&CableSettings> for LineSettings {
    /// The direction from the fast end to the slow one. [`LineSettings::reversed`] is the other.
    fn from(cable: &CableSettings) -> Self {
        Self {
            length_m: cable.length_m,
            ber: cable.ber,
            burst_rate: cable.burst_rate,
            burst_bits: cable.burst_bits,
            swapped: cable.swapped,
            sender_ppm: cable.ppm,
            receiver_ppm: -cable.ppm,
            ..Self::default()
        }
    }
}

impl From<&LaneSettings> for LineSettings {
    fn from(lane: &LaneSettings) -> Self {
        Self {
            bytes: lane.bytes,
            latency: lane.modelled_latency,
            line_rate_gbps: lane.line_rate_gbps,
            // Real transceivers differ in this, so a design should not lean on it.
            comma_byte: CommaByte::Random,
            ..Self::from(&lane.cable)
        }
    }
}
