//! The count, least, greatest and sum of latencies.
//!
//! Ports: while `sample` is high, `time - stamp - excess` is recorded, unless one was in the cycle
//! before. The count and the sum stop together at 2^31 samples.
//! Timing: the outputs are settled 4 cycles later.
//! Reset: `clear`, after which `least` is all ones.

use linkloom_verilog::dialect::*;

use super::frame::TIME_BITS;

#[derive(LogicBlock, Default)]
pub struct Latencies {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub time: Wire<In>,
    pub sample: Signal<In, Bit>,
    pub stamp: Wire<In>,
    pub count: Wire<Out>,
    pub least: Wire<Out>,
    pub greatest: Wire<Out>,
    pub sum_low: Wire<Out>,
    pub sum_high: Wire<Out>,

    arrival: Reg,
    is_new: DFF<Bit>,
    latency: Reg,
    latency_late: Reg,
    is_less: DFF<Bit>,
    is_more: DFF<Bit>,
    was_new: DFF<Bit>,
    adds: DFF<Bit>,
    samples: Reg,
    lowest: Reg,
    highest: Reg,
    /// Under the carry out of it.
    low: Reg,
    has_added: DFF<Bit>,
    high: Reg,

    excess: Const,
    longest: Const,
    value: Field,
    with_carry: Field,
    top_bit: Int,
    carry: Int,
}

impl Latencies {
    /// `excess` is the cycles that the generator and the checker themselves add.
    pub fn new(excess: usize) -> Self {
        let (wire, register) = (|| Wire::new(TIME_BITS), || Reg::new(TIME_BITS));
        Self {
            about: About::new(
                "latencies",
                "The count, least, greatest and sum of latencies.",
            ),
            time: Wire::new(TIME_BITS),
            stamp: Wire::new(TIME_BITS),
            count: wire(),
            least: wire(),
            greatest: wire(),
            sum_low: wire(),
            sum_high: wire(),
            arrival: register(),
            latency: register(),
            latency_late: register(),
            samples: register(),
            lowest: Reg::starting_at(Word::ones(TIME_BITS)),
            highest: register(),
            low: Reg::new(TIME_BITS + 1),
            high: register(),
            // `arrival` is itself a cycle late.
            excess: Const::new(TIME_BITS, excess - 1),
            longest: Word::ones(TIME_BITS).into(),
            value: Field::new(0, TIME_BITS),
            with_carry: Field::new(0, TIME_BITS + 1),
            top_bit: Int(TIME_BITS - 1),
            carry: Int(TIME_BITS),
            ..Self::default()
        }
    }
}

impl Logic for Latencies {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            arrival,
            is_new,
            latency,
            latency_late,
            is_less,
            is_more,
            was_new
        );
        dff_setup!(
            self, clock, adds, samples, lowest, highest, low, has_added, high
        );
        self.arrival.d.next = self.time.val() - self.excess.val();
        self.is_new.d.next = self.sample.val() && !self.is_new.q.val();
        self.latency.d.next = self.arrival.q.val() - self.stamp.val();

        self.was_new.d.next = self.is_new.q.val();
        self.latency_late.d.next = self.latency.q.val();
        self.is_less.d.next = self.latency.q.val() < self.lowest.q.val();
        self.is_more.d.next = self.latency.q.val() > self.highest.q.val();
        self.adds.d.next = self.is_new.q.val() && !self.samples.q.val().get_bit(self.top_bit.val());

        if self.was_new.q.val() && self.is_less.q.val() {
            self.lowest.d.next = self.latency_late.q.val();
        }
        if self.was_new.q.val() && self.is_more.q.val() {
            self.highest.d.next = self.latency_late.q.val();
        }
        if self.adds.q.val() {
            self.samples.d.next = self.samples.q.val() + 1;
            self.low.d.next = ((self.low.q.val() >> self.value.val()) << self.with_carry.val())
                + self.latency_late.q.val();
        }
        self.has_added.d.next = self.adds.q.val();
        if self.has_added.q.val() && self.low.q.val().get_bit(self.carry.val()) {
            self.high.d.next = self.high.q.val() + 1;
        }

        self.count.next = self.samples.q.val();
        self.least.next = self.lowest.q.val();
        self.greatest.next = self.highest.q.val();
        self.sum_low.next = self.low.q.val() >> self.value.val();
        self.sum_high.next = self.high.q.val();
        if self.clear.val() {
            self.samples.d.next = 0.into();
            self.lowest.d.next = self.longest.val();
            self.highest.d.next = 0.into();
            self.low.d.next = 0.into();
            self.high.d.next = 0.into();
        }
    }
}
