//! Line bits in flight. Everything that befalls them is decided as they are sent, which is why
//! batching cannot change what arrives.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};

use super::damage::Damage;
use super::{LineSettings, OpenCable};
use crate::Random;

/// Marks a word during which the cable was open.
const OPEN: u64 = 1 << 63;

/// A word, and what is to befall it.
#[derive(Clone, Copy, Debug)]
pub(super) struct InFlight {
    /// Whatever the line needs to work out the line bits.
    pub payload: u64,
    /// The bits that flip, or with `OPEN` the bits that are heard instead.
    harm: u64,
}

impl InFlight {
    #[inline]
    pub fn is_unharmed(self) -> bool {
        self.harm == 0
    }

    #[inline]
    pub fn was_open(self) -> bool {
        self.harm & OPEN != 0
    }
}

/// One direction of a cable. Each change takes effect from the next word sent, and so reaches the
/// receiver one delay later.
#[derive(Clone, Debug)]
pub struct Cable {
    in_flight: VecDeque<InFlight>,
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
        let silence: InFlight = InFlight {
            payload: 0,
            harm: OPEN,
        };
        Self {
            in_flight: vec![silence; delay_bits / width].into(),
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
    pub(super) fn push(&mut self, payload: u64) {
        let harm: u64 = match (self.plugged, self.open_cable) {
            (true, _) => self.damage.next_word(self.width),
            (false, OpenCable::Silence) => OPEN,
            (false, OpenCable::Noise) => OPEN | self.noise.random::<u64>(),
        };
        self.in_flight.push_back(InFlight { payload, harm });
    }

    #[inline]
    pub(super) fn pop(&mut self) -> InFlight {
        self.in_flight
            .pop_front()
            .expect("the receiver ran further ahead of the sender than the line's delay allows")
    }

    /// What is heard of `word`, whose line bits are `bits`.
    #[inline]
    pub(super) fn deliver(&mut self, word: InFlight, bits: u64) -> u64 {
        if word.was_open() {
            self.held_back = 0;
            return word.harm & self.mask;
        }
        self.deliver_unharmed(bits ^ word.harm)
    }

    #[inline]
    pub(super) fn deliver_unharmed(&mut self, bits: u64) -> u64 {
        let bits: u64 = (bits & self.mask) ^ self.inversion;
        let heard: u64 = (bits << self.shift | self.held_back) & self.mask;
        self.held_back = bits >> (self.width - self.shift);
        heard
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
