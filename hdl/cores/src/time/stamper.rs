//! One link's part of the global counter: it passes on the node's questions, and answers the far end's.
//!
//! Ports: `message` is to be sent while `is_due`, and changes in every cycle. `was_taken` says that
//! the message of 2 cycles ago has gone. An answer that has waited too long to say so is dropped.
//! Timing: `slot.has_answer` follows `got` by 1 cycle.
//! Reset: while `running` is low.

use linkloom_verilog::dialect::*;

use super::format::{Message, PART_BITS, TimeSlot, upper_parts};

#[derive(LogicBlock, Default)]
pub struct Stamper {
    about: About,
    pub clock: Signal<In, Clock>,
    pub running: Signal<In, Bit>,
    pub slot: TimeSlot,
    pub is_due: Signal<Out, Bit>,
    pub message: Wire<Out>,
    pub was_taken: Signal<In, Bit>,
    pub got: Signal<In, Bit>,
    pub heard: Wire<In>,

    is_up: DFF<Bit>,
    is_asked: DFF<Bit>,
    /// Bit 0 says that an answer is owed, and the others follow it.
    owes: Reg,
    part: Reg,
    waited: Reg,
    has_answer: DFF<Bit>,
    answer: Reg,
    at: Message,
    upper_part: Vec<Field>,
}

impl Stamper {
    pub fn new() -> Self {
        let at: Message = Message::default();
        Self {
            about: About::new(
                "stamper",
                "Passes on the global counter's questions, and answers the far end's.",
            ),
            message: Wire::new(at.is_time.end()),
            heard: Wire::new(at.is_time.end()),
            owes: Reg::new(3),
            part: Reg::new(PART_BITS),
            waited: Reg::new(at.waited.width()),
            answer: Reg::new(at.body.width()),
            upper_part: upper_parts(),
            ..Self::default()
        }
    }
}

impl Logic for Stamper {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, is_up, is_asked, owes, part, waited, has_answer, answer
        );
        self.is_up.d.next = self.running.val();
        self.slot.is_up.next = self.is_up.q.val();
        self.is_asked.d.next =
            self.got.val() && !(self.heard.val() >> self.at.is_answer.val()).any();
        self.has_answer.d.next = self.got.val()
            && (self.heard.val() >> self.at.is_answer.val()).any()
            && self.slot.is_upstream.val();
        self.slot.has_answer.next = self.has_answer.q.val();
        self.answer.d.next = 0.into();
        if self.slot.is_upstream.val() {
            self.answer.d.next = self.heard.val() >> self.at.body.val();
        }
        self.slot.answer.next = self.answer.q.val();

        self.waited.d.next = self.waited.q.val() + 1;
        if !self.owes.q.val().get_bit(0) {
            self.waited.d.next = 0.into();
        }
        if !self.owes.q.val().get_bit(0) && !self.is_asked.q.val() {
            self.part.d.next = self.heard.val() >> self.at.part.val();
        }
        self.owes.d.next = (self.owes.q.val() << 1)
            | (self.is_up.q.val()
                && (self.is_asked.q.val() || self.owes.q.val().get_bit(0))
                && !self.waited.q.val().all()
                && !(self.was_taken.val() && self.owes.q.val().get_bit(2)));
        self.slot.has_asked.next = self.was_taken.val() && !self.owes.q.val().get_bit(2);
        self.is_due.next = self.owes.q.val().get_bit(0)
            || (self.slot.asks.val() && self.slot.is_upstream.val() && self.is_up.q.val());

        self.message.next = (self.slot.count.val() >> self.at.low.val())
            | (self.waited.q.val() << self.at.waited.val());
        for p in 0..self.upper_part.len() {
            if self.part.q.val() == p + 1 {
                self.message.next = self.slot.count.val() >> self.upper_part[p].val();
            }
        }
        self.message.next = self.message.val()
            | (self.slot.is_valid.val() << self.at.is_valid.val())
            | (true << self.at.is_answer.val());
        if !self.owes.q.val().get_bit(0) {
            self.message.next = self.slot.part.val();
        }
        self.message.next = self.message.val() | (true << self.at.is_time.val());
    }
}
