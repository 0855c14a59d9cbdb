//! Shifts raw words so that code groups start at multiples of 10 bits.
//!
//! Ports: while `hunt` is high, each comma in `raw` sets the boundary. The comma stays in whichever
//! symbol of `aligned` it falls in. `invert` inverts every bit.
//! Timing: 3 cycles. A comma moves the boundary for the words that follow it by 2 cycles or more.
//! Reset: none.

use linkloom_code8b10b::{COMMA_BITS, COMMAS, GROUP_BITS};
use linkloom_verilog::dialect::*;

use super::code::group_fields;
use crate::primitives::index_bits;

/// The low bits of the boundary, which the second of the two shifts takes.
const FINE: Field = Field::new(0, 2);

#[derive(LogicBlock, Default)]
pub struct Aligner {
    about: About,
    pub clock: Signal<In, Clock>,
    pub raw: Wire<In>,
    pub hunt: Signal<In, Bit>,
    pub invert: Signal<In, Bit>,
    pub aligned: Wire<Out>,

    /// The latest word, above the last 9 bits of the one before.
    window: Reg,
    comma_at: Wire<Local>,
    comma_offsets: Wire<Local>,
    /// A bit for each offset within a symbol at which a comma started.
    found: Reg,
    found_offset: Wire<Local>,
    boundary: Reg,
    roughly: Wire<Local>,
    nearly: Reg,
    exactly: Reg,

    latest: Field,
    leftover: Field,
    span: Vec<Field>,
    group: Vec<Field>,
    rough: [Field; 3],
    fine: Field,
    word: Field,
    comma: [Const; 2],
    offsets_with_bit: Vec<Const>,
}

impl Aligner {
    pub fn new(bytes: usize) -> Self {
        let (width, overlap) = (GROUP_BITS * bytes, GROUP_BITS - 1);
        let rough_width: usize = width + 3;
        Self {
            about: About::new(
                "aligner",
                "Shifts raw words to the symbol boundary, which commas set while `hunt` is high.",
            ),
            raw: Wire::new(width),
            aligned: Wire::new(width),
            window: Reg::new(width + overlap),
            comma_at: Wire::new(width),
            comma_offsets: Wire::new(GROUP_BITS),
            found: Reg::new(GROUP_BITS),
            found_offset: Wire::new(index_bits(GROUP_BITS)),
            boundary: Reg::new(index_bits(GROUP_BITS)),
            roughly: Wire::new(rough_width),
            nearly: Reg::new(rough_width),
            exactly: Reg::new(width),
            latest: Field::new(overlap, width),
            leftover: Field::new(width, overlap),
            span: (0..width).map(|bit| Field::new(bit, COMMA_BITS)).collect(),
            group: group_fields(bytes),
            rough: [
                Field::new(0, rough_width),
                Field::new(4, rough_width),
                Field::new(8, width + 1),
            ],
            fine: FINE,
            word: Field::new(0, width),
            comma: COMMAS.map(|comma| Const::new(COMMA_BITS, comma)),
            offsets_with_bit: (0..index_bits(GROUP_BITS))
                .map(|bit| Word::from_bits((0..GROUP_BITS).map(|n| n >> bit & 1 == 1)).into())
                .collect(),
            ..Self::default()
        }
    }
}

impl Logic for Aligner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, window, found, boundary, nearly, exactly);
        self.window.d.next =
            (self.raw.val() << self.latest.val()) | (self.window.q.val() >> self.leftover.val());

        for bit in 0..self.span.len() {
            self.comma_at.next = self.comma_at.val().replace_bit(
                bit,
                (self.window.q.val() >> self.span[bit].val()) == self.comma[0].val()
                    || (self.window.q.val() >> self.span[bit].val()) == self.comma[1].val(),
            );
        }
        self.comma_offsets.next = 0.into();
        for n in 0..self.group.len() {
            self.comma_offsets.next =
                self.comma_offsets.val() | (self.comma_at.val() >> self.group[n].val());
        }
        self.found.d.next = self.comma_offsets.val();

        // Two offsets at once give a wrong boundary, which the next comma mends.
        for bit in 0..self.offsets_with_bit.len() {
            self.found_offset.next = self.found_offset.val().replace_bit(
                bit,
                (self.found.q.val() & self.offsets_with_bit[bit].val()).any(),
            );
        }
        if self.hunt.val() && self.found.q.val().any() {
            self.boundary.d.next = self.found_offset.val();
        }

        if self.boundary.q.val().get_bit(3) {
            self.roughly.next = self.window.q.val() >> self.rough[2].val();
        } else if self.boundary.q.val().get_bit(2) {
            self.roughly.next = self.window.q.val() >> self.rough[1].val();
        } else {
            self.roughly.next = self.window.q.val() >> self.rough[0].val();
        }
        self.nearly.d.next = self.roughly.val();
        if self.invert.val() {
            self.nearly.d.next = !self.roughly.val();
        }
        self.exactly.d.next =
            (self.nearly.q.val() >> (self.boundary.q.val() >> self.fine.val())) >> self.word.val();
        self.aligned.next = self.exactly.q.val();
    }
}
