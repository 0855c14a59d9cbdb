//! Sends a job's message: as a packet to a neighbour, or as an answer to the user.
//!
//! Ports: as `Dispatcher` and `Slots` say. `header_start` asks a route table, which answers on
//! `next_*` a cycle later. `flush` drops all of a packet that has been begun.
//! Timing: a word a cycle, the first 6 cycles after `starts`.
//! Reset: drops everything.

use linkloom_verilog::dialect::*;

use super::Outlet;
use super::format::{EngineShape, Entry, Head, Job, Label, OUTCOME_BITS, SERIAL_BITS, Slot};
use super::ports::AnswersOut;
use crate::lane::pair::side_by_side;
use crate::packet::{Header, PACKET_CRC};
use crate::primitives::{CrcWord, index_bits};
use crate::stream::WordsOut;

#[derive(LogicBlock, Default)]
pub struct Mover {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub flush: Signal<In, Bit>,
    pub starts: Signal<In, Bit>,
    pub job: Wire<In>,
    pub is_for_user: Signal<In, Bit>,
    pub label: Wire<In>,
    pub serial: Wire<In>,
    pub neighbour: Wire<In>,
    pub fetch: Signal<Out, Bit>,
    pub has_more: Signal<In, Bit>,
    pub word: Wire<In>,
    pub partial_word: Wire<In>,
    pub is_busy: Signal<Out, Bit>,
    pub header_start: Wire<Out>,
    pub next_output: Wire<In>,
    pub next_vc: Wire<In>,
    pub packets: WordsOut,
    pub answers: AnswersOut,

    to_network: Outlet,
    to_user: Outlet,
    has_room: DFF<Bit>,
    /// One-hot: the head's word that is issued next. The user gets none of them.
    head_word: Reg,
    in_payload: DFF<Bit>,
    declines: DFF<Bit>,
    /// What was issued 1 and 2 cycles ago: one-hot over the head's words, and then any other.
    issued: Vec<Reg>,
    is_last: DFF<Bit>,
    vc: Reg,
    exit: Reg,
    whole_head: Wire<Local>,
    staged: Reg,
    staged_first: DFF<Bit>,
    staged_last: DFF<Bit>,
    kept: Wire<Local>,
    staged_keep: Reg,
    is_for_network: DFF<Bit>,
    is_answer: DFF<Bit>,
    is_cut: DFF<Bit>,
    crc: CrcWord,
    remainder: Reg,
    crc_word: Reg,
    sealed: Wire<Local>,
    answer: Wire<Local>,

    header: Header,
    head: Head,
    slot: Slot,
    part: Label,
    does: Job,
    entry: Entry,
    endpoint: Const,
    without_vc: Const,
    seed: Const,
    word_of_head: Vec<Field>,
    word_of_crc: Vec<Field>,
    last_head_word: Int,
    last_crc_word: Int,
    payload_bit: Field,
    odd_bytes: Field,
    above_edge: Field,
    data: Field,
    last: Field,
    tag: Field,
    keep: Field,
    tree: Field,
    status: Field,
    is_frame: Field,
    outcome: Field,
    source: Field,
}

impl Mover {
    pub fn new(shape: EngineShape) -> Self {
        let (packet, words, seed) = (
            shape.packet,
            shape.head_words(),
            Word::ones(PACKET_CRC.bits()),
        );
        let (header, slot, width) = (packet.header(), shape.slot(), packet.width());
        let last: Field = packet.data().then(1);
        let (tag, keep) = (last.then(shape.output_bits), last.then(packet.bytes));
        let tree: Field = keep.then(shape.tree_bits());
        let (status, outcome) = (
            tree.then(shape.label().status.width()),
            tree.then(OUTCOME_BITS),
        );
        let source: Field = outcome.then(packet.node_bits);
        Self {
            about: About::new(
                "mover",
                "Sends a job's message: as a packet to a neighbour, or as an answer to the user.",
            ),
            job: Wire::new(shape.job_bits()),
            label: Wire::new(shape.label_bits()),
            serial: Wire::new(SERIAL_BITS),
            neighbour: Wire::new(shape.entry().edge_number.end()),
            word: Wire::new(width),
            partial_word: Wire::new(width),
            header_start: Wire::new(header.endpoint.end()),
            next_output: Wire::new(shape.output_bits),
            next_vc: Wire::new(header.vc.width()),
            packets: WordsOut::new(packet.mark().end(), shape.output_bits),
            answers: AnswersOut::new(Some(shape)),
            to_network: Outlet::new(tag.end()),
            to_user: Outlet::new(source.end()),
            head_word: Reg::new(words),
            issued: Reg::many(2, words + 1),
            vc: Reg::new(header.vc.width()),
            exit: Reg::new(shape.output_bits),
            whole_head: Wire::new(words * width),
            staged: Reg::new(width),
            kept: Wire::new(packet.bytes),
            answer: Wire::new(source.end()),
            staged_keep: Reg::new(packet.bytes),
            crc: CrcWord::new(PACKET_CRC, width),
            remainder: Reg::starting_at(seed),
            crc_word: Reg::new(packet.crc_words()),
            sealed: Wire::new(width),
            header,
            head: shape.head(),
            slot,
            part: shape.label(),
            does: shape.job(),
            entry: shape.entry(),
            endpoint: Const::new(header.endpoint.width(), packet.endpoints - 1),
            without_vc: packet.without_vc(),
            seed: seed.into(),
            word_of_head: side_by_side(words, width),
            word_of_crc: side_by_side(packet.crc_words(), width),
            last_head_word: Int(words - 1),
            last_crc_word: Int(packet.crc_words() - 1),
            payload_bit: Field::new(words, 1),
            odd_bytes: Field::new(shape.label().length.offset(), index_bits(packet.bytes)),
            above_edge: slot.edge_number.then(shape.tree_bits() + 1),
            data: packet.data(),
            last,
            tag,
            keep,
            tree,
            status,
            is_frame: status.then(1),
            outcome,
            source,
            ..Self::default()
        }
    }
}

impl Logic for Mover {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, to_network, to_user);
        dff_setup!(
            self, clock, has_room, head_word, in_payload, declines, issued[0], issued[1], is_last,
            vc, exit
        );
        dff_setup!(
            self,
            clock,
            staged,
            staged_first,
            staged_last,
            staged_keep,
            is_for_network,
            is_answer,
            is_cut
        );
        dff_setup!(self, clock, remainder, crc_word);
        self.has_room.d.next = self.to_network.has_room.val();
        if self.is_for_user.val() {
            self.has_room.d.next = self.to_user.has_room.val();
        }
        self.declines.d.next = self.is_for_user.val()
            && (self.job.val() >> self.does.releases.val()).any()
            && self.serial.val().get_bit(0);
        self.fetch.next = self.in_payload.q.val() && self.has_more.val() && self.has_room.q.val();
        self.issued[0].d.next = self.fetch.val() << self.payload_bit.val();
        self.in_payload.d.next = self.in_payload.q.val() && self.has_more.val();
        if self.has_room.q.val() {
            self.issued[0].d.next =
                (self.fetch.val() << self.payload_bit.val()) | self.head_word.q.val();
            self.head_word.d.next = self.head_word.q.val() << 1;
            if self.head_word.q.val().get_bit(self.last_head_word.val()) {
                self.in_payload.d.next = self.has_more.val() && !self.declines.q.val();
            }
        }
        // The user's slot is simply free once its frame has gone.
        if self.starts.val()
            && !(self.is_for_user.val() && (self.job.val() >> self.does.acknowledges.val()).any())
        {
            self.head_word.d.next = 1.into();
        }
        self.issued[1].d.next = self.issued[0].q.val();
        self.is_last.d.next = self.issued[0].q.val().any()
            && !self.head_word.q.val().any()
            && !self.in_payload.d.val();
        self.is_busy.next =
            self.head_word.q.val().any() || self.in_payload.q.val() || self.issued[0].q.val().any();

        self.header_start.next = (self.neighbour.val() >> self.entry.node.val())
            | (self.endpoint.val() << self.header.endpoint.val());
        self.vc.d.next = self.next_vc.val();
        self.exit.d.next = self.next_output.val();
        self.whole_head.next = self.header_start.val()
            | (self.vc.q.val() << self.header.vc.val())
            | ((self.job.val() >> self.does.polls.val()) << self.header.is_query.val())
            | (((self.neighbour.val() >> self.entry.edge_number.val())
                | ((self.job.val() >> self.above_edge.val()) << self.above_edge.val()))
                << self.head.slot.val())
            | (((self.job.val() >> self.does.acknowledges.val())
                | ((self.job.val() >> self.does.denies.val())
                    & (self.job.val() >> self.slot.is_multicast.val())))
                << self.head.acknowledges.val())
            | ((self.job.val() >> self.does.polls.val()) << self.head.polls.val())
            | (self.serial.val() << self.head.serial.val())
            | (self.label.val() << self.head.label.val());
        self.staged.d.next = self.word.val();
        if (self.job.val() >> self.does.raises.val()).any() {
            self.staged.d.next = self.partial_word.val();
        }
        for w in 0..self.word_of_head.len() {
            if self.issued[1].q.val().get_bit(w) {
                self.staged.d.next = self.whole_head.val() >> self.word_of_head[w].val();
            }
        }
        for b in 0..self.kept.width() {
            self.kept.next = self.kept.val().replace_bit(
                b,
                (self.issued[1].q.val() >> self.payload_bit.val()).any()
                    && (!self.is_last.q.val()
                        || self.label.val() >> self.odd_bytes.val() == 0
                        || self.label.val() >> self.odd_bytes.val() > b),
            );
        }
        self.staged_keep.d.next = self.kept.val();
        self.staged_first.d.next = self.issued[1].q.val().get_bit(0);
        self.staged_last.d.next = self.is_last.q.val();
        self.is_for_network.d.next = !self.is_for_user.val() && self.issued[1].q.val().any();
        self.is_answer.d.next = self.is_for_user.val()
            && (self.is_last.q.val() || (self.issued[1].q.val() >> self.payload_bit.val()).any());

        self.crc.state.next = self.remainder.q.val();
        self.crc.data.next = self.staged.q.val();
        if self.staged_first.q.val() {
            self.crc.data.next = self.staged.q.val() & self.without_vc.val();
        }
        if self.is_for_network.q.val() {
            self.remainder.d.next = self.crc.result.val();
        }
        if self.issued[1].q.val().get_bit(0) {
            self.remainder.d.next = self.seed.val();
        }
        self.crc_word.d.next = (self.crc_word.q.val() << 1)
            | (self.is_for_network.q.val() && self.staged_last.q.val());
        self.sealed.next = self.staged.q.val();
        for w in 0..self.word_of_crc.len() {
            if self.crc_word.q.val().get_bit(w) {
                self.sealed.next = !self.remainder.q.val() >> self.word_of_crc[w].val();
            }
        }
        self.is_cut.d.next = self.flush.val() || (self.is_cut.q.val() && !self.starts.val());
        self.to_network.rst.next = self.flush.val();
        self.to_network.in_valid.next =
            (self.is_for_network.q.val() || self.crc_word.q.val().any()) && !self.is_cut.q.val();
        self.to_network.in_data.next = self.sealed.val()
            | (self.crc_word.q.val().get_bit(self.last_crc_word.val()) << self.last.val())
            | (self.exit.q.val() << self.tag.val());
        self.to_network.out_ready.next = self.packets.ready.val();
        self.packets.valid.next = self.to_network.out_valid.val();
        self.packets.word.next = self.to_network.out_data.val() >> self.data.val();
        self.packets.last.next = (self.to_network.out_data.val() >> self.last.val()).any();
        self.packets.tag.next = self.to_network.out_data.val() >> self.tag.val();

        self.to_user.rst.next = self.rst.val();
        self.to_user.in_valid.next = self.is_answer.q.val();
        self.answer.next = self.staged.q.val()
            | (self.staged_last.q.val() << self.last.val())
            | (self.staged_keep.q.val() << self.keep.val())
            | ((self.job.val() >> self.slot.tree.val()) << self.tree.val());
        if (self.job.val() >> self.does.spreads.val()).any() {
            self.answer.next = self.answer.val()
                | (true << self.is_frame.val())
                | ((self.label.val() >> self.part.source.val()) << self.source.val());
        } else {
            self.answer.next = self.answer.val()
                | ((self.label.val() >> self.part.status.val()) << self.status.val());
        }
        self.to_user.in_data.next = self.answer.val();
        self.to_user.out_ready.next = self.answers.tready.val().any();
        self.answers.tvalid.next = self.to_user.out_valid.val().into();
        self.answers.tdata.next = self.to_user.out_data.val() >> self.data.val();
        self.answers.tlast.next = self.to_user.out_data.val() >> self.last.val();
        self.answers.tkeep.next = self.to_user.out_data.val() >> self.keep.val();
        self.answers.tdest.next = self.to_user.out_data.val() >> self.tree.val();
        self.answers.tuser.next = self.to_user.out_data.val() >> self.outcome.val();
        self.answers.tid.next = self.to_user.out_data.val() >> self.source.val();
        if self.rst.val() {
            self.head_word.d.next = 0.into();
            self.in_payload.d.next = false;
        }
    }
}
