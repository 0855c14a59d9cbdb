//! Judges test frames as they arrive, and never holds them up.
//!
//! What it knows of a sender's open frame and sequence is a *context*. With several senders, the
//! others' contexts wait in block RAM, and at least 4 idle cycles must come before a change of
//! `tid`, as they do between an endpoint's packets. Pieces must hold whole headers.
//!
//! Ports: each frame raises one output of `verdict` for a cycle, and `tag`, `stamp` and `source`
//! describe it then. The first frame from a sender, and the one after a damaged frame, may have
//! any sequence number.
//! Timing: the verdict comes `Checker::lag` cycles after the last word.
//! Reset: `clear` forgets every sender, and must last until `is_clear`.

use linkloom_registers::descriptor::SHORTEST_FRAME;
use linkloom_verilog::dialect::*;

use super::contexts::Contexts;
use super::frame::{Filling, LENGTH_BITS, TIME_BITS, Tag, header_words};
use crate::lane::pair::side_by_side;
use crate::primitives::index_bits;
use crate::stream::Payload;
use crate::takeover::{FramesIn, PAIR_BITS, StreamShape};

/// The tag and the two halves of the stamp.
const HELD_PAIRS: usize = 3;

#[derive(LogicInterface, Default)]
pub struct Verdict {
    pub is_good: Signal<Out, Bit>,
    pub is_marked: Signal<Out, Bit>,
    pub wrong_length: Signal<Out, Bit>,
    pub wrong_payload: Signal<Out, Bit>,
    pub wrong_order: Signal<Out, Bit>,
}

#[derive(LogicBlock, Default)]
pub struct Checker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub is_clear: Signal<Out, Bit>,
    pub received: FramesIn,
    pub verdict: Verdict,
    pub tag: Wire<Out>,
    pub stamp: Wire<Out>,
    pub source: Wire<Out>,

    contexts: Vec<Contexts>,
    /// Words wait here for their context. Then come three stages: read, compare and judge.
    beat: Vec<Reg>,
    reading: Wire<Local>,
    comparing: Reg,
    /// The word that is being read is at this word of the header, and the one compared at `place`.
    next_place: Reg,
    place: Reg,
    left: Reg,
    held: Vec<Reg>,
    header: Wire<Local>,
    expected_sequence: Reg,
    filling: Filling,
    is_payload: Wire<Local>,
    differs: Wire<Local>,
    wrong_bytes: Reg,
    ends_wrongly: DFF<Bit>,
    is_unexpected: DFF<Bit>,
    is_word: DFF<Bit>,
    ends: DFF<Bit>,
    ends_marked: DFF<Bit>,
    found: Wire<Local>,
    faults: Reg,
    knows_sequence: DFF<Bit>,
    is_judged: Signal<Local, Bit>,
    good: DFF<Bit>,
    marked: DFF<Bit>,
    bad_length: DFF<Bit>,
    bad_payload: DFF<Bit>,
    bad_order: DFF<Bit>,
    header_judged: Reg,
    header_shown: Reg,

    payload: Payload,
    valid: Field,
    last: Field,
    user: Field,
    last_beat: Int,
    byte: Vec<Field>,
    length_in_word: Field,
    eights: Field,
    held_word: Vec<Int>,
    held_in_word: Vec<Field>,
    held_in_header: Vec<Field>,
    stamp_in_header: Field,
    payload_bytes: Vec<Const>,
    in_tag: Tag,
    bytes: Const,
    length_fault: Field,
    payload_fault: Field,
    order_fault: Field,
    saved: Saved,
}

/// Where the parts of a context lie.
#[derive(Clone, Copy, Default, LogicInterface)]
struct Saved {
    left: Field,
    faults: Field,
    knows_sequence: Field,
    is_open: Field,
}

impl Checker {
    fn waiting_cycles(shape: StreamShape) -> usize {
        1 + if shape.node_bits > 0 {
            Contexts::CYCLES
        } else {
            0
        }
    }

    pub fn lag(shape: StreamShape) -> usize {
        Self::waiting_cycles(shape) + 3
    }

    pub fn new(shape: StreamShape) -> Self {
        let StreamShape { bytes, node_bits } = shape;
        let (words, pairs) = (header_words(bytes), bytes / 2);
        let payload: Payload = Payload::new(shape.width(), true);
        let valid: Field = payload.keep.then(1);
        let user: Field = valid.then(1).then(1);
        let header: Field = Field::new(0, HELD_PAIRS * PAIR_BITS);
        let left: Field = header.then(LENGTH_BITS);
        let saved: Saved = Saved {
            left,
            faults: left.then(3),
            knows_sequence: left.then(3).then(1),
            is_open: left.then(4).then(1),
        };
        let low_bits: usize = index_bits(SHORTEST_FRAME);
        let is_payload = |word: usize| (0..bytes).map(move |b| word * bytes + b >= SHORTEST_FRAME);
        Self {
            about: About::new(
                "traffic_checker",
                "Checks the payload, length and order of test frames.",
            ),
            received: FramesIn::new(shape),
            tag: Wire::new(PAIR_BITS),
            stamp: Wire::new(TIME_BITS),
            source: Wire::new(node_bits),
            contexts: optional(
                (node_bits > 0).then(|| Contexts::new(node_bits, saved.is_open.end())),
            ),
            beat: Reg::many(Self::waiting_cycles(shape), user.end()),
            reading: Wire::new(user.end()),
            comparing: Reg::new(user.end()),
            next_place: Reg::starting_at(Word::new(words, 1)),
            place: Reg::new(words),
            left: Reg::new(LENGTH_BITS),
            held: Reg::many(HELD_PAIRS, PAIR_BITS),
            header: Wire::new(header.width()),
            expected_sequence: Reg::new(Tag::default().sequence.width()),
            filling: Filling::new(bytes),
            is_payload: Wire::new(bytes),
            differs: Wire::new(bytes),
            wrong_bytes: Reg::new(bytes),
            found: Wire::new(3),
            faults: Reg::new(3),
            header_judged: Reg::new(header.width()),
            header_shown: Reg::new(header.width()),
            payload,
            valid,
            last: valid.then(1),
            user,
            last_beat: Int(Self::waiting_cycles(shape) - 1),
            byte: side_by_side(bytes, 8),
            length_in_word: Field::new(0, LENGTH_BITS),
            eights: Field::new(low_bits, LENGTH_BITS - low_bits),
            held_word: (1..=HELD_PAIRS).map(|pair| Int(pair / pairs)).collect(),
            held_in_word: (1..=HELD_PAIRS)
                .map(|pair| Field::new(pair % pairs * PAIR_BITS, PAIR_BITS))
                .collect(),
            held_in_header: side_by_side(HELD_PAIRS, PAIR_BITS),
            stamp_in_header: Field::new(PAIR_BITS, TIME_BITS),
            payload_bytes: (0..words)
                .map(|word| Word::from_bits(is_payload(word)).into())
                .collect(),
            bytes: Const::new(LENGTH_BITS, bytes),
            length_fault: Field::new(0, 1),
            payload_fault: Field::new(1, 1),
            order_fault: Field::new(2, 1),
            saved,
            ..Self::default()
        }
    }
}

impl Logic for Checker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            comparing,
            next_place,
            place,
            left,
            expected_sequence
        );
        dff_setup!(
            self,
            clock,
            wrong_bytes,
            ends_wrongly,
            is_unexpected,
            ends,
            ends_marked
        );
        dff_setup!(
            self,
            clock,
            is_word,
            faults,
            knows_sequence,
            header_judged,
            header_shown
        );
        dff_setup!(
            self,
            clock,
            good,
            marked,
            bad_length,
            bad_payload,
            bad_order
        );
        self.received.tready.next = true;
        clock!(self, clock, beat[0]);
        self.beat[0].d.next = self.received.tdata.val()
            | (self.received.tkeep.val() << self.payload.keep.val())
            | (self.received.tvalid.val() << self.valid.val())
            | (self.received.tlast.val() << self.last.val())
            | (self.received.tuser.val() << self.user.val());
        for b in 1..self.beat.len() {
            clock!(self, clock, beat[b]);
            self.beat[b].d.next = self.beat[b - 1].q.val();
        }

        // Read: take in the header.
        self.reading.next = self.beat[self.last_beat.val()].q.val();
        self.comparing.d.next = self.reading.val();
        self.place.d.next = self.next_place.q.val();
        self.expected_sequence.d.next = (self.held[0].q.val() >> self.in_tag.sequence.val()) + 1;
        self.header.next = 0.into();
        for h in 0..self.held.len() {
            dff_setup!(self, clock, held[h]);
            if (self.reading.val() >> self.valid.val()).any()
                && self.next_place.q.val().get_bit(self.held_word[h].val())
            {
                self.held[h].d.next = self.reading.val() >> self.held_in_word[h].val();
            }
            self.header.next =
                self.header.val() | (self.held[h].q.val() << self.held_in_header[h].val());
        }
        if (self.reading.val() >> self.valid.val()).any() {
            self.left.d.next = self.left.q.val() - self.bytes.val();
            if self.next_place.q.val().get_bit(0) {
                self.left.d.next = self.reading.val() >> self.length_in_word.val();
            }
            self.next_place.d.next = self.next_place.q.val() << 1;
            if (self.reading.val() >> self.last.val()).any() {
                self.next_place.d.next = 1.into();
            }
        }

        // Compare.
        self.filling.left.next = self.left.q.val();
        self.filling.tag.next = self.held[0].q.val();
        self.filling.stamp.next = self.header.val() >> self.stamp_in_header.val();
        self.is_payload.next = self.comparing.q.val() >> self.payload.keep.val();
        for w in 0..self.payload_bytes.len() {
            if self.place.q.val().get_bit(w) {
                self.is_payload.next = self.is_payload.val() & self.payload_bytes[w].val();
            }
        }
        for b in 0..self.byte.len() {
            self.differs.next = self.differs.val().replace_bit(
                b,
                self.comparing.q.val() >> self.byte[b].val()
                    != self.filling.data.val() >> self.byte[b].val(),
            );
        }
        self.wrong_bytes.d.next = self.differs.val() & self.is_payload.val();
        self.ends.d.next = (self.comparing.q.val() >> self.last.val()).any();
        self.ends_marked.d.next = (self.comparing.q.val() >> self.user.val()).any();
        self.ends_wrongly.d.next = self.ends.d.val() != self.filling.is_last.val()
            || self.comparing.q.val() >> self.payload.keep.val() != self.filling.keep.val()
            || (self.place.q.val().get_bit(0) && !(self.left.q.val() >> self.eights.val()).any());
        self.is_unexpected.d.next = self.place.q.val().get_bit(self.held_word[0].val())
            && self.held[0].q.val() >> self.in_tag.sequence.val() != self.expected_sequence.q.val();
        self.is_word.d.next = (self.comparing.q.val() >> self.valid.val()).any();
        self.header_judged.d.next = self.header.val();

        // Judge.
        self.found.next = self.faults.q.val()
            | (self.ends_wrongly.q.val() << self.length_fault.val())
            | (self.wrong_bytes.q.val().any() << self.payload_fault.val())
            | ((self.is_unexpected.q.val() && self.knows_sequence.q.val())
                << self.order_fault.val());
        if self.is_word.q.val() && self.ends.q.val() {
            self.faults.d.next = 0.into();
            self.knows_sequence.d.next = !self.ends_marked.q.val()
                && !(self.found.val() >> self.length_fault.val()).any()
                && !(self.found.val() >> self.payload_fault.val()).any();
        } else if self.is_word.q.val() {
            self.faults.d.next = self.found.val();
        }
        self.marked.d.next = self.is_word.q.val() && self.ends.q.val() && self.ends_marked.q.val();
        self.is_judged.next =
            self.is_word.q.val() && self.ends.q.val() && !self.ends_marked.q.val();
        self.good.d.next = self.is_judged.val() && !self.found.val().any();
        self.bad_length.d.next =
            self.is_judged.val() && (self.found.val() >> self.length_fault.val()).any();
        self.bad_payload.d.next = self.is_judged.val()
            && !self.bad_length.d.val()
            && (self.found.val() >> self.payload_fault.val()).any();
        self.bad_order.d.next =
            self.is_judged.val() && self.found.val() == true << self.order_fault.val();
        self.header_shown.d.next = self.header_judged.q.val();
        self.verdict.is_good.next = self.good.q.val();
        self.verdict.is_marked.next = self.marked.q.val();
        self.verdict.wrong_length.next = self.bad_length.q.val();
        self.verdict.wrong_payload.next = self.bad_payload.q.val();
        self.verdict.wrong_order.next = self.bad_order.q.val();
        self.tag.next = self.header_shown.q.val() >> self.held_in_header[0].val();
        self.stamp.next = self.header_shown.q.val() >> self.stamp_in_header.val();

        self.is_clear.next = self.clear.val();
        self.source.next = 0.into();
        for only in 0..self.contexts.len() {
            clock!(self, clock, contexts[only]);
            self.contexts[only].clear.next = self.clear.val();
            self.is_clear.next = self.contexts[only].is_clear.val();
            self.contexts[only].arrives.next = self.received.tvalid.val();
            self.contexts[only].sender.next = self.received.tid.val();
            self.source.next = self.contexts[only].owner.val();
            self.contexts[only].current.next = self.header.val()
                | (self.left.q.val() << self.saved.left.val())
                | (self.faults.q.val() << self.saved.faults.val())
                | (self.knows_sequence.q.val() << self.saved.knows_sequence.val())
                | (!self.next_place.q.val().get_bit(0) << self.saved.is_open.val());
            if self.contexts[only].switches.val() {
                for h in 0..self.held.len() {
                    self.held[h].d.next =
                        self.contexts[only].next_one.val() >> self.held_in_header[h].val();
                }
                self.left.d.next = self.contexts[only].next_one.val() >> self.saved.left.val();
                self.faults.d.next = self.contexts[only].next_one.val() >> self.saved.faults.val();
                self.knows_sequence.d.next =
                    (self.contexts[only].next_one.val() >> self.saved.knows_sequence.val()).any();
                self.next_place.d.next =
                    !(self.contexts[only].next_one.val() >> self.saved.is_open.val());
            }
        }
        if self.clear.val() {
            self.next_place.d.next = 1.into();
            self.faults.d.next = 0.into();
            self.knows_sequence.d.next = false;
        }
    }
}
