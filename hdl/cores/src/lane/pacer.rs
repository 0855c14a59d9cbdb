//! The lane's calendar: when to compensate clocks, when to send /V/ and /A/, and which idles.
//!
//! Ports: `compensate` is high for 12 symbols in every 10,000, starting the cycle after
//! `period_ends`; `compensate_soon` is high then and for a user flow control message's length
//! before. `tick` is high every 64 symbols, always in an even cycle and never beside `compensate`.
//! `deskew` is high at random gaps of 16 to 32 symbols.
//! Timing: no output depends on an input.
//! Reset: none. It keeps running, so that an end in reset still sends a legal stream.

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

/// The longest period that the specification allows, which costs the least bandwidth.
pub const COMPENSATION_PERIOD_SYMBOLS: usize = 10_000;
pub const COMPENSATION_SYMBOLS: usize = 12;
pub const TICK_SYMBOLS: usize = 64;
const DESKEW_SYMBOLS: usize = 32;

/// The longest user flow control message, and the pipeline that it enters.
const WARNING_CYCLES: usize = 12;

#[derive(LogicBlock, Default)]
pub struct Pacer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub odd_cycle: Signal<Out, Bit>,
    pub tick: Signal<Out, Bit>,
    pub period_ends: Signal<Out, Bit>,
    pub compensate: Signal<Out, Bit>,
    pub compensate_soon: Wire<Out>,
    pub deskew: Signal<Out, Bit>,
    /// A random bit for each byte of a lane.
    pub coins: Wire<Out>,

    cycle: Reg,
    is_tick: DFF<Bit>,
    is_last: DFF<Bit>,
    compensating: DFF<Bit>,
    warning: Reg,
    random: Reg,
    /// Counts up to all ones from a random start in its lower half.
    deskew_gap: Reg,

    within_tick: Field,
    before_tick: Const,
    /// A counter that starts at zero first shows all the ones of a number at that number.
    before_last: Const,
    compensation_last: Const,
    warning_start: Const,
    coin_bits: Field,
    gap_start: Field,
}

impl Pacer {
    /// `warns` builds `compensate_soon`.
    pub fn new(bytes: usize, warns: bool) -> Self {
        let period: usize = COMPENSATION_PERIOD_SYMBOLS / bytes;
        let (bits, tick_bits) = (index_bits(period), index_bits(TICK_SYMBOLS / bytes));
        let gap_bits: usize = index_bits(DESKEW_SYMBOLS / bytes);
        Self {
            about: About::new(
                "pacer",
                "Times clock compensation, /V/ and /A/, and draws random idles. It runs through reset.",
            ),
            compensate_soon: Wire::new(warns.into()),
            coins: Wire::new(bytes),
            cycle: Reg::new(bits),
            warning: Reg::new(warns.into()),
            random: Reg::new(7),
            deskew_gap: Reg::new(gap_bits),
            within_tick: Field::new(0, tick_bits),
            before_tick: Const::new(tick_bits, TICK_SYMBOLS / bytes - 3),
            before_last: Const::new(bits, period - 2),
            compensation_last: Const::new(bits, COMPENSATION_SYMBOLS / bytes - 1),
            warning_start: Const::new(bits, period - WARNING_CYCLES),
            coin_bits: Field::new(0, bytes),
            gap_start: Field::new(4, gap_bits - 1),
            ..Self::default()
        }
    }
}

impl Logic for Pacer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            cycle,
            is_tick,
            is_last,
            compensating,
            warning,
            random,
            deskew_gap
        );
        self.cycle.d.next = self.cycle.q.val() + 1;
        self.is_tick.d.next =
            self.cycle.q.val() >> self.within_tick.val() == self.before_tick.val();
        self.is_last.d.next = self.cycle.q.val() & self.before_last.val() == self.before_last.val();
        if self.cycle.q.val() & self.compensation_last.val() == self.compensation_last.val() {
            self.compensating.d.next = false;
        }
        if self.cycle.q.val() & self.warning_start.val() == self.warning_start.val() {
            self.warning.d.next = 1.into();
        }
        if self.is_last.q.val() {
            self.cycle.d.next = 0.into();
            self.is_last.d.next = false;
            self.compensating.d.next = true;
            self.warning.d.next = 0.into();
        }

        self.random.d.next = (self.random.q.val() << 1)
            | (self.random.q.val().get_bit(6) == self.random.q.val().get_bit(5));
        self.deskew.next = self.deskew_gap.q.val().all();
        self.deskew_gap.d.next = self.deskew_gap.q.val() + 1;
        if self.deskew.val() {
            self.deskew_gap.d.next = self.random.q.val() >> self.gap_start.val();
        }

        self.odd_cycle.next = self.cycle.q.val().get_bit(0);
        self.tick.next = self.is_tick.q.val();
        self.period_ends.next = self.is_last.q.val();
        self.compensate.next = self.compensating.q.val();
        self.compensate_soon.next = self.warning.q.val() | self.compensating.q.val();
        self.coins.next = self.random.q.val() >> self.coin_bits.val();
    }
}
