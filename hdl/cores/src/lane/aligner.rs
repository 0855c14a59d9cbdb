//! Moves word boundaries so that the comma of /SP/ comes first, whichever byte it arrives in.
//!
//! Ports: `word` holds the symbols, the first lowest. The boundary follows the line while `locked`
//! is low.
//! Timing: 1 cycle, and up to a word more for symbols that wait for the rest of theirs.
//! Reset: none needed.

use linkloom_verilog::dialect::*;

use super::pair::{SYMBOL_BITS, SymbolFields, side_by_side};
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Aligner {
    about: About,
    pub clock: Signal<In, Clock>,
    pub locked: Signal<In, Bit>,
    pub rx_data: Wire<In>,
    pub rx_k: Wire<In>,
    pub rx_error: Wire<In>,
    pub word: Wire<Out>,

    arriving: Wire<Local>,
    /// The last word but its first symbol, then the arriving word.
    window: Wire<Local>,
    earlier: Reg,
    comma_byte: Reg,
    aligned: Reg,

    byte: Vec<Field>,
    symbol: Vec<SymbolFields>,
    all_but_first: Field,
    after_earlier: Field,
    /// Where the word lies in `window`, for each place of the comma.
    placement: Vec<Field>,
}

impl Aligner {
    pub fn new(bytes: usize) -> Self {
        let (width, kept) = (bytes * SYMBOL_BITS, (bytes - 1) * SYMBOL_BITS);
        Self {
            about: About::new(
                "aligner",
                "Moves word boundaries so that the comma of /SP/ comes first. A symbol of `word` is {error, k, byte}.",
            ),
            rx_data: Wire::new(8 * bytes),
            rx_k: Wire::new(bytes),
            rx_error: Wire::new(bytes),
            word: Wire::new(width),
            arriving: Wire::new(width),
            window: Wire::new(kept + width),
            earlier: Reg::new(kept),
            comma_byte: Reg::new(index_bits(bytes)),
            aligned: Reg::new(width),
            byte: side_by_side(bytes, 8),
            symbol: (0..bytes).map(SymbolFields::at).collect(),
            all_but_first: Field::new(SYMBOL_BITS, kept),
            after_earlier: Field::new(kept, width),
            placement: (0..bytes)
                .map(|comma| Field::new((comma + bytes - 1) % bytes * SYMBOL_BITS, width))
                .collect(),
            ..Self::default()
        }
    }
}

impl Logic for Aligner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, earlier, comma_byte, aligned);
        self.arriving.next = 0.into();
        for b in 0..self.byte.len() {
            self.arriving.next = self.arriving.val()
                | ((self.rx_data.val() >> self.byte[b].val()) << self.symbol[b].byte.val())
                | (self.rx_k.val().get_bit(b) << self.symbol[b].k.val())
                | (self.rx_error.val().get_bit(b) << self.symbol[b].error.val());
        }
        self.earlier.d.next = self.arriving.val() >> self.all_but_first.val();
        self.window.next = self.earlier.q.val() | (self.arriving.val() << self.after_earlier.val());
        for b in 0..self.byte.len() {
            // In /SP/ and /SPA/, a control symbol among data is the comma.
            if !self.locked.val() && self.rx_k.val() == 1 << b {
                self.comma_byte.d.next = b.into();
            }
            if b == 0 || self.comma_byte.q.val() == b {
                self.aligned.d.next = self.window.val() >> self.placement[b].val();
            }
        }
        self.word.next = self.aligned.q.val();
    }
}
