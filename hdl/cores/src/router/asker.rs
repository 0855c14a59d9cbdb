//! The request of a queue whose outputs have virtual channels.
//!
//! Ports: `has_header` is high while a packet's first word is at hand, with its `exit` and
//! `channel`. `request` then has the output's bit set until `ends`, and so has the entry of `asking`
//! for that channel.
//! Timing: the request rises 2 cycles after `has_header`, and is low for at least 2 between packets.
//! Reset: asks for nothing.

use std::ops::Range;

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Asker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub has_header: Signal<In, Bit>,
    pub exit: Wire<In>,
    pub channel: Wire<In>,
    pub ends: Signal<In, Bit>,
    pub request: Wire<Out>,
    pub asking: Vec<Wire<Out>>,

    is_waiting: DFF<Bit>,
    waiting_exit: Reg,
    waiting_channel: Reg,
    in_packet: DFF<Bit>,
    decoded: Wire<Local>,
    wanted: Reg,
    wanted_on: Vec<Reg>,
    first_channel: Int,
    has_one_channel: Flag,
}

impl Asker {
    /// Its packets use only the `channels` of all `vcs`.
    pub fn new(outputs: usize, channels: Range<usize>, vcs: usize) -> Self {
        Self {
            about: About::new(
                "asker",
                "Asks for an output and one of its virtual channels, until the packet has left.",
            ),
            exit: Wire::new(index_bits(outputs)),
            channel: Wire::new(index_bits(vcs)),
            request: Wire::new(outputs),
            asking: wires(channels.len(), outputs),
            waiting_exit: Reg::new(index_bits(outputs)),
            waiting_channel: Reg::new(index_bits(vcs)),
            decoded: Wire::new(outputs),
            wanted: Reg::new(outputs),
            wanted_on: Reg::many(channels.len(), outputs),
            first_channel: Int(channels.start),
            has_one_channel: Flag::new(channels.len() == 1),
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
            is_waiting,
            waiting_exit,
            waiting_channel,
            in_packet,
            wanted
        );
        self.is_waiting.d.next = self.has_header.val() && !self.in_packet.q.val();
        self.waiting_exit.d.next = self.exit.val();
        self.waiting_channel.d.next = self.channel.val();
        for slot in 0..self.request.width() {
            self.decoded.next = self.decoded.val().replace_bit(
                slot,
                self.is_waiting.q.val() && self.waiting_exit.q.val() == slot,
            );
        }
        if !self.in_packet.q.val() {
            self.in_packet.d.next = self.is_waiting.q.val();
            self.wanted.d.next = self.decoded.val();
        }
        if self.rst.val() || self.ends.val() {
            self.is_waiting.d.next = false;
            self.in_packet.d.next = false;
            self.wanted.d.next = 0.into();
        }
        self.request.next = self.wanted.q.val();
        for c in 0..self.asking.len() {
            dff_setup!(self, clock, wanted_on[c]);
            if !self.in_packet.q.val()
                && (self.has_one_channel.val()
                    || self.waiting_channel.q.val() == self.first_channel.val() + c)
            {
                self.wanted_on[c].d.next = self.decoded.val();
            }
            if self.rst.val() || self.ends.val() {
                self.wanted_on[c].d.next = 0.into();
            }
            self.asking[c].next = self.wanted_on[c].q.val();
        }
    }
}
