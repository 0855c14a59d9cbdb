//! Gives each piece of a frame its header and CRC, and sends the packets that have no payload.
//!
//! An empty packet is a query, which asks a silent source whether its frame is still coming, or the
//! answer to one: the next sequence number, with `opens_frame` set if no frame is open.
//!
//! Ports: `errand` names a node to query or answer, and is taken when `errand_taken`. `header_start`
//! asks a route table, which answers on `next_*` a cycle later. No header is prepared while `hold`.
//! Timing: the next header is prepared while a packet goes out, so packets follow with no gap.
//! Reset: drops everything. `wipe` clears one destination's entry, and must visit them all.

use linkloom_verilog::dialect::*;

use crate::lane::pair::side_by_side;
use crate::packet::{Header, PACKET_CRC, PacketShape};
use crate::primitives::{CrcWord, Table, index_bits};
use crate::stream::{WordsIn, WordsOut};

#[derive(LogicBlock, Default)]
pub struct Emitter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node: Wire<In>,
    pub endpoint: Wire<In>,
    pub wipe: Signal<In, Bit>,
    pub wipe_address: Wire<In>,
    pub has_piece: Signal<In, Bit>,
    pub piece: Wire<In>,
    pub take_piece: Signal<Out, Bit>,
    pub payload: WordsIn,
    pub has_errand: Signal<In, Bit>,
    pub errand: Wire<In>,
    pub errand_is_query: Signal<In, Bit>,
    pub errand_taken: Signal<Out, Bit>,
    pub header_start: Wire<Out>,
    pub next_output: Wire<In>,
    pub next_vc: Wire<In>,
    pub hold: Signal<In, Bit>,
    pub is_idle: Signal<Out, Bit>,
    pub packets: WordsOut,

    /// For each destination: the next sequence number, under a bit that says a frame is open.
    flows: Table,
    /// These two outlast a reset.
    epoch: DFF<Bit>,
    has_used_epoch: DFF<Bit>,
    chosen: Reg,
    has_payload: DFF<Bit>,
    /// A one moves up: looking, updating, and then the header is ready.
    preparing: Reg,
    is_free: Signal<Local, Bit>,
    whole_header: Wire<Local>,
    prepared: Reg,
    prepared_output: Reg,
    prepared_has_payload: DFF<Bit>,
    is_prepared: DFF<Bit>,
    /// One-hot: the header word that goes next, if not the first.
    header_word: Reg,
    in_payload: DFF<Bit>,
    crc_word: Reg,
    is_between: Signal<Local, Bit>,
    begins: Signal<Local, Bit>,
    header_now: Wire<Local>,
    ends_header: Signal<Local, Bit>,
    ends_covered: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,

    crc: CrcWord,
    remainder: Reg,
    staged: Reg,
    staged_valid: DFF<Bit>,
    staged_first: DFF<Bit>,
    staged_crc: Reg,
    staged_output: Reg,
    out_word: Reg,
    out_valid: DFF<Bit>,
    out_last: DFF<Bit>,
    out_output: Reg,

    header: Header,
    word_of_header: Vec<Field>,
    word_of_crc: Vec<Field>,
    sequence: Field,
    is_open: Field,
    routing_bits: Field,
    last_header_word: Int,
    last_crc_word: Int,
    without_vc: Const,
    seed: Const,
}

impl Emitter {
    pub fn new(shape: PacketShape, output_bits: usize) -> Self {
        let (header, width, seed) = (shape.header(), shape.width(), Word::ones(PACKET_CRC.bits()));
        let sequence: Field = Field::new(0, header.sequence.width());
        Self {
            about: About::new(
                "emitter",
                "Gives each piece of a frame its header and CRC, and sends queries and their answers.",
            ),
            node: Wire::new(shape.node_bits),
            endpoint: Wire::new(header.endpoint.width()),
            wipe_address: Wire::new(shape.node_bits),
            piece: Wire::new(header.keep.end()),
            payload: WordsIn::new(width, 0),
            errand: Wire::new(shape.node_bits),
            header_start: Wire::new(shape.routing_bits().width()),
            next_output: Wire::new(output_bits),
            next_vc: Wire::new(index_bits(shape.vcs)),
            packets: WordsOut::new(shape.mark().end(), output_bits),
            flows: Table::new(shape.node_bits, sequence.width() + 1),
            chosen: Reg::new(header.keep.end()),
            preparing: Reg::new(2),
            whole_header: Wire::new(header.sequence.end()),
            prepared: Reg::new(header.sequence.end()),
            prepared_output: Reg::new(output_bits),
            header_word: Reg::new(shape.header_words()),
            header_now: Wire::new(shape.header_words()),
            crc_word: Reg::new(shape.crc_words()),
            crc: CrcWord::new(PACKET_CRC, width),
            remainder: Reg::starting_at(seed),
            staged: Reg::new(width),
            staged_crc: Reg::new(shape.crc_words()),
            staged_output: Reg::new(output_bits),
            out_word: Reg::new(width),
            out_output: Reg::new(output_bits),
            header,
            word_of_header: side_by_side(shape.header_words(), width),
            word_of_crc: side_by_side(shape.crc_words(), width),
            sequence,
            is_open: sequence.then(1),
            routing_bits: shape.routing_bits(),
            last_header_word: Int(shape.header_words() - 1),
            last_crc_word: Int(shape.crc_words() - 1),
            without_vc: shape.without_vc(),
            seed: seed.into(),
            ..Self::default()
        }
    }
}

impl Logic for Emitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            chosen,
            has_payload,
            preparing,
            prepared,
            prepared_output,
            prepared_has_payload,
            is_prepared
        );
        self.is_free.next =
            !self.preparing.q.val().any() && !self.is_prepared.q.val() && !self.hold.val();
        self.errand_taken.next = self.is_free.val() && self.has_errand.val();
        self.take_piece.next = self.is_free.val() && self.has_piece.val() && !self.has_errand.val();
        self.preparing.d.next = (self.preparing.q.val() << 1)
            | (self.is_free.val() && (self.has_errand.val() || self.has_piece.val()));
        if self.is_free.val() {
            self.has_payload.d.next = !self.has_errand.val();
            self.chosen.d.next = self.piece.val();
            if self.has_errand.val() {
                self.chosen.d.next =
                    self.errand.val() | (self.errand_is_query.val() << self.header.is_query.val());
            }
        }

        dff_setup!(self, clock, epoch, has_used_epoch);
        self.has_used_epoch.d.next =
            !self.wipe.val() && (self.has_used_epoch.q.val() || self.is_prepared.q.val());
        if self.wipe.val() && self.has_used_epoch.q.val() {
            self.epoch.d.next = !self.epoch.q.val();
        }

        clock!(self, clock, flows);
        self.whole_header.next = self.chosen.q.val()
            | (self.next_vc.val() << self.header.vc.val())
            | (self.endpoint.val() << self.header.endpoint.val())
            | ((!self.has_payload.q.val()
                && !(self.flows.entry.val() >> self.is_open.val()).any())
                << self.header.opens_frame.val())
            | (self.epoch.q.val() << self.header.epoch.val())
            | (self.node.val() << self.header.source.val())
            | ((self.flows.entry.val() >> self.sequence.val()) << self.header.sequence.val());
        self.header_start.next = (self.chosen.q.val() >> self.routing_bits.val())
            | (self.endpoint.val() << self.header.endpoint.val());
        self.flows.look.next = self.preparing.q.val().get_bit(0);
        self.flows.address.next = self.chosen.q.val() >> self.header.destination.val();
        self.flows.write.next = self.wipe.val()
            || (self.preparing.q.val().get_bit(1)
                && self.has_payload.q.val()
                && !(self.chosen.q.val() >> self.header.is_unordered.val()).any());
        self.flows.write_address.next = self.chosen.q.val() >> self.header.destination.val();
        self.flows.write_entry.next = ((self.flows.entry.val() >> self.sequence.val()) + 1)
            | (!(self.chosen.q.val() >> self.header.ends_frame.val()) << self.is_open.val());
        if self.wipe.val() {
            self.flows.write_address.next = self.wipe_address.val();
            self.flows.write_entry.next = 0.into();
        }
        if self.preparing.q.val().get_bit(1) {
            self.prepared.d.next = self.whole_header.val();
            self.prepared_output.d.next = self.next_output.val();
            self.prepared_has_payload.d.next = self.has_payload.q.val();
            self.is_prepared.d.next = true;
        }

        dff_setup!(
            self,
            clock,
            header_word,
            in_payload,
            crc_word,
            remainder,
            staged,
            staged_valid,
            staged_first,
            staged_crc,
            staged_output
        );
        dff_setup!(self, clock, out_word, out_valid, out_last, out_output);
        self.advance.next = self.packets.ready.val();
        self.is_between.next = !self.header_word.q.val().any()
            && !self.in_payload.q.val()
            && !self.crc_word.q.val().any();
        self.begins.next = self.is_between.val() && self.is_prepared.q.val();
        self.header_now.next = self.header_word.q.val() | self.begins.val();
        self.ends_header.next = self.header_now.val().get_bit(self.last_header_word.val());
        self.ends_covered.next = (self.ends_header.val() && !self.prepared_has_payload.q.val())
            || (self.in_payload.q.val() && self.payload.valid.val() && self.payload.last.val());
        self.payload.ready.next = self.advance.val() && self.in_payload.q.val();
        self.crc.state.next = self.remainder.q.val();
        self.crc.data.next = self.staged.q.val();
        if self.staged_first.q.val() {
            self.crc.data.next = self.staged.q.val() & self.without_vc.val();
        }
        if self.advance.val() {
            self.header_word.d.next = self.header_now.val() << 1;
            self.in_payload.d.next =
                (self.in_payload.q.val() || self.ends_header.val()) && !self.ends_covered.val();
            self.crc_word.d.next = (self.crc_word.q.val() << 1) | self.ends_covered.val();
            if self.ends_header.val() {
                self.is_prepared.d.next = false;
            }
            for w in 0..self.word_of_header.len() {
                if w == 0 || self.header_word.q.val().get_bit(w) {
                    self.staged.d.next = self.prepared.q.val() >> self.word_of_header[w].val();
                }
            }
            if self.in_payload.q.val() {
                self.staged.d.next = self.payload.word.val();
            }
            self.staged_valid.d.next = self.header_now.val().any()
                || (self.in_payload.q.val() && self.payload.valid.val());
            self.staged_first.d.next = self.begins.val();
            self.staged_crc.d.next = self.crc_word.q.val();
            self.staged_output.d.next = self.prepared_output.q.val();

            self.out_valid.d.next = self.staged_valid.q.val() || self.staged_crc.q.val().any();
            self.out_last.d.next = self.staged_crc.q.val().get_bit(self.last_crc_word.val());
            self.out_output.d.next = self.staged_output.q.val();
            self.out_word.d.next = self.staged.q.val();
            for w in 0..self.word_of_crc.len() {
                if self.staged_crc.q.val().get_bit(w) {
                    self.out_word.d.next = !self.remainder.q.val() >> self.word_of_crc[w].val();
                }
            }
            if self.staged_valid.q.val() {
                self.remainder.d.next = self.crc.result.val();
            }
            if self.staged_crc.q.val().get_bit(self.last_crc_word.val()) {
                self.remainder.d.next = self.seed.val();
            }
        }
        self.packets.valid.next = self.out_valid.q.val();
        self.packets.word.next = self.out_word.q.val();
        self.packets.last.next = self.out_last.q.val();
        self.packets.tag.next = self.out_output.q.val();
        self.is_idle.next = self.is_between.val()
            && !self.preparing.q.val().any()
            && !self.is_prepared.q.val()
            && !self.staged_valid.q.val()
            && !self.staged_crc.q.val().any()
            && !self.out_valid.q.val();

        if self.rst.val() {
            self.preparing.d.next = 0.into();
            self.is_prepared.d.next = false;
            self.header_word.d.next = 0.into();
            self.in_payload.d.next = false;
            self.crc_word.d.next = 0.into();
            self.staged_valid.d.next = false;
            self.staged_crc.d.next = 0.into();
            self.out_valid.d.next = false;
            self.remainder.d.next = self.seed.val();
        }
    }
}
