//! An AXI4 host: makes a burst of each non-posted request, and serves the adapter's from memory.
//!
//! Unless the memory takes no time, it also pauses each channel at random.

use std::collections::VecDeque;

use anyhow::Result;
use rand::Rng;

use super::host::Host;
use super::packet::{Kind, Packet, Status, halves};
use crate::verilator::{Library, Model, Pin};

const PAUSE_SHARE: f64 = 0.2;
const INCREMENTING: u64 = 1;
const WORD_SIZE: u64 = 3;

/// A channel of either port, whose transfers are its fields' values.
struct Channel<const N: usize> {
    valid: Pin,
    ready: Pin,
    fields: Vec<Pin>,
    /// Where this host is the source: each transfer, and the cycle from which it may be offered.
    queue: VecDeque<(u64, [u64; N])>,
    is_offering: bool,
}

impl<const N: usize> Channel<N> {
    fn new(library: &Library, name: &str, fields: [&str; N]) -> Result<Self> {
        let pin = |field: &str| library.pin(&format!("{name}{field}"));
        Ok(Self {
            valid: pin("valid")?,
            ready: pin("ready")?,
            fields: fields.into_iter().map(pin).collect::<Result<_>>()?,
            queue: VecDeque::new(),
            is_offering: false,
        })
    }

    fn offer(&mut self, model: &mut Model, cycle: u64, pauses: bool) {
        let next = self.queue.front().filter(|(due, _)| *due <= cycle);
        self.is_offering |= next.is_some() && !pauses;
        model.set(self.valid, self.is_offering);
        if let Some((_, values)) = next.filter(|_| self.is_offering) {
            (self.fields.iter().zip(values)).for_each(|(&pin, &value)| model.set(pin, value));
            if model.is_high(self.ready) {
                self.queue.pop_front();
                self.is_offering = false;
            }
        }
    }

    fn take(&self, model: &mut Model, pauses: bool) -> Option<[u64; N]> {
        model.set(self.ready, !pauses);
        (!pauses && model.is_high(self.valid))
            .then(|| std::array::from_fn(|field| model.get(self.fields[field]) as u64))
    }
}

pub struct AxiBus {
    read_address: Channel<5>,
    read_data: Channel<4>,
    write_address: Channel<6>,
    write_data: Channel<3>,
    write_response: Channel<3>,
    reads: VecDeque<Packet>,
    writes: VecDeque<Packet>,
    beats_read: Vec<u32>,
    worst_read: u64,
    served_read_address: Channel<2>,
    served_read_data: Channel<2>,
    served_write_address: Channel<2>,
    served_write_data: Channel<3>,
    served_write_response: Channel<0>,
    /// The next address of each burst being written, and its beats to come less one.
    bursts: VecDeque<[u64; 2]>,
}

/// AXI cannot tell a target abort from poison.
fn status(resp: u64) -> Status {
    [
        Status::Normal,
        Status::Normal,
        Status::Poison,
        Status::MasterAbort,
    ][resp as usize]
}

impl AxiBus {
    pub fn new(library: &Library) -> Result<Self> {
        Ok(Self {
            read_address: Channel::new(
                library,
                "s_axi_mem_ar",
                ["id", "addr", "len", "size", "burst"],
            )?,
            read_data: Channel::new(library, "s_axi_mem_r", ["id", "data", "resp", "last"])?,
            write_address: Channel::new(
                library,
                "s_axi_mem_aw",
                ["id", "addr", "len", "size", "burst", "user"],
            )?,
            write_data: Channel::new(library, "s_axi_mem_w", ["data", "strb", "last"])?,
            write_response: Channel::new(library, "s_axi_mem_b", ["id", "resp", "user"])?,
            reads: VecDeque::new(),
            writes: VecDeque::new(),
            beats_read: Vec::new(),
            worst_read: 0,
            served_read_address: Channel::new(library, "m_axi_mem_ar", ["addr", "len"])?,
            served_read_data: Channel::new(library, "m_axi_mem_r", ["data", "last"])?,
            served_write_address: Channel::new(library, "m_axi_mem_aw", ["addr", "len"])?,
            served_write_data: Channel::new(library, "m_axi_mem_w", ["data", "strb", "last"])?,
            served_write_response: Channel::new(library, "m_axi_mem_b", [])?,
            bursts: VecDeque::new(),
        })
    }

    pub fn drive(&mut self, model: &mut Model, host: &mut Host, cycle: u64) {
        let share: f64 = if *host.latency.end() == 0 {
            0.0
        } else {
            PAUSE_SHARE
        };
        let pauses: [bool; 10] = std::array::from_fn(|_| host.random.random_bool(share));
        if self.read_address.queue.len() + self.write_address.queue.len() < 2
            && let Some(request) = host.outgoing.pop_front()
        {
            host.last_departure = cycle;
            self.begin(request);
        }
        self.read_address.offer(model, cycle, pauses[0]);
        self.write_address.offer(model, cycle, pauses[1]);
        self.write_data.offer(model, cycle, pauses[2]);
        if let Some([id, data, resp, last]) = self.read_data.take(model, pauses[3]) {
            self.beats_read.extend(halves(data));
            self.worst_read |= resp;
            if last == 1 {
                let (data, resp) = (
                    self.beats_read.split_off(0),
                    std::mem::take(&mut self.worst_read),
                );
                Self::end(self.reads.pop_front(), id, resp, &data, host, cycle);
            }
        }
        if let Some([id, resp, old]) = self.write_response.take(model, pauses[4]) {
            Self::end(self.writes.pop_front(), id, resp, &halves(old), host, cycle);
        }
        self.serve(model, host, cycle, &pauses[5..]);
    }

    fn begin(&mut self, request: Packet) {
        let (start, id) = (request.address() & !7, request.tag() as u64 % 2);
        if request.kind() == Kind::Read {
            let len: u64 = (request.address() % 8 + 4 * request.answer_length() as u64 - 1) / 8;
            (self.read_address.queue).push_back((0, [id, start, len, WORD_SIZE, INCREMENTING]));
            return self.reads.push_back(request);
        }
        let (code, operands) = request.operation().map(|it| it.parts()).unwrap_or_default();
        let mut beats: Vec<[u64; 3]> = operands.into_iter().map(|word| [word, 0xff, 0]).collect();
        for (address, byte) in request.written_bytes() {
            let beat: usize = ((address - start) / 8) as usize;
            beats.resize(beats.len().max(beat + 1), [0; 3]);
            beats[beat][0] |= u64::from(byte) << (address % 8 * 8);
            beats[beat][1] |= 1 << (address % 8);
        }
        beats.resize(beats.len().max(1), [0; 3]);
        let len: usize = beats.len() - 1;
        beats[len][2] = 1;
        let burst: [u64; 6] = [id, start, len as u64, WORD_SIZE, INCREMENTING, code.into()];
        self.write_address.queue.push_back((0, burst));
        self.write_data
            .queue
            .extend(beats.into_iter().map(|beat| (0, beat)));
        self.writes.push_back(request);
    }

    fn end(request: Option<Packet>, id: u64, resp: u64, data: &[u32], host: &mut Host, cycle: u64) {
        let Some(request) = request.filter(|request| request.tag() as u64 % 2 == id) else {
            return host
                .complaints
                .push("an AXI response matched no burst".into());
        };
        let wanted = data.iter().skip((request.address() % 8 / 4) as usize);
        let data: Vec<u32> = wanted.take(request.answer_length()).copied().collect();
        host.answers
            .push_back((cycle, request.answer(status(resp), data)));
    }

    fn serve(&mut self, model: &mut Model, host: &mut Host, cycle: u64, pauses: &[bool]) {
        let is_stalled: bool = host.is_stalled;
        self.served_read_data.offer(model, cycle, pauses[0]);
        self.served_write_response.offer(model, cycle, pauses[1]);
        if let Some([address, len]) = self
            .served_read_address
            .take(model, pauses[2] || is_stalled)
        {
            let due: u64 = cycle + host.delay();
            let beat = |at: u64| {
                (
                    due,
                    [host.memory.word(address + 8 * at), (at == len).into()],
                )
            };
            self.served_read_data.queue.extend((0..=len).map(beat));
        }
        (self.bursts).extend(
            self.served_write_address
                .take(model, pauses[3] || is_stalled),
        );
        let waits: bool = pauses[4] || self.bursts.is_empty();
        if let Some([data, strobes, last]) = self.served_write_data.take(model, waits)
            && let Some([address, left]) = self.bursts.pop_front()
        {
            for lane in (0..8).filter(|lane| strobes >> lane & 1 == 1) {
                host.memory
                    .set_byte(address + lane, (data >> (8 * lane)) as u8);
            }
            if (last == 1) != (left == 0) {
                host.complaints
                    .push("`m_axi_mem_wlast` was on the wrong beat".into());
            }
            match left.checked_sub(1) {
                Some(left) => self.bursts.push_front([address + 8, left]),
                None => (self.served_write_response.queue).push_back((cycle + host.delay(), [])),
            }
        }
    }
}
