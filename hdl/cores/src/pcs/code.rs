//! The 8b/10b code as the circuits see it: where its parts lie, and examples to build tables from.

use linkloom_code8b10b::{Disparity, GROUP_BITS, SubBlock, Symbol};
use linkloom_verilog::dialect::*;

/// The parts of a byte Dx.y.
pub const X: Field = Field::new(0, 5);
pub const Y: Field = X.then(3);

/// The parts of a code group: `abcdei` and `fghj`.
pub const SIX: Field = Field::new(0, 6);
pub const FOUR: Field = SIX.then(4);

/// Where each symbol's byte lies in a word.
pub fn byte_fields(bytes: usize) -> Vec<Field> {
    (0..bytes).map(|n| Field::new(8 * n, 8)).collect()
}

/// Where each symbol's code group lies in a raw word.
pub fn group_fields(bytes: usize) -> Vec<Field> {
    (0..bytes)
        .map(|n| Field::new(GROUP_BITS * n, GROUP_BITS))
        .collect()
}

/// `word` with `flags` above it.
pub fn flagged<const N: usize>(word: Word, flags: [bool; N]) -> Word {
    Word::from_bits((0..word.width()).map(|bit| word.get_bit(bit)).chain(flags))
}

pub fn block_bits(block: SubBlock) -> Word {
    Word::new(block.width as usize, block.bits)
}

/// One symbol as it is sent at one disparity.
#[derive(Clone, Copy)]
pub struct Sent {
    pub symbol: Symbol,
    pub x: Word,
    pub y: Word,
    pub six: SubBlock,
    pub four: SubBlock,
    /// Whether the running disparity is positive before, between and after the two blocks.
    pub positive: [bool; 3],
}

impl Sent {
    /// Every symbol at both disparities.
    pub fn all() -> impl Iterator<Item = Self> {
        Symbol::all().flat_map(|symbol| Disparity::BOTH.map(|before| Self::new(symbol, before)))
    }

    pub fn new(symbol: Symbol, before: Disparity) -> Self {
        let [six, four] = SubBlock::split(symbol.encode(before).expect("the symbol exists"));
        let between: Disparity = six.leaves().unwrap_or(before);
        let after: Disparity = four.leaves().unwrap_or(between);
        Self {
            symbol,
            x: Word::new(X.width(), symbol.x()),
            y: Word::new(Y.width(), symbol.y()),
            six,
            four,
            positive: [before, between, after].map(Disparity::is_positive),
        }
    }

    pub fn is_k28(self) -> bool {
        self.symbol.k && self.x == 28
    }

    pub fn six_flips(self) -> bool {
        self.positive[0] != self.positive[1]
    }

    /// Whether y = 7 would take its alternate block here.
    pub fn alternates(self) -> bool {
        let seven: Symbol = Symbol {
            k: self.symbol.k,
            ..Symbol::data(self.symbol.x(), 7)
        };
        let before: Disparity = Disparity::BOTH[usize::from(self.positive[0])];
        matches!(Self::new(seven, before).four.bits, 0b1110 | 0b0001)
    }
}
