//! The blocks that can borrow an Aurora core's one stream from its user.
//!
//! Ports: `s_axis` and `m_axis` face the user, and `sent` and `received` the link. The rest is as
//! `Traffic`'s.
//! Timing: as `Takeover`.
//! Reset: gives the stream to the user.

use linkloom_verilog::dialect::*;

use crate::control::ControlShape;
use crate::control::bus::AccessIn;
use crate::stream::{AxisIn, BeatsIn, BeatsOut};
use crate::takeover::{AxisSource, Borrower, StreamShape, Takeover};
use crate::traffic::{EVENTS, Lights, TIME_BITS, Traffic};

#[derive(LogicBlock, Default)]
pub struct Guests {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub events: Wire<Out>,
    pub lights: Lights,
    pub s_axis: AxisIn,
    pub m_axis: BeatsOut,
    pub m_axis_tready: Signal<In, Bit>,
    pub sent: AxisSource,
    pub received: BeatsIn,
    pub received_tready: Signal<Out, Bit>,

    takeover: Takeover,
    generator: Traffic,
    time: Reg,
}

impl Guests {
    /// `None` if the design has none.
    pub fn new(control: ControlShape, bytes: usize) -> Option<Self> {
        let shape: StreamShape = StreamShape {
            bytes,
            node_bits: 0,
        };
        control.traffic.then(|| Self {
            about: About::new("guests", "The blocks that can borrow the user's stream."),
            events: Wire::new(EVENTS),
            lights: Lights::new(true),
            s_axis: shape.axis_in(),
            m_axis: BeatsOut::new(bytes),
            sent: AxisSource::new(shape),
            received: BeatsIn::new(bytes),
            takeover: Takeover::new(shape),
            generator: Traffic::new(shape),
            time: Reg::new(TIME_BITS),
            ..Self::default()
        })
    }
}

impl Logic for Guests {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, takeover, generator, time);
        self.takeover.rst.next = self.rst.val();
        AxisIn::link(&mut self.s_axis, &mut self.takeover.s_axis);
        self.m_axis.tdata.next = self.takeover.m_axis.tdata.val();
        self.m_axis.tkeep.next = self.takeover.m_axis.tkeep.val();
        self.m_axis.tvalid.next = self.takeover.m_axis.tvalid.val();
        self.m_axis.tlast.next = self.takeover.m_axis.tlast.val();
        self.m_axis.tuser.next = self.takeover.m_axis.tuser.val();
        self.takeover.m_axis.tready.next = self.m_axis_tready.val();
        AxisSource::link(&mut self.sent, &mut self.takeover.sent);
        self.takeover.received.tdata.next = self.received.tdata.val();
        self.takeover.received.tkeep.next = self.received.tkeep.val();
        self.takeover.received.tvalid.next = self.received.tvalid.val();
        self.takeover.received.tlast.next = self.received.tlast.val();
        self.takeover.received.tuser.next = self.received.tuser.val();
        self.received_tready.next = self.takeover.received.tready.val();

        self.time.d.next = self.time.q.val() + 1;
        self.generator.rst.next = self.rst.val();
        self.generator.time.next = self.time.q.val();
        self.generator.time_is_shared.next = false;
        AccessIn::link(&mut self.bus, &mut self.generator.bus);
        Borrower::join(&mut self.generator.loan, &mut self.takeover.loan);
        Lights::link(&mut self.lights, &mut self.generator.lights);
        self.events.next = self.generator.events.val();
    }
}
