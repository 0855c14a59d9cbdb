//! A processor's way to other nodes' registers.

/// Symbols before and after a letter's bytes. Only `OPEN` is written to begin one, and never read.
pub const CLOSE: u32 = 0x100;
pub const OPEN: u32 = 0x101;

block! {
    /// Letters to other nodes' registers, and their replies, one symbol at a time.
    MAILBOX at 0x3300, every 0x10, for Processor;

    /// Write 0x101, a letter's bytes with their CRC, and 0x100. It then leaves.
    0x00 Write PUT {
        /// A byte, or one of those two marks.
        PUT_SYMBOL: 0..9,
    }
    /// Each read takes a symbol of the reply: its bytes with their CRC, and then 0x100. A reply
    /// that comes before the last one has been read to its end is lost.
    0x04 Read GET {
        /// A byte, or that mark.
        GOT_SYMBOL: 0..9,
        /// There is a symbol.
        HAS_SYMBOL: 16..17,
        /// The last letter has yet to leave, and `PUT` does nothing.
        IS_SENDING: 17..18,
    }
}
