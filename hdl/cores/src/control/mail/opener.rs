//! Checks a letter's CRC and takes it off, along with the last byte of a reply.
//!
//! Ports: `got` and `received` take a letter, and `put` and `kept` pass it on; a damaged one gets no
//! `CLOSE`. `is_damaged` pulses for that, for a second `OPEN` and for `gives_up`. `is_busy` is high
//! from after `OPEN` until all has been passed on. `is_reply` and `way_back`, the port that a reply
//! leaves by, hold until the next letter.
//! Timing: symbols come at least 3 cycles apart, but for the first byte.
//! Reset: abandons the letter.

use linkloom_verilog::dialect::*;

use super::{PORT_BITS, Symbol};
use crate::control::MAIL_BITS;
use crate::primitives::{CrcKind, CrcWord};

#[derive(LogicBlock, Default)]
pub struct Opener {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub got: Signal<In, Bit>,
    pub received: Wire<In>,
    pub gives_up: Signal<In, Bit>,
    pub put: Signal<Out, Bit>,
    pub kept: Wire<Out>,
    pub is_reply: Signal<Out, Bit>,
    pub way_back: Wire<Out>,
    pub is_busy: Signal<Out, Bit>,
    pub is_damaged: Signal<Out, Bit>,

    /// The last three bytes, the newest lowest: at the end, the CRC and the byte before it.
    recent: Reg,
    /// A one for each of them that has come.
    filled: Reg,
    due: Wire<Local>,
    step: CrcWord,
    crc: Reg,
    is_sound: DFF<Bit>,
    replies: DFF<Bit>,
    is_open: DFF<Bit>,
    closes: DFF<Bit>,
    is_put: DFF<Bit>,
    passed: Reg,
    was_damaged: DFF<Bit>,

    symbol: Symbol,
    oldest: Field,
    seed: Const,
    residue: Const,
}

impl Opener {
    pub fn new() -> Self {
        let kind: CrcKind = CrcKind::X25;
        let oldest: Field = Field::new(kind.bits(), 8);
        Self {
            about: About::new(
                "opener",
                "Checks a letter's CRC and takes it off, along with the last byte of a reply.",
            ),
            received: Wire::new(MAIL_BITS),
            kept: Wire::new(MAIL_BITS),
            way_back: Wire::new(PORT_BITS),
            recent: Reg::new(oldest.end()),
            filled: Reg::new(kind.bytes + 1),
            due: Wire::new(oldest.width()),
            step: CrcWord::new(kind, 8),
            crc: Reg::starting_at(Word::ones(kind.bits())),
            passed: Reg::new(MAIL_BITS),
            oldest,
            seed: Word::ones(kind.bits()).into(),
            residue: kind.residue(),
            ..Self::default()
        }
    }
}

impl Logic for Opener {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, recent, filled, crc, is_sound, replies, is_open);
        dff_setup!(self, clock, closes, is_put, passed, was_damaged);
        self.step.state.next = self.crc.q.val();
        self.step.data.next = self.received.val() >> self.symbol.byte.val();
        self.is_sound.d.next =
            self.crc.q.val() == self.residue.val() && self.filled.q.val().get_bit(2);
        self.closes.d.next = false;
        self.is_put.d.next = self.closes.q.val();
        self.was_damaged.d.next = self.gives_up.val() && self.is_open.q.val();
        self.due.next = self.recent.q.val() >> self.oldest.val();
        self.passed.d.next = self.due.val();
        if self.closes.q.val() {
            self.passed.d.next = (self.due.val() | self.symbol.close.val())
                .replace_bit(self.symbol.opens.val(), false);
        }

        if self.got.val() && !self.received.val().get_bit(self.symbol.is_mark.val()) {
            self.recent.d.next = (self.recent.q.val() << 8) | self.step.data.val();
            self.filled.d.next = (self.filled.q.val() << 1) | 1;
            self.crc.d.next = self.step.result.val();
            self.is_put.d.next = self.filled.q.val().get_bit(2);
            if !self.filled.q.val().get_bit(0) {
                self.replies.d.next = self.received.val().get_bit(self.symbol.reads.val())
                    && self.received.val().get_bit(self.symbol.writes.val());
            }
        } else if self.got.val() {
            self.filled.d.next = 0.into();
            self.crc.d.next = self.seed.val();
            self.is_open.d.next = self.received.val().get_bit(self.symbol.opens.val());
            if self.is_open.d.val() {
                self.is_put.d.next = true;
                self.passed.d.next = self.due.val() | self.symbol.open.val();
                self.was_damaged.d.next = self.is_open.q.val();
            } else {
                self.is_put.d.next = !self.replies.q.val();
                self.closes.d.next = self.is_sound.q.val();
                self.was_damaged.d.next = !self.is_sound.q.val();
            }
        }
        if self.gives_up.val() || self.rst.val() {
            self.is_open.d.next = false;
            self.closes.d.next = false;
        }

        self.put.next = self.is_put.q.val();
        self.kept.next = self.passed.q.val();
        self.is_reply.next = self.replies.q.val();
        self.way_back.next = self.due.val() >> self.symbol.port.val();
        self.is_busy.next = self.is_open.q.val()
            || self.closes.q.val()
            || self.is_put.q.val()
            || self.gives_up.val();
        self.is_damaged.next = self.was_damaged.q.val();
    }
}
