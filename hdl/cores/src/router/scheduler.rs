//! Says which traffic classes may start a packet on one link.
//!
//! A class of weight 0 has strict priority over those after it, and over all that have a weight.
//! Those share what is left by deficit round robin: each word sent is charged, and all are paid their
//! weights again once none that has a packet has anything left. A class counts as having a packet
//! for a few cycles after its last, while the next is being asked for.
//!
//! Ports: `has_packet` and `may_go` have a bit for each class. `current` is one-hot, and names the
//! class of the packet that the link `is_busy` with, or had last. `moves` is one of its words.
//! Timing: `may_go` is a register.
//! Reset: none. Any balances will do.

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

pub const WEIGHT_BITS: usize = 4;

/// A balance counts from 4, so that a last packet of two units cannot take it below zero.
const DEBT_BITS: usize = 2;
const LINGER_BITS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes {
    pub count: usize,
    /// In the longest packet.
    pub most_words: usize,
}

#[derive(LogicBlock, Default)]
pub struct Scheduler {
    about: About,
    pub clock: Signal<In, Clock>,
    pub weight: Vec<Wire<In>>,
    pub has_packet: Wire<In>,
    pub current: Wire<In>,
    pub is_busy: Signal<In, Bit>,
    pub moves: Signal<In, Bit>,
    pub may_go: Wire<Out>,

    has_moved: DFF<Bit>,
    last_class: Reg,
    linger: Reg,
    lingering: Reg,
    is_strict: Reg,
    /// Words sent since a whole unit was last charged.
    words: Vec<Reg>,
    owes_unit: Reg,
    balance: Vec<Reg>,
    is_payday: DFF<Bit>,
    allowed: Reg,
    strict: Wire<Local>,
    owing: Wire<Local>,
    in_credit: Wire<Local>,
    eager: Wire<Local>,
    unopposed: Wire<Local>,

    above_debt: Field,
    rivals: Vec<Const>,
    longest_linger: Const,
}

impl Scheduler {
    pub fn new(Classes { count, most_words }: Classes) -> Self {
        let (unit_bits, balance_bits) = (index_bits(most_words) - 1, WEIGHT_BITS + 1);
        let summary: String = format!(
            "Says which traffic classes may start a packet. A weight of 0 is strict priority, and \
             any other counts in units of {} words.",
            1 << unit_bits
        );
        let bits = || Wire::new(count);
        Self {
            about: About::new("scheduler", summary),
            weight: wires(count, WEIGHT_BITS),
            has_packet: Wire::new(count),
            current: Wire::new(count),
            may_go: Wire::new(count),
            last_class: Reg::new(count),
            linger: Reg::new(LINGER_BITS),
            lingering: Reg::new(count),
            is_strict: Reg::new(count),
            words: Reg::many(count, unit_bits),
            owes_unit: Reg::new(count),
            balance: Reg::many(count, balance_bits),
            allowed: Reg::new(count),
            strict: bits(),
            owing: bits(),
            in_credit: bits(),
            eager: bits(),
            unopposed: bits(),
            above_debt: Field::new(DEBT_BITS, balance_bits - DEBT_BITS),
            rivals: (0..count)
                .map(|class| Const::new(count, (1_u32 << class) - 1))
                .collect(),
            longest_linger: Word::ones(LINGER_BITS).into(),
            ..Self::default()
        }
    }
}

impl Logic for Scheduler {
    #[hdl_gen]
    #[rustfmt::skip]
    fn update(&mut self) {
        dff_setup!(self, clock, has_moved, last_class, linger, lingering, is_strict, owes_unit, is_payday, allowed);
        self.has_moved.d.next = self.moves.val();
        self.last_class.d.next = self.current.val();
        self.lingering.d.next = 0.into();
        if self.linger.q.val().any() {
            self.linger.d.next = self.linger.q.val() - 1;
            self.lingering.d.next = self.last_class.q.val();
        }
        if self.is_busy.val() {
            self.linger.d.next = self.longest_linger.val();
        }
        self.eager.next = self.has_packet.val() | self.lingering.q.val();

        for c in 0..self.balance.len() {
            dff_setup!(self, clock, words[c], balance[c]);
            self.strict.next = self.strict.val().replace_bit(c, self.weight[c].val() == 0);
            self.in_credit.next = self.in_credit.val().replace_bit(c, (self.balance[c].q.val() >> self.above_debt.val()).any());
            self.unopposed.next = self.unopposed.val().replace_bit(c, !(self.eager.val() & self.is_strict.q.val() & self.rivals[c].val()).any());
            if self.has_moved.q.val() && self.last_class.q.val().get_bit(c) {
                self.words[c].d.next = self.words[c].q.val() + 1;
            }
            self.owing.next = self.owing.val().replace_bit(c,
                (self.has_moved.q.val() && self.last_class.q.val().get_bit(c) && self.words[c].q.val().all())
                    || (self.owes_unit.q.val().get_bit(c) && self.is_payday.q.val()));
            if self.is_payday.q.val() {
                if !self.in_credit.val().get_bit(c) {
                    self.balance[c].d.next = self.balance[c].q.val() + self.weight[c].val();
                }
            } else if self.owes_unit.q.val().get_bit(c) && self.balance[c].q.val().any() {
                self.balance[c].d.next = self.balance[c].q.val() - 1;
            }
        }
        self.is_strict.d.next = self.strict.val();
        self.owes_unit.d.next = self.owing.val();
        self.is_payday.d.next = !self.is_payday.q.val()
            && (self.has_packet.val() & !self.is_strict.q.val()).any()
            && !(self.eager.val() & !self.is_strict.q.val() & self.in_credit.val()).any();
        self.allowed.d.next = self.is_strict.q.val() & self.unopposed.val();
        if !(self.eager.val() & self.is_strict.q.val()).any() {
            self.allowed.d.next = self.is_strict.q.val() | self.in_credit.val();
        }
        self.may_go.next = self.allowed.q.val();
    }
}
