//! A frame between adapters: three words of header, packets and NOP words, and a trailer.

pub use linkloom_registers::memory::STATE_NAMES;
use linkloom_verilog::dialect::*;

pub const VERSION: usize = 1;
pub const HEADER_WORDS: usize = 3;

/// Ethernet's 60 to 1,514 bytes, in whole words.
pub const SHORTEST_ETHERNET_WORDS: usize = 8;
pub const LONGEST_WORDS: usize = 189;

/// The receiver checks a header while the next word goes by.
pub const SHORTEST_WORDS: usize = HEADER_WORDS + 2;

/// The bits before the link's own: both addresses and the EtherType.
pub const LEAD_BITS: usize = 112;

pub const STAMP_BITS: usize = 24;

/// A trailer starts with ones, as no packet does.
pub const TRAILER_MARK_BITS: usize = 16;

#[derive(Clone, Copy, LogicInterface)]
pub struct Frame {
    /// In word 1: the version, and above it the base-2 logarithm of the number of posted buffers.
    pub dialect: Field,
    pub state: Field,
    pub is_cold: Field,
    /// In word 2.
    pub stamp: Field,
    pub position: Field,
    /// In the trailer.
    pub mark: Field,
    pub acknowledged: Field,
    pub freed: Field,
    pub complaint: Field,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            dialect: Field::new(48, 8),
            state: Field::new(56, 2),
            is_cold: Field::new(58, 1),
            stamp: Field::new(0, STAMP_BITS),
            position: Field::new(32, 16),
            mark: Field::new(0, TRAILER_MARK_BITS),
            acknowledged: Field::new(16, 16),
            freed: Field::new(32, 16),
            complaint: Field::new(48, 1),
        }
    }
}
