//! Whether a virtual link is up: its resets, and the handshake that follows them.
//!
//! After a reset it waits two lives of a frame. By then every frame of the old session has died,
//! and so has every answer to one. It then calls; an end that hears a call answers; an end that
//! hears an answer is up.
//!
//! Ports: `clear` zeroes the link's counts as the wait ends, which needs `is_quiet`. `is_settled`
//! says that the link has been down for longer than any pipeline. `wants_sweep` lasts for a whole lap
//! of the table of open requests.
//! Reset: a cold one.

use linkloom_verilog::dialect::*;

use crate::htoe::frame::STATE_NAMES;
use crate::htoe::timers::{DEAD_TICKS, LIFE_TICKS, Watch};
use crate::htoe::wiring::TicksIn;
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Session {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub ticks: TicksIn,
    pub enabled: Signal<In, Bit>,
    pub warm_reset: Signal<In, Bit>,
    pub cold_reset: Signal<In, Bit>,
    pub is_stalled: Signal<In, Bit>,
    pub is_quiet: Signal<In, Bit>,
    pub lap: Signal<In, Bit>,
    pub heard: Signal<In, Bit>,
    pub far_state: Wire<In>,
    pub far_is_cold: Signal<In, Bit>,
    pub state: Wire<Out>,
    pub is_up: Signal<Out, Bit>,
    /// Answering or up.
    pub is_listening: Signal<Out, Bit>,
    /// It has not been up since a cold reset.
    pub is_cold: Signal<Out, Bit>,
    pub restarted: Signal<Out, Bit>,
    pub is_settled: Signal<Out, Bit>,
    pub wants_sweep: Signal<Out, Bit>,
    pub clear: Signal<Out, Bit>,
    pub has_news: Signal<Out, Bit>,

    now: Reg,
    before: Reg,
    in_reset: Signal<Local, Bit>,
    was_heard: DFF<Bit>,
    must_reset: DFF<Bit>,
    cold: DFF<Bit>,
    has_restarted: DFF<Bit>,
    clearing: DFF<Bit>,
    clears: DFF<Bit>,
    age: Watch,
    settling: Watch,
    laps: Watch,
    silence: Watch,

    resetting: Const,
    calling: Const,
    answering: Const,
    up: Const,
}

impl Session {
    pub fn new() -> Self {
        let bits: usize = index_bits(STATE_NAMES.len());
        let [resetting, calling, answering, up] = [0, 1, 2, 3].map(|code| Const::new(bits, code));
        Self {
            about: About::new(
                "session",
                "A virtual link's resets, and the handshake that follows them.",
            ),
            ticks: TicksIn::new(),
            far_state: Wire::new(bits),
            state: Wire::new(bits),
            now: Reg::new(bits),
            before: Reg::new(bits),
            age: Watch::new(LIFE_TICKS),
            settling: Watch::new(2),
            laps: Watch::new(2),
            silence: Watch::new(DEAD_TICKS),
            resetting,
            calling,
            answering,
            up,
            ..Self::default()
        }
    }
}

impl Logic for Session {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            now,
            before,
            was_heard,
            must_reset,
            cold,
            has_restarted,
            clearing,
            clears
        );
        clock!(self, clock, age, settling, laps, silence);
        self.in_reset.next = self.now.q.val() == self.resetting.val();
        self.is_up.next = self.now.q.val() == self.up.val();
        self.is_listening.next = self.now.q.val().get_bit(1);
        self.was_heard.d.next = self.heard.val();

        self.age.restart.next = !self.in_reset.val() || self.rst.val();
        self.age.tick.next = self.ticks.life.val();
        self.settling.restart.next = self.age.restart.val();
        self.settling.tick.next = self.ticks.fast.val();
        self.laps.restart.next = !self.settling.expired.val();
        self.laps.tick.next = self.lap.val();
        self.silence.restart.next = self.was_heard.q.val() || !self.is_listening.val();
        self.silence.tick.next = self.ticks.dead.val();

        self.must_reset.d.next = self.warm_reset.val()
            || self.cold_reset.val()
            || !self.enabled.val()
            || self.silence.expired.val()
            || self.is_stalled.val();
        self.clearing.d.next = self.in_reset.val()
            && self.age.expired.val()
            && self.laps.expired.val()
            && self.is_quiet.val()
            && !self.must_reset.q.val();
        if self.in_reset.val() {
            if self.clearing.q.val() {
                self.now.d.next = self.calling.val();
            }
        } else if self.was_heard.q.val() {
            if self.is_up.val() {
                if !self.far_state.val().get_bit(1) {
                    self.now.d.next = self.resetting.val();
                }
            } else {
                if self.far_state.val() == self.calling.val() {
                    self.now.d.next = self.answering.val();
                }
                if self.far_state.val() == self.answering.val()
                    || (self.far_state.val() == self.up.val() && self.is_listening.val())
                {
                    self.now.d.next = self.up.val();
                }
                if self.far_is_cold.val() && !self.cold.q.val() {
                    self.has_restarted.d.next = true;
                }
            }
        }
        if self.is_up.val() && !self.must_reset.q.val() {
            self.cold.d.next = false;
        }
        if self.must_reset.q.val() || self.rst.val() {
            self.now.d.next = self.resetting.val();
        }
        if self.cold_reset.val() || self.rst.val() {
            self.cold.d.next = true;
            self.has_restarted.d.next = false;
        }

        self.before.d.next = self.now.q.val();
        self.has_news.next = self.enabled.val()
            && (self.before.q.val() != self.now.q.val()
                || self.ticks.keepalive.val()
                || (self.ticks.life.val() && !self.is_up.val()));
        self.state.next = self.now.q.val();
        self.is_cold.next = self.cold.q.val();
        self.restarted.next = self.has_restarted.q.val();
        self.is_settled.next = self.settling.expired.val();
        self.wants_sweep.next = self.settling.expired.val() && !self.laps.expired.val();
        self.clears.d.next = self.clearing.d.val() || self.rst.val();
        self.clear.next = self.clears.q.val();
    }
}
