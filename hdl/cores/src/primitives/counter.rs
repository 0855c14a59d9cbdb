//! A wide counter that stops at its largest value, with no long carry chain.
//!
//! Ports: `step` is added in every cycle. `snapshot` copies `count` to `held`, for a reader that
//! needs several cycles.
//! Timing: `count` is always the exact sum of the steps up to 3 cycles ago. A short adder takes
//! the steps. Its carries are far enough apart for each segment above to know in advance whether
//! it must move, and the low bits are shown late, so that all bits change on the same edge.
//! Reset: `clear` zeroes `count` at once, and leaves `held` alone.

use linkloom_verilog::dialect::*;

use super::index_bits;

const SEGMENT_BITS: usize = 15;

/// From one carry to the time when `full` is right for the next.
const CYCLES_BETWEEN_CARRIES: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Counter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub step: Wire<In>,
    pub count: Wire<Out>,
    pub snapshot: Signal<In, Bit>,
    pub held: Wire<Out>,

    /// The low bits, under the carry out of them.
    low: Reg,
    low_late: Reg,
    low_shown: Reg,
    segment: Vec<Reg>,
    incremented: Vec<Wire<Local>>,
    /// A bit for each segment: it is all ones.
    full: Reg,
    /// A bit for each segment: a carry has reached it.
    moves: Reg,
    saturated: DFF<Bit>,
    copy: Reg,
    carry: Signal<Local, Bit>,
    is_full: Wire<Local>,
    is_reached: Wire<Local>,

    low_field: Field,
    low_with_carry: Field,
    low_bits: Int,
    low_ones: Const,
    segment_field: Vec<Field>,
    segment_value: Vec<Field>,
    segment_with_carry: Vec<Field>,
    segment_bits: Vec<Int>,
    segments_below: Vec<Field>,
}

impl Counter {
    /// `width` is at least 3 more than the bits of `largest_step`.
    pub fn new(width: usize, largest_step: usize) -> Self {
        let low_bits: usize = index_bits(CYCLES_BETWEEN_CARRIES * largest_step);
        assert!(width > low_bits, "the counter is too narrow for its step");
        let segment_field: Vec<Field> = (low_bits..width)
            .step_by(SEGMENT_BITS)
            .map(|offset| Field::new(offset, SEGMENT_BITS.min(width - offset)))
            .collect();
        let widths = || segment_field.iter().map(|field| field.width());
        let segments: usize = segment_field.len();
        let summary: String = format!(
            "A {width}-bit counter that adds up to {largest_step} a cycle, 3 cycles late, and saturates."
        );
        Self {
            about: About::new("counter", summary),
            step: Wire::new(super::value_bits(largest_step)),
            count: Wire::new(width),
            held: Wire::new(width),
            low: Reg::new(low_bits + 1),
            low_late: Reg::new(low_bits),
            low_shown: Reg::new(low_bits),
            segment: widths().map(Reg::new).collect(),
            incremented: widths().map(|bits| Wire::new(bits + 1)).collect(),
            full: Reg::new(segments),
            moves: Reg::new(segments),
            copy: Reg::new(width),
            is_full: Wire::new(segments),
            is_reached: Wire::new(segments),
            low_field: Field::new(0, low_bits),
            low_with_carry: Field::new(0, low_bits + 1),
            low_bits: Int(low_bits),
            low_ones: Word::ones(low_bits).into(),
            segment_value: widths().map(|bits| Field::new(0, bits)).collect(),
            segment_with_carry: widths().map(|bits| Field::new(0, bits + 1)).collect(),
            segment_bits: widths().map(Int).collect(),
            segments_below: (0..segments).map(|i| Field::new(0, i)).collect(),
            segment_field,
            ..Self::default()
        }
    }
}

impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, low, low_late, low_shown, full, moves, saturated, copy
        );

        self.low.d.next = ((self.low.q.val() >> self.low_field.val()) << self.low_with_carry.val())
            + self.step.val();
        self.carry.next = self.low.q.val().get_bit(self.low_bits.val());
        self.low_late.d.next = self.low.q.val() >> self.low_field.val();
        self.low_shown.d.next = self.low_late.q.val();
        if self.carry.val() && self.full.q.val().all() {
            self.saturated.d.next = true;
        }
        if self.saturated.q.val() {
            self.low_shown.d.next = self.low_ones.val();
        }

        self.count.next = self.low_shown.q.val();
        for i in 0..self.segment.len() {
            dff_setup!(self, clock, segment[i]);
            // The incrementer's own carry says that the segment is full, at no cost in logic.
            self.incremented[i].next =
                (self.segment[i].q.val() << self.segment_with_carry[i].val()) + 1;
            self.is_full.next = self.is_full.val().replace_bit(
                i,
                self.incremented[i]
                    .val()
                    .get_bit(self.segment_bits[i].val()),
            );
            self.is_reached.next = self.is_reached.val().replace_bit(
                i,
                self.carry.val()
                    && !self.full.q.val().all()
                    && (i == 0 || (self.full.q.val() >> self.segments_below[i].val()).all()),
            );
            if self.moves.q.val().get_bit(i) {
                self.segment[i].d.next = self.incremented[i].val() >> self.segment_value[i].val();
            }
            if self.clear.val() {
                self.segment[i].d.next = 0.into();
            }
            self.count.next =
                self.count.val() | (self.segment[i].q.val() << self.segment_field[i].val());
        }

        self.full.d.next = self.is_full.val();
        self.moves.d.next = self.is_reached.val();

        self.held.next = self.copy.q.val();
        if self.snapshot.val() {
            self.copy.d.next = self.count.val();
        }
        if self.clear.val() {
            self.low.d.next = 0.into();
            self.low_late.d.next = 0.into();
            self.low_shown.d.next = 0.into();
            self.moves.d.next = 0.into();
            self.saturated.d.next = false;
        }
    }
}
