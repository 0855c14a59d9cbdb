//! The traffic that a simulation offers to a design.

use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

/// The longest frame, whether drawn at random or read from a trace.
pub const MAX_FRAME_BYTES: usize = 16 << 20;

/// The `[sim]` section, validated, with its defaults filled in and its trace loaded.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Traffic {
    pub pattern: Pattern,
    /// Words offered per cycle and source, above 0 and at most 1.
    pub load: f64,
    /// Frame lengths are drawn uniformly from this range, which is never empty.
    pub bytes: RangeInclusive<usize>,
    /// How long new frames are offered. The run then drains.
    pub cycles: u64,
    /// The chance in each cycle that a source holds back a word, below 1.
    pub source_stall: f64,
    /// The chance in each cycle that a sink is not ready, below 1.
    pub sink_stall: f64,
    /// The share of frames sent to a port that does not exist.
    pub misaddressed: f64,
    pub seed: u64,
}

impl Default for Traffic {
    fn default() -> Self {
        Traffic {
            pattern: Pattern::Uniform,
            load: 0.5,
            bytes: 256..=256,
            cycles: 100_000,
            source_stall: 0.0,
            sink_stall: 0.0,
            misaddressed: 0.0,
            seed: 1,
        }
    }
}

/// How each frame's destination is chosen.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Uniform,
    Transpose,
    Bitcomp,
    Tornado,
    Neighbour,
    Hotspot,
    /// At least one frame, in order of cycle, with every port in range.
    Trace(Vec<TraceFrame>),
}

impl Pattern {
    /// The patterns that a design file chooses by name.
    pub const NAMED: [Pattern; 6] = [
        Pattern::Uniform,
        Pattern::Transpose,
        Pattern::Bitcomp,
        Pattern::Tornado,
        Pattern::Neighbour,
        Pattern::Hotspot,
    ];

    pub fn name(&self) -> &'static str {
        match self {
            Pattern::Uniform => "uniform",
            Pattern::Transpose => "transpose",
            Pattern::Bitcomp => "bitcomp",
            Pattern::Tornado => "tornado",
            Pattern::Neighbour => "neighbour",
            Pattern::Hotspot => "hotspot",
            Pattern::Trace(_) => "trace",
        }
    }
}

/// By name: a trace's frames have no place in a report.
impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One line of a trace file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TraceFrame {
    /// The first cycle in which the source offers the frame.
    pub cycle: u64,
    pub source: usize,
    pub destination: usize,
    pub bytes: usize,
}
