//! Takes a bus slave's accesses to the hub, and sees that each one is answered.
//!
//! Ports: `slave` is on `bus_clk`, and is a master's end of the register bus, but it may withdraw a
//! request when it is reset. `failed` and `read_data` hold until the next `done`. An access fails
//! while the core is in reset, and after `2^PATIENCE_BITS` cycles if `clock` stands still; it is
//! then not made later, unless it had begun. But a read of `MAGIC` gives zero in place of failing, so
//! that software can wait for the core without a bus error.
//! Timing: with two clocks, a toggle crosses each way, and the rest is steady while it does. Every
//! path between them needs a maximum delay of one period of the faster.
//! Reset: none on `bus_clk`, since the toggles must stay in step.

use linkloom_registers::node;
use linkloom_verilog::dialect::*;

use crate::control::bus::{DATA_BITS, RequestIn, RequestOut, WORD_ADDRESS_BITS};
use crate::control::word;
use crate::primitives::Synchroniser;

/// Longer than the hub takes to fail two accesses, at the slowest `clock` and the fastest bus.
pub const PATIENCE_BITS: usize = 17;

/// A slave can still answer an access from before reset for this long.
const RECOVERY_CYCLES: usize = 8;

#[derive(LogicBlock, Default)]
pub struct Teller {
    about: About,
    pub bus_clk: Signal<In, Clock>,
    pub slave: RequestIn,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub hub: RequestOut,

    asked: DFF<Bit>,
    is_pending: DFF<Bit>,
    /// The slave still wants the pending access's answer.
    is_owed: DFF<Bit>,
    is_abandoned: DFF<Bit>,
    launches: Signal<Local, Bit>,
    returns: Signal<Local, Bit>,
    gives_up: Signal<Local, Bit>,
    asked_write: DFF<Bit>,
    asked_address: Reg,
    asked_data: Reg,
    waited: Reg,
    is_probe: DFF<Bit>,
    is_done: DFF<Bit>,
    has_failed: DFF<Bit>,
    result: Reg,

    forth: Vec<Synchroniser>,
    back: Vec<Synchroniser>,
    asked_seen: Signal<Local, Bit>,
    abandoned_seen: Signal<Local, Bit>,
    answered_seen: Signal<Local, Bit>,

    were_reset: Reg,
    refuses: DFF<Bit>,
    taken: DFF<Bit>,
    begins: DFF<Bit>,
    requests: DFF<Bit>,
    write: DFF<Bit>,
    address: Reg,
    write_data: Reg,
    failed: DFF<Bit>,
    read_data: Reg,
    answered: DFF<Bit>,

    magic: Int,
    too_long: Int,
    abandoned: Field,
}

impl Teller {
    /// Unless it `crosses`, `bus_clk` must be `clock`.
    pub fn new(crosses: bool) -> Self {
        Self {
            about: About::new(
                "teller",
                "Takes a bus slave's accesses to the hub, and sees that each one is answered.",
            ),
            asked_address: Reg::new(WORD_ADDRESS_BITS),
            asked_data: Reg::new(DATA_BITS),
            waited: Reg::new(usize::from(crosses) * (PATIENCE_BITS + 1)),
            result: Reg::new(DATA_BITS),
            forth: optional(crosses.then(|| Synchroniser::new(2))),
            back: optional(crosses.then(|| Synchroniser::new(1))),
            were_reset: Reg::new(RECOVERY_CYCLES),
            address: Reg::new(WORD_ADDRESS_BITS),
            write_data: Reg::new(DATA_BITS),
            read_data: Reg::new(DATA_BITS),
            magic: word(node::MAGIC),
            too_long: Int(PATIENCE_BITS),
            abandoned: Field::new(1, 1),
            ..Self::default()
        }
    }
}

impl Logic for Teller {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            bus_clk,
            asked,
            is_pending,
            is_owed,
            is_abandoned,
            asked_write
        );
        dff_setup!(
            self,
            bus_clk,
            asked_address,
            asked_data,
            waited,
            is_done,
            has_failed,
            result
        );
        dff_setup!(
            self, clock, were_reset, refuses, taken, begins, requests, write, address
        );
        dff_setup!(self, clock, write_data, failed, read_data, answered);
        self.asked_seen.next = self.asked.q.val();
        self.abandoned_seen.next = false;
        self.answered_seen.next = self.answered.q.val();
        self.gives_up.next = false;
        for only in 0..self.forth.len() {
            clock!(self, clock, forth[only]);
            clock!(self, bus_clk, back[only]);
            self.forth[only].unsettled.next =
                (self.is_abandoned.q.val() << self.abandoned.val()) | self.asked.q.val();
            self.asked_seen.next = self.forth[only].settled.val().get_bit(0);
            self.abandoned_seen.next =
                (self.forth[only].settled.val() >> self.abandoned.val()).any();
            self.back[only].unsettled.next = self.answered.q.val().into();
            self.answered_seen.next = self.back[only].settled.val().any();
            self.gives_up.next = self.waited.q.val().get_bit(self.too_long.val())
                && self.is_pending.q.val()
                && !self.is_done.q.val();
        }

        // On `bus_clk`.
        self.launches.next = self.slave.request.val()
            && !self.is_pending.q.val()
            && !self.is_abandoned.q.val()
            && !self.is_done.q.val();
        self.returns.next =
            self.is_pending.q.val() && self.answered_seen.val() == self.asked.q.val();
        if !self.is_pending.q.val() {
            self.asked_write.d.next = self.slave.write.val();
            self.asked_address.d.next = self.slave.address.val();
            self.asked_data.d.next = self.slave.write_data.val();
        }
        self.asked.d.next = self.asked.q.val() != self.launches.val();
        self.is_pending.d.next =
            self.launches.val() || (self.is_pending.q.val() && !self.returns.val());
        self.is_owed.d.next = self.launches.val()
            || (self.is_owed.q.val() && self.slave.request.val() && !self.is_done.q.val());
        self.is_abandoned.d.next = self.is_pending.q.val() && !self.is_owed.q.val();
        self.waited.d.next = self.waited.q.val() + 1;
        if !self.slave.request.val() || self.is_done.q.val() {
            self.waited.d.next = 0.into();
        }
        clock!(self, bus_clk, is_probe);
        self.is_probe.d.next =
            !self.slave.write.val() && self.slave.address.val() == self.magic.val();
        self.is_done.d.next = false;
        if self.returns.val() && self.is_owed.q.val() && !self.is_done.q.val() {
            self.is_done.d.next = self.slave.request.val();
            self.has_failed.d.next = self.failed.q.val() && !self.is_probe.q.val();
            self.result.d.next = self.read_data.q.val();
        } else if self.gives_up.val() && self.slave.request.val() {
            self.is_done.d.next = true;
            self.has_failed.d.next = !self.is_probe.q.val();
            self.result.d.next = 0.into();
        }
        self.slave.done.next = self.is_done.q.val();
        self.slave.failed.next = self.has_failed.q.val();
        self.slave.read_data.next = self.result.q.val();

        // On `clock`.
        self.were_reset.d.next = (self.were_reset.q.val() << 1) | self.rst.val();
        self.refuses.d.next = self.rst.val() || self.were_reset.q.val().any();
        self.taken.d.next = self.asked_seen.val();
        self.begins.d.next = self.asked_seen.val() != self.taken.q.val();
        if self.begins.q.val() {
            self.requests.d.next = !self.abandoned_seen.val() && !self.refuses.q.val();
            self.write.d.next = self.asked_write.q.val();
            self.address.d.next = self.asked_address.q.val();
            self.write_data.d.next = self.asked_data.q.val();
        } else if self.hub.done.val() || self.refuses.q.val() {
            self.requests.d.next = false;
        }
        if self.begins.q.val() || self.requests.q.val() {
            self.failed.d.next =
                self.begins.q.val() || self.refuses.q.val() || self.hub.failed.val();
            self.answered.d.next = self.answered.q.val() == self.requests.d.val();
        }
        if self.begins.q.val() || (self.requests.q.val() && self.refuses.q.val()) {
            self.read_data.d.next = 0.into();
        } else if self.requests.q.val() {
            self.read_data.d.next = self.hub.read_data.val();
        }
        self.hub.request.next = self.requests.q.val();
        self.hub.write.next = self.write.q.val();
        self.hub.address.next = self.address.q.val();
        self.hub.write_data.next = self.write_data.q.val();
    }
}
