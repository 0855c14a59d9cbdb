//! Takes every packet that comes for the engine, and puts its message in a slot.
//!
//! It never waits for anything, so the engine ends the network's dependencies as any destination
//! does. A message that finds its slot full, which takes a reset, is dropped.
//!
//! Ports: `asked` goes to the trees, which answer on `is_vacant` and `is_awaited` a cycle later.
//! `is_acknowledged` is about `deposit.slot`. `errand` is the job that denies a poll; one that finds
//! no room is asked again. `lost` is high for a cycle when a multicast frame may have been lost.
//! Timing: a slot is filled 4 cycles after the packet's last word. `packets.ready` is low meanwhile.
//! Reset: `flush` drops the packet that is arriving, and `rst` the errand too.

use linkloom_registers::tree_edge::{PARENT, USER};
use linkloom_verilog::dialect::*;

use super::format::{DepositOut, EngineShape, Failures, Head, Job, Label, SERIAL_BITS, Slot};
use crate::lane::pair::side_by_side;
use crate::packet::Header;
use crate::stream::WordsIn;

/// Words wait this long for the trees' answer.
const STAGES: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Sorter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub flush: Signal<In, Bit>,
    pub node: Wire<In>,
    pub packets: WordsIn,
    pub asked: Wire<Out>,
    pub asked_serial: Wire<Out>,
    pub is_vacant: Wire<In>,
    pub is_awaited: Wire<In>,
    pub deposit: DepositOut,
    pub is_acknowledged: Signal<Out, Bit>,
    pub has_errand: Signal<Out, Bit>,
    pub errand: Wire<Out>,
    pub errand_taken: Signal<In, Bit>,
    pub lost: Signal<Out, Bit>,

    is_ready: DFF<Bit>,
    in_valid: DFF<Bit>,
    word: Vec<Reg>,
    /// A bit for each stage of `word`.
    is_last: Reg,
    is_body: Reg,
    /// One-hot: the head's word that comes next.
    head_word: Reg,
    head_words: Vec<Reg>,
    fields: Wire<Local>,
    /// A one moves up from the head's last word.
    asking: Reg,
    is_ours: DFF<Bit>,
    is_answer: DFF<Bit>,
    tree_is_vacant: Signal<Local, Bit>,
    tree_is_awaiting: Signal<Local, Bit>,
    stores: DFF<Bit>,
    settles: DFF<Bit>,
    denies: DFF<Bit>,
    /// Under a bit that says that the slot has no more room.
    index: Reg,
    is_good: Signal<Local, Bit>,
    fills: DFF<Bit>,
    acknowledges: DFF<Bit>,
    has_lost: DFF<Bit>,
    errand_waits: DFF<Bit>,
    errand_job: Reg,

    header: Header,
    head: Head,
    slot: Slot,
    label: Label,
    does: Job,
    failures: Failures,
    word_of_head: Vec<Field>,
    last_head_word: Int,
    data: Field,
    mark: Field,
    within_slot: Field,
    past_slot: Int,
    parent: Int,
    user: Int,
}

impl Sorter {
    pub fn new(shape: EngineShape) -> Self {
        let (packet, words) = (shape.packet, shape.head_words());
        Self {
            about: About::new(
                "collective_sorter",
                "Takes every packet for the engine, and puts its message in a slot.",
            ),
            node: Wire::new(packet.node_bits),
            packets: WordsIn::new(packet.mark().end(), 0),
            asked: Wire::new(shape.slot_bits()),
            asked_serial: Wire::new(SERIAL_BITS),
            is_vacant: Wire::new(shape.trees),
            is_awaited: Wire::new(shape.trees),
            deposit: DepositOut::new(shape),
            errand: Wire::new(shape.job_bits()),
            word: Reg::many(STAGES, packet.mark().end()),
            is_last: Reg::new(STAGES),
            is_body: Reg::new(STAGES - 1),
            head_word: Reg::starting_at(Word::new(words, 1)),
            head_words: Reg::many(words, packet.width()),
            fields: Wire::new(words * packet.width()),
            asking: Reg::new(2),
            index: Reg::new(shape.index_bits() + 1),
            errand_job: Reg::new(shape.job().serial.end()),
            header: packet.header(),
            head: shape.head(),
            slot: shape.slot(),
            label: shape.label(),
            does: shape.job(),
            word_of_head: side_by_side(words, packet.width()),
            last_head_word: Int(words - 1),
            data: packet.data(),
            mark: packet.mark(),
            within_slot: Field::new(0, shape.index_bits()),
            past_slot: Int(shape.index_bits()),
            parent: Int(PARENT),
            user: Int(USER),
            ..Self::default()
        }
    }
}

impl Logic for Sorter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, is_ready, in_valid, is_last, is_body, head_word, asking, is_ours,
            is_answer
        );
        dff_setup!(
            self,
            clock,
            stores,
            settles,
            denies,
            index,
            fills,
            acknowledges,
            has_lost
        );
        dff_setup!(
            self,
            clock,
            errand_waits,
            errand_job,
            word[0],
            word[1],
            word[2]
        );
        self.packets.ready.next = self.is_ready.q.val();
        self.in_valid.d.next = self.packets.valid.val() && self.is_ready.q.val();
        self.is_last.d.next =
            (self.is_last.q.val() << 1) | (self.in_valid.d.val() && self.packets.last.val());
        self.is_ready.d.next = !self.is_last.d.val().any();
        self.is_body.d.next =
            (self.is_body.q.val() << 1) | (self.in_valid.q.val() && !self.head_word.q.val().any());
        self.word[0].d.next = self.packets.word.val();
        self.word[1].d.next = self.word[0].q.val();
        self.word[2].d.next = self.word[1].q.val();

        self.fields.next = 0.into();
        for w in 0..self.head_words.len() {
            dff_setup!(self, clock, head_words[w]);
            if self.in_valid.q.val() && self.head_word.q.val().get_bit(w) {
                self.head_words[w].d.next = self.word[0].q.val() >> self.data.val();
            }
            self.fields.next =
                self.fields.val() | (self.head_words[w].q.val() << self.word_of_head[w].val());
        }
        if self.in_valid.q.val() {
            self.head_word.d.next = self.head_word.q.val() << 1;
        }
        self.asking.d.next = (self.asking.q.val() << 1)
            | (self.in_valid.q.val() && self.head_word.q.val().get_bit(self.last_head_word.val()));

        self.asked.next = self.fields.val() >> self.head.slot.val();
        self.asked_serial.next = self.fields.val() >> self.head.serial.val();
        self.is_ours.d.next = self.fields.val() >> self.header.destination.val() == self.node.val()
            && self.asked.val() >> self.slot.edge_number.val() != self.user.val();
        self.is_answer.d.next = self.asked.val() >> self.slot.edge_number.val()
            == self.parent.val()
            && !(self.asked.val() >> self.slot.is_multicast.val()).any();
        self.tree_is_vacant.next = self.is_ours.q.val()
            && self
                .is_vacant
                .val()
                .get_bit(self.asked.val() >> self.slot.tree.val());
        self.tree_is_awaiting.next = self.is_ours.q.val()
            && self
                .is_awaited
                .val()
                .get_bit(self.asked.val() >> self.slot.tree.val());
        if self.asking.q.val().get_bit(1) {
            self.stores.d.next = self.tree_is_vacant.val()
                && (self.tree_is_awaiting.val() || !self.is_answer.q.val())
                && !(self.fields.val() >> self.head.acknowledges.val()).any()
                && !(self.fields.val() >> self.head.polls.val()).any();
            self.settles.d.next = self.tree_is_awaiting.val()
                && (self.fields.val() >> self.head.acknowledges.val()).any();
            self.denies.d.next =
                self.tree_is_vacant.val() && (self.fields.val() >> self.head.polls.val()).any();
            self.index.d.next = 0.into();
        }

        self.deposit.slot.next = self.asked.val();
        self.deposit.writes.next = self.is_body.q.val().get_bit(1)
            && self.stores.q.val()
            && !self.index.q.val().get_bit(self.past_slot.val());
        self.deposit.index.next = self.index.q.val() >> self.within_slot.val();
        self.deposit.word.next = self.word[2].q.val() >> self.data.val();
        if self.deposit.writes.val() {
            self.index.d.next = self.index.q.val() + 1;
        }

        self.is_good.next = self.is_last.q.val().get_bit(2)
            && self.is_body.q.val().get_bit(1)
            && !(self.word[2].q.val() >> self.mark.val()).any();
        self.fills.d.next = self.is_good.val() && self.stores.q.val();
        self.acknowledges.d.next = self.is_good.val() && self.settles.q.val();
        self.deposit.fills.next = self.fills.q.val();
        self.deposit.serial.next = self.asked_serial.val();
        self.deposit.label.next = self.fields.val() >> self.head.label.val();
        self.is_acknowledged.next = self.acknowledges.q.val();
        self.has_lost.d.next = self.acknowledges.q.val()
            && self.deposit.label.val() >> self.label.status.val() == self.failures.lost.val();
        self.lost.next = self.has_lost.q.val();

        if !self.errand_waits.q.val() {
            self.errand_waits.d.next = self.is_good.val() && self.denies.q.val();
            self.errand_job.d.next =
                self.asked.val() | (self.asked_serial.val() << self.does.serial.val());
        }
        if self.errand_taken.val() || self.rst.val() {
            self.errand_waits.d.next = false;
        }
        self.has_errand.next = self.errand_waits.q.val();
        self.errand.next = self.errand_job.q.val() | (true << self.does.denies.val());

        if self.is_last.q.val().get_bit(0) || self.flush.val() {
            self.head_word.d.next = 1.into();
        }
        if self.flush.val() {
            self.in_valid.d.next = false;
            self.is_last.d.next = 0.into();
        }
    }
}
