//! Hands a letter to one port, with a CRC before its `CLOSE`.
//!
//! Ports: `put` gives it `written`, while `is_ready`. `offers`, `taken` and `ups` have a bit for
//! each port, and follow the rules of a `MailPort`. What is meant for a port that is not up, or
//! that does not exist, is dropped.
//! Timing: `is_ready` falls in the cycle after `put`. `is_up` follows `to` by 2 cycles. Symbols are
//! offered at least 5 cycles apart.
//! Reset: withdraws the offer.

use linkloom_verilog::dialect::*;

use super::{PORT_BITS, Symbol};
use crate::control::MAIL_BITS;
use crate::primitives::{CrcKind, CrcWord};

#[derive(LogicBlock, Default)]
pub struct Dispatcher {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub to: Wire<In>,
    pub is_up: Signal<Out, Bit>,
    pub put: Signal<In, Bit>,
    pub written: Wire<In>,
    pub is_ready: Signal<Out, Bit>,
    pub offers: Wire<Out>,
    pub sent: Wire<Out>,
    pub taken: Wire<In>,
    pub ups: Wire<In>,

    named: Wire<Local>,
    chosen: Reg,
    were_up: Reg,
    is_chosen_up: DFF<Bit>,
    held: Reg,
    shown: Reg,
    step: CrcWord,
    crc: Reg,
    /// A one for each byte of the CRC that is still to go before the `CLOSE`.
    crc_left: Reg,
    is_busy: DFF<Bit>,
    loads: DFF<Bit>,
    launches: DFF<Bit>,
    offered: Reg,
    /// Some port was offered a symbol in the cycle before, or it is too soon to tell.
    is_pending: DFF<Bit>,

    symbol: Symbol,
    seed: Const,
}

impl Dispatcher {
    pub fn new(ports: usize) -> Self {
        let kind: CrcKind = CrcKind::X25;
        Self {
            about: About::new(
                "dispatcher",
                "Hands a letter to one port, with a CRC before its end.",
            ),
            to: Wire::new(PORT_BITS),
            written: Wire::new(MAIL_BITS),
            offers: Wire::new(ports),
            sent: Wire::new(MAIL_BITS),
            taken: Wire::new(ports),
            ups: Wire::new(ports),
            named: Wire::new(ports),
            chosen: Reg::new(ports),
            were_up: Reg::new(ports),
            held: Reg::new(MAIL_BITS),
            shown: Reg::new(MAIL_BITS),
            step: CrcWord::new(kind, 8),
            crc: Reg::starting_at(Word::ones(kind.bits())),
            crc_left: Reg::new(kind.bytes),
            offered: Reg::new(ports),
            seed: Word::ones(kind.bits()).into(),
            ..Self::default()
        }
    }
}

impl Logic for Dispatcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, chosen, were_up, is_chosen_up, held, shown, crc);
        dff_setup!(
            self, clock, crc_left, is_busy, loads, launches, offered, is_pending
        );
        for p in 0..self.ups.width() {
            self.named.next = self.named.val().replace_bit(p, self.to.val() == p);
        }
        self.chosen.d.next = self.named.val();
        self.were_up.d.next = self.ups.val();
        self.is_chosen_up.d.next = (self.chosen.q.val() & self.were_up.q.val()).any();

        self.loads.d.next = self.put.val();
        if !self.is_busy.q.val() {
            self.is_busy.d.next = self.put.val();
            self.held.d.next = self.written.val();
            self.crc_left.d.next = 0.into();
            if self.written.val().get_bit(self.symbol.is_mark.val())
                && !self.written.val().get_bit(self.symbol.opens.val())
            {
                self.crc_left.d.next = 3.into();
            }
        } else if !self.is_pending.q.val() {
            self.is_busy.d.next = self.crc_left.q.val().get_bit(0);
            self.loads.d.next = self.crc_left.q.val().get_bit(0);
            self.crc_left.d.next = self.crc_left.q.val() >> 1;
        }

        self.step.state.next = self.crc.q.val();
        self.step.data.next = self.held.q.val() >> self.symbol.byte.val();
        if self.loads.q.val() {
            if self.crc_left.q.val().get_bit(1) {
                self.shown.d.next = !self.crc.q.val() >> self.symbol.byte.val();
            } else if self.crc_left.q.val().get_bit(0) {
                self.shown.d.next = (!self.crc.q.val() >> 8) >> self.symbol.byte.val();
            } else {
                self.shown.d.next = self.held.q.val();
                self.crc.d.next = self.step.result.val();
                if self.held.q.val().get_bit(self.symbol.is_mark.val()) {
                    self.crc.d.next = self.seed.val();
                }
            }
        }

        self.launches.d.next = self.loads.q.val();
        self.offered.d.next = self.offered.q.val() & !self.taken.val() & self.were_up.q.val();
        if self.launches.q.val() {
            self.offered.d.next = self.chosen.q.val() & self.were_up.q.val();
        }
        self.is_pending.d.next = self.loads.d.val()
            || self.loads.q.val()
            || self.launches.q.val()
            || self.offered.q.val().any();
        if self.rst.val() {
            self.is_busy.d.next = false;
            self.loads.d.next = false;
            self.launches.d.next = false;
            self.were_up.d.next = 0.into();
        }

        self.is_up.next = self.is_chosen_up.q.val();
        self.is_ready.next = !self.is_busy.q.val();
        self.offers.next = self.offered.q.val();
        self.sent.next = self.shown.q.val();
    }
}
