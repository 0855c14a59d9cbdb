//! A node's memory, which holds only what has been written.

use std::collections::BTreeMap;

use super::packet::{Kind, NON_POSTED, Packet, Status, halves};

pub const LINE_BYTES: u64 = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    lines: BTreeMap<u64, [u8; LINE_BYTES as usize]>,
}

impl Memory {
    /// What is there before any write. It differs from address to address, so that a read of the
    /// wrong one shows.
    fn blank(address: u64) -> u8 {
        (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8
    }

    pub fn byte(&self, address: u64) -> u8 {
        match self.lines.get(&(address / LINE_BYTES)) {
            Some(line) => line[(address % LINE_BYTES) as usize],
            None => Self::blank(address),
        }
    }

    pub fn set_byte(&mut self, address: u64, byte: u8) {
        let start: u64 = address - address % LINE_BYTES;
        let blank = || std::array::from_fn(|offset| Self::blank(start + offset as u64));
        let line = self.lines.entry(address / LINE_BYTES).or_insert_with(blank);
        line[(address % LINE_BYTES) as usize] = byte;
    }

    pub fn word(&self, address: u64) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|at| self.byte(address + at as u64)))
    }

    pub fn set_word(&mut self, address: u64, word: u64) {
        for (at, byte) in (address..).zip(word.to_le_bytes()) {
            self.set_byte(at, byte);
        }
    }

    /// Every address in a line that has been written.
    pub fn touched(&self) -> impl Iterator<Item = u64> {
        (self.lines.keys()).flat_map(|line| line * LINE_BYTES..(line + 1) * LINE_BYTES)
    }

    /// Carries out a request, and gives its response if it has one.
    pub fn serve(&mut self, request: &Packet) -> Option<Packet> {
        let address: u64 = request.address();
        let doubleword = |index: usize| halves(self.word(address + 4 * index as u64))[0];
        let data: Vec<u32> = (0..request.answer_length()).map(doubleword).collect();
        for (at, byte) in request.written_bytes() {
            self.set_byte(at, byte);
        }
        let status: Status = match request.operation() {
            Some(operation) => {
                self.set_word(address, operation.apply(self.word(address)));
                Status::Normal
            }
            None if request.kind() == Kind::Atomic => Status::TargetAbort,
            None => Status::Normal,
        };
        (request.channel() == NON_POSTED).then(|| request.answer(status, data))
    }
}
