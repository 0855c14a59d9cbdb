//! A FIFO in block RAM that erases a packet which ends marked.
//!
//! With cut-through, a packet may be read as it arrives once all before it have been read; it is
//! then `exposed`, and too late to erase. So the RAM never holds more than one marked copy.
//!
//! Ports: as `Fifo`, but the user must keep it from filling, and can from the three pointers.
//! `rewind` reads on from `rewind_to`.
//! Timing: a word can leave 2 cycles after it, or its packet's last word, entered.
//! Reset: empties it.

use linkloom_verilog::dialect::*;

use super::{GoodWords, Ram, RamStyle, index_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    /// Only whole packets can be read, so no marked one ever is.
    Whole,
    /// An exposed packet that ends marked is read to its end.
    CutThrough,
    /// An exposed packet that ends marked is erased too, and the user must rewind.
    CutThroughAndRewind,
}

#[derive(LogicBlock, Default)]
pub struct PacketStore {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub in_valid: Signal<In, Bit>,
    pub in_data: Wire<In>,
    pub in_last: Signal<In, Bit>,
    pub in_marked: Signal<In, Bit>,
    pub out_valid: Signal<Out, Bit>,
    pub out_ready: Signal<In, Bit>,
    pub out_data: Wire<Out>,
    pub out_last: Signal<Out, Bit>,
    /// It holds nothing that can be read.
    pub empty: Signal<Out, Bit>,
    pub exposed: Signal<Out, Bit>,
    pub write_pointer: Wire<Out>,
    /// Where the packet that is arriving starts.
    pub start_pointer: Wire<Out>,
    pub read_pointer: Wire<Out>,
    pub rewind: Wire<In>,
    pub rewind_to: Wire<In>,

    ram: Ram,
    written: GoodWords,
    read: Reg,
    is_exposed: DFF<Bit>,
    fetched: DFF<Bit>,
    has_caught_up: Signal<Local, Bit>,
    stored: Signal<Local, Bit>,
    pull: Signal<Local, Bit>,

    cuts_through: Flag,
    keeps_exposed: Flag,
    data: Field,
    last: Field,
}

impl PacketStore {
    /// `depth` is a power of two.
    pub fn new(depth: usize, width: usize, release: Release) -> Self {
        let (bits, data) = (index_bits(depth), Field::new(0, width));
        let rewinds: bool = release == Release::CutThroughAndRewind;
        Self {
            about: About::new(
                "packet_store",
                format!("A FIFO of {depth} words that erases a packet which ends marked."),
            ),
            in_data: Wire::new(width),
            out_data: Wire::new(width),
            write_pointer: Wire::new(bits),
            start_pointer: Wire::new(bits),
            read_pointer: Wire::new(bits),
            rewind: Wire::new(rewinds.into()),
            rewind_to: Wire::new(if rewinds { bits } else { 0 }),
            ram: Ram::new(depth, width + 1, RamStyle::Block),
            written: GoodWords::new(bits),
            read: Reg::new(bits),
            cuts_through: Flag::new(release != Release::Whole),
            keeps_exposed: Flag::new(release == Release::CutThrough),
            data,
            last: data.then(1),
            ..Self::default()
        }
    }
}

impl Logic for PacketStore {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read, is_exposed, fetched);
        clock!(self, clock, ram, written);
        self.has_caught_up.next = self.read.q.val() == self.written.settled.val();
        self.exposed.next =
            self.cuts_through.val() && (self.is_exposed.q.val() || self.has_caught_up.val());
        self.written.restart.next = self.rst.val();
        self.written.step.next = self.in_valid.val();
        self.written.is_last.next = self.in_last.val();
        self.written.is_marked.next =
            self.in_marked.val() && !(self.keeps_exposed.val() && self.exposed.val());
        self.ram.write.next = self.in_valid.val();
        self.ram.write_address.next = self.written.running.val();
        self.ram.write_data.next = self.in_data.val() | (self.in_last.val() << self.last.val());

        self.stored.next = !self.has_caught_up.val();
        if self.cuts_through.val() {
            self.stored.next = self.read.q.val() != self.written.running.val();
        }
        self.is_exposed.d.next = self.exposed.val() && !(self.in_valid.val() && self.in_last.val());

        // The RAM reads whenever its output is free, so that its enable does not wait for `stored`.
        self.pull.next = self.out_ready.val() || !self.fetched.q.val();
        self.ram.read.next = self.pull.val().into();
        self.ram.read_address.next = self.read.q.val();
        self.fetched.d.next = self.stored.val() || (self.fetched.q.val() && !self.out_ready.val());
        if self.pull.val() && self.stored.val() {
            self.read.d.next = self.read.q.val() + 1;
        }
        if self.rewind.val().any() {
            self.read.d.next = self.rewind_to.val();
        }
        if self.rst.val() {
            self.read.d.next = 0.into();
        }
        if self.rst.val() || self.rewind.val().any() {
            self.is_exposed.d.next = false;
            self.fetched.d.next = false;
        }

        self.out_valid.next = self.fetched.q.val();
        self.out_data.next = self.ram.read_data.val() >> self.data.val();
        self.out_last.next = (self.ram.read_data.val() >> self.last.val()).any();
        self.empty.next = !self.stored.val() && !self.fetched.q.val();
        self.write_pointer.next = self.written.running.val();
        self.start_pointer.next = self.written.settled.val();
        self.read_pointer.next = self.read.q.val();
    }
}
