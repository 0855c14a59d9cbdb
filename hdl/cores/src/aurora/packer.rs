//! Closes the gaps between a frame's pairs, and makes AXI4-Stream words of them.
//!
//! Ports: `taken` marks the pairs of `bytes` that are data, all of one frame; `padded` says that
//! the last has one byte. `ends_first` ends a frame before them, and `ends_last` after them. A
//! frame that ends with no data gives one marked word.
//! Timing: a word is held until more data or its frame's end shows whether it is the last: 1 cycle
//! at best. With several pairs a cycle, add 3.
//! Reset: drops what is held.

use linkloom_verilog::dialect::*;

use crate::lane::pair::side_by_side;
use crate::primitives::index_bits;
use crate::stream::BeatsOut;

#[derive(LogicBlock, Default)]
pub struct Packer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bytes: Wire<In>,
    pub taken: Wire<In>,
    pub padded: Signal<In, Bit>,
    pub ends_first: Signal<In, Bit>,
    pub first_is_damaged: Signal<In, Bit>,
    pub ends_last: Signal<In, Bit>,
    pub last_is_damaged: Signal<In, Bit>,
    pub m_axis: BeatsOut,

    scattered: Reg,
    scattered_taken: Reg,
    scattered_marks: Reg,
    /// How many taken pairs lie below each pair, and below the end.
    rank: Vec<Wire<Local>>,
    gathered: Vec<Reg>,
    gathered_count: Reg,
    marks: Reg,

    held: Vec<Reg>,
    held_count: Reg,
    held_is_padded: DFF<Bit>,
    held_is_last: DFF<Bit>,
    held_is_damaged: DFF<Bit>,
    flushes: Signal<Local, Bit>,
    kept: Wire<Local>,
    total: Wire<Local>,
    overflows: Signal<Local, Bit>,
    /// The gathered pairs, turned round so that the first follows those that are kept.
    turned: Vec<Wire<Local>>,
    word: Wire<Local>,
    keep: Wire<Local>,
    out_word: Reg,
    out_keep: Reg,
    out_valid: Reg,
    out_last: Reg,
    out_damaged: Reg,

    pairs: Int,
    is_wide: Flag,
    pair: Vec<Field>,
    count_bits: Field,
    total_bits: Field,
    padded_mark: Field,
    ends_first_mark: Field,
    first_damaged_mark: Field,
    ends_last_mark: Field,
    last_damaged_mark: Field,
}

impl Packer {
    pub fn new(pairs: usize) -> Self {
        let (count, is_wide) = (index_bits(pairs + 1), pairs > 1);
        let stage = |width: usize| Reg::stage(width, is_wide);
        let [
            padded_mark,
            ends_first_mark,
            first_damaged_mark,
            ends_last_mark,
            last_damaged_mark,
        ] = std::array::from_fn(|bit| Field::new(bit, 1));
        Self {
            about: About::new(
                "packer",
                "Closes the gaps between a frame's pairs, and makes AXI4-Stream words of them.",
            ),
            bytes: Wire::new(16 * pairs),
            taken: Wire::new(pairs),
            m_axis: BeatsOut::new(2 * pairs),
            scattered: stage(16 * pairs),
            scattered_taken: stage(pairs),
            scattered_marks: stage(last_damaged_mark.end()),
            rank: wires(pairs + 1, count),
            gathered: (0..pairs).map(|_| stage(16)).collect(),
            gathered_count: stage(count),
            marks: stage(last_damaged_mark.end()),
            held: Reg::many(pairs, 16),
            held_count: Reg::new(count),
            kept: Wire::new(count),
            total: Wire::new(count + 1),
            turned: wires(pairs, 16),
            word: Wire::new(16 * pairs),
            keep: Wire::new(2 * pairs),
            out_word: stage(16 * pairs),
            out_keep: stage(2 * pairs),
            out_valid: stage(1),
            out_last: stage(1),
            out_damaged: stage(1),
            pairs: Int(pairs),
            is_wide: Flag::new(is_wide),
            pair: side_by_side(pairs, 16),
            count_bits: Field::new(0, count),
            total_bits: Field::new(0, count + 1),
            padded_mark,
            ends_first_mark,
            first_damaged_mark,
            ends_last_mark,
            last_damaged_mark,
            ..Self::default()
        }
    }
}

impl Logic for Packer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            scattered,
            scattered_taken,
            scattered_marks,
            gathered_count,
            marks
        );
        self.scattered.d.next = self.bytes.val();
        self.scattered_taken.d.next = self.taken.val();
        self.scattered_marks.d.next = (self.padded.val() << self.padded_mark.val())
            | (self.ends_first.val() << self.ends_first_mark.val())
            | (self.first_is_damaged.val() << self.first_damaged_mark.val())
            | (self.ends_last.val() << self.ends_last_mark.val())
            | (self.last_is_damaged.val() << self.last_damaged_mark.val());

        self.rank[0].next = 0.into();
        for p in 0..self.pairs.val() {
            self.rank[p + 1].next = self.rank[p].val() + self.scattered_taken.q.val().get_bit(p);
            dff_setup!(self, clock, gathered[p]);
            // Of the pairs with this rank, the last is the one that was taken.
            for from in 0..self.pairs.val() {
                if from == p || (from > p && self.rank[from].val() == p) {
                    self.gathered[p].d.next = self.scattered.q.val() >> self.pair[from].val();
                }
            }
        }
        self.gathered_count.d.next = self.rank[self.pairs.val()].val();
        self.marks.d.next = self.scattered_marks.q.val();

        dff_setup!(
            self,
            clock,
            held_count,
            held_is_padded,
            held_is_last,
            held_is_damaged
        );
        self.flushes.next = (self.is_wide.val() && self.held_is_last.q.val())
            || (self.marks.q.val() >> self.ends_first_mark.val()).any();
        self.kept.next = self.held_count.q.val();
        if self.flushes.val() {
            self.kept.next = 0.into();
        }
        self.total.next = (self.kept.val() >> self.total_bits.val()) + self.gathered_count.q.val();
        self.overflows.next = self.total.val() > self.pairs.val();
        self.word.next = 0.into();
        for p in 0..self.pairs.val() {
            for by in 0..self.pairs.val() {
                if by == 0 || self.kept.val() == by {
                    self.turned[p].next = self.gathered
                        [(p + self.pairs.val() - by) % self.pairs.val()]
                    .q
                    .val();
                }
            }
            dff_setup!(self, clock, held[p]);
            if self.gathered_count.q.val().any()
                && (!self.is_wide.val() || self.overflows.val() || self.kept.val() <= p)
            {
                self.held[p].d.next = self.turned[p].val();
            }
            if p == 0 || self.held_count.q.val() > p {
                self.word.next = self.word.val() | (self.held[p].q.val() << self.pair[p].val());
            } else {
                self.word.next = self.word.val() | (self.turned[p].val() << self.pair[p].val());
            }
            self.keep.next = self
                .keep
                .val()
                .replace_bit(
                    2 * p,
                    p == 0 || !self.flushes.val() || self.held_count.q.val() > p,
                )
                .replace_bit(
                    2 * p + 1,
                    !self.flushes.val()
                        || self.held_count.q.val() > p + 1
                        || (self.held_count.q.val() > p && !self.held_is_padded.q.val()),
                );
        }
        self.held_count.d.next = self.total.val() >> self.count_bits.val();
        if self.overflows.val() {
            self.held_count.d.next = (self.total.val() - self.pairs.val()) >> self.count_bits.val();
        }
        if self.gathered_count.q.val().any() {
            self.held_is_padded.d.next = (self.marks.q.val() >> self.padded_mark.val()).any();
        }
        self.held_is_last.d.next = (self.marks.q.val() >> self.ends_last_mark.val()).any();
        self.held_is_damaged.d.next = (self.marks.q.val() >> self.last_damaged_mark.val()).any();

        dff_setup!(
            self,
            clock,
            out_word,
            out_keep,
            out_valid,
            out_last,
            out_damaged
        );
        self.out_word.d.next = self.word.val();
        self.out_keep.d.next = self.keep.val();
        self.out_valid.d.next = (self.flushes.val() || self.overflows.val()).into();
        self.out_last.d.next = self.flushes.val().into();
        if self.is_wide.val() && self.held_is_last.q.val() {
            self.out_damaged.d.next = self.held_is_damaged.q.val().into();
        } else {
            self.out_damaged.d.next = (self.marks.q.val() >> self.first_damaged_mark.val())
                | (self.flushes.val() && !self.held_count.q.val().any());
        }
        self.m_axis.tdata.next = self.out_word.q.val();
        self.m_axis.tkeep.next = self.out_keep.q.val();
        self.m_axis.tvalid.next = self.out_valid.q.val().any();
        self.m_axis.tlast.next = self.out_last.q.val().any();
        self.m_axis.tuser.next = self.out_damaged.q.val().any();

        if self.rst.val() {
            self.held_count.d.next = 0.into();
            self.held_is_last.d.next = false;
            if self.is_wide.val() {
                self.scattered_taken.d.next = 0.into();
                self.scattered_marks.d.next = 0.into();
                self.gathered_count.d.next = 0.into();
                self.marks.d.next = 0.into();
                self.out_valid.d.next = 0.into();
            }
        }
    }
}
