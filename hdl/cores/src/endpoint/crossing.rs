//! Carries an endpoint's two streams to and from a clock domain of the user's.
//!
//! Ports: `s_axis`, `m_axis` and `user_rst` are on `user_clk`; the rest is on `clock`.
//! Timing: about 5 cycles each way.
//! Reset: `rst` raises `user_rst` for some cycles of `user_clk`, during which both streams stop and
//! what they held is dropped. The user's logic should reset with it. `resetting` lasts until that
//! is over, so it lasts for good if `user_clk` does not run.

use linkloom_verilog::dialect::*;

use super::FramesOut;
use crate::packet::PacketShape;
use crate::primitives::{CrossingFifo, Synchroniser};
use crate::stream::{AxisIn, Payload};
use crate::takeover::{AxisSource, FramesIn};

#[derive(LogicBlock, Default)]
pub struct Crossing {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub resetting: Signal<Out, Bit>,
    pub sent: AxisSource,
    pub received: FramesIn,
    pub user_clk: Signal<In, Clock>,
    pub user_rst: Signal<Out, Bit>,
    pub s_axis: AxisIn,
    pub m_axis: FramesOut,

    outward: CrossingFifo,
    inward: CrossingFifo,
    /// A reset waits here until the last one has been answered in full.
    is_pending: DFF<Bit>,
    is_asking: DFF<Bit>,
    settled: DFF<Bit>,
    asked: Synchroniser,
    /// The answer is delayed until the last word written has crossed.
    answer: Reg,
    answered: Synchroniser,
    beat: Beat,
}

/// Where a stream's signals lie in a word that crosses.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Beat {
    pub payload: Payload,
    /// `tdest` or `tid`.
    pub node: Field,
    pub last: Field,
    pub user: Field,
}

impl Beat {
    pub fn new(shape: PacketShape) -> Self {
        let payload: Payload = Payload::new(shape.width(), true);
        let node: Field = payload.keep.then(shape.stream().node_bits);
        Self {
            payload,
            node,
            last: node.then(1),
            user: node.then(1).then(1),
        }
    }
}

impl Crossing {
    pub fn new(shape: PacketShape) -> Self {
        let beat: Beat = Beat::new(shape);
        Self {
            about: About::new(
                "crossing",
                "Carries an endpoint's two streams to and from `user_clk`.",
            ),
            sent: AxisSource::new(shape.stream()),
            received: FramesIn::new(shape.stream()),
            s_axis: shape.stream().axis_in(),
            m_axis: FramesOut::new(shape),
            outward: CrossingFifo::new(beat.last.end()),
            inward: CrossingFifo::new(beat.user.end()),
            asked: Synchroniser::new(1),
            answer: Reg::new(4),
            answered: Synchroniser::new(1),
            beat,
            ..Self::default()
        }
    }
}

impl Logic for Crossing {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_pending, is_asking, settled);
        clock!(self, clock, answered);
        clock!(self, user_clk, asked, answer);
        self.is_pending.d.next =
            self.rst.val() || (self.is_pending.q.val() && !self.is_asking.q.val());
        self.settled.d.next = self.answered.settled.val().any()
            && !self.outward.out_valid.val()
            && self.inward.in_empty.val();
        if self.is_pending.q.val() && !self.answered.settled.val().any() {
            self.is_asking.d.next = true;
        } else if self.settled.q.val() && !self.is_pending.q.val() {
            self.is_asking.d.next = false;
        }
        self.resetting.next = self.is_pending.q.val() || self.is_asking.q.val();
        self.asked.unsettled.next = self.is_asking.q.val().into();
        self.user_rst.next = self.asked.settled.val().any();
        self.answer.d.next = (self.answer.q.val() << 1) | self.asked.settled.val();
        self.answered.unsettled.next = self.answer.q.val().get_bit(3).into();

        self.outward.in_clk.next = self.user_clk.val();
        self.outward.in_valid.next = self.s_axis.tvalid.val() && !self.user_rst.val();
        self.outward.in_data.next = self.s_axis.tdata.val()
            | (self.s_axis.tkeep.val() << self.beat.payload.keep.val())
            | (self.s_axis.tdest.val() << self.beat.node.val())
            | (self.s_axis.tlast.val() << self.beat.last.val());
        self.s_axis.tready.next = self.outward.in_ready.val() && !self.user_rst.val();
        self.outward.out_clk.next = self.clock.val();
        self.outward.out_ready.next = self.sent.tready.val() || self.resetting.val();
        self.sent.tvalid.next = self.outward.out_valid.val();
        self.sent.tdata.next = self.outward.out_data.val() >> self.beat.payload.data.val();
        self.sent.tkeep.next = self.outward.out_data.val() >> self.beat.payload.keep.val();
        self.sent.tdest.next = self.outward.out_data.val() >> self.beat.node.val();
        self.sent.tlast.next = (self.outward.out_data.val() >> self.beat.last.val()).any();

        self.inward.in_clk.next = self.clock.val();
        self.inward.in_valid.next = self.received.tvalid.val();
        self.inward.in_data.next = self.received.tdata.val()
            | (self.received.tkeep.val() << self.beat.payload.keep.val())
            | (self.received.tid.val() << self.beat.node.val())
            | (self.received.tlast.val() << self.beat.last.val())
            | (self.received.tuser.val() << self.beat.user.val());
        self.received.tready.next = self.inward.in_ready.val();
        self.inward.out_clk.next = self.user_clk.val();
        self.inward.out_ready.next = self.m_axis.tready.val() || self.user_rst.val();
        self.m_axis.tvalid.next = self.inward.out_valid.val() && !self.user_rst.val();
        self.m_axis.tdata.next = self.inward.out_data.val() >> self.beat.payload.data.val();
        self.m_axis.tkeep.next = self.inward.out_data.val() >> self.beat.payload.keep.val();
        self.m_axis.tid.next = self.inward.out_data.val() >> self.beat.node.val();
        self.m_axis.tlast.next = (self.inward.out_data.val() >> self.beat.last.val()).any();
        self.m_axis.tuser.next = (self.inward.out_data.val() >> self.beat.user.val()).any();
    }
}
