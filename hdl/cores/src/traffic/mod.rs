//! A traffic generator and checker, which borrow a stream while their registers say so.
//!
//! Ports: `time` rises by one in each cycle. While `time_is_shared`, it is the same on every node.
//! Otherwise only a node's frames to itself, and echoes, have a latency. `events` are to be counted,
//! in the order of the block's counters. `lights` are the status bits `IS_OK` and `HAS_ERROR`.
//! Timing: the checker never holds a frame up. `Composer` gives the pause between frames.
//! Reset: clears the registers but for the descriptors. It must come with the lender's.

mod checker;
mod composer;
mod contexts;
mod descriptors;
mod frame;
mod latency;
mod layout;
mod schedule;

use linkloom_registers::traffic as map;
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, AccessOut};
use crate::control::{Bank, Splitter};
use crate::primitives::Fifo;
use crate::takeover::{AxisSource, Borrower, FramesIn, StreamShape};
use checker::Checker;
use composer::{Composer, EchoFields};
use descriptors::Descriptors;
pub use frame::TIME_BITS;
use frame::Tag;
use latency::Latencies;
use layout::Layout;
use schedule::Schedule;

/// The block's counters.
pub const EVENTS: usize = 8;

const WAITING_ECHOES: usize = 16;

/// For LEDs. Without a generator they have no bits.
#[derive(LogicInterface, Default)]
pub struct Lights {
    pub ok: Wire<Out>,
    pub error: Wire<Out>,
}

impl Lights {
    pub fn new(exist: bool) -> Self {
        Self {
            ok: Wire::new(exist.into()),
            error: Wire::new(exist.into()),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Traffic {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub node: Wire<In>,
    pub time: Wire<In>,
    pub time_is_shared: Signal<In, Bit>,
    pub loan: Borrower,
    pub events: Wire<Out>,
    pub lights: Lights,

    was_reset: DFF<Bit>,
    splitter: Splitter,
    bank: Bank,
    descriptors: Descriptors,
    schedule: Schedule,
    composer: Composer,
    checker: Checker,
    echoes: Fifo,
    latencies: Latencies,
    control: Wire<Local>,
    is_taking: Signal<Local, Bit>,
    is_clearing: DFF<Bit>,
    /// The clearing is done. It is done again once the stream has been given back.
    is_prepared: DFF<Bit>,
    wants: DFF<Bit>,
    may_begin: Signal<Local, Bit>,
    is_running: DFF<Bit>,
    has_echo: DFF<Bit>,
    is_from_here: DFF<Bit>,
    times_frames: DFF<Bit>,
    times_echoes: DFF<Bit>,
    is_echo: Signal<Local, Bit>,
    has_good: DFF<Bit>,
    has_error: DFF<Bit>,
    is_ok: DFF<Bit>,

    at: Layout,
    in_tag: Tag,
    in_echo: EchoFields,
    has_numbers: Flag,
}

impl Traffic {
    pub fn new(shape: StreamShape) -> Self {
        let in_echo: EchoFields = EchoFields::new(shape.node_bits);
        Self {
            about: About::new("traffic", "A traffic generator and checker."),
            node: Wire::new(shape.node_bits),
            time: Wire::new(TIME_BITS),
            loan: Borrower::new(shape),
            events: Wire::new(EVENTS),
            lights: Lights::new(true),
            splitter: Splitter::new(2),
            bank: Bank::new(map::BLOCK.times(1)),
            descriptors: Descriptors::new(shape.node_bits),
            schedule: Schedule::new(),
            composer: Composer::new(shape),
            checker: Checker::new(shape),
            echoes: Fifo::new(WAITING_ECHOES, in_echo.node.end()),
            latencies: Latencies::new(Composer::lead(shape) + Checker::lag(shape)),
            control: Wire::new(map::PASSES.offset + map::PASSES.width),
            in_echo,
            has_numbers: Flag::new(shape.node_bits > 0),
            ..Self::default()
        }
    }
}

impl Logic for Traffic {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            bank,
            descriptors,
            schedule,
            composer,
            checker,
            echoes,
            latencies
        );
        dff_setup!(
            self,
            clock,
            was_reset,
            is_clearing,
            is_prepared,
            wants,
            is_running,
            has_echo
        );
        dff_setup!(
            self,
            clock,
            is_from_here,
            times_frames,
            times_echoes,
            has_good,
            has_error,
            is_ok
        );
        AccessIn::link(&mut self.bus, &mut self.splitter.bus);
        AccessOut::join(&mut self.splitter.slave[0], &mut self.bank.bus);
        AccessOut::join(&mut self.splitter.slave[1], &mut self.descriptors.bus);
        self.was_reset.d.next = self.rst.val();
        self.bank.rst.next = self.was_reset.q.val();
        self.control.next = self.bank.stored[0][self.at.control.val()].val();

        self.is_taking.next = (self.control.val() >> self.at.take_stream.val()).any();
        self.is_clearing.d.next = self.is_taking.val() && !self.is_prepared.q.val();
        if self.is_taking.val() && self.is_clearing.q.val() && self.checker.is_clear.val() {
            self.is_prepared.d.next = true;
        } else if !self.is_taking.val() && !self.wants.q.val() && !self.loan.may_receive.val() {
            self.is_prepared.d.next = false;
        }
        self.wants.d.next =
            self.is_taking.val() && self.is_prepared.q.val() && !self.is_clearing.q.val();
        self.loan.wants.next = self.wants.q.val();
        self.may_begin.next = self.wants.q.val() && self.loan.may_send.val();

        self.descriptors.is_locked.next = (self.control.val() >> self.at.run.val()).any();
        self.descriptors.index.next = self.schedule.index.val();
        self.schedule.run.next =
            (self.control.val() >> self.at.run.val()).any() && self.may_begin.val();
        self.schedule.passes.next = self.control.val() >> self.at.passes.val();
        self.schedule.time.next = self.descriptors.time.val();
        self.schedule.is_last.next = self.descriptors.is_last.val();
        self.schedule.take.next = self.composer.take_frame.val();
        self.composer.rst.next = self.was_reset.q.val();
        self.composer.time.next = self.time.val();
        self.composer.time_is_shared.next = self.time_is_shared.val();
        self.composer.may_begin.next = self.may_begin.val();
        self.composer.has_frame.next = self.schedule.is_due.val();
        self.composer.frame.next = self.descriptors.frame.val();
        self.composer.has_echo.next = self.has_echo.q.val();
        self.composer.echo.next = self.echoes.out_data.val();
        AxisSource::link(&mut self.loan.sent, &mut self.composer.sent);
        self.loan.is_busy.next = self.composer.is_busy.val();
        self.is_running.d.next = self.schedule.is_playing.val()
            || (self.is_running.q.val() && self.composer.is_busy.val());

        FramesIn::link(&mut self.loan.received, &mut self.checker.received);
        self.checker.clear.next = self.is_clearing.q.val();
        self.echoes.rst.next = self.is_clearing.q.val();
        self.echoes.in_valid.next = self.checker.verdict.is_good.val()
            && (self.checker.tag.val() >> self.in_tag.asks_echo.val()).any();
        self.echoes.in_data.next = self.checker.stamp.val()
            | ((self.checker.tag.val() >> self.in_tag.is_shared.val())
                << self.in_echo.is_shared.val())
            | (self.checker.source.val() << self.in_echo.node.val());
        self.echoes.out_ready.next = self.composer.take_echo.val();
        self.has_echo.d.next = self.echoes.out_valid.val() && !self.composer.take_echo.val();

        self.is_from_here.d.next =
            self.has_numbers.val() && self.checker.source.val() == self.node.val();
        self.times_frames.d.next = self.control.val() >> self.at.measure.val()
            == self.at.one_way.val()
            && (self.time_is_shared.val() || self.is_from_here.q.val());
        self.times_echoes.d.next =
            self.control.val() >> self.at.measure.val() == self.at.round_trip.val();
        self.is_echo.next = (self.checker.tag.val() >> self.in_tag.is_echo.val()).any();
        self.latencies.clear.next = self.is_clearing.q.val() || self.was_reset.q.val();
        self.latencies.time.next = self.time.val();
        self.latencies.stamp.next = self.checker.stamp.val();
        self.latencies.sample.next = self.checker.verdict.is_good.val()
            && (self.checker.tag.val() >> self.in_tag.is_shared.val()).any()
                == self.time_is_shared.val()
            && ((self.is_echo.val() && self.times_echoes.q.val())
                || (!self.is_echo.val() && self.times_frames.q.val()));

        self.has_good.d.next = self.has_good.q.val() || self.checker.verdict.is_good.val();
        self.has_error.d.next = self.has_error.q.val()
            || self.checker.verdict.is_marked.val()
            || self.checker.verdict.wrong_length.val()
            || self.checker.verdict.wrong_payload.val()
            || self.checker.verdict.wrong_order.val();
        if self.is_clearing.q.val() || self.was_reset.q.val() {
            self.has_good.d.next = false;
            self.has_error.d.next = false;
        }
        self.is_ok.d.next = self.has_good.q.val() && !self.has_error.q.val();
        self.lights.ok.next = self.is_ok.q.val().into();
        self.lights.error.next = self.has_error.q.val().into();
        if self.rst.val() || self.was_reset.q.val() {
            self.wants.d.next = false;
            self.is_prepared.d.next = false;
        }

        self.bank.shown[0][self.at.status.val()].next = (self.loan.may_send.val()
            << self.at.is_sending.val())
            | (self.loan.may_receive.val() << self.at.is_checking.val())
            | (self.is_running.q.val() << self.at.is_running.val())
            | (self.is_ok.q.val() << self.at.is_ok.val())
            | (self.has_error.q.val() << self.at.has_error.val())
            | (self.time_is_shared.val() << self.at.time_is_shared.val());
        self.bank.shown[0][self.at.count.val()].next = self.latencies.count.val();
        self.bank.shown[0][self.at.least.val()].next = self.latencies.least.val();
        self.bank.shown[0][self.at.greatest.val()].next = self.latencies.greatest.val();
        self.bank.shown[0][self.at.sum_low.val()].next = self.latencies.sum_low.val();
        self.bank.shown[0][self.at.sum_high.val()].next = self.latencies.sum_high.val();
        self.events.next = self
            .events
            .val()
            .replace_bit(self.at.sent.val(), self.composer.has_sent.val());
        self.events.next = self.events.val().replace_bit(
            self.at.received.val(),
            self.checker.verdict.is_good.val() && !self.is_echo.val(),
        );
        self.events.next = self
            .events
            .val()
            .replace_bit(self.at.marked.val(), self.checker.verdict.is_marked.val());
        self.events.next = self.events.val().replace_bit(
            self.at.wrong_length.val(),
            self.checker.verdict.wrong_length.val(),
        );
        self.events.next = self.events.val().replace_bit(
            self.at.wrong_payload.val(),
            self.checker.verdict.wrong_payload.val(),
        );
        self.events.next = self.events.val().replace_bit(
            self.at.wrong_order.val(),
            self.checker.verdict.wrong_order.val(),
        );
        self.events.next = self.events.val().replace_bit(
            self.at.echoes_skipped.val(),
            self.echoes.in_valid.val() && !self.echoes.in_ready.val(),
        );
        self.events.next = self
            .events
            .val()
            .replace_bit(self.at.run_cycles.val(), self.is_running.q.val());
    }
}
