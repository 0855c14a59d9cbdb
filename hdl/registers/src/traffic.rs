//! The traffic generator and checker.

pub const MEASURE_NAMES: [&str; 3] = ["nothing", "one_way", "round_trip"];
pub const ONE_WAY: u32 = 1;
pub const ROUND_TRIP: u32 = 2;

block! {
    /// The traffic generator and checker, on stream 0.
    TRAFFIC at 0x3100, every 0x80, for Anyone;

    /// Take the stream on every node, then run on every node.
    0x00 ReadWrite CONTROL {
        /// Takes the stream from the user, between frames. That clears the errors, the latencies
        /// and what is known of each sender's sequence.
        TAKE_STREAM: 0..1,
        /// Plays the descriptors once the stream is taken. Lower it to stop after this frame, and
        /// before running again.
        RUN: 1..2,
        /// Which latencies are recorded. They stand still, and can be read untorn, at 0.
        MEASURE: 4..6 = MEASURE_NAMES,
        /// Times to play the descriptors, or 0 for ever. It is taken when `RUN` rises.
        PASSES: 16..32,
    }
    /// How far that has come.
    0x04 Read STATUS {
        /// The generator has the sending side.
        IS_SENDING: 0..1,
        /// The checker has the receiving side.
        IS_CHECKING: 1..2,
        /// Descriptors are being played, or the last of their frames has yet to leave.
        IS_RUNNING: 2..3,
        /// A good frame has arrived since the stream was taken, and no bad one.
        IS_OK: 4..5,
        /// A bad one has.
        HAS_ERROR: 5..6,
        /// The nodes have a common time, so frames from other nodes have a one-way latency.
        TIME_IS_SHARED: 8..9,
    }
    /// Latencies recorded. It stops at 2^31, and their sum with it.
    0x08 Read LATENCY_COUNT {}
    /// The least, in cycles from a frame's first word offered to its last word delivered. All ones
    /// until there is one.
    0x0c Read LATENCY_MIN {}
    /// The greatest.
    0x10 Read LATENCY_MAX {}
    /// The low word of their sum.
    0x14 Read LATENCY_SUM_LOW {}
    /// Its high word.
    0x18 Read LATENCY_SUM_HIGH {}

    /// Frames sent, not counting echoes.
    0x40 Counter SENT {}
    /// Frames received whole, right and in order, not counting echoes.
    0x48 Counter RECEIVED {}
    /// Frames or echoes that arrived marked as damaged or cut short.
    0x50 Counter MARKED {}
    /// Others that were not as long as their header says.
    0x58 Counter WRONG_LENGTH {}
    /// Others with a wrong byte.
    0x60 Counter WRONG_PAYLOAD {}
    /// Others that did not follow their sender's last.
    0x68 Counter WRONG_ORDER {}
    /// Echoes left out, because too many were waiting to be sent.
    0x70 Counter ECHOES_SKIPPED {}
    /// Cycles with `IS_RUNNING` set.
    0x78 Counter RUN_CYCLES {}
}
