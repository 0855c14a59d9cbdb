//! Walks through the descriptors, and says when each is due.
//!
//! Ports: the passes begin when `run` rises, and end early if it falls. `time` and `is_last` are
//! those of the descriptor at `index`, 2 cycles late. `take` is allowed while `is_due`.
//! Timing: a descriptor can be taken every 4 cycles. One whose time is `t`, and at least 4, can be
//! taken `t` cycles after the last of the pass before.
//! Reset: `run` low.

use linkloom_registers::descriptor::{COUNT, TIME};
use linkloom_registers::traffic::PASSES;
use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

/// From `take` to the first cycle of the next pass, and from comparing to `is_due`.
const TIMER_LEAD: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Schedule {
    about: About,
    pub clock: Signal<In, Clock>,
    pub run: Signal<In, Bit>,
    pub passes: Wire<In>,
    pub is_playing: Signal<Out, Bit>,
    pub index: Wire<Out>,
    pub time: Wire<In>,
    pub is_last: Signal<In, Bit>,
    pub is_due: Signal<Out, Bit>,
    pub take: Signal<In, Bit>,

    was_run: DFF<Bit>,
    playing: DFF<Bit>,
    position: Reg,
    ends_pass: DFF<Bit>,
    /// Fills with ones while a descriptor is fetched.
    fetched: Reg,
    due: DFF<Bit>,
    begins_pass: DFF<Bit>,
    /// It stops when its top bit is set, past every time.
    timer: Reg,
    passes_left: Reg,
    is_endless: DFF<Bit>,
    is_final_pass: DFF<Bit>,

    top_bit: Int,
    lead: Const,
}

impl Schedule {
    pub fn new() -> Self {
        Self {
            about: About::new(
                "schedule",
                "Walks through the descriptors, and says when each is due.",
            ),
            passes: Wire::new(PASSES.width),
            index: Wire::new(index_bits(COUNT)),
            time: Wire::new(TIME.width),
            position: Reg::new(index_bits(COUNT)),
            fetched: Reg::new(2),
            timer: Reg::starting_at(Word::new(TIME.width + 1, TIMER_LEAD)),
            passes_left: Reg::new(PASSES.width),
            top_bit: Int(TIME.width),
            lead: Const::new(TIME.width + 1, TIMER_LEAD),
            ..Self::default()
        }
    }
}

impl Logic for Schedule {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, was_run, playing, position, ends_pass, fetched, due
        );
        dff_setup!(
            self,
            clock,
            begins_pass,
            timer,
            passes_left,
            is_endless,
            is_final_pass
        );
        self.is_playing.next = self.playing.q.val();
        self.index.next = self.position.q.val();
        self.is_due.next = self.due.q.val();

        self.fetched.d.next = (self.fetched.q.val() << 1) | true;
        self.due.d.next = self.fetched.q.val().all() && self.timer.q.val() >= self.time.val();
        self.ends_pass.d.next = self.is_last.val() || self.position.q.val().all();
        self.begins_pass.d.next = self.take.val() && self.ends_pass.q.val();
        if self.take.val() {
            self.position.d.next = self.position.q.val() + 1;
        }
        if self.take.val() || !self.playing.q.val() {
            self.fetched.d.next = 0.into();
            self.due.d.next = false;
        }
        if self.begins_pass.d.val() || !self.playing.q.val() {
            self.position.d.next = 0.into();
        }
        if !self.timer.q.val().get_bit(self.top_bit.val()) {
            self.timer.d.next = self.timer.q.val() + 1;
        }
        if self.begins_pass.q.val() || !self.playing.q.val() {
            self.timer.d.next = self.lead.val();
        }

        self.was_run.d.next = self.run.val();
        self.is_endless.d.next = !self.passes_left.q.val().any();
        self.is_final_pass.d.next = self.passes_left.q.val() == 1;
        if !self.was_run.q.val() {
            self.passes_left.d.next = self.passes.val();
        } else if self.begins_pass.q.val() && !self.is_endless.q.val() {
            self.passes_left.d.next = self.passes_left.q.val() - 1;
        }
        self.playing.d.next = self.run.val()
            && (!self.was_run.q.val()
                || (self.playing.q.val()
                    && !(self.begins_pass.q.val() && self.is_final_pass.q.val())));
    }
}
