//! The descriptors' memory, which the register bus and the schedule share.
//!
//! Ports: `frame` and `time` are those at `index` while `is_locked`. Otherwise the bus has the
//! memory; an access while it is locked goes unanswered.
//! Timing: the outputs are registers, 2 cycles behind `index`.
//! Reset: none.

use linkloom_registers::descriptor::{
    ASKS_ECHO, BLOCK, COUNT, DESTINATION, DISPATCH, IS_LAST, LENGTH, SHORTEST_FRAME, TIME,
};
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, DATA_BITS, field, narrow_field};
use crate::control::{Decoder, word};
use crate::primitives::{Ram, RamStyle, index_bits};

/// The fields of a descriptor's first word.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct FrameFields {
    pub length: Field,
    pub destination: Field,
    pub asks_echo: Field,
    pub is_last: Field,
}

impl FrameFields {
    pub fn new(node_bits: usize) -> Self {
        Self {
            length: field(LENGTH),
            destination: narrow_field(DESTINATION, node_bits),
            asks_echo: field(ASKS_ECHO),
            is_last: field(IS_LAST),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Descriptors {
    about: About,
    pub clock: Signal<In, Clock>,
    pub bus: AccessIn,
    pub is_locked: Signal<In, Bit>,
    pub index: Wire<In>,
    pub frame: Wire<Out>,
    pub is_last: Signal<Out, Bit>,
    pub time: Wire<Out>,

    decoder: Decoder,
    frames: Ram,
    times: Ram,
    is_short: DFF<Bit>,
    length: Wire<Local>,
    is_granted: Signal<Local, Bit>,
    is_time: Signal<Local, Bit>,
    writes_frame: DFF<Bit>,
    writes_time: DFF<Bit>,
    /// A read, on its way through the memory and its output register.
    reading: Reg,
    found_frame: Reg,
    found_time: Reg,
    is_done: DFF<Bit>,
    read_data: Reg,

    at: FrameFields,
    /// In memory, the flags follow the destination.
    below_flags: Field,
    flags: Field,
    stored_flags: Field,
    time_bits: Field,
    eights: Field,
    shortest: Const,
    dispatch: Int,
}

impl Descriptors {
    pub fn new(node_bits: usize) -> Self {
        let at: FrameFields = FrameFields::new(node_bits);
        let stored_flags: Field = at.destination.then(2);
        let low_bits: usize = index_bits(SHORTEST_FRAME);
        Self {
            about: About::new(
                "descriptors",
                format!("{COUNT} descriptors of test frames, in block RAM."),
            ),
            index: Wire::new(index_bits(COUNT)),
            frame: Wire::new(at.is_last.end()),
            time: Wire::new(TIME.width),
            decoder: Decoder::new(BLOCK.times(COUNT)),
            frames: Ram::new(COUNT, stored_flags.end(), RamStyle::Block),
            times: Ram::new(COUNT, TIME.width, RamStyle::Block),
            length: Wire::new(LENGTH.width),
            reading: Reg::new(2),
            found_frame: Reg::new(stored_flags.end()),
            found_time: Reg::new(TIME.width),
            read_data: Reg::new(DATA_BITS),
            at,
            below_flags: Field::new(0, at.destination.end()),
            flags: Field::new(at.asks_echo.offset(), 2),
            stored_flags,
            time_bits: field(TIME),
            eights: Field::new(low_bits, LENGTH.width - low_bits),
            shortest: Const::new(LENGTH.width, SHORTEST_FRAME),
            dispatch: word(DISPATCH),
            ..Self::default()
        }
    }
}

impl Logic for Descriptors {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, decoder, frames, times);
        dff_setup!(self, clock, is_short, writes_frame, writes_time, reading);
        dff_setup!(self, clock, found_frame, found_time, is_done, read_data);
        self.decoder.start.next = self.bus.start.val();
        self.decoder.by_mail.next = self.bus.by_mail.val();
        self.decoder.address.next = self.bus.address.val();
        self.is_granted.next = self.decoder.hit.val() && !self.is_locked.val();
        self.is_time.next = self.decoder.word.val() == self.dispatch.val();
        self.writes_frame.d.next =
            self.is_granted.val() && self.bus.write.val() && !self.is_time.val();
        self.writes_time.d.next =
            self.is_granted.val() && self.bus.write.val() && self.is_time.val();
        self.reading.d.next =
            (self.reading.q.val() << 1) | (self.is_granted.val() && !self.bus.write.val());

        self.is_short.d.next = !(self.bus.write_data.val() >> self.eights.val()).any();
        self.length.next = self.bus.write_data.val() >> self.at.length.val();
        if self.is_short.q.val() {
            self.length.next = self.shortest.val()
                | ((self.bus.write_data.val() >> self.eights.val()) << self.eights.val());
        }
        self.frames.write.next = self.writes_frame.q.val();
        self.frames.write_address.next = self.decoder.instance.val();
        self.frames.write_data.next = self.length.val()
            | ((self.bus.write_data.val() >> self.at.destination.val())
                << self.at.destination.val())
            | ((self.bus.write_data.val() >> self.flags.val()) << self.stored_flags.val());
        self.times.write.next = self.writes_time.q.val();
        self.times.write_address.next = self.decoder.instance.val();
        self.times.write_data.next = self.bus.write_data.val() >> self.time_bits.val();

        self.frames.read.next = (!self.writes_frame.q.val()).into();
        self.times.read.next = (!self.writes_time.q.val()).into();
        if self.is_locked.val() {
            self.frames.read_address.next = self.index.val();
            self.times.read_address.next = self.index.val();
        } else {
            self.frames.read_address.next = self.decoder.instance.val();
            self.times.read_address.next = self.decoder.instance.val();
        }
        self.found_frame.d.next = self.frames.read_data.val();
        self.found_time.d.next = self.times.read_data.val();
        self.frame.next = (self.found_frame.q.val() >> self.below_flags.val())
            | ((self.found_frame.q.val() >> self.stored_flags.val()) << self.flags.val());
        self.is_last.next = (self.frame.val() >> self.at.is_last.val()).any();
        self.time.next = self.found_time.q.val();

        self.read_data.d.next = self.frame.val();
        if self.is_time.val() {
            self.read_data.d.next = self.time.val();
        }
        if !self.reading.q.val().get_bit(1) {
            self.read_data.d.next = 0.into();
        }
        self.is_done.d.next = self.reading.q.val().get_bit(1)
            || self.writes_frame.q.val()
            || self.writes_time.q.val();
        self.bus.done.next = self.is_done.q.val();
        self.bus.read_data.next = self.read_data.q.val();
    }
}
