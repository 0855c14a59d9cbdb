//! Measures error ratios with the `prbs` and `bert` cores, and holds their counts to what the
//! modelled cable did.

pub mod bert;
mod coded_path;
pub mod confidence;
mod known_line;
pub mod prbs;
mod raw_path;

use linkloom_plan::ErrorTest;
use rand::Rng;
use serde::Serialize;

use crate::Observer;
use crate::traffic::random_stream;
use confidence::{Target, upper_bound};

/// Cycles for the last error to pass from a receiver's port to its counters.
const DRAIN_CYCLES: u64 = 40;

/// Cycles for a snapshot to show.
const SNAPSHOT_CYCLES: u64 = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ErrorReport {
    pub channels: Vec<ChannelReport>,
    pub target: Target,
}

/// One receiver's counts, and what follows from them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ChannelReport {
    pub board: usize,
    pub channel: usize,
    pub locked: bool,
    pub inverted: bool,
    pub bits: u64,
    pub errors: u64,
    pub lock_losses: u64,
    /// Absent where the line has no code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_errors: Option<u64>,
    /// Line bits that the cable flipped during the count.
    pub injected: u64,
    pub ber: f64,
    pub ber_bound: f64,
    /// Round-trip cycles, in loopback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<u64>,
}

impl ChannelReport {
    /// Why the counts of `bits` bits of an uncoded line are not to be trusted, if they are not.
    /// The count of bits may be off by `slack` where it crosses between clocks.
    fn miscount(&self, bits: u64, slack: u64) -> Option<String> {
        let Self {
            errors, injected, ..
        } = self;
        if self.lock_losses > 0 {
            Some("lost lock, so its count of errors is not exact".to_owned())
        } else if !self.locked {
            Some("did not lock".to_owned())
        } else if errors != injected {
            Some(format!(
                "counted {errors} errors, but {injected} bits flipped"
            ))
        } else if self.bits.abs_diff(bits) > slack {
            Some(format!("counted {} bits, but {bits} arrived", self.bits))
        } else {
            None
        }
    }
}

impl ErrorReport {
    fn new(mut channels: Vec<ChannelReport>, test: &ErrorTest) -> Self {
        for channel in &mut channels {
            channel.ber = channel.errors as f64 / channel.bits.max(1) as f64;
            channel.ber_bound = upper_bound(channel.errors, channel.bits, test.confidence);
        }
        Self {
            channels,
            target: test.into(),
        }
    }
}

/// Gives line number `index` of a test errors of its own.
fn line_seed(test: &ErrorTest, index: usize) -> u64 {
    random_stream(test.seed, "line", index).random()
}

/// What a tester's ports and cables do in one cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The cable does its damage, and nobody keeps count.
    Locking,
    /// The cable does none, so that no error is on its way when counting starts or stops.
    Quiet,
    Clear,
    Counting,
    Snapshot,
}

/// Testers and their cables.
trait Rig {
    fn step(&mut self, phase: Phase);
    fn is_locked(&self) -> bool;

    /// Waits up to `patience` cycles for lock, clears the counts, lets `cycles` of errors in, and
    /// takes a snapshot. Returns the cycles that all this took.
    fn measure(&mut self, patience: u64, cycles: u64, observer: Observer) -> u64 {
        let mut cycle: u64 = 0;
        while cycle < patience && !self.is_locked() {
            self.step(Phase::Locking);
            cycle += 1;
        }
        let planned: u64 = cycle + cycles;
        observer.console.inspect(|console| console.announce());
        let is_stopped = || observer.console.is_some_and(|console| console.is_stopped());
        for (phase, length) in [
            (Phase::Quiet, DRAIN_CYCLES),
            (Phase::Clear, 1),
            (Phase::Counting, cycles),
            (Phase::Quiet, DRAIN_CYCLES),
            (Phase::Snapshot, 1),
            (Phase::Quiet, SNAPSHOT_CYCLES),
        ] {
            for _ in (0..length).take_while(|_| phase != Phase::Counting || !is_stopped()) {
                observer.tick(cycle, planned);
                self.step(phase);
                cycle += 1;
            }
        }
        cycle
    }
}
