//! Line bits in flight. Everything that befalls them is decided as they are sent, which is why
//! batching cannot change what arrives.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};

use super::damage::Damage;
use super::{LineSettings, OpenCable};
use crate::Random;

/// Marks a word during which the cable was open.
const OPEN: u64 = 1 << 63;

/// One direction of a cable. Each change takes effect from the next word sent, and so reaches the
/// receiver one delay later.
#[derive(Clone, Debug)]
pub struct Cable {
    in_flight: VecDeque<u64>,
    width: usize,
    mask: u64,
    inversion: u64,
    /// The part of the delay that is less than a word, in bits, and the bits that it holds back.
    shift: usize,
    held_back: u64,
    plugged: bool,
    open_cable: OpenCable,
    damage: Damage,
    noise: Random,
}

impl Cable {
    pub(super) fn new(settings: &LineSettings, delay_bits: usize) -> Self {
        let width: usize = settings.word_bits();
        let mask: u64 = (1 << width) - 1;
        let mut noise: Random = Random::seed_from_u64(settings.seed);
        Self {
            in_flight: vec![OPEN; delay_bits / width].into(),
            width,
            mask,
            inversion: if settings.swapped { mask } else { 0 },
            shift: delay_bits % width,
            held_back: 0,
            plugged: true,
            open_cable: settings.open_cable,
            damage: Damage::new(settings, Random::from_rng(&mut noise)),
            noise,
        }
    }

    pub fn unplug(&mut self) {
        self.plugged = false;
    }

    pub fn plug(&mut self) {
        self.plugged = true;
    }

    /// Flips the line bits that are set in `bits`. Bit 0 is the next one carried, and the mask may
    /// span several words.
    pub fn flip_next(&mut self, bits: u64) {
        self.damage.flip_next(bits);
    }

    pub fn set_ber(&mut self, ber: f64) {
        self.damage.set_ber(ber);
    }

    /// Line bits sent while plugged in, those still in flight included.
    pub fn bits_carried(&self) -> u64 {
        self.damage.bits_carried
    }

    /// How many of them flipped.
    pub fn bits_flipped(&self) -> u64 {
        self.damage.bits_flipped
    }

    #[inline]
    pub(super) fn push(&mut self, bits: u64) {
        let word: u64 = if self.plugged {
            let bits: u64 = (bits & self.mask) ^ self.inversion ^ self.damage.next_word(self.width);
            let word: u64 = (bits << self.shift | self.held_back) & self.mask;
            self.held_back = bits >> (self.width - self.shift);
            word
        } else {
            self.held_back = 0;
            match self.open_cable {
                OpenCable::Silence => OPEN,
                OpenCable::Noise => OPEN | self.noise.random::<u64>() & self.mask,
            }
        };
        self.in_flight.push_back(word);
    }

    /// The oldest word, and whether the cable was open.
    #[inline]
    pub(super) fn pop(&mut self) -> (u64, bool) {
        let word: u64 = self
            .in_flight
            .pop_front()
            .expect("the receiver ran further ahead of the sender than the line's delay allows");
        (word & self.mask, word & OPEN != 0)
    }
}

/// Lets a line be unplugged, damaged and counted as the cable that it holds.
macro_rules! derefs_to_cable {
    ($line:ty) => {
        impl std::ops::Deref for $line {
            type Target = Cable;
            fn deref(&self) -> &Cable {
                &self.cable
            }
        }
        impl std::ops::DerefMut for $line {
            fn deref_mut(&mut self) -> &mut Cable {
                &mut self.cable
            }
        }
    };
}
pub(super) use derefs_to_cable;
