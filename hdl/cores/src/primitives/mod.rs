//! Small blocks that every core is built from.

mod fifo;
mod ram;
mod round_robin;

pub use fifo::Fifo;
pub use ram::{Ram, RamStyle};
pub use round_robin::RoundRobin;

/// How many bits tell `count` things apart: none for one thing.
pub fn index_bits(count: usize) -> usize {
    count.next_power_of_two().ilog2() as usize
}
