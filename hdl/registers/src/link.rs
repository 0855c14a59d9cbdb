//! The registers of each link.

/// Aurora's steps, and then those of the reliable link.
pub const STATE_NAMES: [&str; 8] = [
    "reset",
    "align",
    "acknowledge",
    "bond",
    "verify",
    "greeting",
    "refused",
    "up",
];

block! {
    /// A link of a node, the Aurora core's channel, or a channel of the `bert` core.
    LINK at 0x0080, every 0x80, for Anyone;

    /// Whether it is up, and why not.
    0x00 Read STATUS {
        /// The step that it has reached. Only a node greets or refuses.
        STATE: 0..3 = STATE_NAMES,
        /// The transceiver has no lock, or a buffer error.
        FAULT: 3..4,
        /// The wires of the receiving pair are swapped, and that is being corrected.
        IS_INVERTED: 4..5,
        /// This end keeps it from carrying frames: for a test, new routes or a number.
        IS_HELD: 5..6,
        /// The far end does.
        PEER_IS_HELD: 6..7,
        /// The tester is in step with the far end's pattern.
        IS_LOCKED: 7..8,
        /// The far end has said who it is since the link last went down.
        HAS_PEER: 8..9,
        /// The port that was last at the far end.
        PEER_PORT: 11..16,
        /// The node that was last at the far end.
        PEER_NODE: 16..28,
    }
    /// Testing and tuning.
    0x04 ReadWrite CONTROL {
        /// A node sends PRBS31 in place of packets, and checks what arrives. Packets wait, as for a
        /// cable that is out. The link restarts when this changes.
        TEST: 0..1,
        /// Use `PREEMPHASIS` in place of the design's.
        IS_TUNED: 1..2,
        /// In the transceiver's own steps.
        PREEMPHASIS: 8..13,
    }

    /// Words with an invalid code or the wrong disparity, while the lane was up.
    0x40 Counter CODE_ERRORS {}
    /// Times that the lane went down.
    0x48 Counter RESTARTS {}
    /// Times that packets were sent again.
    0x50 Counter REPLAYS {}
    /// Words of packets or frames sent, not counting replays.
    0x58 Counter WORDS_SENT {}
    /// Words of packets or frames received.
    0x60 Counter WORDS_RECEIVED {}
    /// Bits that the tester has checked under lock.
    0x68 Counter TEST_BITS {}
    /// The wrong ones among them.
    0x70 Counter TEST_ERRORS {}
    /// Times that the tester lost its lock.
    0x78 Counter LOCK_LOSSES {}
}
