//! Drives a node's reset and its route port.

use std::collections::VecDeque;

use anyhow::Result;
use linkloom_plan::{Hop, Ports, Routes};

use crate::verilator::{Library, Model, Pin};

/// `reroute` is high this long before the first entry is written.
const CYCLES_BEFORE_WRITING: usize = 4;

/// After a reset, a node takes up to this long for each address to load its built-in routes.
const LOADING_CYCLES_EACH: usize = 4;

pub struct Controls {
    rst: Pin,
    reroute: Pin,
    write: Pin,
    destination: Pin,
    port: Pin,
    /// A node with one virtual channel has none.
    vc: Option<Pin>,
    detours: Option<Pin>,
    addresses: usize,
    pub reset_cycles: u64,
    /// How much longer a reset could still overwrite an entry.
    loading_cycles: usize,
    /// For each coming cycle of `reroute`, the entry to write.
    entries: VecDeque<Option<(usize, Hop, Ports)>>,
    /// Some pin was raised in the last cycle.
    is_driving: bool,
}

impl Controls {
    pub fn new(library: &Library) -> Result<Self> {
        let destination: Pin = library.pin("route_dest")?;
        Ok(Self {
            rst: library.pin("rst")?,
            reroute: library.pin("reroute")?,
            write: library.pin("route_write")?,
            destination,
            port: library.pin("route_port")?,
            vc: library.optional_pin("route_vc"),
            detours: library.optional_pin("route_detours"),
            addresses: 1 << library.width(destination),
            reset_cycles: 0,
            loading_cycles: 0,
            entries: VecDeque::new(),
            is_driving: false,
        })
    }

    pub fn is_busy(&self) -> bool {
        self.reset_cycles > 0
            || self.loading_cycles > 0
            || !self.entries.is_empty()
            || self.is_driving
    }

    /// Writes the table of `node`, once any reset is over.
    pub fn load(&mut self, routes: &Routes, node: usize, links: usize) {
        let here: Hop = Hop { port: links, vc: 0 };
        let entries = (0..self.addresses).map(|to| {
            Some((
                to,
                routes.hop(node, to).unwrap_or(here),
                routes.detours(node, to),
            ))
        });
        self.entries = std::iter::repeat_n(None, CYCLES_BEFORE_WRITING)
            .chain(entries)
            .collect();
    }

    /// Sets the pins for a cycle, and says whether it is one of reset.
    #[inline]
    pub fn drive(&mut self, model: &mut Model) -> bool {
        if !self.is_busy() {
            return false;
        }
        let in_reset: bool = self.reset_cycles > 0;
        self.reset_cycles -= u64::from(in_reset);
        self.loading_cycles = match in_reset {
            true => LOADING_CYCLES_EACH * (self.addresses + 1),
            false => self.loading_cycles.saturating_sub(1),
        };
        let rerouting = if self.loading_cycles > 0 {
            None
        } else {
            self.entries.pop_front()
        };
        model.set(self.rst, in_reset);
        model.set(self.reroute, rerouting.is_some());
        model.set(self.write, rerouting.flatten().is_some());
        if let Some((destination, hop, detours)) = rerouting.flatten() {
            model.set(self.destination, destination as u64);
            model.set(self.port, hop.port as u64);
            for (pin, value) in [(self.vc, hop.vc as u64), (self.detours, detours.into())] {
                if let Some(pin) = pin {
                    model.set(pin, value);
                }
            }
        }
        self.is_driving = in_reset || rerouting.is_some();
        in_reset
    }
}
