//! Passes the masters' accesses to the slaves, one at a time. `bus` has the rules.
//!
//! Ports: master 0 is the mailroom, and master 1, if there is one, the processor. They take turns.
//! A block with several slaves joins them to a `Splitter`.
//! Timing: `start` comes 2 cycles after `request`, and `done` 1 cycle after the slave's.
//! Reset: abandons the access.

use linkloom_verilog::dialect::*;

use super::bus::{AccessIn, AccessOut, DATA_BITS, RequestIn, WORD_ADDRESS_BITS};
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Hub {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub master: Vec<RequestIn>,
    pub slaves: AccessOut,

    /// While idle, it passes from master to master.
    turn: Reg,
    is_asked: Signal<Local, Bit>,
    is_busy: DFF<Bit>,
    is_granted: DFF<Bit>,
    starts: DFF<Bit>,
    write: DFF<Bit>,
    address: Reg,
    write_data: Reg,
    waited: Reg,
    is_done: DFF<Bit>,
    was_done: DFF<Bit>,
    has_failed: DFF<Bit>,
    read_data: Reg,
    gives_up: Int,
}

impl Hub {
    /// Longer than a sweep of the most counters.
    pub const PATIENCE: usize = 2048;

    pub fn new(has_processor: bool) -> Self {
        let masters: usize = 1 + usize::from(has_processor);
        Self {
            about: About::new("hub", "Passes accesses to the registers, one at a time."),
            master: (0..masters).map(|_| RequestIn::default()).collect(),
            turn: Reg::new(index_bits(masters)),
            address: Reg::new(WORD_ADDRESS_BITS),
            write_data: Reg::new(DATA_BITS),
            waited: Reg::new(index_bits(Self::PATIENCE) + 1),
            read_data: Reg::new(DATA_BITS),
            gives_up: Int(index_bits(Self::PATIENCE)),
            ..Self::default()
        }
    }
}

impl Logic for Hub {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, turn, is_busy, is_granted, starts, write, address, write_data
        );
        dff_setup!(
            self, clock, waited, is_done, was_done, has_failed, read_data
        );
        for m in 0..self.master.len() {
            // The master holds these steady, so they need no enable.
            if m == 0 || self.turn.q.val() == m {
                self.is_asked.next = self.master[m].request.val();
                self.write.d.next = self.master[m].write.val();
                self.address.d.next = self.master[m].address.val();
                self.write_data.d.next = self.master[m].write_data.val();
            }
            self.master[m].done.next = self.is_done.q.val() && self.turn.q.val() == m;
            self.master[m].failed.next = self.has_failed.q.val();
            self.master[m].read_data.next = self.read_data.q.val();
        }
        self.is_granted.d.next = !self.is_busy.q.val() && self.is_asked.val();
        self.starts.d.next = self.is_granted.q.val();
        self.is_busy.d.next =
            self.is_granted.d.val() || (self.is_busy.q.val() && !self.was_done.q.val());
        if !self.is_busy.d.val() {
            self.turn.d.next = !self.turn.q.val();
        }
        self.waited.d.next = self.waited.q.val() + 1;
        self.has_failed.d.next =
            self.waited.q.val().get_bit(self.gives_up.val()) && !self.slaves.done.val();
        if !self.is_busy.q.val() || self.is_done.d.val() {
            self.waited.d.next = 0.into();
        }
        self.is_done.d.next =
            self.slaves.done.val() || self.waited.q.val().get_bit(self.gives_up.val());
        self.was_done.d.next = self.is_done.q.val();
        self.read_data.d.next = self.slaves.read_data.val();
        if self.rst.val() {
            self.is_busy.d.next = false;
            self.is_granted.d.next = false;
            self.starts.d.next = false;
        }

        self.slaves.start.next = self.starts.q.val();
        self.slaves.write.next = self.write.q.val();
        self.slaves.by_mail.next = self.turn.q.val() == 0;
        self.slaves.address.next = self.address.q.val();
        self.slaves.write_data.next = self.write_data.q.val();
    }
}

/// Shows an access to several slaves, and merges their answers. Combinational.
#[derive(LogicBlock, Default)]
pub struct Splitter {
    about: About,
    pub bus: AccessIn,
    pub slave: Vec<AccessOut>,
}

impl Splitter {
    pub fn new(slaves: usize) -> Self {
        Self {
            about: About::new(
                "splitter",
                "Shows a register access to several slaves, and merges their answers.",
            ),
            slave: (0..slaves).map(|_| AccessOut::default()).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Splitter {
    #[hdl_gen]
    fn update(&mut self) {
        self.bus.done.next = false;
        self.bus.read_data.next = 0.into();
        for s in 0..self.slave.len() {
            self.slave[s].start.next = self.bus.start.val();
            self.slave[s].write.next = self.bus.write.val();
            self.slave[s].by_mail.next = self.bus.by_mail.val();
            self.slave[s].address.next = self.bus.address.val();
            self.slave[s].write_data.next = self.bus.write_data.val();
            self.bus.done.next = self.bus.done.val() || self.slave[s].done.val();
            self.bus.read_data.next = self.bus.read_data.val() | self.slave[s].read_data.val();
        }
    }
}
