//! The reset button and the passing of time, on the board's own oscillator.
//!
//! Ports: `button` may be asynchronous, and `rst` follows it. `tick` is high for a cycle every 1 to
//! 2 us, and `tock` at every 8,192nd `tick`.
//! Timing: all outputs are registers.
//! Reset: none, so that time passes while the button is held.

use linkloom_cores::primitives::{Synchroniser, index_bits};
use linkloom_verilog::dialect::*;

const TICKS_IN_A_TOCK: usize = 8192;

#[derive(LogicBlock, Default)]
pub struct Timebase {
    about: About,
    pub clock: Signal<In, Clock>,
    pub button: Wire<In>,
    pub rst: Wire<Out>,
    pub tick: Signal<Out, Bit>,
    pub tock: Signal<Out, Bit>,

    pressed: Synchroniser,
    cycles: Reg,
    ticks: Reg,
    is_tick: DFF<Bit>,
    is_tock: DFF<Bit>,
}

impl Timebase {
    pub fn new(clock_mhz: f64) -> Self {
        let bits: usize = index_bits(clock_mhz.ceil() as usize);
        let summary: String = format!(
            "Synchronises the reset button, and gives a `tick` every {} cycles and a `tock` every \
             {TICKS_IN_A_TOCK} ticks.",
            1 << bits
        );
        Self {
            about: About::new("timebase", summary),
            button: Wire::new(1),
            rst: Wire::new(1),
            pressed: Synchroniser::new(1),
            cycles: Reg::new(bits),
            ticks: Reg::new(index_bits(TICKS_IN_A_TOCK)),
            ..Self::default()
        }
    }
}

impl Logic for Timebase {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, ticks);
        clock!(self, clock, pressed, cycles, is_tick, is_tock);
        self.pressed.unsettled.next = self.button.val();
        self.rst.next = self.pressed.settled.val();
        self.cycles.d.next = self.cycles.q.val() + 1;
        self.is_tick.d.next = self.cycles.q.val().all();
        if self.is_tick.q.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        self.is_tock.d.next = self.is_tick.q.val() && self.ticks.q.val().all();
        self.tick.next = self.is_tick.q.val();
        self.tock.next = self.is_tock.q.val();
    }
}
