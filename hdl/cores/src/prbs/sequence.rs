//! A pattern's shift register, which moves on by a whole word in one clock. Alone it is a
//! generator; a checker loads it from the line and then lets it run beside the line.
//!
//! Ports: `pattern` is a position in the list that the block was built with; past its end it means
//! the first. `advance` replaces `word` with the next one, or with `load_word` if `load` is high.
//! `flipped` continues the complement of the standard pattern. `alive` is never high once the
//! register has died on a constant level, and otherwise is at least once in any 31 words.
//! Timing: `word` is a register.
//! Reset: a lone pattern starts with the bits that follow its run of ones. Several share a first
//! word of alternating bits, and need a reset whenever `pattern` changes.

use linkloom_verilog::dialect::*;

use super::Pattern;
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Sequence {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub flipped: Signal<In, Bit>,
    pub advance: Signal<In, Bit>,
    pub load: Signal<In, Bit>,
    pub load_word: Wire<In>,
    pub word: Wire<Out>,
    pub alive: Signal<Out, Bit>,

    /// The latest bits as they are on the line, the oldest in bit 0.
    history: Reg,
    /// For each pattern, the next word of an uncomplemented line.
    successor: Vec<Wire<Local>>,
    next_word: Wire<Local>,
    /// The bits that complementing the whole history leaves as they were.
    even_bits: Wire<Local>,
    complemented: Signal<Local, Bit>,

    taps: Vec<Vec<Const>>,
    even_taps: Vec<Const>,
    inverted: Vec<Flag>,
    start: Const,
    newest: Field,
    watched: Field,
    width: Int,
}

impl Sequence {
    pub fn new(patterns: &[Pattern], width: usize) -> Self {
        let length: usize =
            (patterns.iter().map(|pattern| pattern.degree())).fold(width, usize::max);
        let watched: usize =
            (patterns.iter().map(|pattern| pattern.bits_to_watch(width))).fold(1, usize::max);
        let taps: Vec<Vec<Word>> = (patterns.iter())
            .map(|pattern| pattern.taps(width, length))
            .collect();
        let start: Word = match patterns {
            [only] => only.opening(width, length),
            _ => Word::from_bits((0..length).map(|i| i % 2 == 0)),
        };
        let listed: Vec<String> = patterns.iter().map(Pattern::to_string).collect();
        let summary: String = format!(
            "Makes {width} bits a clock of: {}. Bit 0 is the earliest.",
            listed.join("; ")
        );
        Self {
            about: About::new("sequence", summary),
            pattern: Wire::new(index_bits(patterns.len())),
            load_word: Wire::new(width),
            word: Wire::new(width),
            history: Reg::starting_at(start),
            successor: wires(patterns.len(), width),
            next_word: Wire::new(width),
            even_bits: Wire::new(width),
            even_taps: (taps.iter())
                .map(|masks| Word::from_bits(masks.iter().map(|mask| !mask.xor())).into())
                .collect(),
            taps: (taps.into_iter())
                .map(|masks| masks.into_iter().map(Const::from).collect())
                .collect(),
            inverted: (patterns.iter())
                .map(|pattern| Flag::new(pattern.inverted))
                .collect(),
            start: start.into(),
            newest: Field::new(length - width, width),
            watched: Field::new(length - watched, watched),
            width: Int(width),
            ..Self::default()
        }
    }
}

impl Logic for Sequence {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, history);
        for p in 0..self.successor.len() {
            for i in 0..self.width.val() {
                self.successor[p].next = self.successor[p]
                    .val()
                    .replace_bit(i, (self.history.q.val() & self.taps[p][i].val()).xor());
            }
            if p == 0 || self.pattern.val() == p {
                self.next_word.next = self.successor[p].val();
                self.even_bits.next = self.even_taps[p].val();
                self.complemented.next = self.flipped.val() ^ self.inverted[p].val();
            }
        }
        self.alive.next = (self.history.q.val() >> self.watched.val()).any();
        if self.complemented.val() {
            self.next_word.next = self.next_word.val() ^ self.even_bits.val();
            self.alive.next = !(self.history.q.val() >> self.watched.val()).all();
        }
        if self.load.val() {
            self.next_word.next = self.load_word.val();
        }

        self.word.next = self.history.q.val() >> self.newest.val();
        if self.advance.val() {
            self.history.d.next = (self.history.q.val() >> self.width.val())
                | (self.next_word.val() << self.newest.val());
        }
        if self.rst.val() {
            self.history.d.next = self.start.val();
        }
    }
}
