//! A HyperTransport host: credits, ordering, and a memory that answers out of order.

use std::collections::VecDeque;

use anyhow::Result;

use super::host::Host;
use super::memory::Memory;
use super::packet::{NON_POSTED, POSTED, Packet, RESPONSE, halves};
use crate::verilator::{Library, Model, Pin};

const BUFFERS: usize = 15;

struct Port {
    valid: Pin,
    data: Pin,
    credit: Pin,
}

impl Port {
    fn new(library: &Library, name: &str) -> Result<Self> {
        Ok(Self {
            valid: library.pin(&format!("{name}_valid"))?,
            data: library.pin(&format!("{name}_data"))?,
            credit: library.pin(&format!("{name}_credit"))?,
        })
    }
}

pub struct PacketBus {
    to_adapter: Port,
    from_adapter: Port,
    credits: [usize; 3],
    leaving: VecDeque<u64>,
    /// Buffers that the adapter has not been told of, and credits that it holds.
    ungranted: [usize; 3],
    granted: [usize; 3],
    arriving: Option<Packet>,
    /// Packets in their order of arrival, each with the cycle from which it may be served.
    waiting: VecDeque<(u64, Packet)>,
    delayed_answers: Vec<(u64, Packet)>,
    tags_held: u32,
}

impl PacketBus {
    pub fn new(library: &Library) -> Result<Self> {
        Ok(Self {
            to_adapter: Port::new(library, "s_ht")?,
            from_adapter: Port::new(library, "m_ht")?,
            credits: [0; 3],
            leaving: VecDeque::new(),
            ungranted: [BUFFERS; 3],
            granted: [0; 3],
            arriving: None,
            waiting: VecDeque::new(),
            delayed_answers: Vec::new(),
            tags_held: 0,
        })
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.arriving.is_none()
    }

    pub fn finish(&mut self, memory: &mut Memory) {
        for (_, packet) in self.waiting.drain(..) {
            memory.serve(&packet);
        }
    }

    pub fn drive(&mut self, model: &mut Model, host: &mut Host, cycle: u64) {
        self.send(model, host, cycle);
        self.receive(model, host, cycle);
        self.serve(host, cycle);
        let mut grants: u8 = 0;
        for channel in [POSTED, NON_POSTED, RESPONSE] {
            self.credits[channel] += (model.get(self.to_adapter.credit) >> channel & 1) as usize;
            if self.ungranted[channel] > 0 && !host.withholds[channel] {
                self.ungranted[channel] -= 1;
                self.granted[channel] += 1;
                grants |= 1 << channel;
            }
        }
        model.set(self.from_adapter.credit, grants);
    }

    /// The oldest packet that has credit goes next, and none passes a posted one.
    fn send(&mut self, model: &mut Model, host: &mut Host, cycle: u64) {
        let has_credit = |packet: &Packet| self.credits[packet.channel()] > 0;
        let stops = |packet: &Packet| has_credit(packet) || packet.channel() == POSTED;
        if self.leaving.is_empty()
            && let Some(index) = host.outgoing.iter().position(stops)
            && has_credit(&host.outgoing[index])
            && let Some(packet) = host.outgoing.remove(index)
        {
            self.credits[packet.channel()] -= 1;
            if packet.channel() == RESPONSE {
                self.tags_held &= !(1 << packet.tag());
            }
            self.leaving = packet.words().into();
            host.last_departure = cycle;
        }
        let word: Option<u64> = self.leaving.pop_front();
        model.set(self.to_adapter.valid, word.is_some());
        model.set(self.to_adapter.data, word.unwrap_or(u64::MAX));
    }

    fn receive(&mut self, model: &Model, host: &mut Host, cycle: u64) {
        let word: u64 = model.get(self.from_adapter.data) as u64;
        let mut packet: Packet =
            match (self.arriving.take(), model.is_high(self.from_adapter.valid)) {
                (None, false) => return,
                (Some(_), false) => return host.complaints.push("a packet paused".into()),
                (None, true) => Packet {
                    header: word,
                    ..Packet::default()
                },
                (Some(mut packet), true) => {
                    packet.data.extend(halves(word));
                    packet
                }
            };
        if packet.data.len() < packet.data_length() {
            self.arriving = Some(packet);
            return;
        }
        packet.data.truncate(packet.data_length());
        let channel: usize = packet.channel();
        match self.granted[channel].checked_sub(1) {
            Some(left) => self.granted[channel] = left,
            None => host.complaints.push("a packet came without credit".into()),
        }
        if channel == NON_POSTED {
            if self.tags_held >> packet.tag() & 1 == 1 {
                host.complaints.push("a tag was used twice".into());
            }
            self.tags_held |= 1 << packet.tag();
        }
        let delay: u64 = if channel == RESPONSE { 0 } else { host.delay() };
        host.arrivals.push(packet.clone());
        self.waiting.push_back((cycle + delay, packet));
    }

    fn serve(&mut self, host: &mut Host, cycle: u64) {
        if !host.is_stalled
            && self.waiting.front().is_some_and(|(due, _)| *due <= cycle)
            && let Some((_, packet)) = self.waiting.pop_front()
        {
            self.ungranted[packet.channel()] += 1;
            if packet.channel() == RESPONSE {
                host.answers.push_back((cycle, packet));
            } else if let Some(answer) = host.memory.serve(&packet) {
                self.delayed_answers.push((cycle + host.delay(), answer));
            }
        }
        let due = self
            .delayed_answers
            .extract_if(.., |(due, _)| *due <= cycle);
        host.outgoing.extend(due.map(|(_, answer)| answer));
    }
}
