//! Holds one letter in block RAM, and offers it once it is whole.
//!
//! Ports: `got` and `received` take `OPEN`, bytes and `CLOSE`; another `OPEN` starts afresh.
//! `offer`, `sent` and `taken` then give the bytes and `CLOSE`, by the rules of a `MailPort`. A
//! letter that is too long, or that opens while `is_full`, is lost.
//! Timing: a symbol may come in every cycle. All outputs are registers.
//! Reset: empties it.

use linkloom_registers::letter::TRAY_BYTES;
use linkloom_verilog::dialect::*;

use super::Symbol;
use crate::control::MAIL_BITS;
use crate::primitives::{Ram, RamStyle, index_bits};

#[derive(LogicBlock, Default)]
pub struct Tray {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub got: Signal<In, Bit>,
    pub received: Wire<In>,
    pub is_full: Signal<Out, Bit>,
    pub offer: Signal<Out, Bit>,
    pub sent: Wire<Out>,
    pub taken: Signal<In, Bit>,

    ram: Ram,
    /// It serves for writing, and then for reading. Its top bit says that the letter is too long.
    pointer: Reg,
    is_filling: DFF<Bit>,
    is_whole: DFF<Bit>,
    is_fetched: DFF<Bit>,
    is_shown: DFF<Bit>,
    shown: Reg,
    stores: Signal<Local, Bit>,

    symbol: Symbol,
    address: Field,
    overflow: Int,
}

impl Tray {
    pub fn new() -> Self {
        let bits: usize = index_bits(TRAY_BYTES);
        Self {
            about: About::new("tray", "Holds one letter, and offers it once it is whole."),
            received: Wire::new(MAIL_BITS),
            sent: Wire::new(MAIL_BITS),
            ram: Ram::new(TRAY_BYTES, MAIL_BITS, RamStyle::Block),
            pointer: Reg::new(bits + 1),
            shown: Reg::new(MAIL_BITS),
            address: Field::new(0, bits),
            overflow: Int(bits),
            ..Self::default()
        }
    }
}

impl Logic for Tray {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ram);
        dff_setup!(
            self, clock, pointer, is_filling, is_whole, is_fetched, is_shown, shown
        );
        self.stores.next = self.got.val()
            && self.is_filling.q.val()
            && !self.pointer.q.val().get_bit(self.overflow.val());
        self.ram.write.next = self.stores.val();
        self.ram.write_address.next = self.pointer.q.val() >> self.address.val();
        self.ram.write_data.next = self.received.val();
        self.ram.read.next = self.is_whole.q.val().into();
        self.ram.read_address.next = self.pointer.q.val() >> self.address.val();
        self.shown.d.next = self.ram.read_data.val();
        self.is_fetched.d.next = self.is_whole.q.val() && !self.taken.val();
        self.is_shown.d.next = self.is_fetched.q.val() && !self.taken.val();

        if self.stores.val() || self.taken.val() {
            self.pointer.d.next = self.pointer.q.val() + 1;
        }
        if self.got.val()
            && self.received.val().get_bit(self.symbol.is_mark.val())
            && !self.is_whole.q.val()
        {
            self.pointer.d.next = 0.into();
            self.is_filling.d.next = self.received.val().get_bit(self.symbol.opens.val());
            self.is_whole.d.next = self.stores.val() && !self.is_filling.d.val();
        }
        if self.taken.val() && self.shown.q.val().get_bit(self.symbol.is_mark.val()) {
            self.is_whole.d.next = false;
        }
        if self.rst.val() {
            self.is_filling.d.next = false;
            self.is_whole.d.next = false;
            self.is_fetched.d.next = false;
            self.is_shown.d.next = false;
        }

        self.is_full.next = self.is_whole.q.val();
        self.offer.next = self.is_shown.q.val();
        self.sent.next = self.shown.q.val();
    }
}
