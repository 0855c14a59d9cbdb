//! Watches the transceivers' word clock, which can stop, and makes the core's reset.
//!
//! Ports: `word_rst` is on `word_clk`, and all else on `clock`. `is_running` falls within 2 ticks
//! of `word_clk` stopping. `is_released` is the opposite of `word_rst`, a little earlier.
//! Timing: `word_clk` must be from 10 MHz to 4 times as fast as `clock`.
//! Reset: `word_rst` is high after configuration, and until `word_clk` has run for a whole tick
//! with `is_steady` high and `rst` low.

use linkloom_cores::primitives::Synchroniser;
use linkloom_verilog::dialect::*;

#[derive(LogicBlock, Default)]
pub struct WordClock {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub is_steady: Signal<In, Bit>,
    pub is_running: Signal<Out, Bit>,
    pub is_released: Signal<Out, Bit>,
    pub word_clk: Signal<In, Clock>,
    pub word_rst: Wire<Out>,

    divider: Reg,
    beat: Synchroniser,
    beat_before: Reg,
    has_beaten: DFF<Bit>,
    running: DFF<Bit>,
    good_ticks: Reg,
    released: Synchroniser,
    resetting: Reg,
}

impl WordClock {
    pub fn new() -> Self {
        Self {
            about: About::new(
                "word_clock",
                "Watches `word_clk` from `clk`, and holds `word_rst` until it runs steadily.",
            ),
            word_rst: Wire::new(1),
            divider: Reg::new(4),
            beat: Synchroniser::new(1),
            beat_before: Reg::new(1),
            good_ticks: Reg::new(2),
            released: Synchroniser::new(1),
            resetting: Reg::starting_at(Word::ones(1)),
            ..Self::default()
        }
    }
}

impl Logic for WordClock {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, word_clk, divider, released, resetting);
        self.divider.d.next = self.divider.q.val() + 1;
        self.released.unsettled.next = self.good_ticks.q.val().get_bit(1).into();
        self.resetting.d.next = !self.released.settled.val();
        self.word_rst.next = self.resetting.q.val();

        dff_setup!(self, clock, has_beaten, running, good_ticks);
        clock!(self, clock, beat, beat_before);
        self.beat.unsettled.next = self.divider.q.val().get_bit(3).into();
        self.beat_before.d.next = self.beat.settled.val();
        if self.tick.val() {
            self.running.d.next = self.has_beaten.q.val();
            self.has_beaten.d.next = false;
            self.good_ticks.d.next = (self.good_ticks.q.val() << 1) | true;
        }
        if self.beat.settled.val() != self.beat_before.q.val() {
            self.has_beaten.d.next = true;
        }
        if self.rst.val() || !self.is_steady.val() || !self.running.q.val() {
            self.good_ticks.d.next = 0.into();
        }
        self.is_running.next = self.running.q.val();
        self.is_released.next = self.good_ticks.q.val().get_bit(1);
    }
}
