//! An Aurora 8B/10B link between AXI4-Stream and transceivers.
//!
//! Ports: `m_axis.tuser` beside `tlast` marks a frame that a line error touched or cut short.
//! `status` is the step of bring-up. Each error output is high for a cycle at a time. The ports of
//! an option that is off are absent.
//! Timing: on one 2-byte lane with no options, 4 cycles from one end's `s_axis` to the other's
//! `m_axis`, plus the transceivers and the cable.
//! Reset: drops open frames, and restarts the channel at both ends.

mod checksum;
mod classifier;
mod deframer;
mod flow_filter;
mod framer;
mod guests;
mod native_flow;
mod packer;
mod receive_buffer;
mod shape;
mod stream_receiver;
mod user_flow;

use linkloom_verilog::dialect::*;

use crate::control::bus::AccessOut;
use crate::control::mail::UartPins;
use crate::control::{Control, Tuning, ViewShape, state_up};
use crate::lane::{Channel, ChannelShape, RawPort, SoftLanes, SymbolPort};
use crate::processor::{AxiLite, Plb, irq};
use crate::stream::{AxisIn, BeatsOut, Payload};
use crate::takeover::AxisSource;
use crate::traffic::Lights;
pub use checksum::{CrcAppender, CrcChecker};
pub use classifier::{Classifier, SortedIn, SortedOut};
pub use deframer::Deframer;
pub use flow_filter::{FlowFilter, MessageOut};
pub use framer::Framer;
use guests::Guests;
pub use native_flow::NativeFlow;
pub use packer::Packer;
pub use receive_buffer::ReceiveBuffer;
pub use shape::{AuroraShape, NativeFlowMode};
pub use stream_receiver::StreamReceiver;
pub use user_flow::{MessageIn, UserFlow};

#[derive(LogicBlock, Default)]
pub struct Aurora {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: AxisIn,
    pub m_axis: BeatsOut,
    pub m_axis_tready: Wire<In>,
    pub s_ufc: MessageIn,
    pub m_ufc: MessageOut,
    pub channel_up: Signal<Out, Bit>,
    pub status: Wire<Out>,
    pub soft_error: Signal<Out, Bit>,
    pub hard_error: Signal<Out, Bit>,
    pub frame_error: Signal<Out, Bit>,
    pub overflow: Wire<Out>,
    pub s_axi: AxiLite,
    pub plb: Plb,
    pub irq: Wire<Out>,
    pub traffic: Lights,
    pub uart: UartPins,
    pub tuning: Vec<Tuning>,
    pub phy: SymbolPort,
    /// In place of `phy`, one for each lane.
    pub line: Vec<RawPort>,

    control: Vec<Control>,
    guests: Vec<Guests>,
    soft: Vec<SoftLanes>,
    channel: Channel,
    appender: Vec<CrcAppender>,
    framer: Framer,
    user_flow: Vec<UserFlow>,
    native_flow: Vec<NativeFlow>,
    filter: Vec<FlowFilter>,
    classifier: Classifier,
    deframer: Vec<Deframer>,
    stream: Vec<StreamReceiver>,
    checker: Vec<CrcChecker>,
    buffer: Vec<ReceiveBuffer>,
    /// A frame's pairs may go out in this cycle.
    frames_go: Signal<Local, Bit>,
    native_goes: Signal<Local, Bit>,
    word_sent: Signal<Local, Bit>,
    last_sent: Signal<Local, Bit>,
    word_received: Signal<Local, Bit>,

    has_crc: Flag,
    is_stream: Flag,
    pauses_at_once: Flag,
    state_up: Const,
}

impl Aurora {
    pub fn new(shape: AuroraShape) -> Self {
        let AuroraShape {
            streaming,
            user_flow,
            ..
        } = shape;
        let (bytes, pairs, native_flow) = (
            shape.bytes(),
            shape.channel.pairs(),
            shape.native_flow.is_some(),
        );
        let raw_lanes: usize = if shape.soft_pcs {
            shape.channel.lanes
        } else {
            0
        };
        let channel: Channel = Channel::new(shape.channel, user_flow);
        let summary: String = format!(
            "An Aurora 8B/10B {} link over {} x {} bytes.\n\n\
             `m_axis_tuser` marks data that a line error touched or cut short. `status` is the step of \
             bring-up: {}. `rst` is synchronous and active high. Lane 0 and byte 0 are lowest in each \
             `phy` signal, and byte 0 goes first.",
            if streaming { "streaming" } else { "framing" },
            shape.channel.lanes,
            shape.channel.bytes,
            crate::lane::step_legend(),
        );
        let view: ViewShape = ViewShape {
            carries_frames: true,
            ..ViewShape::default()
        };
        Self {
            about: About::new("aurora", summary),
            s_axis: AxisIn::new(Payload::new(8 * bytes, true), 0),
            m_axis: BeatsOut::new(bytes),
            m_axis_tready: Wire::new(native_flow.into()),
            s_ufc: MessageIn::new(user_flow),
            m_ufc: MessageOut::new(user_flow),
            status: Wire::new(channel.status.width()),
            overflow: Wire::new(native_flow.into()),
            phy: SymbolPort::new(ChannelShape {
                lanes: shape.channel.lanes - raw_lanes,
                ..shape.channel
            }),
            line: (0..raw_lanes)
                .map(|_| RawPort::new(shape.channel.bytes))
                .collect(),
            soft: optional(shape.soft_pcs.then(|| SoftLanes::new(shape.channel))),
            uart: UartPins::of(shape.control),
            tuning: shape
                .control
                .iter()
                .flat_map(|control| control.tuning_ports())
                .collect(),
            control: optional(shape.control.map(|control| Control::new(&control, view, 1))),
            s_axi: AxiLite::of(shape.control),
            plb: Plb::of(shape.control),
            irq: irq(shape.control),
            traffic: Lights::new(shape.control.is_some_and(|control| control.traffic)),
            guests: optional(Guests::new(shape)),
            state_up: state_up(),
            channel,
            appender: optional(shape.crc_kind().map(CrcAppender::new)),
            framer: Framer::new(pairs, streaming, shape.frame_gap()),
            user_flow: optional(user_flow.then(|| UserFlow::new(pairs))),
            native_flow: optional(native_flow.then(|| NativeFlow::new(shape.stop_cycles()))),
            filter: optional(
                (native_flow || user_flow).then(|| FlowFilter::new(pairs, native_flow, user_flow)),
            ),
            classifier: Classifier::new(pairs, streaming),
            deframer: optional((!streaming).then(|| Deframer::new(pairs))),
            stream: optional(streaming.then(|| StreamReceiver::new(pairs))),
            checker: optional(shape.crc_kind().map(CrcChecker::new)),
            buffer: optional(
                shape
                    .buffer_words()
                    .map(|depth| ReceiveBuffer::new(bytes, depth, shape.headroom(), streaming)),
            ),
            pauses_at_once: Flag::new(shape.native_flow == Some(NativeFlowMode::Immediate)),
            has_crc: Flag::new(shape.crc),
            is_stream: Flag::new(streaming),
            ..Self::default()
        }
    }
}

impl Logic for Aurora {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, channel, framer, classifier);
        self.channel.rst.next = self.rst.val();
        SymbolPort::link(&mut self.phy, &mut self.channel.phy);
        for only in 0..self.soft.len() {
            clock!(self, clock, soft[only]);
            self.soft[only].rst.next = self.rst.val();
            SymbolPort::join(&mut self.channel.phy, &mut self.soft[only].lanes);
            for l in 0..self.line.len() {
                RawPort::link(&mut self.line[l], &mut self.soft[only].phy[l]);
            }
        }
        self.channel_up.next = self.channel.up.val();
        self.status.next = self.channel.status.val();
        self.soft_error.next = self.channel.soft_error.val();
        self.hard_error.next = self.channel.hard_error.val();

        // Sending. Native flow control goes before user flow control, and that before frames.
        if self.has_crc.val() {
            clock!(self, clock, appender[0]);
            self.appender[0].rst.next = self.rst.val();
            AxisIn::link(&mut self.s_axis, &mut self.appender[0].s_axis);
            self.framer.s_axis.tdata.next = self.appender[0].m_axis.tdata.val();
            self.framer.s_axis.tkeep.next = self.appender[0].m_axis.tkeep.val();
            self.framer.s_axis.tvalid.next = self.appender[0].m_axis.tvalid.val();
            self.framer.s_axis.tlast.next = self.appender[0].m_axis.tlast.val();
            self.appender[0].m_axis.tready.next = self.framer.s_axis.tready.val();
        } else {
            AxisIn::link(&mut self.s_axis, &mut self.framer.s_axis);
        }
        self.framer.rst.next = self.rst.val();
        self.framer.up.next = self.channel.up.val();
        self.framer.may_start.next = true;
        self.frames_go.next = self.channel.tx_ready.val();
        self.channel.tx_send.next = self.framer.send.val();
        for p in 0..self.channel.tx.len() {
            self.channel.tx[p].next = self.framer.pair[p].val();
        }
        self.native_goes.next = false;
        for only in 0..self.native_flow.len() {
            self.native_goes.next = self.native_flow[only].has_message.val();
            for too in 0..self.user_flow.len() {
                self.native_goes.next =
                    self.native_goes.val() && !self.user_flow[too].is_committed.val();
            }
            self.framer.may_start.next =
                self.is_stream.val() || !self.native_flow[only].paused.val();
            if self.pauses_at_once.val() && self.native_flow[only].paused.val() {
                self.frames_go.next = false;
                self.channel.tx_send.next = 0.into();
            }
            if self.native_goes.val() {
                self.frames_go.next = false;
                self.channel.tx_send.next = 1.into();
                self.channel.tx[0].next = self.native_flow[only].message.val();
            }
        }
        for only in 0..self.user_flow.len() {
            clock!(self, clock, user_flow[only]);
            MessageIn::link(&mut self.s_ufc, &mut self.user_flow[only].ufc);
            self.user_flow[only].up.next = self.channel.up.val();
            self.user_flow[only].may_start.next = self.channel.tx_ready.val()
                && !self.channel.tx_pause_soon.val().any()
                && !self.native_goes.val();
            if self.user_flow[only].is_sending.val() {
                self.frames_go.next = false;
                self.channel.tx_send.next = self.user_flow[only].send.val();
                for p in 0..self.channel.tx.len() {
                    self.channel.tx[p].next = self.user_flow[only].pair[p].val();
                }
            }
        }
        self.framer.go.next = self.frames_go.val();

        // Receiving.
        self.classifier.open.next = self.channel.rx_open.val();
        self.channel.distrust.next = self.classifier.distrust.val();
        for p in 0..self.channel.rx.len() {
            self.classifier.pair[p].next = self.channel.rx[p].val();
            for only in 0..self.filter.len() {
                self.filter[only].pair[p].next = self.channel.rx[p].val();
                self.classifier.pair[p].next = self.filter[only].filtered[p].val();
            }
        }
        for only in 0..self.filter.len() {
            clock!(self, clock, filter[only]);
            self.filter[only].open.next = self.channel.rx_open.val();
            MessageOut::link(&mut self.m_ufc, &mut self.filter[only].ufc);
        }
        if self.is_stream.val() {
            clock!(self, clock, stream[0]);
            self.stream[0].rst.next = self.rst.val();
            self.stream[0].open.next = self.channel.rx_open.val();
            SortedOut::join(&mut self.classifier.sorted, &mut self.stream[0].sorted);
            self.frame_error.next = false;
            BeatsOut::link(&mut self.m_axis, &mut self.stream[0].m_axis);
        } else {
            clock!(self, clock, deframer[0]);
            self.deframer[0].rst.next = self.rst.val();
            SortedOut::join(&mut self.classifier.sorted, &mut self.deframer[0].sorted);
            self.frame_error.next = self.deframer[0].frame_error.val();
            BeatsOut::link(&mut self.m_axis, &mut self.deframer[0].m_axis);
        }

        // Each option takes `m_axis` as it stands, and replaces it.
        for only in 0..self.checker.len() {
            clock!(self, clock, checker[only]);
            self.checker[only].rst.next = self.rst.val();
            BeatsOut::join(&mut self.m_axis, &mut self.checker[only].s_axis);
            BeatsOut::link(&mut self.m_axis, &mut self.checker[only].m_axis);
        }
        for only in 0..self.buffer.len() {
            clock!(self, clock, buffer[only], native_flow[only]);
            self.buffer[only].rst.next = self.rst.val();
            BeatsOut::join(&mut self.m_axis, &mut self.buffer[only].s_axis);
            BeatsOut::link(&mut self.m_axis, &mut self.buffer[only].m_axis);
            self.buffer[only].m_axis_tready.next = self.m_axis_tready.val().any();
            self.overflow.next = self.buffer[only].overflow.val().into();

            self.native_flow[only].open.next = self.channel.rx_open.val();
            self.native_flow[only].is_waiting.next = self.channel.tx_ready.val()
                && (self.pauses_at_once.val() || self.framer.is_between.val());
            self.native_flow[only].tick.next = self.channel.tick.val();
            self.native_flow[only].period_ends.next = self.channel.period_ends.val();
            self.native_flow[only].congested.next = self.buffer[only].congested.val();
            self.native_flow[only].go.next = self.native_goes.val() && self.channel.tx_ready.val();
            self.native_flow[only].has_pause.next = self.filter[0].has_pause.val();
            self.native_flow[only].pause_code.next = self.filter[0].pause_code.val();
        }

        for only in 0..self.guests.len() {
            clock!(self, clock, guests[only]);
            self.guests[only].rst.next = self.rst.val();
            AxisIn::link(&mut self.s_axis, &mut self.guests[only].s_axis);
            if self.has_crc.val() {
                AxisSource::join(&mut self.guests[only].sent, &mut self.appender[0].s_axis);
            } else {
                AxisSource::join(&mut self.guests[only].sent, &mut self.framer.s_axis);
            }
            BeatsOut::join(&mut self.m_axis, &mut self.guests[only].received);
            BeatsOut::link(&mut self.m_axis, &mut self.guests[only].m_axis);
            self.guests[only].m_axis_tready.next = self.m_axis_tready.val().all();
            for too in 0..self.buffer.len() {
                self.buffer[too].m_axis_tready.next = self.guests[only].received_tready.val();
            }
            Lights::link(&mut self.traffic, &mut self.guests[only].lights);
        }

        self.word_sent.next = false;
        self.last_sent.next = false;
        self.word_received.next = false;
        for only in 0..self.control.len() {
            clock!(self, clock, control[only]);
            self.control[only].rst.next = self.rst.val();
            UartPins::link(&mut self.uart, &mut self.control[only].uart);
            AxiLite::link(&mut self.s_axi, &mut self.control[only].s_axi);
            Plb::link(&mut self.plb, &mut self.control[only].plb);
            self.irq.next = self.control[only].irq.val();
            self.control[only].slaves.done.next = false;
            self.control[only].slaves.read_data.next = 0.into();
            for l in 0..self.tuning.len() {
                Tuning::link(&mut self.tuning[l], &mut self.control[only].tuning[l]);
            }
            self.control[only].link[0].state.next = self.channel.status.val();
            if self.channel.up.val() {
                self.control[only].link[0].state.next = self.state_up.val();
            }
            self.control[only].link[0].lane_is_up.next = self.channel.up.val();
            self.control[only].link[0].fault.next = self.channel.phy.fault.val().any();
            self.control[only].link[0].is_inverted.next = self.channel.phy.rx_invert.val().any();
            self.control[only].link[0].code_error.next = self.channel.soft_error.val();
            self.word_sent.next = self.s_axis.tvalid.val() && self.s_axis.tready.val();
            self.last_sent.next = self.s_axis.tlast.val();
            self.word_received.next = self.m_axis.tvalid.val() && self.m_axis_tready.val().all();
            for too in 0..self.guests.len() {
                AccessOut::join(&mut self.control[only].slaves, &mut self.guests[too].bus);
                self.control[only].wants_attention.next = self.guests[too].wants_attention.val();
                self.control[only].counts.traffic.next = self.guests[too].events.val();
                self.word_sent.next =
                    self.guests[too].sent.tvalid.val() && self.guests[too].sent.tready.val();
                self.last_sent.next = self.guests[too].sent.tlast.val();
                self.word_received.next = self.guests[too].received.tvalid.val()
                    && self.guests[too].received_tready.val();
            }
            self.control[only].link[0].word_sent.next = self.word_sent.val().into();
            self.control[only].link[0].word_received.next = self.word_received.val().into();
            self.control[only].counts.frames_sent.next =
                (self.word_sent.val() && self.last_sent.val() && !self.is_stream.val()).into();
            self.control[only].counts.frames_received.next =
                (self.word_received.val() && self.m_axis.tlast.val() && !self.is_stream.val())
                    .into();
        }
    }
}
