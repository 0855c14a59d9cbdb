//! Carries a word every cycle from `write_clk` to `clock`, repeating or skipping spare words to
//! make up the difference in rate.
//!
//! Ports: `spare` marks a `write_word` that may be repeated or skipped. At most one word in three
//! is. `valid` falls when the buffer runs over or dry, and rises when it has filled again.
//! Timing: 9 cycles when centred. It may stray 3 words below that and 5 above. The clocks must be
//! within 10% of each other, or `write_clk` stopped. The path from the RAM to `word` crosses
//! between them.
//! Reset: empties it. The writer never stops and needs no reset, so only one pointer crosses.

use linkloom_verilog::dialect::*;

use crate::primitives::{GrayPointer, Ram, RamStyle, index_bits};

const DEPTH: usize = 16;

// Levels as the reader sees them, which is about 3 words short of the truth.
const LEAST: usize = 2;
const CENTRE: usize = 5;
const MOST: usize = 10;

/// The reader acts on a level this many cycles old, and learns of spare words this far ahead.
const FORESIGHT: usize = 2;

#[derive(LogicBlock, Default)]
pub struct ElasticBuffer {
    about: About,
    pub write_clk: Signal<In, Clock>,
    pub write_word: Wire<In>,
    pub spare: Signal<In, Bit>,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub word: Wire<Out>,
    pub valid: Signal<Out, Bit>,

    words: Ram,
    spares: Ram,
    write_pointer: GrayPointer,
    read_pointer: Reg,
    level: Reg,
    running: DFF<Bit>,
    next_is_spare: DFF<Bit>,
    this_is_spare: DFF<Bit>,
    read_word: Reg,
    read_valid: DFF<Bit>,
    skip_next: Signal<Local, Bit>,
    repeat_this: Signal<Local, Bit>,
    restart: Signal<Local, Bit>,

    foresight: Const,
    /// Each has a bit for each level. As tables, the comparisons need no carry chain.
    above_centre: Const,
    below_centre: Const,
    out_of_range: Const,
    enough_to_start: Const,
}

impl ElasticBuffer {
    pub fn new(width: usize) -> Self {
        let bits: usize = index_bits(DEPTH);
        let levels = |test: fn(usize) -> bool| Const::from(Word::from_bits((0..DEPTH).map(test)));
        Self {
            about: About::new(
                "elastic_buffer",
                "Carries words from `write_clk` to `clk`, and repeats or skips spare ones.",
            ),
            write_word: Wire::new(width),
            word: Wire::new(width),
            words: Ram::new(DEPTH, width, RamStyle::Distributed),
            spares: Ram::new(DEPTH, 1, RamStyle::Distributed),
            write_pointer: GrayPointer::new(bits),
            read_pointer: Reg::new(bits),
            level: Reg::new(bits),
            read_word: Reg::new(width),
            foresight: Const::new(bits, FORESIGHT),
            above_centre: levels(|level| level > CENTRE),
            below_centre: levels(|level| level < CENTRE),
            out_of_range: levels(|level| !(LEAST..=MOST).contains(&level)),
            enough_to_start: levels(|level| level + FORESIGHT >= CENTRE),
            ..Self::default()
        }
    }
}

impl Logic for ElasticBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, write_clk, words, spares);
        self.write_pointer.source_clk.next = self.write_clk.val();
        self.write_pointer.advance.next = true;
        self.words.write.next = true;
        self.words.write_address.next = self.write_pointer.count.val();
        self.words.write_data.next = self.write_word.val();
        self.spares.write.next = true;
        self.spares.write_address.next = self.write_pointer.count.val() - self.foresight.val();
        self.spares.write_data.next = self.spare.val().into();

        clock!(self, clock, write_pointer, level, read_word, read_valid);
        dff_setup!(
            self,
            clock,
            read_pointer,
            running,
            next_is_spare,
            this_is_spare
        );
        self.words.read_address.next = self.read_pointer.q.val();
        self.spares.read_address.next = self.read_pointer.q.val();
        self.level.d.next = self.write_pointer.seen.val() - self.read_pointer.q.val();
        self.skip_next.next =
            self.next_is_spare.q.val() && self.above_centre.val().get_bit(self.level.q.val());
        self.repeat_this.next =
            self.this_is_spare.q.val() && self.below_centre.val().get_bit(self.level.q.val());
        self.restart.next = self.rst.val()
            || (self.running.q.val() && self.out_of_range.val().get_bit(self.level.q.val()));

        // Forgetting the spare words after a correction also gives `level` time to show it.
        self.next_is_spare.d.next = false;
        self.this_is_spare.d.next = false;
        if self.restart.val() {
            self.read_pointer.d.next = self.write_pointer.seen.val();
            self.level.d.next = 0.into();
            self.running.d.next = false;
        } else if !self.running.q.val() {
            self.running.d.next = self.enough_to_start.val().get_bit(self.level.q.val());
        } else if self.skip_next.val() {
            self.read_pointer.d.next = self.read_pointer.q.val() + 2;
        } else if !self.repeat_this.val() {
            self.read_pointer.d.next = self.read_pointer.q.val() + 1;
            self.next_is_spare.d.next = self.spares.read_data.val().any();
            self.this_is_spare.d.next = self.next_is_spare.q.val();
        }

        self.read_word.d.next = self.words.read_data.val();
        self.read_valid.d.next = self.running.q.val() && !self.restart.val();
        self.word.next = self.read_word.q.val();
        self.valid.next = self.read_valid.q.val();
    }
}
