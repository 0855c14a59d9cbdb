//! The request of a queue whose outputs have virtual channels.
//!
//! Ports: `has_header` is high while a packet's first word is at hand, with its `exit` and
//! `channel`. `request` then has the output's bit set until `ends`, and so has the entry of `asking`
//! for that channel. With a `Chooser`, it may ask for one of the packet's `detours` instead, on the
//! last channel. A grant must be ignored while it `withdraws`.
//! Timing: the request rises 2 cycles after `has_header`, and is low for at least 2 between packets.
//! Reset: asks for nothing.

use linkloom_verilog::dialect::*;

use super::{Channels, Chooser, OutlookIn, QueueShape};
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Asker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub has_header: Signal<In, Bit>,
    pub exit: Wire<In>,
    pub channel: Wire<In>,
    pub detours: Wire<In>,
    pub outlook: Vec<OutlookIn>,
    pub granted: Wire<In>,
    pub withdraws: Wire<Out>,
    pub ends: Signal<In, Bit>,
    pub request: Wire<Out>,
    pub asking: Vec<Wire<Out>>,

    chooser: Vec<Chooser>,
    has_packet: DFF<Bit>,
    waiting_exit: Reg,
    waiting_channel: Reg,
    in_packet: DFF<Bit>,
    may_ask: Signal<Local, Bit>,
    strays: Signal<Local, Bit>,
    pick: Wire<Local>,
    gives_up: Signal<Local, Bit>,
    decoded: Wire<Local>,
    wanted: Reg,
    wanted_on: Vec<Reg>,
    first_channel: Int,
    route_channels: Int,
    link_bits: Field,
}

impl Asker {
    pub fn new(shape: &QueueShape, Channels { vcs, detouring, .. }: Channels) -> Self {
        let (outputs, channels) = (shape.outputs.len(), &shape.channels);
        let route_channels: usize = channels.len() - usize::from(detouring.is_some());
        let detouring = detouring.filter(|_| shape.detours != 0);
        let (links, strays) = (
            detouring.map_or(0, |it| it.links),
            usize::from(detouring.is_some()),
        );
        Self {
            about: About::new(
                "asker",
                "Asks for an output and one of its virtual channels, until the packet has left.",
            ),
            exit: Wire::new(index_bits(outputs)),
            channel: Wire::new(index_bits(vcs)),
            request: Wire::new(outputs),
            asking: wires(route_channels + strays, outputs),
            detours: Wire::new(links),
            outlook: optional(detouring.map(|_| OutlookIn::new(links))),
            granted: Wire::new(strays),
            withdraws: Wire::new(strays),
            chooser: optional(
                detouring.map(|it| Chooser::new(it, shape.detours, index_bits(outputs))),
            ),
            pick: Wire::new(links),
            waiting_exit: Reg::new(index_bits(outputs)),
            waiting_channel: Reg::new(index_bits(vcs)),
            decoded: Wire::new(outputs),
            wanted: Reg::new(outputs),
            wanted_on: Reg::many(route_channels + strays, outputs),
            first_channel: Int(channels.start),
            route_channels: Int(route_channels),
            link_bits: Field::new(0, links),
            ..Self::default()
        }
    }
}

impl Logic for Asker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            has_packet,
            waiting_exit,
            waiting_channel,
            in_packet,
            wanted
        );
        self.has_packet.d.next = (self.has_packet.q.val() || self.has_header.val())
            && !self.ends.val()
            && !self.rst.val();
        if !self.has_packet.q.val() {
            self.waiting_exit.d.next = self.exit.val();
            self.waiting_channel.d.next = self.channel.val();
        }
        self.may_ask.next = self.has_packet.q.val();
        self.strays.next = false;
        self.gives_up.next = self.rst.val() || self.ends.val();
        for only in 0..self.chooser.len() {
            clock!(self, clock, chooser[only]);
            OutlookIn::link(&mut self.outlook[only], &mut self.chooser[only].outlook);
            self.chooser[only].has_packet.next = self.has_packet.q.val();
            self.chooser[only].detours.next = self.detours.val();
            self.chooser[only].exit.next = self.waiting_exit.q.val();
            self.chooser[only].is_asking.next = self.in_packet.q.val();
            self.chooser[only].request.next =
                self.wanted_on[self.route_channels.val()].q.val() >> self.link_bits.val();
            self.chooser[only].granted.next = self.granted.val().any();
            self.withdraws.next = self.chooser[only].withdraws.val().into();
            self.may_ask.next = self.has_packet.q.val() && self.chooser[only].may_ask.val();
            self.strays.next = self.chooser[only].has_pick.val();
            self.pick.next = self.chooser[only].pick.val();
            self.gives_up.next = self.rst.val()
                || self.ends.val()
                || (self.chooser[only].withdraws.val() && !self.granted.val().any());
        }

        for slot in 0..self.request.width() {
            self.decoded.next = self.decoded.val().replace_bit(
                slot,
                self.may_ask.val() && !self.strays.val() && self.waiting_exit.q.val() == slot,
            );
        }
        if !self.in_packet.q.val() {
            self.in_packet.d.next = self.may_ask.val();
            self.wanted.d.next = self.decoded.val() | self.pick.val();
        }
        if self.gives_up.val() {
            self.in_packet.d.next = false;
            self.wanted.d.next = 0.into();
        }
        self.request.next = self.wanted.q.val();
        for c in 0..self.asking.len() {
            dff_setup!(self, clock, wanted_on[c]);
            if !self.in_packet.q.val() && c == self.route_channels.val() {
                self.wanted_on[c].d.next = self.pick.val();
            } else if !self.in_packet.q.val()
                && (self.route_channels.val() == 1
                    || self.waiting_channel.q.val() == self.first_channel.val() + c)
            {
                self.wanted_on[c].d.next = self.decoded.val();
            }
            if self.gives_up.val() {
                self.wanted_on[c].d.next = 0.into();
            }
            self.asking[c].next = self.wanted_on[c].q.val();
        }
    }
}
