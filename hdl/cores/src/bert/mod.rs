//! The bit-error-ratio tester: channels that each send a pattern and check what comes back.
//!
//! Ports: `pattern` is a position in the list of patterns. `snapshot` copies every count of every
//! channel to `ch[c]` on one edge, and `clear` zeroes them. `locked`, `channel_up` and the LEDs have
//! a bit for each channel. Channel `c` has a symbol port `phy[c]` or a raw port `line[c]`.
//! Timing: `clear` and `snapshot` act 1 cycle late.
//! Reset: like a change of `pattern`, it restarts and clears each channel for 32 cycles. It also
//! takes Aurora down. The snapshots stay.

mod aurora;
mod batcher;
mod channel;
mod findings;
mod raw;
mod stopwatch;

use linkloom_code8b10b::GROUP_BITS;
use linkloom_verilog::dialect::*;

use crate::aurora::{Aurora, AuroraShape};
use crate::control::mail::UartPins;
use crate::control::{Control, ControlShape, Tuning, ViewShape, state_up};
use crate::lane::{ChannelShape, RawPort, SymbolPort};
use crate::prbs::Pattern;
use crate::primitives::index_bits;
use crate::processor::{AxiLite, Plb};
pub use aurora::AuroraReceiver;
pub use channel::{ChannelPort, TestChannel};
pub use findings::{FindingsIn, FindingsOut, ReceiverShape};
pub use raw::RawReceiver;
pub use stopwatch::{LATENCY_BITS, Stopwatch};

/// As long as a [`RawReceiver`] needs.
const RESTART_CYCLES: usize = 32;

/// What carries the patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    /// One streaming Aurora lane of `bytes`, whose symbols take at most `delay` cycles to cross.
    Aurora { bytes: usize, delay: usize },
    /// The line's own bits, as many at a time as `bytes` symbols have.
    Raw { bytes: usize },
}

impl Carrier {
    /// Bits of the pattern in each word.
    pub fn width(self) -> usize {
        match self {
            Carrier::Aurora { bytes, .. } => 8 * bytes,
            Carrier::Raw { bytes } => GROUP_BITS * bytes,
        }
    }

    fn receiver(self) -> ReceiverShape {
        match self {
            Carrier::Aurora { bytes, .. } => AuroraReceiver::shape(bytes),
            Carrier::Raw { .. } => RawReceiver::shape(self.width()),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Bert {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub pattern: Wire<In>,
    pub clear: Signal<In, Bit>,
    pub snapshot: Signal<In, Bit>,
    pub locked: Wire<Out>,
    pub channel_up: Wire<Out>,
    /// Locked, with nothing counted against it.
    pub led_ok: Wire<Out>,
    pub led_error: Wire<Out>,
    pub ch: Vec<ChannelPort>,
    pub uart: UartPins,
    pub s_axi: AxiLite,
    pub plb: Plb,
    pub tuning: Vec<Tuning>,
    pub phy: Vec<SymbolPort>,
    pub line: Vec<RawPort>,

    control: Vec<Control>,
    channel: Vec<TestChannel>,
    aurora: Vec<Aurora>,
    aurora_receiver: Vec<AuroraReceiver>,
    raw_receiver: Vec<RawReceiver>,
    chosen: Reg,
    /// Cycles since a restart began, under a bit that says it is over.
    restart_time: Reg,
    /// Each channel starts a cycle after the one before, so that neighbours do not switch in step
    /// and hide their crosstalk.
    restarting: Reg,
    has_restarted: Signal<Local, Bit>,
    restarted_bit: Int,
    whole_word: Const,
    pattern_bits: Field,
    state_up: Const,
}

impl Bert {
    pub fn new(channels: usize, patterns: &[Pattern], carrier: Carrier) -> Self {
        let width: usize = carrier.width();
        let listed: Vec<String> = (patterns.iter().enumerate())
            .map(|(code, pattern)| format!("{code} is {pattern}"))
            .collect();
        let summary: String = format!(
            "A bit-error-ratio tester: {channels} channels of {width} bits a clock.\n\n\
             `pattern`: {}.\n\n\
             `snapshot` copies every count to its `ch*` port, and `clear` zeroes them. `rst` is \
             synchronous and active high.",
            listed.join("; ")
        );
        let mut bert: Self = Self {
            about: About::new("bert", summary),
            pattern: Wire::new(index_bits(patterns.len())),
            locked: Wire::new(channels),
            channel_up: Wire::new(0),
            led_ok: Wire::new(channels),
            led_error: Wire::new(channels),
            chosen: Reg::new(index_bits(patterns.len())),
            restart_time: Reg::new(index_bits(RESTART_CYCLES) + 1),
            restarting: Reg::new(channels),
            whole_word: Word::ones(width / 8).into(),
            pattern_bits: Field::new(0, index_bits(patterns.len())),
            state_up: state_up(),
            s_axi: AxiLite::of(None),
            plb: Plb::of(None),
            restarted_bit: Int(index_bits(RESTART_CYCLES)),
            ..Self::default()
        };
        for _ in 0..channels {
            match carrier {
                Carrier::Aurora { bytes, delay } => {
                    let lane: ChannelShape = ChannelShape {
                        bytes,
                        lanes: 1,
                        delay,
                    };
                    bert.phy.push(SymbolPort::new(lane));
                    bert.aurora.push(Aurora::new(AuroraShape::streaming(lane)));
                    bert.channel_up = Wire::new(channels);
                    bert.aurora_receiver
                        .push(AuroraReceiver::new(patterns, bytes));
                }
                Carrier::Raw { bytes } => {
                    bert.line.push(RawPort::new(bytes));
                    bert.raw_receiver.push(RawReceiver::new(patterns, width));
                }
            }
            bert.ch.push(ChannelPort::new(carrier.receiver()));
            bert.channel
                .push(TestChannel::new(patterns, width, carrier.receiver()));
        }
        bert
    }

    pub fn with_registers(self, shape: &ControlShape, carrier: Carrier) -> Self {
        let view: ViewShape = ViewShape {
            test_bits: carrier.receiver().bits,
            ..ViewShape::default()
        };
        Self {
            uart: UartPins::of(Some(*shape)),
            s_axi: AxiLite::of(Some(*shape)),
            plb: Plb::of(Some(*shape)),
            tuning: shape.tuning_ports(),
            control: vec![Control::new(shape, view, 0)],
            ..self
        }
    }
}

impl Logic for Bert {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, chosen, restart_time, restarting);
        self.chosen.d.next = self.pattern.val();
        for only in 0..self.control.len() {
            self.chosen.d.next =
                self.pattern.val() | (self.control[only].pattern.val() >> self.pattern_bits.val());
        }
        self.has_restarted.next = self.restart_time.q.val().get_bit(self.restarted_bit.val());
        if self.rst.val() || self.chosen.q.val() != self.chosen.d.val() {
            self.restart_time.d.next = 0.into();
        } else if !self.has_restarted.val() {
            self.restart_time.d.next = self.restart_time.q.val() + 1;
        }
        self.restarting.d.next = (self.restarting.q.val() << 1) | !self.has_restarted.val();

        self.channel_up.next = 0.into();
        for c in 0..self.phy.len() {
            clock!(self, clock, aurora[c], aurora_receiver[c]);
            self.aurora[c].rst.next = self.rst.val();
            SymbolPort::link(&mut self.phy[c], &mut self.aurora[c].phy);
            self.channel_up.next = self
                .channel_up
                .val()
                .replace_bit(c, self.aurora[c].channel_up.val());
            self.aurora[c].s_axis.tdata.next = self.channel[c].tx_data.val();
            self.aurora[c].s_axis.tkeep.next = self.whole_word.val();
            self.aurora[c].s_axis.tvalid.next = true;
            self.aurora[c].s_axis.tlast.next = false;
            // Running on while the link is down keeps the channels out of step.
            self.channel[c].tx_ready.next =
                self.aurora[c].s_axis.tready.val() || !self.aurora[c].channel_up.val();

            self.aurora_receiver[c].rst.next = self.restarting.q.val().get_bit(c);
            self.aurora_receiver[c].pattern.next = self.chosen.q.val();
            self.aurora_receiver[c].channel_up.next = self.aurora[c].channel_up.val();
            self.aurora_receiver[c].valid.next = self.aurora[c].m_axis.tvalid.val();
            self.aurora_receiver[c].data.next = self.aurora[c].m_axis.tdata.val();
            self.aurora_receiver[c].bad_symbols.next = self.phy[c].rx_error.val();
            FindingsOut::join(
                &mut self.aurora_receiver[c].findings,
                &mut self.channel[c].findings,
            );
        }
        for c in 0..self.line.len() {
            clock!(self, clock, raw_receiver[c]);
            self.raw_receiver[c].rst.next = self.restarting.q.val().get_bit(c);
            self.raw_receiver[c].pattern.next = self.chosen.q.val();
            self.raw_receiver[c].rx_clk.next = self.line[c].rx_clk.val();
            self.raw_receiver[c].rx_data.next = self.line[c].rx_raw.val();
            self.raw_receiver[c].rx_lost.next = self.line[c].rx_lost.val();
            FindingsOut::join(
                &mut self.raw_receiver[c].findings,
                &mut self.channel[c].findings,
            );
            self.channel[c].tx_ready.next = true;
            self.line[c].tx_raw.next = self.channel[c].tx_data.val();
        }

        for c in 0..self.channel.len() {
            clock!(self, clock, channel[c]);
            self.channel[c].rst.next = self.restarting.q.val().get_bit(c);
            self.channel[c].pattern.next = self.chosen.q.val();
            self.channel[c].clear.next = self.clear.val();
            self.channel[c].snapshot.next = self.snapshot.val();
            ChannelPort::link(&mut self.ch[c], &mut self.channel[c].user);
            self.locked.next = self
                .locked
                .val()
                .replace_bit(c, self.channel[c].findings.locked.val());
            self.led_error.next = self
                .led_error
                .val()
                .replace_bit(c, self.channel[c].faulty.val());
        }
        self.led_ok.next = self.locked.val() & !self.led_error.val();

        for only in 0..self.control.len() {
            clock!(self, clock, control[only]);
            self.control[only].rst.next = self.rst.val();
            UartPins::link(&mut self.uart, &mut self.control[only].uart);
            AxiLite::link(&mut self.s_axi, &mut self.control[only].s_axi);
            Plb::link(&mut self.plb, &mut self.control[only].plb);
            self.control[only].slaves.done.next = false;
            self.control[only].slaves.read_data.next = 0.into();
            for c in 0..self.tuning.len() {
                Tuning::link(&mut self.tuning[c], &mut self.control[only].tuning[c]);
            }
            for c in 0..self.phy.len() {
                self.control[only].link[c].state.next = self.aurora[c].status.val();
                self.control[only].link[c].lane_is_up.next = self.aurora[c].channel_up.val();
                self.control[only].link[c].fault.next = self.phy[c].fault.val().any();
                self.control[only].link[c].is_inverted.next =
                    self.aurora[c].phy.rx_invert.val().any();
                self.control[only].link[c].code_error.next = self.aurora[c].soft_error.val();
            }
            // A raw line is up while it is locked, and aligning otherwise.
            for c in 0..self.line.len() {
                self.control[only].link[c].state.next = 1.into();
                self.control[only].link[c].lane_is_up.next = self.locked.val().get_bit(c);
                self.control[only].link[c].fault.next = false;
                self.control[only].link[c].is_inverted.next =
                    self.channel[c].findings.inverted.val();
                self.control[only].link[c].code_error.next = false;
            }
            for c in 0..self.channel.len() {
                if self.control[only].link[c].lane_is_up.val() {
                    self.control[only].link[c].state.next = self.state_up.val();
                }
                self.control[only].link[c].is_locked.next = self.locked.val().get_bit(c).into();
                self.control[only].link[c].test_bits.next = self.channel[c].findings.bits.val();
                self.control[only].link[c].test_errors.next = self.channel[c].findings.errors.val();
            }
        }
    }
}
