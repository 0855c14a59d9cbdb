//! Takes a transceiver through a table of reset steps.
//!
//! Each step drives `controls`, and ends once its conditions have held for its time. The last step
//! has no end. A condition must go on holding in all later steps, or the sequence falls back.
//! It starts again from the top if 3 to 4 `tock`s pass without its being in the last step with
//! `is_content` high: a receiver that locked to an open cable may not find a signal that comes later.
//!
//! Ports: `conditions` and `is_content` may be asynchronous. `tick` and `tock` are a `Timebase`'s.
//! Timing: `controls` is a register. A condition counts 2 cycles late.
//! Reset: holds the first step, which is also the state after configuration.

use linkloom_cores::primitives::{Synchroniser, index_bits, value_bits};
use linkloom_verilog::dialect::*;

const PATIENCE_TOCKS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// For the module's header.
    pub meaning: &'static str,
    /// The bits of `controls` that are high.
    pub controls: &'static [usize],
    /// The bits of `conditions` that must be high.
    pub awaits: &'static [usize],
    /// The least time for which they must be.
    pub microseconds: usize,
    /// The step to go back to if they fall in a later one.
    pub fallback: usize,
}

impl Step {
    /// One that waits only for a microsecond.
    pub const fn new(meaning: &'static str, controls: &'static [usize]) -> Self {
        Self {
            meaning,
            controls,
            awaits: &[],
            microseconds: 1,
            fallback: 0,
        }
    }

    pub const fn until(
        self,
        awaits: &'static [usize],
        microseconds: usize,
        fallback: usize,
    ) -> Self {
        Self {
            awaits,
            microseconds,
            fallback,
            ..self
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Sequence {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub tock: Signal<In, Bit>,
    pub conditions: Wire<In>,
    pub is_content: Wire<In>,
    pub controls: Wire<Out>,

    heard: Synchroniser,
    content: Synchroniser,
    step: Reg,
    ticks: Reg,
    tocks: Reg,
    driven: Reg,
    is_unmet: Vec<Signal<Local, Bit>>,
    is_waiting: Signal<Local, Bit>,
    is_over: Signal<Local, Bit>,
    has_fallen: Signal<Local, Bit>,
    fallen_to: Wire<Local>,

    drives: Vec<Const>,
    awaits: Vec<Const>,
    /// Counting up, `ticks` first has all these bits at this value.
    length: Vec<Const>,
    fallback: Vec<Const>,
    last: Int,
    patience_bit: Int,
}

impl Sequence {
    pub fn new(name: &str, conditions: usize, steps: &[Step]) -> Self {
        let mask = |width: usize, bits: &[usize]| {
            Word::from_bits((0..width).map(|bit| bits.contains(&bit)))
        };
        let highest = steps.iter().flat_map(|step| step.controls).max();
        let (controls, step_bits) = (highest.map_or(0, |bit| bit + 1), index_bits(steps.len()));
        let ending: &[Step] = &steps[..steps.len() - 1];
        // The first tick can come at once.
        let lengths = ending.iter().map(|step| step.microseconds + 1);
        let tick_bits: usize = value_bits(lengths.clone().max().unwrap_or(0));
        let listed: Vec<String> = (steps.iter().enumerate())
            .map(|(number, step)| format!("{number}: {}", step.meaning))
            .collect();
        Self {
            about: About::new(
                name,
                format!("A reset sequence. Its steps are:\n{}", listed.join("\n")),
            ),
            conditions: Wire::new(conditions),
            is_content: Wire::new(1),
            controls: Wire::new(controls),
            heard: Synchroniser::new(conditions),
            content: Synchroniser::new(1),
            step: Reg::new(step_bits),
            ticks: Reg::new(tick_bits),
            tocks: Reg::new(index_bits(PATIENCE_TOCKS) + 1),
            driven: Reg::starting_at(mask(controls, steps[0].controls)),
            drives: (steps
                .iter()
                .map(|step| mask(controls, step.controls).into()))
            .collect(),
            awaits: (ending
                .iter()
                .map(|step| mask(conditions, step.awaits).into()))
            .collect(),
            length: lengths.map(|ticks| Const::new(tick_bits, ticks)).collect(),
            fallback: (ending
                .iter()
                .map(|step| Const::new(step_bits, step.fallback)))
            .collect(),
            is_unmet: ending.iter().map(|_| Signal::default()).collect(),
            fallen_to: Wire::new(step_bits),
            last: Int(ending.len()),
            patience_bit: Int(index_bits(PATIENCE_TOCKS)),
            ..Self::default()
        }
    }
}

impl Logic for Sequence {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, ticks, tocks, driven);
        clock!(self, clock, heard, content);
        self.heard.unsettled.next = self.conditions.val();
        self.content.unsettled.next = self.is_content.val();
        if self.tick.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        if self.tock.val() {
            self.tocks.d.next = self.tocks.q.val() + 1;
        }

        self.is_waiting.next = false;
        self.is_over.next = false;
        self.has_fallen.next = false;
        self.fallen_to.next = 0.into();
        for s in 0..self.awaits.len() {
            self.is_unmet[s].next = (self.awaits[s].val() & !self.heard.settled.val()).any();
            if self.step.q.val() == s {
                self.is_waiting.next = self.is_unmet[s].val();
                self.is_over.next = !(self.length[s].val() & !self.ticks.q.val()).any();
            }
            if self.is_unmet[s].val() && self.step.q.val() > s && !self.has_fallen.val() {
                self.fallen_to.next = self.fallback[s].val();
                self.has_fallen.next = true;
            }
        }
        if self.has_fallen.val() {
            self.step.d.next = self.fallen_to.val();
        } else if self.is_over.val() && !self.is_waiting.val() {
            self.step.d.next = self.step.q.val() + 1;
        }
        if self.has_fallen.val() || self.is_waiting.val() || self.is_over.val() {
            self.ticks.d.next = 0.into();
        }

        if self.step.q.val() == self.last.val() && self.content.settled.val().any() {
            self.tocks.d.next = 0.into();
        }
        if self.rst.val() || self.tocks.q.val().get_bit(self.patience_bit.val()) {
            self.step.d.next = 0.into();
            self.ticks.d.next = 0.into();
            self.tocks.d.next = 0.into();
        }

        for s in 0..self.drives.len() {
            if self.step.q.val() == s {
                self.driven.d.next = self.drives[s].val();
            }
        }
        self.controls.next = self.driven.q.val();
    }
}
