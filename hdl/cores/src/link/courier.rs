//! Carries mail and time over a link, in `IDENTITY` blocks with their top bit set. Time goes first.
//!
//! Ports: `slot` is as `MailSlot` says. `has_mail` and `message` are on offer to the sender until
//! `taken`.
//! Timing: a register each way.
//! Reset: while `up` is low, it takes nothing. Time also needs `running`.

use linkloom_verilog::dialect::*;

use super::format::{IS_MAIL, LinkShape, MESSAGE_BITS};
use crate::control::{MAIL_BITS, MailSlot};
use crate::time::{Message, Stamper, TimeSlot};

#[derive(LogicBlock, Default)]
pub struct Courier {
    about: About,
    pub clock: Signal<In, Clock>,
    pub up: Signal<In, Bit>,
    pub running: Wire<In>,
    pub slot: Vec<MailSlot>,
    pub time: Vec<TimeSlot>,
    pub has_mail: Signal<Out, Bit>,
    pub message: Wire<Out>,
    pub taken: Signal<In, Bit>,
    pub got_mail: Signal<In, Bit>,
    pub heard: Wire<In>,

    stamper: Vec<Stamper>,
    is_up: DFF<Bit>,
    offers: Signal<Local, Bit>,
    was_time: Reg,
    is_offered: DFF<Bit>,
    was_taken: DFF<Bit>,
    sent: Reg,
    got: DFF<Bit>,
    received: Reg,
    symbol: Field,
    is_mail: Field,
    is_time: Field,
    time_bits: Field,
}

impl Courier {
    pub fn new(shape: LinkShape) -> Self {
        let (is_time, times) = (Message::default().is_time, usize::from(shape.carries_time));
        let time_bits: Field = Field::new(0, times * is_time.end());
        Self {
            about: About::new("courier", "Carries mail over a link, a symbol to a block."),
            message: Wire::new(MESSAGE_BITS),
            heard: Wire::new(MESSAGE_BITS),
            running: Wire::new(times),
            slot: optional(shape.is_managed.then(MailSlot::default)),
            time: optional(shape.carries_time.then(TimeSlot::default)),
            stamper: optional(shape.carries_time.then(Stamper::new)),
            was_time: Reg::new(times),
            is_time: Field::new(is_time.offset(), times),
            time_bits,
            sent: Reg::new(MAIL_BITS.max(time_bits.width())),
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
        dff_setup!(self, clock, was_time);
        self.is_up.d.next = self.up.val();
        self.was_taken.d.next = self.taken.val();
        self.was_time.d.next = self.sent.q.val() >> self.is_time.val();
        self.got.d.next = self.got_mail.val() && !(self.heard.val() >> self.is_time.val()).any();
        self.received.d.next = self.heard.val() >> self.symbol.val();
        self.offers.next = false;
        self.sent.d.next = 0.into();
        for only in 0..self.slot.len() {
            self.offers.next = self.slot[only].offer.val();
            self.sent.d.next = self.slot[only].sent.val();
            self.slot[only].taken.next = self.was_taken.q.val() && !self.was_time.q.val().any();
            self.slot[only].got.next = self.got.q.val();
            self.slot[only].received.next = self.received.q.val();
            self.slot[only].is_up.next = self.is_up.q.val();
        }
        for only in 0..self.stamper.len() {
            clock!(self, clock, stamper[only]);
            TimeSlot::link(&mut self.time[only], &mut self.stamper[only].slot);
            self.stamper[only].running.next = self.running.val().any();
            self.stamper[only].was_taken.next =
                self.was_taken.q.val() && self.was_time.q.val().any();
            self.stamper[only].got.next =
                self.got_mail.val() && (self.heard.val() >> self.is_time.val()).any();
            self.stamper[only].heard.next = self.heard.val() >> self.time_bits.val();
            if self.stamper[only].is_due.val() {
                self.offers.next = true;
                self.sent.d.next = self.stamper[only].message.val();
            }
        }
        self.is_offered.d.next =
            self.offers.val() && self.is_up.q.val() && !self.taken.val() && !self.was_taken.q.val();
        self.has_mail.next = self.is_offered.q.val();
        self.message.next = self.sent.q.val() | (true << self.is_mail.val());
    }
}
