//! The registers of one block, in flip-flops, built from their definition.
//!
//! Ports: `shown[i][w]` is what the read-only word `w` of instance `i` reads, and `stored[i][w]`
//! what was last written to a stored one; the others have no bits. `reads` and `writes` have a bit
//! for each word, which pulses beside `done`, when `bus.write_data` is still steady. Counters are
//! left to `Counters`, and writes to read-only words go unanswered.
//! Timing: `shown` is taken 1 cycle after `start`, and `done` follows in the next. An access takes
//! at least 7 cycles in all, so a pulse has 4 to show its effect.
//! Reset: clears what is stored, unless it is `Kept`.

use linkloom_registers::{Access, Placed, Register};
use linkloom_verilog::dialect::*;

use super::Decoder;
use super::bus::{AccessIn, DATA_BITS};

#[derive(LogicBlock, Default)]
pub struct Bank {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub shown: Vec<Vec<Wire<In>>>,
    pub stored: Vec<Vec<Wire<Out>>>,
    pub reads: Wire<Out>,
    pub writes: Wire<Out>,

    decoder: Decoder,
    value: Vec<Vec<Reg>>,
    named: Wire<Local>,
    found: Wire<Local>,
    was_read: Reg,
    was_written: Reg,
    is_done: DFF<Bit>,
    read_data: Reg,

    readable: Const,
    writable: Const,
    mask: Vec<Const>,
    low_bits: Vec<Field>,
    is_kept: Vec<Flag>,
}

/// Which word a register is, for indexing a bank's ports.
pub const fn word(register: Register) -> Int {
    Int(register.word())
}

impl Bank {
    pub fn new(placed: Placed) -> Self {
        let Placed { block, count } = placed;
        let plain = || (block.registers.iter()).filter(|it| it.access != Access::Counter);
        let words: usize = plain().map(|it| it.word() + 1).max().unwrap_or(0);
        let at = |word: usize| plain().find(|it| it.word() == word);
        let is = |word: usize, test: fn(Access) -> bool| at(word).is_some_and(|it| test(it.access));
        let mask = |word: usize| at(word).map_or(0, |it| it.mask());
        let width = |word: usize, test: fn(Access) -> bool| {
            usize::from(is(word, test)) * (DATA_BITS - mask(word).leading_zeros() as usize)
        };
        let stored_width = |word: usize| width(word, Access::is_stored);
        let legend: Vec<String> = plain()
            .map(|it| format!("{} {}", it.word(), it.name.to_lowercase()))
            .collect();
        Self {
            about: About::new(
                format!("{}_registers", block.name.to_lowercase()),
                format!("{}\n\nWords: {}.", block.meaning, legend.join(", ")),
            ),
            shown: grid(count, words, |word| {
                Wire::new(width(word, |it| it == Access::Read))
            }),
            stored: grid(count, words, |word| Wire::new(stored_width(word))),
            reads: Wire::new(words),
            writes: Wire::new(words),
            decoder: Decoder::new(placed),
            value: grid(count, words, |word| Reg::new(stored_width(word))),
            named: Wire::new(words),
            found: Wire::new(DATA_BITS),
            was_read: Reg::new(words),
            was_written: Reg::new(words),
            read_data: Reg::new(DATA_BITS),
            readable: Word::from_bits((0..words).map(|word| at(word).is_some())).into(),
            writable: Word::from_bits((0..words).map(|word| is(word, Access::is_writable))).into(),
            mask: (0..words)
                .map(|word| {
                    Word::from_bits((0..stored_width(word)).map(|bit| mask(word) >> bit & 1 == 1))
                        .into()
                })
                .collect(),
            low_bits: (0..words)
                .map(|word| Field::new(0, stored_width(word)))
                .collect(),
            is_kept: (0..words)
                .map(|word| Flag::new(is(word, |it| it == Access::Kept)))
                .collect(),
            ..Self::default()
        }
    }
}

fn grid<T>(instances: usize, words: usize, make: impl Fn(usize) -> T) -> Vec<Vec<T>> {
    (0..instances)
        .map(|_| (0..words).map(&make).collect())
        .collect()
}

impl Logic for Bank {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, decoder);
        dff_setup!(self, clock, was_read, was_written, is_done, read_data);
        self.decoder.start.next = self.bus.start.val();
        self.decoder.by_mail.next = self.bus.by_mail.val();
        self.decoder.address.next = self.bus.address.val();
        self.found.next = 0.into();
        for w in 0..self.mask.len() {
            self.named.next = self
                .named
                .val()
                .replace_bit(w, self.decoder.word.val() == w);
            for i in 0..self.value.len() {
                dff_setup!(self, clock, value[i][w]);
                if self.decoder.instance.val() == i {
                    if self.decoder.word.val() == w {
                        self.found.next =
                            self.found.val() | self.shown[i][w].val() | self.value[i][w].q.val();
                    }
                    if self.was_written.q.val().get_bit(w) {
                        self.value[i][w].d.next = (self.bus.write_data.val()
                            >> self.low_bits[w].val())
                            & self.mask[w].val();
                    }
                }
                if self.rst.val() && !self.is_kept[w].val() {
                    self.value[i][w].d.next = 0.into();
                }
                self.stored[i][w].next = self.value[i][w].q.val();
            }
        }
        self.was_read.d.next = 0.into();
        self.was_written.d.next = 0.into();
        self.read_data.d.next = 0.into();
        if self.decoder.hit.val() && self.bus.write.val() {
            self.was_written.d.next = self.named.val() & self.writable.val();
        } else if self.decoder.hit.val() {
            self.was_read.d.next = self.named.val() & self.readable.val();
            self.read_data.d.next = self.found.val();
        }
        self.is_done.d.next = (self.was_read.d.val() | self.was_written.d.val()).any();
        self.bus.done.next = self.is_done.q.val();
        self.bus.read_data.next = self.read_data.q.val();
        self.reads.next = self.was_read.q.val();
        self.writes.next = self.was_written.q.val();
    }
}
