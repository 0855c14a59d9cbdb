//! Takes the user's requests, and puts each in its tree's slot or has it refused.
//!
//! Ports: the masks have a bit for each tree: `has_operands` and `has_frame` say that the user's slots
//! are full. `deposit` counts only while `may_deposit`. `errand` is the job that refuses a request.
//! Timing: a word every other cycle. `stream.tready` is a register.
//! Reset: drops the request. `stream.tready` is low meanwhile.

use linkloom_registers::tree_edge::USER;
use linkloom_verilog::dialect::*;

use super::format::{DepositOut, EDGE_BITS, EngineShape, Job, Label, Operators, Order, Slot};
use super::ports::RequestsIn;
use crate::primitives::{index_bits, value_bits};

#[derive(LogicBlock, Default)]
pub struct Requests {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node: Wire<In>,
    pub stream: RequestsIn,
    pub is_member: Wire<In>,
    pub is_fresh: Wire<In>,
    pub has_operands: Wire<In>,
    pub has_frame: Wire<In>,
    pub may_deposit: Signal<In, Bit>,
    pub deposit: DepositOut,
    pub has_errand: Signal<Out, Bit>,
    pub errand: Wire<Out>,
    pub errand_taken: Signal<In, Bit>,

    is_ready: DFF<Bit>,
    moves: Signal<Local, Bit>,
    is_held: DFF<Bit>,
    data: Reg,
    bytes: Reg,
    is_last: DFF<Bit>,
    tree: Reg,
    order: Reg,
    operator: Wire<Local>,
    is_multicast: Signal<Local, Bit>,
    is_reduction: Signal<Local, Bit>,
    /// The slot was seen to be empty, and the request has it until it ends.
    has_slot: DFF<Bit>,
    writes: Signal<Local, Bit>,
    length: Reg,
    is_full: Signal<Local, Bit>,
    is_too_long: DFF<Bit>,
    is_senseless: Signal<Local, Bit>,
    is_valid: Signal<Local, Bit>,
    checking: DFF<Bit>,
    filling: DFF<Bit>,
    refusing: DFF<Bit>,
    /// The tree has yet to show that the slot is full.
    has_ended: DFF<Bit>,

    field: Order,
    operators: Operators,
    slot: Slot,
    label: Label,
    does: Job,
    user: Const,
    word_bytes: Int,
    in_words: Field,
    full_bit: Int,
    within_narrow: Field,
    odd_half: Int,
}

impl Requests {
    pub fn new(shape: EngineShape) -> Self {
        let (packet, mask) = (shape.packet, || Wire::new(shape.trees));
        let field: Order = Order::default();
        Self {
            about: About::new(
                "collective_requests",
                "Takes the user's requests, and puts each in its tree's slot or has it refused.",
            ),
            node: Wire::new(packet.node_bits),
            stream: RequestsIn::new(Some(shape)),
            is_member: mask(),
            is_fresh: mask(),
            has_operands: mask(),
            has_frame: mask(),
            deposit: DepositOut::new(shape),
            errand: Wire::new(shape.job_bits()),
            data: Reg::new(packet.width()),
            bytes: Reg::new(value_bits(packet.bytes)),
            tree: Reg::new(shape.tree_bits()),
            order: Reg::new(field.is_multicast.end()),
            operator: Wire::new(field.operator.width()),
            length: Reg::new(shape.label().length.width()),
            slot: shape.slot(),
            label: shape.label(),
            does: shape.job(),
            user: Const::new(EDGE_BITS, USER),
            word_bytes: Int(packet.bytes),
            in_words: Field::new(index_bits(packet.bytes), shape.index_bits()),
            full_bit: Int(index_bits(shape.bytes)),
            within_narrow: Field::new(0, 2),
            odd_half: Int(2),
            ..Self::default()
        }
    }
}

impl Logic for Requests {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, is_ready, is_held, data, bytes, is_last, tree, order, has_slot, length
        );
        dff_setup!(
            self,
            clock,
            is_too_long,
            checking,
            filling,
            refusing,
            has_ended
        );
        self.stream.tready.next = self.is_ready.q.val().into();
        self.moves.next = self.is_ready.q.val() && self.stream.tvalid.val().any();
        if self.is_ready.q.val() {
            self.data.d.next = self.stream.tdata.val();
            self.is_last.d.next = self.stream.tlast.val().any();
            self.tree.d.next = self.stream.tdest.val();
            self.order.d.next = self.stream.tuser.val();
            self.bytes.d.next = 0.into();
            for b in 0..self.word_bytes.val() {
                if self.stream.tkeep.val().get_bit(b) || !self.stream.tlast.val().any() {
                    self.bytes.d.next = (b + 1).into();
                }
            }
        }
        self.operator.next = self.order.q.val() >> self.field.operator.val();
        self.is_multicast.next = (self.order.q.val() >> self.field.is_multicast.val()).any();
        self.is_reduction.next =
            !self.is_multicast.val() && self.operator.val() > self.operators.broadcast.val();

        if self.is_held.q.val() && self.is_multicast.val() {
            self.has_slot.d.next = !self.has_frame.val().get_bit(self.tree.q.val());
        } else if self.is_held.q.val() {
            self.has_slot.d.next = !self.has_operands.val().get_bit(self.tree.q.val());
        }
        self.writes.next = self.is_held.q.val() && self.has_slot.q.val() && self.may_deposit.val();
        self.is_held.d.next = self.moves.val() || (self.is_held.q.val() && !self.writes.val());
        self.is_full.next = self.length.q.val().get_bit(self.full_bit.val());
        if self.writes.val() && self.is_full.val() {
            self.is_too_long.d.next = self.is_too_long.q.val() || self.bytes.q.val().any();
        } else if self.writes.val() {
            self.length.d.next = self.length.q.val() + self.bytes.q.val();
        }

        self.is_senseless.next = (self.length.q.val() >> self.within_narrow.val()).any()
            || ((self.order.q.val() >> self.field.is_wide.val()).any()
                && self.length.q.val().get_bit(self.odd_half.val()))
            || ((self.order.q.val() >> self.field.is_float.val()).any()
                && (self.operator.val() >= self.operators.bitwise_and.val()
                    || (self.order.q.val() >> self.field.is_signed.val()).any()));
        self.is_valid.next = self.is_member.val().get_bit(self.tree.q.val())
            && !self.is_too_long.q.val()
            && !(self.is_reduction.val() && self.is_senseless.val());
        self.checking.d.next = self.writes.val() && self.is_last.q.val();
        self.filling.d.next = (self.checking.q.val() && self.is_valid.val())
            || (self.filling.q.val() && !self.may_deposit.val());
        self.refusing.d.next = (self.checking.q.val() && !self.is_valid.val())
            || (self.refusing.q.val() && !self.errand_taken.val());
        self.has_ended.d.next =
            (self.filling.q.val() && self.may_deposit.val()) || self.errand_taken.val();
        self.is_ready.d.next = (self.is_ready.q.val() && !self.moves.val())
            || (self.writes.val() && !self.is_last.q.val())
            || self.has_ended.q.val();

        self.deposit.slot.next = self.user.val()
            | (self.tree.q.val() << self.slot.tree.val())
            | (self.is_multicast.val() << self.slot.is_multicast.val());
        self.deposit.writes.next =
            self.is_held.q.val() && self.has_slot.q.val() && !self.is_full.val();
        self.deposit.index.next = self.length.q.val() >> self.in_words.val();
        self.deposit.word.next = self.data.q.val();
        self.deposit.fills.next = self.filling.q.val();
        // The user's edge needs no serial, so that carries this to the job that answers.
        self.deposit.serial.next = self.order.q.val() >> self.field.declines.val();
        self.deposit.label.next = self.operator.val()
            | (self.is_fresh.val().get_bit(self.tree.q.val()) << self.label.is_fresh.val());
        if self.is_multicast.val() {
            self.deposit.label.next = self.node.val();
        } else if self.is_reduction.val() {
            self.deposit.label.next =
                self.deposit.label.val() | (self.order.q.val() >> self.field.operation.val());
        }
        if self.is_multicast.val() || self.operator.val() != self.operators.barrier.val() {
            self.deposit.label.next =
                self.deposit.label.val() | (self.length.q.val() << self.label.length.val());
        }
        self.has_errand.next = self.refusing.q.val();
        self.errand.next = self.deposit.slot.val() | (true << self.does.denies.val());

        if self.has_ended.q.val() {
            self.has_slot.d.next = false;
            self.length.d.next = 0.into();
            self.is_too_long.d.next = false;
        }
        if self.rst.val() {
            self.is_ready.d.next = false;
            self.is_held.d.next = false;
            self.checking.d.next = false;
            self.filling.d.next = false;
            self.refusing.d.next = false;
            self.has_ended.d.next = true;
        }
    }
}
