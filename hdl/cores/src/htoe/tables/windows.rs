//! The windows: from a local address to a link, and to an address in the node at its end.
//!
//! Timing: `is_mapped` and `link` come 1 cycle after `extension` and `page`, and `remote_page` after
//! 2, when `late_page` must repeat `page`. Windows must not overlap.
//! Reset: closes them all.

use linkloom_registers::memory::window;
use linkloom_verilog::dialect::*;

use super::Entry;
use crate::htoe::packet::{EXTENSION_BITS, PAGE_NUMBER_BITS};
use crate::htoe::shape::Shape;
use crate::htoe::wiring::TableIn;

#[derive(LogicBlock, Default)]
pub struct Windows {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub table: TableIn,
    pub extension: Wire<In>,
    pub page: Wire<In>,
    pub is_mapped: Signal<Out, Bit>,
    pub link: Wire<Out>,
    pub late_page: Wire<In>,
    pub remote_page: Wire<Out>,

    /// Words 1 to 5: the local page, the mask of pages, the extension, the remote page, the link.
    entries: Vec<Entry>,
    difference: Vec<Wire<Local>>,
    /// A bit for each window and third of the address: it matches.
    thirds: Vec<Reg>,
    was_hit: Vec<DFF<Bit>>,
    mask: Wire<Local>,
    base: Wire<Local>,

    places: Vec<Int>,
    low: Field,
    high: Field,
    third: Vec<Field>,
    last_link: Int,
}

impl Windows {
    pub fn new(shape: &Shape) -> Self {
        let (count, pages) = (shape.windows, PAGE_NUMBER_BITS);
        let low: Field = Field::new(0, pages / 2);
        Self {
            about: About::new(
                "windows",
                format!("{count} windows, each from local addresses to a peer's."),
            ),
            table: TableIn::new(),
            extension: Wire::new(EXTENSION_BITS),
            page: Wire::new(pages),
            link: Wire::new(shape.link_bits()),
            late_page: Wire::new(pages),
            remote_page: Wire::new(pages),
            entries: (0..count)
                .map(|_| Entry::new(&[pages, pages, EXTENSION_BITS, pages, shape.link_bits()]))
                .collect(),
            difference: wires(count, pages),
            thirds: Reg::many(count, 3),
            was_hit: (0..count).map(|_| DFF::default()).collect(),
            mask: Wire::new(pages),
            base: Wire::new(pages),
            places: Entry::places(window::ENABLED, count),
            low,
            high: low.then(pages / 2),
            third: (0..3).map(|bit| Field::new(bit, 1)).collect(),
            last_link: Int(shape.peers - 1),
            ..Self::default()
        }
    }
}

impl Logic for Windows {
    #[hdl_gen]
    fn update(&mut self) {
        self.is_mapped.next = false;
        self.link.next = 0.into();
        self.mask.next = 0.into();
        self.base.next = 0.into();
        for w in 0..self.entries.len() {
            clock!(self, clock, entries[w], thirds[w], was_hit[w]);
            self.entries[w].rst.next = self.rst.val();
            self.entries[w].place.next = self.places[w].val().into();
            TableIn::link(&mut self.table, &mut self.entries[w].table);

            self.difference[w].next =
                (self.page.val() ^ self.entries[w].word[1].val()) & !self.entries[w].word[2].val();
            self.thirds[w].d.next = (!(self.difference[w].val() >> self.low.val()).any()
                << self.third[0].val())
                | (!(self.difference[w].val() >> self.high.val()).any() << self.third[1].val())
                | ((self.extension.val() == self.entries[w].word[3].val()
                    && self.entries[w].word[0].val().any()
                    && self.entries[w].word[5].val() <= self.last_link.val())
                    << self.third[2].val());

            self.was_hit[w].d.next = self.thirds[w].q.val().all();
            if self.thirds[w].q.val().all() {
                self.is_mapped.next = true;
                self.link.next = self.link.val() | self.entries[w].word[5].val();
            }
            if self.was_hit[w].q.val() {
                self.mask.next = self.mask.val() | self.entries[w].word[2].val();
                self.base.next = self.base.val() | self.entries[w].word[4].val();
            }
        }
        self.remote_page.next = self.base.val() | (self.late_page.val() & self.mask.val());
    }
}
