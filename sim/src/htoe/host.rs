//! What stands on an adapter's host side: a source of requests, and a memory that serves the peers.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use anyhow::Result;
use rand::{Rng, SeedableRng};

use super::axi_bus::AxiBus;
use super::memory::Memory;
use super::packet::Packet;
use super::packet_bus::PacketBus;
use crate::Random;
use crate::verilator::{Library, Model};

/// All of a host that does not depend on its bus.
pub struct Host {
    pub memory: Memory,
    /// Cycles that the memory takes.
    pub latency: RangeInclusive<usize>,
    /// It serves nothing.
    pub is_stalled: bool,
    /// It grants no credit on these channels.
    pub withholds: [bool; 3],
    /// Packets that have not begun to leave, oldest first.
    pub outgoing: VecDeque<Packet>,
    /// Responses to its requests, with the cycle in which each ended.
    pub answers: VecDeque<(u64, Packet)>,
    /// On HyperTransport, every packet that has come, for whoever empties the list.
    pub arrivals: Vec<Packet>,
    /// The cycle in which the last packet began to leave.
    pub last_departure: u64,
    /// The rules of the bus that the adapter has broken.
    pub complaints: Vec<String>,
    pub(super) random: Random,
}

impl Host {
    pub fn new(seed: u64) -> Self {
        Self {
            memory: Memory::default(),
            latency: 0..=0,
            is_stalled: false,
            withholds: [false; 3],
            outgoing: VecDeque::new(),
            answers: VecDeque::new(),
            arrivals: Vec::new(),
            last_departure: 0,
            complaints: Vec::new(),
            random: Random::seed_from_u64(seed),
        }
    }

    pub(super) fn delay(&mut self) -> u64 {
        self.random.random_range(self.latency.clone()) as u64
    }
}

/// Drives whichever host side a design has.
pub enum Bus {
    HyperTransport(Box<PacketBus>),
    Axi(Box<AxiBus>),
}

impl Bus {
    pub fn new(library: &Library) -> Result<Self> {
        Ok(match library.optional_pin("s_ht_valid") {
            Some(_) => Bus::HyperTransport(Box::new(PacketBus::new(library)?)),
            None => Bus::Axi(Box::new(AxiBus::new(library)?)),
        })
    }

    /// Reads the outputs and sets the inputs of one cycle. No output depends on those.
    pub fn drive(&mut self, model: &mut Model, host: &mut Host, cycle: u64) {
        match self {
            Bus::HyperTransport(bus) => bus.drive(model, host, cycle),
            Bus::Axi(bus) => bus.drive(model, host, cycle),
        }
    }

    /// Forgets what was under way. A posted write that the host has taken is not lost.
    pub fn reset(&mut self, library: &Library, host: &mut Host) -> Result<()> {
        if let Bus::HyperTransport(bus) = self {
            bus.finish(&mut host.memory);
        }
        host.outgoing.clear();
        *self = Self::new(library)?;
        Ok(())
    }

    /// It has no request left to serve.
    pub fn is_idle(&self) -> bool {
        match self {
            Bus::HyperTransport(bus) => bus.is_idle(),
            Bus::Axi(_) => true,
        }
    }
}
