//! The receiver of a channel on raw line bits.
//!
//! A pattern has no spare symbols for an elastic buffer to add or drop, so the words come on the
//! clock recovered from the line. The checker runs on that clock, and only its sums cross to `clock`.
//!
//! Ports: `rx_data` belongs to `rx_clk`, `rx_lost` to any clock, and all else to `clock`. Neither
//! clock may be more than 1.5 times as fast as the other. `locked` is low while `rx_clk` is stopped
//! or `rx_lost` is high.
//! Timing: findings come in batches of 8 words. Each path between the clocks needs a maximum delay
//! of one period.
//! Reset: unlocks. It must last 32 cycles, for the last batch to pass.

use linkloom_verilog::dialect::*;

use super::batcher::{BATCH_WORDS, Batcher};
use super::{FindingsOut, ReceiverShape};
use crate::prbs::{Checker, Pattern};
use crate::primitives::{Synchroniser, index_bits};

/// With no batch for this long, the recovered clock has stopped.
const SILENT_CYCLES: usize = 16;

/// The toggle, and the two stages of the synchroniser.
const CROSSING_CYCLES: usize = 3;

#[derive(LogicBlock, Default)]
pub struct RawReceiver {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub rx_clk: Signal<In, Clock>,
    pub rx_data: Wire<In>,
    pub rx_lost: Signal<In, Bit>,
    pub findings: FindingsOut,

    batcher: Batcher,
    toggles: Synchroniser,
    lost: Synchroniser,
    toggles_before: Reg,
    /// Cycles since the last batch, under a bit that says they are too many.
    waited: Reg,
    hold: DFF<Bit>,
    bits: Reg,
    errors: Reg,
    locked: DFF<Bit>,
    inverted: DFF<Bit>,
    toggled: Wire<Local>,
    batch_arrived: Signal<Local, Bit>,
    silent: Signal<Local, Bit>,

    erred_field: Field,
    silent_bit: Int,
}

impl RawReceiver {
    pub fn shape(width: usize) -> ReceiverShape {
        ReceiverShape {
            bits: BATCH_WORDS * width,
            code_errors: 0,
            echo_delay: Checker::latency(width) + CROSSING_CYCLES,
        }
    }

    pub fn new(patterns: &[Pattern], width: usize) -> Self {
        let batcher: Batcher = Batcher::new(patterns, width);
        let silent_bit: usize = index_bits(SILENT_CYCLES);
        Self {
            about: About::new(
                "raw_receiver",
                "Checks a raw line on `rx_clk`, and brings the results over to `clk`. Give each path \
                 between the two clocks a maximum delay of one period.",
            ),
            pattern: Wire::new(batcher.pattern.width()),
            rx_data: Wire::new(width),
            findings: FindingsOut::new(Self::shape(width)),
            toggles: Synchroniser::new(2),
            lost: Synchroniser::new(1),
            toggles_before: Reg::new(2),
            waited: Reg::new(silent_bit + 1),
            bits: Reg::new(batcher.bits.width()),
            errors: Reg::new(batcher.errors.width()),
            toggled: Wire::new(2),
            batcher,
            erred_field: Field::new(1, 1),
            silent_bit: Int(silent_bit),
            ..Self::default()
        }
    }
}

impl Logic for RawReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            toggles_before,
            waited,
            hold,
            bits,
            errors,
            locked,
            inverted
        );
        clock!(self, clock, toggles, lost);
        self.lost.unsettled.next = self.rx_lost.val().into();
        self.batcher.clock.next = self.rx_clk.val();
        self.batcher.data.next = self.rx_data.val();
        self.batcher.pattern.next = self.pattern.val();
        self.batcher.hold.next = self.hold.q.val();

        self.toggles.unsettled.next =
            (self.batcher.erred.val() << self.erred_field.val()) | self.batcher.batch.val();
        self.toggles_before.d.next = self.toggles.settled.val();
        self.toggled.next = self.toggles.settled.val() ^ self.toggles_before.q.val();
        self.batch_arrived.next = self.toggled.val().get_bit(0);
        self.findings.echo.next = self.toggled.val().get_bit(1);

        self.silent.next = self.waited.q.val().get_bit(self.silent_bit.val());
        if self.batch_arrived.val() {
            self.waited.d.next = 0.into();
        } else if !self.silent.val() {
            self.waited.d.next = self.waited.q.val() + 1;
        }
        // A stopped checker misses resets and keeps a stale lock, so it is held until it is heard.
        self.hold.d.next = self.rst.val() || self.silent.val() || self.lost.settled.val().any();

        self.bits.d.next = 0.into();
        self.errors.d.next = 0.into();
        if self.hold.q.val() {
            self.locked.d.next = false;
        } else if self.batch_arrived.val() {
            self.bits.d.next = self.batcher.bits.val();
            self.errors.d.next = self.batcher.errors.val();
            self.locked.d.next = self.batcher.locked.val();
            self.inverted.d.next = self.batcher.inverted.val();
        }
        self.findings.bits.next = self.bits.q.val();
        self.findings.errors.next = self.errors.q.val();
        self.findings.code_errors.next = 0.into();
        self.findings.locked.next = self.locked.q.val();
        self.findings.inverted.next = self.inverted.q.val();
    }
}
