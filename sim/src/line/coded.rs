//! A line between transceivers that code, align and compensate for clocks themselves.

use linkloom_code8b10b::{GROUP_BITS, Symbol};

use super::cable::derefs_to_cable;
use super::clocks::Drift;
use super::receiver::{Receiver, payload};
use super::{Cable, LineSettings, Received, Symbols};

/// Two ends that count each other's cycles may each round by one.
const ROUNDING_CYCLES: usize = 2;

/// The elastic buffer has no store of its own: it is the far end of the cable's queue, read early
/// or late.
#[derive(Clone, Debug)]
pub struct Line {
    cable: Cable,
    receiver: Receiver,
    delay: usize,
    lookahead: usize,
    obeys_align: bool,
    /// `rx_invert` of past cycles, the latest in bit 0, and the one that takes effect now.
    inverts: u64,
    invert_age: usize,
    drift: Drift,
    /// Words in the elastic buffer beyond half full, and the most there may be either way.
    excess: i64,
    slack: i64,
    refilling: bool,
    /// A word that is all /CC/, and whether the last word was one.
    filler: Received,
    after_filler: bool,
}

derefs_to_cable!(Line);

impl Line {
    pub fn new(settings: &LineSettings) -> Self {
        let bytes: usize = settings.bytes;
        let slack: usize = settings.slack_symbols.div_ceil(bytes);
        let reserve: usize = if settings.sender_ppm == settings.receiver_ppm {
            0
        } else if settings.sender_ppm > settings.receiver_ppm {
            ROUNDING_CYCLES
        } else {
            ROUNDING_CYCLES + slack
        };
        let flight: usize = settings.flight_cycles().max(reserve);
        let delay_bits: usize = flight * settings.word_bits() + settings.skew_symbols * GROUP_BITS;
        Self {
            cable: Cable::new(settings, delay_bits),
            receiver: Receiver::new(settings),
            delay: flight + settings.skew_symbols.div_ceil(bytes),
            lookahead: flight - reserve,
            obeys_align: settings.obeys_align,
            inverts: 0,
            invert_age: (settings.latency / 2).min(u64::BITS as usize - 1),
            drift: Drift::new(settings.sender_ppm, settings.receiver_ppm),
            excess: 0,
            slack: slack as i64,
            refilling: false,
            filler: Received {
                data: u32::from_le_bytes([Symbol::CLOCK_COMPENSATION.byte; 4]) >> (32 - 8 * bytes),
                k: (1 << bytes) - 1,
                ..Received::default()
            },
            after_filler: false,
        }
    }

    /// Cycles from a word sent to that word received, with commas in byte 0 and the elastic buffer
    /// half full. Unequal clocks need that buffer, so they raise a very short delay.
    pub fn delay_cycles(&self) -> usize {
        self.delay
    }

    /// How many cycles the receiver may run past the moment that the sender has reached.
    pub fn lookahead_cycles(&self) -> usize {
        self.lookahead
    }

    /// Follows the design's `rx_align`: while that is low, no comma moves the symbol boundary.
    #[inline]
    pub fn allow_realignment(&mut self, is_allowed: bool) {
        self.receiver.aligner.is_frozen = !is_allowed && self.obeys_align;
    }

    /// Call once in each cycle of the sender.
    #[inline]
    pub fn send(&mut self, symbols: Symbols) {
        self.cable.push(payload(symbols));
    }

    /// Call once in each cycle of the receiver. A change of `rx_invert` shows after half the
    /// transceivers' latency.
    ///
    /// # Panics
    /// If what is due has not been sent: see [`lookahead_cycles`](Self::lookahead_cycles).
    #[inline]
    pub fn receive(&mut self, rx_invert: bool) -> Received {
        self.inverts = self.inverts << 1 | u64::from(rx_invert);
        self.excess += self.drift.step();
        let word: Received = if self.excess == 0 {
            self.refilling = false;
            self.next_word()
        } else {
            self.compensate()
        };
        self.after_filler = word == self.filler;
        word
    }

    #[inline(always)]
    fn next_word(&mut self) -> Received {
        let invert: bool = self.inverts >> self.invert_age & 1 == 1;
        self.receiver.next_word(&mut self.cable, invert)
    }

    /// The next word while the buffer is off centre.
    fn compensate(&mut self) -> Received {
        self.refilling = self.excess < 0 && (self.refilling || self.excess < -self.slack);
        if self.refilling {
            self.excess += 1;
            self.refilling = self.excess < 0;
            return Received {
                error: self.filler.k,
                fault: true,
                ..Received::default()
            };
        }
        if self.excess < 0 && self.after_filler {
            self.excess += 1;
            return self.filler;
        }
        let overflow: bool = self.excess > self.slack;
        let mut word: Received = self.next_word();
        while self.excess > 0 && (overflow || word == self.filler) {
            self.excess -= 1;
            word = self.next_word();
        }
        word.fault |= overflow;
        word
    }
}
