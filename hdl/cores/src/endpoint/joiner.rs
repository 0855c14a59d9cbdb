//! Joins packets into frames, and finds what the network has lost.
//!
//! An unordered packet is a whole frame, and is simply delivered.
//! The others are never duplicated or reordered, so any surprise in a source's sequence is a loss.
//! An open frame from that source then ends with a marked word, and what remains of a frame whose
//! start was lost is skipped. If the loss is a flow's last packet, nothing follows to show it: so,
//! between packets, this sweeps the sources and has a query sent to any whose open frame has gone quiet.
//!
//! Ports: `lost` is high for a cycle at each break, and `dropped` for each packet that is for
//! another node. `errand` is a node to query or to answer; one that finds no room is asked again.
//! Timing: a packet's payload starts 3 cycles after its header. `m_axis` is registers.
//! Reset: drops everything, and `hush` the word on offer.
//! `wipe` clears one source's entry, and must visit them all.

use linkloom_verilog::dialect::*;

use super::FramesOut;
use crate::lane::pair::side_by_side;
use crate::packet::{Header, PacketShape};
use crate::primitives::Table;
use crate::stream::WordsIn;

/// A sweep takes two to this power of cycles, or 64 for each source if that is longer.
const SWEEP_BITS: usize = 13;

#[derive(LogicBlock, Default)]
pub struct Joiner {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub hush: Signal<In, Bit>,
    pub node: Wire<In>,
    pub wipe: Signal<In, Bit>,
    pub wipe_address: Wire<In>,
    pub packets: WordsIn,
    pub m_axis: FramesOut,
    pub has_errand: Signal<Out, Bit>,
    pub errand: Wire<Out>,
    pub errand_is_query: Signal<Out, Bit>,
    pub errand_taken: Signal<In, Bit>,
    pub lost: Signal<Out, Bit>,
    pub dropped: Signal<Out, Bit>,

    /// For each source: the sequence number expected, whether a frame is open and its epoch, and whether a sweep
    /// has passed since its last packet.
    flows: Table,
    looking: DFF<Bit>,
    comparing: DFF<Bit>,
    deciding: DFF<Bit>,
    aborting: DFF<Bit>,
    in_payload: DFF<Bit>,
    /// One-hot: the header word that comes next.
    header_word: Reg,
    header_words: Vec<Reg>,
    fields: Wire<Local>,
    source: Reg,
    has_payload: DFF<Bit>,
    is_sweep: DFF<Bit>,
    sweep: Reg,
    sweep_is_due: DFF<Bit>,
    starts_sweep: Signal<Local, Bit>,
    is_ours: DFF<Bit>,
    is_broken: DFF<Bit>,
    was_open: DFF<Bit>,
    was_quiet: DFF<Bit>,
    is_unordered: Signal<Local, Bit>,
    counts: Signal<Local, Bit>,
    aborts: Signal<Local, Bit>,
    delivers: Signal<Local, Bit>,
    is_delivering: DFF<Bit>,
    has_lost: DFF<Bit>,
    has_dropped: DFF<Bit>,
    errand_waits: DFF<Bit>,
    errand_node: Reg,
    errand_asks: DFF<Bit>,
    out_is_free: Signal<Local, Bit>,
    ends_frame: Signal<Local, Bit>,
    out_valid: DFF<Bit>,
    out_data: Reg,
    out_keep: Reg,
    out_last: DFF<Bit>,
    out_user: DFF<Bit>,
    out_id: Reg,

    header: Header,
    word_of_header: Vec<Field>,
    last_header_word: Int,
    expected: Field,
    open: Field,
    quiet: Field,
    epoch: Field,
    sweep_wait: Field,
    sweep_source: Field,
    all_bytes: Const,
    unordered_bit: Field,
}

impl Joiner {
    pub fn new(shape: PacketShape) -> Self {
        let (header, width, words) = (shape.header(), shape.width(), shape.header_words());
        let expected: Field = Field::new(0, header.sequence.width());
        let sweep_wait: Field = Field::new(0, SWEEP_BITS.saturating_sub(shape.node_bits).max(6));
        Self {
            about: About::new(
                "joiner",
                "Joins packets into frames, and finds what the network has lost.",
            ),
            node: Wire::new(shape.node_bits),
            wipe_address: Wire::new(shape.node_bits),
            packets: WordsIn::new(width, 0),
            m_axis: FramesOut::new(shape),
            errand: Wire::new(shape.node_bits),
            flows: Table::new(shape.node_bits, expected.width() + 3),
            header_word: Reg::starting_at(Word::new(words, 1)),
            header_words: Reg::many(words, width),
            fields: Wire::new(words * width),
            source: Reg::new(shape.node_bits),
            sweep: Reg::new(sweep_wait.width() + shape.node_bits),
            errand_node: Reg::new(shape.node_bits),
            out_data: Reg::new(width),
            out_keep: Reg::new(shape.bytes),
            out_id: Reg::new(shape.stream().node_bits),
            unordered_bit: shape.unordered_bit(),
            header,
            word_of_header: side_by_side(words, width),
            last_header_word: Int(words - 1),
            expected,
            open: expected.then(1),
            quiet: expected.then(1).then(1),
            epoch: Field::new(expected.end() + 2, 1),
            sweep_wait,
            sweep_source: sweep_wait.then(shape.node_bits),
            all_bytes: Word::ones(shape.bytes).into(),
            ..Self::default()
        }
    }
}

impl Logic for Joiner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            looking,
            comparing,
            deciding,
            aborting,
            in_payload,
            header_word,
            source,
            has_payload
        );
        dff_setup!(
            self,
            clock,
            is_sweep,
            sweep,
            is_ours,
            is_broken,
            was_open,
            was_quiet,
            is_delivering,
            has_lost,
            has_dropped
        );
        dff_setup!(
            self,
            clock,
            errand_waits,
            errand_node,
            errand_asks,
            out_valid,
            out_data,
            out_keep,
            out_last,
            out_user,
            out_id
        );
        self.fields.next = 0.into();
        for w in 0..self.header_words.len() {
            dff_setup!(self, clock, header_words[w]);
            if self.header_word.q.val().get_bit(w) {
                self.header_words[w].d.next = self.packets.word.val();
            }
            self.fields.next =
                self.fields.val() | (self.header_words[w].q.val() << self.word_of_header[w].val());
        }
        dff_setup!(self, clock, sweep_is_due);
        self.starts_sweep.next = self.header_word.q.val().get_bit(0) && self.sweep_is_due.q.val();
        self.sweep_is_due.d.next =
            (self.sweep.q.val() >> self.sweep_wait.val()).all() && !self.starts_sweep.val();
        if self.starts_sweep.val() || !(self.sweep.q.val() >> self.sweep_wait.val()).all() {
            self.sweep.d.next = self.sweep.q.val() + 1;
        }
        if self.header_word.q.val().any() {
            self.is_sweep.d.next = self.starts_sweep.val();
            self.has_payload.d.next = !self.starts_sweep.val() && !self.packets.last.val();
        }
        if self.packets.valid.val() || self.starts_sweep.val() {
            self.header_word.d.next = self.header_word.q.val() << 1;
        }
        if self.starts_sweep.val() {
            self.header_word.d.next = 0.into();
        }
        self.looking.d.next = self.starts_sweep.val()
            || (self.packets.valid.val()
                && self
                    .header_word
                    .q
                    .val()
                    .get_bit(self.last_header_word.val()));
        self.comparing.d.next = self.looking.q.val();
        self.deciding.d.next = self.comparing.q.val();

        clock!(self, clock, flows);
        self.flows.look.next = self.looking.q.val();
        self.flows.address.next = self.fields.val() >> self.header.source.val();
        if self.is_sweep.q.val() {
            self.flows.address.next = self.sweep.q.val() >> self.sweep_source.val();
        }
        if self.looking.q.val() {
            self.source.d.next = self.flows.address.val();
        }
        self.is_ours.d.next = !self.is_sweep.q.val()
            && self.fields.val() >> self.header.destination.val() == self.node.val();
        self.is_broken.d.next = self.fields.val() >> self.header.sequence.val()
            != self.flows.entry.val() >> self.expected.val()
            || ((self.flows.entry.val() >> self.open.val()).any()
                && self.fields.val() >> self.header.epoch.val()
                    != self.flows.entry.val() >> self.epoch.val());
        self.was_open.d.next = (self.flows.entry.val() >> self.open.val()).any();
        self.was_quiet.d.next = (self.flows.entry.val() >> self.quiet.val()).any();

        self.is_unordered.next =
            self.is_ours.q.val() && (self.fields.val() >> self.header.is_unordered.val()).any();
        self.counts.next = self.is_ours.q.val()
            && !(self.fields.val() >> self.header.is_unordered.val()).any()
            && !(self.fields.val() >> self.header.is_query.val()).any();
        self.aborts.next = self.counts.val()
            && self.was_open.q.val()
            && (self.is_broken.q.val()
                || (self.fields.val() >> self.header.opens_frame.val()).any());
        self.delivers.next = (self.counts.val() || self.is_unordered.val())
            && ((self.fields.val() >> self.header.opens_frame.val()).any()
                || (self.was_open.q.val() && !self.is_broken.q.val()));
        self.flows.write.next = self.wipe.val()
            || (self.deciding.q.val() && (self.counts.val() || self.is_sweep.q.val()));
        self.flows.write_address.next = self.source.q.val();
        if self.wipe.val() {
            self.flows.write_address.next = self.wipe_address.val();
            self.flows.write_entry.next = 0.into();
        } else if self.is_sweep.q.val() {
            self.flows.write_entry.next = self.flows.entry.val() | (true << self.quiet.val());
        } else if self.has_payload.q.val() {
            self.flows.write_entry.next = ((self.fields.val() >> self.header.sequence.val()) + 1)
                | ((self.fields.val() >> self.header.epoch.val()) << self.epoch.val())
                | ((self.delivers.val()
                    && !(self.fields.val() >> self.header.ends_frame.val()).any())
                    << self.open.val());
        } else {
            self.flows.write_entry.next = (self.fields.val() >> self.header.sequence.val())
                | ((self.fields.val() >> self.header.epoch.val()) << self.epoch.val())
                | ((self.was_open.q.val() && !self.aborts.val()) << self.open.val());
        }
        self.has_lost.d.next = self.deciding.q.val()
            && ((self.counts.val() && self.is_broken.q.val()) || self.aborts.val());
        self.has_dropped.d.next =
            self.deciding.q.val() && self.has_payload.q.val() && !self.is_ours.q.val();
        self.lost.next = self.has_lost.q.val();
        self.dropped.next = self.has_dropped.q.val();

        if !self.errand_waits.q.val() {
            self.errand_waits.d.next = self.deciding.q.val()
                && ((self.is_ours.q.val()
                    && (self.fields.val() >> self.header.is_query.val()).any())
                    || (self.is_sweep.q.val() && self.was_open.q.val() && self.was_quiet.q.val()));
            self.errand_node.d.next = self.source.q.val();
            self.errand_asks.d.next = self.is_sweep.q.val();
        } else if self.errand_taken.val() {
            self.errand_waits.d.next = false;
        }
        self.has_errand.next = self.errand_waits.q.val();
        self.errand.next = self.errand_node.q.val();
        self.errand_is_query.next = self.errand_asks.q.val();

        self.out_is_free.next = self.m_axis.tready.val() || !self.out_valid.q.val();
        self.packets.ready.next = (self.header_word.q.val().any() && !self.starts_sweep.val())
            || (self.in_payload.q.val() && self.out_is_free.val());
        if self.deciding.q.val() {
            self.is_delivering.d.next = self.delivers.val();
            self.aborting.d.next = self.aborts.val();
        } else if self.out_is_free.val() {
            self.aborting.d.next = false;
        }
        if (self.deciding.q.val() && !self.aborts.val())
            || (self.aborting.q.val() && self.out_is_free.val())
        {
            self.in_payload.d.next = self.has_payload.q.val();
            self.header_word.d.next = (!self.has_payload.q.val()).into();
        }
        if self.in_payload.q.val()
            && self.out_is_free.val()
            && self.packets.valid.val()
            && self.packets.last.val()
        {
            self.in_payload.d.next = false;
            self.header_word.d.next = 1.into();
        }
        self.ends_frame.next =
            self.packets.last.val() && (self.fields.val() >> self.header.ends_frame.val()).any();
        if self.out_is_free.val() {
            self.out_valid.d.next = self.aborting.q.val()
                || (self.in_payload.q.val()
                    && self.packets.valid.val()
                    && self.is_delivering.q.val());
            self.out_data.d.next = self.packets.word.val();
            self.out_last.d.next = self.aborting.q.val() || self.ends_frame.val();
            self.out_user.d.next = self.aborting.q.val();
            self.out_id.d.next = self.source.q.val()
                | ((self.fields.val() >> self.header.is_unordered.val())
                    << self.unordered_bit.val());
            if self.aborting.q.val() {
                self.out_keep.d.next = 0.into();
            } else if self.ends_frame.val() {
                self.out_keep.d.next = self.fields.val() >> self.header.keep.val();
            } else {
                self.out_keep.d.next = self.all_bytes.val();
            }
        }
        self.m_axis.tvalid.next = self.out_valid.q.val();
        self.m_axis.tdata.next = self.out_data.q.val();
        self.m_axis.tkeep.next = self.out_keep.q.val();
        self.m_axis.tlast.next = self.out_last.q.val();
        self.m_axis.tuser.next = self.out_user.q.val();
        self.m_axis.tid.next = self.out_id.q.val();

        if self.rst.val() {
            self.header_word.d.next = 1.into();
            self.looking.d.next = false;
            self.comparing.d.next = false;
            self.deciding.d.next = false;
            self.aborting.d.next = false;
            self.in_payload.d.next = false;
            self.errand_waits.d.next = false;
        }
        if self.rst.val() || self.hush.val() {
            self.out_valid.d.next = false;
        }
    }
}
