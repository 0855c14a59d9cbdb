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

/// A table and the running disparity.
#[derive(Clone, Debug)]
struct Coder {
    table: &'static Table,
    disparity: usize,
}

impl Coder {
    fn new(table: &'static Table) -> Self {
        Self {
            table,
            disparity: 0,
        }
    }

    #[inline(always)]
    fn next(&mut self, index: usize) -> usize {
        let entry: usize = self.table[self.disparity & POSITIVE | index & GROUP].into();
        self.disparity = entry;
        entry & GROUP
    }
}

#[derive(Clone, Debug)]
pub(super) struct Encoder(Coder);

impl Encoder {
    pub fn new() -> Self {
        Self(Coder::new(&ENCODE))
    }

    /// The line bits of the first two symbols.
    #[inline(always)]
    fn pair(&mut self, data: u32, k: u8) -> u64 {
        let (data, k) = (data as usize, usize::from(k));
        let first: usize = self.0.next(data & 0xff | (k & 1) << K);
        let second: usize = self.0.next(data >> 8 & 0xff | (k >> 1 & 1) << K);
        (first | second << GROUP_BITS) as u64
    }

    #[inline]
    pub fn encode(&mut self, Symbols { data, k }: Symbols, bytes: usize) -> u64 {
        let mut bits: u64 = self.pair(data, k);
        if bytes == 4 {
            bits |= self.pair(data >> 16, k >> 2) << (2 * GROUP_BITS);
        }
        bits
    }
}

#[derive(Clone, Debug)]
pub(super) struct Decoder(Coder);

impl Decoder {
    pub fn new() -> Self {
        Self(Coder::new(&DECODE))
    }

    #[inline(always)]
    fn symbol(&mut self, bits: u64, byte: usize, word: &mut Received) {
        let entry: usize = self.0.next((bits >> (byte * GROUP_BITS)) as usize);
        word.data |= (entry as u32 & 0xff) << (8 * byte);
        word.k |= ((entry >> K) as u8 & 1) << byte;
        word.error |= ((entry >> ERROR) as u8) << byte;
    }

    #[inline]
    pub fn decode(&mut self, bits: u64, bytes: usize) -> Received {
        let mut word: Received = Received::default();
        self.symbol(bits, 0, &mut word);
        self.symbol(bits, 1, &mut word);
        if bytes == 4 {
            self.symbol(bits, 2, &mut word);
            self.symbol(bits, 3, &mut word);
        }
        word
    }
}
