//! Decides when a checker's own sequence is in step with the line.
//!
//! 1. While `seeding`, the sequence is loaded from the line.
//! 2. It then runs alone to the end of a window of 64 words. If it was `alive` and made few errors,
//!    `locked` rises.
//! 3. Too many errors in any window start again at step 1, with the polarity `flipped`.
//!
//! Ports: `word` is high for each word received. `errors` is a word's wrong bits, and may be late.
//! Timing: locks in 66 words if the first seed and polarity are right.
//! Reset: unlocks at once, and tries the standard polarity first.

use linkloom_verilog::dialect::*;

use crate::primitives::{index_bits, value_bits};

/// A wrong seed of PRBS31 can differ from the line in as few as 49 of the 392 bits that the
/// shortest trial sees, so a trial must allow well under an eighth.
const BITS_PER_TRIAL_ERROR: usize = 16;

/// A line that has slipped or stuck is wrong in half its bits. Anything far less is only noise.
const BITS_PER_LOCKED_ERROR: usize = 4;

#[derive(LogicBlock, Default)]
pub struct Lock {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub word: Signal<In, Bit>,
    pub errors: Wire<In>,
    pub alive: Signal<In, Bit>,
    pub seeding: Signal<Out, Bit>,
    pub flipped: Signal<Out, Bit>,
    pub locked: Signal<Out, Bit>,

    /// Words in this window, under a bit that pulses at its end.
    words: Reg,
    window_errors: Reg,
    /// High for one cycle.
    retry: DFF<Bit>,
    seeded: DFF<Bit>,
    was_alive: DFF<Bit>,
    is_flipped: DFF<Bit>,
    is_locked: DFF<Bit>,
    window_ends: Signal<Local, Bit>,
    too_many: Signal<Local, Bit>,

    word_number: Field,
    word_number_with_end: Field,
    end_bit: Int,
    seeded_bit: Int,
    trial_bit: Int,
    locked_bit: Int,
}

/// Limits are powers of two, so that one bit of the sum says that they are reached.
fn limit_bit(width: usize, bits_per_error: usize) -> usize {
    (Lock::WINDOW_WORDS * width / bits_per_error).ilog2() as usize
}

impl Lock {
    pub const WINDOW_WORDS: usize = 64;

    /// This many wrong bits within one window lose the lock.
    pub fn errors_to_lose(width: usize) -> usize {
        1 << limit_bit(width, BITS_PER_LOCKED_ERROR)
    }

    /// `errors` comes `error_latency` cycles after its `word`.
    pub fn new(width: usize, error_latency: usize) -> Self {
        let end_bit: usize = index_bits(Self::WINDOW_WORDS);
        let locked_bit: usize = limit_bit(width, BITS_PER_LOCKED_ERROR);
        // Seeding must fill the longest state, and outlast the errors of the attempt before.
        let seeding_words: usize = error_latency.max(32_usize.div_ceil(width));
        Self {
            about: About::new(
                "lock",
                "Seeds a checker from the line, tries the seed, and gives it up when errors abound.",
            ),
            errors: Wire::new(value_bits(width)),
            words: Reg::new(end_bit + 1),
            window_errors: Reg::new(locked_bit + 1),
            word_number: Field::new(0, end_bit),
            word_number_with_end: Field::new(0, end_bit + 1),
            end_bit: Int(end_bit),
            seeded_bit: Int(index_bits(seeding_words)),
            trial_bit: Int(limit_bit(width, BITS_PER_TRIAL_ERROR)),
            locked_bit: Int(locked_bit),
            ..Self::default()
        }
    }
}

impl Logic for Lock {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, words, window_errors, retry, seeded, was_alive);
        dff_setup!(self, clock, is_flipped, is_locked);
        self.seeding.next = !self.seeded.q.val();
        self.flipped.next = self.is_flipped.q.val();
        self.locked.next = self.is_locked.q.val();

        self.words.d.next = ((self.words.q.val() >> self.word_number.val())
            << self.word_number_with_end.val())
            + self.word.val();
        self.window_ends.next = self.words.q.val().get_bit(self.end_bit.val());
        self.window_errors.d.next = self.window_errors.q.val() + self.errors.val();
        if self.window_ends.val() || !self.seeded.q.val() {
            self.window_errors.d.next = 0.into();
        }
        self.too_many.next = self.window_errors.q.val().get_bit(self.trial_bit.val());
        if self.is_locked.q.val() {
            self.too_many.next = self.window_errors.q.val().get_bit(self.locked_bit.val());
        }

        // Written as gates: an `if` becomes a clock enable, which is the slower way in.
        self.seeded.d.next =
            self.seeded.q.val() || self.words.q.val().get_bit(self.seeded_bit.val());
        self.was_alive.d.next = self.seeded.q.val() && (self.was_alive.q.val() || self.alive.val());
        self.is_locked.d.next = self.is_locked.q.val()
            || (self.window_ends.val()
                && self.was_alive.q.val()
                && !self.window_errors.q.val().get_bit(self.trial_bit.val()));
        self.is_flipped.d.next = self.is_flipped.q.val() ^ self.retry.q.val();
        self.retry.d.next = self.seeded.q.val()
            && (self.too_many.val() || (self.window_ends.val() && !self.was_alive.q.val()));
        if self.retry.q.val() || self.rst.val() {
            self.words.d.next = 0.into();
            self.retry.d.next = false;
            self.seeded.d.next = false;
            self.is_locked.d.next = false;
        }
        if self.rst.val() {
            self.is_flipped.d.next = false;
        }
    }
}
