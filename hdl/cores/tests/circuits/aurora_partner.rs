//! The far end of a core's cable, written from SP002 with none of the core's constants.

use std::collections::VecDeque;

use linkloom_cores::aurora::AuroraShape;
use linkloom_sim::verilator::{Library, Model};

use crate::aurora_support::build;

/// Two symbols in wire order. Bit 8 of each is its K flag.
pub type Pair = [u16; 2];

pub const K: u16 = 0x1bc;
pub const R: u16 = 0x11c;
pub const A: u16 = 0x17c;
pub const P: u16 = 0x19c;
pub const SUF: u16 = 0x19c;
pub const SNF: u16 = 0x1dc;
pub const SCP: Pair = [0x15c, 0x1fb];
pub const ECP: Pair = [0x1fd, 0x1fe];
pub const CC: Pair = [0x1f7, 0x1f7];
pub const SP: [Pair; 2] = [[K, 0x4a], [0x4a, 0x4a]];
pub const SPA: [Pair; 2] = [[K, 0x2c], [0x2c, 0x2c]];
pub const V: [Pair; 2] = [[K, 0xe8], [0xe8, 0xe8]];

pub fn is_idle(pair: Pair) -> bool {
    pair.iter().all(|symbol| [K, R, A].contains(symbol))
}

pub fn is_data(pair: Pair) -> bool {
    pair[0] < 0x100
}

pub fn padded(bytes: &[u8]) -> Vec<Pair> {
    let pair = |two: &[u8]| [two[0].into(), two.get(1).map_or(P, |&byte| byte.into())];
    bytes.chunks(2).map(pair).collect()
}

/// What goes between /SCP/ and /ECP/.
pub fn with_checksum(shape: AuroraShape, frame: &[u8]) -> Vec<u8> {
    let (x25, ethernet) = (
        crc::Crc::<u16>::new(&crc::CRC_16_IBM_SDLC),
        crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC),
    );
    match (shape.crc, shape.channel.bytes) {
        (false, _) => frame.to_vec(),
        (true, 2) => [frame, &x25.checksum(frame).to_le_bytes()].concat(),
        (true, _) => [frame, &ethernet.checksum(frame).to_le_bytes()].concat(),
    }
}

/// A core, what its user does, and the pairs that cross its symbol port. Pairs are listed as the
/// specification stripes them: one to each lane in turn.
pub struct Partner {
    pub lanes: usize,
    pub pairs_per_cycle: usize,
    pub heard: Vec<Pair>,
    said: Vec<Pair>,

    pub frames_to_send: VecDeque<Vec<u8>>,
    pub messages_to_send: VecDeque<Vec<u8>>,
    pub user_is_ready: bool,
    pub frames: Vec<Vec<u8>>,
    pub messages: Vec<Vec<u8>>,
    pub marked_frames: usize,
    pub marked_messages: usize,
    pub frame_errors: usize,

    library: Library,
    model: Model,
    arriving: Vec<u8>,
}

impl Partner {
    pub fn new(shape: AuroraShape) -> Self {
        let (library, lanes) = (build(shape), shape.channel.lanes);
        let mut model = library.instantiate();
        model.reset();
        Self {
            lanes,
            pairs_per_cycle: lanes * shape.channel.bytes / 2,
            heard: Vec::new(),
            said: Vec::new(),
            frames_to_send: VecDeque::new(),
            messages_to_send: VecDeque::new(),
            user_is_ready: true,
            frames: Vec::new(),
            messages: Vec::new(),
            marked_frames: 0,
            marked_messages: 0,
            frame_errors: 0,
            library,
            model,
            arriving: Vec::new(),
        }
    }

    /// A port that the core lacks reads as zero.
    pub fn get(&self, port: &str) -> u128 {
        let pin = self.library.optional_pin(port);
        pin.map_or(0, |pin| self.model.get(pin))
    }

    fn set(&mut self, port: &str, value: impl Into<u128>) {
        if let Some(pin) = self.library.optional_pin(port) {
            self.model.set(pin, value);
        }
    }

    /// The cycle that the next pair falls in.
    pub fn cycle(&self) -> usize {
        self.said.len() / self.pairs_per_cycle
    }

    pub fn say(&mut self, pairs: &[Pair]) {
        for &pair in pairs {
            self.said.push(pair);
            if self.said.len().is_multiple_of(self.pairs_per_cycle) {
                self.run_cycle();
            }
        }
    }

    pub fn say_on_all_lanes(&mut self, pairs: &[Pair]) {
        self.idle_to_multiple_of(self.lanes);
        for &pair in pairs {
            self.say(&vec![pair; self.lanes]);
        }
    }

    pub fn idle(&mut self, pairs: usize) {
        const MIX: [Pair; 5] = [[K, R], [R, R], [K, K], [R, K], [R, R]];
        for _ in 0..pairs {
            self.say(&[match self.said.len() / self.lanes % 23 {
                0 => [A, K],
                11 => [R, A],
                time => MIX[time % MIX.len()],
            }]);
        }
    }

    pub fn idle_to_multiple_of(&mut self, pairs: usize) {
        self.idle(self.said.len().next_multiple_of(pairs) - self.said.len());
    }

    pub fn idle_cycles(&mut self, cycles: usize) {
        self.idle(cycles * self.pairs_per_cycle);
    }

    /// Whether the core has sent this pair in its last eight symbols.
    pub fn just_heard(&self, pair: Pair) -> bool {
        let mut latest = self.heard.iter().rev().take(4 * self.lanes);
        latest.any(|&heard| heard == pair)
    }

    /// Does `step` until `is_done`.
    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool, mut step: impl FnMut(&mut Self)) {
        let limit = self.cycle() + 50_000;
        while !is_done(self) {
            assert!(self.cycle() < limit, "status {}", self.get("status"));
            step(self);
        }
    }

    pub fn say_verification(&mut self) {
        self.idle(30 * self.lanes);
        self.say_on_all_lanes(&V);
    }

    /// Initialises the lanes and bonds them. The core must wait for its fourth /SPA/.
    pub fn bring_lanes_up(&mut self) {
        self.until(|p| p.just_heard(SPA[0]), |p| p.say_on_all_lanes(&SP));
        self.say_on_all_lanes(&[SPA.repeat(3), SP.repeat(100)].concat());
        assert!(self.just_heard(SPA[0]), "three /SPA/ were enough");
        self.say_on_all_lanes(&SPA.repeat(8));
        self.until(|p| p.just_heard(V[0]), |p| p.idle_cycles(1));
    }

    /// The core must wait for its fourth /V/, and then needs no more.
    pub fn verify(&mut self) {
        (0..3).for_each(|_| self.say_verification());
        self.idle(12 * 32 * self.lanes);
        assert_eq!(self.get("channel_up"), 0, "three /V/ were enough");
        self.say_verification();
        self.until(|p| p.get("channel_up") == 1, |p| p.idle_cycles(1));
    }

    pub fn linked(shape: AuroraShape) -> Self {
        let mut partner = Self::new(shape);
        partner.bring_lanes_up();
        partner.verify();
        partner
    }

    fn run_cycle(&mut self) {
        let (lanes, pairs) = (self.lanes, self.pairs_per_cycle);
        // Lane 0 is lowest at the port, and each lane's first symbol.
        let place =
            |pair: usize, half: usize| 2 * (pair % lanes * (pairs / lanes) + pair / lanes) + half;
        let (mut data, mut k) = (0, 0);
        for (index, pair) in self.said[self.said.len() - pairs..].iter().enumerate() {
            for (half, &symbol) in pair.iter().enumerate() {
                data |= u128::from(symbol & 0xff) << (8 * place(index, half));
                k |= u128::from(symbol >> 8) << place(index, half);
            }
        }
        self.set("phy_rx_data", data);
        self.set("phy_rx_k", k);
        self.drive_user_ports();
        self.model.settle();
        let (data, k) = (self.get("phy_tx_data"), self.get("phy_tx_k"));
        let symbol = |at: usize| (data >> (8 * at) & 0xff | (k >> at & 1) << 8) as u16;
        self.heard
            .extend((0..pairs).map(|pair| [0, 1].map(|half| symbol(place(pair, half)))));
        self.sample_user_ports();
        self.model.rise();
    }

    fn drive_user_ports(&mut self) {
        let word = |bytes: &[u8]| {
            let reversed = bytes.iter().rev();
            reversed.fold(0, |word, &byte| word << 8 | u128::from(byte))
        };
        let frame = self.frames_to_send.front().map_or(&[][..], Vec::as_slice);
        let count = frame.len().min(2 * self.pairs_per_cycle);
        let message = self.messages_to_send.front().map_or(&[][..], Vec::as_slice);
        for (port, value) in [
            ("s_axis_tdata", word(&frame[..count])),
            ("s_axis_tkeep", (1 << count) - 1),
            ("s_axis_tlast", (count == frame.len()).into()),
            ("s_axis_tvalid", (count > 0).into()),
            ("s_ufc_data", word(message)),
            ("s_ufc_size", (message.len() as u128 / 2).saturating_sub(1)),
            ("s_ufc_valid", (!message.is_empty()).into()),
            ("m_axis_tready", self.user_is_ready.into()),
        ] {
            self.set(port, value);
        }
    }

    fn sample_user_ports(&mut self) {
        if self.get("s_axis_tvalid") & self.get("s_axis_tready") == 1 {
            if self.get("s_axis_tlast") == 1 {
                self.frames_to_send.pop_front();
            } else {
                self.frames_to_send[0].drain(..2 * self.pairs_per_cycle);
            }
        }
        if self.get("s_ufc_ready") == 1 {
            self.messages_to_send.pop_front();
        }
        if self.get("m_axis_tvalid") == 1 && self.user_is_ready {
            let count = self.get("m_axis_tkeep").count_ones() as usize;
            let word = self.get("m_axis_tdata").to_le_bytes();
            self.arriving.extend(&word[..count]);
            if self.get("m_axis_tlast") == 1 {
                let frame = std::mem::take(&mut self.arriving);
                match self.get("m_axis_tuser") {
                    0 => self.frames.push(frame),
                    _ => self.marked_frames += 1,
                }
            }
        }
        if self.get("m_ufc_valid") == 1 {
            let count = 2 * (self.get("m_ufc_size") as usize + 1);
            let message = self.get("m_ufc_data").to_le_bytes()[..count].to_vec();
            match self.get("m_ufc_error") {
                0 => self.messages.push(message),
                _ => self.marked_messages += 1,
            }
        }
        self.frame_errors += self.get("frame_error") as usize;
    }
}
