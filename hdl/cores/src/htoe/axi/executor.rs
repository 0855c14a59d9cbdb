//! Carries out the packets from the adapter one after another: requests on AXI, and responses by
//! passing them to the slave.
//!
//! Reads overlap reads, and writes overlap writes. Anything else first waits for the `Completer` to
//! finish, which keeps HyperTransport's order. An atomic is a read and a write with nothing between.
//!
//! Ports: `freed` marks each packet's channel as it leaves the queue. `old` and `has_failed` are of
//! the last read.
//! Reset: abandons everything.

use linkloom_verilog::dialect::*;

use super::alu::Alu;
use super::collector::ResponsesOut;
use super::job::Job;
use crate::htoe::packet::{
    CHANNELS, Command, Header, LONGEST_PACKET_WORDS, NODE_ADDRESS_BITS, WORD_BITS,
};
use crate::htoe::ticket::{Ticket, Ticketer};
use crate::primitives::Fifo;

/// Credits for each channel.
pub const QUEUED_PACKETS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Fetching,
    Decoding,
    Waiting,
    Starting,
    Writing,
    Passing,
    TakingFirst,
    TakingSecond,
    Reading,
    Updating,
}

#[derive(LogicBlock, Default)]
pub struct Executor {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub valid: Signal<In, Bit>,
    pub data: Wire<In>,
    pub freed: Wire<Out>,
    pub responses: ResponsesOut,
    pub has_job: Signal<Out, Bit>,
    pub job: Wire<Out>,
    pub has_room: Signal<In, Bit>,
    pub is_idle: Signal<In, Bit>,
    pub old: Wire<In>,
    pub has_failed: Signal<In, Bit>,
    pub address: Wire<Out>,
    pub len: Wire<Out>,
    pub arvalid: Signal<Out, Bit>,
    pub arready: Signal<In, Bit>,
    pub awvalid: Signal<Out, Bit>,
    pub awready: Signal<In, Bit>,
    pub wdata: Wire<Out>,
    pub wstrb: Wire<Out>,
    pub wlast: Signal<Out, Bit>,
    pub wvalid: Signal<Out, Bit>,
    pub wready: Signal<In, Bit>,

    queue: Fifo,
    has_head: DFF<Bit>,
    head: Reg,
    pops: Signal<Local, Bit>,
    step: DFF<Step>,
    request: Reg,
    command: Command,
    ticketer: Ticketer,
    is_read: DFF<Bit>,
    is_write: DFF<Bit>,
    is_atomic: DFF<Bit>,
    is_response: DFF<Bit>,
    has_mask: DFF<Bit>,
    /// The data is half a word out of line with memory.
    is_shifted: DFF<Bit>,
    last_was_read: DFF<Bit>,
    count: Reg,
    span: Reg,
    freeing: Reg,

    reads_due: DFF<Bit>,
    writes_due: DFF<Bit>,
    burst_address: Reg,
    burst_len: Reg,
    /// Less one, but `words_left` goes on to -1.
    beats_left: Reg,
    words_left: Reg,
    is_first: DFF<Bit>,
    word_in_block: Reg,
    mask: Reg,
    previous: Reg,
    enables: Wire<Local>,
    has_space: Signal<Local, Bit>,
    beat_valid: DFF<Bit>,
    beat_data: Reg,
    beat_strobes: Reg,
    beat_last: DFF<Bit>,
    first: Reg,
    second: Reg,
    alu: Alu,
    passed_valid: DFF<Bit>,
    passed_first: DFF<Bit>,
    passed_last: DFF<Bit>,
    passed_word: Reg,

    header: Header,
    ticket: Ticket,
    fields: Job,
    channel: Vec<Field>,
    low: Field,
    high: Field,
    bytes: Vec<Field>,
    words_in_header: Field,
    words_in_address: Field,
    block_in_header: Field,
    halved: Field,
    odd_bit: Int,
    pass_bit: Int,
    zero: Const,
    all_strobes: Const,
    low_strobes: Const,
}

impl Executor {
    pub fn new() -> Self {
        let (header, low) = (Header::default(), Field::new(0, 32));
        let depth: usize = (CHANNELS * QUEUED_PACKETS * LONGEST_PACKET_WORDS).next_power_of_two();
        let odd_bit: usize = header.address.offset();
        Self {
            about: About::new(
                "axi_executor",
                "Carries out HyperTransport requests on AXI4.",
            ),
            data: Wire::new(WORD_BITS),
            freed: Wire::new(CHANNELS),
            responses: ResponsesOut::new(),
            job: Wire::new(Job::bits()),
            old: Wire::new(WORD_BITS),
            address: Wire::new(NODE_ADDRESS_BITS),
            len: Wire::new(8),
            wdata: Wire::new(WORD_BITS),
            wstrb: Wire::new(8),
            queue: Fifo::new(depth, WORD_BITS),
            head: Reg::new(WORD_BITS),
            request: Reg::new(WORD_BITS),
            command: Command::new(),
            ticketer: Ticketer::new(),
            count: Reg::new(4),
            span: Reg::new(5),
            freeing: Reg::new(CHANNELS),
            burst_address: Reg::new(NODE_ADDRESS_BITS - 3),
            burst_len: Reg::new(4),
            beats_left: Reg::new(4),
            words_left: Reg::new(4),
            word_in_block: Reg::new(2),
            mask: Reg::new(32),
            previous: Reg::new(32),
            enables: Wire::new(8),
            beat_data: Reg::new(WORD_BITS),
            beat_strobes: Reg::new(8),
            first: Reg::new(WORD_BITS),
            second: Reg::new(WORD_BITS),
            alu: Alu::new(),
            passed_word: Reg::new(WORD_BITS),
            channel: (0..CHANNELS).map(|bit| Field::new(bit, 1)).collect(),
            low,
            high: low.then(32),
            bytes: (0..4).map(|word| Field::new(8 * word, 8)).collect(),
            words_in_header: Field::new(odd_bit + 1, NODE_ADDRESS_BITS - 3),
            words_in_address: Field::new(3, NODE_ADDRESS_BITS - 3),
            block_in_header: Field::new(odd_bit + 1, 2),
            halved: Field::new(1, 4),
            odd_bit: Int(odd_bit),
            pass_bit: Int(3),
            zero: Const::new(5, 0),
            all_strobes: Word::ones(8).into(),
            low_strobes: Const::new(8, 0x0f),
            ..Self::default()
        }
    }
}

impl Logic for Executor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, has_head, head, step, request, is_read, is_write, is_atomic
        );
        dff_setup!(
            self,
            clock,
            is_response,
            has_mask,
            is_shifted,
            last_was_read,
            count,
            span
        );
        dff_setup!(
            self,
            clock,
            freeing,
            reads_due,
            writes_due,
            burst_address,
            burst_len
        );
        dff_setup!(
            self,
            clock,
            beats_left,
            words_left,
            is_first,
            word_in_block,
            mask,
            previous
        );
        dff_setup!(
            self,
            clock,
            beat_valid,
            beat_data,
            beat_strobes,
            beat_last,
            first,
            second
        );
        dff_setup!(
            self,
            clock,
            passed_valid,
            passed_first,
            passed_last,
            passed_word
        );
        clock!(self, clock, queue, alu);
        self.queue.rst.next = self.rst.val();
        self.queue.in_valid.next = self.valid.val();
        self.queue.in_data.next = self.data.val();
        self.alu.count.next = self.request.q.val() >> self.header.count.val();
        self.alu.old.next = self.old.val();
        self.alu.first.next = self.first.q.val();
        self.alu.second.next = self.second.q.val();

        self.command.code.next = self.request.q.val() >> self.header.command.val();
        self.ticketer.request.next = self.request.q.val();
        self.has_space.next = self.wready.val() || !self.beat_valid.q.val();
        self.reads_due.d.next = self.reads_due.q.val() && !self.arready.val();
        self.writes_due.d.next = self.writes_due.q.val() && !self.awready.val();
        self.beat_valid.d.next = !self.has_space.val();
        self.passed_valid.d.next = false;
        self.passed_first.d.next = false;
        self.passed_word.d.next = self.head.q.val();
        self.freeing.d.next = 0.into();
        self.pops.next = false;
        self.has_job.next = false;
        self.job.next = (self.request.q.val() >> self.header.tag.val())
            | ((self.ticketer.ticket.val() >> self.ticket.count.val()) << self.fields.count.val())
            | ((self.ticketer.ticket.val() >> self.ticket.wants_data.val())
                << self.fields.has_data.val())
            | (self.is_shifted.q.val() << self.fields.is_odd.val())
            | ((self.is_read.q.val() && self.request.q.val().get_bit(self.pass_bit.val()))
                << self.fields.passes_writes.val());

        self.enables.next = self.all_strobes.val();
        for b in 0..self.bytes.len() {
            if self.has_mask.q.val() && self.word_in_block.q.val() == b {
                self.enables.next = self.mask.q.val() >> self.bytes[b].val();
            }
        }
        if self.is_first.q.val() && (self.is_shifted.q.val() || self.has_mask.q.val()) {
            self.enables.next = self.enables.val() & !self.low_strobes.val();
        }
        if !self.beats_left.q.val().any() && !self.span.q.val().get_bit(0) {
            self.enables.next = self.enables.val() & self.low_strobes.val();
        }

        match self.step.q.val() {
            Step::Fetching => {
                self.request.d.next = self.head.q.val();
                self.pops.next = true;
                if self.has_head.q.val() {
                    self.step.d.next = Step::Decoding;
                }
            }
            Step::Decoding => {
                self.is_read.d.next = self.command.is_read.val();
                self.is_write.d.next = self.command.is_write.val();
                self.is_atomic.d.next = self.command.is_atomic.val();
                self.is_response.d.next = self.command.is_response.val();
                self.has_mask.d.next =
                    self.command.is_write.val() && !self.command.is_doubleword.val();
                self.is_shifted.d.next =
                    self.request.q.val().get_bit(self.odd_bit.val()) != self.has_mask.d.val();
                self.count.d.next = self.ticketer.ticket.val() >> self.ticket.count.val();
                if self.command.is_write.val() {
                    self.count.d.next = self.request.q.val() >> self.header.count.val();
                }
                self.words_left.d.next = self.request.q.val() >> self.header.word_count.val();
                self.word_in_block.d.next = self.request.q.val() >> self.block_in_header.val();
                self.step.d.next = Step::Waiting;
            }
            Step::Waiting => {
                self.span.d.next = (self.zero.val() | self.count.q.val()) + self.is_shifted.q.val();
                self.mask.d.next = self.head.q.val() >> self.low.val();
                if self.has_room.val()
                    && !self.reads_due.q.val()
                    && !self.writes_due.q.val()
                    && (self.is_idle.val()
                        || (self.last_was_read.q.val()
                            && (self.is_read.q.val() || self.is_response.q.val()))
                        || (!self.last_was_read.q.val() && self.is_write.q.val()))
                {
                    self.step.d.next = Step::Starting;
                }
            }
            Step::Starting => {
                self.burst_address.d.next = self.request.q.val() >> self.words_in_header.val();
                self.beats_left.d.next = self.span.q.val() >> self.halved.val();
                self.is_first.d.next = true;
                // In a byte write that starts a word, the mask stands in the word before.
                if self.has_mask.q.val() && self.is_shifted.q.val() {
                    self.pops.next = true;
                    self.previous.d.next = self.head.q.val() >> self.high.val();
                    self.words_left.d.next = self.words_left.q.val() - 1;
                    self.beats_left.d.next = (self.span.q.val() >> self.halved.val()) - 1;
                    self.is_first.d.next = false;
                }
                self.burst_len.d.next = self.beats_left.d.val();
                self.has_job.next = !self.is_response.q.val();
                self.job.next = self.job.val()
                    | ((self.is_read.q.val() || self.is_atomic.q.val())
                        << self.fields.awaits_read.val())
                    | (self.is_write.q.val() << self.fields.awaits_write.val())
                    | ((!self.is_atomic.q.val() && !self.command.is_posted_write.val())
                        << self.fields.is_answered.val());
                self.reads_due.d.next = self.is_read.q.val() || self.is_atomic.q.val();
                self.writes_due.d.next = self.is_write.q.val();
                self.freeing.d.next = (self.command.is_posted_write.val() << self.channel[0].val())
                    | ((self.has_job.val() && !self.command.is_posted_write.val())
                        << self.channel[1].val())
                    | (self.is_response.q.val() << self.channel[2].val());
                self.step.d.next = Step::Fetching;
                if self.is_response.q.val() {
                    self.passed_valid.d.next = true;
                    self.passed_first.d.next = true;
                    self.passed_last.d.next = !self.command.has_data.val();
                    self.passed_word.d.next = self.request.q.val();
                    if self.command.has_data.val() {
                        self.step.d.next = Step::Passing;
                    }
                } else {
                    self.last_was_read.d.next = self.is_read.q.val();
                }
                if self.is_write.q.val() {
                    self.step.d.next = Step::Writing;
                }
                if self.is_atomic.q.val() {
                    self.step.d.next = Step::TakingFirst;
                }
            }
            // A packet's words enter the queue in consecutive cycles, so they are there when wanted.
            Step::Writing => {
                if self.has_space.val() {
                    self.pops.next = !self.words_left.q.val().get_bit(3);
                    self.words_left.d.next = self.words_left.q.val() - 1;
                    self.beats_left.d.next = self.beats_left.q.val() - 1;
                    self.word_in_block.d.next = self.word_in_block.q.val() + 1;
                    self.is_first.d.next = false;
                    self.previous.d.next = self.head.q.val() >> self.high.val();
                    self.beat_valid.d.next = true;
                    self.beat_data.d.next = self.head.q.val();
                    if self.is_shifted.q.val() {
                        self.beat_data.d.next = self.previous.q.val()
                            | ((self.head.q.val() >> self.low.val()) << self.high.val());
                    }
                    self.beat_strobes.d.next = self.enables.val();
                    self.beat_last.d.next = !self.beats_left.q.val().any();
                    if !self.beats_left.q.val().any() {
                        self.step.d.next = Step::Fetching;
                    }
                }
            }
            Step::Passing => {
                self.pops.next = true;
                self.words_left.d.next = self.words_left.q.val() - 1;
                self.passed_valid.d.next = true;
                self.passed_last.d.next = !self.words_left.q.val().any();
                if !self.words_left.q.val().any() {
                    self.step.d.next = Step::Fetching;
                }
            }
            Step::TakingFirst => {
                self.pops.next = true;
                self.first.d.next = self.head.q.val();
                self.step.d.next = Step::TakingSecond;
            }
            Step::TakingSecond => {
                self.pops.next = self.words_left.q.val().get_bit(0);
                self.second.d.next = self.head.q.val();
                self.step.d.next = Step::Reading;
            }
            // `old` is steady for as long as the ALU needs before the completer is idle.
            Step::Reading => {
                if self.is_idle.val() {
                    self.step.d.next = Step::Updating;
                }
            }
            Step::Updating => {
                self.writes_due.d.next = true;
                self.beat_valid.d.next = true;
                self.beat_data.d.next = self.alu.new_value.val();
                self.beat_strobes.d.next = 0.into();
                if self.alu.changes.val() && !self.has_failed.val() {
                    self.beat_strobes.d.next = self.all_strobes.val();
                }
                self.beat_last.d.next = true;
                self.has_job.next = true;
                self.job.next = self.job.val()
                    | (true << self.fields.awaits_write.val())
                    | (true << self.fields.is_answered.val());
                self.step.d.next = Step::Fetching;
            }
        }

        self.queue.out_ready.next = self.pops.val() || !self.has_head.q.val();
        if self.queue.out_ready.val() {
            self.has_head.d.next = self.queue.out_valid.val();
            self.head.d.next = self.queue.out_data.val();
        }
        if self.rst.val() {
            self.step.d.next = Step::Fetching;
            self.has_head.d.next = false;
            self.reads_due.d.next = false;
            self.writes_due.d.next = false;
            self.beat_valid.d.next = false;
            self.passed_valid.d.next = false;
            self.freeing.d.next = 0.into();
        }
        self.freed.next = self.freeing.q.val();
        self.responses.valid.next = self.passed_valid.q.val();
        self.responses.first.next = self.passed_first.q.val();
        self.responses.last.next = self.passed_last.q.val();
        self.responses.word.next = self.passed_word.q.val();
        self.address.next = self.burst_address.q.val() << self.words_in_address.val();
        self.len.next = self.burst_len.q.val();
        self.arvalid.next = self.reads_due.q.val();
        self.awvalid.next = self.writes_due.q.val();
        self.wvalid.next = self.beat_valid.q.val();
        self.wdata.next = self.beat_data.q.val();
        self.wstrb.next = self.beat_strobes.q.val();
        self.wlast.next = self.beat_last.q.val();
    }
}
