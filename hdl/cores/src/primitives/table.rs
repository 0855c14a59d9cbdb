//! A memory that answers in one cycle, in distributed or block RAM as its depth suits.
//!
//! Ports: `entry` is what was at `address` at the last edge where `look` was high. Looking at an
//! entry at the edge that writes it is not allowed.
//! Reset: none.

use linkloom_verilog::dialect::*;

use super::{Ram, RamStyle};

#[derive(LogicBlock, Default)]
pub struct Table {
    about: About,
    pub clock: Signal<In, Clock>,
    pub write: Signal<In, Bit>,
    pub write_address: Wire<In>,
    pub write_entry: Wire<In>,
    pub look: Signal<In, Bit>,
    pub address: Wire<In>,
    pub entry: Wire<Out>,

    ram: Ram,
    found: Reg,
    is_distributed: Flag,
}

impl Table {
    pub fn new(address_bits: usize, width: usize) -> Self {
        let style: RamStyle = RamStyle::for_depth(1 << address_bits);
        Self {
            about: About::new(
                "table",
                format!(
                    "{} entries of {width} bits, read in one cycle.",
                    1 << address_bits
                ),
            ),
            write_address: Wire::new(address_bits),
            write_entry: Wire::new(width),
            address: Wire::new(address_bits),
            entry: Wire::new(width),
            ram: Ram::new(1 << address_bits, width, style),
            found: Reg::stage(width, style == RamStyle::Distributed),
            is_distributed: Flag::new(style == RamStyle::Distributed),
            ..Self::default()
        }
    }
}

impl Logic for Table {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ram);
        dff_setup!(self, clock, found);
        self.ram.write.next = self.write.val();
        self.ram.write_address.next = self.write_address.val();
        self.ram.write_data.next = self.write_entry.val();
        self.ram.read.next = self.look.val().into();
        self.ram.read_address.next = self.address.val();
        if self.look.val() || !self.is_distributed.val() {
            self.found.d.next = self.ram.read_data.val();
        }
        self.entry.next = self.found.q.val();
    }
}
