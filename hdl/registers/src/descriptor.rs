//! What the traffic generator sends.

pub const COUNT: usize = 1024;

/// A test frame's header.
pub const SHORTEST_FRAME: usize = 8;

block! {
    /// The traffic generator's frames, played in order from the first. An access fails while
    /// `TRAFFIC.CONTROL.RUN` is set.
    DESCRIPTOR at 0x8000, every 8, for Anyone;

    /// The frame.
    0x00 Kept FRAME {
        /// In bytes. Less than 8 is stored as 8.
        LENGTH: 0..16,
        /// The node to send it to. Bits that no node's number has are not stored.
        DESTINATION: 16..28,
        /// The checker there sends 8 bytes back, which times the round trip.
        ASKS_ECHO: 28..29,
        /// The pass ends with this one, and the next begins as it is dispatched.
        IS_LAST: 29..30,
    }
    /// When to send it.
    0x04 Kept DISPATCH {
        /// Cycles from the start of the pass. A frame that is late goes as soon as it can.
        TIME: 0..24,
    }
}
