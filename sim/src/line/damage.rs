//! Which line bits flip. Only the distance to the next error is drawn, so clean bits cost nothing.

use rand::Rng;

use super::LineSettings;
use crate::Random;

/// Events that befall each bit with one chance, independently.
#[derive(Clone, Debug)]
struct Arrivals {
    chance: f64,
    /// The bit that the next one befalls.
    next: u64,
}

impl Arrivals {
    fn starting_at(bit: u64, chance: f64, random: &mut Random) -> Self {
        assert!((0.0..=1.0).contains(&chance), "{chance} is not a chance");
        let spared: u64 = if chance == 0.0 {
            u64::MAX
        } else {
            ((1.0 - random.random::<f64>()).ln() / (-chance).ln_1p()) as u64
        };
        Self {
            chance,
            next: bit.saturating_add(spared),
        }
    }

    fn take_before(&mut self, end: u64, random: &mut Random) -> Option<u64> {
        let bit: u64 = self.next;
        (bit < end).then(|| {
            *self = Self::starting_at(bit + 1, self.chance, random);
            bit
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Damage {
    pub bits_carried: u64,
    pub bits_flipped: u64,
    /// No bit before this one flips.
    clean_until: u64,
    errors: Arrivals,
    bursts: Arrivals,
    burst_bits: u64,
    burst_end: u64,
    directed: u64,
    random: Random,
}

impl Damage {
    pub fn new(settings: &LineSettings, mut random: Random) -> Self {
        Self {
            bits_carried: 0,
            bits_flipped: 0,
            clean_until: 0,
            errors: Arrivals::starting_at(0, settings.ber, &mut random),
            bursts: Arrivals::starting_at(0, settings.burst_rate, &mut random),
            burst_bits: settings.burst_bits,
            burst_end: 0,
            directed: 0,
            random,
        }
    }

    pub fn set_ber(&mut self, ber: f64) {
        self.errors = Arrivals::starting_at(self.bits_carried, ber, &mut self.random);
        self.clean_until = 0;
    }

    pub fn flip_next(&mut self, bits: u64) {
        self.directed |= bits;
        self.clean_until = 0;
    }

    /// Which of the next `width` bits flip.
    #[inline]
    pub fn next_word(&mut self, width: usize) -> u64 {
        self.bits_carried += width as u64;
        if self.bits_carried <= self.clean_until {
            0
        } else {
            self.draw(width)
        }
    }

    #[cold]
    fn draw(&mut self, width: usize) -> u64 {
        let (start, end) = (self.bits_carried - width as u64, self.bits_carried);
        let before = |bit: u64| -> u64 { (1 << (bit.clamp(start, end) - start)) - 1 };
        let mut flips: u64 = self.directed & before(end);
        self.directed >>= width;
        while let Some(bit) = self.errors.take_before(end, &mut self.random) {
            flips |= 1 << (bit - start);
        }
        let mut in_burst: u64 = before(self.burst_end);
        while let Some(bit) = self.bursts.take_before(end, &mut self.random) {
            self.burst_end = bit.saturating_add(self.burst_bits);
            in_burst |= before(self.burst_end) & !before(bit);
            flips |= 1 << (bit - start);
        }
        if in_burst != 0 {
            flips |= in_burst & self.random.random::<u64>();
        }
        self.bits_flipped += u64::from(flips.count_ones());
        self.clean_until = if self.directed != 0 || self.burst_end > end {
            end
        } else {
            self.errors.next.min(self.bursts.next)
        };
        flips
    }
}
