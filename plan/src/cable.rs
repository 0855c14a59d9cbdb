//! The `[cable]` section.

use std::fmt;

use serde::Serialize;

use crate::expect::{flag, number, whole};
use crate::reader::Reader;

/// Clock compensation makes up for twice this, with some to spare.
const MOST_PPM: f64 = 300.0;

/// Every cable of a design, and what a simulation does to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CableSettings {
    pub length_m: f64,
    /// The chance that a line bit flips.
    pub ber: f64,
    /// The chance that a burst starts at a line bit.
    pub burst_rate: f64,
    pub burst_bits: u64,
    /// The two wires of each pair are swapped.
    pub swapped: bool,
    /// How far each end's clock is from nominal. One is fast and the other slow.
    pub ppm: f64,
}

impl Default for CableSettings {
    fn default() -> Self {
        CableSettings {
            length_m: 1.0,
            ber: 0.0,
            burst_rate: 0.0,
            burst_bits: 16,
            swapped: false,
            ppm: 100.0,
        }
    }
}

impl CableSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let default = CableSettings::default();
        let (chance, length) = (number(0.0..=0.5), number(0.0..=1000.0));
        CableSettings {
            length_m: (reader.get("cable.length_m", length)).unwrap_or(default.length_m),
            ber: reader.get("cable.ber", &chance).unwrap_or(default.ber),
            burst_rate: (reader.get("cable.burst_rate", &chance)).unwrap_or(default.burst_rate),
            burst_bits: (reader.get("cable.burst_bits", whole(1..=1_000_000)))
                .unwrap_or(default.burst_bits),
            swapped: reader.get("cable.swapped", flag).unwrap_or(default.swapped),
            ppm: (reader.get("cable.ppm", number(0.0..=MOST_PPM))).unwrap_or(default.ppm),
        }
    }
}

impl fmt::Display for CableSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} m, error ratio {:e}", self.length_m, self.ber)?;
        if self.burst_rate > 0.0 {
            let (bits, rate) = (self.burst_bits, self.burst_rate);
            write!(f, ", bursts of {bits} bits at {rate:e}")?;
        }
        f.write_str(if self.swapped { ", wires swapped" } else { "" })
    }
}
