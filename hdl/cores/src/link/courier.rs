//! Carries mail over a link, in `IDENTITY` blocks with their top bit set.
//!
//! Ports: `slot` is as `MailSlot` says. `has_mail` and `message` are on offer to the sender until
//! `taken`.
//! Timing: a register each way.
//! Reset: while `up` is low, it takes nothing.

use linkloom_verilog::dialect::*;

use super::format::{IS_MAIL, MESSAGE_BITS};
use crate::control::{MAIL_BITS, MailSlot};

#[derive(LogicBlock, Default)]
pub struct Courier {
    about: About,
    pub clock: Signal<In, Clock>,
    pub up: Signal<In, Bit>,
    pub slot: MailSlot,
    pub has_mail: Signal<Out, Bit>,
    pub message: Wire<Out>,
    pub taken: Signal<In, Bit>,
    pub got_mail: Signal<In, Bit>,
    pub heard: Wire<In>,

    is_up: DFF<Bit>,
    is_offered: DFF<Bit>,
    was_taken: DFF<Bit>,
    sent: Reg,
    got: DFF<Bit>,
    received: Reg,
    symbol: Field,
    is_mail: Field,
}

impl Courier {
    pub fn new() -> Self {
        Self {
            about: About::new("courier", "Carries mail over a link, a symbol to a block."),
            message: Wire::new(MESSAGE_BITS),
            heard: Wire::new(MESSAGE_BITS),
            sent: Reg::new(MAIL_BITS),
            received: Reg::new(MAIL_BITS),
            symbol: Field::new(0, MAIL_BITS),
            is_mail: IS_MAIL,
            ..Self::default()
        }
    }
}

impl Logic for Courier {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, is_up, is_offered, was_taken, sent, got, received
        );
        self.is_up.d.next = self.up.val();
        self.was_taken.d.next = self.taken.val();
        self.is_offered.d.next = self.slot.offer.val()
            && self.is_up.q.val()
            && !self.taken.val()
            && !self.was_taken.q.val();
        self.sent.d.next = self.slot.sent.val();
        self.got.d.next = self.got_mail.val();
        self.received.d.next = self.heard.val() >> self.symbol.val();

        self.has_mail.next = self.is_offered.q.val();
        self.message.next = self.sent.q.val() | (true << self.is_mail.val());
        self.slot.taken.next = self.was_taken.q.val();
        self.slot.got.next = self.got.q.val();
        self.slot.received.next = self.received.q.val();
        self.slot.is_up.next = self.is_up.q.val();
    }
}
