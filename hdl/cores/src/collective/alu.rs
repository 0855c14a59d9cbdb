//! Combines two operands: integers, or IEEE 754 floats rounded to nearest even.
//!
//! Operands of 32 bits lie in the upper half of the registers, so both sizes share every circuit.
//! One adder sums integers, sums significands, and then rounds and packs in a single addition.
//!
//! Ports: a word of each operand is taken while `give`, lowest first. The result follows on `result`
//! while `has_result`. `is_finished` then says that the next operands may start in the next cycle.
//! `operation` is as in `Order`, and steady from 2 cycles before the first word.
//! Timing: from the last word in to the first out, 1 cycle for logic, 3 for an integer sum, and 4
//! for min and max. A sum of floats takes 12 or more: 1 for each 8 bits or bit of alignment, and 2
//! for each bit of normalisation.
//! Reset: abandons the operands.

use linkloom_verilog::dialect::*;

use super::format::{Operators, Order};

const VALUE_BITS: usize = 64;
/// Guard, round and sticky.
const GUARD_BITS: usize = 3;
const BITS: usize = VALUE_BITS + GUARD_BITS;
const EXPONENT_BITS: usize = 11;
/// An operand that is two to this power of places below the other cannot change it.
const NEAR_BITS: usize = 6;
const STRIDE_BITS: usize = 3;

/// Where one precision's parts lie in a register.
#[derive(Clone, Copy, Default, LogicInterface)]
struct Precision {
    exponent: Field,
    /// With all that lies below it.
    fraction: Field,
    hidden: Field,
    carry: Field,
    last_place: Field,
    quiet: Field,
    /// One less than half of the last place.
    nearly_half: Const,
    infinity: Const,
    /// The lowered exponent of an infinity.
    too_large: Int,
    /// The word that leaves next.
    word: Field,
    last_word: Int,
}

impl Precision {
    fn new(bits: usize, exponent_bits: usize, width: usize) -> Self {
        let (lowest, hidden) = (BITS - bits, BITS - 1 - exponent_bits);
        let exponent: Field = Field::new(hidden, exponent_bits);
        Self {
            exponent,
            fraction: Field::new(0, hidden),
            hidden: Field::new(hidden, 1),
            carry: Field::new(hidden + 1, 1),
            last_place: Field::new(lowest, 1),
            quiet: Field::new(hidden - 1, 1),
            nearly_half: Word::ones(lowest - 1).into(),
            infinity: (Word::ones(exponent_bits) << exponent).into(),
            too_large: Int((1 << exponent_bits) - 2),
            word: Field::new(lowest, width),
            last_word: Int(bits / width - 1),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Alu {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub operation: Wire<In>,
    pub give: Signal<In, Bit>,
    pub first: Wire<In>,
    pub second: Wire<In>,
    pub has_result: Signal<Out, Bit>,
    pub result: Wire<Out>,
    pub is_finished: Signal<Out, Bit>,

    operator: Reg,
    is_signed: DFF<Bit>,
    is_float: DFF<Bit>,
    is_wide: DFF<Bit>,
    is_sum: Signal<Local, Bit>,
    is_logic: Signal<Local, Bit>,

    words: Reg,
    is_last_word: Signal<Local, Bit>,
    is_loaded: Signal<Local, Bit>,
    /// The steps, in order. At most one is set.
    classifying: DFF<Bit>,
    deciding: DFF<Bit>,
    swapping: DFF<Bit>,
    unpacking: DFF<Bit>,
    measuring: DFF<Bit>,
    aligning: DFF<Bit>,
    adding: DFF<Bit>,
    taking: DFF<Bit>,
    testing: DFF<Bit>,
    halving: DFF<Bit>,
    doubling: DFF<Bit>,
    rounding: DFF<Bit>,
    unloading: DFF<Bit>,
    clearing: DFF<Bit>,
    is_unpacked: DFF<Bit>,

    /// It becomes the result.
    a: Reg,
    b: Reg,
    mixed: Wire<Local>,
    addend: Wire<Local>,
    /// The sign, the exponent and the rounding increment, which are added to the significand.
    packed_rest: Wire<Local>,
    total: Reg,
    subtracts: DFF<Bit>,
    carries: DFF<Bit>,

    /// Of the words so far, as unsigned numbers; and the same without the latest top bits.
    is_below: DFF<Bit>,
    is_smaller: DFF<Bit>,
    signs_differ: DFF<Bit>,
    is_less: DFF<Bit>,
    /// For `a` and `b`: the exponent is all ones, and the fraction is not zero.
    is_topmost: Reg,
    has_fraction: Reg,
    is_nan: Wire<Local>,
    swaps: DFF<Bit>,
    gives_nan: DFF<Bit>,
    is_special: DFF<Bit>,
    is_zero: DFF<Bit>,
    sign: DFF<Bit>,
    /// Lowered by one from `measuring` on, since packing adds the hidden bit to it.
    exponent: Reg,
    /// The exponent of `b`, and then how far it has still to be shifted.
    distance: Reg,
    is_far: Signal<Local, Bit>,
    is_aligned: Signal<Local, Bit>,
    overflows: Signal<Local, Bit>,
    is_normal: Signal<Local, Bit>,

    order: Order,
    operators: Operators,
    /// Single, then double.
    precision: Vec<Precision>,
    width: Int,
    top_word: Field,
    magnitude: Field,
    above_carry: Field,
    word_sign: Int,
    sign_bit: Field,
    significand: Field,
    near: Field,
    far: Field,
    strides: Field,
    stride: Int,
    within_stride: Field,
}

impl Alu {
    pub fn new(width: usize) -> Self {
        let order: Order = Order::default();
        let precision: Vec<Precision> = vec![
            Precision::new(32, 8, width),
            Precision::new(VALUE_BITS, EXPONENT_BITS, width),
        ];
        Self {
            about: About::new(
                "alu",
                "Combines two integers or IEEE 754 floats of 32 or 64 bits, over several cycles.",
            ),
            operation: Wire::new(order.operation.width()),
            first: Wire::new(width),
            second: Wire::new(width),
            result: Wire::new(width),
            operator: Reg::new(order.operator.width()),
            words: Reg::new((VALUE_BITS / width).ilog2() as usize),
            a: Reg::new(BITS),
            b: Reg::new(BITS),
            mixed: Wire::new(width),
            addend: Wire::new(BITS),
            packed_rest: Wire::new(BITS),
            total: Reg::new(BITS),
            is_topmost: Reg::new(2),
            has_fraction: Reg::new(2),
            is_nan: Wire::new(2),
            exponent: Reg::new(EXPONENT_BITS),
            distance: Reg::new(EXPONENT_BITS),
            width: Int(width),
            top_word: Field::new(BITS - width, width),
            magnitude: Field::new(0, width - 1),
            above_carry: Field::new(1, width - 1),
            word_sign: Int(width - 1),
            sign_bit: Field::new(BITS - 1, 1),
            significand: Field::new(0, precision[0].carry.end()),
            near: Field::new(0, NEAR_BITS),
            far: Field::new(NEAR_BITS, EXPONENT_BITS - NEAR_BITS),
            strides: Field::new(STRIDE_BITS, NEAR_BITS - STRIDE_BITS),
            stride: Int(1 << STRIDE_BITS),
            within_stride: Field::new(0, 1 << STRIDE_BITS),
            precision,
            ..Self::default()
        }
    }
}

impl Logic for Alu {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            operator,
            is_signed,
            is_float,
            is_wide,
            words,
            is_unpacked
        );
        dff_setup!(
            self,
            clock,
            classifying,
            deciding,
            swapping,
            unpacking,
            measuring,
            aligning,
            adding
        );
        dff_setup!(
            self, clock, taking, testing, halving, doubling, rounding, unloading, clearing
        );
        dff_setup!(
            self,
            clock,
            a,
            b,
            total,
            subtracts,
            carries,
            is_below,
            is_smaller,
            signs_differ
        );
        dff_setup!(
            self,
            clock,
            is_less,
            is_topmost,
            has_fraction,
            swaps,
            gives_nan,
            is_special
        );
        dff_setup!(self, clock, is_zero, sign, exponent, distance);
        self.operator.d.next = self.operation.val() >> self.order.operator.val();
        self.is_signed.d.next = (self.operation.val() >> self.order.is_signed.val()).any();
        self.is_float.d.next = (self.operation.val() >> self.order.is_float.val()).any();
        self.is_wide.d.next = (self.operation.val() >> self.order.is_wide.val()).any();
        self.is_sum.next = self.operator.q.val() == self.operators.sum.val();
        self.is_logic.next = self.operator.q.val() >= self.operators.bitwise_and.val();

        self.mixed.next = self.first.val();
        if self.operator.q.val() == self.operators.bitwise_and.val() {
            self.mixed.next = self.first.val() & self.second.val();
        } else if self.operator.q.val() == self.operators.bitwise_or.val() {
            self.mixed.next = self.first.val() | self.second.val();
        } else if self.operator.q.val() == self.operators.bitwise_xor.val() {
            self.mixed.next = self.first.val() ^ self.second.val();
        }
        if self.give.val() || self.unloading.q.val() {
            self.a.d.next =
                (self.a.q.val() >> self.width.val()) | (self.mixed.val() << self.top_word.val());
            self.words.d.next = self.words.q.val() + 1;
            if self.is_last_word.val() {
                self.words.d.next = 0.into();
            }
        }
        if self.give.val() {
            self.b.d.next =
                (self.b.q.val() >> self.width.val()) | (self.second.val() << self.top_word.val());
            self.is_smaller.d.next = ((self.first.val() >> self.magnitude.val())
                << self.above_carry.val())
                < (((self.second.val() >> self.magnitude.val()) << self.above_carry.val())
                    | (self.is_below.q.val()
                        || (!self.signs_differ.q.val() && self.is_smaller.q.val())));
            self.signs_differ.d.next =
                (self.first.val() ^ self.second.val()).get_bit(self.word_sign.val());
            self.is_below.d.next =
                (!self.first.val() & self.second.val()).get_bit(self.word_sign.val());
        }

        // While the signs differ, `is_below` says that `b` is the negative one.
        self.is_less.d.next = self.is_smaller.q.val()
            != (self.is_float.q.val() && (self.a.q.val() >> self.sign_bit.val()).any());
        if self.signs_differ.q.val() {
            self.is_less.d.next =
                self.is_below.q.val() != (self.is_signed.q.val() || self.is_float.q.val());
        }
        self.is_nan.next = self.is_topmost.q.val() & self.has_fraction.q.val();
        self.swaps.d.next =
            self.is_less.q.val() == (self.operator.q.val() == self.operators.max.val());
        if self.is_sum.val() {
            self.swaps.d.next = self.is_smaller.q.val();
        } else if self.is_float.q.val() && self.is_nan.val().any() {
            self.swaps.d.next = self.is_nan.val().get_bit(0);
        }
        if !self.deciding.q.val() {
            self.swaps.d.next = false;
        }
        if self.swaps.q.val() {
            self.a.d.next = self.b.q.val();
            self.b.d.next = self.a.q.val();
        }
        if self.deciding.q.val() {
            self.gives_nan.d.next = self.is_nan.val().any()
                || (self.is_topmost.q.val().all() && self.signs_differ.q.val());
            self.is_special.d.next = self.is_topmost.q.val().any();
        }

        if self.measuring.q.val() {
            self.distance.d.next = self.exponent.q.val() - self.distance.q.val();
        }
        if self.measuring.q.val() || self.doubling.q.val() {
            self.exponent.d.next = self.exponent.q.val() - 1;
        }
        self.is_far.next = (self.distance.q.val() >> self.far.val()).any();
        self.is_aligned.next = !(self.distance.q.val() >> self.near.val()).any();
        if self.aligning.q.val() && (self.distance.q.val() >> self.strides.val()).any() {
            self.b.d.next = (self.b.q.val() >> self.stride.val())
                | (self.b.q.val() >> self.within_stride.val()).any();
            self.distance.d.next = (self.distance.q.val() >> self.near.val()) - self.stride.val();
        } else if self.aligning.q.val() && !self.is_aligned.val() {
            self.b.d.next = (self.b.q.val() >> 1) | self.b.q.val().get_bit(0);
            self.distance.d.next = (self.distance.q.val() >> self.near.val()) - 1;
        }

        self.addend.next = self.b.q.val();
        if self.subtracts.q.val() {
            self.addend.next = !self.b.q.val();
        }
        self.total.d.next = self.a.q.val() + self.addend.val() + self.carries.q.val();
        self.is_zero.d.next = self.is_zero.q.val() && !self.clearing.q.val();
        if self.taking.q.val() {
            self.a.d.next = self.total.q.val();
            self.is_zero.d.next = !(self.total.q.val() >> self.significand.val()).any();
        }
        if self.halving.q.val() {
            self.a.d.next = (self.a.q.val() >> 1) | self.a.q.val().get_bit(0);
            self.exponent.d.next = self.exponent.q.val() + 1;
        }
        if self.doubling.q.val() {
            self.a.d.next = self.a.q.val() << 1;
        }
        if self.testing.q.val() && self.is_zero.q.val() {
            self.exponent.d.next = 0.into();
        }
        if self.testing.q.val()
            && (self.gives_nan.q.val() || (self.is_zero.q.val() && self.subtracts.q.val()))
        {
            self.sign.d.next = false;
        }

        self.packed_rest.next = 0.into();
        for p in 0..self.precision.len() {
            if p == 0 || self.is_wide.q.val() {
                self.is_last_word.next = self.words.q.val() == self.precision[p].last_word.val();
                self.result.next = self.a.q.val() >> self.precision[p].word.val();
                self.overflows.next = (self.a.q.val() >> self.precision[p].carry.val()).any();
                self.is_normal.next = (self.a.q.val() >> self.precision[p].hidden.val()).any();
            }
            if self.is_wide.q.val() == (p == 1) {
                self.is_topmost.d.next = self
                    .is_topmost
                    .q
                    .val()
                    .replace_bit(
                        0,
                        (self.a.q.val() >> self.precision[p].exponent.val()).all(),
                    )
                    .replace_bit(
                        1,
                        (self.b.q.val() >> self.precision[p].exponent.val()).all(),
                    );
                self.has_fraction.d.next = self
                    .has_fraction
                    .q
                    .val()
                    .replace_bit(
                        0,
                        (self.a.q.val() >> self.precision[p].fraction.val()).any(),
                    )
                    .replace_bit(
                        1,
                        (self.b.q.val() >> self.precision[p].fraction.val()).any(),
                    );
                if self.unpacking.q.val() {
                    // A subnormal number has the exponent 1, and no hidden bit.
                    self.exponent.d.next = (self.a.q.val() >> self.precision[p].exponent.val())
                        | !(self.a.q.val() >> self.precision[p].exponent.val()).any();
                    self.distance.d.next = (self.b.q.val() >> self.precision[p].exponent.val())
                        | !(self.b.q.val() >> self.precision[p].exponent.val()).any();
                    self.a.d.next = (self.a.q.val() >> self.precision[p].fraction.val())
                        | ((self.a.q.val() >> self.precision[p].exponent.val()).any()
                            << self.precision[p].hidden.val());
                    self.b.d.next = (self.b.q.val() >> self.precision[p].fraction.val())
                        | ((self.b.q.val() >> self.precision[p].exponent.val()).any()
                            << self.precision[p].hidden.val());
                }
                if self.testing.q.val()
                    && self.exponent.q.val() == self.precision[p].too_large.val()
                {
                    self.is_special.d.next = true;
                }
                if self.rounding.q.val() {
                    self.carries.d.next =
                        (self.a.q.val() >> self.precision[p].last_place.val()).any();
                    self.packed_rest.next = (self.sign.q.val() << self.sign_bit.val())
                        | (self.exponent.q.val() << self.precision[p].exponent.val())
                        | (self.gives_nan.q.val() << self.precision[p].quiet.val())
                        | self.precision[p].nearly_half.val();
                    if self.is_special.q.val() {
                        self.packed_rest.next =
                            self.packed_rest.val() | self.precision[p].infinity.val();
                    }
                    self.b.d.next = self.packed_rest.val();
                }
            }
        }
        if self.unpacking.q.val() {
            self.sign.d.next = (self.a.q.val() >> self.sign_bit.val()).any();
            self.subtracts.d.next = self.signs_differ.q.val();
            self.carries.d.next = self.signs_differ.q.val();
            self.is_unpacked.d.next = true;
        }
        if self.rounding.q.val() || self.clearing.q.val() {
            self.subtracts.d.next = false;
            self.is_unpacked.d.next = false;
        }
        if self.clearing.q.val() || (self.rounding.q.val() && self.is_special.q.val()) {
            self.a.d.next = 0.into();
        }
        if self.clearing.q.val() {
            self.b.d.next = 0.into();
            self.words.d.next = 0.into();
            self.carries.d.next = false;
            self.is_below.d.next = false;
            self.is_smaller.d.next = false;
        }

        self.is_loaded.next = self.give.val() && self.is_last_word.val();
        self.classifying.d.next = self.is_loaded.val()
            && !self.is_logic.val()
            && (self.is_float.q.val() || !self.is_sum.val());
        self.deciding.d.next = self.classifying.q.val();
        self.swapping.d.next = self.deciding.q.val();
        self.unpacking.d.next = self.swapping.q.val() && self.is_sum.val();
        self.measuring.d.next = self.unpacking.q.val();
        self.aligning.d.next = self.measuring.q.val()
            || (self.aligning.q.val() && !self.is_far.val() && !self.is_aligned.val());
        self.adding.d.next = self.rounding.q.val()
            || (self.is_loaded.val() && self.is_sum.val() && !self.is_float.q.val());
        self.taking.d.next = self.adding.q.val()
            || (self.aligning.q.val() && !self.is_far.val() && self.is_aligned.val());
        self.testing.d.next = (self.taking.q.val() && self.is_unpacked.q.val())
            || (self.aligning.q.val() && self.is_far.val())
            || self.halving.q.val()
            || self.doubling.q.val();
        self.halving.d.next = self.testing.q.val() && self.overflows.val();
        self.doubling.d.next = self.testing.q.val()
            && !self.overflows.val()
            && !self.is_normal.val()
            && !self.is_zero.q.val()
            && self.exponent.q.val().any();
        self.rounding.d.next =
            self.testing.q.val() && !self.halving.d.val() && !self.doubling.d.val();
        self.unloading.d.next = (self.is_loaded.val() && self.is_logic.val())
            || (self.swapping.q.val() && !self.is_sum.val())
            || (self.taking.q.val() && !self.is_unpacked.q.val())
            || (self.unloading.q.val() && !self.is_last_word.val());
        self.clearing.d.next =
            self.rst.val() || (self.unloading.q.val() && self.is_last_word.val());
        self.has_result.next = self.unloading.q.val();
        self.is_finished.next = self.clearing.q.val();
        if self.rst.val() {
            self.classifying.d.next = false;
            self.deciding.d.next = false;
            self.swapping.d.next = false;
            self.unpacking.d.next = false;
            self.measuring.d.next = false;
            self.aligning.d.next = false;
            self.adding.d.next = false;
            self.taking.d.next = false;
            self.testing.d.next = false;
            self.halving.d.next = false;
            self.doubling.d.next = false;
            self.rounding.d.next = false;
            self.unloading.d.next = false;
        }
    }
}
