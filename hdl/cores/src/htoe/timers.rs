//! The pulses that every link counts, so that each needs only a few bits of timer.
//!
//! Reset: starts every period afresh.

use linkloom_verilog::dialect::*;

use super::shape::Timeouts;
use super::wiring::TicksOut;
use crate::primitives::value_bits;

const FAST_BITS: usize = 4;
pub const FAST_TICK_CYCLES: usize = 1 << FAST_BITS;

/// A link counts this many ticks to a replay, and to giving up on its peer.
pub const RETRY_TICKS: usize = 4;
pub const DEAD_TICKS: usize = 8;

/// A link that has been reset waits for this many ticks, so for two whole lives of a frame.
pub const LIFE_TICKS: usize = 3;

const KEEPALIVES_IN_A_DEAD_TICK: usize = 8;

/// Passes on one pulse in every `period`, a cycle late.
#[derive(LogicBlock, Default)]
struct Divider {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pulse: Signal<In, Bit>,
    pub tick: Signal<Out, Bit>,
    count: Reg,
    is_due: DFF<Bit>,
    last: Const,
}

impl Divider {
    fn new(period: usize) -> Self {
        let last: usize = period.max(1) - 1;
        let bits: usize = value_bits(last).max(1);
        Self {
            about: About::new("divider", format!("One pulse in {}.", last + 1)),
            count: Reg::new(bits),
            last: Const::new(bits, last),
            ..Self::default()
        }
    }
}

impl Logic for Divider {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, is_due);
        // Counting up, `last` is the first number with all of its ones.
        self.is_due.d.next = self.pulse.val()
            && (self.count.q.val() & self.last.val()) == self.last.val()
            && !self.rst.val();
        if self.pulse.val() {
            self.count.d.next = self.count.q.val() + 1;
        }
        if self.is_due.q.val() || self.rst.val() {
            self.count.d.next = 0.into();
        }
        self.tick.next = self.is_due.q.val();
    }
}

#[derive(LogicBlock, Default)]
pub struct Timers {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub ticks: TicksOut,
    cycles: Reg,
    is_fast: DFF<Bit>,
    retry: Divider,
    life: Divider,
    keepalive: Divider,
    dead: Divider,
}

impl Timers {
    /// Waits are rounded up, but the dead-peer timeout is a bound and is rounded down.
    pub fn new(timeouts: Timeouts) -> Self {
        let keepalive: usize = timeouts.dead / (DEAD_TICKS * KEEPALIVES_IN_A_DEAD_TICK);
        Self {
            about: About::new("timers", "The pulses that every virtual link counts."),
            ticks: TicksOut::new(),
            cycles: Reg::new(FAST_BITS),
            retry: Divider::new(timeouts.retry.div_ceil(RETRY_TICKS * FAST_TICK_CYCLES)),
            life: Divider::new(timeouts.frame_life.div_ceil(FAST_TICK_CYCLES)),
            keepalive: Divider::new(keepalive / FAST_TICK_CYCLES),
            dead: Divider::new(KEEPALIVES_IN_A_DEAD_TICK),
            ..Self::default()
        }
    }
}

impl Logic for Timers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cycles, is_fast, retry, life, keepalive, dead);
        self.cycles.d.next = self.cycles.q.val() + 1;
        self.is_fast.d.next = self.cycles.q.val().all();
        self.retry.rst.next = self.rst.val();
        self.retry.pulse.next = self.is_fast.q.val();
        self.life.rst.next = self.rst.val();
        self.life.pulse.next = self.is_fast.q.val();
        self.keepalive.rst.next = self.rst.val();
        self.keepalive.pulse.next = self.is_fast.q.val();
        self.dead.rst.next = self.rst.val();
        self.dead.pulse.next = self.keepalive.tick.val();
        self.ticks.fast.next = self.is_fast.q.val();
        self.ticks.retry.next = self.retry.tick.val();
        self.ticks.life.next = self.life.tick.val();
        self.ticks.keepalive.next = self.keepalive.tick.val();
        self.ticks.dead.next = self.dead.tick.val();
    }
}

/// Counts ticks until `restart`. `expired` rises with tick number `ticks`, and stays.
#[derive(LogicBlock, Default)]
pub struct Watch {
    about: About,
    pub clock: Signal<In, Clock>,
    pub restart: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub expired: Signal<Out, Bit>,
    /// A one is shifted in at each tick: flip-flops are plentiful, and this takes no logic.
    seen: Reg,
    last: Int,
}

impl Watch {
    pub fn new(ticks: usize) -> Self {
        Self {
            about: About::new("watch", format!("Expires after {ticks} ticks.")),
            seen: Reg::new(ticks),
            last: Int(ticks - 1),
            ..Self::default()
        }
    }
}

impl Logic for Watch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, seen);
        if self.tick.val() {
            self.seen.d.next = (self.seen.q.val() << 1) | true;
        }
        if self.restart.val() {
            self.seen.d.next = 0.into();
        }
        self.expired.next = self.seen.q.val().get_bit(self.last.val());
    }
}
