//! The 8b/10b line code of Widmer and Franaszek, for both circuits and models.
//!
//! A byte `HGFEDCBA` is named Dx.y or Kx.y, with x = `EDCBA` and y = `HGF`. Its code group is a
//! 6-bit block `abcdei` for x, then a 4-bit block `fghj` for y. `a` is sent first and is bit 0.

/// Line bits in a code group.
pub const GROUP_BITS: usize = 10;

/// Line bits in a comma.
pub const COMMA_BITS: usize = 7;

/// The two commas. Without K28.7 or an error, they appear only at the start of a code group.
pub const COMMAS: [u16; 2] = [0b111_1100, 0b000_0011];

/// The blocks for x at negative disparity, with `a` on the left as the standards print them.
const SIX: [u8; 32] = [
    0b100111, 0b011101, 0b101101, 0b110001, 0b110101, 0b101001, 0b011001, 0b111000, //
    0b111001, 0b100101, 0b010101, 0b110100, 0b001101, 0b101100, 0b011100, 0b010111, //
    0b011011, 0b100011, 0b010011, 0b110010, 0b001011, 0b101010, 0b011010, 0b111010, //
    0b110011, 0b100110, 0b010110, 0b110110, 0b001110, 0b101110, 0b011110, 0b101011,
];
const SIX_K28: u8 = 0b001111;

/// The blocks for y, likewise.
const FOUR: [u8; 8] = [
    0b1011, 0b1001, 0b0101, 0b1100, 0b1101, 0b1010, 0b0110, 0b1110,
];
/// Stands in for y = 7 in control symbols, and where five equal bits would otherwise form.
const FOUR_ALTERNATE: u8 = 0b0111;

/// Whether the line has carried more zeros or more ones. A sender starts at `Negative`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Disparity {
    #[default]
    Negative,
    Positive,
}

impl Disparity {
    pub const BOTH: [Self; 2] = [Self::Negative, Self::Positive];

    pub fn is_positive(self) -> bool {
        self == Self::Positive
    }
}

/// One of the two parts of a code group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SubBlock {
    pub bits: u8,
    pub width: u32,
}

impl SubBlock {
    /// The 6-bit and 4-bit blocks of `group`.
    pub fn split(group: u16) -> [Self; 2] {
        [(group & 0x3f, 6), (group >> 6 & 0xf, 4)].map(|(bits, width)| Self {
            bits: bits as u8,
            width,
        })
    }

    fn printed(bits: u8, width: u32) -> Self {
        Self {
            bits: bits.reverse_bits() >> (8 - width),
            width,
        }
    }

    fn inverted(self) -> Self {
        Self {
            bits: self.bits ^ ((1 << self.width) - 1),
            ..self
        }
    }

    fn is_balanced(self) -> bool {
        2 * self.bits.count_ones() == self.width
    }

    /// The running disparity after this block, valid or not, or `None` if it stays as it was.
    pub fn leaves(self) -> Option<Disparity> {
        let ones_first: u8 = (1 << (self.width / 2)) - 1;
        if 2 * self.bits.count_ones() > self.width || self.inverted().bits == ones_first {
            Some(Disparity::Positive)
        } else if !self.is_balanced() || self.bits == ones_first {
            Some(Disparity::Negative)
        } else {
            None
        }
    }

    /// The running disparity at which this block may be sent, or `None` if either will do.
    pub fn needs(self) -> Option<Disparity> {
        if self.is_balanced() {
            self.leaves()
        } else {
            self.inverted().leaves()
        }
    }

    /// This block or its inverse, whichever suits `disparity`.
    fn sent_at(self, disparity: Disparity) -> Self {
        if self.needs().is_some_and(|needed| needed != disparity) {
            self.inverted()
        } else {
            self
        }
    }
}

/// A data byte, or with `k` a control symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub byte: u8,
    pub k: bool,
}

impl Symbol {
    /// K28.5, the usual comma.
    pub const COMMA: Self = Self::control(28, 5);
    /// K23.7, which elastic buffers may add and drop in pairs.
    pub const CLOCK_COMPENSATION: Self = Self::control(23, 7);

    /// Dx.y.
    pub const fn data(x: u8, y: u8) -> Self {
        Self {
            byte: y << 5 | x,
            k: false,
        }
    }

    /// Kx.y.
    pub const fn control(x: u8, y: u8) -> Self {
        Self {
            k: true,
            ..Self::data(x, y)
        }
    }

    /// The 256 data symbols, then the 12 control symbols.
    pub fn all() -> impl Iterator<Item = Self> {
        [false, true]
            .into_iter()
            .flat_map(|k| (0..=u8::MAX).map(move |byte| Self { byte, k }))
            .filter(|symbol| symbol.exists())
    }

    pub fn x(self) -> u8 {
        self.byte & 31
    }

    pub fn y(self) -> u8 {
        self.byte >> 5
    }

    pub fn exists(self) -> bool {
        !self.k || matches!((self.x(), self.y()), (28, _) | (23 | 27 | 29 | 30, 7))
    }

    /// The code group to send at `disparity`, or `None` for a control symbol that does not exist.
    pub fn encode(self, disparity: Disparity) -> Option<u16> {
        if !self.exists() {
            return None;
        }
        if self.k && disparity.is_positive() {
            return self.encode(Disparity::Negative).map(|group| group ^ 0x3ff);
        }
        let six: u8 = match (self.k, self.x()) {
            (true, 28) => SIX_K28,
            (_, x) => SIX[usize::from(x)],
        };
        let six: SubBlock = SubBlock::printed(six, 6).sent_at(disparity);
        let between: Disparity = six.leaves().unwrap_or(disparity);
        let would_run_on: bool = six.bits >> 4 == if between.is_positive() { 0b00 } else { 0b11 };
        let four: u8 = match self.y() {
            7 if self.k || would_run_on => FOUR_ALTERNATE,
            y => FOUR[usize::from(y)],
        };
        let four: SubBlock = SubBlock::printed(four, 4).sent_at(between);
        Some(u16::from(six.bits) | u16::from(four.bits) << 6)
    }

    /// The symbol that is sent as `group` at `disparity`, if there is one.
    pub fn decode(group: u16, disparity: Disparity) -> Option<Self> {
        Self::all().find(|symbol| symbol.encode(disparity) == Some(group))
    }

    /// The symbol that is sent as `group` at either disparity. There is never more than one.
    pub fn decode_either(group: u16) -> Option<Self> {
        Disparity::BOTH
            .into_iter()
            .find_map(|disparity| Self::decode(group, disparity))
    }
}

/// The running disparity after `group`, valid or not.
pub fn disparity_after(group: u16, before: Disparity) -> Disparity {
    SubBlock::split(group)
        .into_iter()
        .fold(before, |running, block| block.leaves().unwrap_or(running))
}
