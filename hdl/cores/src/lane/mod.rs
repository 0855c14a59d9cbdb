//! An Aurora channel below framing: initialisation, bonding, idles and clock compensation.
//!
//! Ports: a cycle carries `pairs()` pairs of symbols each way, dealt to the lanes in turn. While
//! `tx_ready`, each pair whose bit of `tx_send` is set replaces an idle. `rx` counts only while
//! `rx_open`, which rises a little before `up`, since the partner may come up first. `distrust`
//! restarts the channel.
//! Timing: `tx` is on `phy` after 1 cycle. `phy` is on `rx` after 1 cycle, or 5 with several lanes.
//! Reset: takes the channel down. It sends /SP/ meanwhile, so the partner goes down too.

mod aligner;
mod bring_up;
mod deskew;
mod filler;
mod monitor;
mod pacer;
pub mod pair;
mod port;
mod soft;

use linkloom_verilog::dialect::*;

pub use aligner::Aligner;
use bring_up::Reached;
pub use bring_up::{BringUp, STEP_NAMES, step_legend};
pub use deskew::{Deskew, SkewBuffer};
pub use filler::Filler;
pub use monitor::Monitor;
pub use pacer::{COMPENSATION_PERIOD_SYMBOLS, COMPENSATION_SYMBOLS, Pacer, TICK_SYMBOLS};
use pair::{PAIR_BITS, SymbolFields, side_by_side};
pub use port::{SymbolPort, TransceiverSide};
pub use soft::{RawPort, SOFT_PCS_CYCLES, SoftLanes};

/// More cycles than a symbol spends in the logic of both ends.
const LOGIC_CYCLES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChannelShape {
    /// Symbols a cycle in each lane: 2 or 4.
    pub bytes: usize,
    pub lanes: usize,
    /// The longest time from one end's symbol port to the other's, in cycles.
    pub delay: usize,
}

impl ChannelShape {
    pub fn pairs(self) -> usize {
        self.lanes * self.bytes / 2
    }

    /// The most cycles from a question to its answer.
    pub fn round_trip(self) -> usize {
        2 * (self.delay + LOGIC_CYCLES)
    }

    pub fn tick_cycles(self) -> usize {
        TICK_SYMBOLS / self.bytes
    }
}

#[derive(LogicBlock, Default)]
pub struct Channel {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub tx: Vec<Wire<In>>,
    pub tx_send: Wire<In>,
    pub tx_ready: Signal<Out, Bit>,
    /// `tx_ready` will fall before a user flow control message could finish.
    pub tx_pause_soon: Wire<Out>,
    pub rx: Vec<Wire<Out>>,
    pub rx_open: Signal<Out, Bit>,
    pub distrust: Signal<In, Bit>,
    pub up: Signal<Out, Bit>,
    pub status: Wire<Out>,
    /// A line error, while up.
    pub soft_error: Signal<Out, Bit>,
    /// The last cycle of being up, unless reset ends it.
    pub hard_error: Signal<Out, Bit>,
    /// High every 64 symbols, and every 10,000.
    pub tick: Signal<Out, Bit>,
    pub period_ends: Signal<Out, Bit>,
    pub phy: SymbolPort,

    pacer: Pacer,
    bring_up: BringUp,
    filler: Filler,
    aligner: Vec<Aligner>,
    monitor: Vec<Monitor>,
    deskew: Vec<Deskew>,
    heard: Wire<Local>,
    inverted: Wire<Local>,
    soft_errors: Wire<Local>,
    failures: Wire<Local>,
    sent: Vec<Reg>,

    at: Reached,
    lanes: Int,
    pairs_per_lane: Int,
    lane_data: Vec<Field>,
    lane_flags: Vec<Field>,
    pair: Vec<Field>,
    symbol: [SymbolFields; 2],
    byte: Vec<Field>,
    flag: Vec<Field>,
}

impl Channel {
    /// `warns` builds `tx_pause_soon`.
    pub fn new(shape: ChannelShape, warns: bool) -> Self {
        let ChannelShape { bytes, lanes, .. } = shape;
        let bring_up: BringUp =
            BringUp::new(lanes, shape.round_trip().div_ceil(shape.tick_cycles()));
        let summary: String = format!(
            "An Aurora channel of {lanes} x {bytes} bytes, below framing: initialisation, idles and clock \
             compensation. `tx` and `rx` are pairs of symbols, each {{error, k, byte}}."
        );
        Self {
            about: About::new("channel", summary),
            tx: wires(shape.pairs(), PAIR_BITS),
            tx_send: Wire::new(shape.pairs()),
            tx_pause_soon: Wire::new(warns.into()),
            rx: wires(shape.pairs(), PAIR_BITS),
            status: Wire::new(bring_up.status.width()),
            phy: SymbolPort::new(shape),
            pacer: Pacer::new(bytes, warns),
            bring_up,
            filler: Filler::new(bytes),
            aligner: (0..lanes).map(|_| Aligner::new(bytes)).collect(),
            monitor: (0..lanes).map(|_| Monitor::new(bytes)).collect(),
            deskew: (lanes > 1)
                .then(|| Deskew::new(bytes, lanes))
                .into_iter()
                .collect(),
            heard: Wire::new(lanes),
            inverted: Wire::new(lanes),
            soft_errors: Wire::new(lanes),
            failures: Wire::new(lanes),
            sent: Reg::many(shape.pairs(), PAIR_BITS),
            lanes: Int(lanes),
            pairs_per_lane: Int(bytes / 2),
            lane_data: side_by_side(lanes, 8 * bytes),
            lane_flags: side_by_side(lanes, bytes),
            pair: side_by_side(bytes / 2, PAIR_BITS),
            symbol: [0, 1].map(SymbolFields::at),
            byte: side_by_side(lanes * bytes, 8),
            flag: side_by_side(lanes * bytes, 1),
            ..Self::default()
        }
    }
}

impl Logic for Channel {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, pacer, bring_up, filler);
        self.tick.next = self.pacer.tick.val();
        self.period_ends.next = self.pacer.period_ends.val();
        self.tx_pause_soon.next = self.pacer.compensate_soon.val();

        self.filler.progress.next = self.bring_up.progress.val();
        self.filler.restarting.next = self.bring_up.restarting.val();
        self.filler.odd_cycle.next = self.pacer.odd_cycle.val();
        self.filler.tick.next = self.pacer.tick.val();
        self.filler.compensate.next = self.pacer.compensate.val();
        self.filler.deskew.next = self.pacer.deskew.val();
        self.filler.coins.next = self.pacer.coins.val();
        self.tx_ready.next = self.filler.is_idle.val();
        for p in 0..self.sent.len() {
            dff_setup!(self, clock, sent[p]);
            self.sent[p].d.next = self.filler.word.val() >> self.pair[p / self.lanes.val()].val();
            if self.tx_send.val().get_bit(p) && self.filler.is_idle.val() {
                self.sent[p].d.next = self.tx[p].val();
            }
        }
        self.phy.tx_data.next = 0.into();
        self.phy.tx_k.next = 0.into();
        for l in 0..self.lanes.val() {
            for half in 0..self.pairs_per_lane.val() {
                for s in 0..2_usize {
                    self.phy.tx_data.next = self.phy.tx_data.val()
                        | ((self.sent[half * self.lanes.val() + l].q.val()
                            >> self.symbol[s].byte.val())
                            << self.byte[2 * (l * self.pairs_per_lane.val() + half) + s].val());
                    self.phy.tx_k.next = self.phy.tx_k.val()
                        | ((self.sent[half * self.lanes.val() + l].q.val()
                            >> self.symbol[s].k.val())
                            << self.flag[2 * (l * self.pairs_per_lane.val() + half) + s].val());
                }
            }
        }

        for l in 0..self.lanes.val() {
            clock!(self, clock, aligner[l], monitor[l]);
            self.aligner[l].locked.next =
                self.bring_up.progress.val().get_bit(self.at.aligned.val());
            self.aligner[l].rx_data.next = self.phy.rx_data.val() >> self.lane_data[l].val();
            self.aligner[l].rx_k.next = self.phy.rx_k.val() >> self.lane_flags[l].val();
            self.aligner[l].rx_error.next = self.phy.rx_error.val() >> self.lane_flags[l].val();
            self.monitor[l].word.next = self.aligner[l].word.val();
            self.monitor[l].progress.next = self.bring_up.progress.val();
            self.monitor[l].step_ends.next = self.bring_up.step_ends.val();
            self.monitor[l].period_ends.next = self.pacer.period_ends.val();
            self.heard.next = self.heard.val().replace_bit(l, self.monitor[l].heard.val());
            self.inverted.next = self
                .inverted
                .val()
                .replace_bit(l, self.monitor[l].inverted.val());
            self.soft_errors.next = self
                .soft_errors
                .val()
                .replace_bit(l, self.monitor[l].soft_error.val());
            self.failures.next = self.failures.val().replace_bit(
                l,
                self.monitor[l].failed.val() || self.phy.fault.val().get_bit(l),
            );
        }
        self.bring_up.rst.next = self.rst.val();
        self.bring_up.odd_cycle.next = self.pacer.odd_cycle.val();
        self.bring_up.tick.next = self.pacer.tick.val();
        self.bring_up.heard.next = self.heard.val();
        self.bring_up.inverted.next = self.inverted.val();
        self.bring_up.deskewed.next = true;
        self.bring_up.failure.next = self.failures.val().any() || self.distrust.val();
        for p in 0..self.rx.len() {
            self.rx[p].next = self.aligner[p % self.lanes.val()].word.val()
                >> self.pair[p / self.lanes.val()].val();
        }
        for only in 0..self.deskew.len() {
            clock!(self, clock, deskew[only]);
            self.deskew[only].progress.next = self.bring_up.progress.val();
            for l in 0..self.lanes.val() {
                self.deskew[only].word[l].next = self.aligner[l].word.val();
            }
            for p in 0..self.rx.len() {
                self.rx[p].next = self.deskew[only].lined_up[p % self.lanes.val()].val()
                    >> self.pair[p / self.lanes.val()].val();
            }
            self.bring_up.deskewed.next = self.deskew[only].deskewed.val();
            self.bring_up.failure.next =
                self.failures.val().any() || self.distrust.val() || self.deskew[only].failed.val();
        }

        self.phy.rx_invert.next = self.bring_up.rx_invert.val();
        self.phy.rx_align.next =
            (!self.bring_up.progress.val().get_bit(self.at.aligned.val())).into();
        self.status.next = self.bring_up.status.val();
        self.up.next = self.bring_up.progress.val().get_bit(self.at.up.val());
        self.rx_open.next = self.bring_up.progress.val().get_bit(self.at.verified.val())
            && !self.bring_up.restarting.val();
        self.soft_error.next = self.up.val() && self.soft_errors.val().any();
        self.hard_error.next = self.up.val() && self.bring_up.restarting.val() && !self.rst.val();
    }
}
