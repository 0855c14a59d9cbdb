//! The two halves of a UART: 8 data bits, no parity, and one stop bit.
//!
//! Ports: `divisor` is the cycles in a bit: at least 4, and 8 for a sender on another clock. The
//! receiver's `line` may change at any time. It pulses `got` beside each `byte` whose stop bit was
//! high, and finds none on a line that stays low. The sender takes `byte` at `put`, while `is_ready`.
//! Timing: `is_ready` falls in the cycle after `put`.
//! Reset: abandons the byte.

use linkloom_verilog::dialect::*;

use crate::primitives::Synchroniser;

pub const DIVISOR_BITS: usize = 16;

/// Pulses `tick` every `divisor` cycles while `runs`, or in half that time while `hurries`.
#[derive(LogicBlock, Default)]
struct BitTimer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub divisor: Wire<In>,
    pub runs: Signal<In, Bit>,
    pub hurries: Signal<In, Bit>,
    pub tick: Signal<Out, Bit>,
    left: Reg,
    stride: Wire<Local>,
    ticks: DFF<Bit>,
}

impl BitTimer {
    fn new() -> Self {
        Self {
            about: About::new("bit_timer", "Times the bits of a UART."),
            divisor: Wire::new(DIVISOR_BITS),
            left: Reg::new(DIVISOR_BITS),
            stride: Wire::new(2),
            ..Self::default()
        }
    }
}

impl Logic for BitTimer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, left, ticks);
        self.stride.next = 1.into();
        if self.hurries.val() {
            self.stride.next = 2.into();
        }
        self.left.d.next = self.left.q.val() - self.stride.val();
        self.ticks.d.next =
            self.left.q.val() >> 1 == 1 && (self.hurries.val() || !self.left.q.val().get_bit(0));
        if self.ticks.q.val() || !self.runs.val() {
            self.left.d.next = self.divisor.val();
            self.ticks.d.next = false;
        }
        self.tick.next = self.ticks.q.val();
    }
}

#[derive(LogicBlock, Default)]
pub struct UartReceiver {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub divisor: Wire<In>,
    pub line: Signal<In, Bit>,
    pub got: Signal<Out, Bit>,
    pub byte: Wire<Out>,

    synchroniser: Synchroniser,
    /// The line a cycle ago. Sampling this makes up for the time that it takes to see an edge.
    level: DFF<Bit>,
    timer: BitTimer,
    is_busy: DFF<Bit>,
    is_starting: DFF<Bit>,
    /// Ones at first. When the start bit has sunk to the bottom, the stop bit is next.
    bits: Reg,
    has_byte: DFF<Bit>,
    data_bits: Field,
    ones: Const,
}

impl UartReceiver {
    pub fn new() -> Self {
        let data_bits: Field = Field::new(1, 8);
        Self {
            about: About::new("uart_receiver", "Takes bytes from a serial line."),
            divisor: Wire::new(DIVISOR_BITS),
            byte: Wire::new(8),
            synchroniser: Synchroniser::new(1),
            timer: BitTimer::new(),
            bits: Reg::starting_at(Word::ones(data_bits.end())),
            data_bits,
            ones: Word::ones(data_bits.end()).into(),
            ..Self::default()
        }
    }
}

impl Logic for UartReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, synchroniser, timer);
        dff_setup!(self, clock, level, is_busy, is_starting, bits, has_byte);
        self.synchroniser.unsettled.next = self.line.val().into();
        self.level.d.next = self.synchroniser.settled.val().any();
        self.timer.divisor.next = self.divisor.val();
        self.timer.runs.next = self.is_busy.q.val();
        self.timer.hurries.next = self.is_starting.q.val();
        self.has_byte.d.next = false;
        if !self.is_busy.q.val() {
            self.is_busy.d.next = self.level.q.val() && !self.level.d.val();
            self.is_starting.d.next = true;
            self.bits.d.next = self.ones.val();
        } else if self.timer.tick.val() {
            self.is_starting.d.next = false;
            if self.bits.q.val().get_bit(0) {
                self.bits.d.next = (self.bits.q.val() >> 1).replace_bit(8, self.level.q.val());
                self.is_busy.d.next = !(self.is_starting.q.val() && self.level.q.val());
            } else {
                self.has_byte.d.next = self.level.q.val();
                self.is_busy.d.next = false;
            }
        }
        if self.rst.val() {
            self.is_busy.d.next = false;
        }
        self.got.next = self.has_byte.q.val();
        self.byte.next = self.bits.q.val() >> self.data_bits.val();
    }
}

#[derive(LogicBlock, Default)]
pub struct UartSender {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub divisor: Wire<In>,
    pub put: Signal<In, Bit>,
    pub byte: Wire<In>,
    pub is_ready: Signal<Out, Bit>,
    pub line: Signal<Out, Bit>,

    timer: BitTimer,
    is_busy: DFF<Bit>,
    /// The bits to go, the stop bit last, and zeros behind them.
    bits: Reg,
    level: Reg,
    data_bits: Field,
    stop_bit: Const,
}

impl UartSender {
    pub fn new() -> Self {
        let data_bits: Field = Field::new(1, 8);
        Self {
            about: About::new("uart_sender", "Puts bytes on a serial line."),
            divisor: Wire::new(DIVISOR_BITS),
            byte: Wire::new(8),
            timer: BitTimer::new(),
            bits: Reg::new(data_bits.end() + 1),
            level: Reg::starting_at(Word::ones(1)),
            data_bits,
            stop_bit: (true << data_bits.then(1)).into(),
            ..Self::default()
        }
    }
}

impl Logic for UartSender {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, timer);
        dff_setup!(self, clock, is_busy, bits, level);
        self.timer.divisor.next = self.divisor.val();
        self.timer.runs.next = self.is_busy.q.val();
        self.timer.hurries.next = false;
        if !self.is_busy.q.val() {
            self.is_busy.d.next = self.put.val();
            self.bits.d.next = (self.byte.val() << self.data_bits.val()) | self.stop_bit.val();
        } else if self.timer.tick.val() {
            self.bits.d.next = self.bits.q.val() >> 1;
            self.is_busy.d.next = self.bits.d.val().any();
        }
        self.level.d.next = (self.bits.q.val().get_bit(0) || !self.is_busy.q.val()).into();
        if self.rst.val() {
            self.is_busy.d.next = false;
        }
        self.is_ready.next = !self.is_busy.q.val();
        self.line.next = self.level.q.val().any();
    }
}
