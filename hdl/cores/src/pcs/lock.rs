//! Decides whether the symbol boundary can be trusted.
//!
//! Ports: `data`, `k` and `error` come from the decoder. `locked` rises after 4 words with a comma
//! and no error among or between them. Then each word with an error is a strike, 4 clean words in
//! a row take one back, and the fourth strike or `lost` lowers `locked`.
//! Timing: `locked` follows a word by 2 cycles.
//! Reset: `lost`.

use linkloom_code8b10b::Symbol;
use linkloom_verilog::dialect::*;

use super::code::byte_fields;

#[derive(LogicBlock, Default)]
pub struct Lock {
    about: About,
    pub clock: Signal<In, Clock>,
    pub lost: Signal<In, Bit>,
    pub data: Wire<In>,
    pub k: Wire<In>,
    pub error: Wire<In>,
    pub locked: Signal<Out, Bit>,

    has_comma: Signal<Local, Bit>,
    saw_comma: DFF<Bit>,
    saw_error: DFF<Bit>,
    is_locked: DFF<Bit>,
    /// Commas while hunting, and strikes while locked.
    tally: Reg,
    clean_words: Reg,

    byte: Vec<Field>,
    comma: Const,
}

impl Lock {
    pub fn new(bytes: usize) -> Self {
        Self {
            about: About::new(
                "lock",
                "Locks after 4 clean commas, and lets go when errors come thickly.",
            ),
            data: Wire::new(8 * bytes),
            k: Wire::new(bytes),
            error: Wire::new(bytes),
            tally: Reg::new(2),
            clean_words: Reg::new(2),
            byte: byte_fields(bytes),
            comma: Const::new(8, Symbol::COMMA.byte),
            ..Self::default()
        }
    }
}

impl Logic for Lock {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            saw_comma,
            saw_error,
            is_locked,
            tally,
            clean_words
        );
        self.has_comma.next = false;
        for n in 0..self.byte.len() {
            self.has_comma.next = self.has_comma.val()
                || (self.k.val().get_bit(n)
                    && (self.data.val() >> self.byte[n].val()) == self.comma.val());
        }
        self.saw_comma.d.next = self.has_comma.val();
        self.saw_error.d.next = self.error.val().any();

        self.clean_words.d.next = self.clean_words.q.val() + 1;
        if self.saw_error.q.val() {
            self.clean_words.d.next = 0.into();
        }
        if self.is_locked.q.val() {
            if self.saw_error.q.val() {
                self.tally.d.next = self.tally.q.val() + 1;
                self.is_locked.d.next = !self.tally.q.val().all();
            } else if self.clean_words.q.val().all() && self.tally.q.val().any() {
                self.tally.d.next = self.tally.q.val() - 1;
            }
        } else if self.saw_error.q.val() {
            self.tally.d.next = 0.into();
        } else if self.saw_comma.q.val() {
            self.tally.d.next = self.tally.q.val() + 1;
            self.is_locked.d.next = self.tally.q.val().all();
        }
        if self.lost.val() {
            self.tally.d.next = 0.into();
            self.is_locked.d.next = false;
        }
        self.locked.next = self.is_locked.q.val();
    }
}
