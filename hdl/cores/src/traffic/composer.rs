//! Makes test frames: echoes first, then descriptors that are due.
//!
//! Ports: `take_echo` or `take_frame` is high in the cycle in which one is begun, which needs
//! `may_begin`. `echo` is a stamp, whether that is in shared time, and a node.
//! Timing: a frame is offered `Composer::lead` cycles after its stamp is taken. Between frames the
//! stream pauses for one cycle less than that.
//! Reset: abandons the frame. Sequence numbers go on from where they were.

use linkloom_registers::descriptor::SHORTEST_FRAME;
use linkloom_verilog::dialect::*;

use super::descriptors::FrameFields;
use super::frame::{Filling, LENGTH_BITS, TIME_BITS, Tag, header_words};
use crate::primitives::{Ram, RamStyle};
use crate::takeover::{AxisSource, PAIR_BITS, StreamShape};

/// Cycles in which a destination's sequence number comes out of block RAM.
const LOOKUP_CYCLES: usize = 2;

/// An echo that waits to be sent.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct EchoFields {
    pub stamp: Field,
    pub is_shared: Field,
    pub node: Field,
}

impl EchoFields {
    pub fn new(node_bits: usize) -> Self {
        let stamp: Field = Field::new(0, TIME_BITS);
        Self {
            stamp,
            is_shared: stamp.then(1),
            node: stamp.then(1).then(node_bits),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Composer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub time: Wire<In>,
    pub time_is_shared: Signal<In, Bit>,
    pub may_begin: Signal<In, Bit>,
    pub has_echo: Signal<In, Bit>,
    pub echo: Wire<In>,
    pub take_echo: Signal<Out, Bit>,
    pub has_frame: Signal<In, Bit>,
    pub frame: Wire<In>,
    pub take_frame: Signal<Out, Bit>,
    pub is_busy: Signal<Out, Bit>,
    /// High for a cycle after each descriptor's frame has left.
    pub has_sent: Signal<Out, Bit>,
    pub sent: AxisSource,

    is_idle: DFF<Bit>,
    begins: Signal<Local, Bit>,
    looking_up: Reg,
    is_ready: Signal<Local, Bit>,
    is_filling: DFF<Bit>,
    advances: Signal<Local, Bit>,
    /// One-hot over the header's words, and then zero.
    place: Reg,
    left: Reg,
    destination: Reg,
    sequence: Reg,
    asks_echo: DFF<Bit>,
    is_echo: DFF<Bit>,
    is_shared: DFF<Bit>,
    stamp: Reg,
    tag: Wire<Local>,
    header: Wire<Local>,
    /// By destination, if there are several.
    sequences: Vec<Ram>,
    stores: DFF<Bit>,
    filling: Filling,
    out_valid: DFF<Bit>,
    out_data: Reg,
    out_keep: Reg,
    out_last: DFF<Bit>,
    out_destination: Reg,
    out_is_echo: DFF<Bit>,
    has_left: DFF<Bit>,

    at: FrameFields,
    in_echo: EchoFields,
    in_tag: Tag,
    tag_in_header: Field,
    stamp_in_header: Field,
    header_part: Vec<Field>,
    payload_part: Vec<Field>,
    shortest: Const,
    bytes: Const,
}

impl Composer {
    pub fn lead(shape: StreamShape) -> usize {
        2 + if shape.node_bits > 0 {
            LOOKUP_CYCLES
        } else {
            0
        }
    }

    pub fn new(shape: StreamShape) -> Self {
        let StreamShape { bytes, node_bits } = shape;
        let (at, in_echo) = (FrameFields::new(node_bits), EchoFields::new(node_bits));
        let (width, sequence_bits) = (shape.width(), Tag::default().sequence.width());
        let header_part: Vec<Field> = (0..header_words(bytes))
            .map(|word| Field::new(word * width, width.min(8 * SHORTEST_FRAME - word * width)))
            .collect();
        let tag_in_header: Field = Field::new(LENGTH_BITS, PAIR_BITS);
        Self {
            about: About::new("composer", "Makes test frames and echoes."),
            time: Wire::new(TIME_BITS),
            echo: Wire::new(in_echo.node.end()),
            frame: Wire::new(at.is_last.end()),
            sent: AxisSource::new(shape),
            looking_up: Reg::new(Self::lead(shape) - 2),
            place: Reg::new(header_part.len()),
            left: Reg::new(LENGTH_BITS),
            destination: Reg::new(node_bits),
            sequence: Reg::new(sequence_bits),
            stamp: Reg::new(TIME_BITS),
            tag: Wire::new(PAIR_BITS),
            header: Wire::new(8 * SHORTEST_FRAME),
            sequences: optional(
                (node_bits > 0).then(|| Ram::new(1 << node_bits, sequence_bits, RamStyle::Block)),
            ),
            filling: Filling::new(bytes),
            out_data: Reg::new(width),
            out_keep: Reg::new(bytes),
            out_destination: Reg::new(node_bits),
            at,
            in_echo,
            tag_in_header,
            stamp_in_header: tag_in_header.then(TIME_BITS),
            payload_part: (header_part.iter())
                .map(|part| Field::new(part.width(), width - part.width()))
                .collect(),
            header_part,
            shortest: Const::new(LENGTH_BITS, SHORTEST_FRAME),
            bytes: Const::new(LENGTH_BITS, bytes),
            ..Self::default()
        }
    }
}

impl Logic for Composer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_idle,
            looking_up,
            is_filling,
            place,
            left,
            destination
        );
        dff_setup!(
            self, clock, sequence, asks_echo, is_echo, is_shared, stamp, stores
        );
        dff_setup!(
            self,
            clock,
            out_valid,
            out_data,
            out_keep,
            out_last,
            out_destination,
            has_left
        );
        dff_setup!(self, clock, out_is_echo);
        self.take_echo.next = self.is_idle.q.val() && self.may_begin.val() && self.has_echo.val();
        self.take_frame.next = self.is_idle.q.val()
            && self.may_begin.val()
            && self.has_frame.val()
            && !self.has_echo.val();
        self.begins.next = self.take_echo.val() || self.take_frame.val();
        self.advances.next = !self.out_valid.q.val() || self.sent.tready.val();

        // These follow their sources all the while that it is idle, so they wait for no decision.
        if self.is_idle.q.val() {
            self.place.d.next = 1.into();
            self.is_echo.d.next = self.has_echo.val();
            if self.has_echo.val() {
                self.left.d.next = self.shortest.val();
                self.destination.d.next = self.echo.val() >> self.in_echo.node.val();
                self.asks_echo.d.next = false;
                self.is_shared.d.next = (self.echo.val() >> self.in_echo.is_shared.val()).any();
                self.stamp.d.next = self.echo.val() >> self.in_echo.stamp.val();
            } else {
                self.left.d.next = self.frame.val() >> self.at.length.val();
                self.destination.d.next = self.frame.val() >> self.at.destination.val();
                self.asks_echo.d.next = (self.frame.val() >> self.at.asks_echo.val()).any();
                self.is_shared.d.next = self.time_is_shared.val();
                self.stamp.d.next = self.time.val();
            }
        } else if self.is_filling.q.val() && self.advances.val() {
            self.place.d.next = self.place.q.val() << 1;
            self.left.d.next = self.left.q.val() - self.bytes.val();
        }

        self.looking_up.d.next = (self.looking_up.q.val() << 1) | self.begins.val();
        self.is_ready.next = self.begins.val();
        if self.begins.val() {
            self.sequence.d.next = self.sequence.q.val() + 1;
        }
        for only in 0..self.sequences.len() {
            clock!(self, clock, sequences[only]);
            self.is_ready.next = self.looking_up.q.val().get_bit(1);
            self.sequences[only].read.next = self.looking_up.q.val().get_bit(0).into();
            self.sequences[only].read_address.next = self.destination.q.val();
            self.sequence.d.next = self.sequences[only].read_data.val();
            self.sequences[only].write.next = self.stores.q.val();
            self.sequences[only].write_address.next = self.destination.q.val();
            self.sequences[only].write_data.next = self.sequence.q.val() + 1;
        }
        self.stores.d.next = self.is_ready.val();

        self.tag.next = self.sequence.q.val()
            | (self.asks_echo.q.val() << self.in_tag.asks_echo.val())
            | (self.is_echo.q.val() << self.in_tag.is_echo.val())
            | (self.is_shared.q.val() << self.in_tag.is_shared.val());
        self.header.next = self.left.q.val()
            | (self.tag.val() << self.tag_in_header.val())
            | (self.stamp.q.val() << self.stamp_in_header.val());
        self.filling.left.next = self.left.q.val();
        self.filling.tag.next = self.tag.val();
        self.filling.stamp.next = self.stamp.q.val();
        if self.advances.val() {
            self.out_valid.d.next = self.is_filling.q.val();
            self.out_data.d.next = self.filling.data.val();
            for w in 0..self.header_part.len() {
                if self.place.q.val().get_bit(w) {
                    self.out_data.d.next = (self.header.val() >> self.header_part[w].val())
                        | ((self.filling.data.val() >> self.payload_part[w].val())
                            << self.payload_part[w].val());
                }
            }
            self.out_keep.d.next = self.filling.keep.val();
            self.out_last.d.next = self.filling.is_last.val();
            self.out_is_echo.d.next = self.is_echo.q.val();
            self.out_destination.d.next = self.destination.q.val();
        }
        if self.is_filling.q.val() && self.advances.val() && self.filling.is_last.val() {
            self.is_filling.d.next = false;
            self.is_idle.d.next = true;
        }
        if self.begins.val() {
            self.is_idle.d.next = false;
        }
        if self.is_ready.val() {
            self.is_filling.d.next = true;
        }

        self.sent.tvalid.next = self.out_valid.q.val();
        self.sent.tdata.next = self.out_data.q.val();
        self.sent.tkeep.next = self.out_keep.q.val();
        self.sent.tlast.next = self.out_last.q.val();
        self.sent.tdest.next = self.out_destination.q.val();
        self.is_busy.next = !self.is_idle.q.val() || self.out_valid.q.val();
        self.has_left.d.next = self.out_valid.q.val()
            && self.out_last.q.val()
            && !self.out_is_echo.q.val()
            && self.sent.tready.val();
        self.has_sent.next = self.has_left.q.val();
        if self.rst.val() {
            self.is_idle.d.next = true;
            self.looking_up.d.next = 0.into();
            self.is_filling.d.next = false;
            self.out_valid.d.next = false;
        }
    }
}
