//! Chooses the next packet for the host: a link in turn for each channel, then a channel in turn.
//!
//! Ports: with `is_free`, a packet starts if any can. `chosen` then names its channel until the next
//! start, and `taking` marks its first cycle. A channel waits for its `done` before it starts
//! another. `has_verdict` goes before the peers' responses.
//! Timing: `address` is that of the packet's header 2 cycles after an offer, and then counts up.
//! Reset: no channel is waiting. `clears_credits` forgets the host's credits.

use linkloom_verilog::dialect::*;

use super::credits::Purse;
use super::link::View;
use super::packet::CHANNELS;
use super::select::Select;
use super::shape::{BUFFER_WORD_BITS, Shape};
use super::wiring::TakingOut;
use crate::primitives::{RoundRobin, index_bits};

#[derive(LogicBlock, Default)]
pub struct Picker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub clears_credits: Signal<In, Bit>,
    /// For each channel, a bit for each link.
    pub offers: Vec<Wire<In>>,
    pub views: Vec<Wire<In>>,
    pub has_verdict: Signal<In, Bit>,
    pub may_request: Signal<In, Bit>,
    pub credit: Wire<In>,
    pub spends: Wire<In>,
    pub done: Wire<In>,
    pub is_free: Signal<In, Bit>,
    pub starts: Signal<Out, Bit>,
    pub chosen: Wire<Out>,
    pub is_verdict: Signal<Out, Bit>,
    pub taking: TakingOut,
    pub address: Wire<Out>,

    purses: Vec<Purse>,
    link_turns: Vec<RoundRobin>,
    last_link: Vec<Reg>,
    candidate: Vec<Reg>,
    oldest: Vec<Select>,
    is_ready: Reg,
    ready: Wire<Local>,
    verdict_ready: DFF<Bit>,
    is_busy: Reg,
    channel_turn: RoundRobin,
    last_channel: Reg,
    winner: Wire<Local>,
    channel: Reg,
    verdict: DFF<Bit>,
    takes: Reg,
    link: Reg,
    buffer: Reg,
    place: Reg,

    fields: View,
    pointer: Vec<Field>,
    number: Vec<Field>,
    first_buffer: Vec<Const>,
    link_in_address: Field,
    buffer_in_address: Field,
}

impl Picker {
    pub fn new(shape: &Shape) -> Self {
        let (fields, link_bits) = (View::new(shape), shape.link_bits());
        Self {
            about: About::new("picker", "Chooses the next packet for the host."),
            offers: wires(CHANNELS, shape.peers),
            views: wires(shape.peers, fields.width()),
            credit: Wire::new(CHANNELS),
            spends: Wire::new(CHANNELS),
            done: Wire::new(CHANNELS),
            chosen: Wire::new(CHANNELS),
            taking: TakingOut::new(shape),
            address: Wire::new(shape.address_bits()),
            purses: (0..CHANNELS).map(|_| Purse::new()).collect(),
            link_turns: (0..CHANNELS)
                .map(|_| RoundRobin::new(shape.peers))
                .collect(),
            last_link: Reg::many(CHANNELS, link_bits),
            candidate: Reg::many(CHANNELS, link_bits),
            oldest: (shape.buffer_numbers().iter())
                .map(|number| Select::new(shape.peers, number.width()))
                .collect(),
            is_ready: Reg::new(CHANNELS),
            ready: Wire::new(CHANNELS),
            is_busy: Reg::new(CHANNELS),
            channel_turn: RoundRobin::new(CHANNELS),
            last_channel: Reg::new(index_bits(CHANNELS)),
            winner: Wire::new(CHANNELS),
            channel: Reg::new(CHANNELS),
            takes: Reg::new(CHANNELS),
            link: Reg::new(link_bits),
            buffer: Reg::new(shape.buffer_in_address().width()),
            place: Reg::new(BUFFER_WORD_BITS),
            fields,
            pointer: shape.pointers(),
            number: shape.buffer_numbers(),
            first_buffer: shape.first_buffers(),
            link_in_address: shape.link_in_address(),
            buffer_in_address: shape.buffer_in_address(),
            ..Self::default()
        }
    }
}

impl Logic for Picker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_ready,
            verdict_ready,
            is_busy,
            last_channel,
            channel,
            verdict
        );
        dff_setup!(self, clock, takes, link, buffer, place);
        self.channel_turn.request.next = self.is_ready.q.val();
        self.channel_turn.current.next = self.last_channel.q.val();
        self.starts.next = self.is_free.val() && self.is_ready.q.val().any();
        for c in 0..self.purses.len() {
            clock!(self, clock, purses[c]);
            dff_setup!(self, clock, last_link[c], candidate[c]);
            self.purses[c].rst.next = self.clears_credits.val();
            self.purses[c].credit.next = self.credit.val().get_bit(c);
            self.purses[c].spends.next = self.spends.val().get_bit(c);
            self.link_turns[c].request.next = self.offers[c].val();
            self.link_turns[c].current.next = self.last_link[c].q.val();
            self.candidate[c].d.next = self.link_turns[c].successor.val();
            self.ready.next = self.ready.val().replace_bit(
                c,
                (self.offers[c].val().any() || (c == 2 && self.has_verdict.val()))
                    && (c != 1 || self.may_request.val())
                    && self.purses[c].has_credit.val()
                    && !self.is_busy.q.val().get_bit(c),
            );
            self.oldest[c].index.next = self.candidate[c].q.val();
            for p in 0..self.views.len() {
                self.oldest[c].choice[p].next = ((self.views[p].val() >> self.fields.taken.val())
                    >> self.pointer[c].val())
                    >> self.number[c].val();
            }
            self.winner.next = self.winner.val().replace_bit(
                c,
                self.is_ready.q.val().get_bit(c) && self.channel_turn.successor.val() == c,
            );
            if self.is_free.val() && (c == 0 || self.channel_turn.successor.val() == c) {
                self.link.d.next = self.candidate[c].q.val();
                self.buffer.d.next = self.first_buffer[c].val() | self.oldest[c].chosen.val();
            }
            if self.takes.q.val().get_bit(c) {
                self.last_link[c].d.next = self.link.q.val();
                self.last_channel.d.next = c.into();
            }
        }
        self.is_ready.d.next = self.ready.val();
        self.verdict_ready.d.next = self.has_verdict.val();

        self.place.d.next = self.place.q.val() + 1;
        self.takes.d.next = 0.into();
        self.is_busy.d.next = self.is_busy.q.val() & !self.done.val();
        if self.is_free.val() {
            self.place.d.next = 0.into();
            self.channel.d.next = self.winner.val();
            self.verdict.d.next = self.winner.val().get_bit(2) && self.verdict_ready.q.val();
            self.takes.d.next = self.winner.val().replace_bit(
                2,
                self.winner.val().get_bit(2) && !self.verdict_ready.q.val(),
            );
            self.is_busy.d.next = (self.is_busy.q.val() & !self.done.val()) | self.winner.val();
        }
        if self.rst.val() {
            self.is_busy.d.next = 0.into();
        }
        self.chosen.next = self.channel.q.val();
        self.is_verdict.next = self.verdict.q.val();
        self.taking.link.next = self.link.q.val();
        self.taking.channel.next = self.takes.q.val();
        self.address.next = self.place.q.val()
            | (self.buffer.q.val() << self.buffer_in_address.val())
            | (self.link.q.val() << self.link_in_address.val());
    }
}
