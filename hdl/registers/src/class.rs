//! The registers of each traffic class.

block! {
    /// A traffic class, on all of this node's links.
    CLASS at 0x3020, every 4, for Anyone;

    /// It may change under traffic.
    0x00 ReadWrite SHARE {
        /// 0 is strict priority.
        WEIGHT: 0..4,
        /// Use `WEIGHT` in place of the design's.
        IS_SET: 8..9,
    }
}
