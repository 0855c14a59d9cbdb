//! One virtual channel of one input: a buffer, and the request of the frame at its head.
//!
//! Ports: `arrival.tag` chooses among the outputs that this queue can reach, and is read with a
//! frame's first word. `request` has that output's bit set from then until the frame's last word
//! has left. `valid`, `word` and `last` show the head word, which leaves when the requested
//! output's bit of `grant` is high; at the other paces than `Direct`, when it was a cycle ago, and
//! `valid` then shows only words that leave. `asking` is as in `Asker`. A queue behind credits is always ready, erases marked frames
//! that are still waiting behind others, and has a `drain`.
//! Timing: an empty queue requests 1 cycle after a word arrives and shows it 1 cycle later (2 from
//! block RAM), so arbitration costs no cycle of its own. `request` and the head are registers.
//! Reset: empties it.

use std::ops::Range;

use linkloom_verilog::dialect::*;

use super::{Asker, EarlyAsker, OutlookIn, Pace};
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
    /// The virtual channels that its frames may ask for, at the pace that has them.
    pub channels: Range<usize>,
    /// A bit for each link that its packets may take as a detour. Theirs follow the output in a tag.
    pub detours: u32,
}

#[derive(LogicBlock, Default)]
pub struct Queue {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub arrival: WordsIn,
    pub request: Wire<Out>,
    pub asking: Vec<Wire<Out>>,
    pub outlook: Vec<OutlookIn>,
    pub grant: Wire<In>,
    pub valid: Signal<Out, Bit>,
    pub word: Wire<Out>,
    /// High only while `valid` is, unless there are channels.
    pub last: Signal<Out, Bit>,
    pub drain: Vec<DrainOut>,

    fifo: Vec<Fifo>,
    store: Vec<PacketStore>,
    early_asker: Vec<EarlyAsker>,
    asker: Vec<Asker>,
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
    was_granted: Reg,
    /// An output takes a cycle to learn that a frame has ended, and its grant is void meanwhile.
    has_ended: Reg,
    granted: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    advance: Signal<Local, Bit>,
    has_left: DFF<Bit>,
    was_last: DFF<Bit>,
    was_marked: DFF<Bit>,

    behind_credits: Flag,
    is_direct: Flag,
    channel_bits: Field,
    kept_tag: Field,
    exit_bits: Field,
    detour_bits: Field,
    word_bits: Field,
    tag_bits: Field,
    last_bit: Field,
    entry_bits: Field,
    mark: Int,
}

impl Queue {
    pub fn new(shape: &QueueShape, width: usize, pace: Pace) -> Self {
        let QueueShape {
            depth,
            behind_credits,
            ..
        } = *shape;
        let word_bits: Field = Field::new(0, width);
        let asker: Option<Asker> = pace.channels().map(|channels| Asker::new(shape, channels));
        let exit_bits: Field = Field::new(0, index_bits(shape.outputs.len()));
        let detour_bits: Field = exit_bits.then(asker.as_ref().map_or(0, |it| it.detours.width()));
        let tag_bits: Field = word_bits.then(detour_bits.end());
        let summary: String = format!(
            "One virtual channel: a buffer of {depth} words and a head register. The frame at the head \
             holds one bit of `request` high until its last word has left."
        );
        Self {
            about: About::new("queue", summary),
            arrival: WordsIn::new(width, exit_bits.width() + pace.detour_links()),
            request: Wire::new(shape.outputs.len()),
            asking: wires(
                asker.as_ref().map_or(0, |it| it.asking.len()),
                shape.outputs.len(),
            ),
            early_asker: optional(
                asker
                    .is_none()
                    .then(|| EarlyAsker::new(shape.outputs.len(), behind_credits)),
            ),
            outlook: optional(
                (detour_bits.width() > 0).then(|| OutlookIn::new(detour_bits.width())),
            ),
            asker: optional(asker),
            is_direct: Flag::new(pace == Pace::Direct),
            channel_bits: pace.channels().map_or(Field::new(0, 0), |it| {
                Field::new(it.vc_offset, index_bits(it.vcs))
            }),
            kept_tag: Field::new(0, tag_bits.width()),
            exit_bits,
            detour_bits,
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
            has_ended: Reg::new((pace == Pace::Registered).into()),
            was_granted: Reg::new((pace != Pace::Direct).into()),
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
            self,
            clock,
            head_valid,
            head_last,
            head_word,
            head_tag,
            was_granted,
            has_ended
        );
        self.word.next = self.head_word.q.val();
        self.granted.next = self.was_granted.q.val().any();
        self.ends.next = self.granted.val()
            && self.head_last.q.val()
            && (!self.behind_credits.val() || self.head_valid.q.val());
        self.was_granted.d.next = ((self.request.val() & self.grant.val()).any()
            && !self.ends.val()
            && !self.has_ended.q.val().any()
            && !self.rst.val())
        .into();
        self.has_ended.d.next = self.ends.val().into();
        self.valid.next = self.granted.val() && self.head_valid.q.val();
        self.last.next = self.ends.val();
        if self.is_direct.val() {
            self.granted.next = (self.request.val() & self.grant.val()).any();
            self.ends.next = self.granted.val() && self.head_last.q.val();
            self.valid.next = self.head_valid.q.val();
            self.last.next = self.head_last.q.val();
        }
        self.advance.next = self.granted.val() || !self.head_valid.q.val();

        self.entry.next = self.arrival.word.val()
            | ((self.arrival.tag.val() >> self.kept_tag.val()) << self.tag_bits.val());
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

        if self.rst.val() {
            self.head_valid.d.next = false;
            if !self.behind_credits.val() {
                self.head_last.d.next = false;
            }
        }

        for only in 0..self.early_asker.len() {
            clock!(self, clock, early_asker[only]);
            self.early_asker[only].rst.next = self.rst.val();
            self.early_asker[only].ends.next = self.ends.val();
            self.early_asker[only].is_empty.next = self.is_empty.val();
            self.early_asker[only].arriving.valid.next = self.arrival.valid.val();
            self.early_asker[only].arriving.tag.next = self.arrival.tag.val();
            self.early_asker[only].waiting.valid.next = self.has_oldest.val();
            self.early_asker[only].waiting.tag.next = self.oldest.val() >> self.tag_bits.val();
            if self.behind_credits.val() {
                self.early_asker[only].waiting.valid.next = self.head_valid.q.val();
                self.early_asker[only].waiting.tag.next = self.head_tag.q.val();
            }
            self.request.next = self.early_asker[only].request.val();
        }
        for only in 0..self.asker.len() {
            clock!(self, clock, asker[only]);
            self.asker[only].rst.next = self.rst.val();
            self.asker[only].ends.next = self.ends.val();
            self.asker[only].has_header.next =
                self.head_valid.q.val() || (self.arrival.valid.val() && self.is_empty.val());
            self.asker[only].exit.next = self.arrival.tag.val() >> self.exit_bits.val();
            self.asker[only].detours.next = self.arrival.tag.val() >> self.detour_bits.val();
            self.asker[only].channel.next = self.arrival.word.val() >> self.channel_bits.val();
            if self.head_valid.q.val() {
                self.asker[only].exit.next = self.head_tag.q.val() >> self.exit_bits.val();
                self.asker[only].detours.next = self.head_tag.q.val() >> self.detour_bits.val();
                self.asker[only].channel.next = self.head_word.q.val() >> self.channel_bits.val();
            }
            self.request.next = self.asker[only].request.val();
            self.last.next = self.head_last.q.val();
            for c in 0..self.asking.len() {
                self.asking[c].next = self.asker[only].asking[c].val();
            }
        }

        for only in 0..self.outlook.len() {
            OutlookIn::link(&mut self.outlook[only], &mut self.asker[0].outlook[only]);
            self.asker[0].granted.next = self.was_granted.q.val();
            if self.asker[0].withdraws.val().any() {
                self.was_granted.d.next = 0.into();
            }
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
