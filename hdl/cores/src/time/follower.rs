//! Keeps the count with that of the neighbour upstream.
//!
//! It sets the low bits, copies the upper parts, and is valid once the low bits are found to agree.
//! From then on it adds or leaves out one tick when two exchanges in a row call for it; clock
//! compensation can spoil a single one. It is no longer valid when the link falls, the neighbour is
//! not, or too many answers are missed. It then rests for longer than that takes, so that the nodes
//! downstream cannot overlook it. It also rests when the link comes up, since the two directions'
//! delays differ until clock compensation has centred the transceivers' elastic buffers.
//!
//! Ports: as `TimePort`, merged over the links. `step`, `loads` and `upper` go to `Count`.
//! Timing: a question each period, and another at once while there is something to settle.
//! Reset: not valid.

use linkloom_verilog::dialect::*;

use super::format::{LOW_BITS, Message, PART_BITS, UPPER_BITS, UPPER_PARTS};
use crate::lane::ChannelShape;
use crate::primitives::index_bits;

const SHORTEST_PERIOD_BITS: usize = 10;
/// The longest that the two ends of an exchange can keep it waiting.
const WAIT_CYCLES: usize = 128;
const MOST_MISSES: usize = 4;
/// Cycles at the far end that an answer does not own up to.
const UNSTATED_CYCLES: usize = 3;
/// Half cycles by which the two ends' registers age a stamp.
const STAMP_AGE: usize = 6;
/// A lead of two to this power of half cycles is no drift.
const NEAR_BITS: usize = 4;

#[derive(LogicBlock, Default)]
pub struct Follower {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub is_master: Signal<In, Bit>,
    pub is_up: Signal<In, Bit>,
    pub asks: Signal<Out, Bit>,
    pub part: Wire<Out>,
    pub has_asked: Signal<In, Bit>,
    pub has_answer: Signal<In, Bit>,
    pub answer: Wire<In>,
    pub low: Wire<In>,
    pub step: Wire<Out>,
    pub loads: Wire<Out>,
    pub upper: Wire<Out>,
    pub is_valid: Signal<Out, Bit>,
    pub round_trip: Wire<Out>,
    /// In half cycles.
    pub lead: Wire<Out>,

    timer: Reg,
    expires: Signal<Local, Bit>,
    is_asking: DFF<Bit>,
    is_waiting: DFF<Bit>,
    wanted: Reg,
    has_upper: DFF<Bit>,
    valid: DFF<Bit>,
    /// A one is shifted in for each period with no answer, and out for each period of rest.
    misses: Reg,
    rest: Reg,
    got: DFF<Bit>,
    heard: Reg,
    is_usable: Signal<Local, Bit>,
    is_calm: DFF<Bit>,
    loaded: Reg,
    loaded_upper: Reg,
    /// A one moves up as an exchange is worked out.
    measuring: Reg,
    gap: Reg,
    flight: Reg,
    half_cycles: Reg,
    is_near: DFF<Bit>,
    is_behind: DFF<Bit>,
    is_ahead: DFF<Bit>,
    was_behind: DFF<Bit>,
    was_ahead: DFF<Bit>,
    is_off: Signal<Local, Bit>,
    hurries: DFF<Bit>,
    falls: Signal<Local, Bit>,
    next_step: Reg,

    at: Message,
    period: Int,
    sign: Int,
    whole_cycles: Field,
    far_bits: Field,
    sector: Field,
    unstated: Const,
    stamp_age: Int,
    whole_rest: Const,
    first_part: Const,
}

impl Follower {
    pub fn new(channel: ChannelShape) -> Self {
        let at: Message = Message::default();
        let period_bits: usize =
            index_bits(channel.round_trip() + WAIT_CYCLES).max(SHORTEST_PERIOD_BITS);
        // An upper part is copied only far from a carry, which might have come while it travelled.
        let sector_bits: usize = index_bits(channel.round_trip() / 2);
        assert!(
            sector_bits + 2 <= LOW_BITS && period_bits <= LOW_BITS,
            "the link is too long"
        );
        let lead_bits: usize = LOW_BITS + 1;
        Self {
            about: About::new(
                "follower",
                format!(
                    "Keeps the count with that of the neighbour upstream, by an exchange every {} cycles.",
                    1 << period_bits
                ),
            ),
            part: Wire::new(PART_BITS),
            answer: Wire::new(at.body.width()),
            low: Wire::new(LOW_BITS),
            step: Wire::new(LOW_BITS),
            loads: Wire::new(UPPER_PARTS),
            upper: Wire::new(UPPER_BITS),
            round_trip: Wire::new(lead_bits),
            lead: Wire::new(lead_bits),
            timer: Reg::new(period_bits + 1),
            wanted: Reg::new(PART_BITS),
            misses: Reg::new(MOST_MISSES),
            rest: Reg::new(MOST_MISSES + 3),
            heard: Reg::new(at.body.width()),
            loaded: Reg::new(UPPER_PARTS),
            loaded_upper: Reg::new(UPPER_BITS),
            measuring: Reg::new(3),
            gap: Reg::new(LOW_BITS),
            flight: Reg::new(lead_bits),
            half_cycles: Reg::new(lead_bits),
            next_step: Reg::new(LOW_BITS),
            period: Int(period_bits),
            sign: Int(lead_bits - 1),
            whole_cycles: Field::new(1, LOW_BITS),
            far_bits: Field::new(NEAR_BITS, lead_bits - NEAR_BITS),
            sector: Field::new(sector_bits, LOW_BITS - sector_bits),
            unstated: Const::new(lead_bits, UNSTATED_CYCLES),
            stamp_age: Int(STAMP_AGE / 2),
            whole_rest: Word::ones(MOST_MISSES + 3).into(),
            first_part: Const::new(UPPER_PARTS, 1),
            ..Self::default()
        }
    }
}

impl Logic for Follower {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, timer, is_asking, is_waiting, wanted, has_upper, valid, misses, rest, got,
            heard
        );
        dff_setup!(
            self,
            clock,
            is_calm,
            loaded,
            loaded_upper,
            measuring,
            gap,
            flight,
            half_cycles,
            is_near
        );
        dff_setup!(
            self, clock, is_behind, is_ahead, was_behind, was_ahead, hurries, next_step
        );
        self.expires.next = self.timer.q.val().get_bit(self.period.val());
        self.timer.d.next = self.timer.q.val() + 1;
        if self.expires.val() {
            self.timer.d.next = 0.into();
            self.is_waiting.d.next = false;
            self.misses.d.next =
                (self.misses.q.val() << 1) | (self.is_waiting.q.val() || self.is_asking.q.val());
            self.rest.d.next = self.rest.q.val() >> 1;
        }
        if self.expires.val() || self.hurries.q.val() {
            self.is_asking.d.next = true;
        }
        if self.has_asked.val() {
            self.timer.d.next = 0.into();
            self.is_asking.d.next = false;
            self.is_waiting.d.next = true;
        }
        self.got.d.next = self.has_answer.val() && self.is_waiting.q.val() && !self.expires.val();
        self.heard.d.next = self.answer.val();
        if self.got.q.val() {
            self.is_waiting.d.next = false;
            self.misses.d.next = 0.into();
        }
        self.is_usable.next =
            self.got.q.val() && (self.heard.q.val() >> self.at.is_valid.val()).any();

        self.hurries.d.next = false;
        self.is_calm.d.next = (self.low.val() >> self.sector.val()).any()
            && !(self.low.val() >> self.sector.val()).all();
        self.loaded.d.next = 0.into();
        self.loaded_upper.d.next = self.heard.q.val() >> self.at.upper.val();
        if self.is_usable.val() && self.wanted.q.val().any() {
            self.hurries.d.next = true;
            if self.is_calm.q.val() {
                self.loaded.d.next = self.first_part.val() << (self.wanted.q.val() - 1);
                self.wanted.d.next = self.wanted.q.val() + 1;
                self.has_upper.d.next = self.wanted.q.val().all();
            }
        }

        self.measuring.d.next =
            (self.measuring.q.val() << 1) | (self.is_usable.val() && !self.wanted.q.val().any());
        if self.got.q.val() && !self.wanted.q.val().any() {
            self.gap.d.next =
                (self.heard.q.val() >> self.at.low.val()) - self.low.val() + self.stamp_age.val();
            self.flight.d.next = self.timer.q.val()
                - self.unstated.val()
                - (self.heard.q.val() >> self.at.waited.val());
        }
        self.half_cycles.d.next =
            (self.gap.q.val() << self.whole_cycles.val()) + self.flight.q.val();
        self.is_near.d.next = !(self.half_cycles.q.val() >> self.far_bits.val()).any()
            || (self.half_cycles.q.val() >> self.far_bits.val()).all();
        self.is_behind.d.next = !self.half_cycles.q.val().get_bit(self.sign.val())
            && (self.half_cycles.q.val() >> self.whole_cycles.val()).any();
        self.is_ahead.d.next =
            self.half_cycles.q.val().get_bit(self.sign.val()) && !self.half_cycles.q.val().all();
        self.is_off.next = self.is_behind.q.val() || self.is_ahead.q.val();

        self.next_step.d.next = 1.into();
        if self.measuring.q.val().get_bit(2) {
            self.was_behind.d.next = self.is_behind.q.val() && !self.was_behind.q.val();
            self.was_ahead.d.next = self.is_ahead.q.val() && !self.was_ahead.q.val();
            self.hurries.d.next = self.is_off.val();
            // Over a long link, the clocks drift apart while the upper parts are copied.
            if self.valid.q.val() || (self.has_upper.q.val() && self.is_near.q.val()) {
                self.valid.d.next = self.valid.q.val() || !self.is_off.val();
                if self.is_behind.q.val() && self.was_behind.q.val() {
                    self.next_step.d.next = 2.into();
                } else if self.is_ahead.q.val() && self.was_ahead.q.val() {
                    self.next_step.d.next = 0.into();
                }
            } else {
                self.next_step.d.next = (self.half_cycles.q.val() >> self.whole_cycles.val()) + 1;
                self.wanted.d.next = 1.into();
                self.has_upper.d.next = false;
                self.hurries.d.next = true;
            }
        }

        self.falls.next = !self.is_up.val()
            || self.misses.q.val().all()
            || (self.got.q.val() && !self.is_usable.val())
            || (self.measuring.q.val().get_bit(2) && self.valid.q.val() && !self.is_near.q.val());
        if !self.is_up.val() || (self.falls.val() && self.valid.q.val()) {
            self.rest.d.next = self.whole_rest.val();
        }
        if self.falls.val() || self.rst.val() {
            self.valid.d.next = false;
            self.has_upper.d.next = false;
            self.wanted.d.next = 0.into();
            self.is_waiting.d.next = false;
            self.measuring.d.next = 0.into();
            self.misses.d.next = 0.into();
        }
        if self.rest.q.val().get_bit(0) {
            self.is_asking.d.next = false;
        }
        if self.is_master.val() {
            self.valid.d.next = !self.rst.val();
        }
        if self.is_master.val() || self.rst.val() {
            self.rest.d.next = 0.into();
        }

        self.asks.next = self.is_asking.q.val();
        self.part.next = self.wanted.q.val();
        self.step.next = self.next_step.q.val();
        self.loads.next = self.loaded.q.val();
        self.upper.next = self.loaded_upper.q.val();
        self.is_valid.next = self.valid.q.val();
        self.round_trip.next = self.flight.q.val();
        self.lead.next = self.half_cycles.q.val();
    }
}
