//! Takes the host's packets to their links' rings, without ever holding one up.
//!
//! The host gets a credit only while every link could take the packet, so nothing waits here. The
//! adapter's own aborts and flushes use the gaps between the host's packets.
//!
//! Timing: in the cycle after a header, `hint` names its link. A word is admitted after 2 cycles,
//! and written after 3. Registers are named for their stage.
//! Reset: the host has no credits.

use linkloom_verilog::dialect::*;

use super::credits::Granter;
use super::link::View;
use super::packet::{
    CHANNELS, Command, EXTENSION_BITS, Header, Splitter, TAG_BITS, WORD_BITS, all_but, code, error,
};
use super::select::Select;
use super::shape::{HOST_CREDITS, Shape};
use super::tables::Windows;
use super::tags::Tags;
use super::ticket::{Reply, Ticket, Ticketer};
use super::wiring::{AdmissionOut, ClaimIn, IssueOut, PacketsIn, StoreOut, TableIn};
use crate::primitives::RoundRobin;

/// From a header on the port to the cycle before `has_room` allows for it.
const CREDIT_DELAY: usize = 5;

#[derive(LogicBlock, Default)]
pub struct Ingress {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    /// The host resets with the adapter's own reset, which comes a cycle before `rst`.
    pub clears_credits: Signal<In, Bit>,
    pub clears_tables: Signal<In, Bit>,
    pub table: TableIn,
    pub host: PacketsIn,
    pub has_room: Wire<In>,
    pub views: Vec<Wire<In>>,
    pub accepting: Wire<In>,
    pub flush_due: Wire<In>,
    pub claim: ClaimIn,
    pub abort_taken: Signal<Out, Bit>,
    pub has_free_tag: Signal<Out, Bit>,
    pub free_tag: Wire<Out>,
    pub has_hint: Signal<Out, Bit>,
    pub hint: Wire<Out>,
    pub admission: AdmissionOut,
    pub issue: IssueOut,
    pub store: StoreOut,
    pub store_last: Signal<Out, Bit>,
    pub unmapped: Signal<Out, Bit>,
    pub host_error: Signal<Out, Bit>,

    command: Command,
    splitter: Splitter,
    is_header: Signal<Local, Bit>,
    spent: Wire<Local>,
    extension: Reg,
    windows: Windows,
    tags: Tags,
    granters: Vec<Granter>,
    spent_earlier: Vec<Reg>,
    is_wrong: DFF<Bit>,

    word1: Reg,
    valid1: DFF<Bit>,
    data1: DFF<Bit>,
    last1: DFF<Bit>,
    posted1: DFF<Bit>,
    request1: DFF<Bit>,
    flush1: DFF<Bit>,
    response1: DFF<Bit>,
    addressed1: DFF<Bit>,
    flush_turn: RoundRobin,
    flush_link: Reg,
    has_flush: DFF<Bit>,
    is_gap: Signal<Local, Bit>,

    word2: Reg,
    link2: Reg,
    valid2: DFF<Bit>,
    last2: DFF<Bit>,
    posted2: DFF<Bit>,
    request2: DFF<Bit>,
    issued2: DFF<Bit>,
    host_flush2: DFF<Bit>,
    response2: DFF<Bit>,
    addressed2: DFF<Bit>,
    unmapped2: DFF<Bit>,
    abort2: DFF<Bit>,
    flush2: DFF<Bit>,
    ticketer: Ticketer,
    abort: Reply,
    view: Select,

    word3: Reg,
    address3: Reg,
    valid3: DFF<Bit>,
    last3: DFF<Bit>,

    header: Header,
    ticket: Ticket,
    fields: View,
    link_in_address: Field,
    channel: Vec<Field>,
    last_delay: Int,
    kept_in_response: Const,
    flush_request: Const,
    target_abort: Const,
}

impl Ingress {
    pub fn new(shape: &Shape) -> Self {
        let (header, fields) = (Header::default(), View::new(shape));
        let replaced: [Field; 4] = [header.unit, header.tag, header.bridge, Field::new(30, 34)];
        Self {
            about: About::new("ingress", "Takes the host's packets to their links' rings."),
            table: TableIn::new(),
            has_room: Wire::new(CHANNELS),
            views: wires(shape.peers, fields.width()),
            accepting: Wire::new(shape.peers),
            flush_due: Wire::new(shape.peers),
            claim: ClaimIn::new(shape),
            free_tag: Wire::new(TAG_BITS),
            hint: Wire::new(shape.link_bits()),
            admission: AdmissionOut::new(shape),
            issue: IssueOut::new(shape),
            store: StoreOut::new(shape),
            command: Command::new(),
            splitter: Splitter::new(),
            spent: Wire::new(CHANNELS),
            extension: Reg::new(EXTENSION_BITS),
            windows: Windows::new(shape),
            tags: Tags::new(shape),
            granters: (0..CHANNELS).map(|_| Granter::new(HOST_CREDITS)).collect(),
            spent_earlier: Reg::many(CREDIT_DELAY, CHANNELS),
            word1: Reg::new(WORD_BITS),
            flush_turn: RoundRobin::new(shape.peers),
            flush_link: Reg::new(shape.link_bits()),
            word2: Reg::new(WORD_BITS),
            link2: Reg::new(shape.link_bits()),
            ticketer: Ticketer::new(),
            abort: Reply::new(),
            view: Select::new(shape.peers, shape.position_bits()),
            word3: Reg::new(WORD_BITS),
            address3: Reg::new(shape.address_bits()),
            fields,
            link_in_address: shape.link_in_address(),
            channel: (0..CHANNELS).map(|bit| Field::new(bit, 1)).collect(),
            last_delay: Int(CREDIT_DELAY - 1),
            kept_in_response: all_but(&replaced),
            flush_request: Const::new(6, code::FLUSH),
            target_abort: Const::new(2, error::TARGET_ABORT),
            ..Self::default()
        }
    }
}

impl Logic for Ingress {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, splitter, windows, tags, extension, is_wrong);
        clock!(
            self, clock, word1, valid1, data1, last1, posted1, request1, flush1, response1
        );
        clock!(self, clock, addressed1, flush_link, has_flush);
        clock!(
            self,
            clock,
            word2,
            link2,
            valid2,
            last2,
            posted2,
            request2,
            issued2,
            host_flush2
        );
        clock!(
            self, clock, response2, addressed2, unmapped2, abort2, flush2
        );
        clock!(self, clock, word3, address3, valid3, last3);

        self.command.code.next = self.host.data.val() >> self.header.command.val();
        self.splitter.restart.next = self.rst.val();
        self.splitter.step.next = self.host.valid.val() || !self.splitter.is_first.val();
        self.splitter.has_data.next = self.command.has_data.val();
        self.splitter.word_count.next = self.host.data.val() >> self.header.word_count.val();
        self.is_header.next = self.host.valid.val() && self.splitter.is_first.val();
        self.extension.d.next = 0.into();
        if self.is_header.val() && self.command.is_extension.val() {
            self.extension.d.next = self.host.data.val() >> self.header.extension.val();
        }
        self.windows.rst.next = self.clears_tables.val();
        TableIn::link(&mut self.table, &mut self.windows.table);
        self.windows.extension.next = self.extension.q.val();
        self.windows.page.next = self.host.data.val() >> self.header.page.val();
        self.tags.wipes.next = self.rst.val();
        ClaimIn::link(&mut self.claim, &mut self.tags.claim);
        self.tags.tag.next = self.host.data.val() >> self.header.tag.val();
        self.has_free_tag.next = self.tags.has_free_tag.val();
        self.free_tag.next = self.tags.free_tag.val();

        self.word1.d.next = self.host.data.val();
        self.valid1.d.next = self.splitter.step.val();
        self.data1.d.next = !self.splitter.is_first.val();
        self.last1.d.next = self.splitter.is_last.val();
        self.posted1.d.next = self.is_header.val() && self.command.is_posted_write.val();
        self.request1.d.next = self.is_header.val() && self.command.is_request.val();
        self.flush1.d.next = self.is_header.val() && self.command.is_flush.val();
        self.response1.d.next = self.is_header.val() && self.command.is_response.val();
        self.addressed1.d.next = self.posted1.d.val() || self.request1.d.val();
        self.spent.next = ((self.posted1.d.val()
            || (self.is_header.val() && self.command.is_absorbed.val()))
            << self.channel[0].val())
            | ((self.request1.d.val() || self.flush1.d.val()) << self.channel[1].val())
            | (self.response1.d.val() << self.channel[2].val());
        for d in 0..self.spent_earlier.len() {
            clock!(self, clock, spent_earlier[d]);
            self.spent_earlier[d].d.next = self.spent.val();
            if d > 0 {
                self.spent_earlier[d].d.next = self.spent_earlier[d - 1].q.val();
            }
        }
        self.is_wrong.d.next = (!self.splitter.is_first.val() && !self.host.valid.val())
            || (self.response1.q.val() && !self.tags.is_lent.val());
        for c in 0..self.granters.len() {
            clock!(self, clock, granters[c]);
            self.granters[c].rst.next = self.rst.val() || self.clears_credits.val();
            self.granters[c].freed.next =
                self.spent_earlier[self.last_delay.val()].q.val().get_bit(c);
            // With no new credits, a gap must come.
            self.granters[c].may_grant.next = self.has_room.val().get_bit(c)
                && !self.claim.aborts.val()
                && !self.has_flush.q.val();
            self.host.credit.next = self
                .host
                .credit
                .val()
                .replace_bit(c, self.granters[c].credit.val());
            if self.granters[c].overdrawn.val() {
                self.is_wrong.d.next = true;
            }
        }
        self.host_error.next = self.is_wrong.q.val();

        self.tags.returns.next = self.response1.q.val() && self.tags.is_lent.val();
        self.has_hint.next =
            (self.addressed1.q.val() && self.windows.is_mapped.val()) || self.tags.returns.val();
        self.hint.next = self.tags.link.val();
        if self.addressed1.q.val() {
            self.hint.next = self.windows.link.val();
        }
        self.is_gap.next = !self.valid1.q.val() && !self.abort2.q.val() && !self.flush2.q.val();
        self.abort2.d.next = self.is_gap.val() && self.claim.aborts.val();
        self.flush2.d.next =
            self.is_gap.val() && !self.claim.aborts.val() && self.has_flush.q.val();
        self.flush_turn.request.next = self.flush_due.val();
        self.flush_turn.current.next = 0.into();
        self.flush_link.d.next = self.flush_turn.successor.val();
        self.has_flush.d.next = self.flush_due.val().any() && !self.flush2.q.val();

        self.word2.d.next = self.word1.q.val();
        self.link2.d.next = self.hint.val();
        if self.data1.q.val() {
            self.link2.d.next = self.link2.q.val();
        } else if !self.valid1.q.val() {
            self.link2.d.next = self.flush_link.q.val();
            if self.claim.aborts.val() {
                self.link2.d.next = self.claim.link.val();
            }
        }
        self.valid2.d.next = self.has_hint.val()
            || (self.data1.q.val() && self.valid2.q.val())
            || self.abort2.d.val()
            || self.flush2.d.val();
        self.last2.d.next = self.last1.q.val() || !self.valid1.q.val();
        self.posted2.d.next = self.posted1.q.val() && self.windows.is_mapped.val();
        self.unmapped2.d.next = self.posted1.q.val() && !self.windows.is_mapped.val();
        self.request2.d.next = self.request1.q.val() && self.windows.is_mapped.val();
        self.issued2.d.next = self.request1.q.val() || self.flush1.q.val();
        self.host_flush2.d.next = self.flush1.q.val();
        self.response2.d.next = self.tags.returns.val();
        self.addressed2.d.next = self.addressed1.q.val();

        self.admission.valid.next = self.valid2.q.val();
        self.admission.last.next = self.last2.q.val();
        self.admission.posted.next = self.posted2.q.val();
        self.admission.request.next = self.request2.q.val();
        self.admission.response.next = self.response2.q.val();
        self.admission.flush.next = self.flush2.q.val();
        self.admission.link.next = self.link2.q.val();
        self.abort_taken.next = self.abort2.q.val();
        self.unmapped.next = self.unmapped2.q.val();
        self.ticketer.request.next = self.word2.q.val();
        self.issue.valid.next = self.issued2.q.val();
        self.issue.is_flush.next = self.host_flush2.q.val();
        self.issue.is_mapped.next = self.request2.q.val();
        self.issue.is_sent.next = self.accepting.val().get_bit(self.link2.q.val());
        self.issue.link.next = self.link2.q.val();
        self.issue.ticket.next = self.ticketer.ticket.val();

        self.windows.late_page.next = self.word2.q.val() >> self.header.page.val();
        self.abort.ticket.next = self.claim.ticket.val();
        self.abort.error.next = self.target_abort.val();
        self.abort.answers_flush.next = self.claim.is_flush.val();
        self.word3.d.next = self.word2.q.val();
        if self.addressed2.q.val() {
            self.word3.d.next = (self.word2.q.val() >> self.header.below_page.val())
                | (self.windows.remote_page.val() << self.header.page.val());
        }
        if self.response2.q.val() {
            self.word3.d.next = (self.word2.q.val() & self.kept_in_response.val())
                | ((self.tags.owner.val() >> self.ticket.unit.val()) << self.header.unit.val())
                | (true << self.header.bridge.val())
                | ((self.tags.owner.val() >> self.ticket.tag.val()) << self.header.tag.val())
                | (self.tags.is_flush.val() << self.header.answers_flush.val());
        }
        if self.abort2.q.val() {
            self.word3.d.next = self.abort.response.val();
        }
        if self.flush2.q.val() {
            self.word3.d.next = self.flush_request.val();
        }
        self.view.index.next = self.link2.q.val();
        for p in 0..self.views.len() {
            self.view.choice[p].next = self.views[p].val() >> self.fields.written.val();
        }
        self.address3.d.next =
            self.view.chosen.val() | (self.link2.q.val() << self.link_in_address.val());
        self.valid3.d.next = self.valid2.q.val();
        self.last3.d.next = self.last2.q.val();
        self.store_last.next = self.last3.q.val();
        self.store.write.next = self.valid3.q.val();
        self.store.address.next = self.address3.q.val();
        self.store.word.next = self.word3.q.val();
    }
}
