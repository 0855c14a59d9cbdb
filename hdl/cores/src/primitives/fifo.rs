//! A first-in, first-out buffer whose oldest word shows without being asked for.
//!
//! Ports: a word goes in when `in_valid` and `in_ready` are high, and out when `out_valid` and
//! `out_ready` are. `empty` is high while it holds nothing.
//! Timing: a word can leave 1 cycle after it entered, or 2 from block RAM. No output depends on an
//! input in the same cycle.
//! Reset: empties it.

use linkloom_verilog::dialect::*;

use super::{Ram, RamStyle, index_bits};

#[derive(LogicBlock, Default)]
pub struct Fifo {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub in_valid: Signal<In, Bit>,
    pub in_ready: Signal<Out, Bit>,
    pub in_data: Wire<In>,
    pub out_valid: Signal<Out, Bit>,
    pub out_ready: Signal<In, Bit>,
    pub out_data: Wire<Out>,
    pub empty: Signal<Out, Bit>,

    ram: Ram,
    /// An address, under a bit that flips on each lap: that tells a full RAM from an empty one.
    write_pointer: Reg,
    read_pointer: Reg,
    /// Block RAM's output register holds a word.
    fetched: DFF<Bit>,
    stored: Signal<Local, Bit>,
    push: Signal<Local, Bit>,
    pull: Signal<Local, Bit>,

    address: Field,
    lap: Const,
    last_address: Const,
    wraps_early: Flag,
    reads_late: Flag,
}

impl Fifo {
    /// `depth` is at least 2.
    pub fn new(depth: usize, width: usize) -> Self {
        let style: RamStyle = RamStyle::for_depth(depth);
        let bits: usize = index_bits(depth);
        Self {
            about: About::new(
                "fifo",
                format!("A FIFO of {depth} words of {width} bits that shows its oldest word."),
            ),
            in_data: Wire::new(width),
            out_data: Wire::new(width),
            ram: Ram::new(depth, width, style),
            write_pointer: Reg::new(bits + 1),
            read_pointer: Reg::new(bits + 1),
            address: Field::new(0, bits),
            lap: Const::new(bits + 1, 1_usize << bits),
            last_address: Const::new(bits, depth - 1),
            wraps_early: Flag::new(!depth.is_power_of_two()),
            reads_late: Flag::new(style == RamStyle::Block),
            ..Self::default()
        }
    }
}

impl Logic for Fifo {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write_pointer, read_pointer, fetched);
        clock!(self, clock, ram);

        self.stored.next = self.write_pointer.q.val() != self.read_pointer.q.val();
        self.in_ready.next =
            self.write_pointer.q.val() != (self.read_pointer.q.val() ^ self.lap.val());
        self.push.next = self.in_valid.val() && self.in_ready.val();
        if self.reads_late.val() {
            self.pull.next = self.stored.val() && (self.out_ready.val() || !self.fetched.q.val());
            self.fetched.d.next =
                self.stored.val() || (self.fetched.q.val() && !self.out_ready.val());
            self.out_valid.next = self.fetched.q.val();
            self.empty.next = !self.stored.val() && !self.fetched.q.val();
        } else {
            self.pull.next = self.stored.val() && self.out_ready.val();
            self.out_valid.next = self.stored.val();
            self.empty.next = !self.stored.val();
        }

        self.ram.write.next = self.push.val();
        self.ram.write_address.next = self.write_pointer.q.val() >> self.address.val();
        self.ram.write_data.next = self.in_data.val();
        self.ram.read.next = self.pull.val().into();
        self.ram.read_address.next = self.read_pointer.q.val() >> self.address.val();
        self.out_data.next = self.ram.read_data.val();

        if self.push.val() {
            self.write_pointer.d.next = self.write_pointer.q.val() + 1;
            if self.wraps_early.val() && self.ram.write_address.val() == self.last_address.val() {
                self.write_pointer.d.next = !self.write_pointer.q.val() & self.lap.val();
            }
        }
        if self.pull.val() {
            self.read_pointer.d.next = self.read_pointer.q.val() + 1;
            if self.wraps_early.val() && self.ram.read_address.val() == self.last_address.val() {
                self.read_pointer.d.next = !self.read_pointer.q.val() & self.lap.val();
            }
        }
        if self.rst.val() {
            self.write_pointer.d.next = 0.into();
            self.read_pointer.d.next = 0.into();
            self.fetched.d.next = false;
        }
    }
}
