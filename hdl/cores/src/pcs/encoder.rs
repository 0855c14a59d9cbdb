//! The 8b/10b encoder.
//!
//! Ports: `raw` has a code group for each byte of `data`, which is a control symbol where `k` is
//! set. A control symbol that does not exist gives a meaningless group.
//! Timing: 2 cycles. The first follows the running disparity and the second looks up the blocks,
//! so that no table has more than 6 inputs.
//! Reset: the next word starts at negative disparity.

use linkloom_code8b10b::{Disparity, GROUP_BITS, Symbol};
use linkloom_verilog::dialect::*;

use super::code::{FOUR, SIX, Sent, X, Y, block_bits, byte_fields, flagged, group_fields};
use crate::primitives::Lookup;

/// A table with a row for each symbol and disparity that `row` answers for.
fn table(name: &'static str, summary: &str, row: fn(Sent) -> Option<(Word, Word)>) -> Lookup {
    Lookup::new(About::new(name, summary), Sent::all().filter_map(row))
}

#[derive(LogicBlock, Default)]
struct SymbolEncoder {
    about: About,
    pub clock: Signal<In, Clock>,
    pub data: Wire<In>,
    pub k: Signal<In, Bit>,
    pub positive: Signal<In, Bit>,
    pub positive_after: Signal<Out, Bit>,
    pub group: Wire<Out>,

    six_flips: Lookup,
    four_flips: Lookup,
    alternates: Lookup,
    symbol: Reg,
    was_positive: DFF<Bit>,
    flipped: DFF<Bit>,
    /// With `flipped`, a control symbol. Without, data whose y = 7 takes the alternate block.
    special: DFF<Bit>,
    /// Data with x = 28 bypasses the table, which spares the table an input for K28.
    is_d28: DFF<Bit>,
    encode_six: Lookup,
    encode_four: Lookup,
    six: Reg,
    four: Reg,

    x: Field,
    y: Field,
    beside_x: Field,
    beside_y: [Field; 3],
    six_place: Field,
    four_place: Field,
    d28_block: Const,
}

impl SymbolEncoder {
    fn new() -> Self {
        let d28_block: Word = block_bits(Sent::new(Symbol::data(28, 0), Disparity::Negative).six);
        Self {
            about: About::new("symbol_encoder", "Encodes one symbol in 2 cycles."),
            data: Wire::new(8),
            group: Wire::new(GROUP_BITS),
            six_flips: table(
                "six_flips",
                "Whether the 6-bit block for {k, x} flips the disparity.",
                |sent| Some((flagged(sent.x, [sent.symbol.k]), sent.six_flips().into())),
            ),
            four_flips: table(
                "four_flips",
                "Whether the 4-bit block for y flips the disparity.",
                |sent| Some((sent.y, (sent.positive[1] != sent.positive[2]).into())),
            ),
            alternates: table(
                "alternates",
                "Whether data with {positive, x} needs the alternate block for y = 7.",
                |sent| {
                    let index: Word = flagged(sent.x, [sent.positive[0]]);
                    (!sent.symbol.k).then(|| (index, sent.alternates().into()))
                },
            ),
            symbol: Reg::new(8),
            encode_six: table(
                "encode_six",
                "The 6-bit block for {positive, x}, with K28 for x = 28.",
                |sent| {
                    let index: Word = flagged(sent.x, [sent.positive[0]]);
                    (sent.symbol.k || sent.x != 28).then(|| (index, block_bits(sent.six)))
                },
            ),
            encode_four: table(
                "encode_four",
                "The 4-bit block for {special, flipped, positive, y}.",
                |sent| {
                    let flags: [bool; 3] = [sent.positive[0], sent.six_flips(), sent.alternates()];
                    Some((flagged(sent.y, flags), block_bits(sent.four)))
                },
            ),
            six: Reg::starting_at(d28_block),
            four: Reg::new(FOUR.width()),
            x: X,
            y: Y,
            beside_x: X.then(1),
            beside_y: [0, 1, 2].map(|n| Field::new(Y.width() + n, 1)),
            six_place: SIX,
            four_place: FOUR,
            d28_block: d28_block.into(),
            ..Self::default()
        }
    }
}

impl Logic for SymbolEncoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, symbol, was_positive, flipped, special, is_d28);
        self.six_flips.index.next =
            (self.data.val() >> self.x.val()) | (self.k.val() << self.beside_x.val());
        self.four_flips.index.next = self.data.val() >> self.y.val();
        self.alternates.index.next =
            (self.data.val() >> self.x.val()) | (self.positive.val() << self.beside_x.val());
        self.positive_after.next = self.positive.val()
            ^ self.six_flips.value.val().any()
            ^ self.four_flips.value.val().any();
        self.symbol.d.next = self.data.val();
        self.was_positive.d.next = self.positive.val();
        self.flipped.d.next = self.six_flips.value.val().any();
        self.is_d28.d.next = !self.k.val() && (self.data.val() >> self.x.val()) == 28;
        self.special.d.next = self.alternates.value.val().any();
        if self.k.val() {
            self.special.d.next = true;
        }

        clock!(self, clock, six, four);
        self.encode_six.index.next = (self.symbol.q.val() >> self.x.val())
            | (self.was_positive.q.val() << self.beside_x.val());
        self.encode_four.index.next = (self.symbol.q.val() >> self.y.val())
            | (self.was_positive.q.val() << self.beside_y[0].val())
            | (self.flipped.q.val() << self.beside_y[1].val())
            | (self.special.q.val() << self.beside_y[2].val());
        self.six.d.next = self.encode_six.value.val();
        if self.is_d28.q.val() {
            self.six.d.next = self.d28_block.val();
        }
        self.four.d.next = self.encode_four.value.val();
        self.group.next = (self.six.q.val() << self.six_place.val())
            | (self.four.q.val() << self.four_place.val());
    }
}

#[derive(LogicBlock, Default)]
pub struct Encoder {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub data: Wire<In>,
    pub k: Wire<In>,
    pub raw: Wire<Out>,

    symbol: Vec<SymbolEncoder>,
    positive: DFF<Bit>,
    byte: Vec<Field>,
    group: Vec<Field>,
}

impl Encoder {
    pub fn new(bytes: usize) -> Self {
        Self {
            about: About::new(
                "encoder",
                format!("Encodes {bytes} symbols a cycle in 8b/10b. It takes 2 cycles."),
            ),
            data: Wire::new(8 * bytes),
            k: Wire::new(bytes),
            raw: Wire::new(GROUP_BITS * bytes),
            symbol: (0..bytes).map(|_| SymbolEncoder::new()).collect(),
            byte: byte_fields(bytes),
            group: group_fields(bytes),
            ..Self::default()
        }
    }
}

impl Logic for Encoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, positive);
        self.symbol[0].positive.next = self.positive.q.val();
        for n in 1..self.symbol.len() {
            self.symbol[n].positive.next = self.symbol[n - 1].positive_after.val();
        }
        self.raw.next = 0.into();
        for n in 0..self.symbol.len() {
            clock!(self, clock, symbol[n]);
            self.symbol[n].data.next = self.data.val() >> self.byte[n].val();
            self.symbol[n].k.next = self.k.val().get_bit(n);
            self.raw.next = self.raw.val() | (self.symbol[n].group.val() << self.group[n].val());
            self.positive.d.next = self.symbol[n].positive_after.val();
        }
        if self.rst.val() {
            self.positive.d.next = false;
        }
    }
}
