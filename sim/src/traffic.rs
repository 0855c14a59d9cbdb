//! When each source offers a frame, where to, and what is in it.

use std::collections::VecDeque;

use linkloom_plan::{Pattern, TraceFrame, Traffic};
use rand::{Rng, RngCore, SeedableRng};

use crate::Random;
use crate::scoreboard::Bytes;
use crate::timing::Departure;

/// The share of frames that `hotspot` sends to port 0, on top of its uniform share.
const HOTSPOT_SHARE: f64 = 0.25;

/// A source is saturated once it is behind its schedule by this share of the run, and by more
/// frames than chance would explain.
const SATURATED_LAG: f64 = 0.03;
const SATURATED_FRAMES: usize = 16;

/// A generator of its own for each user of a seed, so that none disturbs another.
pub fn random_stream(seed: u64, purpose: &str, index: usize) -> Random {
    Random::seed_from_u64(xxhash_rust::xxh3::xxh3_64_with_seed(
        format!("{purpose}{index}").as_bytes(),
        seed,
    ))
}

pub struct Frame {
    pub destination: usize,
    pub bytes: Bytes,
    /// The cycle in which its schedule wanted it to start.
    pub due: u64,
}

impl Frame {
    /// The frame's first word was accepted in `cycle`.
    pub fn departure(&self, cycle: u64) -> Departure {
        Departure {
            cycle,
            waited: cycle.saturating_sub(self.due),
        }
    }
}

/// What the sources are attached to.
#[derive(Clone)]
pub struct Fabric {
    pub ports: usize,
    /// The sides of the grid that the ports form, or none if they form no grid.
    pub dimensions: Vec<usize>,
    /// How many destinations `tdest` can name, real or not.
    pub addresses: usize,
    pub word_bytes: usize,
    /// Without `tkeep`, lengths are rounded up to whole words.
    pub whole_words: bool,
}

/// One source's frames. Its schedule does not wait for the design, so a slow design builds up a
/// backlog.
pub struct Schedule<'a> {
    traffic: &'a Traffic,
    fabric: Fabric,
    source: usize,
    load: f64,
    random: Random,
    /// When the next frame is due, for a pattern.
    due: f64,
    /// No frame of a pattern starts from this cycle on.
    ends: u64,
    trace: Option<VecDeque<TraceFrame>>,
}

/// The cycle from which no new frame is offered, unless a trace has a backlog.
pub fn offered_cycles(traffic: &Traffic) -> u64 {
    match &traffic.pattern {
        Pattern::Trace(frames) => frames.last().map_or(0, |frame| frame.cycle + 1),
        _ => traffic.cycles,
    }
}

/// The first `count` frames that a simulation would offer at `source`, had it no end. A trace may
/// have fewer.
pub fn first_frames(
    traffic: &Traffic,
    (ports, dimensions): (usize, Vec<usize>),
    word_bytes: usize,
    source: usize,
    count: usize,
) -> Vec<TraceFrame> {
    let fabric: Fabric = Fabric {
        ports,
        dimensions,
        addresses: ports,
        word_bytes,
        whole_words: false,
    };
    let endless: Traffic = Traffic {
        cycles: u64::MAX,
        ..traffic.clone()
    };
    let mut schedule: Schedule = Schedule::new(&endless, fabric, source);
    let frames = std::iter::from_fn(|| schedule.next_frame(u64::MAX - 1)).take(count);
    let describe = |frame: Frame| TraceFrame {
        cycle: frame.due,
        source,
        destination: frame.destination,
        bytes: frame.bytes.len(),
    };
    frames.map(describe).collect()
}

impl<'a> Schedule<'a> {
    pub fn new(traffic: &'a Traffic, fabric: Fabric, source: usize) -> Self {
        Self::of_endpoint(traffic, fabric, source, 0, traffic.load)
    }

    /// One of several schedules at the same source. Only the first plays a trace. At a `load` of 0,
    /// a pattern sends nothing.
    pub fn of_endpoint(
        traffic: &'a Traffic,
        fabric: Fabric,
        source: usize,
        endpoint: usize,
        load: f64,
    ) -> Self {
        let trace: Option<VecDeque<TraceFrame>> = match &traffic.pattern {
            Pattern::Trace(frames) => Some(
                frames
                    .iter()
                    .filter(|frame| frame.source == source && endpoint == 0)
                    .copied()
                    .collect(),
            ),
            _ => (load == 0.0).then(VecDeque::new),
        };
        let random: Random =
            random_stream(traffic.seed, "schedule", source + endpoint * fabric.ports);
        let mut schedule: Schedule = Self {
            traffic,
            fabric,
            source,
            load,
            random,
            due: 0.0,
            ends: traffic.cycles,
            trace,
        };
        // Sources start out of step, but never so late that a short run sends nothing.
        schedule.due = schedule
            .pause_after(*traffic.bytes.start())
            .min(traffic.cycles as f64 / 2.0);
        schedule
    }

    /// The frame to start in `cycle`, if one is due.
    pub fn next_frame(&mut self, cycle: u64) -> Option<Frame> {
        if let Some(trace) = &mut self.trace {
            let frame: TraceFrame = trace
                .front()
                .copied()
                .filter(|frame| frame.cycle <= cycle)?;
            trace.pop_front();
            return Some(self.frame(frame.destination, frame.bytes, frame.cycle));
        }
        if cycle >= self.ends || self.due > cycle as f64 {
            return None;
        }
        let length: usize = self.random.random_range(self.traffic.bytes.clone());
        let due: u64 = self.due.ceil() as u64;
        self.due += length.div_ceil(self.fabric.word_bytes) as f64 + self.pause_after(length);
        let destination: usize = self.destination();
        Some(self.frame(destination, length, due))
    }

    /// Offers nothing more.
    pub fn stop(&mut self) {
        (self.ends, self.trace) = (0, None);
    }

    pub fn is_finished(&self, cycle: u64) -> bool {
        self.trace
            .as_ref()
            .map_or(cycle >= self.ends, VecDeque::is_empty)
    }

    /// Whether the design has held this source well back, judged at the end of the offered cycles.
    pub fn is_saturated(&self, cycle: u64) -> bool {
        let due: Option<f64> = self
            .trace
            .as_ref()
            .map_or(Some(self.due), |trace| Some(trace.front()?.cycle as f64));
        let frame_words: usize = self.traffic.bytes.end().div_ceil(self.fabric.word_bytes);
        let allowed: f64 =
            (cycle as f64 * SATURATED_LAG).max((SATURATED_FRAMES * frame_words) as f64);
        self.ends > 0 && due.is_some_and(|due| due + allowed < cycle as f64)
    }

    /// An exponentially distributed pause that gives the wanted load on average.
    fn pause_after(&mut self, length: usize) -> f64 {
        let mean: f64 = length.div_ceil(self.fabric.word_bytes) as f64 * (1.0 / self.load - 1.0);
        -mean * (1.0 - self.random.random::<f64>()).ln()
    }

    fn destination(&mut self) -> usize {
        let Fabric {
            ports,
            addresses,
            ref dimensions,
            ..
        } = self.fabric;
        if addresses > ports && self.random.random_bool(self.traffic.misaddressed) {
            return self.random.random_range(ports..addresses);
        }
        match self.traffic.pattern {
            Pattern::Hotspot if self.random.random_bool(HOTSPOT_SHARE) => 0,
            _ => permutation(&self.traffic.pattern, self.source, ports, dimensions)
                .unwrap_or_else(|| self.random.random_range(0..ports)),
        }
    }

    fn frame(&mut self, destination: usize, length: usize, due: u64) -> Frame {
        let unit: usize = if self.fabric.whole_words {
            self.fabric.word_bytes
        } else {
            1
        };
        let mut bytes: Vec<u8> = vec![0; length.next_multiple_of(unit)];
        self.random.fill_bytes(&mut bytes);
        Frame {
            destination,
            bytes: bytes.into(),
            due,
        }
    }
}

/// Where `source` always sends, under a pattern that fixes it.
fn permutation(
    pattern: &Pattern,
    source: usize,
    ports: usize,
    dimensions: &[usize],
) -> Option<usize> {
    let shifted = |step: fn(usize) -> usize| match dimensions {
        [] => source + step(ports),
        sides => shift_on_grid(source, sides, step),
    };
    let bits: u32 = ports.next_power_of_two().ilog2();
    let low: u32 = bits / 2;
    let destination: usize = match pattern {
        Pattern::Transpose => (source >> low) | (source & ((1 << low) - 1)) << (bits - low),
        Pattern::Bitcomp => ports - 1 - source,
        Pattern::Tornado => shifted(|side| side.div_ceil(2) - 1),
        Pattern::Neighbour => shifted(|_| 1),
        Pattern::Uniform | Pattern::Hotspot | Pattern::Trace(_) => return None,
    };
    Some(destination % ports)
}

/// Moves along every dimension at once, by the `step` that suits its side.
fn shift_on_grid(source: usize, sides: &[usize], step: fn(usize) -> usize) -> usize {
    let (mut destination, mut stride) = (0, 1);
    for &side in sides {
        destination += (source / stride + step(side)) % side * stride;
        stride *= side;
    }
    destination
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn permutations_match_their_definitions() {
        let of = |pattern, source, ports| permutation(&pattern, source, ports, &[]).unwrap();
        assert_eq!(of(Pattern::Transpose, 0b000_111, 64), 0b111_000);
        assert_eq!(of(Pattern::Bitcomp, 0b010, 8), 0b101);
        assert_eq!(of(Pattern::Tornado, 6, 8), 1);
        assert_eq!(of(Pattern::Neighbour, 4, 5), 0);
    }

    #[test]
    fn on_a_grid_tornado_and_neighbour_move_in_every_dimension() {
        let of = |pattern, x: usize, y: usize| permutation(&pattern, x + 8 * y, 40, &[8, 5]);
        assert_eq!(of(Pattern::Tornado, 6, 1), Some(1 + 8 * 3));
        assert_eq!(of(Pattern::Neighbour, 7, 2), Some(8 * 3));
    }
}
