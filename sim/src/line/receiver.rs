//! Turns words in flight into words received.
//!
//! The full way encodes, harms, aligns and decodes. While the line is steady that would only give
//! back the symbols sent, a little later, so a shortcut does just that and follows the disparity.

use super::aligner::Aligner;
use super::cable::InFlight;
use super::coding::Coder;
use super::{Cable, LineSettings, Received, Symbols};

/// Symbols remembered: two of the widest words.
const HISTORY: usize = 8;

/// Harm is felt for this many words: through skew, through alignment, and in a comma's overlap.
const CALM_WORDS: u64 = 3;

/// Words travel as symbols, and are encoded only if the full way needs their bits.
#[inline(always)]
pub(super) fn payload(Symbols { data, k }: Symbols) -> u64 {
    u64::from(data) | u64::from(k) << 32
}

#[derive(Clone, Debug)]
pub(super) struct Receiver {
    coder: Coder,
    pub aligner: Aligner,
    bytes: usize,
    swapped: bool,
    reports_loss: bool,
    /// The part of the skew that is less than a word.
    skew: usize,
    /// The latest symbols sent, the last at the top.
    data: u64,
    k: u8,
    /// Words in a row that were neither harmed nor unruly.
    calm: u64,
    /// On the shortcut, how many symbols the words received lag by.
    shortcut: Option<usize>,
}

impl Receiver {
    pub fn new(settings: &LineSettings) -> Self {
        Self {
            coder: Coder::new(settings.bytes),
            aligner: Aligner::new(settings),
            bytes: settings.bytes,
            swapped: settings.swapped,
            reports_loss: settings.reports_loss,
            skew: settings.skew_symbols % settings.bytes,
            data: 0,
            k: 0,
            calm: 0,
            shortcut: None,
        }
    }

    #[inline(always)]
    pub fn next_word(&mut self, cable: &mut Cable, invert: bool) -> Received {
        let word: InFlight = cable.pop();
        let symbols: Symbols = Symbols {
            data: word.payload as u32,
            k: (word.payload >> 32) as u8,
        };
        let is_calm: bool = word.is_unharmed() && invert == self.swapped;
        match (self.shortcut, self.coder.word_flips(symbols)) {
            (Some(lag), Some(flips)) if is_calm => {
                self.coder.sender_positive ^= flips;
                // Literal widths make these shifts cheap.
                if self.bytes == 2 {
                    self.remember(symbols, 2);
                    self.recall(lag, 2).into()
                } else {
                    self.remember(symbols, 4);
                    self.recall(lag, 4).into()
                }
            }
            (_, flips) => {
                self.calm = if is_calm && flips.is_some() {
                    self.calm + 1
                } else {
                    0
                };
                self.full_way(cable, word, symbols, invert)
            }
        }
    }

    #[inline(always)]
    fn remember(&mut self, Symbols { data, k }: Symbols, bytes: usize) {
        self.data = self.data >> (8 * bytes) | u64::from(data) << (8 * (HISTORY - bytes));
        self.k = self.k >> bytes | k << (HISTORY - bytes);
    }

    /// The `count` symbols that came before the latest `lag`.
    #[inline(always)]
    fn recall(&self, lag: usize, count: usize) -> Symbols {
        Symbols {
            data: (self.data << (8 * lag) >> (8 * (HISTORY - count))) as u32,
            k: self.k << lag >> (HISTORY - count),
        }
    }

    /// The sender's disparity before the latest `lag` symbols.
    fn was_positive(&self, lag: usize) -> bool {
        (0..lag).fold(self.coder.sender_positive, |positive, age| {
            positive ^ self.coder.symbol_flips(self.recall(age, 1))
        })
    }

    #[inline(never)]
    fn full_way(
        &mut self,
        cable: &mut Cable,
        word: InFlight,
        symbols: Symbols,
        invert: bool,
    ) -> Received {
        if let Some(lag) = self.shortcut {
            self.catch_up(cable, lag);
        }
        self.remember(symbols, self.bytes);
        let heard: u64 = cable.deliver(word, self.coder.encode(symbols));
        if word.was_open() {
            self.aligner.lose_lock();
        }
        let (bits, moved) = self.aligner.align(heard);
        let received: Received = Received {
            fault: (word.was_open() || moved) && self.reports_loss,
            ..self.coder.decode(if invert { !bits } else { bits })
        };
        let lag: Option<usize> = self.aligner.steady_lag().map(|lag| lag + self.skew);
        self.shortcut = lag.filter(|&lag| {
            self.calm >= CALM_WORDS
                && lag + self.bytes <= HISTORY
                && self.coder.receiver_positive == self.was_positive(lag)
        });
        received
    }

    /// Leaves everything as the full way would have.
    fn catch_up(&mut self, cable: &mut Cable, lag: usize) {
        self.coder.receiver_positive = self.was_positive(lag);
        self.coder.sender_positive = self.was_positive(2 * self.bytes);
        for age in [self.bytes, 0] {
            let bits: u64 = self.coder.encode(self.recall(age, self.bytes));
            self.aligner.resume_after(cable.deliver_unharmed(bits));
        }
    }
}

#[cfg(test)]
mod tests {
    use linkloom_code8b10b::{GROUP_BITS, Symbol};
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Random;
    use crate::line::{CommaByte, OpenCable};

    #[test]
    fn the_shortcut_gives_what_the_full_way_gives() {
        let symbols: Vec<_> = Symbol::all().chain([Symbol::control(0, 0)]).collect();
        let mut taken = 0;
        for seed in 0..200 {
            let mut random = Random::seed_from_u64(seed);
            let settings = LineSettings {
                bytes: *[2, 4].choose(&mut random).unwrap(),
                ber: 5e-4,
                swapped: random.random(),
                comma_byte: CommaByte::Random,
                commas_to_realign: random.random_range(1..4),
                skew_symbols: random.random_range(0..8),
                open_cable: OpenCable::Noise,
                seed,
                ..LineSettings::default()
            };
            let cable = Cable::new(&settings, settings.skew_symbols * GROUP_BITS);
            let mut ends = [cable.clone(), cable].map(|cable| (Receiver::new(&settings), cable));
            for _ in 0..5000 {
                let mut word = Symbols::default();
                for byte in 0..settings.bytes {
                    let any = *symbols.choose(&mut random).unwrap();
                    let symbol = if random.random_bool(0.05) {
                        Symbol::COMMA
                    } else {
                        any
                    };
                    word.data |= u32::from(symbol.byte) << (8 * byte);
                    word.k |= u8::from(symbol.k) << byte;
                }
                let invert = settings.swapped ^ random.random_bool(0.005);
                let open = random.random_bool(0.002);
                let [short, full] = ends.each_mut().map(|(receiver, cable)| {
                    if open {
                        cable.unplug()
                    } else {
                        cable.plug()
                    }
                    cable.push(payload(word));
                    receiver.next_word(cable, invert)
                });
                assert_eq!(short, full, "seed {seed}");
                taken += usize::from(ends[0].0.shortcut.is_some());
                ends[1].0.shortcut = None;
            }
        }
        assert!(taken > 400_000, "{taken}");
    }
}
