//! Takes one letter at a time from any port, and carries it out or passes it on.
//!
//! Ports: `link` joins the links, and `bus` the hub. A `client` is where letters start and their
//! replies end: the serial port, or a processor's mailbox. It keeps the rules of a `MailPort`, but:
//! - It offers a whole letter without pausing, as a `Tray` does: the bytes with their CRC, and
//!   `CLOSE`. `taken` may be long in coming.
//! - It is given `OPEN`, the bytes with their CRC, and `CLOSE`, and cannot refuse them.
//!
//! `is_damaged` pulses for each letter that had a wrong CRC or no end. `is_quiet` is low from
//! before a letter's first access until 32 cycles after the last symbol of its reply was taken.
//! Timing: every output is a register, and every input goes into one through at most one gate.
//! Reset: abandons the letter.

use linkloom_registers::letter::PATIENCE_CYCLES;
use linkloom_verilog::dialect::*;

use super::{Clerk, Dispatcher, Doorway, Opener, Tray};
use crate::control::bus::RequestOut;
use crate::control::{MailPort, MailSlot};
use crate::primitives::index_bits;

const QUIET_CYCLES: usize = 32;

#[derive(LogicBlock, Default)]
pub struct Mailroom {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub link: Vec<MailPort>,
    pub client: Vec<MailSlot>,
    pub bus: RequestOut,
    pub is_damaged: Signal<Out, Bit>,
    pub is_quiet: Signal<Out, Bit>,

    doorway: Doorway,
    opener: Opener,
    tray: Tray,
    clerk: Clerk,
    dispatcher: Dispatcher,
    knocks: Wire<Local>,
    taken: Wire<Local>,
    ups: Wire<Local>,
    /// For a letter's next byte, or for its link: never both at once.
    is_waiting: DFF<Bit>,
    waited: Reg,
    rested: Reg,

    links: Int,
    too_long: Int,
    long_enough: Int,
}

impl Mailroom {
    /// There must be a link or a client.
    pub fn new(links: usize, clients: usize) -> Self {
        let ports: usize = links + clients;
        let (too_long, long_enough) = (index_bits(PATIENCE_CYCLES), index_bits(QUIET_CYCLES));
        Self {
            about: About::new(
                "mailroom",
                "Takes one letter at a time from any port, and carries it out or passes it on.",
            ),
            link: (0..links).map(|_| MailPort::default()).collect(),
            client: (0..clients).map(|_| MailSlot::default()).collect(),
            doorway: Doorway::new(links, ports),
            opener: Opener::new(),
            tray: Tray::new(),
            clerk: Clerk::new(index_bits(ports)),
            dispatcher: Dispatcher::new(ports),
            knocks: Wire::new(ports),
            taken: Wire::new(ports),
            ups: Wire::new(ports),
            waited: Reg::new(too_long + 1),
            rested: Reg::new(long_enough + 1),
            links: Int(links),
            too_long: Int(too_long),
            long_enough: Int(long_enough),
            ..Self::default()
        }
    }
}

impl Logic for Mailroom {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, doorway, opener, tray, clerk, dispatcher);
        dff_setup!(self, clock, is_waiting, waited, rested);
        for p in 0..self.link.len() {
            self.knocks.next = self.knocks.val().replace_bit(p, self.link[p].got.val());
            self.taken.next = self.taken.val().replace_bit(p, self.link[p].taken.val());
            self.ups.next = self.ups.val().replace_bit(p, self.link[p].is_up.val());
            self.doorway.symbols[p].next = self.link[p].received.val();
            self.link[p].offer.next = self.dispatcher.offers.val().get_bit(p);
            self.link[p].sent.next = self.dispatcher.sent.val();
        }
        for c in 0..self.client.len() {
            self.knocks.next = self
                .knocks
                .val()
                .replace_bit(self.links.val() + c, self.client[c].offer.val());
            self.taken.next = self.taken.val().replace_bit(self.links.val() + c, true);
            // To a request, a client is a link that is never up.
            self.ups.next = self
                .ups
                .val()
                .replace_bit(self.links.val() + c, !self.clerk.is_forwarding.val());
            self.doorway.symbols[self.links.val() + c].next = self.client[c].sent.val();
            self.client[c].taken.next = self.doorway.taken.val().get_bit(self.links.val() + c);
            self.client[c].got.next = self.dispatcher.offers.val().get_bit(self.links.val() + c);
            self.client[c].received.next = self.dispatcher.sent.val();
            self.client[c].is_up.next = true;
        }

        self.doorway.rst.next = self.rst.val();
        self.doorway.knocks.next = self.knocks.val();
        self.doorway.is_free.next = !self.opener.is_busy.val() && !self.tray.is_full.val();
        self.doorway.gives_up.next = self.waited.q.val().get_bit(self.too_long.val());

        self.opener.rst.next = self.rst.val();
        self.opener.got.next = self.doorway.got.val();
        self.opener.received.next = self.doorway.received.val();
        self.opener.gives_up.next = self.doorway.gives_up.val();
        self.is_damaged.next = self.opener.is_damaged.val();

        self.tray.rst.next = self.rst.val();
        self.tray.got.next = self.opener.put.val();
        self.tray.received.next = self.opener.kept.val();
        self.tray.taken.next = self.clerk.taken.val();

        self.clerk.rst.next = self.rst.val();
        self.clerk.offer.next = self.tray.offer.val();
        self.clerk.sent.next = self.tray.sent.val();
        self.clerk.is_reply.next = self.opener.is_reply.val();
        self.clerk.way_back.next = self.opener.way_back.val();
        self.clerk.from.next = self.doorway.from.val();
        self.clerk.is_up.next = self.dispatcher.is_up.val();
        self.clerk.gives_up.next = self.doorway.gives_up.val();
        self.clerk.is_ready.next = self.dispatcher.is_ready.val();
        RequestOut::link(&mut self.bus, &mut self.clerk.bus);

        self.dispatcher.rst.next = self.rst.val();
        self.dispatcher.to.next = self.clerk.to.val();
        self.dispatcher.put.next = self.clerk.put.val();
        self.dispatcher.written.next = self.clerk.written.val();
        self.dispatcher.taken.next = self.taken.val();
        self.dispatcher.ups.next = self.ups.val();

        self.is_waiting.d.next = self.clerk.is_waiting.val()
            || (self.doorway.is_listening.val() && !self.doorway.got.val());
        self.waited.d.next = self.waited.q.val() + 1;
        if !self.is_waiting.q.val() {
            self.waited.d.next = 0.into();
        }
        self.is_quiet.next = self.rested.q.val().get_bit(self.long_enough.val());
        if self.clerk.is_executing.val() {
            self.rested.d.next = 0.into();
        } else if !self.is_quiet.val() {
            self.rested.d.next = self.rested.q.val() + 1;
        }
    }
}
