//! A processor's client of the mailroom: a tray each way, behind two registers.
//!
//! Ports: the processor makes and checks the CRC, as a host on the serial line does.
//! Timing: `mail` comes from registers.
//! Reset: empties both trays.

use linkloom_registers::mailbox as map;
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, field};
use crate::control::mail::{CLOSE, OPEN, Tray};
use crate::control::{Bank, MailPort, word};

const _: () = assert!(map::OPEN == OPEN as u32 && map::CLOSE == CLOSE as u32);

#[derive(LogicBlock, Default)]
pub struct Mailbox {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub mail: MailPort,

    bank: Bank,
    letter: Tray,
    reply: Tray,
    /// As a read saw it.
    had_symbol: DFF<Bit>,

    put: Int,
    get: Int,
    symbol: Field,
    has_symbol: Field,
    is_sending: Field,
}

impl Mailbox {
    pub fn new() -> Self {
        Self {
            about: About::new("mailbox", "A processor's letters, and their replies."),
            bank: Bank::new(map::BLOCK.times(1)),
            letter: Tray::new(),
            reply: Tray::new(),
            put: word(map::PUT),
            get: word(map::GET),
            symbol: field(map::PUT_SYMBOL),
            has_symbol: field(map::HAS_SYMBOL),
            is_sending: field(map::IS_SENDING),
            ..Self::default()
        }
    }
}

impl Logic for Mailbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank, letter, reply, had_symbol);
        self.bank.rst.next = self.rst.val();
        AccessIn::link(&mut self.bus, &mut self.bank.bus);

        self.letter.rst.next = self.rst.val();
        self.letter.got.next = self.bank.writes.val().get_bit(self.put.val());
        self.letter.received.next = self.bus.write_data.val() >> self.symbol.val();
        self.letter.taken.next = self.mail.taken.val();
        self.mail.offer.next = self.letter.offer.val();
        self.mail.sent.next = self.letter.sent.val();

        self.reply.rst.next = self.rst.val();
        self.reply.got.next = self.mail.got.val();
        self.reply.received.next = self.mail.received.val();
        self.had_symbol.d.next = self.reply.offer.val();
        self.reply.taken.next =
            self.bank.reads.val().get_bit(self.get.val()) && self.had_symbol.q.val();
        self.bank.shown[0][self.get.val()].next = self.reply.sent.val()
            | (self.reply.offer.val() << self.has_symbol.val())
            | (self.letter.is_full.val() << self.is_sending.val());
    }
}
