//! Holds whole frames for a processor, and gives out the oldest 4 bytes at a time.
//!
//! Ports: `takes` is a read of `data`, and `releases` is done with the frame. So is `is_open` low, if
//! some of the frame has been taken. `dropped` pulses for each frame that `Sorter` marks.
//! Timing: `data` is new 3 cycles after `takes`.
//! Reset: empties it.

use linkloom_verilog::dialect::*;

use super::sorter::Sorter;
use crate::control::bus::DATA_BITS;
use crate::endpoint::PacketBuffer;
use crate::lane::pair::side_by_side;
use crate::primitives::{Fifo, value_bits};
use crate::takeover::{FramesIn, PAIR_BITS, StreamShape};

#[derive(LogicBlock, Default)]
pub struct Inbox {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub received: FramesIn,
    pub dropped: Signal<Out, Bit>,
    pub is_open: Signal<In, Bit>,
    pub has_frame: Signal<Out, Bit>,
    pub length: Wire<Out>,
    pub source: Wire<Out>,
    pub data: Wire<Out>,
    pub takes: Signal<In, Bit>,
    pub releases: Signal<In, Bit>,

    sorter: Sorter,
    buffer: PacketBuffer,
    /// Each frame's length and source. It is as deep as the buffer, so it cannot fill.
    labels: Fifo,
    has_label: DFF<Bit>,
    new_label: Reg,
    label: Reg,
    has_dropped: DFF<Bit>,

    /// The oldest frame has been opened, is shown, has had words taken, or is being thrown away.
    is_current: DFF<Bit>,
    is_shown: DFF<Bit>,
    is_begun: DFF<Bit>,
    is_draining: DFF<Bit>,
    is_drained: DFF<Bit>,
    opens: Signal<Local, Bit>,
    /// A bit for each pair of bytes that is to be gathered.
    steps: Reg,
    /// One-hot over a word's pairs.
    place: Reg,
    chosen: Wire<Local>,
    gathered: Reg,

    length_bits: Field,
    source_bits: Field,
    pair: Vec<Field>,
    high_half: Field,
    last_pair: Int,
}

impl Inbox {
    /// It has room for two of the `longest` frames.
    pub fn new(shape: StreamShape, longest: usize, can_wait: bool) -> Self {
        let words: usize = 2 * longest.div_ceil(shape.bytes);
        let length_bits: Field = Field::new(0, value_bits(longest));
        let source_bits: Field = length_bits.then(shape.node_bits);
        let pairs: usize = shape.bytes / 2;
        Self {
            about: About::new(
                "inbox",
                format!("Holds frames of up to {longest} bytes for a processor."),
            ),
            received: FramesIn::new(shape),
            length: Wire::new(length_bits.width()),
            source: Wire::new(shape.node_bits),
            data: Wire::new(DATA_BITS),
            sorter: Sorter::new(shape, longest, can_wait),
            buffer: PacketBuffer::holding(words, shape.width()),
            labels: Fifo::new(PacketBuffer::depth_for(words), source_bits.end()),
            new_label: Reg::new(source_bits.end()),
            label: Reg::new(source_bits.end()),
            steps: Reg::new(2),
            place: Reg::new(pairs),
            chosen: Wire::new(PAIR_BITS),
            gathered: Reg::new(DATA_BITS),
            length_bits,
            source_bits,
            pair: side_by_side(pairs, PAIR_BITS),
            high_half: Field::new(PAIR_BITS, PAIR_BITS),
            last_pair: Int(pairs - 1),
            ..Self::default()
        }
    }
}

impl Logic for Inbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sorter, buffer, labels);
        dff_setup!(
            self,
            clock,
            has_label,
            new_label,
            label,
            has_dropped,
            is_current,
            is_shown
        );
        dff_setup!(
            self,
            clock,
            is_begun,
            is_draining,
            is_drained,
            steps,
            place,
            gathered
        );
        self.sorter.rst.next = self.rst.val();
        FramesIn::link(&mut self.received, &mut self.sorter.received);
        self.sorter.has_room.next = self.buffer.has_room.val();
        self.buffer.rst.next = self.rst.val();
        self.buffer.in_valid.next = self.sorter.valid.val();
        self.buffer.in_word.next = self.sorter.word.val();
        self.buffer.in_last.next = self.sorter.last.val();
        self.buffer.in_marked.next = self.sorter.marked.val();
        self.has_dropped.d.next = self.sorter.valid.val() && self.sorter.marked.val();
        self.dropped.next = self.has_dropped.q.val();
        self.has_label.d.next =
            self.sorter.valid.val() && self.sorter.last.val() && !self.sorter.marked.val();
        self.new_label.d.next =
            self.sorter.length.val() | (self.sorter.source.val() << self.source_bits.val());
        self.labels.rst.next = self.rst.val();
        self.labels.in_valid.next = self.has_label.q.val();
        self.labels.in_data.next = self.new_label.q.val();
        self.labels.out_ready.next = self.is_drained.q.val();
        self.label.d.next = self.labels.out_data.val();

        self.opens.next = !self.is_current.q.val()
            && self.labels.out_valid.val()
            && self.buffer.whole.valid.val();
        self.steps.d.next = self.steps.q.val() >> 1;
        if self.opens.val() || (self.takes.val() && self.is_shown.q.val()) {
            self.steps.d.next = 3.into();
        }
        self.chosen.next = 0.into();
        for p in 0..self.pair.len() {
            if self.place.q.val().get_bit(p) || self.last_pair.val() == 0 {
                self.chosen.next =
                    self.chosen.val() | (self.buffer.whole.word.val() >> self.pair[p].val());
            }
        }
        if self.steps.q.val().get_bit(0) {
            self.gathered.d.next = (self.gathered.q.val() >> self.high_half.val())
                | (self.chosen.val() << self.high_half.val());
            self.place.d.next =
                (self.place.q.val() << 1) | self.place.q.val().get_bit(self.last_pair.val());
            self.is_shown.d.next = self.is_shown.q.val() || !self.steps.q.val().get_bit(1);
        }
        if !self.is_current.q.val() {
            self.is_current.d.next = self.opens.val();
            self.place.d.next = 1.into();
        }
        // The last word stays until the frame is released, so reading on cannot reach the next one.
        self.buffer.whole.ready.next = self.is_draining.q.val()
            || (self.steps.q.val().get_bit(0)
                && self.place.q.val().get_bit(self.last_pair.val())
                && !self.buffer.whole.last.val());

        self.is_begun.d.next = self.is_shown.q.val() && (self.is_begun.q.val() || self.takes.val());
        self.is_drained.d.next = self.is_draining.q.val() && self.buffer.whole.last.val();
        if self.is_drained.d.val() {
            self.is_draining.d.next = false;
        }
        if self.is_shown.q.val()
            && (self.releases.val() || (self.is_begun.q.val() && !self.is_open.val()))
        {
            self.is_shown.d.next = false;
            self.is_draining.d.next = true;
        }
        if self.is_drained.q.val() || self.rst.val() {
            self.is_current.d.next = false;
        }
        if self.rst.val() {
            self.has_label.d.next = false;
            self.is_shown.d.next = false;
            self.is_draining.d.next = false;
            self.steps.d.next = 0.into();
        }

        self.has_frame.next = self.is_shown.q.val();
        self.length.next = self.label.q.val() >> self.length_bits.val();
        self.source.next = self.label.q.val() >> self.source_bits.val();
        self.data.next = self.gathered.q.val();
    }
}
