//! Takes the memory's answers to the master's jobs, in order, and sends their responses.
//!
//! Ports: `is_idle` says that the memory has answered every job. `wants` asks for the packet port,
//! and `granted` gives it until `is_busy` falls. `word` is zero at other times.
//! Reset: abandons everything.

use linkloom_verilog::dialect::*;

use super::job::Job;
use crate::htoe::packet::{Header, WORD_BITS, code};
use crate::primitives::Fifo;

const JOBS: usize = 16;

/// Two responses' worth: one is collected while the other is sent.
const WORDS_HELD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Fetching,
    Reading,
    KeepingLastHalf,
    Writing,
    Answering,
}

#[derive(LogicBlock, Default)]
pub struct Completer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub has_job: Signal<In, Bit>,
    pub job: Wire<In>,
    pub has_room: Signal<Out, Bit>,
    pub is_idle: Signal<Out, Bit>,
    pub old: Wire<Out>,
    pub has_failed: Signal<Out, Bit>,
    pub rdata: Wire<In>,
    pub rresp: Wire<In>,
    pub rlast: Signal<In, Bit>,
    pub rvalid: Signal<In, Bit>,
    pub rready: Signal<Out, Bit>,
    pub bresp: Wire<In>,
    pub bvalid: Signal<In, Bit>,
    pub bready: Signal<Out, Bit>,
    pub wants: Signal<Out, Bit>,
    pub granted: Signal<In, Bit>,
    pub is_busy: Signal<Out, Bit>,
    pub word: Wire<Out>,

    jobs: Fifo,
    words: Fifo,
    step: DFF<Step>,
    current: Reg,
    was_idle: DFF<Bit>,
    is_first: DFF<Bit>,
    last_beat: Reg,
    kept: Wire<Local>,
    command: Wire<Local>,
    /// AXI's `resp`, merged over all that a response covers.
    resp: Reg,
    has_response: DFF<Bit>,
    response: Reg,
    sends_header: DFF<Bit>,
    sends_data: DFF<Bit>,
    left: Reg,

    header: Header,
    fields: Job,
    low: Field,
    high: Field,
    pass: Field,
    read_response: Const,
    target_done: Const,
}

impl Completer {
    pub fn new() -> Self {
        let low: Field = Field::new(0, 32);
        Self {
            about: About::new("axi_completer", "Makes responses of the memory's answers."),
            job: Wire::new(Job::bits()),
            old: Wire::new(WORD_BITS),
            rdata: Wire::new(WORD_BITS),
            rresp: Wire::new(2),
            bresp: Wire::new(2),
            word: Wire::new(WORD_BITS),
            jobs: Fifo::new(JOBS, Job::bits()),
            words: Fifo::new(WORDS_HELD, WORD_BITS),
            current: Reg::new(Job::bits()),
            last_beat: Reg::new(WORD_BITS),
            kept: Wire::new(WORD_BITS),
            command: Wire::new(6),
            resp: Reg::new(2),
            response: Reg::new(32),
            left: Reg::new(3),
            low,
            high: low.then(32),
            pass: Field::new(15, 1),
            read_response: Const::new(6, code::READ_RESPONSE),
            target_done: Const::new(6, code::TARGET_DONE),
            ..Self::default()
        }
    }
}

impl Logic for Completer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            step,
            current,
            was_idle,
            is_first,
            last_beat,
            resp,
            has_response
        );
        dff_setup!(self, clock, response, sends_header, sends_data, left);
        clock!(self, clock, jobs, words);
        self.jobs.rst.next = self.rst.val();
        self.jobs.in_valid.next = self.has_job.val();
        self.jobs.in_data.next = self.job.val();
        self.jobs.out_ready.next = self.step.q.val() == Step::Fetching;
        self.has_room.next = self.jobs.in_ready.val();
        self.was_idle.d.next =
            self.jobs.empty.val() && self.jobs.out_ready.val() && !self.has_job.val();
        self.is_idle.next = self.was_idle.q.val();
        self.old.next = self.last_beat.q.val();
        self.has_failed.next = self.resp.q.val().get_bit(1);

        self.words.rst.next = self.rst.val();
        self.words.in_valid.next = false;
        self.kept.next = self.rdata.val();
        if (self.current.q.val() >> self.fields.is_odd.val()).any() {
            self.kept.next = (self.last_beat.q.val() >> self.high.val())
                | ((self.rdata.val() >> self.low.val()) << self.high.val());
        }
        // An unused half word must not show a peer what else is on the bus.
        if (self.step.q.val() == Step::KeepingLastHalf)
            || (self.rlast.val()
                && !(self.current.q.val() >> self.fields.is_odd.val()).any()
                && !(self.current.q.val() >> self.fields.count.val()).get_bit(0))
        {
            self.kept.next = self.kept.val() >> self.low.val();
        }
        self.words.in_data.next = self.kept.val();
        self.rready.next = self.step.q.val() == Step::Reading && self.words.in_ready.val();
        self.bready.next = self.step.q.val() == Step::Writing;
        match self.step.q.val() {
            Step::Fetching => {
                self.current.d.next = self.jobs.out_data.val();
                self.is_first.d.next = true;
                if self.jobs.out_valid.val() {
                    self.step.d.next = Step::Answering;
                    if (self.jobs.out_data.val() >> self.fields.awaits_read.val()).any() {
                        self.step.d.next = Step::Reading;
                    }
                    if (self.jobs.out_data.val() >> self.fields.awaits_write.val()).any() {
                        self.step.d.next = Step::Writing;
                    }
                }
            }
            Step::Reading => {
                self.words.in_valid.next = self.rvalid.val()
                    && !(self.is_first.q.val()
                        && (self.current.q.val() >> self.fields.is_odd.val()).any());
                if self.rvalid.val() && self.words.in_ready.val() {
                    self.is_first.d.next = false;
                    self.last_beat.d.next = self.rdata.val();
                    self.resp.d.next = self.resp.q.val() | self.rresp.val();
                    if self.rlast.val() {
                        self.step.d.next = Step::Answering;
                        if (self.current.q.val() >> self.fields.is_odd.val()).any()
                            && !(self.current.q.val() >> self.fields.count.val()).get_bit(0)
                        {
                            self.step.d.next = Step::KeepingLastHalf;
                        }
                    }
                }
            }
            Step::KeepingLastHalf => {
                self.words.in_valid.next = true;
                if self.words.in_ready.val() {
                    self.step.d.next = Step::Answering;
                }
            }
            Step::Writing => {
                if self.bvalid.val() {
                    self.resp.d.next = self.resp.q.val() | self.bresp.val();
                    self.step.d.next = Step::Answering;
                }
            }
            Step::Answering => {
                if !(self.current.q.val() >> self.fields.is_answered.val()).any() {
                    // An atomic's read keeps its error for the response after the write.
                    if (self.current.q.val() >> self.fields.awaits_write.val()).any() {
                        self.resp.d.next = 0.into();
                    }
                    self.step.d.next = Step::Fetching;
                } else if !self.has_response.q.val() {
                    self.has_response.d.next = true;
                    self.resp.d.next = 0.into();
                    self.step.d.next = Step::Fetching;
                }
            }
        }
        // SLVERR is a target abort, and DECERR a master abort.
        self.command.next = self.target_done.val();
        if (self.current.q.val() >> self.fields.has_data.val()).any() {
            self.command.next = self.read_response.val();
        }
        if !self.has_response.q.val() {
            self.response.d.next = self.command.val()
                | ((self.current.q.val() >> self.fields.passes_writes.val()) << self.pass.val())
                | ((self.current.q.val() >> self.fields.tag.val()) << self.header.tag.val())
                | (self.resp.q.val().get_bit(1) << self.header.error0.val())
                | ((self.current.q.val() >> self.fields.count.val()) << self.header.count.val())
                | (self.resp.q.val().all() << self.header.error1.val());
        }

        self.wants.next = self.has_response.q.val();
        self.is_busy.next = self.sends_header.q.val() || self.sends_data.q.val();
        self.sends_header.d.next = self.granted.val();
        self.words.out_ready.next = self.sends_data.q.val();
        self.word.next = 0.into();
        self.left.d.next = self.left.q.val() - 1;
        if self.sends_header.q.val() {
            self.word.next = self.response.q.val();
            self.has_response.d.next = false;
            self.sends_data.d.next = !self.response.q.val().get_bit(0);
            self.left.d.next = self.response.q.val() >> self.header.word_count.val();
        }
        if self.sends_data.q.val() {
            self.word.next = self.words.out_data.val();
            self.sends_data.d.next = self.left.q.val().any();
        }
        if self.rst.val() {
            self.step.d.next = Step::Fetching;
            self.resp.d.next = 0.into();
            self.has_response.d.next = false;
            self.sends_header.d.next = false;
            self.sends_data.d.next = false;
        }
    }
}
