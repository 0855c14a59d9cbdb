//! Picks a detour for an unordered packet: a link other than its route's, or the same one, on the
//! channel that is kept for detours.
//!
//! It prefers a link that is idle, then one that nobody waits for, and with neither leaves the packet
//! to its route. A packet that is kept waiting changes its mind a limited number of times, and
//! always leaves a detour that has run out of credit. So it never waits for anything but its route.
//!
//! Ports: `detours` and `exit` are the packet's while `has_packet`. It may ask once `may_ask`: for
//! `pick` if that is not zero. `withdraws` takes the `request` back, unless it is `granted`.
//! Timing: `may_ask` comes 2 cycles after `has_packet`, or at once for a packet with no detours.
//! `pick` is zero again 3 cycles after the grant, which is before the shortest packet ends.
//! Reset: while `has_packet` is low.

use linkloom_verilog::dialect::*;

use super::{Detouring, OutlookIn};
use crate::primitives::{RoundRobin, index_bits};

/// A request that meets no rival is granted within this many cycles.
const GRANT_CYCLES: usize = 4;
const SECOND_THOUGHT_BITS: usize = 4;

#[derive(LogicBlock, Default)]
pub struct Chooser {
    about: About,
    pub clock: Signal<In, Clock>,
    pub outlook: OutlookIn,
    pub has_packet: Signal<In, Bit>,
    pub detours: Wire<In>,
    pub exit: Wire<In>,
    pub may_ask: Signal<Out, Bit>,
    pub pick: Wire<Out>,
    pub has_pick: Signal<Out, Bit>,
    pub is_asking: Signal<In, Bit>,
    /// The link that it asks for as a detour, if it does.
    pub request: Wire<In>,
    pub granted: Signal<In, Bit>,
    pub withdraws: Signal<Out, Bit>,

    offered: Reg,
    has_detours: DFF<Bit>,
    age: Reg,
    usable: Reg,
    usable_is_idle: DFF<Bit>,
    may_stray: DFF<Bit>,
    turns: RoundRobin,
    /// Where the search for the next pick starts.
    start: Reg,
    picked_link: Reg,
    decoded: Wire<Local>,
    picked: Reg,
    is_picked: DFF<Bit>,
    pick_is_better: DFF<Bit>,
    /// A one is shifted in for each cycle of this request.
    asked: Reg,
    has_started: DFF<Bit>,
    second_thoughts: Reg,
    is_stranded: DFF<Bit>,
    is_withdrawing: DFF<Bit>,

    reach: Const,
    is_indirect: Flag,
}

impl Chooser {
    /// `reach` has a bit for each link that this queue's packets may stray to.
    pub fn new(detouring: Detouring, reach: u32, exit_bits: usize) -> Self {
        let Detouring { links, is_indirect } = detouring;
        Self {
            about: About::new(
                "chooser",
                "Picks a detour for an unordered packet, and changes its mind if that keeps it waiting.",
            ),
            outlook: OutlookIn::new(links),
            detours: Wire::new(links),
            exit: Wire::new(exit_bits),
            pick: Wire::new(links),
            request: Wire::new(links),
            offered: Reg::new(links),
            age: Reg::new(2),
            usable: Reg::new(links),
            turns: RoundRobin::new(links),
            start: Reg::new(index_bits(links)),
            picked_link: Reg::new(index_bits(links)),
            decoded: Wire::new(links),
            picked: Reg::new(links),
            asked: Reg::new(GRANT_CYCLES),
            second_thoughts: Reg::new(SECOND_THOUGHT_BITS),
            reach: Const::new(links, reach),
            is_indirect: Flag::new(is_indirect),
            ..Self::default()
        }
    }
}

impl Logic for Chooser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            offered,
            has_detours,
            age,
            usable,
            usable_is_idle,
            may_stray
        );
        self.offered.d.next = self.detours.val() & self.reach.val();
        self.has_detours.d.next = (self.detours.val() & self.reach.val()).any();
        self.age.d.next = (self.age.q.val() << 1) | 1;
        self.may_ask.next = self.age.q.val().all() || !self.has_detours.q.val();

        self.usable_is_idle.d.next = (self.offered.q.val() & self.outlook.idle.val()).any();
        self.usable.d.next = self.offered.q.val() & self.outlook.unclaimed.val();
        if self.usable_is_idle.d.val() {
            self.usable.d.next = self.offered.q.val() & self.outlook.idle.val();
        }
        self.may_stray.d.next = self.has_packet.val()
            && !self.has_started.q.val()
            && !self.second_thoughts.q.val().all()
            && (!self.is_indirect.val() || self.outlook.congested.val().get_bit(self.exit.val()));

        dff_setup!(
            self,
            clock,
            start,
            picked_link,
            picked,
            is_picked,
            pick_is_better
        );
        self.turns.request.next = self.usable.q.val();
        self.turns.current.next = self.start.q.val();
        self.picked_link.d.next = self.turns.successor.val();
        for l in 0..self.pick.width() {
            self.decoded.next = self
                .decoded
                .val()
                .replace_bit(l, self.turns.successor.val() == l);
        }
        self.picked.d.next = self.decoded.val() & self.usable.q.val();
        self.is_picked.d.next = self.usable.q.val().any();
        if !self.may_stray.q.val() || !self.has_packet.val() {
            self.picked.d.next = 0.into();
            self.is_picked.d.next = false;
        }
        self.pick_is_better.d.next =
            self.usable_is_idle.q.val() || (self.is_indirect.val() && !self.request.val().any());
        if self.outlook.is_random.val() {
            self.start.d.next = self.outlook.dice.val();
        } else if self.is_picked.q.val() && !self.is_asking.val() {
            self.start.d.next = self.picked_link.q.val();
        }
        self.pick.next = self.picked.q.val();
        self.has_pick.next = self.is_picked.q.val();

        dff_setup!(
            self,
            clock,
            asked,
            has_started,
            second_thoughts,
            is_stranded,
            is_withdrawing
        );
        self.asked.d.next = (self.asked.q.val() << 1) | 1;
        if !self.is_asking.val() || self.is_withdrawing.q.val() {
            self.asked.d.next = 0.into();
        }
        self.has_started.d.next = self.has_started.q.val() || self.granted.val();
        self.is_stranded.d.next = (self.request.val() & !self.outlook.open.val()).any();
        self.is_withdrawing.d.next = self.asked.q.val().all()
            && !(self.is_withdrawing.q.val() || self.has_started.q.val() || self.granted.val())
            && (self.is_stranded.q.val()
                || (self.is_picked.q.val() && self.pick_is_better.q.val()));
        self.withdraws.next = self.is_withdrawing.q.val();
        if self.is_withdrawing.q.val() && !self.second_thoughts.q.val().all() {
            self.second_thoughts.d.next = self.second_thoughts.q.val() + 1;
        }
        if !self.has_packet.val() {
            self.age.d.next = 0.into();
            self.has_started.d.next = false;
            self.second_thoughts.d.next = 0.into();
            self.is_withdrawing.d.next = false;
        }
    }
}
