//! Compares every byte that arrives with what was sent, and names what went wrong.
//!
//! Frames carry no tag, so that they can be one byte long. They are told apart by their random
//! contents.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use hdrhistogram::Histogram;

use crate::report::{FrameCounts, Latency};

/// How many delivered frames of a flow are kept, to tell a duplicate from a corrupt frame.
const REMEMBERED: usize = 8;

pub type Bytes = Arc<[u8]>;

/// A source and a destination.
pub type Route = (usize, usize);

struct Sent {
    bytes: Bytes,
    cycle: u64,
}

#[derive(Default)]
struct Flow {
    awaited: VecDeque<Sent>,
    /// Frames that a later one has passed.
    overtaken: Vec<Sent>,
    recent: VecDeque<u64>,
}

pub struct Scoreboard {
    flows: HashMap<Route, Flow>,
    counts: FrameCounts,
    outstanding: u64,
    latencies: Histogram<u64>,
}

impl Default for Scoreboard {
    fn default() -> Self {
        let latencies: Histogram<u64> =
            Histogram::new(4).expect("4 significant digits are in range");
        Self {
            flows: HashMap::new(),
            counts: FrameCounts::default(),
            outstanding: 0,
            latencies,
        }
    }
}

impl Scoreboard {
    /// Notes a frame whose first word was accepted in `cycle`.
    pub fn expect(&mut self, route: Route, bytes: Bytes, cycle: u64) {
        self.flows
            .entry(route)
            .or_default()
            .awaited
            .push_back(Sent { bytes, cycle });
        self.counts.sent += 1;
        self.outstanding += 1;
    }

    /// Judges a frame whose first word was valid in `cycle`.
    pub fn check(&mut self, route: Route, bytes: &[u8], cycle: u64) {
        if let Some(sent_in) = self.judge(route, bytes) {
            self.latencies
                .record(cycle.saturating_sub(sent_in))
                .expect("the histogram grows");
        }
    }

    /// Judges a frame without timing it, and gives the cycle in which it was sent if it is intact.
    pub fn judge(&mut self, route: Route, bytes: &[u8]) -> Option<u64> {
        let flow: &mut Flow = self.flows.entry(route).or_default();
        let is_this = |sent: &Sent| *sent.bytes == *bytes;
        let digest: u64 = xxhash_rust::xxh3::xxh3_64(bytes);
        let sent: Sent = if let Some(position) = flow.awaited.iter().position(is_this) {
            flow.overtaken.extend(flow.awaited.drain(..position));
            flow.awaited.pop_front().expect("just found")
        } else if let Some(position) = flow.overtaken.iter().position(is_this) {
            self.counts.reordered += 1;
            flow.overtaken.remove(position)
        } else if flow.recent.contains(&digest) {
            self.counts.duplicated += 1;
            return None;
        } else {
            self.counts.corrupted += 1;
            self.outstanding -= u64::from(flow.awaited.pop_front().is_some());
            return None;
        };
        flow.recent.truncate(REMEMBERED - 1);
        flow.recent.push_front(digest);
        self.counts.delivered += 1;
        self.outstanding -= 1;
        Some(sent.cycle)
    }

    /// Frames sent and not yet accounted for.
    pub fn outstanding(&self) -> u64 {
        self.outstanding
    }

    /// The totals, with every frame that is still outstanding counted as lost.
    pub fn totals(&self) -> (FrameCounts, Latency) {
        (
            FrameCounts {
                lost: self.outstanding,
                ..self.counts
            },
            Latency::from(&self.latencies),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `[delivered, lost, duplicated, corrupted, reordered]` after sending "a", "b" and "c".
    fn verdict(arrivals: &[&str]) -> [u64; 5] {
        let mut scoreboard = Scoreboard::default();
        for frame in ["a", "b", "c"] {
            scoreboard.expect((0, 1), frame.as_bytes().into(), 0);
        }
        for frame in arrivals {
            scoreboard.check((0, 1), frame.as_bytes(), 5);
        }
        let (counts, _) = scoreboard.totals();
        [
            counts.delivered,
            counts.lost,
            counts.duplicated,
            counts.corrupted,
            counts.reordered,
        ]
    }

    #[test]
    fn each_fault_is_counted_once_under_its_own_name() {
        assert_eq!(verdict(&["a", "b", "c"]), [3, 0, 0, 0, 0]);
        assert_eq!(verdict(&["a", "c"]), [2, 1, 0, 0, 0]);
        assert_eq!(verdict(&["a", "a", "b", "c"]), [3, 0, 1, 0, 0]);
        assert_eq!(verdict(&["a", "bb", "c"]), [2, 0, 0, 1, 0]);
        assert_eq!(verdict(&["a", "c", "b"]), [3, 0, 0, 0, 1]);
    }
}
