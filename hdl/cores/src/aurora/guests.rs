//! The blocks that can borrow an Aurora core's one stream from its user: a processor's frames, and
//! the traffic generator, which can borrow it from them in turn.
//!
//! Ports: `s_axis` and `m_axis` face the user, and `sent` and `received` the link. The rest are
//! those of `Frames` and `Traffic`.
//! Timing: as `Takeover`.
//! Reset: gives the stream to the user.

use linkloom_verilog::dialect::*;

use super::AuroraShape;
use crate::control::bus::{AccessIn, AccessOut};
use crate::control::{ControlShape, Splitter};
use crate::frames::Frames;
use crate::stream::{AxisIn, BeatsIn, BeatsOut};
use crate::takeover::{AxisSource, Borrower, StreamShape, Takeover};
use crate::traffic::{EVENTS, Lights, TIME_BITS, Traffic};

#[derive(LogicBlock, Default)]
pub struct Guests {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub wants_attention: Wire<Out>,
    pub events: Wire<Out>,
    pub lights: Lights,
    pub s_axis: AxisIn,
    pub m_axis: BeatsOut,
    pub m_axis_tready: Signal<In, Bit>,
    pub sent: AxisSource,
    pub received: BeatsIn,
    pub received_tready: Signal<Out, Bit>,

    splitter: Splitter,
    /// From the user's side to the link's.
    takeover: Vec<Takeover>,
    frames: Vec<Frames>,
    generator: Vec<Traffic>,
    time: Reg,
    last: Int,
}

impl Guests {
    /// `None` if the design has none.
    pub fn new(aurora: AuroraShape) -> Option<Self> {
        let control: ControlShape = aurora.control?;
        let shape: StreamShape = StreamShape {
            bytes: aurora.bytes(),
            node_bits: 0,
        };
        let (frames, traffic) = (
            usize::from(control.has_frames()),
            usize::from(control.traffic),
        );
        let can_wait: bool = aurora.native_flow.is_some();
        Some(Self {
            last: Int((frames + traffic).checked_sub(1)?),
            about: About::new("guests", "The blocks that can borrow the user's stream."),
            wants_attention: Wire::new(frames),
            events: Wire::new(traffic * EVENTS),
            lights: Lights::new(control.traffic),
            s_axis: shape.axis_in(),
            m_axis: BeatsOut::new(shape.bytes),
            sent: AxisSource::new(shape),
            received: BeatsIn::new(shape.bytes),
            splitter: Splitter::new(frames + traffic),
            takeover: (0..frames + traffic)
                .map(|_| Takeover::new(shape))
                .collect(),
            frames: optional(
                (control.longest_frame).map(|longest| Frames::new(shape, longest, can_wait)),
            ),
            generator: optional(control.traffic.then(|| Traffic::new(shape))),
            time: Reg::new(traffic * TIME_BITS),
            ..Self::default()
        })
    }
}

impl Logic for Guests {
    #[hdl_gen]
    fn update(&mut self) {
        AccessIn::link(&mut self.bus, &mut self.splitter.bus);
        AxisIn::link(&mut self.s_axis, &mut self.takeover[0].s_axis);
        self.m_axis.tdata.next = self.takeover[0].m_axis.tdata.val();
        self.m_axis.tkeep.next = self.takeover[0].m_axis.tkeep.val();
        self.m_axis.tvalid.next = self.takeover[0].m_axis.tvalid.val();
        self.m_axis.tlast.next = self.takeover[0].m_axis.tlast.val();
        self.m_axis.tuser.next = self.takeover[0].m_axis.tuser.val();
        self.takeover[0].m_axis.tready.next = self.m_axis_tready.val();
        for t in 0..self.takeover.len() {
            clock!(self, clock, takeover[t]);
            self.takeover[t].rst.next = self.rst.val();
            if t == self.last.val() {
                AxisSource::link(&mut self.sent, &mut self.takeover[t].sent);
                self.takeover[t].received.tdata.next = self.received.tdata.val();
                self.takeover[t].received.tkeep.next = self.received.tkeep.val();
                self.takeover[t].received.tvalid.next = self.received.tvalid.val();
                self.takeover[t].received.tlast.next = self.received.tlast.val();
                self.takeover[t].received.tuser.next = self.received.tuser.val();
                self.received_tready.next = self.takeover[t].received.tready.val();
            } else {
                // A `Vec` cannot lend two of its blocks to one `join`.
                self.takeover[t + 1].s_axis.tdata.next = self.takeover[t].sent.tdata.val();
                self.takeover[t + 1].s_axis.tkeep.next = self.takeover[t].sent.tkeep.val();
                self.takeover[t + 1].s_axis.tvalid.next = self.takeover[t].sent.tvalid.val();
                self.takeover[t + 1].s_axis.tlast.next = self.takeover[t].sent.tlast.val();
                self.takeover[t].sent.tready.next = self.takeover[t + 1].s_axis.tready.val();
                self.takeover[t].received.tdata.next = self.takeover[t + 1].m_axis.tdata.val();
                self.takeover[t].received.tkeep.next = self.takeover[t + 1].m_axis.tkeep.val();
                self.takeover[t].received.tvalid.next = self.takeover[t + 1].m_axis.tvalid.val();
                self.takeover[t].received.tlast.next = self.takeover[t + 1].m_axis.tlast.val();
                self.takeover[t].received.tuser.next = self.takeover[t + 1].m_axis.tuser.val();
                self.takeover[t + 1].m_axis.tready.next = self.takeover[t].received.tready.val();
            }
        }

        for only in 0..self.frames.len() {
            clock!(self, clock, frames[only]);
            self.frames[only].rst.next = self.rst.val();
            AccessOut::join(&mut self.splitter.slave[0], &mut self.frames[only].bus);
            Borrower::join(&mut self.frames[only].loan, &mut self.takeover[0].loan);
            self.wants_attention.next = self.frames[only].wants_attention.val();
        }
        clock!(self, clock, time);
        self.time.d.next = self.time.q.val() + 1;
        for only in 0..self.generator.len() {
            clock!(self, clock, generator[only]);
            self.generator[only].rst.next = self.rst.val();
            self.generator[only].time.next = self.time.q.val();
            self.generator[only].time_is_shared.next = false;
            AccessOut::join(
                &mut self.splitter.slave[self.last.val()],
                &mut self.generator[only].bus,
            );
            Borrower::join(
                &mut self.generator[only].loan,
                &mut self.takeover[self.last.val()].loan,
            );
            Lights::link(&mut self.lights, &mut self.generator[only].lights);
            self.events.next = self.generator[only].events.val();
        }
    }
}
