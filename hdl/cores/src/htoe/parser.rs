//! Checks the frames that arrive, and files their packets in the buffers of their link.
//!
//! Packets go only into free buffers, and count only when the trailer shows that the frame was
//! sound, so a bad frame leaves no trace. A frame is heard only if its stamp is newer than the last
//! from that peer, which turns duplicates and reordering into plain loss.
//!
//! Ports: `at_word` marks a frame's first two words for the carrier, which says from the next cycle
//! on who sent it.
//! Timing: `arrival.has_ended` comes 1 cycle after the trailer. `state` and `is_cold` hold for another.
//! Reset: the next word starts a frame.

use linkloom_verilog::dialect::*;

use super::frame::{Frame, LONGEST_WORDS, STAMP_BITS};
use super::link::View;
use super::packet::{CHANNELS, Command, Header, Splitter, WORD_BITS};
use super::select::Select;
use super::shape::{BUFFER_WORD_BITS, Shape};
use super::wiring::{ArrivalOut, ReceivedIn, StoreOut};
use crate::primitives::{Ram, RamStyle, value_bits};

#[derive(LogicBlock, Default)]
pub struct Parser {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub frames: ReceivedIn,
    pub at_word: Wire<Out>,
    pub is_from_peer: Signal<In, Bit>,
    pub sender: Wire<In>,
    pub views: Vec<Wire<In>>,
    pub arrival: ArrivalOut,
    pub store: StoreOut,
    pub dropped: Signal<Out, Bit>,

    /// One-hot: which of a frame's first four words is awaited. Zero after those.
    awaited: Reg,
    in_body: DFF<Bit>,
    length: Reg,
    is_long_enough: DFF<Bit>,
    is_sound: DFF<Bit>,
    command: Command,
    splitter: Splitter,
    is_header: Signal<Local, Bit>,
    state: Reg,
    is_cold: DFF<Bit>,
    stamp: Reg,
    position: Reg,

    link: Reg,
    is_known: DFF<Bit>,
    view: Select,
    seen: Reg,
    stamps: Ram,
    last_stamp: Reg,
    is_newer: DFF<Bit>,
    is_expected: DFF<Bit>,
    is_believed: DFF<Bit>,
    in_session: DFF<Bit>,
    is_heard: Signal<Local, Bit>,

    word1: Reg,
    /// One-hot for a header, by its channel.
    starts1: Reg,
    data1: DFF<Bit>,
    is_counted1: DFF<Bit>,
    is_unknown1: DFF<Bit>,
    is_stray: DFF<Bit>,
    trailer1: DFF<Bit>,
    ended1: DFF<Bit>,
    filled: Vec<Reg>,
    reach: Reg,
    has_packets: DFF<Bit>,
    has_overrun: DFF<Bit>,
    buffer: Wire<Local>,
    is_dropped: DFF<Bit>,

    word2: Reg,
    write2: DFF<Bit>,
    link2: Reg,
    buffer2: Reg,
    place2: Reg,

    header: Header,
    frame: Frame,
    fields: View,
    pointer: Vec<Field>,
    number: Vec<Field>,
    first_buffer: Vec<Const>,
    lap: Vec<Const>,
    channel: Vec<Field>,
    link_in_address: Field,
    buffer_in_address: Field,
    first_words: Field,
    dialect: Const,
    last_short_word: Const,
    too_long: Const,
    sign: Int,
}

impl Parser {
    pub fn new(shape: &Shape) -> Self {
        let (fields, length_bits) = (View::new(shape), value_bits(LONGEST_WORDS));
        let buffer_bits: usize = shape.buffer_in_address().width();
        Self {
            about: About::new(
                "parser",
                "Checks frames, and files their packets in buffers.",
            ),
            frames: ReceivedIn::new(),
            at_word: Wire::new(2),
            sender: Wire::new(shape.link_bits()),
            views: wires(shape.peers, fields.width()),
            arrival: ArrivalOut::new(shape),
            store: StoreOut::new(shape),
            awaited: Reg::starting_at(Word::new(4, 1)),
            length: Reg::new(length_bits),
            command: Command::new(),
            splitter: Splitter::new(),
            state: Reg::new(2),
            stamp: Reg::new(STAMP_BITS),
            position: Reg::new(shape.position_bits()),
            link: Reg::new(shape.link_bits()),
            view: Select::new(shape.peers, fields.width()),
            seen: Reg::new(fields.width()),
            stamps: Ram::new(
                shape.peers.next_power_of_two().max(2),
                STAMP_BITS,
                RamStyle::Distributed,
            ),
            last_stamp: Reg::new(STAMP_BITS),
            word1: Reg::new(WORD_BITS),
            starts1: Reg::new(CHANNELS),
            filled: (0..CHANNELS)
                .map(|channel| Reg::new(shape.pointer_bits(channel)))
                .collect(),
            reach: Reg::new(shape.position_bits()),
            buffer: Wire::new(buffer_bits),
            word2: Reg::new(WORD_BITS),
            link2: Reg::new(shape.link_bits()),
            buffer2: Reg::new(buffer_bits),
            place2: Reg::new(BUFFER_WORD_BITS),
            frame: shape.frame(),
            fields,
            pointer: shape.pointers(),
            number: shape.buffer_numbers(),
            first_buffer: shape.first_buffers(),
            lap: (0..CHANNELS)
                .map(|channel| Const::new(shape.pointer_bits(channel), shape.buffers_in(channel)))
                .collect(),
            channel: (0..CHANNELS).map(|bit| Field::new(bit, 1)).collect(),
            link_in_address: shape.link_in_address(),
            buffer_in_address: shape.buffer_in_address(),
            first_words: Field::new(0, 2),
            dialect: shape.dialect(),
            last_short_word: Const::new(length_bits, shape.shortest_frame() - 2),
            too_long: Const::new(length_bits, LONGEST_WORDS - 1),
            sign: Int(STAMP_BITS - 1),
            ..Self::default()
        }
    }
}

impl Logic for Parser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            awaited,
            in_body,
            length,
            is_long_enough,
            is_sound,
            state,
            is_cold
        );
        dff_setup!(
            self, clock, stamp, position, link, is_known, seen, last_stamp, is_newer
        );
        dff_setup!(
            self,
            clock,
            is_expected,
            is_believed,
            in_session,
            word1,
            starts1,
            data1,
            is_counted1
        );
        dff_setup!(
            self,
            clock,
            is_unknown1,
            is_stray,
            trailer1,
            ended1,
            reach,
            has_packets
        );
        dff_setup!(
            self,
            clock,
            has_overrun,
            is_dropped,
            word2,
            write2,
            link2,
            buffer2,
            place2
        );
        clock!(self, clock, splitter, stamps);

        self.command.code.next = self.frames.word.val() >> self.header.command.val();
        self.splitter.restart.next = !self.in_body.q.val();
        self.splitter.step.next = self.frames.valid.val();
        self.splitter.has_data.next = self.command.has_data.val();
        self.splitter.word_count.next = self.frames.word.val() >> self.header.word_count.val();
        self.is_header.next =
            self.frames.valid.val() && self.in_body.q.val() && self.splitter.is_first.val();
        self.at_word.next = self.awaited.q.val() >> self.first_words.val();
        if self.awaited.q.val().get_bit(1) {
            self.state.d.next = self.frames.word.val() >> self.frame.state.val();
            self.is_cold.d.next = (self.frames.word.val() >> self.frame.is_cold.val()).any();
        }
        if self.awaited.q.val().get_bit(2) {
            self.stamp.d.next = self.frames.word.val() >> self.frame.stamp.val();
            self.position.d.next = self.frames.word.val() >> self.frame.position.val();
        }
        if self.frames.valid.val() {
            self.awaited.d.next = self.awaited.q.val() << 1;
            self.in_body.d.next = self.in_body.q.val() || self.awaited.q.val().get_bit(2);
            self.length.d.next = self.length.q.val() + 1;
            if (self.length.q.val() & self.last_short_word.val()) == self.last_short_word.val() {
                self.is_long_enough.d.next = true;
            }
            self.is_sound.d.next = (self.is_sound.q.val() || self.awaited.q.val().get_bit(0))
                && !self.frames.damaged.val()
                && (self.length.q.val() & self.too_long.val()) != self.too_long.val()
                && !(self.awaited.q.val().get_bit(1)
                    && (self.frames.word.val() >> self.frame.dialect.val()) != self.dialect.val());
        }
        if (self.frames.valid.val() && self.frames.last.val()) || self.rst.val() {
            self.awaited.d.next = 1.into();
            self.in_body.d.next = false;
            self.length.d.next = 0.into();
            self.is_long_enough.d.next = false;
        }

        self.word1.d.next = self.frames.word.val();
        self.starts1.d.next = 0.into();
        if self.is_header.val() {
            self.starts1.d.next = (self.command.is_posted_write.val() << self.channel[0].val())
                | ((self.command.is_request.val() || self.command.is_flush.val())
                    << self.channel[1].val())
                | (self.command.is_response.val() << self.channel[2].val());
        }
        self.data1.d.next =
            self.frames.valid.val() && self.in_body.q.val() && !self.splitter.is_first.val();
        self.is_counted1.d.next = self.data1.d.val() || self.is_unknown1.d.val();
        self.is_unknown1.d.next =
            self.is_header.val() && !self.command.is_nop.val() && !self.frames.last.val();
        self.ended1.d.next = self.frames.valid.val() && self.frames.last.val();
        self.trailer1.d.next = self.is_header.val()
            && self.frames.last.val()
            && !self.frames.damaged.val()
            && self.is_long_enough.q.val()
            && (self.frames.word.val() >> self.frame.mark.val()).all();

        self.link.d.next = self.sender.val();
        self.is_known.d.next = self.is_from_peer.val();
        self.view.index.next = self.link.q.val();
        for p in 0..self.views.len() {
            self.view.choice[p].next = self.views[p].val();
        }
        self.seen.d.next = self.view.chosen.val();
        self.is_heard.next = self.trailer1.q.val() && self.is_believed.q.val();
        self.stamps.write.next = self.is_heard.val();
        self.stamps.write_address.next = self.link.q.val();
        self.stamps.write_data.next = self.stamp.q.val();
        self.stamps.read.next = 0.into();
        self.stamps.read_address.next = self.link.q.val();
        self.last_stamp.d.next = self.stamps.read_data.val();
        self.is_newer.d.next =
            (self.last_stamp.q.val() - self.stamp.q.val()).get_bit(self.sign.val());
        self.is_expected.d.next =
            self.position.q.val() == (self.seen.q.val() >> self.fields.expected.val());
        self.is_stray.d.next = !self.awaited.q.val().get_bit(1)
            && (self.is_stray.q.val() || (self.is_unknown1.q.val() && !self.starts1.q.val().any()));
        // A link that is not yet listening has no stamp to compare with.
        self.is_believed.d.next = self.is_sound.q.val()
            && self.is_known.q.val()
            && !self.is_stray.d.val()
            && (self.is_newer.q.val()
                || !(self.seen.q.val() >> self.fields.state.val()).get_bit(1));
        self.in_session.d.next =
            self.state.q.val().all() && (self.seen.q.val() >> self.fields.state.val()).get_bit(1);

        self.buffer.next = 0.into();
        self.arrival.filled.next = 0.into();
        for c in 0..self.filled.len() {
            dff_setup!(self, clock, filled[c]);
            if self.starts1.q.val().get_bit(c) {
                self.buffer.next = self.buffer.val()
                    | self.first_buffer[c].val()
                    | (self.filled[c].q.val() >> self.number[c].val());
                self.filled[c].d.next = self.filled[c].q.val() + 1;
                if (self.filled[c].q.val() ^ self.lap[c].val())
                    == ((self.seen.q.val() >> self.fields.taken.val()) >> self.pointer[c].val())
                {
                    self.has_overrun.d.next = true;
                }
            }
            if self.awaited.q.val().get_bit(3) {
                self.filled[c].d.next =
                    (self.view.chosen.val() >> self.fields.filled.val()) >> self.pointer[c].val();
            }
            self.arrival.filled.next =
                self.arrival.filled.val() | (self.filled[c].q.val() << self.pointer[c].val());
        }
        self.word2.d.next = self.word1.q.val();
        self.write2.d.next = self.starts1.q.val().any() || self.data1.q.val();
        if self.is_counted1.q.val() {
            self.reach.d.next = self.reach.q.val() + 1;
            self.has_packets.d.next = true;
            self.place2.d.next = self.place2.q.val() + 1;
        }
        if self.starts1.q.val().any() {
            self.link2.d.next = self.link.q.val();
            self.buffer2.d.next = self.buffer.val();
            self.place2.d.next = 0.into();
        }
        if self.awaited.q.val().get_bit(3) {
            self.reach.d.next = self.position.q.val();
            self.has_packets.d.next = false;
            self.has_overrun.d.next = false;
        }
        self.store.write.next = self.write2.q.val() && !self.has_overrun.q.val();
        self.store.address.next = self.place2.q.val()
            | (self.buffer2.q.val() << self.buffer_in_address.val())
            | (self.link2.q.val() << self.link_in_address.val());
        self.store.word.next = self.word2.q.val();

        self.arrival.is_believed.next = self.is_believed.d.val();
        self.arrival.has_ended.next = self.trailer1.q.val();
        self.arrival.has_overrun.next = self.has_overrun.q.val();
        self.arrival.in_session.next = self.in_session.q.val();
        self.arrival.is_expected.next = self.is_expected.q.val();
        self.arrival.has_packets.next = self.has_packets.q.val();
        self.arrival.is_cold.next = self.is_cold.q.val();
        self.arrival.complaint.next = (self.word1.q.val() >> self.frame.complaint.val()).any();
        self.arrival.link.next = self.link.q.val();
        self.arrival.state.next = self.state.q.val();
        self.arrival.acknowledged.next = self.word1.q.val() >> self.frame.acknowledged.val();
        self.arrival.freed.next = self.word1.q.val() >> self.frame.freed.val();
        self.arrival.reach.next = self.reach.q.val();
        self.is_dropped.d.next = self.ended1.q.val()
            && !(self.is_heard.val()
                && ((self.in_session.q.val()
                    && self.is_expected.q.val()
                    && !self.has_overrun.q.val())
                    || !self.has_packets.q.val()));
        self.dropped.next = self.is_dropped.q.val();
    }
}
