//! Holds the links' rings, and sends frames from them in turn.
//!
//! A frame takes whatever has been written by the time it gets there, so it grows under load and
//! waits for nothing. When idle, the framer starts a header on the ingress's `hint`, and the packet
//! crosses the ring meanwhile.
//!
//! Ports: the carrier gives `lead`, the first bits of a frame to `service.link`.
//! Timing: a frame's first word is valid 2 cycles after a hint. Frames are at least 2 cycles apart.
//! Reset: abandons a frame. The stamp runs on, so that peers believe the frames that tell of it.

use linkloom_verilog::dialect::*;

use super::frame::{Frame, LEAD_BITS, STAMP_BITS, TRAILER_MARK_BITS};
use super::link::View;
use super::packet::WORD_BITS;
use super::select::Select;
use super::shape::Shape;
use super::wiring::{SentOut, ServiceOut, StoreIn};
use crate::primitives::{Ram, RamStyle, RoundRobin, value_bits};

#[derive(LogicBlock, Default)]
pub struct Framer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub store: StoreIn,
    /// Beside `store`: the word ends a packet.
    pub store_last: Signal<In, Bit>,
    pub wanting: Wire<In>,
    pub views: Vec<Wire<In>>,
    pub has_hint: Signal<In, Bit>,
    pub hint: Wire<In>,
    pub service: ServiceOut,
    pub lead: Wire<In>,
    pub frames: SentOut,

    rings: Ram,
    /// In one memory with the words, this odd bit would have synthesis stack narrow blocks behind a multiplexer.
    lasts: Ram,
    turn: RoundRobin,
    view: Select,
    /// All that follows `link` moves only when the output can.
    moves: Signal<Local, Bit>,
    link: Reg,
    is_busy: DFF<Bit>,
    is_early: DFF<Bit>,
    /// One-hot: the word of the header that is being made.
    header_word: Reg,
    is_resting: DFF<Bit>,
    seen: Reg,
    state: Reg,
    is_cold: DFF<Bit>,
    stamp: Reg,
    read_position: Reg,
    is_counting: DFF<Bit>,
    is_reading: DFF<Bit>,
    was_read: DFF<Bit>,
    has_word: DFF<Bit>,
    word: Reg,
    length: Reg,
    may_end: DFF<Bit>,
    must_end: DFF<Bit>,
    ends: Signal<Local, Bit>,
    has_sent: DFF<Bit>,
    out_valid: DFF<Bit>,
    out_word: Reg,
    out_last: DFF<Bit>,
    next_word: Wire<Local>,

    frame: Frame,
    fields: View,
    link_in_address: Field,
    data: Field,
    last: Field,
    lead_rest: Field,
    dialect: Const,
    mark: Const,
    last_short_word: Const,
    before_closing: Const,
}

impl Framer {
    pub fn new(shape: &Shape) -> Self {
        let (fields, data) = (View::new(shape), Field::new(0, WORD_BITS));
        let length_bits: usize = value_bits(shape.longest_frame());
        Self {
            about: About::new(
                "framer",
                "Holds the links' rings, and sends frames from them.",
            ),
            store: StoreIn::new(shape),
            wanting: Wire::new(shape.peers),
            views: wires(shape.peers, fields.width()),
            hint: Wire::new(shape.link_bits()),
            service: ServiceOut::new(shape),
            lead: Wire::new(LEAD_BITS),
            rings: Ram::new(1 << shape.address_bits(), WORD_BITS, RamStyle::Block),
            lasts: Ram::new(1 << shape.address_bits(), 1, RamStyle::Block),
            turn: RoundRobin::new(shape.peers),
            view: Select::new(shape.peers, fields.width()),
            link: Reg::new(shape.link_bits()),
            header_word: Reg::new(3),
            seen: Reg::new(fields.width()),
            state: Reg::new(2),
            stamp: Reg::new(STAMP_BITS),
            read_position: Reg::new(shape.position_bits()),
            word: Reg::new(WORD_BITS + 1),
            length: Reg::new(length_bits),
            out_word: Reg::new(WORD_BITS),
            next_word: Wire::new(WORD_BITS),
            frame: shape.frame(),
            fields,
            link_in_address: shape.link_in_address(),
            data,
            last: data.then(1),
            lead_rest: data.then(LEAD_BITS - WORD_BITS),
            dialect: shape.dialect(),
            mark: Word::ones(TRAILER_MARK_BITS).into(),
            last_short_word: Const::new(length_bits, shape.shortest_frame() - 2),
            before_closing: Const::new(length_bits, shape.closing_word() - 1),
            ..Self::default()
        }
    }
}

impl Logic for Framer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            link,
            is_busy,
            is_early,
            header_word,
            is_resting,
            seen,
            state
        );
        dff_setup!(
            self,
            clock,
            is_cold,
            stamp,
            read_position,
            is_counting,
            is_reading,
            was_read
        );
        dff_setup!(
            self, clock, has_word, word, length, may_end, must_end, has_sent
        );
        dff_setup!(self, clock, out_valid, out_word, out_last);
        clock!(self, clock, rings, lasts);
        self.moves.next = self.frames.ready.val() || !self.out_valid.q.val();
        self.view.index.next = self.link.q.val();
        for p in 0..self.views.len() {
            self.view.choice[p].next = self.views[p].val();
        }
        self.seen.d.next = self.view.chosen.val();

        self.rings.write.next = self.store.write.val();
        self.rings.write_address.next = self.store.address.val();
        self.rings.write_data.next = self.store.word.val();
        self.lasts.write.next = self.store.write.val();
        self.lasts.write_address.next = self.store.address.val();
        self.lasts.write_data.next = self.store_last.val().into();
        self.lasts.read.next = self.moves.val().into();
        self.lasts.read_address.next = self.rings.read_address.val();
        self.rings.read.next = self.moves.val().into();
        self.rings.read_address.next =
            self.read_position.q.val() | (self.link.q.val() << self.link_in_address.val());

        // Where none of these holds, the word is zero: a NOP.
        self.ends.next = self.may_end.q.val() && !self.has_word.q.val();
        self.next_word.next = 0.into();
        if self.header_word.q.val().get_bit(0) {
            self.next_word.next = self.lead.val() >> self.data.val();
        }
        if self.header_word.q.val().get_bit(1) {
            self.next_word.next = self.next_word.val()
                | (self.lead.val() >> self.lead_rest.val())
                | (self.dialect.val() << self.frame.dialect.val())
                | (self.state.q.val() << self.frame.state.val())
                | (self.is_cold.q.val() << self.frame.is_cold.val());
        }
        if self.header_word.q.val().get_bit(2) {
            self.next_word.next = self.next_word.val()
                | self.stamp.q.val()
                | ((self.seen.q.val() >> self.fields.sent.val()) << self.frame.position.val());
        }
        if self.has_word.q.val() {
            self.next_word.next = self.next_word.val() | (self.word.q.val() >> self.data.val());
        }
        if self.ends.val() {
            self.next_word.next = self.next_word.val()
                | self.mark.val()
                | ((self.seen.q.val() >> self.fields.expected.val())
                    << self.frame.acknowledged.val())
                | ((self.seen.q.val() >> self.fields.freed.val()) << self.frame.freed.val())
                | ((self.seen.q.val() >> self.fields.complaint.val())
                    << self.frame.complaint.val());
        }

        self.has_sent.d.next = self.moves.val() && self.has_word.q.val();
        self.is_resting.d.next = self.moves.val() && self.ends.val();
        if self.moves.val() {
            self.out_word.d.next = self.next_word.val();
            self.out_valid.d.next = self.header_word.q.val().get_bit(0)
                || (self.out_valid.q.val() && !self.out_last.q.val());
            self.out_last.d.next = self.ends.val();
            self.header_word.d.next = self.header_word.q.val() << 1;
            self.length.d.next = self.length.q.val() + 1;
            if self.is_counting.q.val() {
                self.read_position.d.next = self.read_position.q.val() + 1;
            }
            // A packet's words are written in consecutive cycles, so catching up with the writer
            // means that one has ended.
            self.was_read.d.next = self.is_reading.q.val()
                && self.read_position.q.val() != (self.seen.q.val() >> self.fields.written.val());
            self.is_reading.d.next = self.was_read.d.val();
            self.word.d.next =
                self.rings.read_data.val() | (self.lasts.read_data.val() << self.last.val());
            self.has_word.d.next = self.was_read.q.val();
            if self.must_end.q.val() && (self.word.q.val() >> self.last.val()).any() {
                self.is_reading.d.next = false;
                self.was_read.d.next = false;
                self.has_word.d.next = false;
            }
            if self.is_counting.q.val() {
                if (self.length.q.val() & self.last_short_word.val()) == self.last_short_word.val()
                {
                    self.may_end.d.next = true;
                }
                if (self.length.q.val() & self.before_closing.val()) == self.before_closing.val() {
                    self.must_end.d.next = true;
                }
            }
            if self.header_word.q.val().get_bit(0) {
                self.state.d.next = self.view.chosen.val() >> self.fields.state.val();
                self.is_cold.d.next = (self.view.chosen.val() >> self.fields.is_cold.val()).any();
                self.read_position.d.next = self.view.chosen.val() >> self.fields.sent.val();
                self.length.d.next = 1.into();
                self.is_counting.d.next = !self.is_early.q.val();
                self.is_reading.d.next = !self.is_early.q.val() && self.state.d.val().all();
            }
            if self.header_word.q.val().get_bit(1) {
                self.stamp.d.next = self.stamp.q.val() + 1;
                if self.is_early.q.val() {
                    self.is_counting.d.next = true;
                    self.is_reading.d.next = self.state.q.val().all();
                }
            }
            if self.ends.val() {
                self.is_counting.d.next = false;
                self.may_end.d.next = false;
                self.must_end.d.next = false;
            }
        }

        self.turn.request.next = self.wanting.val();
        self.turn.current.next = self.link.q.val();
        if !self.is_busy.q.val() {
            self.is_early.d.next = !self.wanting.val().any();
            self.link.d.next = self.hint.val();
            if self.wanting.val().any() {
                self.link.d.next = self.turn.successor.val();
            }
            self.is_busy.d.next = self.wanting.val().any() || self.has_hint.val();
            self.header_word.d.next = self.is_busy.d.val().into();
        }
        if self.is_resting.q.val() {
            self.is_busy.d.next = false;
        }
        if self.rst.val() {
            self.is_busy.d.next = false;
            self.header_word.d.next = 0.into();
            self.is_counting.d.next = false;
            self.is_reading.d.next = false;
            self.may_end.d.next = false;
            self.must_end.d.next = false;
            self.out_valid.d.next = false;
        }

        self.service.busy.next = self.is_busy.q.val();
        self.service.opens.next = self.header_word.q.val().get_bit(0);
        self.service.step.next = self.has_sent.q.val();
        self.service.link.next = self.link.q.val();
        self.frames.valid.next = self.out_valid.q.val();
        self.frames.word.next = self.out_word.q.val();
        self.frames.last.next = self.out_last.q.val();
    }
}
