//! A test frame: a header of 8 bytes, then a payload that follows from it.
//!
//! Each 16 bits of payload are the bytes left in the frame from there on, XOR the header's other
//! three pairs of bytes. So a payload also vouches for its header, and no width shows in a frame.

use linkloom_registers::descriptor::{LENGTH, SHORTEST_FRAME};
use linkloom_verilog::dialect::*;

use crate::lane::pair::side_by_side;
use crate::takeover::PAIR_BITS;

pub const LENGTH_BITS: usize = LENGTH.width;
pub const TIME_BITS: usize = 32;

/// The header's second pair of bytes. The first is the length, and the last two the time stamp.
#[derive(Clone, Copy, LogicInterface)]
pub struct Tag {
    /// Counts the frames from this sender to this destination.
    pub sequence: Field,
    pub asks_echo: Field,
    /// The stamp is that of the frame which asked.
    pub is_echo: Field,
    /// The stamp is in the time that all nodes share.
    pub is_shared: Field,
}

impl Default for Tag {
    fn default() -> Self {
        let sequence: Field = Field::new(0, PAIR_BITS - 3);
        Self {
            sequence,
            asks_echo: sequence.then(1),
            is_echo: sequence.then(1).then(1),
            is_shared: sequence.then(2).then(1),
        }
    }
}

/// The words that hold some of the header.
pub fn header_words(bytes: usize) -> usize {
    SHORTEST_FRAME.div_ceil(bytes)
}

/// What a word of a frame must be, if it is all payload. Combinational.
#[derive(LogicBlock, Default)]
pub struct Filling {
    about: About,
    /// Bytes from this word's first to the frame's end.
    pub left: Wire<In>,
    pub tag: Wire<In>,
    pub stamp: Wire<In>,
    pub data: Wire<Out>,
    pub keep: Wire<Out>,
    pub is_last: Signal<Out, Bit>,

    key: Wire<Local>,
    is_near_end: Signal<Local, Bit>,
    pair: Vec<Field>,
    half: Vec<Field>,
    near: Field,
    far: Field,
    bytes: Int,
}

impl Filling {
    pub fn new(bytes: usize) -> Self {
        let near: Field = Field::new(0, crate::primitives::value_bits(bytes));
        Self {
            about: About::new("filling", "A word of a test frame's payload."),
            left: Wire::new(LENGTH_BITS),
            tag: Wire::new(PAIR_BITS),
            stamp: Wire::new(TIME_BITS),
            data: Wire::new(8 * bytes),
            keep: Wire::new(bytes),
            key: Wire::new(PAIR_BITS),
            pair: side_by_side(bytes / 2, PAIR_BITS),
            half: side_by_side(2, PAIR_BITS),
            near,
            far: near.then(LENGTH_BITS - near.width()),
            bytes: Int(bytes),
            ..Self::default()
        }
    }
}

impl Logic for Filling {
    #[hdl_gen]
    fn update(&mut self) {
        self.key.next = self.tag.val()
            ^ (self.stamp.val() >> self.half[0].val())
            ^ (self.stamp.val() >> self.half[1].val());
        self.data.next = 0.into();
        for p in 0..self.pair.len() {
            self.data.next = self.data.val()
                | (((self.left.val() - p - p) ^ self.key.val()) << self.pair[p].val());
        }
        // Comparing only the low bits keeps these out of carry chains.
        self.is_near_end.next = !(self.left.val() >> self.far.val()).any();
        self.is_last.next =
            self.is_near_end.val() && self.left.val() >> self.near.val() <= self.bytes.val();
        for b in 0..self.keep.width() {
            self.keep.next = self.keep.val().replace_bit(
                b,
                b == 0 || !self.is_near_end.val() || self.left.val() >> self.near.val() > b,
            );
        }
    }
}
