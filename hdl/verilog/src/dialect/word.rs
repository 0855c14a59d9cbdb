//! An unsigned value whose width is chosen at run time.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use ethnum::U256;
use rust_hdl::prelude::{Bits, VerilogLiteral};

use super::Field;

/// The widest signal, in bits.
pub const MAX_WIDTH: usize = 256;

/// The value on a [`Wire`](super::Wire).
///
/// - `+`, `-`, `&`, `|` and `^` give the width of the wider operand, and wrap there. An integer
///   has no width of its own, and a `bool` has one bit.
/// - `!`, `<<` and `>>` keep the width.
/// - Comparisons are between numbers, whatever the widths.
/// - `word >> field` takes a [`Field`] out of a word, and `value << field` puts one in its place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    value: U256,
    width: usize,
}

impl Word {
    /// The low `width` bits of `value`.
    pub fn new(width: usize, value: impl Into<Word>) -> Self {
        Self::wrapping(width, value.into().value)
    }

    /// `width` ones.
    pub fn ones(width: usize) -> Self {
        Self::wrapping(width, U256::MAX)
    }

    /// A word with these bits, bit 0 first.
    pub fn from_bits(bits: impl IntoIterator<Item = bool>) -> Self {
        bits.into_iter().fold(Self::default(), |word, bit| {
            Self::wrapping(word.width + 1, word.value | U256::from(bit) << word.width)
        })
    }

    fn wrapping(width: usize, value: U256) -> Self {
        assert!(
            width <= MAX_WIDTH,
            "a signal has at most {MAX_WIDTH} bits, not {width}"
        );
        let mask: U256 = if width == 0 {
            U256::ZERO
        } else {
            U256::MAX >> (MAX_WIDTH - width)
        };
        Self {
            value: value & mask,
            width,
        }
    }

    pub fn width(self) -> usize {
        self.width
    }

    /// The low 128 bits, for use outside circuits.
    pub fn to_u128(self) -> u128 {
        self.value.as_u128()
    }

    pub fn count_ones(self) -> usize {
        self.value.count_ones() as usize
    }

    /// Bits past the width read as zero.
    pub fn get_bit(self, index: impl Into<Word>) -> bool {
        (self >> index.into()).value & 1 == 1
    }

    pub fn get_bits<const N: usize>(self, offset: impl Into<Word>) -> Bits<N> {
        let shifted: Word = self >> offset.into();
        (0..N).fold(Bits::default(), |bits, i| {
            bits.replace_bit(i, shifted.get_bit(i))
        })
    }

    /// An index past the width changes nothing.
    pub fn replace_bit(self, index: impl Into<Word>, bit: bool) -> Self {
        let place: Word = Self::new(self.width, 1) << index.into();
        if bit { self | place } else { self & !place }
    }

    pub fn any(self) -> bool {
        self.value != 0
    }

    pub fn all(self) -> bool {
        self == Self::ones(self.width)
    }

    /// The parity of all bits.
    pub fn xor(self) -> bool {
        self.count_ones() % 2 == 1
    }

    pub(crate) fn wrapping_mul(self, other: Word) -> Self {
        Self::wrapping(self.width, self.value.wrapping_mul(other.value))
    }

    /// Tells words apart by width as well as by value, which `==` does not.
    pub(crate) fn identity(self) -> (U256, usize) {
        (self.value, self.width)
    }

    pub(crate) fn from_identity((value, width): (U256, usize)) -> Self {
        Self::wrapping(width, value)
    }

    /// Reads a literal of rust-hdl's syntax tree, which shows its value only as text. A negative
    /// or over-wide one gives `None`.
    pub(crate) fn from_literal(literal: &VerilogLiteral) -> Option<Self> {
        let text: String = format!("{literal:x}");
        let (width, digits) = text.split_once("'h")?;
        let width: usize = width.parse().ok().filter(|&width| width <= MAX_WIDTH)?;
        Some(Self::wrapping(
            width,
            U256::from_str_radix(digits, 16).ok()?,
        ))
    }

    pub(crate) fn to_literal(self) -> VerilogLiteral {
        match u128::try_from(self.value) {
            Ok(small) => small.into(),
            Err(_) => self.get_bits::<MAX_WIDTH>(0).into(),
        }
    }

    fn shifted(self, places: Word, shift: fn(U256, usize) -> U256) -> Self {
        let moved: bool = places < MAX_WIDTH;
        let value: U256 = if moved {
            shift(self.value, places.value.as_usize())
        } else {
            U256::ZERO
        };
        Self::wrapping(self.width, value)
    }
}

macro_rules! from_integer {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Word {
            fn from(value: $integer) -> Self {
                Self { value: U256::try_from(value).expect("words are unsigned"), width: 0 }
            }
        }
    )+};
}
from_integer!(u8, u16, u32, u64, u128, usize, i32);

impl From<bool> for Word {
    fn from(bit: bool) -> Self {
        Self {
            value: bit.into(),
            width: 1,
        }
    }
}

impl<const N: usize> From<Bits<N>> for Word {
    fn from(bits: Bits<N>) -> Self {
        Self::from_bits((0..N).map(|i| bits.get_bit(i)))
    }
}

macro_rules! wrapping_operator {
    ($($operator:ident $method:ident $function:path),+) => {$(
        impl<T: Into<Word>> $operator<T> for Word {
            type Output = Word;
            fn $method(self, other: T) -> Word {
                let other: Word = other.into();
                Word::wrapping(self.width.max(other.width), $function(self.value, other.value))
            }
        }
    )+};
}
wrapping_operator!(
    Add add U256::wrapping_add,
    Sub sub U256::wrapping_sub,
    BitAnd bitand BitAnd::bitand,
    BitOr bitor BitOr::bitor,
    BitXor bitxor BitXor::bitxor
);

impl Not for Word {
    type Output = Word;
    fn not(self) -> Word {
        Word::wrapping(self.width, !self.value)
    }
}

impl<T: Into<Word>> Shl<T> for Word {
    type Output = Word;
    fn shl(self, places: T) -> Word {
        self.shifted(places.into(), Shl::shl)
    }
}

impl<T: Into<Word>> Shr<T> for Word {
    type Output = Word;
    fn shr(self, places: T) -> Word {
        self.shifted(places.into(), Shr::shr)
    }
}

impl Shl<Field> for Word {
    type Output = Word;
    fn shl(self, field: Field) -> Word {
        Word::new(field.end(), self) << field.offset()
    }
}

impl Shl<Field> for bool {
    type Output = Word;
    fn shl(self, field: Field) -> Word {
        Word::from(self) << field
    }
}

impl Shr<Field> for Word {
    type Output = Word;
    fn shr(self, field: Field) -> Word {
        Word::new(field.width(), self >> field.offset())
    }
}

impl<T: Into<Word> + Copy> PartialEq<T> for Word {
    fn eq(&self, other: &T) -> bool {
        self.value == (*other).into().value
    }
}

impl<T: Into<Word> + Copy> PartialOrd<T> for Word {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        self.value.partial_cmp(&(*other).into().value)
    }
}

impl std::fmt::LowerHex for Word {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::LowerHex::fmt(&self.value, formatter)
    }
}
