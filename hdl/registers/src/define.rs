//! What a register, a field and a block are, and the macro that declares them.

/// Of a byte address.
pub const ADDRESS_BITS: usize = 16;
pub const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    ReadWrite,
    /// As `ReadWrite`, but only configuring the FPGA clears it.
    Kept,
    /// Acts when written, and reads as zero.
    Write,
    /// 64 bits in two words, from zero at reset. Reading the low word holds the high one.
    Counter,
}

impl Access {
    pub const fn is_stored(self) -> bool {
        matches!(self, Access::ReadWrite | Access::Kept)
    }

    pub const fn is_writable(self) -> bool {
        self.is_stored() || matches!(self, Access::Write)
    }
}

/// Who may use a block. Mail can arrive twice, so only blocks that don't mind are open to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Anyone,
    Processor,
}

/// A field of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// In capitals, as are the names of registers and blocks.
    pub name: &'static str,
    pub meaning: &'static str,
    pub offset: usize,
    pub width: usize,
    /// The names of its values from 0, if they have names.
    pub values: &'static [&'static str],
}

impl Bits {
    pub const fn mask(self) -> u32 {
        (u32::MAX >> (32 - self.width)) << self.offset
    }

    pub const fn get(self, word: u32) -> u32 {
        (word & self.mask()) >> self.offset
    }

    pub const fn put(self, value: u32) -> u32 {
        (value << self.offset) & self.mask()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub name: &'static str,
    pub meaning: &'static str,
    pub access: Access,
    /// From the start of its block.
    pub offset: u32,
    /// With none, the register is one number.
    pub fields: &'static [Bits],
    pub block_base: u32,
    pub block_stride: u32,
}

impl Register {
    /// Its address in that instance of its block.
    pub const fn address(self, instance: usize) -> u32 {
        self.block_base + instance as u32 * self.block_stride + self.offset
    }

    /// Its position among its block's words.
    pub const fn word(self) -> usize {
        (self.offset / WORD_BYTES) as usize
    }

    /// The bits that mean something.
    pub fn mask(self) -> u32 {
        let masks = self.fields.iter().map(|field| field.mask());
        masks.reduce(|all, mask| all | mask).unwrap_or(u32::MAX)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    pub name: &'static str,
    pub meaning: &'static str,
    /// A multiple of `stride`.
    pub base: u32,
    /// From one instance to the next: a power of two.
    pub stride: u32,
    pub reach: Reach,
    pub registers: &'static [Register],
}

impl Block {
    /// Whether its instances are numbered, even in a design that has only one.
    pub fn is_repeated(&self) -> bool {
        (crate::LARGEST_MAP.iter()).any(|it| it.block == self && it.count > 1)
    }

    pub const fn times(&'static self, count: usize) -> Placed {
        Placed { block: self, count }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    pub block: &'static Block,
    pub count: usize,
}

/// The blocks that one design has, by address.
pub type Map = Vec<Placed>;

/// Declares `BLOCK`, and a constant for each register and field. Their doc comments are also their
/// text in the generated header and map.
macro_rules! block {
    (
        $(#[doc = $about:literal])+
        $block:ident at $base:literal, every $stride:literal, for $reach:ident;
        $(
            $(#[doc = $meaning:literal])+
            $offset:literal $access:ident $register:ident {$(
                $(#[doc = $field_meaning:literal])+
                $field:ident: $low:literal .. $end:literal $(= $values:expr)?,
            )*}
        )*
    ) => {
        $(#[doc = $about])+
        pub const BLOCK: $crate::Block = $crate::Block {
            name: stringify!($block),
            meaning: concat!($($about),+).trim_ascii(),
            base: $base,
            stride: $stride,
            reach: $crate::Reach::$reach,
            registers: &[$($register),*],
        };
        $(
            $(#[doc = $meaning])+
            pub const $register: $crate::Register = $crate::Register {
                name: stringify!($register),
                meaning: concat!($($meaning),+).trim_ascii(),
                access: $crate::Access::$access,
                offset: $offset,
                fields: &[$($field),*],
                block_base: $base,
                block_stride: $stride,
            };
            $(
                $(#[doc = $field_meaning])+
                pub const $field: $crate::Bits = $crate::Bits {
                    name: stringify!($field),
                    meaning: concat!($($field_meaning),+).trim_ascii(),
                    offset: $low,
                    width: $end - $low,
                    values: block!(@values $($values)?),
                };
            )*
        )*
    };
    (@values) => { &[] };
    (@values $values:expr) => { &$values };
}
