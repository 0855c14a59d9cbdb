//! Small blocks that every core is built from.

mod counter;
mod crc;
mod fifo;
mod gray_pointer;
mod lookup;
mod ones_count;
mod ram;
mod round_robin;
mod synchroniser;

pub use counter::Counter;
pub use crc::{CrcKind, CrcStep};
pub use fifo::Fifo;
pub use gray_pointer::GrayPointer;
pub use lookup::Lookup;
pub use ones_count::OnesCount;
pub use ram::{Ram, RamStyle};
pub use round_robin::RoundRobin;
pub use synchroniser::Synchroniser;

/// How many bits tell `count` things apart: none for one thing.
pub fn index_bits(count: usize) -> usize {
    count.next_power_of_two().ilog2() as usize
}

/// How many bits hold every number up to `largest`.
pub fn value_bits(largest: usize) -> usize {
    index_bits(largest + 1)
}
