//! How long frames took, and when they arrived.

use hdrhistogram::Histogram;

use crate::report::Latency;

/// The run is cut into at least half this many equal spans, and at most this many.
const SPANS: usize = 100;

/// Points on a curve of latency.
const QUANTILES: u32 = 200;

/// When a frame's first word was accepted, and how long after it was due.
#[derive(Clone, Copy, Debug, Default)]
pub struct Departure {
    pub cycle: u64,
    pub waited: u64,
}

/// What a report plots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curves {
    /// Cycles, and the share of frames that took no longer.
    pub latency: Vec<(f64, f64)>,
    /// The same with the wait at the source.
    pub total_latency: Vec<(f64, f64)>,
    /// The middle of a span of cycles, and the payload bytes a cycle that arrived in it.
    pub delivery: Vec<(f64, f64)>,
}

pub struct Timing {
    latencies: Histogram<u64>,
    total_latencies: Histogram<u64>,
    span_cycles: u64,
    span_bytes: Vec<u64>,
}

impl Default for Timing {
    fn default() -> Self {
        let histogram = || Histogram::new(4).expect("4 significant digits are in range");
        Self {
            latencies: histogram(),
            total_latencies: histogram(),
            span_cycles: 1,
            span_bytes: Vec::new(),
        }
    }
}

impl Timing {
    /// Notes a frame whose first word was valid in `cycle`.
    pub fn record(&mut self, departure: Departure, cycle: u64, bytes: usize) {
        let latency: u64 = cycle.saturating_sub(departure.cycle);
        self.latencies += latency;
        self.total_latencies += latency + departure.waited;

        while cycle / self.span_cycles >= SPANS as u64 {
            self.span_cycles *= 2;
            let pairs = self.span_bytes.chunks(2);
            self.span_bytes = pairs.map(|pair| pair.iter().sum()).collect();
        }
        let span: usize = (cycle / self.span_cycles) as usize;
        let spans: usize = self.span_bytes.len().max(span + 1);
        self.span_bytes.resize(spans, 0);
        self.span_bytes[span] += bytes as u64;
    }

    pub fn latency(&self) -> Latency {
        Latency::from(&self.latencies)
    }

    pub fn total_latency(&self) -> Latency {
        Latency::from(&self.total_latencies)
    }

    pub fn curves(&self) -> Curves {
        let cycles: f64 = self.span_cycles as f64;
        let spans = self.span_bytes.iter().enumerate();
        Curves {
            latency: distribution(&self.latencies),
            total_latency: distribution(&self.total_latencies),
            delivery: spans
                .map(|(span, &bytes)| ((span as f64 + 0.5) * cycles, bytes as f64 / cycles))
                .collect(),
        }
    }
}

/// One pass over the samples, where asking for each quantile would take one each.
fn distribution(samples: &Histogram<u64>) -> Vec<(f64, f64)> {
    let mut points: Vec<(f64, f64)> = Vec::new();
    let step = |share: f64| (share * f64::from(QUANTILES)) as u32;
    for value in samples.iter_recorded() {
        let (cycles, share) = (value.value_iterated_to() as f64, value.quantile());
        match points.last() {
            None => points.extend([(cycles, 0.0), (cycles, share)]),
            Some(&(_, last)) if step(share) > step(last) => points.push((cycles, share)),
            Some(_) => {}
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_keep_every_byte_and_add_the_wait() {
        let mut timing = Timing::default();
        for cycle in 0..10_000 {
            timing.record(Departure { cycle, waited: 7 }, cycle + 3, 2);
        }
        let curves = timing.curves();
        assert_eq!(curves.latency, [(3.0, 0.0), (3.0, 1.0)]);
        assert_eq!(curves.total_latency, [(10.0, 0.0), (10.0, 1.0)]);
        let span = 2.0 * curves.delivery[0].0;
        let bytes: f64 = curves.delivery.iter().map(|(_, rate)| rate * span).sum();
        assert_eq!(bytes, 20_000.0);
    }
}
