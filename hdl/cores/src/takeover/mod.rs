//! Lends a user's stream to a block inside the core, and gives it back, between frames.
//!
//! Ports: `s_axis` and `m_axis` face the user, `sent` and `received` the core, and `loan` the
//! borrower. Each direction changes hands on its own. The receiving side waits for a cycle with no
//! word on offer and no frame open, so a user that has stopped in mid-frame keeps the stream.
//! Timing: combinational, through one multiplexer.
//! Reset: gives the stream to the user. With several senders, `wipe` must visit them all meanwhile.

mod open_frames;
mod ports;

use linkloom_verilog::dialect::*;

use crate::endpoint::FramesOut;
use crate::stream::AxisIn;
use open_frames::OpenFrames;
pub use ports::{AxisSource, Borrower, FramesIn, Lender, PAIR_BITS, StreamShape};

#[derive(LogicBlock, Default)]
pub struct Takeover {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub wipe: Wire<In>,
    pub wipe_address: Wire<In>,
    pub s_axis: AxisIn,
    pub m_axis: FramesOut,
    pub sent: AxisSource,
    pub received: FramesIn,
    pub loan: Lender,

    lends_sending: DFF<Bit>,
    user_is_in_frame: DFF<Bit>,
    lends_receiving: DFF<Bit>,
    arrives: Signal<Local, Bit>,
    is_between: Signal<Local, Bit>,
    /// For one sender.
    is_open: DFF<Bit>,
    /// For several.
    open_frames: Vec<OpenFrames>,
}

impl Takeover {
    pub fn new(shape: StreamShape) -> Self {
        let has_several: bool = shape.node_bits > 0;
        Self {
            about: About::new(
                "takeover",
                "Lends the user's stream to a block inside the core, between frames.",
            ),
            wipe: Wire::new(has_several.into()),
            wipe_address: Wire::new(shape.node_bits),
            s_axis: shape.axis_in(),
            m_axis: shape.frames_out(),
            sent: AxisSource::new(shape),
            received: FramesIn::new(shape),
            loan: Lender::new(shape),
            open_frames: optional(has_several.then(|| OpenFrames::new(shape.node_bits))),
            ..Self::default()
        }
    }
}

impl Logic for Takeover {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            lends_sending,
            user_is_in_frame,
            lends_receiving,
            is_open
        );
        self.loan.may_send.next = self.lends_sending.q.val();
        self.loan.sent.tready.next = self.sent.tready.val();
        self.s_axis.tready.next = self.sent.tready.val() && !self.lends_sending.q.val();
        if self.lends_sending.q.val() {
            self.sent.tdata.next = self.loan.sent.tdata.val();
            self.sent.tkeep.next = self.loan.sent.tkeep.val();
            self.sent.tvalid.next = self.loan.sent.tvalid.val();
            self.sent.tlast.next = self.loan.sent.tlast.val();
            self.sent.tdest.next = self.loan.sent.tdest.val();
            self.lends_sending.d.next = self.loan.wants.val() || self.loan.is_busy.val();
        } else {
            self.sent.tdata.next = self.s_axis.tdata.val();
            self.sent.tkeep.next = self.s_axis.tkeep.val();
            self.sent.tvalid.next = self.s_axis.tvalid.val();
            self.sent.tlast.next = self.s_axis.tlast.val();
            self.sent.tdest.next = self.s_axis.tdest.val();
            if self.s_axis.tvalid.val() {
                self.user_is_in_frame.d.next = !(self.sent.tready.val() && self.s_axis.tlast.val());
            }
            self.lends_sending.d.next = self.loan.wants.val() && !self.user_is_in_frame.d.val();
        }

        self.loan.may_receive.next = self.lends_receiving.q.val();
        self.m_axis.tvalid.next = self.received.tvalid.val() && !self.lends_receiving.q.val();
        self.m_axis.tdata.next = self.received.tdata.val();
        self.m_axis.tkeep.next = self.received.tkeep.val();
        self.m_axis.tlast.next = self.received.tlast.val();
        self.m_axis.tid.next = self.received.tid.val();
        self.m_axis.tuser.next = self.received.tuser.val();
        self.loan.received.tvalid.next = self.received.tvalid.val() && self.lends_receiving.q.val();
        self.loan.received.tdata.next = self.received.tdata.val();
        self.loan.received.tkeep.next = self.received.tkeep.val();
        self.loan.received.tlast.next = self.received.tlast.val();
        self.loan.received.tid.next = self.received.tid.val();
        self.loan.received.tuser.next = self.received.tuser.val();
        self.received.tready.next = self.m_axis.tready.val();
        if self.lends_receiving.q.val() {
            self.received.tready.next = self.loan.received.tready.val();
        }

        self.arrives.next = self.received.tvalid.val() && self.received.tready.val();
        if self.arrives.val() {
            self.is_open.d.next = !self.received.tlast.val();
        }
        self.is_between.next = !self.is_open.q.val();
        for only in 0..self.open_frames.len() {
            clock!(self, clock, open_frames[only]);
            self.open_frames[only].rst.next = self.rst.val();
            self.open_frames[only].wipe.next = self.wipe.val().any();
            self.open_frames[only].wipe_address.next = self.wipe_address.val();
            self.open_frames[only].moves.next = self.arrives.val();
            self.open_frames[only].is_last.next = self.received.tlast.val();
            self.open_frames[only].source.next = self.received.tid.val();
            self.is_between.next = self.open_frames[only].are_none.val();
        }
        if self.is_between.val() && !self.received.tvalid.val() {
            self.lends_receiving.d.next = self.loan.wants.val();
        }

        if self.rst.val() {
            self.lends_sending.d.next = false;
            self.user_is_in_frame.d.next = false;
            self.lends_receiving.d.next = false;
            self.is_open.d.next = false;
        }
    }
}
