//! What one peer has sent: how far its buffers are filled and taken, and what may go to the host.
//!
//! A request or a response must not pass a posted write. So each of those channels marks how far it
//! and the posted channel are filled, and releases that batch once the writes have gone. Nothing
//! else waits for anything, which is the passing that prevents deadlock.
//!
//! Timing: `offers` shows a posted write 2 cycles after `accepts`, and another packet after 3.
//! Reset: `clear`.

use linkloom_verilog::dialect::*;

use crate::htoe::packet::CHANNELS;
use crate::htoe::shape::Shape;

#[derive(LogicBlock, Default)]
pub struct Inbox {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub is_up: Signal<In, Bit>,
    pub accepts: Signal<In, Bit>,
    pub now_filled: Wire<In>,
    pub takes: Wire<In>,
    pub filled: Wire<Out>,
    pub taken: Wire<Out>,
    pub offers: Wire<Out>,
    pub has_response: Signal<Out, Bit>,

    filled_to: Reg,
    taken_to: Vec<Reg>,
    offering: Vec<DFF<Bit>>,
    /// For requests and for responses.
    batch_end: Vec<Reg>,
    writes_before: Vec<Reg>,
    is_released: Vec<DFF<Bit>>,
    pointer: Vec<Field>,
}

impl Inbox {
    pub fn new(shape: &Shape) -> Self {
        let pointer = |channel: usize| Reg::new(shape.pointer_bits(channel));
        Self {
            about: About::new(
                "inbox",
                "One peer's receiving buffers, and HyperTransport's order among them.",
            ),
            now_filled: Wire::new(shape.pointers_bits()),
            takes: Wire::new(CHANNELS),
            filled: Wire::new(shape.pointers_bits()),
            taken: Wire::new(shape.pointers_bits()),
            offers: Wire::new(CHANNELS),
            filled_to: Reg::new(shape.pointers_bits()),
            taken_to: (0..CHANNELS).map(pointer).collect(),
            offering: (0..CHANNELS).map(|_| DFF::default()).collect(),
            batch_end: (1..CHANNELS).map(pointer).collect(),
            writes_before: (1..CHANNELS).map(|_| pointer(0)).collect(),
            is_released: (1..CHANNELS).map(|_| DFF::default()).collect(),
            pointer: shape.pointers(),
            ..Self::default()
        }
    }
}

impl Logic for Inbox {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, filled_to);
        if self.accepts.val() {
            self.filled_to.d.next = self.now_filled.val();
        }
        if self.clear.val() {
            self.filled_to.d.next = 0.into();
        }
        self.filled.next = self.filled_to.q.val();
        self.taken.next = 0.into();
        for c in 0..self.taken_to.len() {
            dff_setup!(self, clock, taken_to[c], offering[c]);
            if self.takes.val().get_bit(c) {
                self.taken_to[c].d.next = self.taken_to[c].q.val() + 1;
            }
            if self.clear.val() {
                self.taken_to[c].d.next = 0.into();
            }
            self.taken.next =
                self.taken.val() | (self.taken_to[c].q.val() << self.pointer[c].val());
            self.offers.next = self.offers.val().replace_bit(c, self.offering[c].q.val());
        }

        self.offering[0].d.next = self.is_up.val()
            && self.taken_to[0].q.val() != (self.filled_to.q.val() >> self.pointer[0].val());
        for b in 0..self.batch_end.len() {
            dff_setup!(self, clock, batch_end[b], writes_before[b], is_released[b]);
            self.is_released[b].d.next = self.is_released[b].q.val()
                || self.taken_to[0].q.val() == self.writes_before[b].q.val();
            if self.taken_to[b + 1].q.val() == self.batch_end[b].q.val() {
                self.batch_end[b].d.next = self.filled_to.q.val() >> self.pointer[b + 1].val();
                self.writes_before[b].d.next = self.filled_to.q.val() >> self.pointer[0].val();
                self.is_released[b].d.next = false;
            }
            if self.clear.val() {
                self.batch_end[b].d.next = 0.into();
            }
            self.offering[b + 1].d.next = self.is_up.val() && self.is_released[b].d.val();
        }
        self.has_response.next = self.taken_to[2].q.val() != self.batch_end[1].q.val();
    }
}
