//! Two clocks at slightly different rates.

const FRACTION_BITS: u32 = 48;

/// Counts how one clock gains on another, in fixed point so that no error builds up.
#[derive(Clone, Debug)]
pub(super) struct Drift {
    per_cycle: i64,
    phase: i64,
}

impl Drift {
    pub fn new(ppm: f64, reference_ppm: f64) -> Self {
        let gain: f64 = (ppm - reference_ppm) / (1e6 + reference_ppm);
        Self {
            per_cycle: (gain * (1_i64 << FRACTION_BITS) as f64).round() as i64,
            phase: 1 << (FRACTION_BITS - 1),
        }
    }

    /// The whole cycles gained during one more cycle of the reference: nearly always 0.
    #[inline]
    pub fn step(&mut self) -> i64 {
        self.phase += self.per_cycle;
        let gained: i64 = self.phase >> FRACTION_BITS;
        self.phase -= gained << FRACTION_BITS;
        gained
    }
}

/// Says which of two ends to run next.
#[derive(Clone, Debug)]
pub struct ClockPair {
    slower: usize,
    drift: Drift,
}

impl ClockPair {
    pub fn new(ppm: [f64; 2]) -> Self {
        let slower: usize = usize::from(ppm[1] < ppm[0]);
        Self {
            slower,
            drift: Drift::new(ppm[slower], ppm[1 - slower]),
        }
    }

    /// Whether each end has a cycle now: both do, but now and then the slower one sits out. Let
    /// those that have one send, and then let them receive.
    #[inline]
    pub fn step(&mut self) -> [bool; 2] {
        let mut runs: [bool; 2] = [true; 2];
        runs[self.slower] = self.drift.step() == 0;
        runs
    }
}
