//! Times an injected error from the sender to the receiver.
//!
//! Ports: `cycles` is the time from `start` to the next `stop`, less the fixed delay of `stop`. It
//! is all ones from a start until that stop, and stays so if none comes in time. Starts should
//! be a round trip apart.
//! Timing: `cycles` is ready 1 cycle after `stop`.
//! Reset: makes `cycles` all ones.

use linkloom_verilog::dialect::*;

pub const LATENCY_BITS: usize = 16;

#[derive(LogicBlock, Default)]
pub struct Stopwatch {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub start: Signal<In, Bit>,
    pub stop: Signal<In, Bit>,
    pub cycles: Wire<Out>,

    /// `start`, made a cycle less late than `stop`.
    starts: Reg,
    /// The time, under a bit that says it has run out.
    elapsed: Reg,
    running: DFF<Bit>,
    result: Reg,

    oldest_start: Int,
    time: Field,
    run_out: Int,
    no_echo: Const,
}

impl Stopwatch {
    pub fn new(stop_delay: usize) -> Self {
        Self {
            about: About::new("stopwatch", "Times an injected error around a loop."),
            cycles: Wire::new(LATENCY_BITS),
            starts: Reg::new(stop_delay - 1),
            elapsed: Reg::new(LATENCY_BITS + 1),
            result: Reg::starting_at(Word::ones(LATENCY_BITS)),
            oldest_start: Int(stop_delay - 2),
            time: Field::new(0, LATENCY_BITS),
            run_out: Int(LATENCY_BITS),
            no_echo: Word::ones(LATENCY_BITS).into(),
            ..Self::default()
        }
    }
}

impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, starts, elapsed, running, result);
        self.cycles.next = self.result.q.val();
        self.starts.d.next = (self.starts.q.val() << 1) | self.start.val();
        if self.running.q.val() {
            self.elapsed.d.next = self.elapsed.q.val() + 1;
        }
        if self.elapsed.q.val().get_bit(self.run_out.val()) {
            self.running.d.next = false;
        } else if self.running.q.val() && self.stop.val() {
            self.running.d.next = false;
            self.result.d.next = self.elapsed.q.val() >> self.time.val();
        }
        if self.starts.q.val().get_bit(self.oldest_start.val()) {
            self.running.d.next = true;
            self.elapsed.d.next = 0.into();
        }
        if self.start.val() || self.rst.val() {
            self.running.d.next = false;
            self.result.d.next = self.no_echo.val();
        }
    }
}
