//! Lines up bonded lanes on /A/, and keeps them lined up through clock compensation.
//!
//! Each lane's transceiver lengthens and shortens /CC/ runs on its own. So each lane's FIFO takes
//! only the first word of a run, and those words must then come out together.
//!
//! A flipped bit may show only at its lane's next control symbol, which can be a word later than
//! the /ECP/ on another lane. So an error marks every lane of its word and of the word before.
//!
//! Ports: `lined_up` has the lanes' words of one cycle, or idles while it waits for the slowest.
//! `deskewed` rises once /A/ has come out of all lanes together four times. `failed` says that the
//! lanes have slipped or may have, as after any error in a /CC/ run; until the restart that this
//! asks for, every symbol is marked as an error.
//! Timing: 4 cycles after the slowest lane.
//! Reset: by `progress`.

use linkloom_verilog::dialect::*;

use super::bring_up::{PROGRESS_BITS, Reached};
use super::pair::{PAIR_BITS, PairDecoder, SKIP, SYMBOL_BITS, SymbolFields, side_by_side, symbol};
use crate::primitives::Fifo;

/// Words in each FIFO. A few are always on their way through; the rest take up skew.
const DEPTH: usize = 16;

/// One lane's share: finds /A/ and /CC/, and holds words until the other lanes have theirs.
#[derive(LogicBlock, Default)]
pub struct SkewBuffer {
    about: About,
    pub clock: Signal<In, Clock>,
    /// Empties the buffer, which then starts at the next /A/.
    pub flush: Signal<In, Bit>,
    pub word: Wire<In>,
    pub take: Signal<In, Bit>,
    pub has_word: Signal<Out, Bit>,
    pub oldest: Wire<Out>,
    pub oldest_is_damaged: Signal<Out, Bit>,
    pub oldest_is_deskew: Signal<Out, Bit>,
    pub oldest_is_compensation: Signal<Out, Bit>,
    /// The buffer overflowed, or a /CC/ run ended in a way that leaves its length in doubt.
    pub lost_count: Signal<Out, Bit>,

    decoder: Vec<PairDecoder>,
    fifo: Fifo,
    held: Reg,
    is_deskew: DFF<Bit>,
    is_compensation: DFF<Bit>,
    is_damaged: DFF<Bit>,
    in_run: DFF<Bit>,
    started: DFF<Bit>,

    pair: Vec<Field>,
    word_bits: Field,
    damage_bit: Field,
    deskew_bit: Field,
    compensation_bit: Field,
}

impl SkewBuffer {
    pub fn new(bytes: usize) -> Self {
        let word_bits: Field = Field::new(0, bytes * SYMBOL_BITS);
        let [damage_bit, deskew_bit, compensation_bit] =
            std::array::from_fn(|bit| Field::new(word_bits.end() + bit, 1));
        Self {
            about: About::new(
                "skew_buffer",
                "Holds one lane's words from its first /A/ on, with each /CC/ run cut to one word.",
            ),
            word: Wire::new(word_bits.width()),
            oldest: Wire::new(word_bits.width()),
            decoder: PairDecoder::many(bytes / 2),
            fifo: Fifo::new(DEPTH, compensation_bit.end()),
            held: Reg::new(word_bits.width()),
            pair: side_by_side(bytes / 2, PAIR_BITS),
            word_bits,
            damage_bit,
            deskew_bit,
            compensation_bit,
            ..Self::default()
        }
    }
}

impl Logic for SkewBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            held,
            is_deskew,
            is_compensation,
            is_damaged,
            in_run,
            started
        );
        self.held.d.next = self.word.val();
        self.is_deskew.d.next = false;
        self.is_compensation.d.next = true;
        self.is_damaged.d.next = false;
        for p in 0..self.decoder.len() {
            self.decoder[p].pair.next = self.word.val() >> self.pair[p].val();
            if self.decoder[p].has_deskew.val() {
                self.is_deskew.d.next = true;
            }
            if !self.decoder[p].compensation.val().all() {
                self.is_compensation.d.next = false;
            }
            if self.decoder[p].error.val() || self.decoder[p].compensation.val().xor() {
                self.is_damaged.d.next = true;
            }
        }
        self.in_run.d.next = self.is_compensation.q.val();
        self.started.d.next = !self.flush.val() && (self.started.q.val() || self.is_deskew.q.val());

        clock!(self, clock, fifo);
        self.fifo.rst.next = self.flush.val();
        self.fifo.in_valid.next = (self.started.q.val() || self.is_deskew.q.val())
            && !(self.is_compensation.q.val() && self.in_run.q.val());
        self.fifo.in_data.next = self.held.q.val()
            | (self.is_damaged.q.val() << self.damage_bit.val())
            | (self.is_deskew.q.val() << self.deskew_bit.val())
            | (self.is_compensation.q.val() << self.compensation_bit.val());
        self.fifo.out_ready.next = self.take.val();
        self.has_word.next = self.fifo.out_valid.val();
        self.oldest.next = self.fifo.out_data.val() >> self.word_bits.val();
        self.oldest_is_damaged.next = (self.fifo.out_data.val() >> self.damage_bit.val()).any();
        self.oldest_is_deskew.next = (self.fifo.out_data.val() >> self.deskew_bit.val()).any();
        self.oldest_is_compensation.next =
            (self.fifo.out_data.val() >> self.compensation_bit.val()).any();
        self.lost_count.next =
            !self.fifo.in_ready.val() || (self.in_run.q.val() && self.is_damaged.q.val());
    }
}

#[derive(LogicBlock, Default)]
pub struct Deskew {
    about: About,
    pub clock: Signal<In, Clock>,
    pub progress: Wire<In>,
    pub word: Vec<Wire<In>>,
    pub lined_up: Vec<Wire<Out>>,
    pub deskewed: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,

    lane: Vec<SkewBuffer>,
    have_words: Wire<Local>,
    lost_counts: Wire<Local>,
    damages: Wire<Local>,
    deskews: Wire<Local>,
    compensations: Wire<Local>,
    took: DFF<Bit>,
    taken: Vec<Reg>,
    taken_deskews: Reg,
    taken_compensations: Reg,
    slips: Signal<Local, Bit>,
    has_slipped: DFF<Bit>,
    flush: DFF<Bit>,
    /// A one is shifted in each time that /A/ comes out of all lanes together.
    tally: Reg,
    result: Vec<Reg>,
    taken_is_damaged: DFF<Bit>,
    result_is_damaged: DFF<Bit>,

    at: Reached,
    idles: Const,
    errors: Const,
}

impl Deskew {
    pub fn new(bytes: usize, lanes: usize) -> Self {
        let width: usize = bytes * SYMBOL_BITS;
        let in_each_symbol = |part: &dyn Fn(SymbolFields) -> Word| {
            Const::from(
                (0..bytes)
                    .map(SymbolFields::at)
                    .fold(Word::new(width, 0), |word, at| word | part(at)),
            )
        };
        Self {
            about: About::new(
                "deskew",
                format!(
                    "Lines up {lanes} lanes on /A/, and keeps them lined up through clock compensation."
                ),
            ),
            progress: Wire::new(PROGRESS_BITS),
            word: wires(lanes, width),
            lined_up: wires(lanes, width),
            lane: (0..lanes).map(|_| SkewBuffer::new(bytes)).collect(),
            have_words: Wire::new(lanes),
            lost_counts: Wire::new(lanes),
            damages: Wire::new(lanes),
            deskews: Wire::new(lanes),
            compensations: Wire::new(lanes),
            taken: Reg::many(lanes, width),
            taken_deskews: Reg::new(lanes),
            taken_compensations: Reg::new(lanes),
            tally: Reg::new(4),
            result: Reg::many(lanes, width),
            idles: in_each_symbol(&|at| symbol(SKIP).val() << at.all),
            errors: in_each_symbol(&|at| true << at.error),
            ..Self::default()
        }
    }
}

impl Logic for Deskew {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            took,
            taken_deskews,
            taken_compensations,
            has_slipped,
            flush,
            tally
        );
        for l in 0..self.lane.len() {
            clock!(self, clock, lane[l]);
            self.lane[l].flush.next = self.flush.q.val();
            self.lane[l].word.next = self.word[l].val();
            self.have_words.next = self
                .have_words
                .val()
                .replace_bit(l, self.lane[l].has_word.val());
            self.lost_counts.next = self
                .lost_counts
                .val()
                .replace_bit(l, self.lane[l].lost_count.val());
            self.damages.next = self
                .damages
                .val()
                .replace_bit(l, self.lane[l].oldest_is_damaged.val());
            self.deskews.next = self
                .deskews
                .val()
                .replace_bit(l, self.lane[l].oldest_is_deskew.val());
            self.compensations.next = self
                .compensations
                .val()
                .replace_bit(l, self.lane[l].oldest_is_compensation.val());
        }
        self.took.d.next = self.have_words.val().all() && !self.flush.q.val();
        dff_setup!(self, clock, taken_is_damaged, result_is_damaged);
        self.taken_is_damaged.d.next = self.have_words.val().all() && self.damages.val().any();
        self.result_is_damaged.d.next = self.taken_is_damaged.q.val();
        self.taken_deskews.d.next = self.deskews.val();
        self.taken_compensations.d.next = self.compensations.val();

        // Once the partner may be sending data, /A/ is only in the lanes that are idle.
        self.slips.next = self.lost_counts.val().any()
            || (self.took.q.val()
                && self.taken_compensations.q.val().any()
                && !self.taken_compensations.q.val().all())
            || (self.took.q.val()
                && self.taken_deskews.q.val().any()
                && !self.taken_deskews.q.val().all()
                && !self.progress.val().get_bit(self.at.verified.val()));
        self.has_slipped.d.next = self.has_slipped.q.val() || self.slips.val();
        if self.took.q.val() && self.taken_deskews.q.val().all() {
            self.tally.d.next = (self.tally.q.val() << 1) | 1;
        }
        self.flush.d.next = !self.progress.val().get_bit(self.at.lanes_up.val())
            || (self.has_slipped.q.val() && !self.progress.val().get_bit(self.at.bonded.val()));
        if self.flush.q.val() {
            self.has_slipped.d.next = false;
            self.tally.d.next = 0.into();
        }
        self.deskewed.next =
            self.tally.q.val().get_bit(3) && !self.has_slipped.q.val() && !self.flush.q.val();
        self.failed.next = self.progress.val().get_bit(self.at.bonded.val())
            && (self.has_slipped.q.val() || self.flush.q.val());

        for l in 0..self.lane.len() {
            dff_setup!(self, clock, taken[l], result[l]);
            self.lane[l].take.next = self.have_words.val().all();
            self.taken[l].d.next = self.lane[l].oldest.val();
            self.result[l].d.next = self.idles.val();
            if self.took.q.val() {
                self.result[l].d.next = self.taken[l].q.val();
            }
            self.lined_up[l].next = self.result[l].q.val();
            if self.has_slipped.q.val()
                || self.taken_is_damaged.q.val()
                || self.result_is_damaged.q.val()
            {
                self.lined_up[l].next = self.result[l].q.val() | self.errors.val();
            }
        }
    }
}
