//! What every lane sends when the user sends nothing: ordered sets, clock compensation and idles.
//!
//! Ports: `word` is one lane's symbols, the first lowest. `is_idle` says that the channel is up and
//! that the user's pairs may replace them.
//! Timing: both are registers, a cycle behind the inputs.
//! Reset: follows `progress`.

use linkloom_verilog::dialect::*;

use super::bring_up::{PROGRESS_BITS, Reached};
use super::pair::{
    ACKNOWLEDGE, COMMA, COMPENSATE, DESKEW, SKIP, SYMBOL_BITS, SYNC, VERIFY, side_by_side, symbol,
};

#[derive(LogicBlock, Default)]
pub struct Filler {
    about: About,
    pub clock: Signal<In, Clock>,
    pub progress: Wire<In>,
    pub restarting: Signal<In, Bit>,
    pub odd_cycle: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub compensate: Signal<In, Bit>,
    pub deskew: Signal<In, Bit>,
    pub coins: Wire<In>,
    pub word: Wire<Out>,
    pub is_idle: Signal<Out, Bit>,

    /// Changes only between sets, so that a restart never begins with data.
    greeting: DFF<Bit>,
    verify_starts: Signal<Local, Bit>,
    verify_goes_on: DFF<Bit>,
    /// This word opens with the comma of an ordered set.
    opens_set: Signal<Local, Bit>,
    symbols: Vec<Reg>,
    idling: DFF<Bit>,

    at: Reached,
    place: Vec<Field>,
    sets_take_two_words: Flag,
    comma: Const,
    skip: Const,
    deskew_mark: Const,
    compensation: Const,
    sync: Const,
    acknowledge: Const,
    verify: Const,
}

impl Filler {
    pub fn new(bytes: usize) -> Self {
        Self {
            about: About::new(
                "filler",
                "What a lane sends when the user sends nothing: ordered sets, clock compensation and idles.",
            ),
            progress: Wire::new(PROGRESS_BITS),
            coins: Wire::new(bytes),
            word: Wire::new(bytes * SYMBOL_BITS),
            symbols: Reg::many(bytes, SYMBOL_BITS),
            place: side_by_side(bytes, SYMBOL_BITS),
            sets_take_two_words: Flag::new(bytes == 2),
            comma: symbol(COMMA),
            skip: symbol(SKIP),
            deskew_mark: symbol(DESKEW),
            compensation: symbol(COMPENSATE),
            sync: symbol(SYNC),
            acknowledge: symbol(ACKNOWLEDGE),
            verify: symbol(VERIFY),
            ..Self::default()
        }
    }
}

impl Logic for Filler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, greeting, verify_goes_on, idling);
        if self.odd_cycle.val() {
            self.greeting.d.next = !self.progress.val().get_bit(self.at.lanes_up.val());
        }
        self.verify_starts.next = self.tick.val()
            && self.progress.val().get_bit(self.at.bonded.val())
            && !self.progress.val().get_bit(self.at.up.val());
        self.verify_goes_on.d.next = self.sets_take_two_words.val() && self.verify_starts.val();
        self.opens_set.next = !self.sets_take_two_words.val() || !self.odd_cycle.val();

        self.word.next = 0.into();
        for s in 0..self.symbols.len() {
            dff_setup!(self, clock, symbols[s]);
            if self.compensate.val() {
                self.symbols[s].d.next = self.compensation.val();
            } else if self.greeting.q.val()
                || self.verify_starts.val()
                || self.verify_goes_on.q.val()
            {
                if s == 0 && self.opens_set.val() {
                    self.symbols[s].d.next = self.comma.val();
                } else if !self.greeting.q.val() {
                    self.symbols[s].d.next = self.verify.val();
                } else if self.progress.val().get_bit(self.at.aligned.val()) {
                    self.symbols[s].d.next = self.acknowledge.val();
                } else {
                    self.symbols[s].d.next = self.sync.val();
                }
            } else if s == 0 && self.deskew.val() {
                self.symbols[s].d.next = self.deskew_mark.val();
            } else if self.coins.val().get_bit(s) {
                self.symbols[s].d.next = self.comma.val();
            } else {
                self.symbols[s].d.next = self.skip.val();
            }
            self.word.next = self.word.val() | (self.symbols[s].q.val() << self.place[s].val());
        }

        self.idling.d.next = self.progress.val().get_bit(self.at.up.val())
            && !self.restarting.val()
            && !self.compensate.val();
        self.is_idle.next = self.idling.q.val();
    }
}
