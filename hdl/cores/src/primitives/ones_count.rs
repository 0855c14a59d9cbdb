//! Counts the ones in a word, with a register after each small step.
//!
//! Ports: `count` is the number of ones in `bits`, or zero if `valid` was low.
//! Timing: a word every cycle, each taking [`OnesCount::latency`] cycles.
//! Reset: none; it empties itself.

use linkloom_verilog::dialect::*;

use super::value_bits;

/// Three bits, or three comparisons of two bits, add up in one 6-input LUT for each bit of the sum.
const GROUP: usize = 3;

#[derive(LogicBlock, Default)]
pub struct OnesCount {
    about: About,
    pub clock: Signal<In, Clock>,
    pub valid: Signal<In, Bit>,
    pub bits: Wire<In>,
    pub count: Wire<Out>,

    /// The tree, level by level: first the groups, and the whole count last.
    partial: Vec<Reg>,
    group: Vec<Wire<Local>>,
    group_field: Vec<Field>,
    /// For each later partial count, the first of the two neighbours that it adds.
    operand: Vec<Int>,
    sum_field: Vec<Field>,
    carry: Field,
    root: Int,
}

impl OnesCount {
    pub fn latency(width: usize) -> usize {
        1 + super::index_bits(width.div_ceil(GROUP))
    }

    pub fn new(width: usize) -> Self {
        let group_field: Vec<Field> = (0..width)
            .step_by(GROUP)
            .map(|offset| Field::new(offset, GROUP.min(width - offset)))
            .collect();
        let mut largest: Vec<usize> = group_field.iter().map(|field| field.width()).collect();
        let mut operand: Vec<Int> = vec![Int(0); largest.len()];
        let mut level: usize = 0;
        while largest.len() - level > 1 {
            // An odd one out is paired with a count of nothing, which has no bits.
            if (largest.len() - level) % 2 == 1 {
                largest.push(0);
                operand.push(Int(0));
            }
            let next_level: usize = largest.len();
            for left in (level..next_level).step_by(2) {
                largest.push(largest[left] + largest[left + 1]);
                operand.push(Int(left));
            }
            level = next_level;
        }
        let widths = || largest.iter().map(|&most| value_bits(most));
        let summary: String = format!(
            "Counts the ones among {width} bits in {} cycles.",
            Self::latency(width)
        );
        Self {
            about: About::new("ones_count", summary),
            bits: Wire::new(width),
            count: Wire::new(value_bits(width)),
            partial: widths().map(Reg::new).collect(),
            group: (group_field.iter())
                .map(|field| Wire::new(field.width()))
                .collect(),
            group_field,
            operand,
            sum_field: widths().map(|bits| Field::new(0, bits)).collect(),
            carry: Field::new(1, 1),
            root: Int(level),
            ..Self::default()
        }
    }
}

impl Logic for OnesCount {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.partial.len() {
            dff_setup!(self, clock, partial[i]);
        }
        for i in 0..self.group.len() {
            self.group[i].next = self.bits.val() >> self.group_field[i].val();
            // Spelt out as gates: synthesis would give `+` a carry chain, which is slower here.
            self.partial[i].d.next = ((((self.group[i].val().get_bit(0)
                && self.group[i].val().get_bit(1))
                || (self.group[i].val().get_bit(2)
                    && (self.group[i].val().get_bit(0) || self.group[i].val().get_bit(1))))
                << self.carry.val())
                | self.group[i].val().xor())
                >> self.sum_field[i].val();
            if !self.valid.val() {
                self.partial[i].d.next = 0.into();
            }
        }
        for i in self.group.len()..self.partial.len() {
            self.partial[i].d.next = (self.partial[self.operand[i].val()].q.val()
                << self.sum_field[i].val())
                + self.partial[self.operand[i].val() + 1].q.val();
        }
        self.count.next = self.partial[self.root.val()].q.val();
    }
}
