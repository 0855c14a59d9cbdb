//! This adapter's MAC address and its peers': the start of each frame out, and the sender of each in.
//!
//! Ports: a link is `enabled` if its entry and the adapter's own are.
//! Timing: `lead` follows `destination` at once. `is_from_peer` and `sender` hold from the cycle after
//! a frame's second word until the next frame's second is awaited.
//! Reset: forgets all addresses.

use linkloom_registers::memory::{own_mac, peer_mac};
use linkloom_verilog::dialect::*;

use crate::htoe::frame::LEAD_BITS;
use crate::htoe::packet::WORD_BITS;
use crate::htoe::select::Select;
use crate::htoe::shape::Shape;
use crate::htoe::tables::Entry;
use crate::htoe::wiring::TableIn;

const MAC_BITS: usize = 48;

#[derive(LogicBlock, Default)]
pub struct Addresses {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub table: TableIn,
    pub enabled: Wire<Out>,
    pub destination: Wire<In>,
    pub lead: Wire<Out>,
    pub word: Wire<In>,
    pub at_word: Wire<In>,
    pub is_from_peer: Signal<Out, Bit>,
    pub sender: Wire<Out>,

    /// The peers', then this adapter's.
    entries: Vec<Entry>,
    mac: Vec<Wire<Local>>,
    is_enabled: Vec<DFF<Bit>>,
    addressee: Select,
    is_for_us: DFF<Bit>,
    is_our_type: DFF<Bit>,
    /// A sender's address begins in one word and ends in the next.
    begins_like: Vec<DFF<Bit>>,
    ends_like: Vec<DFF<Bit>>,

    places: Vec<Int>,
    own: Int,
    upper_bytes: Field,
    first_mac: Field,
    second_mac: Field,
    lead_type: Field,
    beginning: Field,
    ending: Field,
    beginning_in_word: Field,
    ending_in_word: Field,
    type_in_word: Field,
    ethertype: Const,
}

impl Addresses {
    pub fn new(shape: &Shape, ethertype: u16) -> Self {
        let peers: usize = shape.peers;
        let flags = || (0..peers).map(|_| DFF::default()).collect();
        let (first_mac, beginning) = (Field::new(0, MAC_BITS), Field::new(0, 16));
        Self {
            about: About::new("addresses", "This adapter's MAC address, and its peers'."),
            table: TableIn::new(),
            enabled: Wire::new(peers),
            destination: Wire::new(shape.link_bits()),
            lead: Wire::new(LEAD_BITS),
            word: Wire::new(WORD_BITS),
            at_word: Wire::new(2),
            sender: Wire::new(shape.link_bits()),
            entries: (0..=peers).map(|_| Entry::new(&[32, 16])).collect(),
            mac: wires(peers + 1, MAC_BITS),
            is_enabled: flags(),
            addressee: Select::new(peers, MAC_BITS),
            begins_like: flags(),
            ends_like: flags(),
            places: [
                Entry::places(peer_mac::ENABLED, peers),
                Entry::places(own_mac::ENABLED, 1),
            ]
            .concat(),
            own: Int(peers),
            upper_bytes: Field::new(32, 16),
            first_mac,
            second_mac: first_mac.then(MAC_BITS),
            lead_type: Field::new(2 * MAC_BITS, 16),
            beginning,
            ending: beginning.then(32),
            beginning_in_word: first_mac.then(16),
            ending_in_word: Field::new(0, 32),
            type_in_word: Field::new(32, 16),
            ethertype: Const::new(16, ethertype.swap_bytes()),
            ..Self::default()
        }
    }
}

impl Logic for Addresses {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_for_us, is_our_type);
        for e in 0..self.entries.len() {
            clock!(self, clock, entries[e]);
            self.entries[e].rst.next = self.rst.val();
            self.entries[e].place.next = self.places[e].val().into();
            TableIn::link(&mut self.table, &mut self.entries[e].table);
            self.mac[e].next = self.entries[e].word[1].val()
                | (self.entries[e].word[2].val() << self.upper_bytes.val());
        }
        if self.at_word.val().get_bit(0) {
            self.is_for_us.d.next =
                (self.word.val() >> self.first_mac.val()) == self.mac[self.own.val()].val();
        }
        if self.at_word.val().get_bit(1) {
            self.is_our_type.d.next = self.is_for_us.q.val()
                && (self.word.val() >> self.type_in_word.val()) == self.ethertype.val();
        }
        self.is_from_peer.next = false;
        self.sender.next = 0.into();
        for p in 0..self.is_enabled.len() {
            dff_setup!(self, clock, is_enabled[p], begins_like[p], ends_like[p]);
            self.is_enabled[p].d.next = self.entries[p].word[0].val().any()
                && self.entries[self.own.val()].word[0].val().any();
            self.enabled.next = self
                .enabled
                .val()
                .replace_bit(p, self.is_enabled[p].q.val());
            self.addressee.choice[p].next = self.mac[p].val();
            if self.at_word.val().get_bit(0) {
                self.begins_like[p].d.next = self.is_enabled[p].q.val()
                    && (self.word.val() >> self.beginning_in_word.val())
                        == (self.mac[p].val() >> self.beginning.val());
            }
            if self.at_word.val().get_bit(1) {
                self.ends_like[p].d.next = self.begins_like[p].q.val()
                    && (self.word.val() >> self.ending_in_word.val())
                        == (self.mac[p].val() >> self.ending.val());
            }
            if self.ends_like[p].q.val() {
                self.is_from_peer.next = self.is_our_type.q.val();
                self.sender.next = p.into();
            }
        }
        self.addressee.index.next = self.destination.val();
        self.lead.next = self.addressee.chosen.val()
            | (self.mac[self.own.val()].val() << self.second_mac.val())
            | (self.ethertype.val() << self.lead_type.val());
    }
}
