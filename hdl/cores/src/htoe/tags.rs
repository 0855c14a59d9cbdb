//! Lends the host's 32 SrcTags to the requests of all peers, and remembers whose each is.
//!
//! Ports: `claim.lends` takes `free_tag`, which needs `has_free_tag`. `returns` gives back the tag
//! that was looked up in the cycle before.
//! Timing: `is_lent` and `link` come 1 cycle after `tag`, and `owner` and `is_flush` after 2.
//! Reset: `wipes` must pass over every tag.

use linkloom_verilog::dialect::*;

use super::packet::TAG_BITS;
use super::shape::Shape;
use super::ticket::{IDENTITY_BITS, Ticket};
use super::wiring::ClaimIn;
use crate::primitives::{Ram, RamStyle};

#[derive(LogicBlock, Default)]
pub struct Tags {
    about: About,
    pub clock: Signal<In, Clock>,
    pub wipes: Signal<In, Bit>,
    pub claim: ClaimIn,
    pub has_free_tag: Signal<Out, Bit>,
    pub free_tag: Wire<Out>,
    pub tag: Wire<In>,
    pub is_lent: Signal<Out, Bit>,
    pub link: Wire<Out>,
    pub returns: Signal<In, Bit>,
    pub owner: Wire<Out>,
    pub is_flush: Signal<Out, Bit>,

    /// One bit flips when a tag is lent and another when it is returned, so each memory has one
    /// writer. There is a copy of both for the search, and one for the look-up.
    lendings: Vec<Ram>,
    returnings: Vec<Ram>,
    links: Ram,
    owners: Ram,
    next: Reg,
    next_parity: Reg,
    is_free: DFF<Bit>,
    is_taken: DFF<Bit>,
    moves: Signal<Local, Bit>,
    asked: Reg,
    asked_parity: Reg,
    was_lent: DFF<Bit>,
    found_link: Reg,
    found_owner: Reg,
    fields: Ticket,
    link_field: Field,
    flush: Field,
}

impl Tags {
    pub fn new(shape: &Shape) -> Self {
        let ram = |width: usize, style: RamStyle| Ram::new(1 << TAG_BITS, width, style);
        let parities = || (0..2).map(|_| ram(1, RamStyle::Distributed)).collect();
        Self {
            about: About::new(
                "tags",
                "Lends the host's tags to the requests of all peers.",
            ),
            claim: ClaimIn::new(shape),
            free_tag: Wire::new(TAG_BITS),
            tag: Wire::new(TAG_BITS),
            link: Wire::new(shape.link_bits()),
            owner: Wire::new(IDENTITY_BITS),
            lendings: parities(),
            returnings: parities(),
            links: ram(shape.link_bits().max(1), RamStyle::Distributed),
            owners: ram(IDENTITY_BITS + 1, RamStyle::Block),
            next: Reg::new(TAG_BITS),
            next_parity: Reg::new(1),
            asked: Reg::new(TAG_BITS),
            asked_parity: Reg::new(1),
            found_link: Reg::new(shape.link_bits()),
            found_owner: Reg::new(IDENTITY_BITS + 1),
            link_field: Field::new(0, shape.link_bits()),
            flush: Field::new(IDENTITY_BITS, 1),
            ..Self::default()
        }
    }
}

impl Logic for Tags {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, next, next_parity, is_free, is_taken);
        dff_setup!(
            self,
            clock,
            asked,
            asked_parity,
            was_lent,
            found_link,
            found_owner
        );
        clock!(self, clock, links, owners);
        for copy in 0..self.lendings.len() {
            clock!(self, clock, lendings[copy], returnings[copy]);
            self.lendings[copy].write.next = self.claim.lends.val() || self.wipes.val();
            self.lendings[copy].write_address.next = self.next.q.val();
            self.lendings[copy].write_data.next = self.next_parity.q.val();
            self.lendings[copy].read.next = 0.into();
            self.returnings[copy].write.next = self.returns.val() || self.wipes.val();
            self.returnings[copy].write_address.next = self.asked.q.val();
            self.returnings[copy].write_data.next = self.asked_parity.q.val();
            self.returnings[copy].read.next = 0.into();
        }
        self.lendings[0].read_address.next = self.next.q.val();
        self.returnings[0].read_address.next = self.next.q.val();
        self.next_parity.d.next = !self.lendings[0].read_data.val();
        self.moves.next = self.claim.lends.val() || self.is_taken.q.val() || self.wipes.val();
        self.is_free.d.next = !self.moves.val()
            && self.lendings[0].read_data.val() == self.returnings[0].read_data.val();
        self.is_taken.d.next = !self.moves.val() && !self.is_free.d.val();
        if self.moves.val() {
            self.next.d.next = self.next.q.val() + 1;
        }
        self.has_free_tag.next = self.is_free.q.val();
        self.free_tag.next = self.next.q.val();

        self.links.write.next = self.claim.lends.val();
        self.links.write_address.next = self.next.q.val();
        self.links.write_data.next = self.claim.link.val();
        self.links.read.next = 0.into();
        self.links.read_address.next = self.tag.val();
        self.owners.write.next = self.claim.lends.val();
        self.owners.write_address.next = self.next.q.val();
        self.owners.write_data.next = (self.claim.ticket.val() >> self.fields.identity.val())
            | (self.claim.is_flush.val() << self.flush.val());
        self.owners.read.next = true.into();
        self.owners.read_address.next = self.tag.val();

        self.lendings[1].read_address.next = self.tag.val();
        self.returnings[1].read_address.next = self.tag.val();
        self.asked.d.next = self.tag.val();
        self.asked_parity.d.next = self.lendings[1].read_data.val();
        self.was_lent.d.next =
            self.lendings[1].read_data.val() != self.returnings[1].read_data.val();
        self.found_link.d.next = self.links.read_data.val() >> self.link_field.val();
        self.found_owner.d.next = self.owners.read_data.val();
        if self.wipes.val() {
            self.asked.d.next = self.next.q.val();
            self.asked_parity.d.next = 0.into();
            self.next_parity.d.next = 0.into();
        }
        self.is_lent.next = self.was_lent.q.val();
        self.link.next = self.found_link.q.val();
        self.owner.next = self.found_owner.q.val() >> self.fields.identity.val();
        self.is_flush.next = (self.found_owner.q.val() >> self.flush.val()).any();
    }
}
