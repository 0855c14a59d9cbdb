//! A processor's frames, through FIFOs behind registers.
//!
//! Ports: `loan` joins a `Takeover`, or an endpoint of its own, for which `may_send` is tied high.
//! Frames must not interleave. `wants_attention` is the interrupt, a level.
//! Timing: frames are held whole both ways, so the stream never waits for the processor in mid-frame.
//! Reset: drops every frame, and clears `OPEN`. It must come with the stream's.

mod inbox;
mod outbox;
mod sorter;

use linkloom_registers::frames as map;
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, DATA_BITS, field};
use crate::control::{Bank, word};
use crate::primitives::Counter;
use crate::takeover::{AxisSource, Borrower, FramesIn, StreamShape};
use inbox::Inbox;
use outbox::Outbox;

#[derive(LogicBlock, Default)]
pub struct Frames {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub loan: Borrower,
    pub wants_attention: Wire<Out>,

    was_reset: DFF<Bit>,
    bank: Bank,
    outbox: Outbox,
    inbox: Inbox,
    /// Between nodes no frame is damaged or too long, and they can all wait.
    drops: Vec<Counter>,
    is_open: Signal<Local, Bit>,
    has_room: DFF<Bit>,
    has_frame: Signal<Local, Bit>,
    attention: DFF<Bit>,

    control: Int,
    open: Field,
    on_frame: Field,
    on_room: Field,
    status: Int,
    source: Field,
    shows_frame: Field,
    shows_room: Field,
    shows_filling: Field,
    shows_open: Field,
    send: Int,
    send_data: Int,
    receive_data: Int,
    release: Int,
    dropped: Int,
}

impl Frames {
    /// Frames have up to `longest` bytes. Unless the stream `can_wait`, it ignores `tready`.
    pub fn new(shape: StreamShape, longest: usize, can_wait: bool) -> Self {
        Self {
            about: About::new(
                "frames",
                "A processor's frames, through FIFOs behind registers.",
            ),
            loan: Borrower::new(shape),
            wants_attention: Wire::new(1),
            bank: Bank::new(map::BLOCK.times(1)),
            outbox: Outbox::new(shape, longest),
            inbox: Inbox::new(shape, longest, can_wait),
            drops: optional((shape.node_bits == 0).then(|| Counter::new(DATA_BITS, 1))),
            control: word(map::CONTROL),
            open: field(map::OPEN),
            on_frame: field(map::ON_FRAME),
            on_room: field(map::ON_ROOM),
            status: word(map::STATUS),
            source: field(map::SOURCE),
            shows_frame: field(map::HAS_FRAME),
            shows_room: field(map::HAS_ROOM),
            shows_filling: field(map::WANTS_DATA),
            shows_open: field(map::IS_OPEN),
            send: word(map::SEND),
            send_data: word(map::SEND_DATA),
            receive_data: word(map::RECEIVE_DATA),
            release: word(map::RELEASE),
            dropped: word(map::DROPPED),
            ..Self::default()
        }
    }
}

impl Logic for Frames {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, was_reset, bank, outbox, inbox, has_room, attention
        );
        self.was_reset.d.next = self.rst.val();
        self.bank.rst.next = self.was_reset.q.val();
        AccessIn::link(&mut self.bus, &mut self.bank.bus);
        self.is_open.next =
            (self.bank.stored[0][self.control.val()].val() >> self.open.val()).any();

        self.outbox.rst.next = self.was_reset.q.val();
        self.outbox.is_open.next = self.is_open.val();
        self.outbox.begins.next =
            self.bank.writes.val().get_bit(self.send.val()) && self.has_room.q.val();
        self.outbox.adds.next = self.bank.writes.val().get_bit(self.send_data.val());
        self.outbox.value.next = self.bus.write_data.val();
        self.outbox.may_send.next = self.loan.may_send.val();
        self.loan.wants.next = self.is_open.val();
        self.loan.is_busy.next = self.outbox.is_busy.val();
        AxisSource::link(&mut self.loan.sent, &mut self.outbox.sent);
        self.has_room.d.next =
            self.outbox.has_room.val() && self.is_open.val() && self.loan.may_send.val();

        self.inbox.rst.next = self.was_reset.q.val();
        FramesIn::link(&mut self.loan.received, &mut self.inbox.received);
        self.inbox.is_open.next = self.is_open.val();
        self.inbox.takes.next =
            self.bank.reads.val().get_bit(self.receive_data.val()) && self.is_open.val();
        self.inbox.releases.next =
            self.bank.writes.val().get_bit(self.release.val()) && self.is_open.val();
        self.has_frame.next = self.inbox.has_frame.val() && self.is_open.val();

        self.bank.shown[0][self.status.val()].next = self.inbox.length.val()
            | (self.inbox.source.val() << self.source.val())
            | (self.has_frame.val() << self.shows_frame.val())
            | (self.has_room.q.val() << self.shows_room.val())
            | (self.outbox.wants_data.val() << self.shows_filling.val())
            | (self.is_open.val() << self.shows_open.val());
        self.bank.shown[0][self.receive_data.val()].next = self.inbox.data.val();
        self.bank.shown[0][self.dropped.val()].next = 0.into();
        for only in 0..self.drops.len() {
            clock!(self, clock, drops[only]);
            self.drops[only].clear.next = self.was_reset.q.val();
            self.drops[only].step.next = self.inbox.dropped.val().into();
            self.drops[only].snapshot.next = false;
            self.bank.shown[0][self.dropped.val()].next = self.drops[only].count.val();
        }
        self.attention.d.next = (self.has_frame.val()
            && (self.bank.stored[0][self.control.val()].val() >> self.on_frame.val()).any())
            || (self.has_room.q.val()
                && (self.bank.stored[0][self.control.val()].val() >> self.on_room.val()).any());
        self.wants_attention.next = self.attention.q.val().into();
    }
}
