//! Takes one slot's operands into its tree's partial result.
//!
//! Members that disagree leave an empty result that is marked as a mismatch. In a broadcast, the
//! one message with a payload is the result.
//!
//! Ports: as `Dispatcher` and `Slots` say. `partial_label` must be steady from a cycle before
//! `starts`.
//! Timing: copying takes a cycle a word. Otherwise the `Alu` sets the pace, an operand at a time.
//! Reset: abandons the job.

use linkloom_verilog::dialect::*;

use super::Alu;
use super::format::{EngineShape, Failures, Label, Operators, Order};

#[derive(LogicBlock, Default)]
pub struct Combiner {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub starts: Signal<In, Bit>,
    pub is_first: Signal<In, Bit>,
    pub label: Wire<In>,
    pub partial_label: Wire<In>,
    pub fetch: Signal<Out, Bit>,
    pub has_more: Signal<In, Bit>,
    pub word: Wire<In>,
    pub partial_word: Wire<In>,
    pub store: Signal<Out, Bit>,
    pub stored_word: Wire<Out>,
    pub store_label: Signal<Out, Bit>,
    pub stored_label: Wire<Out>,
    pub is_busy: Signal<Out, Bit>,

    alu: Alu,
    so_far: Reg,
    is_broadcast: Signal<Local, Bit>,
    disagrees: DFF<Bit>,
    replaces: DFF<Bit>,
    deciding: DFF<Bit>,
    copying: DFF<Bit>,
    computing: DFF<Bit>,
    /// A one for each word of this operand that has yet to be fetched.
    fetches: Reg,
    /// Words on their way from the slots.
    to_copy: Reg,
    to_compute: Reg,

    part: Label,
    order: Order,
    operators: Operators,
    failures: Failures,
    narrow_words: Const,
    wide_words: Const,
}

impl Combiner {
    pub fn new(shape: EngineShape) -> Self {
        let (width, label) = (shape.packet.width(), shape.label_bits());
        Self {
            about: About::new(
                "combiner",
                "Takes one slot's operands into its tree's partial result.",
            ),
            label: Wire::new(label),
            partial_label: Wire::new(label),
            word: Wire::new(width),
            partial_word: Wire::new(width),
            stored_word: Wire::new(width),
            stored_label: Wire::new(label),
            alu: Alu::new(width),
            so_far: Reg::new(label),
            fetches: Reg::new(64 / width),
            to_copy: Reg::new(2),
            to_compute: Reg::new(2),
            part: shape.label(),
            narrow_words: Word::ones(32 / width).into(),
            wide_words: Word::ones(64 / width).into(),
            ..Self::default()
        }
    }
}

impl Logic for Combiner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, alu);
        dff_setup!(
            self, clock, so_far, disagrees, replaces, deciding, copying, computing, fetches,
            to_copy, to_compute
        );
        self.so_far.d.next = self.partial_label.val();
        self.is_broadcast.next =
            self.label.val() >> self.order.operator.val() == self.operators.broadcast.val();
        self.disagrees.d.next = !self.is_first.val()
            && (self.label.val() >> self.part.agreed.val()
                != self.so_far.q.val() >> self.part.agreed.val()
                || ((self.label.val() | self.so_far.q.val()) >> self.part.status.val()).any()
                || (!self.is_broadcast.val()
                    && self.label.val() >> self.part.length.val()
                        != self.so_far.q.val() >> self.part.length.val())
                || (self.is_broadcast.val()
                    && (self.label.val() >> self.part.length.val()).any()
                    && (self.so_far.q.val() >> self.part.length.val()).any()));
        self.replaces.d.next = self.is_first.val()
            || (self.is_broadcast.val() && (self.label.val() >> self.part.length.val()).any());
        self.deciding.d.next = self.starts.val();
        self.store_label.next =
            self.deciding.q.val() && (self.disagrees.q.val() || self.replaces.q.val());
        self.stored_label.next = self.label.val();
        if self.disagrees.q.val() {
            self.stored_label.next = self.failures.mismatch.val() << self.part.status.val();
        }

        self.fetches.d.next = self.fetches.q.val() >> 1;
        if self.deciding.q.val() {
            self.copying.d.next = !self.disagrees.q.val() && self.replaces.q.val();
        } else if !self.has_more.val() {
            self.copying.d.next = false;
        }
        if (self.deciding.q.val() && !self.disagrees.q.val() && !self.replaces.q.val())
            || (self.computing.q.val() && self.alu.is_finished.val())
        {
            self.computing.d.next = self.has_more.val();
            if self.has_more.val() && (self.label.val() >> self.order.is_wide.val()).any() {
                self.fetches.d.next = self.wide_words.val();
            } else if self.has_more.val() {
                self.fetches.d.next = self.narrow_words.val();
            }
        }
        self.to_copy.d.next =
            (self.to_copy.q.val() << 1) | (self.copying.q.val() && self.has_more.val());
        self.to_compute.d.next = (self.to_compute.q.val() << 1) | self.fetches.q.val().get_bit(0);
        self.fetch.next = self.to_copy.d.val().get_bit(0) || self.fetches.q.val().get_bit(0);

        self.alu.rst.next = self.rst.val();
        self.alu.operation.next = self.label.val() >> self.order.operation.val();
        self.alu.give.next = self.to_compute.q.val().get_bit(1);
        self.alu.first.next = self.partial_word.val();
        self.alu.second.next = self.word.val();
        self.store.next = self.to_copy.q.val().get_bit(1) || self.alu.has_result.val();
        self.stored_word.next = self.word.val();
        if self.computing.q.val() {
            self.stored_word.next = self.alu.result.val();
        }
        // The last word is stored before the next job is picked.
        self.is_busy.next = self.copying.q.val() || self.computing.q.val();
        if self.rst.val() {
            self.deciding.d.next = false;
            self.copying.d.next = false;
            self.computing.d.next = false;
            self.fetches.d.next = 0.into();
            self.to_compute.d.next = 0.into();
        }
    }
}
