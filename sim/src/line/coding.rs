//! 8b/10b a word at a time, by table.

use std::array;
use std::sync::LazyLock;

use linkloom_code8b10b::{Disparity, GROUP_BITS, Symbol, disparity_after};

use super::{Received, Symbols};

/// Sent for a control symbol that does not exist: invalid, yet unable to form a comma.
const NO_SUCH_SYMBOL: u16 = 0b0000_101010;

const GROUP: usize = (1 << GROUP_BITS) - 1;
const K: usize = 8;
const ERROR: usize = 9;
/// Positive disparity, in each table's index (before) and entry (after).
const POSITIVE: usize = 1 << GROUP_BITS;

type Table = [u16; 2 * POSITIVE];

/// `rule` gives the low bits of an entry, and the code group that decides the next disparity.
fn tabulate(rule: impl Fn(u16, Disparity) -> (u16, u16)) -> Table {
    array::from_fn(|index| {
        let before: Disparity = Disparity::BOTH[index / POSITIVE];
        let (entry, group) = rule((index & GROUP) as u16, before);
        entry | u16::from(disparity_after(group, before).is_positive()) << GROUP_BITS
    })
}

static ENCODE: LazyLock<Table> = LazyLock::new(|| {
    tabulate(|index, disparity| {
        let (byte, k) = (index as u8, index >> K != 0);
        let group: u16 = Symbol { byte, k }
            .encode(disparity)
            .unwrap_or(NO_SUCH_SYMBOL);
        (group, group)
    })
});

static DECODE: LazyLock<Table> = LazyLock::new(|| {
    tabulate(|group, disparity| {
        let symbol: Symbol = Symbol::decode_either(group).unwrap_or_default();
        let error: bool = symbol.encode(disparity) != Some(group);
        let flags: u16 = u16::from(symbol.k) << K | u16::from(error) << ERROR;
        (u16::from(symbol.byte) | flags, group)
    })
});

/// What a symbol does to the line, whatever the disparity. Four entries can be added.
static EFFECTS: LazyLock<[u8; 2 << K]> = LazyLock::new(|| {
    array::from_fn(|index| {
        let (byte, k) = (index as u8, index >> K != 0);
        let symbol: Symbol = Symbol { byte, k };
        if !symbol.exists() || symbol == Symbol::control(28, 7) {
            UNRULY
        } else {
            (ENCODE[index] >> GROUP_BITS) as u8
        }
    })
});

/// A symbol that does not exist, or K28.7, which can form a comma with the next.
const UNRULY: u8 = 8;

#[inline(always)]
fn index_of(Symbols { data, k }: Symbols, byte: usize) -> usize {
    (data >> (8 * byte)) as usize & 0xff | usize::from(k >> byte & 1) << K
}

/// The running disparity at both ends, and the tables.
#[derive(Clone, Debug)]
pub(super) struct Coder {
    bytes: usize,
    pub sender_positive: bool,
    pub receiver_positive: bool,
    encode: &'static Table,
    decode: &'static Table,
    effects: &'static [u8; 2 << K],
}

#[inline(always)]
fn look_up(table: &Table, positive: &mut bool, index: usize) -> usize {
    let entry: usize = table[usize::from(*positive) << GROUP_BITS | index & GROUP].into();
    *positive = entry & POSITIVE != 0;
    entry & GROUP
}

impl Coder {
    pub fn new(bytes: usize) -> Self {
        Self {
            bytes,
            sender_positive: false,
            receiver_positive: false,
            encode: &ENCODE,
            decode: &DECODE,
            effects: &EFFECTS,
        }
    }

    pub fn encode(&mut self, symbols: Symbols) -> u64 {
        (0..self.bytes).fold(0, |bits, byte| {
            let index: usize = index_of(symbols, byte);
            let group: usize = look_up(self.encode, &mut self.sender_positive, index);
            bits | (group as u64) << (byte * GROUP_BITS)
        })
    }

    pub fn decode(&mut self, bits: u64) -> Received {
        let mut word: Received = Received::default();
        for byte in 0..self.bytes {
            let group: usize = (bits >> (byte * GROUP_BITS)) as usize;
            let entry: usize = look_up(self.decode, &mut self.receiver_positive, group);
            word.data |= (entry as u32 & 0xff) << (8 * byte);
            word.k |= ((entry >> K) as u8 & 1) << byte;
            word.error |= ((entry >> ERROR) as u8) << byte;
        }
        word
    }

    /// Whether a word flips the running disparity, or `None` if a symbol in it is unruly.
    #[inline(always)]
    pub fn word_flips(&self, symbols: Symbols) -> Option<bool> {
        let effect = |byte: usize| self.effects[index_of(symbols, byte)];
        let mut sum: u8 = effect(0) + effect(1);
        if self.bytes == 4 {
            sum += effect(2) + effect(3);
        }
        (sum < UNRULY).then_some(sum & 1 == 1)
    }

    /// The same for the first symbol alone, which must not be unruly.
    pub fn symbol_flips(&self, symbols: Symbols) -> bool {
        self.effects[index_of(symbols, 0)] == 1
    }
}
