//! A short queue that lets a pipeline run on after it is told to stop.
//!
//! Ports: words are taken unconditionally, and 7 more fit after `has_room` falls.
//! Timing: a word is offered 2 cycles after it entered. `has_room` and `out_*` are registers.
//! Reset: empties it.

use linkloom_verilog::dialect::*;

use crate::primitives::{Fifo, index_bits};

const DEPTH: usize = 16;

#[derive(LogicBlock, Default)]
pub struct Outlet {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub in_valid: Signal<In, Bit>,
    pub in_data: Wire<In>,
    pub has_room: Signal<Out, Bit>,
    pub out_valid: Signal<Out, Bit>,
    pub out_ready: Signal<In, Bit>,
    pub out_data: Wire<Out>,

    fifo: Fifo,
    level: Reg,
    is_offered: DFF<Bit>,
    offered: Reg,
    advances: Signal<Local, Bit>,
    pulls: Signal<Local, Bit>,
    half_full: Int,
}

impl Outlet {
    pub fn new(width: usize) -> Self {
        Self {
            about: About::new(
                "outlet",
                "A short queue that lets a pipeline run on after it is told to stop.",
            ),
            in_data: Wire::new(width),
            out_data: Wire::new(width),
            fifo: Fifo::new(DEPTH, width),
            level: Reg::new(index_bits(DEPTH)),
            offered: Reg::new(width),
            half_full: Int(index_bits(DEPTH) - 1),
            ..Self::default()
        }
    }
}

impl Logic for Outlet {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, fifo);
        dff_setup!(self, clock, level, is_offered, offered);
        self.advances.next = self.out_ready.val() || !self.is_offered.q.val();
        self.fifo.rst.next = self.rst.val();
        self.fifo.in_valid.next = self.in_valid.val();
        self.fifo.in_data.next = self.in_data.val();
        self.fifo.out_ready.next = self.advances.val();
        if self.advances.val() {
            self.is_offered.d.next = self.fifo.out_valid.val();
            self.offered.d.next = self.fifo.out_data.val();
        }
        self.pulls.next = self.advances.val() && self.fifo.out_valid.val();
        if self.in_valid.val() && !self.pulls.val() {
            self.level.d.next = self.level.q.val() + 1;
        } else if self.pulls.val() && !self.in_valid.val() {
            self.level.d.next = self.level.q.val() - 1;
        }
        self.has_room.next = !self.level.q.val().get_bit(self.half_full.val());
        self.out_valid.next = self.is_offered.q.val();
        self.out_data.next = self.offered.q.val();
        if self.rst.val() {
            self.level.d.next = 0.into();
            self.is_offered.d.next = false;
        }
    }
}
