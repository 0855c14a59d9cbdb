//! Gathers a processor's frame, 4 bytes at a time, and sends it once it is whole.
//!
//! Ports: `begins` and `adds` are the writes of `SEND` and `SEND_DATA`, beside `value`. A whole frame
//! leaves even if `is_open` falls, but starts only while `may_send`.
//! Timing: `value` is steady for 2 cycles before a write, and writes are 4 cycles apart or more.
//! Reset: drops the frame.

use linkloom_registers::frames::{DESTINATION, LENGTH};
use linkloom_verilog::dialect::*;

use crate::control::bus::{DATA_BITS, field, narrow_field};
use crate::endpoint::PacketBuffer;
use crate::lane::pair::side_by_side;
use crate::primitives::value_bits;
use crate::takeover::{AxisSource, PAIR_BITS, StreamShape};

#[derive(LogicBlock, Default)]
pub struct Outbox {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub is_open: Signal<In, Bit>,
    pub begins: Signal<In, Bit>,
    pub adds: Signal<In, Bit>,
    pub value: Wire<In>,
    pub has_room: Signal<Out, Bit>,
    pub wants_data: Signal<Out, Bit>,
    pub may_send: Signal<In, Bit>,
    pub is_busy: Signal<Out, Bit>,
    pub sent: AxisSource,

    is_allowed: DFF<Bit>,
    is_filling: DFF<Bit>,
    is_whole: DFF<Bit>,
    is_sending: DFF<Bit>,
    empties: DFF<Bit>,
    destination: Reg,
    left: Reg,
    /// The two halves of a write move down through here, each with its bit of `steps`.
    halves: Reg,
    steps: Reg,
    places: Signal<Local, Bit>,
    is_last_pair: Signal<Local, Bit>,
    /// One-hot over a word's pairs of bytes.
    place: Reg,
    pairs: Vec<Reg>,
    /// The last word's `tkeep`, if this pair is the last.
    kept: Wire<Local>,
    keep: Reg,
    word: Wire<Local>,
    stores: DFF<Bit>,
    stores_last: DFF<Bit>,
    buffer: PacketBuffer,

    length_bits: Field,
    used_length_bits: Field,
    destination_bits: Field,
    beyond_nodes: Field,
    longest: Int,
    half: Vec<Field>,
    pair: Vec<Field>,
    last_pair: Int,
    above_three: Field,
    up_to_three: Field,
    all_bytes: Const,
}

impl Outbox {
    pub fn new(shape: StreamShape, longest: usize) -> Self {
        let (pairs, left_bits) = (shape.bytes / 2, value_bits(longest).max(3));
        Self {
            about: About::new(
                "outbox",
                format!(
                    "Gathers a processor's frame of up to {longest} bytes, and sends it whole."
                ),
            ),
            value: Wire::new(DATA_BITS),
            sent: AxisSource::new(shape),
            destination: Reg::new(shape.node_bits),
            left: Reg::new(left_bits),
            halves: Reg::new(DATA_BITS),
            steps: Reg::new(2),
            place: Reg::new(pairs),
            pairs: Reg::many(pairs, PAIR_BITS),
            kept: Wire::new(shape.bytes),
            keep: Reg::new(shape.bytes),
            word: Wire::new(shape.width()),
            buffer: PacketBuffer::holding(longest.div_ceil(shape.bytes), shape.width()),
            length_bits: field(LENGTH),
            used_length_bits: narrow_field(LENGTH, left_bits),
            destination_bits: narrow_field(DESTINATION, shape.node_bits),
            beyond_nodes: narrow_field(DESTINATION, shape.node_bits)
                .then(DESTINATION.width - shape.node_bits),
            longest: Int(longest),
            half: side_by_side(2, PAIR_BITS),
            pair: side_by_side(pairs, PAIR_BITS),
            last_pair: Int(pairs - 1),
            above_three: Field::new(2, left_bits - 2),
            up_to_three: Field::new(0, 2),
            all_bytes: Word::ones(shape.bytes).into(),
            ..Self::default()
        }
    }
}

impl Logic for Outbox {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_allowed,
            is_filling,
            is_whole,
            is_sending,
            empties,
            destination
        );
        dff_setup!(
            self,
            clock,
            left,
            halves,
            steps,
            place,
            keep,
            stores,
            stores_last
        );
        self.has_room.next = !self.is_filling.q.val() && !self.is_whole.q.val();
        self.wants_data.next = self.is_filling.q.val();
        self.is_allowed.d.next = (self.value.val() >> self.length_bits.val()).any()
            && self.value.val() >> self.length_bits.val() <= self.longest.val()
            && !(self.value.val() >> self.beyond_nodes.val()).any();

        self.halves.d.next = self.halves.q.val() >> self.half[1].val();
        self.steps.d.next = self.steps.q.val() >> 1;
        if self.adds.val() {
            self.halves.d.next = self.value.val();
            self.steps.d.next = 3.into();
        }
        self.places.next = self.steps.q.val().get_bit(0) && self.is_filling.q.val();
        self.is_last_pair.next = !(self.left.q.val() >> self.above_three.val()).any()
            && !(self.left.q.val() >> self.up_to_three.val()).all();
        self.word.next = 0.into();
        for p in 0..self.pairs.len() {
            dff_setup!(self, clock, pairs[p]);
            if self.place.q.val().get_bit(p) && self.steps.q.val().get_bit(0) {
                self.pairs[p].d.next = self.halves.q.val() >> self.half[0].val();
            }
            self.word.next = self.word.val() | (self.pairs[p].q.val() << self.pair[p].val());
            self.kept.next = self
                .kept
                .val()
                .replace_bit(2 * p, (self.place.q.val() >> p).any())
                .replace_bit(
                    2 * p + 1,
                    (self.place.q.val() >> p >> 1).any()
                        || (self.place.q.val().get_bit(p) && !self.left.q.val().get_bit(0)),
                );
        }
        if self.is_filling.q.val() {
            self.keep.d.next = self.kept.val();
        }
        self.stores.d.next = self.places.val()
            && (self.is_last_pair.val() || self.place.q.val().get_bit(self.last_pair.val()));
        self.stores_last.d.next = self.is_last_pair.val();
        if self.has_room.val() {
            self.is_filling.d.next = self.begins.val() && self.is_allowed.q.val();
            self.left.d.next = self.value.val() >> self.used_length_bits.val();
            self.destination.d.next = self.value.val() >> self.destination_bits.val();
            self.place.d.next = 1.into();
        } else if self.places.val() {
            self.left.d.next = self.left.q.val() - 2;
            self.place.d.next =
                (self.place.q.val() << 1) | self.place.q.val().get_bit(self.last_pair.val());
            self.is_filling.d.next = !self.is_last_pair.val();
            self.is_whole.d.next = self.is_last_pair.val();
        }
        self.empties.d.next = self.rst.val() || (!self.is_open.val() && !self.is_whole.q.val());

        clock!(self, clock, buffer);
        self.buffer.rst.next = self.empties.q.val();
        self.buffer.in_valid.next = self.stores.q.val();
        self.buffer.in_word.next = self.word.val();
        self.buffer.in_last.next = self.stores_last.q.val();
        self.buffer.in_marked.next = false;
        self.buffer.whole.ready.next = self.sent.tready.val() && self.is_sending.q.val();
        self.sent.tvalid.next = self.buffer.whole.valid.val() && self.is_sending.q.val();
        self.sent.tdata.next = self.buffer.whole.word.val();
        self.sent.tlast.next = self.buffer.whole.last.val();
        self.sent.tdest.next = self.destination.q.val();
        self.sent.tkeep.next = self.all_bytes.val();
        if self.buffer.whole.last.val() {
            self.sent.tkeep.next = self.keep.q.val();
        }
        self.is_busy.next = self.is_whole.q.val();
        self.is_sending.d.next = self.is_whole.q.val() && self.may_send.val();
        if self.rst.val()
            || (self.sent.tvalid.val() && self.sent.tready.val() && self.sent.tlast.val())
        {
            self.is_whole.d.next = false;
            self.is_sending.d.next = false;
        }
        if self.rst.val() || !self.is_open.val() {
            self.is_filling.d.next = false;
        }
    }
}
