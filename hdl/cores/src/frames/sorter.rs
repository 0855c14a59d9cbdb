//! Measures arriving frames, and marks those that cannot be kept.
//!
//! Ports: a frame is marked if it came so, is too long, or met a buffer without `has_room`. Words
//! that could overfill the buffer are left out. `length` and `source` count beside the last word.
//! Timing: 3 cycles.
//! Reset: forgets an open frame.

use linkloom_verilog::dialect::*;

use crate::primitives::value_bits;
use crate::takeover::{FramesIn, StreamShape};

const STAGES: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Sorter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub received: FramesIn,
    pub has_room: Signal<In, Bit>,
    pub valid: Signal<Out, Bit>,
    pub word: Wire<Out>,
    pub last: Signal<Out, Bit>,
    pub marked: Signal<Out, Bit>,
    pub length: Wire<Out>,
    pub source: Wire<Out>,

    /// A bit or a register for each stage.
    valids: Reg,
    lasts: Reg,
    faults: Reg,
    words: Vec<Reg>,
    sources: Vec<Reg>,
    kept: Reg,
    is_first: DFF<Bit>,
    earlier: Wire<Local>,
    so_far: Reg,
    total: Reg,
    is_too_long: DFF<Bit>,
    is_spoiled: DFF<Bit>,

    can_wait: Flag,
    longest: Int,
    length_bits: Field,
    end: Int,
}

impl Sorter {
    /// Unless the stream `can_wait`, it ignores `tready`.
    pub fn new(shape: StreamShape, longest: usize, can_wait: bool) -> Self {
        let sum_bits: usize = value_bits(longest + shape.bytes);
        Self {
            about: About::new(
                "sorter",
                "Measures arriving frames, and marks those that cannot be kept.",
            ),
            received: FramesIn::new(shape),
            word: Wire::new(shape.width()),
            length: Wire::new(value_bits(longest)),
            source: Wire::new(shape.node_bits),
            valids: Reg::new(STAGES),
            lasts: Reg::new(STAGES),
            faults: Reg::new(STAGES),
            words: Reg::many(STAGES, shape.width()),
            sources: Reg::many(STAGES, shape.node_bits),
            kept: Reg::new(value_bits(shape.bytes)),
            earlier: Wire::new(sum_bits),
            so_far: Reg::new(sum_bits),
            total: Reg::new(value_bits(longest)),
            can_wait: Flag::new(can_wait),
            longest: Int(longest),
            length_bits: Field::new(0, value_bits(longest)),
            end: Int(STAGES - 1),
            ..Self::default()
        }
    }
}

impl Logic for Sorter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, valids, lasts, faults, kept, is_first, so_far, total
        );
        dff_setup!(self, clock, is_too_long, is_spoiled);
        self.received.tready.next = self.has_room.val() || !self.can_wait.val();
        self.valids.d.next =
            (self.valids.q.val() << 1) | (self.received.tvalid.val() && self.received.tready.val());
        self.lasts.d.next = (self.lasts.q.val() << 1) | self.received.tlast.val();
        self.faults.d.next = (self.faults.q.val() << 1)
            | (self.received.tuser.val() || (!self.can_wait.val() && !self.has_room.val()));
        for s in 0..self.words.len() {
            clock!(self, clock, words[s], sources[s]);
            if s == 0 {
                self.words[s].d.next = self.received.tdata.val();
                self.sources[s].d.next = self.received.tid.val();
            } else {
                self.words[s].d.next = self.words[s - 1].q.val();
                self.sources[s].d.next = self.sources[s - 1].q.val();
            }
        }
        self.kept.d.next = 0.into();
        for b in 0..self.received.tkeep.width() {
            if self.received.tkeep.val().get_bit(b) {
                self.kept.d.next = (b + 1).into();
            }
        }

        self.earlier.next = self.so_far.q.val();
        if self.is_first.q.val() {
            self.earlier.next = 0.into();
        }
        if self.valids.q.val().get_bit(0) {
            self.so_far.d.next = self.earlier.val() + self.kept.q.val();
            self.is_first.d.next = self.lasts.q.val().get_bit(0);
        }
        self.total.d.next = self.so_far.q.val() >> self.length_bits.val();
        self.is_too_long.d.next = self.so_far.q.val() > self.longest.val();

        self.last.next = self.lasts.q.val().get_bit(self.end.val());
        self.marked.next = self.is_spoiled.q.val()
            || self.is_too_long.q.val()
            || self.faults.q.val().get_bit(self.end.val());
        self.valid.next =
            self.valids.q.val().get_bit(self.end.val()) && (self.last.val() || !self.marked.val());
        if self.valids.q.val().get_bit(self.end.val()) {
            self.is_spoiled.d.next = self.marked.val() && !self.last.val();
        }
        self.word.next = self.words[self.end.val()].q.val();
        self.source.next = self.sources[self.end.val()].q.val();
        self.length.next = self.total.q.val();
        if self.rst.val() {
            self.valids.d.next = 0.into();
            self.is_first.d.next = true;
            self.is_spoiled.d.next = false;
        }
    }
}
