//! Cuts a burst into runs that each fit one request.
//!
//! A run is up to 8 whole words in one 64-byte line, or one beat that is narrow, has gaps in its
//! strobes, or belongs to a burst that does not increment. An atomic is one run.
//!
//! Ports: the address channel of AXI4, and a handshake for each beat. A run holds until `run_taken`.
//! Timing: a beat each cycle, and none while a run waits.
//! Reset: abandons a burst.

use linkloom_verilog::dialect::*;

use super::ports::operation;
use crate::htoe::wiring::bundle;

bundle!(
    /// Part of a burst that one request can carry.
    RunOut "RunOut", RunIn "RunIn" (id_bits: usize)
    {
        is_whole,
        ends_burst,
        /// An atomic that has no such operation, or the wrong length for it.
        is_malformed,
    }
    {
        id: id_bits,
        address: 64,
        /// Less one.
        words: 3,
        strobes: 8,
        operation: operation::BITS,
    }
);

#[derive(LogicBlock, Default)]
pub struct Gatherer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub id: Wire<In>,
    pub address: Wire<In>,
    pub len: Wire<In>,
    pub size: Wire<In>,
    pub burst: Wire<In>,
    pub operation: Wire<In>,
    pub has_beat: Signal<In, Bit>,
    pub is_whole: Signal<In, Bit>,
    pub strobes: Wire<In>,
    pub takes_beat: Signal<Out, Bit>,
    pub has_run: Signal<Out, Bit>,
    pub run_taken: Signal<In, Bit>,
    pub run: RunOut,

    is_active: DFF<Bit>,
    is_open: DFF<Bit>,
    is_closed: DFF<Bit>,
    burst_id: Reg,
    page: Reg,
    offset: Reg,
    stride: Reg,
    /// The bits of `offset` that move.
    moving: Reg,
    left: Reg,
    is_last: DFF<Bit>,
    streams: DFF<Bit>,
    kind: Reg,
    is_swap: DFF<Bit>,
    is_malformed: DFF<Bit>,
    may_step: Signal<Local, Bit>,
    splits: Signal<Local, Bit>,
    first_word: Reg,
    words: Reg,
    first_strobes: Reg,
    all_whole: DFF<Bit>,
    ends_burst: DFF<Bit>,

    in_page: Field,
    above_page: Field,
    word_in_page: Field,
    word_in_line: Field,
    size_code: Field,
    wrap_length: Field,
    one: Const,
    all_of_page: Const,
    zero: Const,
    swap: Int,
    last_operation: Int,
}

impl Gatherer {
    pub fn new(id_bits: usize) -> Self {
        let in_page: Field = Field::new(0, 12);
        Self {
            about: About::new(
                "axi_gatherer",
                "Cuts a burst into runs that each fit one request.",
            ),
            id: Wire::new(id_bits),
            address: Wire::new(64),
            len: Wire::new(8),
            size: Wire::new(3),
            burst: Wire::new(2),
            operation: Wire::new(operation::BITS),
            strobes: Wire::new(8),
            run: RunOut::new(id_bits),
            burst_id: Reg::new(id_bits),
            page: Reg::new(52),
            offset: Reg::new(12),
            stride: Reg::new(4),
            moving: Reg::new(12),
            left: Reg::new(8),
            kind: Reg::new(operation::BITS),
            first_word: Reg::new(9),
            words: Reg::new(3),
            first_strobes: Reg::new(8),
            in_page,
            above_page: in_page.then(52),
            word_in_page: Field::new(3, 9),
            word_in_line: Field::new(3, 3),
            size_code: Field::new(0, 2),
            wrap_length: Field::new(0, 4),
            one: Const::new(4, 1),
            all_of_page: Word::ones(12).into(),
            zero: Const::new(7, 0),
            swap: Int(operation::COMPARE_AND_SWAP),
            last_operation: Int(operation::XOR),
            ..Self::default()
        }
    }
}

impl Logic for Gatherer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, is_active, is_open, is_closed, burst_id, page, offset, stride
        );
        dff_setup!(
            self,
            clock,
            moving,
            left,
            is_last,
            streams,
            kind,
            is_swap,
            is_malformed
        );
        dff_setup!(
            self,
            clock,
            first_word,
            words,
            first_strobes,
            all_whole,
            ends_burst
        );
        self.ready.next = !self.is_active.q.val();
        self.may_step.next =
            self.is_active.q.val() && !self.is_closed.q.val() && self.has_beat.val();
        self.splits.next = self.is_open.q.val() && !self.is_whole.val() && !self.is_swap.q.val();
        self.takes_beat.next = self.may_step.val() && !self.splits.val();
        if self.may_step.val() {
            self.is_closed.d.next = self.is_last.q.val()
                || (!self.is_swap.q.val()
                    && (!self.is_whole.val()
                        || !self.streams.q.val()
                        || (self.offset.q.val() >> self.word_in_line.val()).all()));
            self.is_open.d.next = !self.is_closed.d.val();
        }
        if !self.is_open.q.val() && !self.is_closed.q.val() {
            self.first_word.d.next = self.offset.q.val() >> self.word_in_page.val();
            self.words.d.next = 0.into();
            self.first_strobes.d.next = self.strobes.val();
            self.all_whole.d.next = self.is_whole.val();
        }
        if self.takes_beat.val() {
            self.offset.d.next = (self.offset.q.val() & !self.moving.q.val())
                | ((self.offset.q.val() + self.stride.q.val()) & self.moving.q.val());
            self.left.d.next = self.left.q.val() - 1;
            self.is_last.d.next = self.left.q.val() == 1;
            self.ends_burst.d.next = self.is_last.q.val();
            if self.is_open.q.val() {
                self.words.d.next = self.words.q.val() + 1;
                self.all_whole.d.next = self.all_whole.q.val() && self.is_whole.val();
            }
        }
        if self.run_taken.val() {
            self.is_closed.d.next = false;
            self.is_active.d.next = !self.ends_burst.q.val();
        }
        if !self.is_active.q.val() {
            self.is_active.d.next = self.valid.val();
            self.burst_id.d.next = self.id.val();
            self.page.d.next = self.address.val() >> self.above_page.val();
            self.offset.d.next = self.address.val() >> self.in_page.val();
            self.stride.d.next = self.one.val() << (self.size.val() >> self.size_code.val());
            self.moving.d.next = 0.into();
            if self.burst.val().get_bit(0) {
                self.moving.d.next = self.all_of_page.val();
            }
            if self.burst.val().get_bit(1) {
                self.moving.d.next = (self.zero.val() | (self.len.val() >> self.wrap_length.val()))
                    << (self.size.val() >> self.size_code.val());
            }
            self.left.d.next = self.len.val();
            self.is_last.d.next = !self.len.val().any();
            self.streams.d.next = self.burst.val() == 1 && self.size.val() == 3;
            self.kind.d.next = self.operation.val();
            self.is_swap.d.next = self.operation.val() == self.swap.val() && self.len.val() == 1;
            self.is_malformed.d.next = self.operation.val() > self.last_operation.val()
                || (self.operation.val() == self.swap.val() && self.len.val() != 1)
                || (self.operation.val() != self.swap.val() && self.len.val().any());
        }
        if self.rst.val() {
            self.is_active.d.next = false;
            self.is_open.d.next = false;
            self.is_closed.d.next = false;
        }
        self.has_run.next = self.is_closed.q.val();
        self.run.id.next = self.burst_id.q.val();
        self.run.address.next = (self.first_word.q.val() << self.word_in_page.val())
            | (self.page.q.val() << self.above_page.val());
        self.run.words.next = self.words.q.val();
        self.run.strobes.next = self.first_strobes.q.val();
        self.run.is_whole.next = self.all_whole.q.val();
        self.run.ends_burst.next = self.ends_burst.q.val();
        self.run.operation.next = self.kind.q.val();
        self.run.is_malformed.next = self.is_malformed.q.val();
    }
}
