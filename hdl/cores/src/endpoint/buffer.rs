//! Holds packets until they are whole, and drops the marked ones.
//!
//! Ports: words are taken unconditionally, and a few more fit after `has_room` falls.
//! Timing: a packet is offered 3 cycles after its last word. `has_room` and `whole` are registers.
//! Reset: empties it. `has_room` is low meanwhile.

use linkloom_verilog::dialect::*;

use crate::packet::PacketShape;
use crate::primitives::{PacketStore, Release, index_bits};
use crate::stream::WordsOut;

/// It counts as full this many bits of address early, for the words that are on their way.
const MARGIN_BITS: usize = 3;
const MARGIN: usize = 1 << MARGIN_BITS;

/// The next packet must be able to start arriving while a whole one waits to leave.
const SPARE_WORDS: usize = 64;

#[derive(LogicBlock, Default)]
pub struct PacketBuffer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub in_valid: Signal<In, Bit>,
    pub in_word: Wire<In>,
    pub in_last: Signal<In, Bit>,
    pub in_marked: Signal<In, Bit>,
    pub has_room: Signal<Out, Bit>,
    pub whole: WordsOut,

    store: PacketStore,
    is_roomy: DFF<Bit>,
    out_valid: DFF<Bit>,
    out_word: Reg,
    out_last: DFF<Bit>,
    above_margin: Field,
}

impl PacketBuffer {
    pub fn new(shape: PacketShape) -> Self {
        Self::holding(shape.most_words() + SPARE_WORDS - 2 * MARGIN, shape.width())
    }

    pub fn depth_for(words: usize) -> usize {
        (words + 2 * MARGIN).next_power_of_two()
    }

    /// One that still `has_room` with `words` in it.
    pub fn holding(words: usize, width: usize) -> Self {
        let depth: usize = Self::depth_for(words);
        Self {
            about: About::new(
                "packet_buffer",
                "Holds packets until they are whole, and drops the marked ones.",
            ),
            in_word: Wire::new(width),
            whole: WordsOut::new(width, 0),
            store: PacketStore::new(depth, width, Release::Whole),
            out_word: Reg::new(width),
            above_margin: Field::new(MARGIN_BITS, index_bits(depth) - MARGIN_BITS),
            ..Self::default()
        }
    }
}

impl Logic for PacketBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_roomy, out_valid, out_word, out_last);
        clock!(self, clock, store);
        self.store.rst.next = self.rst.val();
        self.store.in_valid.next = self.in_valid.val();
        self.store.in_data.next = self.in_word.val();
        self.store.in_last.next = self.in_last.val();
        self.store.in_marked.next = self.in_marked.val();
        self.is_roomy.d.next = !((self.store.write_pointer.val() - self.store.read_pointer.val())
            >> self.above_margin.val())
        .all();
        self.has_room.next = self.is_roomy.q.val();

        self.store.out_ready.next = self.whole.ready.val() || !self.out_valid.q.val();
        if self.whole.ready.val() || !self.out_valid.q.val() {
            self.out_valid.d.next = self.store.out_valid.val();
            self.out_word.d.next = self.store.out_data.val();
            self.out_last.d.next = self.store.out_last.val();
        }
        self.whole.valid.next = self.out_valid.q.val();
        self.whole.word.next = self.out_word.q.val();
        self.whole.last.next = self.out_last.q.val();
        if self.rst.val() {
            self.is_roomy.d.next = false;
            self.out_valid.d.next = false;
        }
    }
}
