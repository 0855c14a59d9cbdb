//! The receiver of a channel on an Aurora stream.
//!
//! Ports: `data` is checked when `valid` is high. `bad_symbols` has a bit for each symbol that the
//! transceiver could not decode; they count while `channel_up` is high.
//! Timing: as the checker's.
//! Reset: unlocks, as does a channel that is down.

use linkloom_verilog::dialect::*;

use super::{FindingsOut, ReceiverShape};
use crate::prbs::{Checker, Pattern};
use crate::primitives::{OnesCount, index_bits};

#[derive(LogicBlock, Default)]
pub struct AuroraReceiver {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub channel_up: Signal<In, Bit>,
    pub valid: Signal<In, Bit>,
    pub data: Wire<In>,
    pub bad_symbols: Wire<In>,
    pub findings: FindingsOut,

    receiver: Checker,
    code_errors: OnesCount,
    hold: DFF<Bit>,
}

impl AuroraReceiver {
    pub fn shape(bytes: usize) -> ReceiverShape {
        ReceiverShape {
            bits: 8 * bytes,
            code_errors: bytes,
            echo_delay: Checker::latency(8 * bytes),
        }
    }

    pub fn new(patterns: &[Pattern], bytes: usize) -> Self {
        Self {
            about: About::new(
                "aurora_receiver",
                "Checks the words of an Aurora stream, and counts the symbols that did not decode.",
            ),
            pattern: Wire::new(index_bits(patterns.len())),
            data: Wire::new(8 * bytes),
            bad_symbols: Wire::new(bytes),
            findings: FindingsOut::new(Self::shape(bytes)),
            receiver: Checker::new(patterns, 8 * bytes),
            code_errors: OnesCount::new(bytes),
            ..Self::default()
        }
    }
}

impl Logic for AuroraReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, hold);
        clock!(self, clock, receiver, code_errors);
        self.hold.d.next = self.rst.val() || !self.channel_up.val();
        self.receiver.rst.next = self.hold.q.val();
        self.receiver.pattern.next = self.pattern.val();
        self.receiver.valid.next = self.valid.val();
        self.receiver.data.next = self.data.val();
        self.code_errors.valid.next = self.channel_up.val();
        self.code_errors.bits.next = self.bad_symbols.val();

        self.findings.bits.next = self.receiver.bits.val();
        self.findings.errors.next = self.receiver.errors.val();
        self.findings.code_errors.next = self.code_errors.count.val();
        self.findings.locked.next = self.receiver.locked.val();
        self.findings.inverted.next = self.receiver.inverted.val();
        self.findings.echo.next = self.receiver.errors.val().any();
    }
}
