//! Joins a model's UART to a program outside the simulation, which then runs until it is stopped.

use anyhow::{Context, Result};

use crate::uart::Terminal;
use crate::verilator::{Library, Model, Pin};

/// The fastest that the design's UART can go.
const CYCLES_A_BIT: u8 = 4;

pub trait Console {
    /// The node of a cluster whose UART it is.
    fn node(&self) -> usize;
    /// The links have had time to come up.
    fn announce(&self);
    fn show(&self, bytes: &[u8]);
    /// What has been typed since the last call. It does not wait.
    fn typed(&self) -> Vec<u8>;
    fn is_stopped(&self) -> bool;
}

/// A terminal on a model's `uart_*` ports.
pub(crate) struct Serial {
    pub terminal: Terminal,
    rx: Pin,
    tx: Pin,
}

impl Serial {
    pub fn new(library: &Library, model: &mut Model) -> Result<Self> {
        let pin = |name: &str| library.pin(name).context("the design has no UART");
        model.set(pin("uart_divisor")?, CYCLES_A_BIT);
        Ok(Self {
            terminal: Terminal::new(CYCLES_A_BIT.into()),
            rx: pin("uart_rx")?,
            tx: pin("uart_tx")?,
        })
    }

    /// Call it before each of the model's cycles.
    #[inline]
    pub fn step(&mut self, model: &mut Model) {
        let level: bool = self.terminal.step(model.is_high(self.tx));
        model.set(self.rx, level);
    }

    /// Shows what has arrived, and fetches more to send once the line is free. Gives those bytes.
    pub fn exchange(&mut self, console: &dyn Console) -> Vec<u8> {
        if !self.terminal.received.is_empty() {
            console.show(&std::mem::take(&mut self.terminal.received));
        }
        if !self.terminal.to_send.is_empty() {
            return Vec::new();
        }
        let typed: Vec<u8> = console.typed();
        self.terminal.to_send.extend(&typed);
        typed
    }
}

/// A console on a model that is stepped a cycle at a time.
pub(crate) struct Attached<'a> {
    pub console: &'a dyn Console,
    serial: Serial,
    cycles: u64,
}

impl<'a> Attached<'a> {
    /// An exchange takes a system call, and a cycle far less time than that.
    const EXCHANGE_CYCLES: u64 = 256;

    pub fn new(console: &'a dyn Console, library: &Library, model: &mut Model) -> Result<Self> {
        Ok(Self {
            console,
            serial: Serial::new(library, model)?,
            cycles: 0,
        })
    }

    pub fn step(&mut self, model: &mut Model) {
        self.serial.step(model);
        self.cycles += 1;
        if self.cycles.is_multiple_of(Self::EXCHANGE_CYCLES) {
            self.serial.exchange(self.console);
        }
    }
}
