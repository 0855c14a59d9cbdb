//! Simulates generated Verilog in Verilator, with traffic and scoreboards.

pub mod arithmetic;
pub mod aurora;
mod axis;
pub mod ber;
mod cable;
pub mod cluster;
mod console;
pub mod htoe;
pub mod line;
pub mod lockstep;
mod report;
pub mod router;
mod scoreboard;
pub mod symbol_port;
mod timing;
mod traffic;
pub mod uart;
pub mod verilator;

use std::path::Path;

use anyhow::Result;

pub use console::Console;
pub use report::{FrameCounts, FrameReport, Latency, Report};
pub use timing::Curves;
pub use traffic::first_frames;
use verilator::{Library, Model};

/// The one generator behind every random choice. A seed gives the same run on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// How many cycles pass between calls of [`Observer::progress`].
const PROGRESS_INTERVAL: u64 = 1 << 10;

/// Who watches a run.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    /// Where to write waveforms. The library must have been built for them.
    pub wave: Option<&'a Path>,
    /// The node of a cluster to write them for.
    pub wave_node: usize,
    /// Where to write the Ethernet frames of adapters.
    pub pcap: Option<&'a Path>,
    /// Told the cycles done and the cycles planned.
    pub progress: &'a dyn Fn(u64, u64),
    /// On the design's UART. The run then lasts until it stops.
    pub console: Option<&'a dyn Console>,
}

impl Default for Observer<'_> {
    fn default() -> Self {
        Self {
            wave: None,
            wave_node: 0,
            pcap: None,
            progress: &|_, _| {},
            console: None,
        }
    }
}

impl Observer<'_> {
    /// The model to watch, just out of reset.
    fn start(&self, library: &Library) -> Result<Model> {
        let mut model: Model = library.instantiate();
        if let Some(path) = self.wave {
            model.record(path)?;
        }
        model.reset();
        Ok(model)
    }

    fn tick(&self, cycle: u64, planned: u64) {
        if cycle.is_multiple_of(PROGRESS_INTERVAL) {
            (self.progress)(cycle, planned);
        }
    }
}
