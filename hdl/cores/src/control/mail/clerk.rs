//! Reads the letter in the tray, and writes the one that leaves: the same one for its next hop, or
//! the reply to it. Accesses are made as they are read, so a reply is never stored.
//!
//! Ports: `offer`, `sent` and `taken` are the tray's, whose `CLOSE` is taken last of all. `put`
//! and `written` go to the dispatcher while it `is_ready`. `is_waiting` is high while the port `to` is
//! not known to be up, until `gives_up`.
//! Timing: one step every 3 cycles at most. `is_up` must follow `to` within 2.
//! Reset: abandons the letter.

use linkloom_registers::letter::{ANSWERED, RETURNED};
use linkloom_verilog::dialect::*;

use super::{PORT_BITS, Symbol};
use crate::control::MAIL_BITS;
use crate::control::bus::{DATA_BITS, RequestOut, WORD_ADDRESS_BITS};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Sort,
    AwaitLink,
    Open,
    MarkReply,
    Copy,
    TakeAddress,
    TakeValue,
    Access,
    GiveResult,
    Finish,
}

#[derive(LogicBlock, Default)]
pub struct Clerk {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub offer: Signal<In, Bit>,
    pub sent: Wire<In>,
    pub taken: Signal<Out, Bit>,
    pub is_reply: Signal<In, Bit>,
    pub way_back: Wire<In>,
    pub from: Wire<In>,
    pub to: Wire<Out>,
    pub is_forwarding: Signal<Out, Bit>,
    pub is_executing: Signal<Out, Bit>,
    pub is_up: Signal<In, Bit>,
    pub is_waiting: Signal<Out, Bit>,
    pub gives_up: Signal<In, Bit>,
    pub is_ready: Signal<In, Bit>,
    pub put: Signal<Out, Bit>,
    pub written: Wire<Out>,
    pub bus: RequestOut,

    step: DFF<Step>,
    /// A step is taken, and one was in the cycle before.
    acts: DFF<Bit>,
    has_acted: DFF<Bit>,
    /// What the tray shows.
    is_end: Signal<Local, Bit>,
    is_access: DFF<Bit>,
    exit: Reg,
    forwards: DFF<Bit>,
    executes: DFF<Bit>,
    waits: DFF<Bit>,
    takes: DFF<Bit>,
    puts: DFF<Bit>,
    next_symbol: Reg,
    requests: DFF<Bit>,
    writes: DFF<Bit>,
    has_failed: DFF<Bit>,
    address_high: Reg,
    address_low: Reg,
    write_data: Reg,
    read_data: Reg,
    byte_index: Reg,
    result: Reg,

    symbol: Symbol,
    bytes: Vec<Field>,
    high_bits: Field,
    answered: Const,
    returned: Const,
}

impl Clerk {
    pub fn new(from_bits: usize) -> Self {
        let high_bits: Field = Field::new(8, WORD_ADDRESS_BITS - 8);
        Self {
            about: About::new(
                "clerk",
                "Passes a letter on, or makes its register accesses and writes the reply.",
            ),
            sent: Wire::new(MAIL_BITS),
            way_back: Wire::new(PORT_BITS),
            from: Wire::new(from_bits),
            to: Wire::new(PORT_BITS),
            written: Wire::new(MAIL_BITS),
            exit: Reg::new(PORT_BITS),
            next_symbol: Reg::new(MAIL_BITS),
            address_high: Reg::new(high_bits.width()),
            address_low: Reg::new(8),
            write_data: Reg::new(DATA_BITS),
            read_data: Reg::new(DATA_BITS),
            byte_index: Reg::new(2),
            result: Reg::new(8),
            bytes: (0..4).map(|index| Field::new(8 * index, 8)).collect(),
            high_bits,
            answered: Const::new(8, ANSWERED),
            returned: Const::new(8, RETURNED),
            ..Self::default()
        }
    }
}

impl Logic for Clerk {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, acts, has_acted, is_access, exit, waits);
        dff_setup!(self, clock, forwards, executes, takes, puts, next_symbol);
        dff_setup!(
            self, clock, requests, writes, has_failed, byte_index, result
        );
        dff_setup!(
            self,
            clock,
            address_high,
            address_low,
            write_data,
            read_data
        );
        self.acts.d.next = self.offer.val()
            && self.is_ready.val()
            && !(self.acts.q.val() || self.has_acted.q.val() || self.requests.q.val());
        self.has_acted.d.next = self.acts.q.val();
        self.is_end.next = self.sent.val().get_bit(self.symbol.is_mark.val());
        self.is_access.d.next = self.sent.val().get_bit(self.symbol.reads.val())
            != self.sent.val().get_bit(self.symbol.writes.val());
        self.waits.d.next = self.step.q.val() == Step::AwaitLink;
        for b in 0..self.bytes.len() {
            if b == 0 || self.byte_index.q.val() == b {
                self.result.d.next = self.read_data.q.val() >> self.bytes[b].val();
            }
        }

        // These count only beside `puts`, or are loaded again before they are used.
        self.next_symbol.d.next = self.sent.val();
        match self.step.q.val() {
            Step::Sort => {
                self.executes.d.next =
                    self.acts.q.val() && !self.is_reply.val() && self.is_access.q.val();
                self.forwards.d.next = !self.is_reply.val() && !self.is_access.q.val();
                self.has_failed.d.next = false;
                self.exit.d.next = self.sent.val() >> self.symbol.port.val();
                if self.is_reply.val() {
                    self.exit.d.next = self.way_back.val();
                }
            }
            Step::Open => self.next_symbol.d.next = self.symbol.open.val(),
            Step::MarkReply => {
                self.next_symbol.d.next = self.returned.val();
                if self.executes.q.val() {
                    self.next_symbol.d.next = self.answered.val();
                }
            }
            Step::Copy => {
                self.writes.d.next = self.sent.val().get_bit(self.symbol.writes.val());
                self.address_high.d.next = self.sent.val() >> self.symbol.port.val();
                self.byte_index.d.next = 0.into();
                if self.is_end.val() && self.forwards.q.val() {
                    self.next_symbol.d.next = self.from.val();
                }
            }
            Step::TakeAddress => {
                self.address_low.d.next = self.sent.val() >> self.symbol.byte.val();
            }
            Step::GiveResult => self.next_symbol.d.next = self.result.q.val(),
            _ => {}
        }
        if self.waits.q.val() && !self.forwards.q.val() && !self.is_reply.val() {
            self.exit.d.next = self.from.val();
        }

        self.takes.d.next = false;
        self.puts.d.next = false;
        if self.acts.q.val() {
            match self.step.q.val() {
                Step::Sort => self.step.d.next = Step::AwaitLink,
                Step::AwaitLink => {
                    // A reply is sent whether or not its link is up: if not, that is its end.
                    if self.is_up.val() || self.executes.q.val() {
                        self.step.d.next = Step::Open;
                    } else if self.gives_up.val() {
                        self.forwards.d.next = false;
                        self.step.d.next = Step::Open;
                    }
                }
                Step::Open => {
                    self.puts.d.next = true;
                    self.takes.d.next = self.forwards.q.val();
                    self.step.d.next = Step::MarkReply;
                }
                Step::MarkReply => {
                    self.puts.d.next = !self.forwards.q.val() && !self.is_reply.val();
                    self.step.d.next = Step::Copy;
                }
                Step::Copy => {
                    self.takes.d.next = !self.is_end.val();
                    self.puts.d.next = true;
                    if self.is_end.val() && self.forwards.q.val() {
                        self.forwards.d.next = false;
                    } else if self.is_end.val() {
                        self.step.d.next = Step::Finish;
                    } else if self.executes.q.val() && self.is_access.q.val() {
                        self.puts.d.next = false;
                        self.step.d.next = Step::TakeAddress;
                    }
                }
                Step::TakeAddress => {
                    self.takes.d.next = !self.is_end.val();
                    self.step.d.next = Step::Access;
                    if self.writes.q.val() {
                        self.step.d.next = Step::TakeValue;
                    }
                }
                Step::TakeValue => {
                    self.takes.d.next = !self.is_end.val();
                    self.write_data.d.next = (self.write_data.q.val() >> 8)
                        | ((self.sent.val() >> self.symbol.byte.val()) << self.bytes[3].val());
                    self.byte_index.d.next = self.byte_index.q.val() + 1;
                    if self.byte_index.q.val().all() {
                        self.step.d.next = Step::Access;
                    }
                }
                Step::Access => {
                    // A tag follows every access, so one that the letter ends with is cut short.
                    self.has_failed.d.next = self.has_failed.q.val() || self.is_end.val();
                    self.requests.d.next = !self.has_failed.d.val();
                    self.step.d.next = Step::GiveResult;
                }
                Step::GiveResult => {
                    self.puts.d.next = !self.has_failed.q.val();
                    self.byte_index.d.next = self.byte_index.q.val() + 1;
                    if self.writes.q.val() || self.byte_index.q.val().all() {
                        self.step.d.next = Step::Copy;
                    }
                }
                Step::Finish => {
                    self.takes.d.next = true;
                    self.step.d.next = Step::Sort;
                }
            }
        }
        if self.requests.q.val() {
            self.read_data.d.next = self.bus.read_data.val();
        }
        if self.bus.done.val() {
            self.requests.d.next = false;
            self.has_failed.d.next = self.bus.failed.val();
        }
        if self.rst.val() {
            self.step.d.next = Step::Sort;
            self.acts.d.next = false;
            self.requests.d.next = false;
        }

        self.taken.next = self.takes.q.val();
        self.to.next = self.exit.q.val();
        self.is_forwarding.next = self.forwards.q.val();
        self.is_executing.next = self.executes.q.val();
        self.is_waiting.next = self.waits.q.val();
        self.put.next = self.puts.q.val();
        self.written.next = self.next_symbol.q.val();
        self.bus.request.next = self.requests.q.val();
        self.bus.write.next = self.writes.q.val();
        self.bus.address.next =
            (self.address_high.q.val() << self.high_bits.val()) | self.address_low.q.val();
        self.bus.write_data.next = self.write_data.q.val();
    }
}
