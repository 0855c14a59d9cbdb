//! Where a user's frames enter and leave the network.
//!
//! Ports: `sent` goes to the switch and `received` comes from it. `header_start` asks a route table,
//! which answers on `next_*` a cycle later. While `flush`, the switch is being emptied: no packet is
//! begun, and `is_idle` rises once the last has gone.
//! Timing: a packet is held whole at both ends, so a frame takes about twice its length here.
//! Reset: `rst` must last until `wipe` has visited every node's number. It reaches so many registers that
//! it may come a cycle late; `hush` stops the streams meanwhile.

mod buffer;
mod crossing;
mod cutter;
mod emitter;
mod intake;
mod joiner;

use linkloom_verilog::dialect::*;

use crate::packet::PacketShape;
use crate::primitives::index_bits;
use crate::stream::{AxisIn, WordsIn, WordsOut};
use crate::takeover::{AxisSource, FramesIn, Lender, Takeover};
pub use buffer::PacketBuffer;
pub use crossing::Crossing;
pub use cutter::Cutter;
pub use emitter::Emitter;
pub use intake::Intake;
pub use joiner::Joiner;

/// An AXI4-Stream of frames from other nodes.
#[derive(LogicInterface, Default)]
pub struct FramesOut {
    pub tdata: Wire<Out>,
    pub tkeep: Wire<Out>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tid: Wire<Out>,
    /// Beside `tlast`, on a word with no bytes: the rest of this frame was lost.
    pub tuser: Signal<Out, Bit>,
}

impl FramesOut {
    pub fn new(shape: PacketShape) -> Self {
        shape.stream().frames_out()
    }
}

#[derive(LogicBlock, Default)]
pub struct Endpoint {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub hush: Signal<In, Bit>,
    pub user_clk: Vec<Signal<In, Clock>>,
    pub user_rst: Wire<Out>,
    pub node: Wire<In>,
    pub number: Wire<In>,
    pub wipe: Signal<In, Bit>,
    pub wipe_address: Wire<In>,
    pub flush: Signal<In, Bit>,
    pub is_idle: Signal<Out, Bit>,
    pub s_axis: AxisIn,
    pub m_axis: FramesOut,
    /// For a block that borrows the streams. It is on `clock`, and resets with `loan_rst`.
    pub loan: Vec<Lender>,
    pub loan_rst: Wire<Out>,
    pub header_start: Wire<Out>,
    pub next_output: Wire<In>,
    pub next_vc: Wire<In>,
    pub sent: WordsOut,
    pub received: WordsIn,
    pub frame_sent: Signal<Out, Bit>,
    pub frame_received: Signal<Out, Bit>,
    pub lost: Signal<Out, Bit>,
    /// A bit for a frame that could not be sent, and one for a packet that had no route.
    pub dropped: Wire<Out>,

    crossing: Vec<Crossing>,
    takeover: Vec<Takeover>,
    cutter: Cutter,
    emitter: Emitter,
    intake: Intake,
    joiner: Joiner,
    is_host: DFF<Bit>,
    streams_reset: Signal<Local, Bit>,
    hosts: Int,
    crosses: Flag,
}

impl Endpoint {
    pub fn new(shape: PacketShape, hosts: usize, output_bits: usize, has_user_clock: bool) -> Self {
        Self {
            about: About::new(
                "endpoint",
                "Where a user's frames enter and leave the network.",
            ),
            user_clk: optional(has_user_clock.then(Signal::default)),
            user_rst: Wire::new(has_user_clock.into()),
            node: Wire::new(shape.node_bits),
            number: Wire::new(index_bits(shape.endpoints)),
            wipe_address: Wire::new(shape.node_bits),
            s_axis: shape.stream().axis_in(),
            m_axis: FramesOut::new(shape),
            header_start: Wire::new(shape.routing_bits().width()),
            next_output: Wire::new(output_bits),
            next_vc: Wire::new(index_bits(shape.vcs)),
            sent: WordsOut::new(shape.mark().end(), output_bits),
            received: WordsIn::new(shape.mark().end(), 0),
            dropped: Wire::new(2),
            crossing: optional(has_user_clock.then(|| Crossing::new(shape))),
            cutter: Cutter::new(shape, hosts),
            emitter: Emitter::new(shape, output_bits),
            intake: Intake::new(shape),
            joiner: Joiner::new(shape),
            hosts: Int(hosts),
            crosses: Flag::new(has_user_clock),
            loan_rst: Wire::new(0),
            ..Self::default()
        }
    }

    pub fn lending(self, shape: PacketShape) -> Self {
        Self {
            loan: vec![Lender::new(shape.stream())],
            loan_rst: Wire::new(1),
            takeover: vec![Takeover::new(shape.stream())],
            ..self
        }
    }
}

impl Logic for Endpoint {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cutter, emitter, intake, joiner, is_host);
        self.streams_reset.next = self.rst.val();
        AxisIn::link(&mut self.s_axis, &mut self.cutter.s_axis);
        FramesOut::link(&mut self.m_axis, &mut self.joiner.m_axis);
        for only in 0..self.crossing.len() {
            clock!(self, clock, crossing[only]);
            self.crossing[only].rst.next = self.rst.val();
            self.crossing[only].user_clk.next = self.user_clk[only].val();
            self.user_rst.next = self.crossing[only].user_rst.val().into();
            self.streams_reset.next = self.rst.val() || self.crossing[only].resetting.val();
            AxisIn::link(&mut self.s_axis, &mut self.crossing[only].s_axis);
            FramesOut::link(&mut self.m_axis, &mut self.crossing[only].m_axis);
            AxisSource::join(&mut self.crossing[only].sent, &mut self.cutter.s_axis);
            FramesIn::join(&mut self.crossing[only].received, &mut self.joiner.m_axis);
        }
        self.loan_rst.next = self.streams_reset.val().into();
        for only in 0..self.takeover.len() {
            clock!(self, clock, takeover[only]);
            self.takeover[only].rst.next = self.streams_reset.val();
            self.takeover[only].wipe.next = self.wipe.val().into();
            self.takeover[only].wipe_address.next = self.wipe_address.val();
            Lender::link(&mut self.loan[only], &mut self.takeover[only].loan);
            if self.crosses.val() {
                AxisSource::join(&mut self.crossing[0].sent, &mut self.takeover[only].s_axis);
                FramesIn::join(
                    &mut self.crossing[0].received,
                    &mut self.takeover[only].m_axis,
                );
            } else {
                AxisIn::link(&mut self.s_axis, &mut self.takeover[only].s_axis);
                FramesOut::link(&mut self.m_axis, &mut self.takeover[only].m_axis);
            }
            AxisSource::join(&mut self.takeover[only].sent, &mut self.cutter.s_axis);
            FramesIn::join(&mut self.takeover[only].received, &mut self.joiner.m_axis);
        }

        self.is_host.d.next = self.node.val() < self.hosts.val();
        self.cutter.rst.next = self.streams_reset.val();
        self.cutter.hush.next = self.hush.val();
        self.cutter.may_send.next = self.is_host.q.val();
        self.cutter.take_piece.next = self.emitter.take_piece.val();
        WordsOut::join(&mut self.cutter.payload, &mut self.emitter.payload);

        self.emitter.rst.next = self.rst.val();
        self.emitter.node.next = self.node.val();
        self.emitter.endpoint.next = self.number.val();
        self.emitter.wipe.next = self.wipe.val();
        self.emitter.wipe_address.next = self.wipe_address.val();
        self.emitter.has_piece.next = self.cutter.has_piece.val();
        self.emitter.piece.next = self.cutter.piece.val();
        self.emitter.has_errand.next = self.joiner.has_errand.val();
        self.emitter.errand.next = self.joiner.errand.val();
        self.emitter.errand_is_query.next = self.joiner.errand_is_query.val();
        self.emitter.next_output.next = self.next_output.val();
        self.emitter.next_vc.next = self.next_vc.val();
        self.emitter.hold.next = self.flush.val();
        self.header_start.next = self.emitter.header_start.val();
        self.is_idle.next = self.emitter.is_idle.val();
        WordsOut::link(&mut self.sent, &mut self.emitter.packets);

        self.intake.rst.next = self.streams_reset.val();
        self.intake.flush.next = self.flush.val();
        WordsIn::link(&mut self.received, &mut self.intake.packets);
        WordsOut::join(&mut self.intake.whole, &mut self.joiner.packets);

        self.joiner.rst.next = self.streams_reset.val();
        self.joiner.hush.next = self.hush.val();
        self.joiner.node.next = self.node.val();
        self.joiner.wipe.next = self.wipe.val();
        self.joiner.wipe_address.next = self.wipe_address.val();
        self.joiner.errand_taken.next = self.emitter.errand_taken.val();
        self.frame_sent.next = self.cutter.s_axis.tvalid.val()
            && self.cutter.s_axis.tready.val()
            && self.cutter.s_axis.tlast.val();
        self.frame_received.next = self.joiner.m_axis.tvalid.val()
            && self.joiner.m_axis.tready.val()
            && self.joiner.m_axis.tlast.val();
        self.lost.next = self.joiner.lost.val();
        self.dropped.next = self
            .dropped
            .val()
            .replace_bit(0, self.cutter.dropped.val())
            .replace_bit(1, self.joiner.dropped.val());
    }
}
