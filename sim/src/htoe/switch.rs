//! A store-and-forward Ethernet switch that drops, duplicates, delays, reorders and corrupts.

use std::collections::BTreeMap;

use linkloom_plan::htoe::SwitchSettings;
use rand::{Rng, SeedableRng};
use serde::Serialize;

use super::ethernet::Frame;
use crate::Random;

/// One word more than an untagged frame may have.
const OVERSIZED_BYTES: usize = 1520;

/// A frame's time on the wire, which counts towards its life.
const WIRE_CYCLES: u64 = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SwitchCounts {
    pub frames: u64,
    pub dropped: u64,
    pub duplicated: u64,
    pub reordered: u64,
    pub corrupted: u64,
    pub junk: u64,
    /// They waited for an output for as long as a frame may live.
    pub expired: u64,
}

pub struct Switch {
    pub settings: SwitchSettings,
    pub is_unplugged: Vec<bool>,
    pub counts: SwitchCounts,
    macs: Vec<[u8; 6]>,
    life: u64,
    /// For each output, by the cycle it is due and its number: a frame and the cycle that it came.
    queues: Vec<BTreeMap<(u64, u64), (u64, Frame)>>,
    serial: u64,
    random: Random,
}

impl Switch {
    pub fn new(settings: SwitchSettings, macs: Vec<[u8; 6]>, life: u64, seed: u64) -> Self {
        Self {
            settings,
            is_unplugged: vec![false; macs.len()],
            counts: SwitchCounts::default(),
            queues: vec![BTreeMap::new(); macs.len()],
            macs,
            life,
            serial: 0,
            random: Random::seed_from_u64(seed),
        }
    }

    pub fn accept(&mut self, from: usize, mut frame: Frame, cycle: u64) {
        let to: Option<usize> = self
            .macs
            .iter()
            .position(|mac| frame.bytes.starts_with(mac));
        let Some(to) = to.filter(|&to| to != from && !self.is_unplugged[from]) else {
            return;
        };
        let (settings, counts, random) = (self.settings, &mut self.counts, &mut self.random);
        counts.frames += 1;
        let mut happens = |share: f64, count: &mut u64| -> bool {
            let does: bool = random.random_bool(share);
            *count += u64::from(does);
            does
        };
        let has_junk: bool = happens(settings.junk, &mut counts.junk);
        let is_dropped: bool = happens(settings.drop, &mut counts.dropped);
        let is_doubled: bool = happens(settings.duplicate, &mut counts.duplicated);
        let is_late: bool = happens(settings.reorder, &mut counts.reordered);
        let is_corrupt: bool = happens(settings.corrupt, &mut counts.corrupted);
        if has_junk {
            let junk: Frame = junk(&frame.bytes, &mut self.random).into();
            self.queue(to, junk, cycle, false);
        }
        if is_doubled {
            self.queue(to, frame.clone(), cycle, true);
        }
        if is_corrupt {
            let bit: usize = self.random.random_range(0..8 * frame.bytes.len());
            frame.bytes[bit / 8] ^= 1 << (bit % 8);
            frame.has_bad_fcs = true;
        }
        if !is_dropped {
            self.queue(to, frame, cycle, is_late);
        }
    }

    /// Queues a frame for an output, unharmed.
    pub fn queue(&mut self, to: usize, frame: Frame, cycle: u64, is_late: bool) {
        let most: usize = usize::from(is_late) * self.settings.reorder_cycles;
        let delay: usize = self.settings.delay + self.random.random_range(0..=most);
        self.serial += 1;
        self.queues[to].insert((cycle + delay as u64, self.serial), (cycle, frame));
    }

    pub fn release(&mut self, to: usize, cycle: u64) -> Option<Frame> {
        let first = self.queues[to].first_entry();
        let (born, frame) = first.filter(|entry| entry.key().0 <= cycle)?.remove();
        let has_expired: bool = cycle + WIRE_CYCLES > born + self.life;
        self.counts.expired += u64::from(has_expired);
        (!has_expired && !self.is_unplugged[to]).then_some(frame)
    }
}

/// A frame with a good FCS that no adapter may act on. Where it is made from `real`, its addresses
/// and data are changed too, so that acting on it would show.
pub fn junk(real: &[u8], random: &mut Random) -> Vec<u8> {
    let (mut bytes, trailer) = (real.to_vec(), real.len() - 8);
    (bytes[24..trailer].chunks_mut(8)).for_each(|word| word[4] ^= 1);
    let noise = |random: &mut Random, most: usize| -> Vec<u8> {
        let length: usize = random.random_range(1..most);
        (0..length).map(|_| random.random()).collect()
    };
    match random.random_range(0..7) {
        0 => return noise(random, 2 * OVERSIZED_BYTES),
        1 => return [&real[..14], &noise(random, 200)].concat(),
        2 => bytes.truncate(random.random_range(1..real.len())),
        3 => bytes.truncate(8 * random.random_range(1..real.len() / 8)),
        4 => {
            let length: usize = OVERSIZED_BYTES + 8 * random.random_range(0..300);
            bytes.splice(trailer..trailer, vec![0; length - real.len()]);
        }
        5 => bytes.extend(noise(random, 40)),
        // Not the last byte of the sender's address, or it might become another peer's.
        _ => {
            let places: [usize; 14] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14];
            bytes[places[random.random_range(0..places.len())]] ^= 1 << random.random_range(0..8);
        }
    }
    bytes
}
