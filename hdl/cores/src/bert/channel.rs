//! The part of a tester's channel that is the same on any line: the sender and the counts.
//!
//! Ports: `tx_data` moves on when `tx_ready` is high. `findings` come from the channel's receiver.
//! `faulty` is high if any error or loss of lock has been counted since the counts were cleared.
//! Timing: `clear` and `snapshot` act 1 cycle late.
//! Reset: restarts the pattern and clears the counts. The snapshot stays.

use linkloom_verilog::dialect::*;

use super::{FindingsIn, LATENCY_BITS, ReceiverShape, Stopwatch};
use crate::prbs::{COUNT_BITS, Pattern, Sequence, Tally};
use crate::primitives::{Counter, index_bits};

/// What a user sees of one channel. The counts are those of the last snapshot.
#[derive(LogicInterface, Default)]
pub struct ChannelPort {
    /// Flips bit 0 of the next word sent.
    pub inject: Signal<In, Bit>,
    pub inverted: Signal<Out, Bit>,
    pub latency: Wire<Out>,
    pub bit_count: Wire<Out>,
    pub error_count: Wire<Out>,
    pub code_errors: Wire<Out>,
    pub lock_losses: Wire<Out>,
}

impl ChannelPort {
    pub fn new(receiver: ReceiverShape) -> Self {
        Self {
            latency: Wire::new(LATENCY_BITS),
            bit_count: Wire::new(COUNT_BITS),
            error_count: Wire::new(COUNT_BITS),
            code_errors: Wire::new(COUNT_BITS * usize::from(receiver.code_errors > 0)),
            lock_losses: Wire::new(COUNT_BITS),
            ..Self::default()
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct TestChannel {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub clear: Signal<In, Bit>,
    pub snapshot: Signal<In, Bit>,
    pub tx_data: Wire<Out>,
    pub tx_ready: Signal<In, Bit>,
    pub findings: FindingsIn,
    pub user: ChannelPort,
    pub faulty: Signal<Out, Bit>,

    generator: Sequence,
    tally: Tally,
    code_counter: Vec<Counter>,
    stopwatch: Stopwatch,
    injecting: DFF<Bit>,
    clearing: DFF<Bit>,
    copying: DFF<Bit>,
    was_faulty: DFF<Bit>,
}

impl TestChannel {
    pub fn new(patterns: &[Pattern], width: usize, receiver: ReceiverShape) -> Self {
        let code_counter =
            (receiver.code_errors > 0).then(|| Counter::new(COUNT_BITS, receiver.code_errors));
        Self {
            about: About::new(
                "test_channel",
                "Sends one channel's pattern, and counts what its receiver finds.",
            ),
            pattern: Wire::new(index_bits(patterns.len())),
            tx_data: Wire::new(width),
            findings: FindingsIn::new(receiver),
            user: ChannelPort::new(receiver),
            generator: Sequence::new(patterns, width),
            tally: Tally::new(receiver.bits),
            code_counter: Vec::from_iter(code_counter),
            stopwatch: Stopwatch::new(receiver.echo_delay),
            ..Self::default()
        }
    }
}

impl Logic for TestChannel {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, injecting, clearing, copying, was_faulty);
        clock!(self, clock, generator, tally, stopwatch);

        self.generator.rst.next = self.rst.val();
        self.generator.pattern.next = self.pattern.val();
        self.generator.advance.next = self.tx_ready.val();
        self.generator.flipped.next = false;
        self.generator.load.next = false;
        self.generator.load_word.next = 0.into();
        self.tx_data.next = self.generator.word.val() ^ self.injecting.q.val();
        self.injecting.d.next = !self.rst.val()
            && (self.user.inject.val() || (self.injecting.q.val() && !self.tx_ready.val()));

        self.stopwatch.rst.next = self.rst.val();
        self.stopwatch.start.next = self.injecting.q.val() && self.tx_ready.val();
        self.stopwatch.stop.next = self.findings.echo.val();
        self.user.latency.next = self.stopwatch.cycles.val();
        self.user.inverted.next = self.findings.inverted.val() && self.findings.locked.val();

        self.clearing.d.next = self.clear.val() || self.rst.val();
        self.copying.d.next = self.snapshot.val();
        self.tally.clear.next = self.clearing.q.val();
        self.tally.snapshot.next = self.copying.q.val();
        self.tally.bits.next = self.findings.bits.val();
        self.tally.errors.next = self.findings.errors.val();
        self.tally.locked.next = self.findings.locked.val();
        self.user.bit_count.next = self.tally.held.bit_count.val();
        self.user.error_count.next = self.tally.held.error_count.val();
        self.user.lock_losses.next = self.tally.held.lock_losses.val();
        self.user.code_errors.next = 0.into();
        for only in 0..self.code_counter.len() {
            clock!(self, clock, code_counter[only]);
            self.code_counter[only].clear.next = self.clearing.q.val();
            self.code_counter[only].snapshot.next = self.copying.q.val();
            self.code_counter[only].step.next = self.findings.code_errors.val();
            self.user.code_errors.next = self.code_counter[only].held.val();
        }

        self.faulty.next = self.was_faulty.q.val();
        self.was_faulty.d.next = !self.clearing.q.val()
            && (self.was_faulty.q.val()
                || self.findings.errors.val().any()
                || self.findings.code_errors.val().any()
                || self.tally.lost.val());
    }
}
