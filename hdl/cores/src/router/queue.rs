//! One virtual channel of one input: a buffer, and the request of the frame at its head.
//!
//! Ports: `arrival.tag` chooses among the outputs that this queue can reach, and is read with a
//! frame's first word. `request` has that output's bit set from then until the frame's last word
//! has left. `valid`, `word` and `last` show the head word, which leaves when the requested
//! output's bit of `grant` is high. A queue behind credits is always ready, erases marked frames
//! that are still waiting behind others, and has a `drain`.
//! Timing: an empty queue requests 1 cycle after a word arrives and shows it 1 cycle later (2 from
//! block RAM), so arbitration costs no cycle of its own. `request` and the head are registers.
//! Reset: empties it.

use linkloom_verilog::dialect::*;

use crate::primitives::{Fifo, PacketStore, Release, index_bits};
use crate::stream::WordsIn;

macro_rules! drain {
    ($name:ident, $direction:ident, $other:tt) => {
        /// What left a queue in the last cycle, from which credits are made.
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            pub left: Signal<$direction, Bit>,
            pub was_last: Signal<$direction, Bit>,
            pub was_marked: Signal<$direction, Bit>,
            pub is_empty: Signal<$direction, Bit>,
        }
    };
}
drain!(DrainIn, In, "DrainOut");
drain!(DrainOut, Out, "DrainIn");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueShape {
    pub depth: usize,
    /// The output that each tag stands for. A frame for `None` is discarded.
    pub outputs: Vec<Option<usize>>,
    /// Credits keep it from filling, and the top bit of a last word marks a damaged frame.
    pub behind_credits: bool,
}

#[derive(LogicBlock, Default)]
pub struct Queue {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub arrival: WordsIn,
    pub request: Wire<Out>,
    pub grant: Wire<In>,
    pub valid: Signal<Out, Bit>,
    pub word: Wire<Out>,
    /// High only while `valid` is.
    pub last: Signal<Out, Bit>,
    pub drain: Vec<DrainOut>,

    fifo: Vec<Fifo>,
    store: Vec<PacketStore>,
    entry: Wire<Local>,
    oldest: Wire<Local>,
    has_oldest: Signal<Local, Bit>,
    oldest_is_last: Signal<Local, Bit>,
    is_empty: Signal<Local, Bit>,
    head_valid: DFF<Bit>,
    /// Behind credits it comes straight from block RAM, and means nothing unless `head_valid`.
    head_last: DFF<Bit>,
    head_word: Reg,
    head_tag: Reg,
    /// `head_tag` again, so that the first copy can sit beside its block RAM.
    waiting_tag: Reg,
    was_waiting: DFF<Bit>,
    wanted: Reg,
    /// Some bit of `wanted` is set.
    in_frame: DFF<Bit>,
    granted: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,
    upcoming_valid: Signal<Local, Bit>,
    upcoming_tag: Wire<Local>,
    upcoming_request: Wire<Local>,
    has_left: DFF<Bit>,
    was_last: DFF<Bit>,
    was_marked: DFF<Bit>,

    behind_credits: Flag,
    word_bits: Field,
    tag_bits: Field,
    last_bit: Field,
    entry_bits: Field,
    mark: Int,
}

impl Queue {
    pub fn new(shape: &QueueShape, width: usize) -> Self {
        let QueueShape {
            depth,
            behind_credits,
            ..
        } = *shape;
        let word_bits: Field = Field::new(0, width);
        let tag_bits: Field = word_bits.then(index_bits(shape.outputs.len()));
        let summary: String = format!(
            "One virtual channel: a buffer of {depth} words and a head register. The frame at the head \
             holds one bit of `request` high until its last word has left."
        );
        Self {
            about: About::new("queue", summary),
            arrival: WordsIn::new(width, tag_bits.width()),
            request: Wire::new(shape.outputs.len()),
            grant: Wire::new(shape.outputs.len()),
            word: Wire::new(width),
            drain: optional(behind_credits.then(DrainOut::default)),
            fifo: optional((!behind_credits).then(|| Fifo::new(depth, tag_bits.end() + 1))),
            store: optional(
                behind_credits
                    .then(|| PacketStore::new(depth, tag_bits.end(), Release::CutThrough)),
            ),
            entry: Wire::new(tag_bits.end()),
            oldest: Wire::new(tag_bits.end()),
            head_word: Reg::new(width),
            head_tag: Reg::new(tag_bits.width()),
            waiting_tag: Reg::new(tag_bits.width()),
            wanted: Reg::new(shape.outputs.len()),
            upcoming_tag: Wire::new(tag_bits.width()),
            upcoming_request: Wire::new(shape.outputs.len()),
            behind_credits: Flag::new(behind_credits),
            word_bits,
            tag_bits,
            last_bit: tag_bits.then(1),
            entry_bits: Field::new(0, tag_bits.end()),
            mark: Int(width - 1),
            ..Self::default()
        }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, head_valid, head_last, head_word, head_tag, wanted, in_frame
        );
        self.request.next = self.wanted.q.val();
        self.valid.next = self.head_valid.q.val();
        self.word.next = self.head_word.q.val();
        self.last.next =
            self.head_last.q.val() && (!self.behind_credits.val() || self.head_valid.q.val());
        self.granted.next = (self.wanted.q.val() & self.grant.val()).any();
        self.advance.next = self.granted.val() || !self.head_valid.q.val();

        self.entry.next = self.arrival.word.val() | (self.arrival.tag.val() << self.tag_bits.val());
        if self.behind_credits.val() {
            clock!(self, clock, store[0]);
            self.store[0].rst.next = self.rst.val();
            self.store[0].in_valid.next = self.arrival.valid.val();
            self.store[0].in_data.next = self.entry.val();
            self.store[0].in_last.next = self.arrival.last.val();
            self.store[0].in_marked.next = self.arrival.word.val().get_bit(self.mark.val());
            self.store[0].out_ready.next = self.advance.val();
            self.arrival.ready.next = true;
            self.has_oldest.next = self.store[0].out_valid.val();
            self.oldest.next = self.store[0].out_data.val();
            self.oldest_is_last.next = self.store[0].out_last.val();
            self.is_empty.next = self.store[0].empty.val();
        } else {
            clock!(self, clock, fifo[0]);
            self.fifo[0].rst.next = self.rst.val();
            self.fifo[0].in_valid.next = self.arrival.valid.val();
            self.fifo[0].in_data.next =
                self.entry.val() | (self.arrival.last.val() << self.last_bit.val());
            self.fifo[0].out_ready.next = self.advance.val();
            self.arrival.ready.next = self.fifo[0].in_ready.val();
            self.has_oldest.next = self.fifo[0].out_valid.val();
            self.oldest.next = self.fifo[0].out_data.val() >> self.entry_bits.val();
            self.oldest_is_last.next = (self.fifo[0].out_data.val() >> self.last_bit.val()).any();
            self.is_empty.next = self.fifo[0].empty.val();
        }
        if self.advance.val() {
            self.head_valid.d.next = self.has_oldest.val();
            self.head_last.d.next =
                self.oldest_is_last.val() && (self.behind_credits.val() || self.has_oldest.val());
            self.head_word.d.next = self.oldest.val() >> self.word_bits.val();
            self.head_tag.d.next = self.oldest.val() >> self.tag_bits.val();
        }

        dff_setup!(self, clock, waiting_tag, was_waiting);
        self.waiting_tag.d.next = self.head_tag.q.val();
        self.was_waiting.d.next = self.head_valid.q.val() && !self.in_frame.q.val();

        // Block RAM answers too late in a cycle to be decoded. Behind credits, where the gaps between
        // packets leave time, a waiting frame therefore asks from a copy of the head's tag.
        if self.behind_credits.val() && self.head_valid.q.val() && !self.in_frame.q.val() {
            self.upcoming_valid.next = self.was_waiting.q.val();
            self.upcoming_tag.next = self.waiting_tag.q.val();
        } else if self.behind_credits.val() || self.is_empty.val() {
            self.upcoming_valid.next = self.arrival.valid.val() && self.is_empty.val();
            self.upcoming_tag.next = self.arrival.tag.val();
        } else {
            self.upcoming_valid.next = self.has_oldest.val();
            self.upcoming_tag.next = self.oldest.val() >> self.tag_bits.val();
        }
        for slot in 0..self.request.width() {
            self.upcoming_request.next = self.upcoming_request.val().replace_bit(
                slot,
                self.upcoming_valid.val() && self.upcoming_tag.val() == slot,
            );
        }
        if !self.in_frame.q.val() || (self.granted.val() && self.last.val()) {
            self.in_frame.d.next = self.upcoming_valid.val();
            self.wanted.d.next = self.upcoming_request.val();
        }
        if self.rst.val() {
            self.head_valid.d.next = false;
            if !self.behind_credits.val() {
                self.head_last.d.next = false;
            }
            self.in_frame.d.next = false;
            self.wanted.d.next = 0.into();
        }

        dff_setup!(self, clock, has_left, was_last, was_marked);
        self.has_left.d.next = self.granted.val() && self.head_valid.q.val();
        self.was_last.d.next = self.head_last.q.val();
        self.was_marked.d.next = self.head_word.q.val().get_bit(self.mark.val());
        for only in 0..self.drain.len() {
            self.drain[only].left.next = self.has_left.q.val();
            self.drain[only].was_last.next = self.was_last.q.val();
            self.drain[only].was_marked.next = self.was_marked.q.val();
            self.drain[only].is_empty.next = self.is_empty.val() && !self.head_valid.q.val();
        }
    }
}
