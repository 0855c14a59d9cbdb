//! Adapters with their hosts, around a switch.

use anyhow::{Result, ensure};
use linkloom_plan::htoe::{HtoeSettings, SwitchSettings};

use super::ethernet::{EthernetPort, Frame};
use super::host::{Bus, Host};
use super::switch::Switch;
use crate::verilator::{Library, Model, Pin};

/// The tables load within this many cycles of reset, whatever their size.
const LOADING_CYCLES: u64 = 1 << 16;

pub struct Station {
    pub model: Model,
    pub host: Host,
    pub bus: Bus,
    pub port: EthernetPort,
    library: Library,
    peer_up: Pin,
}

impl Station {
    pub fn new(library: &Library, mut model: Model, node: usize, seed: u64) -> Result<Self> {
        model.set(library.pin("node_id")?, node as u64);
        model.reset();
        Ok(Self {
            model,
            host: Host::new(seed.wrapping_mul(1 << 8).wrapping_add(node as u64)),
            bus: Bus::new(library)?,
            port: EthernetPort::new(library)?,
            library: library.clone(),
            peer_up: library.pin("peer_up")?,
        })
    }

    pub fn pin(&self, port: &str) -> Result<Pin> {
        self.library.pin(port)
    }

    pub fn get(&self, port: &str) -> Result<u64> {
        Ok(self.model.get(self.library.pin(port)?) as u64)
    }

    pub fn set(&mut self, port: &str, value: u64) -> Result<()> {
        self.model.set(self.library.pin(port)?, value);
        Ok(())
    }

    pub fn is_up(&self, link: usize) -> bool {
        self.model.get(self.peer_up) >> link & 1 == 1
    }

    /// Resets the adapter, its MAC and its host, but not the memory.
    pub fn reset(&mut self) -> Result<()> {
        self.bus.reset(&self.library, &mut self.host)?;
        self.model.reset();
        // The frame that is leaving stops within two cycles.
        for _ in 0..2 {
            self.model.settle();
            self.model.rise();
        }
        self.port.abandon();
        self.model.reset();
        Ok(())
    }
}

pub struct Network {
    pub settings: HtoeSettings,
    pub stations: Vec<Station>,
    pub switch: Switch,
    /// Two stations on XGMII are wired straight to each other.
    pub is_back_to_back: bool,
    pub cycle: u64,
    /// The frames that ended in the last cycle, and their senders.
    pub sent: Vec<(usize, Frame)>,
}

impl Network {
    pub fn new(
        settings: &HtoeSettings,
        stations: Vec<Station>,
        switch: SwitchSettings,
        seed: u64,
    ) -> Self {
        let macs: Vec<[u8; 6]> = settings.macs.iter().map(|mac| mac.into_array()).collect();
        let life: usize = settings.memory.cycles(settings.memory.frame_life_us);
        Self {
            settings: settings.clone(),
            stations,
            switch: Switch::new(switch, macs, life as u64, seed),
            is_back_to_back: false,
            cycle: 0,
            sent: Vec::new(),
        }
    }

    pub fn step(&mut self) {
        self.sent.clear();
        for (node, station) in self.stations.iter_mut().enumerate() {
            station
                .bus
                .drive(&mut station.model, &mut station.host, self.cycle);
            if station.port.can_deliver()
                && let Some(frame) = self.switch.release(node, self.cycle)
            {
                station.port.deliver(&frame);
            }
            self.sent.extend(
                station
                    .port
                    .drive(&mut station.model)
                    .map(|frame| (node, frame)),
            );
        }
        match &mut self.stations[..] {
            [first, second] if self.is_back_to_back => {
                first.port.wire(&first.model, &mut second.model);
                second.port.wire(&second.model, &mut first.model);
            }
            _ => (self.sent.iter())
                .for_each(|(from, frame)| self.switch.accept(*from, frame.clone(), self.cycle)),
        }
        for station in &mut self.stations {
            station.model.settle();
            station.model.rise();
        }
        self.cycle += 1;
    }

    /// Steps until `is_done`, and says whether that came within `patience` cycles.
    pub fn run_until(&mut self, patience: u64, mut is_done: impl FnMut(&mut Self) -> bool) -> bool {
        let deadline: u64 = self.cycle + patience;
        while !is_done(self) {
            if self.cycle >= deadline {
                return false;
            }
            self.step();
        }
        true
    }

    pub fn is_up(&self, from: usize, to: usize) -> bool {
        self.stations[from].is_up(self.settings.link(from, to))
    }

    pub fn all_are_up(&self) -> bool {
        let nodes = || 0..self.stations.len();
        nodes().all(|from| nodes().all(|to| from == to || self.is_up(from, to)))
    }

    /// Raises an input of one station for a cycle.
    pub fn pulse(&mut self, node: usize, port: &str, value: u64) -> Result<()> {
        self.stations[node].set(port, value)?;
        self.step();
        self.stations[node].set(port, 0)
    }

    /// Writes `(address, data)` pairs through a station's table port.
    pub fn write_tables(&mut self, node: usize, writes: &[(usize, u32)]) -> Result<()> {
        let ready: Pin = self.stations[node].library.pin("table_ready")?;
        ensure!(
            self.run_until(LOADING_CYCLES, |it| it.stations[node].model.is_high(ready)),
            "node {node} never finished loading its tables"
        );
        for &(address, data) in writes {
            self.stations[node].set("table_address", address as u64)?;
            self.stations[node].set("table_data", data.into())?;
            self.pulse(node, "table_write", 1)?;
        }
        Ok(())
    }

    /// Every rule of a bus or of Ethernet that an adapter has broken, once each.
    pub fn complaints(&self) -> Vec<String> {
        let mut all: Vec<String> = Vec::new();
        for (node, station) in self.stations.iter().enumerate() {
            let broken = station
                .host
                .complaints
                .iter()
                .chain(&station.port.complaints);
            all.extend(broken.map(|rule| format!("at node {node}, {rule}")));
        }
        all.sort();
        all.dedup();
        all
    }
}
