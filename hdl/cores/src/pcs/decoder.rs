//! The 8b/10b decoder.
//!
//! Ports: `data` and `k` have a symbol for each code group of `raw`. `error` marks a group that is
//! invalid, whose symbol is then meaningless, or that is of the wrong disparity.
//! Timing: 2 cycles. The first looks at each group alone, and the second follows the disparity.
//! Reset: none. Every unbalanced block sets the running disparity right.

use linkloom_code8b10b::{Disparity, GROUP_BITS, SubBlock};
use linkloom_verilog::dialect::*;

use super::code::{FOUR, SIX, Sent, X, Y, block_bits, byte_fields, flagged, group_fields};
use crate::primitives::Lookup;

/// A block's rules: whether it may follow negative and positive disparity. Unless it may follow
/// both, a third bit says whether it leaves the disparity positive.
const MAY_FOLLOW: Field = Field::new(0, 2);
const LEAVES_POSITIVE: Field = MAY_FOLLOW.then(1);

/// Bits `c`, `d`, `e` and `i`, which are equal only in K28.
const CDEI: Field = Field::new(2, 4);
/// Bits `g`, `h` and `j`, which are equal only in the alternate block for y = 7.
const GHJ: Field = Field::new(7, 3);

/// The rules for every index of `width` bits, whose low bits are a block of `block_width`.
/// `example` gives a valid index, and whether the disparity before it is positive.
fn rules(
    about: About,
    (width, block_width): (usize, usize),
    example: impl Fn(Sent) -> (Word, bool),
) -> Lookup {
    let valid: Vec<(Word, bool)> = Sent::all().map(example).collect();
    let row = |index: u8| -> (Word, Word) {
        let block: SubBlock = SubBlock {
            bits: index & ((1 << block_width) - 1),
            width: block_width as u32,
        };
        let index: Word = Word::new(width, index);
        let entry: [bool; 3] = [
            valid.contains(&(index, false)),
            valid.contains(&(index, true)),
            block.leaves() == Some(Disparity::Positive),
        ];
        (index, Word::from_bits(entry))
    };
    Lookup::new(about, (0..1 << width).map(row))
}

/// Whether this 6-bit block starts K23.7, K27.7, K29.7 or K30.7, if the alternate block follows.
fn may_alternate(six: SubBlock) -> bool {
    Sent::all().any(|sent| sent.symbol.k && !sent.is_k28() && sent.six == six)
}

/// K28, or bits `e`, `i` and `g` equal: the usual block for y = 7 would make a run of five.
fn must_alternate(sent: Sent) -> bool {
    let (ei, g) = (sent.six.bits >> 4, sent.four.bits >> 1 & 1);
    sent.is_k28() || ei == 0b11 * g
}

#[derive(LogicBlock, Default)]
struct SymbolDecoder {
    about: About,
    pub clock: Signal<In, Clock>,
    pub group: Wire<In>,
    /// The disparity before and after the group of the previous cycle.
    pub positive: Signal<In, Bit>,
    pub positive_after: Signal<Out, Bit>,
    pub data: Wire<Out>,
    pub k: Signal<Out, Bit>,
    pub error: Signal<Out, Bit>,

    decode_six: Lookup,
    decode_four: Lookup,
    may_alternate: Lookup,
    six_rules: Lookup,
    four_rules: Lookup,
    inverted_k28: Signal<Local, Bit>,
    is_k28: Signal<Local, Bit>,
    must_alternate: Signal<Local, Bit>,
    is_alternate: Signal<Local, Bit>,
    running: Signal<Local, Bit>,
    violation: Signal<Local, Bit>,
    early_data: Reg,
    early_k: DFF<Bit>,
    rules: Vec<Reg>,
    late_data: Reg,
    late_k: DFF<Bit>,
    late_error: DFF<Bit>,

    six: Field,
    four: Field,
    cdei: Field,
    ghj: Field,
    x: Field,
    y: Field,
    beside_four: [Field; 2],
    may_follow: Field,
    leaves_positive: Field,
}

impl SymbolDecoder {
    fn new() -> Self {
        Self {
            about: About::new(
                "symbol_decoder",
                "Decodes and checks one code group in 2 cycles.",
            ),
            group: Wire::new(GROUP_BITS),
            data: Wire::new(8),
            decode_six: Lookup::new(
                About::new("decode_six", "x, from the 6-bit block."),
                Sent::all().map(|sent| (block_bits(sent.six), sent.x)),
            ),
            decode_four: Lookup::new(
                About::new("decode_four", "y, from {inverted K28, the 4-bit block}."),
                Sent::all().map(|sent| {
                    let inverted_k28: bool = sent.is_k28() && sent.positive[0];
                    (flagged(block_bits(sent.four), [inverted_k28]), sent.y)
                }),
            ),
            may_alternate: Lookup::new(
                About::new(
                    "may_alternate",
                    "Whether a 6-bit block can start Kx.7, K28 aside.",
                ),
                Sent::all().map(|sent| (block_bits(sent.six), may_alternate(sent.six).into())),
            ),
            six_rules: rules(
                About::new(
                    "six_rules",
                    "{leaves positive, may follow positive, may follow negative} for a 6-bit block.",
                ),
                (SIX.width(), SIX.width()),
                |sent| (block_bits(sent.six), sent.positive[0]),
            ),
            four_rules: rules(
                About::new(
                    "four_rules",
                    "{leaves positive, may follow positive, may follow negative} for \
                     {must alternate, may alternate, a 4-bit block}.",
                ),
                (FOUR.width() + 2, FOUR.width()),
                |sent| {
                    let flags: [bool; 2] = [may_alternate(sent.six), must_alternate(sent)];
                    (flagged(block_bits(sent.four), flags), sent.positive[1])
                },
            ),
            early_data: Reg::new(8),
            rules: Reg::many(2, LEAVES_POSITIVE.end()),
            late_data: Reg::new(8),
            six: SIX,
            four: FOUR,
            cdei: CDEI,
            ghj: GHJ,
            x: X,
            y: Y,
            beside_four: [0, 1].map(|n| Field::new(FOUR.width() + n, 1)),
            may_follow: MAY_FOLLOW,
            leaves_positive: LEAVES_POSITIVE,
            ..Self::default()
        }
    }
}

impl Logic for SymbolDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, early_data, early_k, rules[0], rules[1]);
        self.inverted_k28.next = !(self.group.val() >> self.cdei.val()).any();
        self.is_k28.next = self.inverted_k28.val() || (self.group.val() >> self.cdei.val()).all();
        self.must_alternate.next = self.is_k28.val()
            || (self.group.val().get_bit(4) == self.group.val().get_bit(5)
                && self.group.val().get_bit(5) == self.group.val().get_bit(7));
        self.is_alternate.next = (self.group.val() >> self.ghj.val()).all()
            || !(self.group.val() >> self.ghj.val()).any();
        self.decode_six.index.next = self.group.val() >> self.six.val();
        self.six_rules.index.next = self.group.val() >> self.six.val();
        self.may_alternate.index.next = self.group.val() >> self.six.val();
        self.decode_four.index.next = (self.group.val() >> self.four.val())
            | (self.inverted_k28.val() << self.beside_four[0].val());
        self.four_rules.index.next = (self.group.val() >> self.four.val())
            | (self.may_alternate.value.val() << self.beside_four[0].val())
            | (self.must_alternate.val() << self.beside_four[1].val());
        self.early_data.d.next = (self.decode_six.value.val() << self.x.val())
            | (self.decode_four.value.val() << self.y.val());
        self.early_k.d.next =
            self.is_k28.val() || (self.may_alternate.value.val().any() && self.is_alternate.val());
        self.rules[0].d.next = self.six_rules.value.val();
        self.rules[1].d.next = self.four_rules.value.val();

        clock!(self, clock, late_data, late_k, late_error);
        self.running.next = self.positive.val();
        self.violation.next = false;
        for block in 0..self.rules.len() {
            self.violation.next = self.violation.val()
                || !(self.rules[block].q.val() >> self.may_follow.val())
                    .get_bit(self.running.val());
            if !(self.rules[block].q.val() >> self.may_follow.val()).all() {
                self.running.next = (self.rules[block].q.val() >> self.leaves_positive.val()).any();
            }
        }
        self.positive_after.next = self.running.val();
        self.late_data.d.next = self.early_data.q.val();
        self.late_k.d.next = self.early_k.q.val();
        self.late_error.d.next = self.violation.val();
        self.data.next = self.late_data.q.val();
        self.k.next = self.late_k.q.val();
        self.error.next = self.late_error.q.val();
    }
}

#[derive(LogicBlock, Default)]
pub struct Decoder {
    about: About,
    pub clock: Signal<In, Clock>,
    pub raw: Wire<In>,
    pub data: Wire<Out>,
    pub k: Wire<Out>,
    pub error: Wire<Out>,

    symbol: Vec<SymbolDecoder>,
    positive: DFF<Bit>,
    byte: Vec<Field>,
    group: Vec<Field>,
}

impl Decoder {
    pub fn new(bytes: usize) -> Self {
        Self {
            about: About::new(
                "decoder",
                format!(
                    "Decodes and checks {bytes} 8b/10b code groups a cycle. It takes 2 cycles."
                ),
            ),
            raw: Wire::new(GROUP_BITS * bytes),
            data: Wire::new(8 * bytes),
            k: Wire::new(bytes),
            error: Wire::new(bytes),
            symbol: (0..bytes).map(|_| SymbolDecoder::new()).collect(),
            byte: byte_fields(bytes),
            group: group_fields(bytes),
            ..Self::default()
        }
    }
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, positive);
        self.data.next = 0.into();
        for n in 0..self.symbol.len() {
            clock!(self, clock, symbol[n]);
            self.symbol[n].group.next = self.raw.val() >> self.group[n].val();
            if n == 0 {
                self.symbol[n].positive.next = self.positive.q.val();
            } else {
                self.symbol[n].positive.next = self.symbol[n - 1].positive_after.val();
            }
            self.positive.d.next = self.symbol[n].positive_after.val();
            self.data.next = self.data.val() | (self.symbol[n].data.val() << self.byte[n].val());
            self.k.next = self.k.val().replace_bit(n, self.symbol[n].k.val());
            self.error.next = self.error.val().replace_bit(n, self.symbol[n].error.val());
        }
    }
}
