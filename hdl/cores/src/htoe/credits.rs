//! Counting the credits of one channel, at the end that grants them and at the end that spends them.

use linkloom_verilog::dialect::*;

use crate::primitives::value_bits;

/// HyperTransport asks a sender to count this many.
pub const MOST_CREDITS: usize = 15;

/// Grants a credit for each buffer that is `freed`, in a cycle after one with `may_grant`.
/// `overdrawn` marks a packet that came without credit. After reset all buffers are free.
#[derive(LogicBlock, Default)]
pub struct Granter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub freed: Signal<In, Bit>,
    pub may_grant: Signal<In, Bit>,
    pub credit: Signal<Out, Bit>,
    pub overdrawn: Signal<Out, Bit>,
    /// A one for each credit in hand, from bit 0 up.
    in_hand: Reg,
    granting: DFF<Bit>,
    all: Const,
}

impl Granter {
    pub fn new(buffers: usize) -> Self {
        Self {
            about: About::new("granter", format!("Grants credit for {buffers} buffers.")),
            in_hand: Reg::starting_at(Word::ones(buffers)),
            all: Word::ones(buffers).into(),
            ..Self::default()
        }
    }
}

impl Logic for Granter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_hand, granting);
        self.granting.d.next =
            self.in_hand.q.val().get_bit(0) && self.may_grant.val() && !self.rst.val();
        if self.freed.val() && !self.granting.d.val() {
            self.in_hand.d.next = (self.in_hand.q.val() << 1) | true;
        }
        if self.granting.d.val() && !self.freed.val() {
            self.in_hand.d.next = self.in_hand.q.val() >> 1;
        }
        if self.rst.val() {
            self.in_hand.d.next = self.all.val();
        }
        self.credit.next = self.granting.q.val();
        self.overdrawn.next = self.freed.val() && self.in_hand.q.val().all();
    }
}

/// Holds up to `MOST_CREDITS`; more are lost. After reset it has none.
#[derive(LogicBlock, Default)]
pub struct Purse {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub credit: Signal<In, Bit>,
    pub spends: Signal<In, Bit>,
    pub has_credit: Signal<Out, Bit>,
    count: Reg,
}

impl Purse {
    pub fn new() -> Self {
        Self {
            about: About::new(
                "purse",
                "Counts the credits that one channel has been given.",
            ),
            count: Reg::new(value_bits(MOST_CREDITS)),
            ..Self::default()
        }
    }
}

impl Logic for Purse {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count);
        if self.credit.val() && !self.spends.val() && !self.count.q.val().all() {
            self.count.d.next = self.count.q.val() + 1;
        }
        if self.spends.val() && !self.credit.val() {
            self.count.d.next = self.count.q.val() - 1;
        }
        if self.rst.val() {
            self.count.d.next = 0.into();
        }
        self.has_credit.next = self.count.q.val().any();
    }
}
