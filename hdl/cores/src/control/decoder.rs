//! Recognises the addresses of one block of registers.
//!
//! Ports: `hit` says that the access is to an instance that exists, by a master that may use it.
//! `instance` and `word` say where, and are steady as long as the access is.
//! Timing: `hit` is high for one cycle, the one after `start`. All outputs are registers.
//! Reset: none.

use linkloom_registers::{Placed, Reach, WORD_BYTES};
use linkloom_verilog::dialect::*;

use super::bus::WORD_ADDRESS_BITS;
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Decoder {
    about: About,
    pub clock: Signal<In, Clock>,
    pub start: Signal<In, Bit>,
    pub by_mail: Signal<In, Bit>,
    pub address: Wire<In>,
    pub hit: Signal<Out, Bit>,
    pub instance: Wire<Out>,
    pub word: Wire<Out>,

    slot: Wire<Local>,
    is_inside: DFF<Bit>,
    is_hit: DFF<Bit>,
    instance_found: Reg,
    word_found: Reg,

    word_bits: Field,
    slot_bits: Field,
    instance_bits: Field,
    first: Const,
    count: Int,
    takes_mail: Flag,
}

impl Decoder {
    pub fn new(Placed { block, count }: Placed) -> Self {
        let word_bits: Field = Field::new(0, index_bits((block.stride / WORD_BYTES) as usize));
        let slot_bits: Field = word_bits.then(WORD_ADDRESS_BITS - word_bits.width());
        let name: String = block.name.to_lowercase();
        Self {
            about: About::new(
                "decoder",
                format!(
                    "Recognises the addresses of `{name}`, from {:#06x}.",
                    block.base
                ),
            ),
            address: Wire::new(WORD_ADDRESS_BITS),
            instance: Wire::new(index_bits(count)),
            word: Wire::new(word_bits.width()),
            slot: Wire::new(slot_bits.width()),
            instance_found: Reg::new(index_bits(count)),
            word_found: Reg::new(word_bits.width()),
            word_bits,
            slot_bits,
            instance_bits: Field::new(0, index_bits(count)),
            first: Const::new(slot_bits.width(), block.base / block.stride),
            count: Int(count),
            takes_mail: Flag::new(block.reach == Reach::Anyone),
            ..Self::default()
        }
    }
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_inside, is_hit, instance_found, word_found);
        self.slot.next = (self.address.val() >> self.slot_bits.val()) - self.first.val();
        self.is_inside.d.next = self.slot.val() < self.count.val();
        if self.count.val() == 1 {
            self.is_inside.d.next = self.address.val() >> self.slot_bits.val() == self.first.val();
        }
        self.is_hit.d.next = self.start.val()
            && self.is_inside.q.val()
            && (self.takes_mail.val() || !self.by_mail.val());
        self.instance_found.d.next = self.slot.val() >> self.instance_bits.val();
        self.word_found.d.next = self.address.val() >> self.word_bits.val();
        self.hit.next = self.is_hit.q.val();
        self.instance.next = self.instance_found.q.val();
        self.word.next = self.word_found.q.val();
    }
}
