//! Small blocks that every core is built from.

mod counter;
mod crc;
mod crossing_fifo;
mod fifo;
mod good_words;
mod gray_pointer;
mod lookup;
mod ones_count;
mod packet_store;
mod ram;
mod rom;
mod round_robin;
mod synchroniser;
mod table;

pub use counter::Counter;
pub use crc::{CrcKind, CrcStep, CrcWord};
pub use crossing_fifo::CrossingFifo;
pub use fifo::Fifo;
pub use good_words::GoodWords;
pub use gray_pointer::GrayPointer;
pub use lookup::Lookup;
pub use ones_count::OnesCount;
pub use packet_store::{PacketStore, Release};
pub use ram::{Ram, RamStyle};
pub use rom::Rom;
pub use round_robin::RoundRobin;
pub use synchroniser::Synchroniser;
pub use table::Table;

/// How many bits tell `count` things apart: none for one thing.
pub fn index_bits(count: usize) -> usize {
    count.next_power_of_two().ilog2() as usize
}

/// How many bits hold every number up to `largest`.
pub fn value_bits(largest: usize) -> usize {
    index_bits(largest + 1)
}
