//! Finds whose turn is next.
//!
//! Ports: `successor` is the first bit of `request` after `current`, going round, so `current`
//! itself comes last. With no request it is `current`.
//! Timing: combinational.

use linkloom_verilog::dialect::*;

use super::index_bits;

#[derive(LogicBlock)]
pub struct RoundRobin {
    about: About,
    pub request: Wire<In>,
    pub current: Wire<In>,
    pub successor: Wire<Out>,
    highest: Int,
}

impl RoundRobin {
    pub fn new(count: usize) -> Self {
        Self {
            about: About::new(
                "round_robin",
                format!("The first of {count} requests after the current one, going round."),
            ),
            request: Wire::new(count),
            current: Wire::new(index_bits(count)),
            successor: Wire::new(index_bits(count)),
            highest: Int(count - 1),
        }
    }
}

impl Logic for RoundRobin {
    #[hdl_gen]
    fn update(&mut self) {
        self.successor.next = self.current.val();
        for n in 0..self.request.width() {
            if self.request.val().get_bit(self.highest.val() - n) {
                self.successor.next = (self.highest.val() - n).into();
            }
        }
        for n in 0..self.request.width() {
            if self.request.val().get_bit(self.highest.val() - n)
                && self.current.val() < self.highest.val() - n
            {
                self.successor.next = (self.highest.val() - n).into();
            }
        }
    }
}
