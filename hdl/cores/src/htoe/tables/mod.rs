//! The tables that say where addresses lead and who may come in. Each entry is a few 32-bit words.

mod entry;
mod exports;
mod loader;
mod windows;

use linkloom_registers::memory::{export, own_mac, peer_mac, window};
use linkloom_registers::{Block, Register, WORD_BYTES};

use super::packet::{NODE_ADDRESS_BITS, PAGE_BITS, PAGE_NUMBER_BITS};
pub use entry::Entry;
pub use exports::Exports;
pub use loader::Loader;
pub use windows::Windows;

pub const TABLE_DATA_BITS: usize = 32;
const WORD_BITS: usize = 3;
const INDEX_BITS: usize = 6;
pub const TABLE_ADDRESS_BITS: usize = WORD_BITS + INDEX_BITS + 2;

/// A table's address is its register's, counted in words from the first table's.
pub const fn table_address(register: Register, index: usize) -> usize {
    ((register.address(index) - own_mac::BLOCK.base) / WORD_BYTES) as usize
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableWrite {
    pub address: usize,
    pub data: u32,
}

/// The words after an entry's first, and last that one, which switches it on.
fn entry(table: &Block, index: usize, words: &[u64]) -> Vec<TableWrite> {
    let write = |(register, &data): (&Register, &u64)| TableWrite {
        address: table_address(*register, index),
        data: data as u32,
    };
    let words: Vec<u64> = [&[1], words].concat();
    table
        .registers
        .iter()
        .zip(&words)
        .map(write)
        .rev()
        .collect()
}

fn page(address: u64) -> u64 {
    (address >> PAGE_BITS) & ((1 << PAGE_NUMBER_BITS) - 1)
}

/// The adapter's own address, or with `link` a peer's.
pub fn mac_entry(link: Option<usize>, mac: [u8; 6]) -> Vec<TableWrite> {
    let bits: u64 = (mac.iter().rev()).fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let table: &Block = link.map_or(&own_mac::BLOCK, |_| &peer_mac::BLOCK);
    entry(table, link.unwrap_or(0), &[bits, bits >> 32])
}

/// Leads `size` bytes at `local` to `remote` in the node at the end of `link`.
pub fn window_entry(
    index: usize,
    local: u64,
    size: u64,
    link: usize,
    remote: u64,
) -> Vec<TableWrite> {
    let upper: u64 = local >> NODE_ADDRESS_BITS;
    entry(
        &window::BLOCK,
        index,
        &[
            page(local),
            page(size - 1),
            upper,
            page(remote),
            link as u64,
        ],
    )
}

/// Opens `size` bytes at `base` to the peers whose bits are set in `links`.
pub fn export_entry(
    index: usize,
    base: u64,
    size: u64,
    links: u64,
    read_only: bool,
) -> Vec<TableWrite> {
    entry(
        &export::BLOCK,
        index,
        &[
            page(base),
            page(size - 1),
            links,
            links >> 32,
            read_only.into(),
        ],
    )
}
