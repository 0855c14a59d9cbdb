//! The traffic generator and checker, behind a takeover, with this test as their network.

use linkloom_cores::control::bus::AccessIn;
use linkloom_cores::control::counter;
use linkloom_cores::endpoint::FramesOut;
use linkloom_cores::stream::AxisIn;
use linkloom_cores::takeover::{AxisSource, Borrower, FramesIn, StreamShape, Takeover};
use linkloom_cores::traffic::{EVENTS, Lights, TIME_BITS, Traffic};
use linkloom_registers::descriptor::{DISPATCH, FRAME, IS_LAST};
use linkloom_registers::{Register, traffic as map};
use linkloom_sim::Random;
use linkloom_sim::verilator::{Library, Model};
use linkloom_verilog::dialect::*;
use rand::{Rng, SeedableRng};

use crate::support::{library, verilog};

pub const NODE: StreamShape = StreamShape {
    bytes: 2,
    node_bits: 3,
};
pub const WIDE: StreamShape = StreamShape {
    bytes: 12,
    node_bits: 0,
};
pub const HERE: usize = 5;
pub const TAKE: u32 = map::TAKE_STREAM.mask();

#[derive(LogicBlock, Default)]
pub struct Lent {
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub node: Wire<In>,
    pub now: Wire<In>,
    pub is_shared: Signal<In, Bit>,
    pub events: Wire<Out>,
    pub lights: Lights,
    pub s_axis: AxisIn,
    pub m_axis: FramesOut,
    pub sent: AxisSource,
    pub received: FramesIn,
    takeover: Takeover,
    traffic: Traffic,
}

impl Logic for Lent {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, takeover, traffic);
        self.takeover.rst.next = self.rst.val();
        self.takeover.wipe.next = self.rst.val().into();
        self.takeover.wipe_address.next = self.node.val();
        AxisIn::link(&mut self.s_axis, &mut self.takeover.s_axis);
        FramesOut::link(&mut self.m_axis, &mut self.takeover.m_axis);
        AxisSource::link(&mut self.sent, &mut self.takeover.sent);
        FramesIn::link(&mut self.received, &mut self.takeover.received);
        Borrower::join(&mut self.traffic.loan, &mut self.takeover.loan);
        self.traffic.rst.next = self.rst.val();
        self.traffic.node.next = self.node.val();
        self.traffic.time.next = self.now.val();
        self.traffic.time_is_shared.next = self.is_shared.val();
        AccessIn::link(&mut self.bus, &mut self.traffic.bus);
        Lights::link(&mut self.lights, &mut self.traffic.lights);
        self.events.next = self.traffic.events.val();
    }
}

pub fn lent(shape: StreamShape) -> Lent {
    Lent {
        node: Wire::new(shape.node_bits),
        now: Wire::new(TIME_BITS),
        events: Wire::new(EVENTS),
        lights: Lights::new(true),
        s_axis: shape.axis_in(),
        m_axis: shape.frames_out(),
        sent: AxisSource::new(shape),
        received: FramesIn::new(shape),
        takeover: Takeover::new(shape),
        traffic: Traffic::new(shape),
        ..Lent::default()
    }
}

/// A test frame, as docs/traffic-generator.md describes it.
pub fn frame(length: usize, tag: u16, stamp: u32) -> Vec<u8> {
    let header = [length as u16, tag, stamp as u16, (stamp >> 16) as u16];
    let key = header[1] ^ header[2] ^ header[3];
    let payload = (8..length).step_by(2).map(|at| (length - at) as u16 ^ key);
    let pairs = header.into_iter().chain(payload);
    pairs.flat_map(u16::to_le_bytes).take(length).collect()
}

pub const ASKS: u16 = 1 << 13;
pub const ECHO: u16 = 1 << 14;
pub const SHARED: u16 = 1 << 15;

#[derive(Debug)]
pub struct Sent {
    pub offered: u32,
    pub to: usize,
    pub bytes: Vec<u8>,
}

impl Sent {
    pub fn tag(&self) -> u16 {
        u16::from_le_bytes([self.bytes[2], self.bytes[3]])
    }

    pub fn stamp(&self) -> u32 {
        u32::from_le_bytes(self.bytes[4..8].try_into().unwrap())
    }
}

pub struct Bench {
    shape: StreamShape,
    library: Library,
    model: Model,
    random: Random,
    pub now: u32,
    pub stall: f64,
    pub counts: [u32; EVENTS],
    pub sending: Option<Sent>,
    pub sent: Vec<Sent>,
    pub words_to_user: usize,
}

impl Bench {
    pub fn new(shape: StreamShape) -> Self {
        let library = library(&verilog(&lent(shape)));
        let mut bench = Self {
            shape,
            model: library.instantiate(),
            library,
            random: Random::seed_from_u64(1),
            // Time wraps in every test.
            now: u32::MAX - 300,
            stall: 0.0,
            counts: [0; EVENTS],
            sending: None,
            sent: Vec::new(),
            words_to_user: 0,
        };
        bench.model.reset();
        bench.set("node", HERE as u128);
        bench.set("m_axis_tready", 1);
        bench.run(5);
        bench
    }

    pub fn taken(shape: StreamShape, control: u32) -> Self {
        let mut bench = Self::new(shape);
        bench.control(control);
        bench.run(30);
        assert_eq!(bench.read(map::STATUS), 3);
        bench
    }

    pub fn set(&mut self, name: &str, value: u128) {
        if let Some(pin) = self.library.optional_pin(name) {
            self.model.set(pin, value);
        }
    }

    pub fn get(&self, name: &str) -> u128 {
        (self.library.optional_pin(name)).map_or(0, |pin| self.model.get(pin))
    }

    pub fn run(&mut self, cycles: usize) {
        for _ in 0..cycles {
            let ready = !self.random.random_bool(self.stall);
            self.set("sent_tready", ready.into());
            self.set("now", self.now.into());
            self.model.settle();
            if self.get("sent_tvalid") == 1 {
                let (offered, to, bytes) = (self.now, self.get("sent_tdest") as usize, Vec::new());
                let mut sent = self.sending.take().unwrap_or(Sent { offered, to, bytes });
                assert_eq!(sent.to, to);
                let kept = self.get("sent_tkeep").count_ones() as usize * usize::from(ready);
                sent.bytes
                    .extend(&self.get("sent_tdata").to_le_bytes()[..kept]);
                if ready && self.get("sent_tlast") == 1 {
                    self.sent.push(sent);
                } else {
                    self.sending = Some(sent);
                }
            }
            self.words_to_user += self.get("m_axis_tvalid") as usize;
            for event in 0..EVENTS {
                self.counts[event] += (self.get("events") >> event & 1) as u32;
            }
            self.model.rise();
            self.now = self.now.wrapping_add(1);
        }
    }

    pub fn access(&mut self, address: u32, value: Option<u32>) -> Option<u32> {
        self.set("bus_address", (address / 4).into());
        self.set("bus_write", value.is_some().into());
        self.set("bus_write_data", value.unwrap_or(0).into());
        let mut answer = None;
        for cycle in 0..8 {
            self.set("bus_start", (cycle == 1).into());
            self.run(1);
            if self.get("bus_done") == 1 {
                answer = Some(self.get("bus_read_data") as u32);
            }
        }
        answer
    }

    pub fn read(&mut self, register: Register) -> u32 {
        self.access(register.address(0), None).unwrap()
    }

    pub fn control(&mut self, value: u32) {
        self.access(map::CONTROL.address(0), Some(TAKE | value))
            .unwrap();
    }

    /// Loads `(first word, time)` pairs, and plays them.
    pub fn play(&mut self, descriptors: &[(u32, u32)], passes: u32, control: u32) {
        for (index, &(frame, time)) in descriptors.iter().enumerate() {
            let last = IS_LAST.put((index + 1 == descriptors.len()).into());
            self.access(FRAME.address(index), Some(frame | last))
                .unwrap();
            self.access(DISPATCH.address(index), Some(time)).unwrap();
        }
        self.control(control | map::RUN.mask() | map::PASSES.put(passes));
    }

    pub fn finish(&mut self) {
        let is_idle = |_| map::IS_RUNNING.get(self.read(map::STATUS)) == 0;
        assert!((0..20_000).any(is_idle));
    }

    /// Delivers a piece after the least pause that an endpoint leaves, and gives the time of its
    /// last word. `end` is whether it is marked, if it ends its frame.
    pub fn deliver(&mut self, from: usize, piece: &[u8], end: Option<bool>) -> u32 {
        self.run(if self.shape.node_bits > 0 { 4 } else { 1 });
        let words = piece.len().div_ceil(self.shape.bytes).max(1);
        let mut chunks = piece.chunks(self.shape.bytes);
        for word in 1..=words {
            let bytes = chunks.next().unwrap_or_default();
            let mut data: [u8; 16] = self.random.random();
            data[..bytes.len()].copy_from_slice(bytes);
            self.set("received_tdata", u128::from_le_bytes(data));
            self.set("received_tkeep", (1 << bytes.len()) - 1);
            self.set("received_tid", from as u128);
            self.set("received_tlast", (word == words && end.is_some()).into());
            self.set(
                "received_tuser",
                (word == words && end == Some(true)).into(),
            );
            self.set("received_tvalid", 1);
            self.run(1);
        }
        self.set("received_tvalid", 0);
        self.now.wrapping_sub(1)
    }

    /// The counters that a delivery moves.
    pub fn verdict(&mut self, bytes: &[u8], marked: bool) -> Vec<&'static str> {
        self.counts = [0; EVENTS];
        self.deliver(1, bytes, Some(marked));
        self.run(12);
        let counters = map::BLOCK
            .registers
            .iter()
            .filter(|it| it.offset >= map::SENT.offset);
        counters
            .filter(|it| self.count(**it) > 0)
            .map(|it| it.name)
            .collect()
    }

    pub fn count(&self, register: Register) -> u32 {
        self.counts[counter(register).0]
    }

    pub fn latencies(&mut self) -> [u64; 4] {
        self.run(20);
        let sum = u64::from(self.read(map::LATENCY_SUM_HIGH)) << 32
            | u64::from(self.read(map::LATENCY_SUM_LOW));
        let [count, min, max] =
            [map::LATENCY_COUNT, map::LATENCY_MIN, map::LATENCY_MAX].map(|it| self.read(it).into());
        [count, min, max, sum]
    }
}
