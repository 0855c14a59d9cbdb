//! A client of the mailroom on a serial line.
//!
//! Each way has a tray, so the mailroom sees only whole letters, at its own speed. A slow or noisy
//! line therefore cannot keep it from the links.
//!
//! Ports: `divisor` is the cycles in a bit, and zero means the design's. `rx` may change at any
//! time. A letter that begins while its tray is full is lost.
//! Timing: `mail` and `tx` come from registers.
//! Reset: empties both trays.

use linkloom_registers::letter::{ESCAPE, ESCAPED, FLAG};
use linkloom_verilog::dialect::*;

use super::{DIVISOR_BITS, Symbol, Tray, UartReceiver, UartSender};
use crate::control::{ControlShape, MAIL_BITS, MailPort};

/// A core's `uart_*` ports, which have no bits unless it has a UART.
#[derive(LogicInterface)]
pub struct UartPins {
    pub rx: Wire<In>,
    pub tx: Wire<Out>,
    pub divisor: Wire<In>,
}

impl UartPins {
    pub fn new(exists: bool) -> Self {
        Self {
            rx: Wire::new(exists.into()),
            tx: Wire::new(exists.into()),
            divisor: Wire::new(usize::from(exists) * DIVISOR_BITS),
        }
    }

    pub fn of(control: Option<ControlShape>) -> Self {
        Self::new(control.is_some_and(|shape| shape.uart_divisor.is_some()))
    }
}

impl Default for UartPins {
    fn default() -> Self {
        Self::new(false)
    }
}

#[derive(LogicBlock, Default)]
pub struct SerialPort {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub uart: UartPins,
    pub mail: MailPort,

    is_usual: DFF<Bit>,
    cycles_a_bit: Reg,

    receiver: UartReceiver,
    heard: Reg,
    heard_flag: DFF<Bit>,
    heard_escape: DFF<Bit>,
    /// The two cycles after a byte: one for an `OPEN` before it, and one for itself.
    may_open: DFF<Bit>,
    may_store: DFF<Bit>,
    is_inside: DFF<Bit>,
    follows_escape: DFF<Bit>,
    stores: DFF<Bit>,
    meant: Wire<Local>,
    stored: Reg,
    in_tray: Tray,

    out_tray: Tray,
    /// A byte is chosen, and then handed to the sender.
    chooses: DFF<Bit>,
    hands_over: DFF<Bit>,
    needs_escape: DFF<Bit>,
    has_begun: DFF<Bit>,
    has_escaped: DFF<Bit>,
    takes: DFF<Bit>,
    due: Wire<Local>,
    chosen: Reg,
    sender: UartSender,

    symbol: Symbol,
    usual_divisor: Const,
    flag: Const,
    escape: Const,
    escaped: Const,
}

impl SerialPort {
    pub fn new(divisor: usize) -> Self {
        Self {
            about: About::new(
                "serial_port",
                "Carries letters between a UART and the mailroom, framed as in RFC 1662.",
            ),
            uart: UartPins::new(true),
            cycles_a_bit: Reg::new(DIVISOR_BITS),
            receiver: UartReceiver::new(),
            heard: Reg::new(8),
            meant: Wire::new(8),
            stored: Reg::new(MAIL_BITS),
            in_tray: Tray::new(),
            out_tray: Tray::new(),
            due: Wire::new(8),
            chosen: Reg::new(8),
            sender: UartSender::new(),
            usual_divisor: Const::new(DIVISOR_BITS, divisor),
            flag: Const::new(8, FLAG),
            escape: Const::new(8, ESCAPE),
            escaped: Const::new(8, ESCAPED),
            ..Self::default()
        }
    }
}

impl Logic for SerialPort {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, in_tray, out_tray, sender);
        dff_setup!(
            self,
            clock,
            is_usual,
            cycles_a_bit,
            heard,
            heard_flag,
            heard_escape
        );
        dff_setup!(
            self,
            clock,
            may_open,
            may_store,
            is_inside,
            follows_escape,
            stores,
            stored
        );
        dff_setup!(
            self,
            clock,
            chooses,
            hands_over,
            needs_escape,
            has_begun,
            has_escaped
        );
        dff_setup!(self, clock, takes, chosen);
        self.is_usual.d.next = !self.uart.divisor.val().any();
        self.cycles_a_bit.d.next = self.uart.divisor.val();
        if self.is_usual.q.val() {
            self.cycles_a_bit.d.next = self.usual_divisor.val();
        }

        self.receiver.rst.next = self.rst.val();
        self.receiver.divisor.next = self.cycles_a_bit.q.val();
        self.receiver.line.next = self.uart.rx.val().any();
        if self.receiver.got.val() {
            self.heard.d.next = self.receiver.byte.val();
            self.heard_flag.d.next = self.receiver.byte.val() == self.flag.val();
            self.heard_escape.d.next = self.receiver.byte.val() == self.escape.val();
        }
        self.may_open.d.next = self.receiver.got.val();
        self.may_store.d.next = self.may_open.q.val();
        self.stores.d.next = false;
        self.meant.next = self.heard.q.val();
        if self.follows_escape.q.val() {
            self.meant.next = self.heard.q.val() ^ self.escaped.val();
        }
        self.stored.d.next = self.meant.val();
        if self.may_open.q.val() {
            self.stores.d.next = !self.heard_flag.q.val() && !self.is_inside.q.val();
            self.stored.d.next = self.meant.val() | self.symbol.open.val();
        } else if self.heard_flag.q.val() {
            // `FLAG` has bit 0 clear, as `CLOSE` must.
            self.stored.d.next = self.meant.val() | self.symbol.close.val();
        }
        if self.may_store.q.val() {
            self.stores.d.next = !self.heard_escape.q.val();
            self.follows_escape.d.next = self.heard_escape.q.val();
            self.is_inside.d.next = !self.heard_flag.q.val();
        }
        self.in_tray.rst.next = self.rst.val();
        self.in_tray.got.next = self.stores.q.val();
        self.in_tray.received.next = self.stored.q.val();
        self.in_tray.taken.next = self.mail.taken.val();
        self.mail.offer.next = self.in_tray.offer.val();
        self.mail.sent.next = self.in_tray.sent.val();

        self.out_tray.rst.next = self.rst.val();
        self.out_tray.got.next = self.mail.got.val();
        self.out_tray.received.next = self.mail.received.val();
        self.out_tray.taken.next = self.takes.q.val();
        self.chooses.d.next = self.out_tray.offer.val()
            && self.sender.is_ready.val()
            && !(self.chooses.q.val() || self.hands_over.q.val());
        self.hands_over.d.next = self.chooses.q.val();
        self.due.next = self.out_tray.sent.val() >> self.symbol.byte.val();
        self.chosen.d.next = self.due.val();
        self.needs_escape.d.next = !self.has_escaped.q.val()
            && (self.due.val() == self.flag.val() || self.due.val() == self.escape.val());
        self.takes.d.next = self.chooses.q.val() && self.has_begun.q.val();
        if !self.has_begun.q.val() || self.out_tray.sent.val().get_bit(self.symbol.is_mark.val()) {
            self.chosen.d.next = self.flag.val();
            self.has_begun.d.next = self.has_begun.q.val() != self.chooses.q.val();
        } else if self.needs_escape.q.val() {
            self.chosen.d.next = self.escape.val();
            self.takes.d.next = false;
            self.has_escaped.d.next = self.has_escaped.q.val() || self.chooses.q.val();
        } else if self.has_escaped.q.val() {
            self.chosen.d.next = self.due.val() ^ self.escaped.val();
            self.has_escaped.d.next = !self.chooses.q.val();
        }
        self.sender.rst.next = self.rst.val();
        self.sender.divisor.next = self.cycles_a_bit.q.val();
        self.sender.put.next = self.hands_over.q.val();
        self.sender.byte.next = self.chosen.q.val();
        self.uart.tx.next = self.sender.line.val().into();

        if self.rst.val() {
            self.is_inside.d.next = false;
            self.follows_escape.d.next = false;
            self.chooses.d.next = false;
            self.has_begun.d.next = false;
            self.has_escaped.d.next = false;
        }
    }
}
