//! One direction of one serial lane: a sending transceiver, a cable and a receiving transceiver.
//!
//! A [`Line`] carries symbols and a [`RawLine`] carries line bits. Both dereference to their
//! [`Cable`], which can be unplugged, damaged and counted. What a receiver sees depends only on
//! the settings and on what was done at the sending end, never on how the calls were batched.

mod aligner;
mod cable;
mod clocks;
mod coded;
mod coding;
mod damage;
mod raw;
mod receiver;
mod settings;

pub use cable::Cable;
pub use clocks::ClockPair;
pub use coded::Line;
pub use raw::{RawLine, RawReceived};
pub use settings::{CommaByte, LineSettings, OpenCable};

/// A word to send. Byte 0 of `data` and bit 0 of `k` go first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    pub data: u32,
    pub k: u8,
}

/// A word received.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Received {
    pub data: u32,
    pub k: u8,
    /// A bit for each symbol that is invalid (it reads as data 0) or of the wrong disparity.
    pub error: u8,
    /// An open cable, a realignment, or an elastic buffer that ran over or dry.
    pub fault: bool,
}

impl From<Symbols> for Received {
    /// The word, received unharmed.
    fn from(Symbols { data, k }: Symbols) -> Self {
        Self {
            data,
            k,
            ..Self::default()
        }
    }
}
