//! Listens to one lane: counts the ordered sets that bring-up waits for, and judges errors.
//!
//! Ports: `heard` rises after four of the ordered sets that the present step wants. `inverted`
//! says that the last /SP/ or /SPA/ came over swapped wires. `soft_error` is high for each word
//! with a line error. `failed` asks for a restart: errors came too thickly, the partner has
//! restarted, or a whole clock compensation period passed without a sign of life.
//! Timing: every output is a register.
//! Reset: by `progress`, through which a restart clears it.

use linkloom_verilog::dialect::*;

use super::bring_up::{PROGRESS_BITS, Reached};
use super::pair::{PAIR_BITS, PairDecoder, VERIFY, side_by_side};

/// After a comma, one bit of the data tells /SP/ (4A), /SPA/ (2C) and /V/ (E8) from each other and
/// from the first two inverted (B5, D3).
const INVERTED_BIT: usize = 0;
const SYNC_BIT: usize = 1;
const ACKNOWLEDGE_BIT: usize = 2;

#[derive(LogicBlock, Default)]
pub struct Monitor {
    about: About,
    pub clock: Signal<In, Clock>,
    pub word: Wire<In>,
    pub progress: Wire<In>,
    pub step_ends: Signal<In, Bit>,
    pub period_ends: Signal<In, Bit>,
    pub heard: Signal<Out, Bit>,
    pub inverted: Signal<Out, Bit>,
    pub soft_error: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,

    decoder: Vec<PairDecoder>,
    set_name: Wire<Local>,
    saw_error: DFF<Bit>,
    saw_control: DFF<Bit>,
    saw_greeting: DFF<Bit>,
    saw_sync: DFF<Bit>,
    saw_acknowledge: DFF<Bit>,
    saw_verify: DFF<Bit>,
    was_inverted: DFF<Bit>,
    wanted: Signal<Local, Bit>,
    /// A one is shifted in for each wanted set.
    tally: Reg,
    /// The specification's leaky bucket: an error adds one, and four good symbols take one away.
    bucket: Reg,
    half_clean: DFF<Bit>,
    strike: Signal<Local, Bit>,
    alive: DFF<Bit>,
    has_failed: DFF<Bit>,

    at: Reached,
    pair: Vec<Field>,
    high_byte: Field,
    inverted_bit: Int,
    sync_bit: Int,
    acknowledge_bit: Int,
    verify: Const,
    leaks_each_cycle: Flag,
}

impl Monitor {
    pub fn new(bytes: usize) -> Self {
        Self {
            about: About::new(
                "monitor",
                "Listens to one lane: counts ordered sets during bring-up, and decides when the lane has failed.",
            ),
            word: Wire::new(bytes / 2 * PAIR_BITS),
            progress: Wire::new(PROGRESS_BITS),
            decoder: PairDecoder::many(bytes / 2),
            set_name: Wire::new(8),
            tally: Reg::new(4),
            bucket: Reg::new(2),
            pair: side_by_side(bytes / 2, PAIR_BITS),
            high_byte: Field::new(8, 8),
            inverted_bit: Int(INVERTED_BIT),
            sync_bit: Int(SYNC_BIT),
            acknowledge_bit: Int(ACKNOWLEDGE_BIT),
            verify: Const::new(8, VERIFY.byte),
            leaks_each_cycle: Flag::new(bytes == 4),
            ..Self::default()
        }
    }
}

impl Logic for Monitor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            saw_error,
            saw_control,
            saw_greeting,
            saw_sync,
            saw_acknowledge,
            saw_verify
        );
        dff_setup!(
            self,
            clock,
            was_inverted,
            tally,
            bucket,
            half_clean,
            alive,
            has_failed
        );

        self.saw_error.d.next = false;
        self.saw_control.d.next = false;
        self.saw_sync.d.next = false;
        self.saw_verify.d.next = false;
        for p in 0..self.decoder.len() {
            self.decoder[p].pair.next = self.word.val() >> self.pair[p].val();
            if self.decoder[p].error.val() {
                self.saw_error.d.next = true;
            }
            if self.decoder[p].is_control.val() {
                self.saw_control.d.next = true;
            }
            if self.decoder[p].is_ordered_set.val()
                && (self.decoder[p].data.val() >> self.high_byte.val()).get_bit(self.sync_bit.val())
            {
                self.saw_sync.d.next = true;
            }
            // All eight bits count here, so that noise cannot pass for a partner.
            if self.decoder[p].is_ordered_set.val()
                && self.decoder[p].data.val() >> self.high_byte.val() == self.verify.val()
            {
                self.saw_verify.d.next = true;
            }
        }
        self.set_name.next = self.decoder[0].data.val() >> self.high_byte.val();
        self.saw_greeting.d.next = self.decoder[0].is_ordered_set.val();
        self.saw_acknowledge.d.next = self.decoder[0].is_ordered_set.val()
            && self.set_name.val().get_bit(self.acknowledge_bit.val());
        if self.decoder[0].is_ordered_set.val() {
            self.was_inverted.d.next = self.set_name.val().get_bit(self.inverted_bit.val());
        }

        if !self.progress.val().get_bit(self.at.aligned.val()) {
            self.wanted.next = self.saw_greeting.q.val();
        } else if !self.progress.val().get_bit(self.at.acknowledged.val()) {
            self.wanted.next = self.saw_acknowledge.q.val();
        } else {
            self.wanted.next = self.saw_verify.q.val();
        }
        if self.wanted.val() {
            self.tally.d.next = (self.tally.q.val() << 1) | 1;
        }
        if self.step_ends.val()
            || (self.saw_error.q.val() && !self.progress.val().get_bit(self.at.aligned.val()))
        {
            self.tally.d.next = 0.into();
        }

        // /SP/ from a partner that has finished with it means a restart, and fills the bucket.
        self.strike.next = self.saw_error.q.val()
            || (self.saw_sync.q.val() && self.progress.val().get_bit(self.at.lanes_up.val()));
        self.half_clean.d.next = !self.strike.val() && !self.half_clean.q.val();
        if self.strike.val() {
            self.bucket.d.next = self.bucket.q.val() + 1;
        } else if self.bucket.q.val().any()
            && (self.leaks_each_cycle.val() || self.half_clean.q.val())
        {
            self.bucket.d.next = self.bucket.q.val() - 1;
        }

        // A partner that is still sending /SP/ is waited for; one that has stalled later is not.
        self.alive.d.next = self.saw_sync.q.val()
            || (self.saw_control.q.val() && self.progress.val().get_bit(self.at.verified.val()))
            || (self.alive.q.val() && !self.period_ends.val());
        self.has_failed.d.next = (self.strike.val() && self.bucket.q.val().all())
            || (self.period_ends.val() && !self.alive.q.val());
        if !self.progress.val().get_bit(self.at.aligned.val()) {
            self.bucket.d.next = 0.into();
            self.alive.d.next = true;
            self.has_failed.d.next = false;
        }

        self.heard.next = self.tally.q.val().get_bit(3);
        self.inverted.next = self.was_inverted.q.val();
        self.soft_error.next = self.saw_error.q.val();
        self.failed.next = self.has_failed.q.val();
    }
}
