//! The carrier that is a cluster node's endpoint: frames a few bytes wide, to and from node numbers.
//!
//! Link `n` leads to node `n`. A frame's first word holds only that number, and is not sent. Frames
//! must fit one packet, so that those of different senders never interleave.
//!
//! Timing: a received word is out 1 cycle after its last piece.
//! Reset: abandons both frames.

use linkloom_verilog::dialect::*;

use super::frame::LEAD_BITS;
use super::packet::WORD_BITS;
use super::select::Select;
use super::shape::Shape;
use super::wiring::{ReceivedOut, SentIn};
use crate::primitives::index_bits;
use crate::takeover::{AxisSource, FramesIn, StreamShape};

#[derive(LogicBlock, Default)]
pub struct ClusterCarrier {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node_id: Wire<In>,
    pub enabled: Wire<Out>,
    pub destination: Wire<In>,
    pub lead: Wire<Out>,
    pub sent: SentIn,
    pub leaving: AxisSource,
    pub arriving: FramesIn,
    pub received: ReceivedOut,
    pub is_from_peer: Signal<Out, Bit>,
    pub sender: Wire<Out>,

    is_host: DFF<Bit>,
    is_sending: DFF<Bit>,
    addressee: Reg,
    piece_out: Reg,
    pieces: Select,
    is_receiving: DFF<Bit>,
    source: Reg,
    piece_in: Reg,
    word: Reg,
    has_word: DFF<Bit>,
    is_last: DFF<Bit>,
    is_damaged: DFF<Bit>,

    piece: Vec<Field>,
    later_pieces: Field,
    last_piece: Int,
    link: Field,
    node: Field,
    last_host: Int,
    all_links: Const,
    all_bytes: Const,
}

impl ClusterCarrier {
    pub fn new(shape: &Shape, stream: StreamShape) -> Self {
        let width: usize = 8 * stream.bytes;
        let count: usize = WORD_BITS / width;
        Self {
            about: About::new(
                "cluster_carrier",
                "Carries remote memory's frames on an endpoint.",
            ),
            node_id: Wire::new(shape.node_bits()),
            enabled: Wire::new(shape.peers),
            destination: Wire::new(shape.link_bits()),
            lead: Wire::new(LEAD_BITS),
            leaving: AxisSource::new(stream),
            arriving: FramesIn::new(stream),
            received: ReceivedOut::new(),
            sender: Wire::new(shape.link_bits()),
            addressee: Reg::new(shape.link_bits()),
            piece_out: Reg::new(index_bits(count)),
            pieces: Select::new(count, width),
            source: Reg::new(shape.node_bits()),
            piece_in: Reg::new(index_bits(count)),
            word: Reg::new(WORD_BITS),
            piece: (0..count)
                .map(|piece| Field::new(piece * width, width))
                .collect(),
            later_pieces: Field::new(width, WORD_BITS - width),
            last_piece: Int(count - 1),
            link: Field::new(0, shape.link_bits()),
            node: Field::new(0, shape.node_bits()),
            last_host: Int(shape.peers - 1),
            all_bytes: Word::ones(stream.bytes).into(),
            all_links: Word::ones(shape.peers).into(),
            ..Self::default()
        }
    }
}

impl Logic for ClusterCarrier {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_host,
            is_sending,
            addressee,
            piece_out,
            is_receiving,
            source
        );
        dff_setup!(self, clock, piece_in, word, has_word, is_last, is_damaged);
        self.is_host.d.next = self.node_id.val() <= self.last_host.val();
        self.enabled.next = 0.into();
        if self.is_host.q.val() {
            self.enabled.next = self.all_links.val();
        }
        self.lead.next = self.destination.val();

        self.pieces.index.next = self.piece_out.q.val();
        for p in 0..self.piece.len() {
            self.pieces.choice[p].next = self.sent.word.val() >> self.piece[p].val();
        }
        self.leaving.tvalid.next = self.is_sending.q.val();
        self.leaving.tdata.next = self.pieces.chosen.val();
        self.leaving.tlast.next = self.sent.last.val() && self.piece_out.q.val().all();
        self.leaving.tkeep.next = self.all_bytes.val();
        self.arriving.tready.next = true;
        self.leaving.tdest.next = self.addressee.q.val();
        self.sent.ready.next =
            !self.is_sending.q.val() || (self.leaving.tready.val() && self.piece_out.q.val().all());
        if !self.is_sending.q.val() {
            self.is_sending.d.next = self.sent.valid.val();
            self.addressee.d.next = self.sent.word.val() >> self.link.val();
        } else if self.leaving.tready.val() {
            self.piece_out.d.next = self.piece_out.q.val() + 1;
            self.is_sending.d.next = !self.leaving.tlast.val();
        }

        // A frame's first piece also stands for the word that was not sent.
        self.has_word.d.next = self.arriving.tvalid.val()
            && (!self.is_receiving.q.val()
                || self.piece_in.q.val().all()
                || self.arriving.tlast.val());
        self.is_last.d.next = self.arriving.tlast.val();
        self.is_damaged.d.next = self.arriving.tlast.val()
            && (self.arriving.tuser.val() || !self.piece_in.q.val().all());
        if self.arriving.tvalid.val() {
            self.word.d.next = (self.word.q.val() >> self.later_pieces.val())
                | (self.arriving.tdata.val() << self.piece[self.last_piece.val()].val());
            self.source.d.next = self.arriving.tid.val() >> self.node.val();
            self.is_receiving.d.next = !self.arriving.tlast.val();
            self.piece_in.d.next = self.piece_in.q.val() + 1;
            if self.arriving.tlast.val() {
                self.piece_in.d.next = 0.into();
            }
        }
        if self.rst.val() {
            self.is_sending.d.next = false;
            self.piece_out.d.next = 0.into();
            self.is_receiving.d.next = false;
            self.piece_in.d.next = 0.into();
        }
        self.received.valid.next = self.has_word.q.val();
        self.received.word.next = self.word.q.val();
        self.received.last.next = self.is_last.q.val();
        self.received.damaged.next = self.is_damaged.q.val();
        self.is_from_peer.next = self.source.q.val() <= self.last_host.val();
        self.sender.next = self.source.q.val() >> self.link.val();
    }
}
