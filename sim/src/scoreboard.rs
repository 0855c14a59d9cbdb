//! Compares every byte that arrives with what was sent, and names what went wrong.
//!
//! Frames carry no tag, so that they can be one byte long. They are told apart by their random
//! contents.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::report::{FrameCounts, FrameReport};
use crate::timing::{Departure, Timing};

/// How many delivered frames of a flow are kept, to tell a duplicate from a corrupt frame.
const REMEMBERED: usize = 8;

pub type Bytes = Arc<[u8]>;

/// A source and a destination.
pub type Route = (usize, usize);

struct Sent {
    bytes: Bytes,
    departure: Departure,
    is_excused: bool,
}

/// Where a flow lost a frame and then delivered a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    BeforeAnyDelivery,
    BetweenDeliveries,
}

#[derive(Default)]
struct Flow {
    awaited: VecDeque<Sent>,
    /// Frames that a later one has passed.
    overtaken: Vec<Sent>,
    recent: VecDeque<u64>,
    /// A frame has gone missing since the last delivery.
    has_gap: bool,
    broke: Option<Break>,
    is_unordered: bool,
}

impl Flow {
    /// Removes the oldest frame that `matches`, and says whether a later one had passed it.
    fn take(&mut self, matches: impl Fn(&Sent) -> bool) -> Option<(Sent, bool)> {
        let Some(position) = self.awaited.iter().position(&matches) else {
            let position: usize = self.overtaken.iter().position(&matches)?;
            return Some((self.overtaken.remove(position), true));
        };
        if self.is_unordered {
            self.awaited.swap(0, position);
        }
        let position: usize = if self.is_unordered { 0 } else { position };
        self.has_gap |= position > 0;
        self.overtaken.extend(self.awaited.drain(..position));
        let mut sent: Sent = self.awaited.pop_front()?;
        // Short frames can be alike. It may be the later one that arrived, and this one lost.
        let is_twin = |twin: &&mut Sent| !twin.is_excused && twin.bytes == sent.bytes;
        if sent.is_excused
            && let Some(twin) = self.awaited.iter_mut().find(is_twin)
        {
            std::mem::swap(&mut sent.is_excused, &mut twin.is_excused);
        }
        Some((sent, false))
    }
}

#[derive(Default)]
pub struct Scoreboard {
    flows: HashMap<Route, Flow>,
    counts: FrameCounts,
    outstanding: u64,
    owed: u64,
    is_excusing: bool,
    timing: Timing,
}

impl Scoreboard {
    /// Notes a frame whose first word has been accepted.
    pub fn expect(&mut self, route: Route, bytes: Bytes, departure: Departure) {
        let flow: &mut Flow = self.flows.entry(route).or_default();
        flow.awaited.push_back(Sent {
            bytes,
            departure,
            is_excused: self.is_excusing,
        });
        self.counts.sent += 1;
        self.outstanding += 1;
        self.owed += u64::from(!self.is_excusing);
    }

    /// Lets this route's frames arrive in any order.
    pub fn allow_any_order(&mut self, route: Route) {
        self.flows.entry(route).or_default().is_unordered = true;
    }

    /// Judges a frame whose first word was valid in `cycle`, and says when it was sent if it is intact.
    pub fn check(&mut self, route: Route, bytes: &[u8], cycle: u64) -> Option<Departure> {
        self.judge(route, bytes)
            .inspect(|&departure| self.timing.record(departure, cycle, bytes.len()))
    }

    /// Judges a frame without timing it, and says when it was sent if it is intact.
    pub fn judge(&mut self, route: Route, bytes: &[u8]) -> Option<Departure> {
        let flow: &mut Flow = self.flows.entry(route).or_default();
        let digest: u64 = xxhash_rust::xxh3::xxh3_64(bytes);
        let Some((sent, is_late)) = flow.take(|sent| *sent.bytes == *bytes) else {
            if flow.recent.contains(&digest) {
                self.counts.duplicated += 1;
            } else {
                self.counts.corrupted += 1;
                if let Some(presumed) = flow.awaited.pop_front() {
                    self.account_for(&presumed);
                }
            }
            return None;
        };
        if std::mem::take(&mut flow.has_gap) {
            flow.broke = flow.broke.max(Some(match flow.recent.is_empty() {
                true => Break::BeforeAnyDelivery,
                false => Break::BetweenDeliveries,
            }));
        }
        flow.recent.truncate(REMEMBERED - 1);
        flow.recent.push_front(digest);
        self.counts.reordered += u64::from(is_late);
        self.counts.delivered += 1;
        self.account_for(&sent);
        Some(sent.departure)
    }

    /// Judges what arrived of a frame before a mark ended it. Without an excuse, it stays lost.
    pub fn check_cut_short(&mut self, route: Route, start: &[u8]) {
        let flow: &mut Flow = self.flows.entry(route).or_default();
        let found = flow.take(|sent| !start.is_empty() && sent.bytes.starts_with(start));
        let Some((sent, is_late)) = found else {
            self.counts.corrupted += 1;
            return;
        };
        flow.has_gap = true;
        self.counts.reordered += u64::from(is_late);
        self.outstanding -= u64::from(sent.is_excused);
    }

    fn account_for(&mut self, sent: &Sent) {
        self.outstanding -= 1;
        self.owed -= u64::from(!sent.is_excused);
    }

    /// Lets the frames now on their way be lost, and those that are sent until
    /// [`stop_excusing`](Self::stop_excusing).
    pub fn start_excusing(&mut self) {
        self.is_excusing = true;
        for sent in self.flows.values_mut().flat_map(|flow| &mut flow.awaited) {
            self.owed -= u64::from(!std::mem::replace(&mut sent.is_excused, true));
        }
    }

    pub fn stop_excusing(&mut self) {
        self.is_excusing = false;
    }

    /// Frames sent and not yet accounted for.
    pub fn outstanding(&self) -> u64 {
        self.outstanding
    }

    /// Those of them that have no excuse.
    pub fn owed(&self) -> u64 {
        self.owed
    }

    /// The flows that lost a frame and then delivered a later one, in no order.
    pub fn breaks(&self) -> impl Iterator<Item = (Route, Break)> {
        (self.flows.iter()).filter_map(|(&route, flow)| Some((route, flow.broke?)))
    }

    /// The totals, with every frame that is still outstanding counted as lost.
    pub fn counts(&self) -> FrameCounts {
        FrameCounts {
            lost: self.outstanding,
            ..self.counts
        }
    }

    /// A run that is stuck is not also called saturated.
    pub fn report(&self, throughput: f64, saturated: bool, deadlocked: bool) -> FrameReport {
        FrameReport {
            counts: self.counts(),
            throughput,
            latency: self.timing.latency(),
            total_latency: self.timing.total_latency(),
            saturated: saturated && !deadlocked,
            deadlocked,
            curves: self.timing.curves(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays words such as `>a` (sent), `a` (arrived), `a!` (arrived marked), and `(` and `)`
    /// around the time in which losses are excused.
    fn play(script: &str) -> Scoreboard {
        let mut scoreboard = Scoreboard::default();
        for word in script.split(' ') {
            match (word, word.strip_prefix('>'), word.strip_suffix('!')) {
                ("(", ..) => scoreboard.start_excusing(),
                (")", ..) => scoreboard.stop_excusing(),
                (_, Some(frame), _) => {
                    scoreboard.expect((0, 1), frame.as_bytes().into(), Departure::default());
                }
                (.., Some(start)) => scoreboard.check_cut_short((0, 1), start.as_bytes()),
                _ => _ = scoreboard.check((0, 1), word.as_bytes(), 5),
            }
        }
        scoreboard
    }

    /// `[delivered, lost, duplicated, corrupted, reordered]` after sending "a", "b" and "c".
    fn verdict(arrivals: &str) -> [u64; 5] {
        let counts = play(&format!(">a >b >c {arrivals}")).counts();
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
        assert_eq!(verdict("a b c"), [3, 0, 0, 0, 0]);
        assert_eq!(verdict("a c"), [2, 1, 0, 0, 0]);
        assert_eq!(verdict("a a b c"), [3, 0, 1, 0, 0]);
        assert_eq!(verdict("a bb c"), [2, 0, 0, 1, 0]);
        assert_eq!(verdict("a c b"), [3, 0, 0, 0, 1]);
    }

    #[test]
    fn only_frames_on_their_way_during_a_disturbance_are_excused() {
        assert_eq!(play(">a ( >b ) >c c").owed(), 0);
        assert_eq!(play(">a ( >b ) >c >d d").owed(), 1);
        assert_eq!(play(">a >b b ( )").owed(), 1);
        assert_eq!(play(">a ( ) >a a").owed(), 0);
        assert_eq!(play(">ab ( ) a!").outstanding(), 0);
        assert_eq!(play(">ab a!").owed(), 1);
    }

    #[test]
    fn no_disturbance_excuses_a_splice() {
        assert_eq!(play("( >ab >cd ad").counts().corrupted, 1);
        assert_eq!(play("( >abx >cd ad!").counts().corrupted, 1);
        assert_eq!(play("( >ab a! b").counts().corrupted, 1);
    }

    #[test]
    fn a_break_needs_a_delivery_after_it() {
        let broke = |script| play(script).breaks().next().map(|(_, place)| place);
        assert_eq!(broke("( >a >b a"), None);
        assert_eq!(broke("( >a >b b"), Some(Break::BeforeAnyDelivery));
        assert_eq!(broke("( >a >bx >c a b! c"), Some(Break::BetweenDeliveries));
    }
}
