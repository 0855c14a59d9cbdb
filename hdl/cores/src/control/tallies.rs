//! Eight short counters, each of which is emptied in turn into a long one in `Counters`.
//!
//! Ports: `step` is added in every cycle. A pulse on `turn` empties one counter every other cycle
//! into `amount`, which is zero in between, and then leaves by `next_turn`.
//! Timing: the first amount comes 2 cycles after `turn`, and `next_turn` after 16.
//! Reset: empties them all, and ends the turn.

use linkloom_verilog::dialect::*;

use crate::primitives::value_bits;

pub const GROUP_COUNTERS: usize = 8;
pub const TURN_CYCLES: usize = 2 * GROUP_COUNTERS;

/// The fastest that a count can rise: by `most` at once, and then not again for `every` cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub most: usize,
    pub every: usize,
}

impl Rate {
    pub const fn each_cycle(most: usize) -> Self {
        Self { most, every: 1 }
    }

    pub fn step_bits(self) -> usize {
        value_bits(self.most)
    }

    fn bits_after(self, cycles: usize) -> usize {
        value_bits(self.most * cycles.div_ceil(self.every))
    }
}

pub type Rates = [Rate; GROUP_COUNTERS];

#[derive(LogicBlock, Default)]
pub struct Tallies {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub step: Vec<Wire<In>>,
    pub turn: Signal<In, Bit>,
    pub next_turn: Signal<Out, Bit>,
    pub amount: Wire<Out>,

    token: Reg,
    arrived: Vec<Reg>,
    tally: Vec<Reg>,
    emptied: Reg,
    chosen: Wire<Local>,
    last_cycle: Int,
}

impl Tallies {
    /// A turn must come at least every `sweep` cycles.
    pub fn new(rates: &Rates, sweep: usize) -> Self {
        let tally_bits = rates.map(|rate| rate.bits_after(sweep));
        let amount_bits: usize = tally_bits.into_iter().fold(0, usize::max);
        Self {
            about: About::new(
                "tallies",
                "Eight short counters, each of which is emptied in turn into a long one.",
            ),
            step: (rates.iter().map(|rate| Wire::new(rate.step_bits()))).collect(),
            amount: Wire::new(amount_bits),
            token: Reg::new(TURN_CYCLES),
            arrived: (rates.iter().map(|rate| Reg::new(rate.step_bits()))).collect(),
            tally: tally_bits.into_iter().map(Reg::new).collect(),
            emptied: Reg::new(amount_bits),
            chosen: Wire::new(amount_bits),
            last_cycle: Int(TURN_CYCLES - 1),
            ..Self::default()
        }
    }
}

impl Logic for Tallies {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, token, emptied);
        self.token.d.next = (self.token.q.val() << 1) | self.turn.val();
        self.chosen.next = 0.into();
        for c in 0..self.tally.len() {
            dff_setup!(self, clock, arrived[c], tally[c]);
            self.arrived[c].d.next = self.step[c].val();
            self.tally[c].d.next = self.tally[c].q.val() + self.arrived[c].q.val();
            if self.token.q.val().get_bit(2 * c) {
                self.chosen.next = self.chosen.val() | self.tally[c].q.val();
                self.tally[c].d.next = self.arrived[c].q.val();
            }
            if self.rst.val() {
                self.arrived[c].d.next = 0.into();
                self.tally[c].d.next = 0.into();
            }
        }
        self.emptied.d.next = self.chosen.val();
        if self.rst.val() {
            self.token.d.next = 0.into();
        }
        self.next_turn.next = self.token.q.val().get_bit(self.last_cycle.val());
        self.amount.next = self.emptied.q.val();
    }
}
