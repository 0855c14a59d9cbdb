//! Enough of a non-posted request to answer it with an error.

use linkloom_verilog::dialect::*;

use super::packet::{Command, Header, TAG_BITS, WORD_BITS, code};

/// UnitID above SrcTag: what tells a host's open requests apart.
pub const IDENTITY_BITS: usize = 2 * TAG_BITS;
pub const TICKET_BITS: usize = IDENTITY_BITS + 5;

#[derive(Clone, Copy, LogicInterface)]
pub struct Ticket {
    pub tag: Field,
    pub unit: Field,
    pub identity: Field,
    /// The response's `Count`.
    pub count: Field,
    pub word_count: Field,
    pub wants_data: Field,
    /// All but the identity.
    pub size: Field,
}

impl Default for Ticket {
    fn default() -> Self {
        let identity: Field = Field::new(0, IDENTITY_BITS);
        Self {
            tag: Field::new(0, TAG_BITS),
            unit: Field::new(TAG_BITS, TAG_BITS),
            identity,
            count: identity.then(4),
            word_count: identity.then(1).then(3),
            wants_data: identity.then(4).then(1),
            size: identity.then(5),
        }
    }
}

/// Writes out a request's ticket. Combinational.
#[derive(LogicBlock, Default)]
pub struct Ticketer {
    about: About,
    pub request: Wire<In>,
    pub ticket: Wire<Out>,
    command: Command,
    count: Wire<Local>,
    header: Header,
    fields: Ticket,
}

impl Ticketer {
    pub fn new() -> Self {
        Self {
            about: About::new("ht_ticketer", "What it takes to answer a request."),
            request: Wire::new(WORD_BITS),
            ticket: Wire::new(TICKET_BITS),
            command: Command::new(),
            count: Wire::new(4),
            ..Self::default()
        }
    }
}

impl Logic for Ticketer {
    #[hdl_gen]
    fn update(&mut self) {
        self.command.code.next = self.request.val() >> self.header.command.val();
        self.count.next = self.command.is_atomic.val().into();
        if self.command.is_read.val() && self.command.is_doubleword.val() {
            self.count.next = self.request.val() >> self.header.count.val();
        }
        self.ticket.next = (self.request.val() >> self.header.tag.val())
            | ((self.request.val() >> self.header.unit.val()) << self.fields.unit.val())
            | (self.count.val() << self.fields.count.val())
            | ((self.command.is_read.val() || self.command.is_atomic.val())
                << self.fields.wants_data.val());
    }
}

/// The one-word response to a ticket, as it is written between adapters. Only wires.
#[derive(LogicBlock, Default)]
pub struct Reply {
    about: About,
    pub ticket: Wire<In>,
    pub error: Wire<In>,
    pub answers_flush: Signal<In, Bit>,
    pub response: Wire<Out>,
    target_done: Const,
    header: Header,
    fields: Ticket,
}

impl Reply {
    pub fn new() -> Self {
        Self {
            about: About::new("ht_reply", "A response that an adapter makes itself."),
            ticket: Wire::new(TICKET_BITS),
            error: Wire::new(2),
            response: Wire::new(WORD_BITS),
            target_done: Const::new(6, code::TARGET_DONE),
            ..Self::default()
        }
    }
}

impl Logic for Reply {
    #[hdl_gen]
    fn update(&mut self) {
        self.response.next = self.target_done.val()
            | ((self.ticket.val() >> self.fields.unit.val()) << self.header.unit.val())
            | (true << self.header.bridge.val())
            | ((self.ticket.val() >> self.fields.tag.val()) << self.header.tag.val())
            | (self.error.val().get_bit(0) << self.header.error0.val())
            | ((self.ticket.val() >> self.fields.count.val()) << self.header.count.val())
            | (self.error.val().get_bit(1) << self.header.error1.val())
            | ((self.ticket.val() >> self.fields.wants_data.val()) << self.header.omits_data.val())
            | (self.answers_flush.val() << self.header.answers_flush.val());
    }
}
