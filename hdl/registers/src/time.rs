//! The global counter.

block! {
    /// The count that all nodes share.
    TIME at 0x3600, every 0x20, for Anyone;

    /// Its low word. Reading this holds the high word.
    0x00 Read COUNT_LOW {}
    /// Its high word, as it was when the low word was last read.
    0x04 Read COUNT_HIGH {}
    /// Whether it can be trusted.
    0x08 Read LOCK {
        /// It agrees with the master's.
        IS_VALID: 0..1,
        /// This node is the master.
        IS_MASTER: 1..2,
        /// The link that it is taken from. The number of links means none.
        UPSTREAM: 8..14,
    }
    /// The last exchange on that link.
    0x0c Read EXCHANGE {
        /// Its cycles there and back, without those at the far end.
        ROUND_TRIP_CYCLES: 0..14,
        /// How far the far end was ahead, in half cycles, as two's complement.
        LEAD: 16..30,
    }
    /// Names a master in place of the design's. Write the same on every node.
    0x10 Kept MASTER {
        /// A host's number.
        MASTER_NUMBER: 0..12,
        /// Use it.
        IS_NAMED: 16..17,
    }
}
