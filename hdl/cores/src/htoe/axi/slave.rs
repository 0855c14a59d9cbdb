//! The AXI4 slave: makes requests of the user's bursts, and answers those in order.
//!
//! Writes are non-posted, so `bvalid` means that the far memory has the data.
//!
//! Ports: `wants` asks for the packet port, and `granted` gives it until `is_busy` falls. `word` is
//! zero at other times.
//! Reset: abandons all bursts.

use linkloom_verilog::dialect::*;

use super::collector::{Collector, ResponsesIn, SLOT_BITS};
use super::gatherer::{Gatherer, RunOut};
use super::ports::{AxiSlavePort, operation};
use crate::htoe::packet::{EXTENSION_BITS, Header, NODE_ADDRESS_BITS, WORD_BITS, code};
use crate::primitives::Fifo;

const BEATS_HELD: usize = 16;

/// Requests with the same SeqID stay in order, as AXI's writes must.
const SEQUENCE_1: usize = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Idle,
    Extending,
    Asking,
    Words,
    MaskAndLowHalf,
    HighHalf,
    Operation,
}

#[derive(LogicBlock, Default)]
pub struct AxiSlave {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub axi: AxiSlavePort,
    pub responses: ResponsesIn,
    pub wants: Signal<Out, Bit>,
    pub granted: Signal<In, Bit>,
    pub is_busy: Signal<Out, Bit>,
    pub word: Wire<Out>,

    beats: Fifo,
    strobes: Fifo,
    /// For reads, then for writes.
    gatherers: Vec<Gatherer>,
    collectors: Vec<Collector>,
    is_waiting: Vec<DFF<Bit>>,
    is_extended: Vec<DFF<Bit>>,
    step: DFF<Step>,
    writes: DFF<Bit>,
    address: Wire<Local>,
    is_atomic: Signal<Local, Bit>,
    is_logical: DFF<Bit>,
    command: Wire<Local>,
    count: Wire<Local>,
    left: Reg,
    mask: Reg,
    kind: Reg,
    /// The worst error among the runs of the burst that is being answered.
    write_error: Reg,

    header: Header,
    whole: Field,
    all_strobes: Field,
    low: Field,
    high: Field,
    doubled: Field,
    dwords: Field,
    upper_address: Field,
    word_in_block: Field,
    bytes: Vec<Field>,
    half_of_tags: Field,
    extension: Const,
    read: Const,
    write_words: Const,
    write_bytes: Const,
    atomic: Const,
    in_sequence: Const,
    first_logical: Int,
}

impl AxiSlave {
    pub fn port(id_bits: usize) -> AxiSlavePort {
        AxiSlavePort::new(id_bits, 64, true)
    }

    pub fn new(id_bits: usize) -> Self {
        let (low, six) = (Field::new(0, 32), |value: usize| Const::new(6, value));
        Self {
            about: About::new("axi_slave", "Makes HyperTransport requests of AXI4 bursts."),
            axi: Self::port(id_bits),
            responses: ResponsesIn::new(),
            word: Wire::new(WORD_BITS),
            beats: Fifo::new(BEATS_HELD, WORD_BITS),
            strobes: Fifo::new(BEATS_HELD, 9),
            gatherers: (0..2).map(|_| Gatherer::new(id_bits)).collect(),
            collectors: [false, true]
                .map(|writes| Collector::new(id_bits, writes))
                .into(),
            is_waiting: vec![DFF::default(); 2],
            is_extended: vec![DFF::default(); 2],
            address: Wire::new(64),
            command: Wire::new(6),
            count: Wire::new(4),
            left: Reg::new(3),
            mask: Reg::new(32),
            kind: Reg::new(operation::BITS),
            write_error: Reg::new(2),
            whole: Field::new(8, 1),
            all_strobes: Field::new(0, 8),
            low,
            high: low.then(32),
            doubled: Field::new(1, 3),
            dwords: Field::new(2, NODE_ADDRESS_BITS - 2),
            upper_address: Field::new(NODE_ADDRESS_BITS, EXTENSION_BITS),
            word_in_block: Field::new(3, 2),
            bytes: (0..4).map(|word| Field::new(8 * word, 8)).collect(),
            half_of_tags: Field::new(Header::default().tag.offset() + SLOT_BITS, 1),
            extension: six(code::EXTENSION),
            read: six(code::READ | code::DOUBLEWORD),
            write_words: six(code::WRITE | code::DOUBLEWORD),
            write_bytes: six(code::WRITE),
            atomic: six(code::ATOMIC),
            in_sequence: Const::new(16, SEQUENCE_1),
            first_logical: Int(operation::AND),
            ..Self::default()
        }
    }
}

impl Logic for AxiSlave {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            step,
            writes,
            is_logical,
            left,
            mask,
            kind,
            write_error
        );
        clock!(self, clock, beats, strobes);
        self.beats.rst.next = self.rst.val();
        self.beats.in_valid.next = self.axi.wvalid.val();
        self.beats.in_data.next = self.axi.wdata.val();
        self.axi.wready.next = self.beats.in_ready.val();
        self.strobes.rst.next = self.rst.val();
        self.strobes.in_valid.next = self.axi.wvalid.val() && self.beats.in_ready.val();
        self.strobes.in_data.next =
            self.axi.wstrb.val() | (self.axi.wstrb.val().all() << self.whole.val());
        self.strobes.out_ready.next = self.gatherers[1].takes_beat.val();

        self.gatherers[0].valid.next = self.axi.arvalid.val();
        self.axi.arready.next = self.gatherers[0].ready.val();
        self.gatherers[0].id.next = self.axi.arid.val();
        self.gatherers[0].address.next = self.axi.araddr.val();
        self.gatherers[0].len.next = self.axi.arlen.val();
        self.gatherers[0].size.next = self.axi.arsize.val();
        self.gatherers[0].burst.next = self.axi.arburst.val();
        self.gatherers[0].operation.next = 0.into();
        self.gatherers[0].has_beat.next = true;
        self.gatherers[0].is_whole.next = true;
        self.gatherers[0].strobes.next = 0.into();
        self.gatherers[1].valid.next = self.axi.awvalid.val();
        self.axi.awready.next = self.gatherers[1].ready.val();
        self.gatherers[1].id.next = self.axi.awid.val();
        self.gatherers[1].address.next = self.axi.awaddr.val();
        self.gatherers[1].len.next = self.axi.awlen.val();
        self.gatherers[1].size.next = self.axi.awsize.val();
        self.gatherers[1].burst.next = self.axi.awburst.val();
        self.gatherers[1].operation.next = self.axi.awuser.val();
        self.gatherers[1].has_beat.next = self.strobes.out_valid.val();
        self.gatherers[1].is_whole.next = (self.strobes.out_data.val() >> self.whole.val()).any();
        self.gatherers[1].strobes.next = self.strobes.out_data.val() >> self.all_strobes.val();
        for w in 0..self.gatherers.len() {
            clock!(
                self,
                clock,
                gatherers[w],
                collectors[w],
                is_waiting[w],
                is_extended[w]
            );
            self.gatherers[w].rst.next = self.rst.val();
            self.gatherers[w].run_taken.next =
                self.step.q.val() == Step::Asking && self.writes.q.val() == (w == 1);
            self.collectors[w].rst.next = self.rst.val();
            self.collectors[w].books.next = self.gatherers[w].run_taken.val();
            RunOut::join(&mut self.gatherers[w].run, &mut self.collectors[w].run);
            ResponsesIn::link(&mut self.responses, &mut self.collectors[w].responses);
            self.is_waiting[w].d.next = self.gatherers[w].has_run.val()
                && self.collectors[w].has_slot.val()
                && !self.gatherers[w].run_taken.val()
                && !self.rst.val();
            self.is_extended[w].d.next =
                (self.gatherers[w].run.address.val() >> self.upper_address.val()).any();
        }

        self.is_atomic.next = self.gatherers[1].run.operation.val().any();
        self.is_logical.d.next = false;
        self.address.next = self.gatherers[0].run.address.val();
        self.command.next = self.read.val();
        self.count.next = (self.gatherers[0].run.words.val() << self.doubled.val()) | true;
        if self.writes.q.val() {
            self.address.next = self.gatherers[1].run.address.val();
            self.command.next = self.write_words.val();
            self.count.next = (self.gatherers[1].run.words.val() << self.doubled.val()) | true;
            if self.is_atomic.val() {
                self.command.next = self.atomic.val();
                // The target refuses an atomic that is not aligned, so that reports these too.
                if self.gatherers[1].run.is_malformed.val() || !self.gatherers[1].run.is_whole.val()
                {
                    self.address.next = self.address.val().replace_bit(2, true);
                } else if self.gatherers[1].run.operation.val() >= self.first_logical.val() {
                    self.count.next = 2.into();
                    self.is_logical.d.next = true;
                }
            } else if !self.gatherers[1].run.is_whole.val() {
                self.command.next = self.write_bytes.val();
                self.count.next = 2.into();
            }
        }

        self.wants.next = self.is_waiting[0].q.val() || self.is_waiting[1].q.val();
        self.is_busy.next = self.step.q.val() != Step::Idle;
        self.word.next = 0.into();
        self.beats.out_ready.next = false;
        self.left.d.next = self.left.q.val() - 1;
        match self.step.q.val() {
            Step::Idle => {
                if self.granted.val() {
                    self.writes.d.next = self.is_waiting[1].q.val()
                        && !(self.writes.q.val() && self.is_waiting[0].q.val());
                    self.step.d.next = Step::Asking;
                    if (self.writes.d.val() && self.is_extended[1].q.val())
                        || (!self.writes.d.val() && self.is_extended[0].q.val())
                    {
                        self.step.d.next = Step::Extending;
                    }
                }
            }
            Step::Extending => {
                self.word.next = self.extension.val()
                    | ((self.address.val() >> self.upper_address.val())
                        << self.header.extension.val());
                self.step.d.next = Step::Asking;
            }
            Step::Asking => {
                self.word.next = self.command.val()
                    | (self.count.val() << self.header.count.val())
                    | ((self.address.val() >> self.dwords.val()) << self.header.address.val());
                self.left.d.next = self.gatherers[1].run.words.val();
                self.kind.d.next = self.gatherers[1].run.operation.val();
                for b in 0..self.bytes.len() {
                    if (self.gatherers[1].run.address.val() >> self.word_in_block.val()) == b {
                        self.mask.d.next =
                            self.gatherers[1].run.strobes.val() << self.bytes[b].val();
                    }
                }
                if self.writes.q.val() {
                    self.word.next = self.word.val()
                        | self.in_sequence.val()
                        | (self.collectors[1].slot.val() << self.header.tag.val())
                        | (true << self.half_of_tags.val());
                    self.step.d.next = Step::Words;
                    if !self.is_atomic.val() && !self.gatherers[1].run.is_whole.val() {
                        self.step.d.next = Step::MaskAndLowHalf;
                    }
                } else {
                    self.word.next =
                        self.word.val() | (self.collectors[0].slot.val() << self.header.tag.val());
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Words => {
                self.word.next = self.beats.out_data.val();
                self.beats.out_ready.next = true;
                if self.is_logical.q.val() {
                    self.step.d.next = Step::Operation;
                } else if !self.left.q.val().any() {
                    self.step.d.next = Step::Idle;
                }
            }
            Step::MaskAndLowHalf => {
                self.word.next = self.mask.q.val()
                    | ((self.beats.out_data.val() >> self.low.val()) << self.high.val());
                self.step.d.next = Step::HighHalf;
            }
            Step::HighHalf => {
                self.word.next = self.beats.out_data.val() >> self.high.val();
                self.beats.out_ready.next = true;
                self.step.d.next = Step::Idle;
            }
            Step::Operation => {
                self.word.next = self.kind.q.val();
                self.step.d.next = Step::Idle;
            }
        }
        if self.step.q.val() != Step::Asking {
            self.is_logical.d.next = false;
        }

        self.axi.rvalid.next = self.collectors[0].valid.val();
        self.collectors[0].ready.next = self.axi.rready.val();
        self.axi.rid.next = self.collectors[0].id.val();
        self.axi.rdata.next = self.collectors[0].data.val();
        self.axi.rresp.next = self.collectors[0].error.val();
        self.axi.rlast.next = self.collectors[0].last.val();
        self.axi.bvalid.next = self.collectors[1].valid.val() && self.collectors[1].last.val();
        self.collectors[1].ready.next = self.axi.bready.val() || !self.collectors[1].last.val();
        self.axi.bid.next = self.collectors[1].id.val();
        self.axi.buser.next = self.collectors[1].data.val();
        self.axi.bresp.next = self.collectors[1].error.val() | self.write_error.q.val();
        if self.collectors[1].valid.val() && !self.collectors[1].last.val() {
            self.write_error.d.next = self.axi.bresp.val();
        }
        if (self.axi.bvalid.val() && self.axi.bready.val()) || self.rst.val() {
            self.write_error.d.next = 0.into();
        }
        if self.rst.val() {
            self.step.d.next = Step::Idle;
        }
    }
}
