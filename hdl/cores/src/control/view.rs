//! What a link, of any core, shows to its registers.

use linkloom_registers::link;
use linkloom_verilog::dialect::*;

use super::tallies::{Rate, Rates};

/// A lane stays in its first step for longer than this, and a checker takes longer to lock.
const FEWEST_RESTART_CYCLES: usize = 32;

/// The last of `link::STATE_NAMES`.
pub fn state_up() -> Const {
    Const::new(link::STATE.width, link::STATE_NAMES.len() - 1)
}

/// What one kind of link can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ViewShape {
    /// Of the far end's number. Only a link that greets has one, and replays.
    pub node_bits: usize,
    pub carries_frames: bool,
    /// The most bits that its tester reports in a cycle: none without one.
    pub test_bits: usize,
}

impl ViewShape {
    /// In the order of the link block's counters.
    pub(super) fn rates(self) -> Rates {
        let words: Rate = Rate::each_cycle(self.carries_frames.into());
        let bits: Rate = Rate::each_cycle(self.test_bits);
        let seldom = |happens: bool| Rate {
            most: happens.into(),
            every: FEWEST_RESTART_CYCLES,
        };
        [
            Rate::each_cycle(1),
            seldom(true),
            Rate::each_cycle(self.node_bits.min(1)),
            words,
            words,
            bits,
            bits,
            seldom(self.test_bits > 0),
        ]
    }
}

macro_rules! view {
    ($(#[$doc:meta])* $name:ident, $shown:ident, $told:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            /// As `link::STATE_NAMES`.
            pub state: Wire<$shown>,
            pub lane_is_up: Signal<$shown, Bit>,
            pub fault: Signal<$shown, Bit>,
            pub is_inverted: Signal<$shown, Bit>,
            pub is_held: Wire<$shown>,
            pub peer_is_held: Wire<$shown>,
            pub has_peer: Wire<$shown>,
            pub peer_node: Wire<$shown>,
            pub peer_port: Wire<$shown>,
            pub is_locked: Wire<$shown>,
            /// These are amounts to count in this cycle.
            pub code_error: Signal<$shown, Bit>,
            pub replays: Wire<$shown>,
            pub word_sent: Wire<$shown>,
            pub word_received: Wire<$shown>,
            pub test_bits: Wire<$shown>,
            pub test_errors: Wire<$shown>,
            /// The `TEST` bit, for a link that carries frames at other times.
            pub test: Wire<$told>,
        }

        impl $name {
            pub fn new(shape: ViewShape) -> Self {
                let (greets, tests) = (shape.node_bits.min(1), shape.test_bits.min(1));
                let frames: usize = shape.carries_frames.into();
                let test_bits: usize = Rate::each_cycle(shape.test_bits).step_bits();
                Self {
                    state: Wire::new(link::STATE.width),
                    is_held: Wire::new(greets),
                    peer_is_held: Wire::new(greets),
                    has_peer: Wire::new(greets),
                    peer_node: Wire::new(shape.node_bits),
                    peer_port: Wire::new(greets * link::PEER_PORT.width),
                    is_locked: Wire::new(tests),
                    replays: Wire::new(greets),
                    word_sent: Wire::new(frames),
                    word_received: Wire::new(frames),
                    test_bits: Wire::new(test_bits),
                    test_errors: Wire::new(test_bits),
                    test: Wire::new(tests * frames),
                    ..Self::default()
                }
            }
        }
    };
}

view!(
    /// The link's end.
    ViewOut, Out, In, "ViewIn"
);
view!(
    /// The registers' end.
    ViewIn, In, Out, "ViewOut"
);

/// For a transceiver whose pre-emphasis can change while it runs.
#[derive(LogicInterface)]
pub struct Tuning {
    /// Use `preemphasis` in place of the design's.
    pub is_set: Signal<Out, Bit>,
    pub preemphasis: Wire<Out>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            is_set: Signal::default(),
            preemphasis: Wire::new(link::PREEMPHASIS.width),
        }
    }
}
