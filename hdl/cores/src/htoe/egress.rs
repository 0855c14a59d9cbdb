//! Holds the receiving buffers, and gives their packets to the host if it may have them.
//!
//! A request must lie within an export, and within one 64-byte line so that it cannot run past the
//! export's end. It reaches the host with UnitID 0 and, if non-posted, a borrowed tag.
//!
//! Ports: `claim` holds an abort until `abort_taken`. `closes` marks a response to the host's
//! request `closed`. `verdict_done` ends a `verdict`.
//! Timing: a header is out 6 cycles after its link offered it. A packet takes at least 4 cycles, and
//! those of one channel start at least 7 apart. Registers are named for the cycle after a start.
//! Reset: abandons a packet.

use linkloom_verilog::dialect::*;

use super::link::View;
use super::packet::{CHANNELS, Command, Header, TAG_BITS, WORD_BITS, all_but, code};
use super::picker::Picker;
use super::shape::Shape;
use super::tables::Exports;
use super::ticket::{IDENTITY_BITS, Reply, TICKET_BITS, Ticket, Ticketer};
use super::wiring::{ClaimOut, DeliveryOut, PacketsOut, StoreIn, TableIn, TakingOut, VerdictIn};
use crate::primitives::{Ram, RamStyle};

#[derive(LogicBlock, Default)]
pub struct Egress {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    /// The host may grant credits while `rst` is still high.
    pub clears_credits: Signal<In, Bit>,
    pub clears_tables: Signal<In, Bit>,
    pub table: TableIn,
    pub store: StoreIn,
    pub offers: Vec<Wire<In>>,
    pub views: Vec<Wire<In>>,
    pub verdict: VerdictIn,
    pub verdict_done: Signal<Out, Bit>,
    pub has_free_tag: Signal<In, Bit>,
    pub free_tag: Wire<In>,
    pub claim: ClaimOut,
    pub abort_taken: Signal<In, Bit>,
    pub taking: TakingOut,
    pub delivery: DeliveryOut,
    pub closes: Signal<Out, Bit>,
    pub closed: Wire<Out>,
    pub host: PacketsOut,
    pub refused: Signal<Out, Bit>,

    picker: Picker,
    buffers: Ram,
    /// One-hot: where the header is, from its address to the stage before the output.
    stage: Reg,
    is_reading: DFF<Bit>,
    is_long: DFF<Bit>,

    word3: Reg,
    command: Command,
    exports: Exports,
    reply: Reply,
    has_data: Signal<Local, Bit>,
    word_count: Wire<Local>,
    line_end: Wire<Local>,
    block_end: Wire<Local>,

    word4: Reg,
    has_data4: DFF<Bit>,
    is_flush4: DFF<Bit>,
    /// Each kind of request overruns in its own way.
    overruns_line4: DFF<Bit>,
    overruns_block4: DFF<Bit>,
    is_bad_atomic4: DFF<Bit>,
    /// A header on each channel.
    arrives4: Reg,
    left: Reg,
    ticketer: Ticketer,
    is_allowed: Signal<Local, Bit>,
    is_for_host: Signal<Local, Bit>,
    fills: DFF<Bit>,

    spends5: Reg,
    done5: Reg,
    link5: Reg,
    verdict5: DFF<Bit>,
    failed5: DFF<Bit>,
    is_refused: DFF<Bit>,
    claim_link: Reg,
    claim_ticket: Reg,
    claim_is_flush: DFF<Bit>,
    is_aborting: DFF<Bit>,
    out_valid: DFF<Bit>,
    next_word: Wire<Local>,
    out_word: Reg,
    out_last: DFF<Bit>,

    header: Header,
    ticket: Ticket,
    channel: Vec<Field>,
    ones: Const,
    but_unit: Const,
    but_tag: Const,
    but_marks: Const,
    but_command: Const,
    read_response: Const,
    zero: Const,
}

impl Egress {
    pub fn new(shape: &Shape) -> Self {
        let header: Header = Header::default();
        Self {
            about: About::new("egress", "Gives the peers' packets to the host."),
            table: TableIn::new(),
            store: StoreIn::new(shape),
            offers: wires(CHANNELS, shape.peers),
            views: wires(shape.peers, View::new(shape).width()),
            verdict: VerdictIn::new(),
            free_tag: Wire::new(TAG_BITS),
            claim: ClaimOut::new(shape),
            taking: TakingOut::new(shape),
            delivery: DeliveryOut::new(shape),
            closed: Wire::new(IDENTITY_BITS),
            picker: Picker::new(shape),
            buffers: Ram::new(1 << shape.address_bits(), WORD_BITS, RamStyle::Block),
            stage: Reg::new(4),
            word3: Reg::new(WORD_BITS),
            command: Command::new(),
            exports: Exports::new(shape),
            reply: Reply::new(),
            word_count: Wire::new(3),
            line_end: Wire::new(5),
            block_end: Wire::new(5),
            word4: Reg::new(WORD_BITS),
            arrives4: Reg::new(CHANNELS),
            left: Reg::new(4),
            ticketer: Ticketer::new(),
            spends5: Reg::new(CHANNELS),
            done5: Reg::new(CHANNELS),
            link5: Reg::new(shape.link_bits()),
            claim_link: Reg::new(shape.link_bits()),
            claim_ticket: Reg::new(TICKET_BITS),
            next_word: Wire::new(WORD_BITS),
            out_word: Reg::new(WORD_BITS),
            channel: (0..CHANNELS).map(|bit| Field::new(bit, 1)).collect(),
            ones: Word::ones(WORD_BITS).into(),
            but_unit: all_but(&[header.unit]),
            but_tag: all_but(&[header.tag]),
            but_marks: all_but(&[header.omits_data, header.answers_flush]),
            but_command: all_but(&[Field::new(0, 2)]),
            read_response: Const::new(6, code::READ_RESPONSE),
            zero: Const::new(5, 0),
            ..Self::default()
        }
    }
}

impl Logic for Egress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, stage, is_reading, is_long, word3, word4, has_data4, is_flush4
        );
        dff_setup!(
            self,
            clock,
            overruns_line4,
            overruns_block4,
            is_bad_atomic4,
            arrives4,
            left
        );
        dff_setup!(
            self, clock, fills, spends5, done5, link5, verdict5, failed5, is_refused
        );
        dff_setup!(
            self,
            clock,
            claim_link,
            claim_ticket,
            claim_is_flush,
            is_aborting
        );
        dff_setup!(self, clock, out_valid, out_word, out_last);
        clock!(self, clock, picker, buffers, exports);

        self.picker.rst.next = self.rst.val();
        self.picker.clears_credits.next = self.clears_credits.val();
        for c in 0..self.offers.len() {
            self.picker.offers[c].next = self.offers[c].val();
        }
        for p in 0..self.views.len() {
            self.picker.views[p].next = self.views[p].val();
        }
        self.picker.has_verdict.next = self.verdict.valid.val();
        self.picker.may_request.next = self.has_free_tag.val() && !self.is_aborting.q.val();
        self.picker.credit.next = self.host.credit.val();
        self.picker.spends.next = self.spends5.q.val();
        self.picker.done.next = self.done5.q.val();
        self.picker.is_free.next = !self.is_reading.q.val();
        TakingOut::link(&mut self.taking, &mut self.picker.taking);
        self.stage.d.next = (self.stage.q.val() << 1) | self.picker.starts.val();

        self.buffers.write.next = self.store.write.val();
        self.buffers.write_address.next = self.store.address.val();
        self.buffers.write_data.next = self.store.word.val();
        self.buffers.read.next = true.into();
        self.buffers.read_address.next = self.picker.address.val();
        self.word3.d.next = self.buffers.read_data.val();

        self.command.code.next = self.word3.q.val() >> self.header.command.val();
        self.has_data.next = self.command.has_data.val()
            || (self.picker.chosen.val().get_bit(2)
                && (self.word3.q.val() >> self.header.omits_data.val()).any());
        self.word_count.next = self.word3.q.val() >> self.header.word_count.val();
        self.word4.d.next = self.word3.q.val();
        self.reply.ticket.next = self.verdict.ticket.val();
        self.reply.error.next = self.verdict.error.val();
        self.reply.answers_flush.next = false;
        if self.picker.is_verdict.val() {
            self.has_data.next = (self.verdict.ticket.val() >> self.ticket.wants_data.val()).any();
            self.word_count.next = self.verdict.ticket.val() >> self.ticket.word_count.val();
            if self.stage.q.val().get_bit(2) {
                self.word4.d.next = self.reply.response.val();
            }
        }
        self.has_data4.d.next = self.has_data.val();

        // Four words are read before the header can say how many there are.
        self.left.d.next = self.left.q.val() - 1;
        if self.picker.starts.val() {
            self.is_reading.d.next = true;
        }
        if self.is_long.q.val() && self.left.q.val() == 3 {
            self.is_long.d.next = false;
            self.is_reading.d.next = false;
        }
        self.arrives4.d.next = 0.into();
        if self.stage.q.val().get_bit(2) {
            self.left.d.next = self.word_count.val();
            self.is_long.d.next = self.has_data.val() && self.word_count.val() >= 3;
            self.is_reading.d.next = self.is_long.d.val();
            self.arrives4.d.next = self.picker.chosen.val();
        }

        self.exports.rst.next = self.clears_tables.val();
        TableIn::link(&mut self.table, &mut self.exports.table);
        self.exports.link.next = self.picker.taking.link.val();
        self.exports.page.next = self.word3.q.val() >> self.header.page.val();
        self.exports.is_flush.next = self.command.is_flush.val();
        self.exports.writes.next = self.command.has_data.val();
        self.is_flush4.d.next = self.command.is_flush.val();
        self.line_end.next = (self.zero.val() | (self.word3.q.val() >> self.header.count.val()))
            + (self.word3.q.val() >> self.header.place_in_line.val());
        self.block_end.next = (self.zero.val() | (self.word3.q.val() >> self.header.count.val()))
            + (self.word3.q.val() >> self.header.place_in_block.val());
        self.overruns_line4.d.next = self.command.is_doubleword.val()
            && !self.command.is_atomic.val()
            && self.line_end.val().get_bit(4);
        // A byte write's count includes its mask.
        self.overruns_block4.d.next = self.command.is_write.val()
            && !self.command.is_doubleword.val()
            && (self.block_end.val() > 8 || (self.word3.q.val() >> self.header.count.val()) == 0);
        self.is_bad_atomic4.d.next = self.command.is_atomic.val()
            && ((self.word3.q.val() >> self.header.place_in_line.val()).get_bit(0)
                || (self.word3.q.val() >> self.header.count.val()) == 0
                || (self.word3.q.val() >> self.header.count.val()) > 3);

        self.is_allowed.next = self.exports.is_allowed.val()
            && !self.overruns_line4.q.val()
            && !self.overruns_block4.q.val()
            && !self.is_bad_atomic4.q.val();
        self.is_for_host.next = !(self.word4.q.val() >> self.header.answers_flush.val()).any();
        self.spends5.d.next = self.arrives4.q.val()
            & ((self.is_allowed.val() << self.channel[0].val())
                | (self.is_allowed.val() << self.channel[1].val())
                | (self.is_for_host.val() << self.channel[2].val()));
        self.done5.d.next = self.arrives4.q.val();
        self.link5.d.next = self.picker.taking.link.val();
        self.verdict5.d.next = self.picker.is_verdict.val();
        self.failed5.d.next = (self.word4.q.val() >> self.header.error0.val()).any()
            || (self.word4.q.val() >> self.header.error1.val()).any();
        self.ticketer.request.next = self.word4.q.val();
        if self.arrives4.q.val().get_bit(1) {
            self.claim_link.d.next = self.picker.taking.link.val();
            self.claim_ticket.d.next = self.ticketer.ticket.val();
            self.claim_is_flush.d.next = self.is_flush4.q.val();
        }

        self.next_word.next = self.word4.q.val();
        self.out_valid.d.next =
            self.spends5.d.val().any() || (self.out_valid.q.val() && !self.out_last.q.val());
        self.out_last.d.next = self.left.q.val().get_bit(3);
        if self.stage.q.val().get_bit(3) {
            self.out_last.d.next = !self.has_data4.q.val();
            self.fills.d.next = self.arrives4.q.val().get_bit(2)
                && (self.word4.q.val() >> self.header.omits_data.val()).any();
            if self.arrives4.q.val().get_bit(2) {
                self.next_word.next = self.word4.q.val() & self.but_marks.val();
            } else {
                self.next_word.next = self.word4.q.val() & self.but_unit.val();
            }
            if self.arrives4.q.val().get_bit(1) {
                self.next_word.next = (self.next_word.val() & self.but_tag.val())
                    | (self.free_tag.val() << self.header.tag.val());
            }
            if self.fills.d.val() {
                self.next_word.next =
                    (self.next_word.val() & self.but_command.val()) | self.read_response.val();
            }
        } else if self.fills.q.val() {
            self.next_word.next = self.ones.val();
        }
        self.out_word.d.next = self.next_word.val();

        if self.done5.q.val().get_bit(1) && !self.spends5.q.val().get_bit(1) {
            self.is_aborting.d.next = true;
        }
        if self.abort_taken.val() {
            self.is_aborting.d.next = false;
        }
        self.is_refused.d.next =
            (self.done5.q.val() & !self.spends5.q.val()).any() && !self.done5.q.val().get_bit(2);
        if self.rst.val() {
            self.is_reading.d.next = false;
            self.is_long.d.next = false;
            self.is_aborting.d.next = false;
        }
        if self.rst.val() || self.clears_credits.val() {
            self.spends5.d.next = 0.into();
            self.out_valid.d.next = false;
        }

        self.host.valid.next = self.out_valid.q.val();
        self.host.data.next = self.out_word.q.val();
        self.refused.next = self.is_refused.q.val();
        self.claim.lends.next = self.spends5.q.val().get_bit(1);
        self.claim.aborts.next = self.is_aborting.q.val();
        self.claim.is_flush.next = self.claim_is_flush.q.val();
        self.claim.link.next = self.claim_link.q.val();
        self.claim.ticket.next = self.claim_ticket.q.val();
        self.delivery.lent.next = self.spends5.q.val().get_bit(1);
        self.delivery.answered.next = self.spends5.q.val().get_bit(2) && !self.verdict5.q.val();
        self.delivery.flushed.next =
            self.done5.q.val().get_bit(2) && !self.spends5.q.val().get_bit(2);
        self.delivery.failed.next = self.failed5.q.val();
        self.delivery.link.next = self.link5.q.val();
        self.verdict_done.next = self.done5.q.val().get_bit(2) && self.verdict5.q.val();
        self.closes.next = self.arrives4.q.val().get_bit(2) && self.is_for_host.val();
        self.closed.next = self.ticketer.ticket.val() >> self.ticket.identity.val();
    }
}
