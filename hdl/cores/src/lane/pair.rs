//! Aurora's unit of transfer, a pair of symbols, and the pairs that have a meaning.

use linkloom_code8b10b::Symbol;
use linkloom_verilog::dialect::*;

/// A symbol is its byte, its K flag, and a flag for a line error. The first symbol lies lowest.
pub const SYMBOL_BITS: usize = 10;
pub const PAIR_BITS: usize = 2 * SYMBOL_BITS;

pub const COMMA: Symbol = Symbol::COMMA;
pub const SKIP: Symbol = Symbol::control(28, 0);
pub const DESKEW: Symbol = Symbol::control(28, 3);
pub const COMPENSATE: Symbol = Symbol::CLOCK_COMPENSATION;
pub const START: [Symbol; 2] = [Symbol::control(28, 2), Symbol::control(27, 7)];
pub const END: [Symbol; 2] = [Symbol::control(29, 7), Symbol::control(30, 7)];
/// Second in a pair it pads a frame; first in a pair it opens a user flow control message.
pub const PAD: Symbol = Symbol::control(28, 4);
pub const NATIVE_FLOW: Symbol = Symbol::control(28, 6);
/// The data symbols that follow a comma, three times, in /SP/, /SPA/ and /V/.
pub const SYNC: Symbol = Symbol::data(10, 2);
pub const ACKNOWLEDGE: Symbol = Symbol::data(12, 1);
pub const VERIFY: Symbol = Symbol::data(8, 7);

const K_FLAG: u32 = 1 << 8;

fn code(symbol: Symbol) -> u32 {
    u32::from(symbol.byte) | if symbol.k { K_FLAG } else { 0 }
}

pub fn symbol(symbol: Symbol) -> Const {
    Const::new(SYMBOL_BITS, code(symbol))
}

pub fn pair([first, second]: [Symbol; 2]) -> Const {
    Const::new(PAIR_BITS, code(first) | code(second) << SYMBOL_BITS)
}

/// Where the parts of one symbol lie.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct SymbolFields {
    pub all: Field,
    pub byte: Field,
    pub k: Field,
    pub error: Field,
}

impl SymbolFields {
    pub fn at(position: usize) -> Self {
        let byte: Field = Field::new(position * SYMBOL_BITS, 8);
        Self {
            all: Field::new(byte.offset(), SYMBOL_BITS),
            byte,
            k: byte.then(1),
            error: byte.then(1).then(1),
        }
    }

    /// Where a field of a pair's two bytes lies, given that it is in this symbol's.
    pub fn within(self, field: Field) -> Field {
        Field::new(self.byte.offset() + field.offset() % 8, field.width())
    }
}

/// `count` runs of `width` bits, side by side.
pub fn side_by_side(count: usize, width: usize) -> Vec<Field> {
    (0..count)
        .map(|index| Field::new(index * width, width))
        .collect()
}

/// A symbol is recognised when `symbol & mask == bits`.
#[derive(Default, LogicInterface)]
struct Pattern {
    mask: Const,
    bits: Const,
}

impl Pattern {
    fn new(mask: u32, symbol: Symbol) -> Self {
        Self {
            mask: Const::new(SYMBOL_BITS, mask),
            bits: Const::new(SYMBOL_BITS, code(symbol) & mask),
        }
    }

    /// Only twelve control symbols exist, so a few bits tell one from the rest.
    fn control(symbol: Symbol) -> Self {
        let others = || Symbol::all().filter(|other| other.k && *other != symbol);
        let telling = (0..=u8::MAX)
            .filter(|mask| others().all(|other| (other.byte ^ symbol.byte) & mask != 0));
        let mask: u8 = telling
            .min_by_key(|mask| mask.count_ones())
            .expect("all eight bits tell");
        Self::new(K_FLAG | u32::from(mask), symbol)
    }
}

/// Says what a received pair is. Combinational. Only `error` looks at the error flags.
#[derive(LogicBlock, Default)]
pub struct PairDecoder {
    about: About,
    pub pair: Wire<In>,
    pub data: Wire<Out>,
    pub error: Signal<Out, Bit>,
    pub is_data: Signal<Out, Bit>,
    /// One byte of data, then /P/.
    pub is_padded: Signal<Out, Bit>,
    /// Two control symbols.
    pub is_control: Signal<Out, Bit>,
    pub is_start: Signal<Out, Bit>,
    pub is_end: Signal<Out, Bit>,
    /// A comma, then data: the first half of /SP/, /SPA/ or /V/.
    pub is_ordered_set: Signal<Out, Bit>,
    pub is_native_flow: Signal<Out, Bit>,
    pub is_user_flow: Signal<Out, Bit>,
    /// A bit for each symbol that is K23.7.
    pub compensation: Wire<Out>,
    /// Either symbol is /A/.
    pub has_deskew: Signal<Out, Bit>,

    first: Wire<Local>,
    second: Wire<Local>,
    second_is_data: Signal<Local, Bit>,

    at: [SymbolFields; 2],
    high_byte: Field,
    comma: Pattern,
    deskew: Pattern,
    compensate: Pattern,
    start: [Pattern; 2],
    end: [Pattern; 2],
    pad: Pattern,
    native_flow: Pattern,
}

impl PairDecoder {
    pub fn new() -> Self {
        let summary: &str =
            "Says what a pair of received symbols is. A symbol is {error, k, byte}.";
        Self {
            about: About::new("pair_decoder", summary),
            pair: Wire::new(PAIR_BITS),
            data: Wire::new(16),
            compensation: Wire::new(2),
            first: Wire::new(SYMBOL_BITS),
            second: Wire::new(SYMBOL_BITS),
            at: [0, 1].map(SymbolFields::at),
            high_byte: Field::new(8, 8),
            comma: Pattern::control(COMMA),
            deskew: Pattern::control(DESKEW),
            compensate: Pattern::control(COMPENSATE),
            start: START.map(Pattern::control),
            end: END.map(Pattern::control),
            pad: Pattern::control(PAD),
            native_flow: Pattern::control(NATIVE_FLOW),
            ..Self::default()
        }
    }

    pub fn many(count: usize) -> Vec<Self> {
        (0..count).map(|_| Self::new()).collect()
    }
}

impl Logic for PairDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.first.next = self.pair.val() >> self.at[0].all.val();
        self.second.next = self.pair.val() >> self.at[1].all.val();
        self.second_is_data.next = !(self.pair.val() >> self.at[1].k.val()).any();

        self.data.next = (self.pair.val() >> self.at[0].byte.val())
            | ((self.pair.val() >> self.at[1].byte.val()) << self.high_byte.val());
        self.error.next = ((self.pair.val() >> self.at[0].error.val())
            | (self.pair.val() >> self.at[1].error.val()))
        .any();
        self.is_data.next =
            !(self.pair.val() >> self.at[0].k.val()).any() && self.second_is_data.val();
        self.is_padded.next = !(self.pair.val() >> self.at[0].k.val()).any()
            && self.second.val() & self.pad.mask.val() == self.pad.bits.val();
        self.is_control.next =
            (self.pair.val() >> self.at[0].k.val()).any() && !self.second_is_data.val();
        self.is_start.next = self.first.val() & self.start[0].mask.val()
            == self.start[0].bits.val()
            && self.second.val() & self.start[1].mask.val() == self.start[1].bits.val();
        self.is_end.next = self.first.val() & self.end[0].mask.val() == self.end[0].bits.val()
            && self.second.val() & self.end[1].mask.val() == self.end[1].bits.val();
        self.is_ordered_set.next = self.first.val() & self.comma.mask.val()
            == self.comma.bits.val()
            && self.second_is_data.val();
        self.is_native_flow.next = self.first.val() & self.native_flow.mask.val()
            == self.native_flow.bits.val()
            && self.second_is_data.val();
        self.is_user_flow.next = self.first.val() & self.pad.mask.val() == self.pad.bits.val()
            && self.second_is_data.val();
        self.compensation.next = self
            .compensation
            .val()
            .replace_bit(
                0,
                self.first.val() & self.compensate.mask.val() == self.compensate.bits.val(),
            )
            .replace_bit(
                1,
                self.second.val() & self.compensate.mask.val() == self.compensate.bits.val(),
            );
        self.has_deskew.next = self.first.val() & self.deskew.mask.val() == self.deskew.bits.val()
            || self.second.val() & self.deskew.mask.val() == self.deskew.bits.val();
    }
}
