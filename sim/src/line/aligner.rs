//! Finds the symbol boundary from commas.

use linkloom_code8b10b::{COMMA_BITS, GROUP_BITS};
use rand::{Rng, SeedableRng};

use super::{CommaByte, LineSettings};
use crate::Random;

/// A comma that ends in one word may start this many bits before it.
const OVERLAP: usize = COMMA_BITS - 1;

/// A bit at the start of each symbol of a word.
const EACH_SYMBOL: u64 = 1 | 1 << GROUP_BITS | 1 << (2 * GROUP_BITS) | 1 << (3 * GROUP_BITS);

#[derive(Clone, Debug)]
pub(super) struct Aligner {
    width: usize,
    previous: u64,
    /// How many bits of the previous word start an aligned one.
    lag: usize,
    /// Where commas are expected, or 0 before the first.
    boundaries: u64,
    /// Where the latest unexpected commas were, and how many came in a row.
    rival: u64,
    rival_commas: u32,
    commas_to_realign: u32,
    /// While set, a boundary that has been found stays where it is.
    pub is_frozen: bool,
    comma_byte: CommaByte,
    random: Random,
}

impl Aligner {
    pub fn new(settings: &LineSettings) -> Self {
        if let CommaByte::Fixed(byte) = settings.comma_byte {
            assert!(byte < settings.bytes, "a word has no byte {byte}");
        }
        let mut random: Random = Random::seed_from_u64(settings.seed);
        // Away from the cable's draws, which start from the same seed.
        random.jump();
        Self {
            width: settings.word_bits(),
            previous: 0,
            lag: random.random_range(0..settings.word_bits()),
            boundaries: 0,
            rival: 0,
            rival_commas: 0,
            commas_to_realign: settings.commas_to_realign,
            is_frozen: false,
            comma_byte: settings.comma_byte,
            random,
        }
    }

    /// With no signal the recovered clock wanders, and the boundary is lost.
    #[cold]
    pub fn lose_lock(&mut self) {
        self.boundaries = 0;
        self.lag = self.random.random_range(0..self.width);
    }

    /// How many whole symbols the output lags by, if the boundary lies between symbols and no
    /// comma has challenged it.
    pub fn steady_lag(&self) -> Option<usize> {
        (self.boundaries != 0 && self.rival_commas == 0 && self.lag.is_multiple_of(GROUP_BITS))
            .then_some(self.lag / GROUP_BITS)
    }

    /// Takes up again after words that it was not shown, of which `bits` was the last.
    pub fn resume_after(&mut self, bits: u64) {
        self.previous = bits;
    }

    /// The aligned word, and whether a boundary that had been found has just moved.
    #[inline]
    pub fn align(&mut self, bits: u64) -> (u64, bool) {
        let window: u64 = bits << OVERLAP | self.previous >> (self.width - OVERLAP);
        // A comma is two equal bits, a change, and five equal bits.
        let changes: u64 = window ^ window >> 1;
        let soon: u64 = changes | changes >> 1;
        let commas: u64 =
            changes >> 1 & !(changes | soon >> 2 | soon >> 4) & ((1 << self.width) - 1);
        let moved: bool = if commas & !self.boundaries != 0 {
            self.weigh(commas)
        } else {
            self.rival_commas *= u32::from(commas == 0);
            false
        };
        let word: u64 = bits << self.lag | self.previous >> (self.width - self.lag);
        self.previous = bits;
        (word, moved)
    }

    #[cold]
    fn weigh(&mut self, commas: u64) -> bool {
        let mut moved: bool = false;
        for place in (0..self.width).filter(|place| commas >> place & 1 == 1) {
            let boundaries: u64 = EACH_SYMBOL << (place % GROUP_BITS);
            if boundaries != self.rival {
                (self.rival, self.rival_commas) = (boundaries, 0);
            }
            if boundaries == self.boundaries || (self.is_frozen && self.boundaries != 0) {
                continue;
            }
            self.rival_commas += 1;
            if self.boundaries == 0 || self.rival_commas >= self.commas_to_realign {
                let byte: usize = match self.comma_byte {
                    CommaByte::Fixed(byte) => byte,
                    CommaByte::Random => self.random.random_range(0..self.width / GROUP_BITS),
                };
                moved |= self.boundaries != 0;
                (self.boundaries, self.rival_commas) = (boundaries, 0);
                self.lag = (byte * GROUP_BITS + OVERLAP + self.width - place) % self.width;
            }
        }
        moved
    }
}
