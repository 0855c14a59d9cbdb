//! Admits packets to a link against credit, and keeps them until the far end has them.
//!
//! A packet starts only if the far buffer has room for the longest, so it never stops half sent.
//! A packet that arrives marked is erased and its credit taken back, so it is never replayed.
//!
//! Ports: it takes every valid word, and has room for those that follow a fall of `ready`. Its tag is
//! the virtual channel, which goes into the header.
//! `blocked` has a bit for each virtual channel on which no packet may start; it is absent
//! with one channel, where `ready` says so. `must_resume` asks the sender for a `RESUME` at
//! `acknowledged`, and it answers with `rewind`.
//! Timing: a word can leave 3 cycles after it was admitted. `ready` and `blocked` come from registers.
//! Reset: `forget` drops all packets and credit, and the rest of one that is arriving.

use linkloom_verilog::dialect::*;

use super::format::{LinkShape, MESSAGE_BITS, Status};
use crate::packet::Header;
use crate::primitives::{GoodWords, PacketStore, Release, index_bits};
use crate::stream::WordsIn;

/// It counts as full this many bits of address early, for the words that are on their way.
const MARGIN_BITS: usize = 3;

/// With classes, no packet starts behind two to this power of words. They cover the switch's delay.
const BACKLOG_BITS: usize = 4;

#[derive(LogicBlock, Default)]
pub struct Replay {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub forget: Signal<In, Bit>,
    pub running: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub packets: WordsIn,
    pub blocked: Wire<Out>,
    pub got_status: Signal<In, Bit>,
    pub message: Wire<In>,
    pub has_word: Signal<Out, Bit>,
    /// `has_word` is high now or will be in the next cycle.
    pub has_word_soon: Signal<Out, Bit>,
    pub word: Wire<Out>,
    pub last: Signal<Out, Bit>,
    pub take: Signal<In, Bit>,
    pub must_resume: Signal<Out, Bit>,
    pub acknowledged: Wire<Out>,
    pub rewind: Signal<In, Bit>,
    /// The far end has complained, or has been silent for too long.
    pub replays: Signal<Out, Bit>,
    /// A word came in.
    pub admitted: Wire<Out>,

    is_ready: DFF<Bit>,
    in_packet: DFF<Bit>,
    will_be_in_packet: Signal<Local, Bit>,
    in_valid: DFF<Bit>,
    in_word: Reg,
    in_last: DFF<Bit>,

    vc: Reg,
    is_query: DFF<Bit>,
    is_dropping: DFF<Bit>,
    writes: Signal<Local, Bit>,
    is_marked: Signal<Local, Bit>,

    store: PacketStore,
    wrote_exposed: DFF<Bit>,
    sent: Vec<GoodWords>,
    limit: Vec<Reg>,
    has_credit: Reg,
    credit: Wire<Local>,
    is_full: DFF<Bit>,
    is_backed_up: Reg,
    position: Reg,
    complaint: DFF<Bit>,
    is_waiting: DFF<Bit>,
    ticks: Reg,
    is_replaying: DFF<Bit>,
    resume_due: DFF<Bit>,

    header: Header,
    status: Status,
    data: Field,
    mark: Field,
    limit_in_total: Field,
    has_channels: Flag,
    sign: Int,
    above_margin: Field,
    above_backlog: Field,
    timeout: Const,
    without_vc: Const,
}

impl Replay {
    pub fn new(shape: LinkShape) -> Self {
        let (packet, bits, vcs) = (shape.packet, shape.position_bits(), shape.packet.vcs);
        let timeout_bits: usize = index_bits(shape.timeout_ticks() + 1);
        Self {
            about: About::new(
                "replay",
                "Admits packets to a link against credit, and keeps them until the far end has them.",
            ),
            packets: WordsIn::new(packet.mark().end(), index_bits(vcs)),
            blocked: Wire::new(if vcs > 1 { vcs } else { 0 }),
            message: Wire::new(MESSAGE_BITS),
            word: Wire::new(packet.width()),
            acknowledged: Wire::new(bits),
            admitted: Wire::new(shape.is_managed.into()),
            in_word: Reg::new(packet.mark().end()),
            vc: Reg::new(index_bits(vcs)),
            without_vc: packet.without_vc(),
            store: PacketStore::new(
                shape.replay_words(),
                packet.width(),
                Release::CutThroughAndRewind,
            ),
            sent: (0..vcs)
                .map(|_| GoodWords::new(shape.total_bits()))
                .collect(),
            limit: Reg::many(vcs, shape.status().limit.width()),
            has_credit: Reg::new(vcs),
            credit: Wire::new(vcs),
            position: Reg::new(bits),
            ticks: Reg::new(timeout_bits),
            header: packet.header(),
            status: shape.status(),
            data: packet.data(),
            mark: packet.mark(),
            limit_in_total: shape.limit_in_total(),
            has_channels: Flag::new(vcs > 1),
            sign: Int(shape.status().limit.width() - 1),
            above_margin: Field::new(MARGIN_BITS, bits - MARGIN_BITS),
            is_backed_up: Reg::new(shape.has_classes.into()),
            above_backlog: Field::new(BACKLOG_BITS, bits - BACKLOG_BITS),
            timeout: Const::new(timeout_bits, shape.timeout_ticks()),
            ..Self::default()
        }
    }
}

impl Logic for Replay {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_ready,
            in_packet,
            in_valid,
            in_word,
            in_last,
            vc,
            is_query,
            is_dropping
        );
        self.in_valid.d.next = self.packets.valid.val();
        self.in_word.d.next = self.packets.word.val();
        self.in_last.d.next = self.packets.last.val();

        self.will_be_in_packet.next = self.in_packet.q.val();
        if self.in_valid.q.val() {
            self.will_be_in_packet.next = !self.in_last.q.val();
        }
        self.in_packet.d.next = self.will_be_in_packet.val();
        self.is_ready.d.next = !self.is_full.q.val()
            && (self.will_be_in_packet.val()
                || ((self.has_channels.val() || self.has_credit.q.val().any())
                    && !self.is_backed_up.q.val().any()));
        self.packets.ready.next = self.is_ready.q.val();
        self.blocked.next = !self.has_credit.q.val();

        self.vc.d.next = self.packets.tag.val();
        if !self.in_packet.q.val() {
            self.is_query.d.next =
                (self.in_word.q.val() >> self.header.is_query.val()).any() && !self.running.val();
        }

        self.is_dropping.d.next = self.forget.val()
            || (self.is_dropping.q.val() && (self.in_packet.q.val() || self.in_valid.q.val()));
        self.writes.next = self.in_valid.q.val() && !self.is_dropping.q.val();
        self.is_marked.next = self.in_last.q.val()
            && ((self.in_word.q.val() >> self.mark.val()).any() || self.is_query.q.val());

        clock!(self, clock, store);
        self.store.rst.next = self.forget.val();
        self.store.in_valid.next = self.writes.val();
        self.store.in_data.next = self.in_word.q.val() >> self.data.val();
        if self.has_channels.val() && !self.in_packet.q.val() {
            self.store.in_data.next = ((self.in_word.q.val() >> self.data.val())
                & self.without_vc.val())
                | (self.vc.q.val() << self.header.vc.val());
        }
        self.store.in_last.next = self.in_last.q.val();
        self.store.in_marked.next = self.is_marked.val();
        self.store.out_ready.next = self.take.val();
        self.store.rewind.next = self.rewind.val().into();
        self.store.rewind_to.next = self.position.q.val();
        self.has_word.next = self.store.out_valid.val();
        dff_setup!(self, clock, wrote_exposed);
        self.wrote_exposed.d.next = self.writes.val()
            && !self.in_packet.q.val()
            && self.store.exposed.val()
            && !self.rewind.val();
        self.has_word_soon.next = self.store.out_valid.val() || self.wrote_exposed.q.val();
        self.word.next = self.store.out_data.val();
        self.last.next = self.store.out_last.val();

        dff_setup!(
            self,
            clock,
            has_credit,
            is_full,
            position,
            complaint,
            is_waiting,
            ticks,
            is_replaying,
            resume_due
        );
        for v in 0..self.sent.len() {
            clock!(self, clock, sent[v]);
            dff_setup!(self, clock, limit[v]);
            self.sent[v].restart.next = self.forget.val();
            self.sent[v].step.next = self.writes.val() && self.vc.q.val() == v;
            self.sent[v].is_last.next = self.in_last.q.val();
            self.sent[v].is_marked.next = self.is_marked.val();
            if self.got_status.val() && self.message.val() >> self.status.vc.val() == v {
                self.limit[v].d.next = self.message.val() >> self.status.limit.val();
            }
            if self.forget.val() {
                self.limit[v].d.next = 0.into();
            }
            self.credit.next = self.credit.val().replace_bit(
                v,
                ((self.sent[v].running.val() >> self.limit_in_total.val()) - self.limit[v].q.val())
                    .get_bit(self.sign.val()),
            );
        }
        self.has_credit.d.next = self.credit.val();
        dff_setup!(self, clock, is_backed_up);
        self.is_backed_up.d.next = (self.running.val()
            && ((self.store.write_pointer.val() - self.store.read_pointer.val())
                >> self.above_backlog.val())
            .any())
        .into();
        if self.is_dropping.q.val() {
            self.has_credit.d.next = 0.into();
        }
        self.is_full.d.next = ((self.store.write_pointer.val() - self.position.q.val())
            >> self.above_margin.val())
        .all();

        if self.got_status.val() {
            self.position.d.next = self.message.val() >> self.status.position.val();
            self.complaint.d.next = (self.message.val() >> self.status.complaint.val()).any();
        }
        self.is_waiting.d.next = self.position.q.val() != self.store.start_pointer.val()
            && !(self.got_status.val()
                && self.position.q.val() != self.message.val() >> self.status.position.val());
        if !self.is_waiting.q.val() || self.resume_due.q.val() {
            self.ticks.d.next = 0.into();
        } else if self.tick.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        self.is_replaying.d.next = (self.got_status.val()
            && (self.message.val() >> self.status.complaint.val()).any() != self.complaint.q.val())
            || (self.tick.val() && self.ticks.q.val() & self.timeout.val() == self.timeout.val());
        self.resume_due.d.next = !self.running.val()
            || self.is_replaying.q.val()
            || (self.writes.val() && self.is_marked.val() && self.store.exposed.val())
            || (self.resume_due.q.val() && !self.rewind.val());
        if self.forget.val() {
            self.position.d.next = 0.into();
        }
        if self.rst.val() {
            self.in_packet.d.next = false;
        }
        self.admitted.next = self.in_valid.q.val().into();
        self.must_resume.next = self.resume_due.q.val();
        self.acknowledged.next = self.position.q.val();
        self.replays.next = self.is_replaying.q.val() && self.running.val();
    }
}
