//! Native flow control: tells the partner to stop and resume, and obeys when told.
//!
//! A message can be destroyed, so "stop" is repeated at every tick and "resume" once in every
//! clock compensation period.
//!
//! Ports: while `has_message`, `message` is an offer that `go` takes. `paused` holds back frames.
//! Timing: `has_message` and `paused` are registers.
//! Reset: while `open` is low. A new channel starts paused until the partner has had time to say
//! that its buffer is still full.

use linkloom_verilog::dialect::*;

use crate::lane::pair::{NATIVE_FLOW, PAIR_BITS, SymbolFields, symbol};
use crate::primitives::index_bits;

/// Where the code lies in the two bytes of the /SNF/ pair.
pub const CODE_FIELD: Field = Field::new(12, 4);

/// Codes from 1 to this pause for two to that power of cycles. Others but `STOP` resume.
const LONGEST_PAUSE_CODE: usize = 8;
const STOP: u8 = 0xf;

#[derive(LogicBlock, Default)]
pub struct NativeFlow {
    about: About,
    pub clock: Signal<In, Clock>,
    pub open: Signal<In, Bit>,
    /// This cycle counts towards a timed pause.
    pub is_waiting: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub period_ends: Signal<In, Bit>,
    pub congested: Signal<In, Bit>,
    pub has_message: Signal<Out, Bit>,
    pub message: Wire<Out>,
    pub go: Signal<In, Bit>,
    pub has_pause: Signal<In, Bit>,
    pub pause_code: Wire<In>,
    pub paused: Signal<Out, Bit>,

    said_stop: DFF<Bit>,
    is_due: DFF<Bit>,
    cycles_left: Reg,
    stopped: DFF<Bit>,
    is_paused: DFF<Bit>,

    header: Const,
    stop: Const,
    first_pause: Const,
    code_place: Field,
    longest_code: Int,
}

impl NativeFlow {
    pub fn new(first_pause: usize) -> Self {
        let bits: usize = index_bits(first_pause.max(1 << LONGEST_PAUSE_CODE) + 1);
        Self {
            about: About::new(
                "native_flow",
                "Tells the partner to stop and resume, and obeys when told.",
            ),
            message: Wire::new(PAIR_BITS),
            pause_code: Wire::new(CODE_FIELD.width()),
            cycles_left: Reg::new(bits),
            header: symbol(NATIVE_FLOW),
            stop: Const::new(CODE_FIELD.width(), STOP),
            first_pause: Const::new(bits, first_pause),
            code_place: SymbolFields::at(1).within(CODE_FIELD),
            longest_code: Int(LONGEST_PAUSE_CODE),
            ..Self::default()
        }
    }
}

impl Logic for NativeFlow {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            said_stop,
            is_due,
            cycles_left,
            stopped,
            is_paused
        );
        self.has_message.next = self.is_due.q.val();
        self.message.next = self.header.val();
        if self.said_stop.q.val() {
            self.message.next = self.header.val() | (self.stop.val() << self.code_place.val());
        }
        self.said_stop.d.next = self.congested.val();
        self.is_due.d.next = (self.is_due.q.val() && !self.go.val())
            || self.congested.val() != self.said_stop.q.val()
            || (self.tick.val() && self.congested.val())
            || self.period_ends.val()
            || !self.open.val();

        if self.is_waiting.val() && self.cycles_left.q.val().any() {
            self.cycles_left.d.next = self.cycles_left.q.val() - 1;
        }
        if self.has_pause.val() {
            self.stopped.d.next = self.pause_code.val() == self.stop.val();
            self.cycles_left.d.next = 0.into();
            for code in 1..(self.longest_code.val() + 1) {
                if self.pause_code.val() == code {
                    self.cycles_left.d.next = (1_usize << code).into();
                }
            }
        }
        if !self.open.val() {
            self.stopped.d.next = false;
            self.cycles_left.d.next = self.first_pause.val();
        }
        self.is_paused.d.next = self.stopped.q.val() || self.cycles_left.q.val().any();
        self.paused.next = self.is_paused.q.val();
    }
}
