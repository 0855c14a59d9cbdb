//! A raw line beside an undamaged twin, which tells exactly which received bits are wrong.

use super::Phase;
use crate::line::{LineSettings, RawLine};

pub struct KnownLine {
    damaged: RawLine,
    clean: RawLine,
}

/// A word as it was sent, and the bits of it that flipped.
pub struct Arrival {
    pub clean: u128,
    pub flips: u128,
}

impl Arrival {
    /// The word that the receiver gets in this phase. Flips that it should count go to `injected`.
    pub fn deliver(self, phase: Phase, injected: &mut u64) -> u128 {
        if phase == Phase::Counting {
            *injected += u64::from(self.flips.count_ones());
        }
        match phase {
            Phase::Locking | Phase::Counting => self.clean ^ self.flips,
            Phase::Quiet | Phase::Clear | Phase::Snapshot => self.clean,
        }
    }
}

impl KnownLine {
    pub fn new(settings: &LineSettings, bit_offset: usize) -> Self {
        let undamaged: LineSettings = LineSettings {
            ber: 0.0,
            burst_rate: 0.0,
            ..*settings
        };
        Self {
            damaged: RawLine::new(settings, bit_offset),
            clean: RawLine::new(&undamaged, bit_offset),
        }
    }

    pub fn delay_cycles(&self) -> u64 {
        self.clean.delay_cycles() as u64
    }

    /// Sends a word, and returns the one that arrives in the same cycle.
    pub fn carry(&mut self, word: u64) -> Arrival {
        self.damaged.send(word);
        self.clean.send(word);
        let clean: u64 = self.clean.receive().bits;
        Arrival {
            clean: clean.into(),
            flips: (self.damaged.receive().bits ^ clean).into(),
        }
    }
}
