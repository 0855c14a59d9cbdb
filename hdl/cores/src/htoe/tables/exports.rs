//! The exports: whether a peer's request may reach the host.
//!
//! Ports: a flush has no address, and passes if anything is exported to its link.
//! Timing: `is_allowed` comes 1 cycle after the inputs.
//! Reset: withdraws them all.

use linkloom_registers::memory::export;
use linkloom_verilog::dialect::*;

use super::{Entry, TABLE_DATA_BITS};
use crate::htoe::packet::PAGE_NUMBER_BITS;
use crate::htoe::shape::Shape;
use crate::htoe::wiring::TableIn;

#[derive(LogicBlock, Default)]
pub struct Exports {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub table: TableIn,
    pub link: Wire<In>,
    pub page: Wire<In>,
    pub is_flush: Signal<In, Bit>,
    pub writes: Signal<In, Bit>,
    pub is_allowed: Signal<Out, Bit>,

    /// Words 1 to 5: the page, the mask of pages, two words of links, and whether it is read-only.
    entries: Vec<Entry>,
    difference: Vec<Wire<Local>>,
    links: Vec<Wire<Local>>,
    /// For each export: both halves of the page match, and the peer has the right.
    halves: Vec<Reg>,
    permits: Vec<DFF<Bit>>,
    was_flush: DFF<Bit>,

    places: Vec<Int>,
    low: Field,
    high: Field,
    first_half: Field,
    second_half: Field,
    later_links: Field,
}

impl Exports {
    pub fn new(shape: &Shape) -> Self {
        let (count, pages) = (shape.exports, PAGE_NUMBER_BITS);
        let low: Field = Field::new(0, pages / 2);
        let first_links: usize = shape.peers.min(TABLE_DATA_BITS);
        let later_links: Field = Field::new(first_links, shape.peers - first_links);
        Self {
            about: About::new(
                "exports",
                format!("{count} ranges of memory, each open to some peers."),
            ),
            table: TableIn::new(),
            link: Wire::new(shape.link_bits()),
            page: Wire::new(pages),
            entries: (0..count)
                .map(|_| Entry::new(&[pages, pages, first_links, later_links.width(), 1]))
                .collect(),
            difference: wires(count, pages),
            links: wires(count, shape.peers),
            halves: Reg::many(count, 2),
            permits: (0..count).map(|_| DFF::default()).collect(),
            places: Entry::places(export::ENABLED, count),
            low,
            high: low.then(pages / 2),
            first_half: Field::new(0, 1),
            second_half: Field::new(1, 1),
            later_links,
            ..Self::default()
        }
    }
}

impl Logic for Exports {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_flush);
        self.was_flush.d.next = self.is_flush.val();
        self.is_allowed.next = false;
        for e in 0..self.entries.len() {
            clock!(self, clock, entries[e], halves[e], permits[e]);
            self.entries[e].rst.next = self.rst.val();
            self.entries[e].place.next = self.places[e].val().into();
            TableIn::link(&mut self.table, &mut self.entries[e].table);

            self.difference[e].next =
                (self.page.val() ^ self.entries[e].word[1].val()) & !self.entries[e].word[2].val();
            self.halves[e].d.next = (!(self.difference[e].val() >> self.low.val()).any()
                << self.first_half.val())
                | (!(self.difference[e].val() >> self.high.val()).any() << self.second_half.val());
            self.links[e].next = self.entries[e].word[3].val()
                | (self.entries[e].word[4].val() << self.later_links.val());
            self.permits[e].d.next = self.entries[e].word[0].val().any()
                && self.links[e].val().get_bit(self.link.val())
                && !(self.writes.val() && self.entries[e].word[5].val().any());
            if self.permits[e].q.val() && (self.halves[e].q.val().all() || self.was_flush.q.val()) {
                self.is_allowed.next = true;
            }
        }
    }
}
