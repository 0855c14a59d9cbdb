//! Ethernet's frame check sequence, a word at a time.
//!
//! Ports: `fcs` covers the words of an unbroken run of `valid`.
//! Timing: it is right 2 cycles after the last of them, for one cycle. A word's own share is worked
//! out a cycle ahead, which halves the logic in the loop.
//! Reset: none.

use linkloom_verilog::dialect::*;

use crate::htoe::packet::WORD_BITS;
use crate::primitives::CrcKind;

const BITS: usize = 32;

#[derive(LogicBlock, Default)]
pub struct Checksum {
    about: About,
    pub clock: Signal<In, Clock>,
    pub valid: Signal<In, Bit>,
    pub word: Wire<In>,
    pub fcs: Wire<Out>,
    was_valid: DFF<Bit>,
    share: Reg,
    /// Kept inverted, so that it starts at zero and ends as the FCS.
    remainder: Reg,
    next_share: Wire<Local>,
    carried: Wire<Local>,
    /// For each bit of the result, the bits of the word that it is the parity of. The old state
    /// counts as the word's first half does.
    taps: Vec<Const>,
    first_half: Field,
}

impl Checksum {
    pub fn new() -> Self {
        let step = |mixed: u32| CrcKind::ETHERNET.advance(mixed);
        let effect = |from: usize| match from.checked_sub(BITS) {
            None => step(step(1 << from)),
            Some(from) => step(1 << from),
        };
        let row = |bit: usize| Word::from_bits((0..WORD_BITS).map(|at| effect(at) >> bit & 1 == 1));
        Self {
            about: About::new("fcs", "Ethernet's CRC-32, 64 bits at a time."),
            word: Wire::new(WORD_BITS),
            fcs: Wire::new(BITS),
            share: Reg::new(BITS),
            remainder: Reg::new(BITS),
            next_share: Wire::new(BITS),
            carried: Wire::new(BITS),
            taps: (0..BITS).map(|bit| row(bit).into()).collect(),
            first_half: Field::new(0, BITS),
            ..Self::default()
        }
    }
}

impl Logic for Checksum {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_valid, share, remainder);
        for bit in 0..self.taps.len() {
            self.next_share.next = self
                .next_share
                .val()
                .replace_bit(bit, (self.word.val() & self.taps[bit].val()).xor());
            self.carried.next = self.carried.val().replace_bit(
                bit,
                (!self.remainder.q.val() & (self.taps[bit].val() >> self.first_half.val())).xor(),
            );
        }
        self.was_valid.d.next = self.valid.val();
        self.share.d.next = self.next_share.val();
        self.remainder.d.next = 0.into();
        if self.was_valid.q.val() {
            self.remainder.d.next = !(self.carried.val() ^ self.share.q.val());
        }
        self.fcs.next = self.remainder.q.val();
    }
}
