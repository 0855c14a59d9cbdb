//! A 64-bit count that can be nudged and set, with no long carry chain.
//!
//! Ports: `step` is added to the low bits in every cycle. `loads` has a bit for each upper part,
//! which takes `upper`; no carry may come within 2 cycles of that, or of another.
//! Timing: a step shows 2 cycles later, in all bits at once.
//! Reset: to zero.

use linkloom_verilog::dialect::*;

use super::format::{COUNT_BITS, LOW_BITS, UPPER_BITS, UPPER_PARTS, upper_parts};

#[derive(LogicBlock, Default)]
pub struct Count {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub step: Wire<In>,
    pub loads: Wire<In>,
    pub upper: Wire<In>,
    pub count: Wire<Out>,

    /// Under the carry out of it.
    low: Reg,
    low_shown: Reg,
    part: Vec<Reg>,
    /// A bit for each part: those below it are all ones.
    is_reached: Reg,
    below_is_full: Signal<Local, Bit>,
    reached: Wire<Local>,

    low_bits: Field,
    with_carry: Field,
    carry: Int,
    place: Vec<Field>,
}

impl Count {
    pub fn new() -> Self {
        Self {
            about: About::new("count", "A 64-bit count that can be nudged and set."),
            step: Wire::new(LOW_BITS),
            loads: Wire::new(UPPER_PARTS),
            upper: Wire::new(UPPER_BITS),
            count: Wire::new(COUNT_BITS),
            low: Reg::new(LOW_BITS + 1),
            low_shown: Reg::new(LOW_BITS),
            part: Reg::many(UPPER_PARTS, UPPER_BITS),
            is_reached: Reg::new(UPPER_PARTS),
            reached: Wire::new(UPPER_PARTS),
            low_bits: Field::new(0, LOW_BITS),
            with_carry: Field::new(0, LOW_BITS + 1),
            carry: Int(LOW_BITS),
            place: upper_parts(),
            ..Self::default()
        }
    }
}

impl Logic for Count {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, low, low_shown, is_reached);
        self.low_shown.d.next = self.low.q.val() >> self.low_bits.val();
        self.low.d.next =
            ((self.low.q.val() >> self.low_bits.val()) << self.with_carry.val()) + self.step.val();
        self.count.next = self.low_shown.q.val();
        self.below_is_full.next = true;
        for p in 0..self.part.len() {
            dff_setup!(self, clock, part[p]);
            self.reached.next = self.reached.val().replace_bit(p, self.below_is_full.val());
            self.below_is_full.next = self.below_is_full.val() && self.part[p].q.val().all();
            if self.low.q.val().get_bit(self.carry.val()) && self.is_reached.q.val().get_bit(p) {
                self.part[p].d.next = self.part[p].q.val() + 1;
            }
            if self.loads.val().get_bit(p) {
                self.part[p].d.next = self.upper.val();
            }
            if self.rst.val() {
                self.part[p].d.next = 0.into();
            }
            self.count.next = self.count.val() | (self.part[p].q.val() << self.place[p].val());
        }
        self.is_reached.d.next = self.reached.val();
        if self.rst.val() {
            self.low.d.next = 0.into();
            self.low_shown.d.next = 0.into();
        }
    }
}
