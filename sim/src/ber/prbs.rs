//! Loops the `prbs` core back through a cable.

use std::time::Instant;

use anyhow::Result;
use linkloom_plan::ErrorTest;

use super::known_line::{Arrival, KnownLine};
use super::{ChannelReport, DRAIN_CYCLES, ErrorReport, Phase, Rig, line_seed};
use crate::line::LineSettings;
use crate::verilator::{Library, Model, Pin};
use crate::{Observer, Report};

/// The core locks within this many words of the first that arrives.
const LOCK_WORDS: u64 = 1000;

/// A word of any width crosses the line in pieces of this many bits, the line's own word.
const PIECE_BITS: usize = 20;

/// The line's errors and polarity, for words of any width.
struct WordLine {
    line: KnownLine,
    width: usize,
    /// Flips that the line has drawn and no word has met yet, the next in bit 0.
    flips: u128,
    flips_left: usize,
    inversion: u128,
}

impl WordLine {
    fn new(settings: &LineSettings, width: usize) -> Self {
        let mut line: KnownLine = KnownLine::new(settings, 0);
        for _ in 0..line.delay_cycles() {
            line.carry(0);
        }
        Self {
            line,
            width,
            flips: 0,
            flips_left: 0,
            inversion: if settings.swapped { u128::MAX } else { 0 },
        }
    }

    fn carry(&mut self, word: u128) -> Arrival {
        let (mut flips, mut filled) = (0, 0);
        while filled < self.width {
            if self.flips_left == 0 {
                (self.flips, self.flips_left) = (self.line.carry(0).flips, PIECE_BITS);
            }
            let taken: usize = self.flips_left.min(self.width - filled);
            flips |= (self.flips & ((1 << taken) - 1)) << filled;
            self.flips >>= taken;
            self.flips_left -= taken;
            filled += taken;
        }
        Arrival {
            clean: word ^ self.inversion,
            flips,
        }
    }
}

struct Loop {
    model: Model,
    line: WordLine,
    injected: u64,
    tx_data: Pin,
    rx_data: Pin,
    locked: Pin,
    clear: Pin,
    snapshot: Pin,
}

impl Rig for Loop {
    fn step(&mut self, phase: Phase) {
        let arrival: Arrival = self.line.carry(self.model.get(self.tx_data));
        let word: u128 = arrival.deliver(phase, &mut self.injected);
        self.model.set(self.rx_data, word);
        self.model.set(self.clear, phase == Phase::Clear);
        self.model.set(self.snapshot, phase == Phase::Snapshot);
        self.model.settle();
        self.model.rise();
    }

    fn is_locked(&self) -> bool {
        self.model.is_high(self.locked)
    }
}

/// Runs the core in `library` against its own output, and checks that it counts every flipped bit.
pub fn simulate(
    library: &Library,
    test: &ErrorTest,
    observer: Observer,
) -> Result<Report<ErrorReport>> {
    let tx_data: Pin = library.pin("tx_data")?;
    let width: usize = library.width(tx_data);
    let line: LineSettings = LineSettings {
        seed: line_seed(test, 0),
        ..(&test.cable).into()
    };
    let mut rig: Loop = Loop {
        model: observer.start(library)?,
        line: WordLine::new(&line, width),
        injected: 0,
        tx_data,
        rx_data: library.pin("rx_data")?,
        locked: library.pin("locked")?,
        clear: library.pin("clear")?,
        snapshot: library.pin("snapshot")?,
    };
    rig.model.set(library.pin("tx_ready")?, true);
    rig.model.set(library.pin("rx_valid")?, true);
    let started: Instant = Instant::now();
    let cycles: u64 = rig.measure(LOCK_WORDS, test.cycles, observer);

    let read = |name: &str| library.pin(name).map(|pin| rig.model.get(pin) as u64);
    let channel: ChannelReport = ChannelReport {
        locked: rig.is_locked(),
        inverted: read("inverted")? == 1,
        bits: read("held_bit_count")?,
        errors: read("held_error_count")?,
        lock_losses: read("held_lock_losses")?,
        injected: rig.injected,
        ..ChannelReport::default()
    };
    // The two cycles of counts that are inside the counters at a snapshot are not in it.
    let words: u64 = test.cycles + DRAIN_CYCLES - 2;
    let failure = channel.miscount(words * width as u64, 0);
    let failures: Vec<String> = Vec::from_iter(failure.map(|why| format!("the checker {why}")));
    let details: ErrorReport = ErrorReport::new(vec![channel], test);
    Ok(Report::new(details, failures, cycles, started))
}
