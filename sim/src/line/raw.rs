//! A line between transceivers that only serialise: no coding, alignment or elastic buffer.

use linkloom_code8b10b::GROUP_BITS;

use super::cable::{InFlight, derefs_to_cable};
use super::{Cable, LineSettings};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RawReceived {
    /// 10 line bits a symbol, the first in bit 0.
    pub bits: u64,
    /// The transceiver reports an open cable.
    pub lost: bool,
}

/// The receiver runs on the recovered clock, so it takes one word for each word sent.
#[derive(Clone, Debug)]
pub struct RawLine {
    cable: Cable,
    delay: usize,
    reports_loss: bool,
}

derefs_to_cable!(RawLine);

impl RawLine {
    /// Bit 0 of a word sent arrives `bit_offset` bits into a word received.
    pub fn new(settings: &LineSettings, bit_offset: usize) -> Self {
        let delay_bits: usize = settings.flight_cycles() * settings.word_bits()
            + settings.skew_symbols * GROUP_BITS
            + bit_offset;
        Self {
            cable: Cable::new(settings, delay_bits),
            delay: delay_bits / settings.word_bits(),
            reports_loss: settings.reports_loss,
        }
    }

    /// Cycles from a word sent to its first bit received.
    pub fn delay_cycles(&self) -> usize {
        self.delay
    }

    #[inline]
    pub fn send(&mut self, bits: u64) {
        self.cable.push(bits);
    }

    #[inline]
    pub fn receive(&mut self) -> RawReceived {
        let word: InFlight = self.cable.pop();
        RawReceived {
            bits: self.cable.deliver(word, word.payload),
            lost: word.was_open() && self.reports_loss,
        }
    }
}
