//! Keeps a context for each sender in block RAM, and fetches it when the sender changes.
//!
//! Ports: `current` is the context of `owner`, and is saved in every cycle. While `switches`, its
//! keeper must take `next_one` in its place.
//! Timing: `switches` comes `Contexts::CYCLES` cycles after a word from another sender `arrives`.
//! At least 4 idle cycles must come before such a word.
//! Reset: `clear` saves `current` for every sender, and must last until `is_clear`.

use linkloom_verilog::dialect::*;

use crate::primitives::{Ram, RamStyle};

#[derive(LogicBlock, Default)]
pub struct Contexts {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub is_clear: Signal<Out, Bit>,
    pub arrives: Signal<In, Bit>,
    pub sender: Wire<In>,
    pub current: Wire<In>,
    pub owner: Wire<Out>,
    pub switches: Signal<Out, Bit>,
    pub next_one: Wire<Out>,

    ram: Ram,
    wanted: Reg,
    saved: Reg,
    /// The context is being read, and then registered.
    fetching: DFF<Bit>,
    has_fetched: DFF<Bit>,
    found: Reg,
    /// A one enters each time that the clearing passes the last sender: twice is a whole lap.
    laps: Reg,
}

impl Contexts {
    pub const CYCLES: usize = 3;

    pub fn new(node_bits: usize, width: usize) -> Self {
        Self {
            about: About::new(
                "contexts",
                "What the checker knows of each sender, in block RAM.",
            ),
            sender: Wire::new(node_bits),
            current: Wire::new(width),
            owner: Wire::new(node_bits),
            next_one: Wire::new(width),
            ram: Ram::new(1 << node_bits, width, RamStyle::Block),
            wanted: Reg::new(node_bits),
            saved: Reg::new(node_bits),
            found: Reg::new(width),
            laps: Reg::new(2),
            ..Self::default()
        }
    }
}

impl Logic for Contexts {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            wanted,
            saved,
            fetching,
            has_fetched,
            found,
            laps
        );
        if self.arrives.val() {
            self.wanted.d.next = self.sender.val();
        }
        self.fetching.d.next = self.wanted.q.val() != self.saved.q.val()
            && !self.fetching.q.val()
            && !self.has_fetched.q.val();
        self.has_fetched.d.next = self.fetching.q.val();
        if self.has_fetched.q.val() {
            self.saved.d.next = self.wanted.q.val();
        }

        // A word that is read as it is written is the owner's, which is never taken.
        clock!(self, clock, ram);
        self.ram.write.next = true;
        self.ram.write_address.next = self.saved.q.val();
        self.ram.write_data.next = self.current.val();
        self.ram.read.next = 1.into();
        self.ram.read_address.next = self.wanted.q.val();
        self.found.d.next = self.ram.read_data.val();
        self.owner.next = self.saved.q.val();
        self.switches.next = self.has_fetched.q.val();
        self.next_one.next = self.found.q.val();

        self.is_clear.next = self.laps.q.val().all();
        if self.clear.val() {
            self.saved.d.next = self.saved.q.val() + 1;
            self.fetching.d.next = false;
            self.has_fetched.d.next = false;
            if self.saved.q.val().all() {
                self.laps.d.next = (self.laps.q.val() << 1) | true;
            }
        } else {
            self.laps.d.next = 0.into();
        }
    }
}
