//! A small FIFO from one clock domain to another.
//!
//! Ports: as `Fifo`. The `in_*` ports and `in_empty` are on `in_clk`, and the rest on `out_clk`.
//! Timing: a word can leave about 5 edges of `out_clk` after it entered. It keeps up with the slower
//! clock. The paths between the clocks need a maximum delay of one period of the faster.
//! Reset: none. To empty it, read it.

use linkloom_verilog::dialect::*;

use super::{GrayPointer, Ram, RamStyle};

const ADDRESS_BITS: usize = 4;

#[derive(LogicBlock, Default)]
pub struct CrossingFifo {
    about: About,
    pub in_clk: Signal<In, Clock>,
    pub in_valid: Signal<In, Bit>,
    pub in_ready: Signal<Out, Bit>,
    pub in_data: Wire<In>,
    /// Everything written has been read.
    pub in_empty: Signal<Out, Bit>,
    pub out_clk: Signal<In, Clock>,
    pub out_valid: Signal<Out, Bit>,
    pub out_ready: Signal<In, Bit>,
    pub out_data: Wire<Out>,

    ram: Ram,
    written: GrayPointer,
    read: GrayPointer,
    address: Field,
    lap: Const,
}

impl CrossingFifo {
    pub fn new(width: usize) -> Self {
        Self {
            about: About::new(
                "crossing_fifo",
                "A FIFO from `in_clk` to `out_clk`. Constrain the paths between them to one period, without clock skew.",
            ),
            in_data: Wire::new(width),
            out_data: Wire::new(width),
            ram: Ram::new(1 << ADDRESS_BITS, width, RamStyle::Distributed),
            written: GrayPointer::new(ADDRESS_BITS + 1),
            read: GrayPointer::new(ADDRESS_BITS + 1),
            address: Field::new(0, ADDRESS_BITS),
            lap: Const::new(ADDRESS_BITS + 1, 1 << ADDRESS_BITS),
            ..Self::default()
        }
    }
}

impl Logic for CrossingFifo {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, in_clk, ram, read);
        self.written.source_clk.next = self.in_clk.val();
        self.in_ready.next = self.written.count.val() != self.read.seen.val() ^ self.lap.val();
        self.in_empty.next = self.written.count.val() == self.read.seen.val();
        self.written.advance.next = self.in_valid.val() && self.in_ready.val();
        self.ram.write.next = self.in_valid.val() && self.in_ready.val();
        self.ram.write_address.next = self.written.count.val() >> self.address.val();
        self.ram.write_data.next = self.in_data.val();

        clock!(self, out_clk, written);
        self.read.source_clk.next = self.out_clk.val();
        self.out_valid.next = self.read.count.val() != self.written.seen.val();
        self.read.advance.next = self.out_valid.val() && self.out_ready.val();
        self.ram.read_address.next = self.read.count.val() >> self.address.val();
        self.out_data.next = self.ram.read_data.val();
    }
}
