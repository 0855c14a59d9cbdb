//! `linkloom sim --serve`: the simulated UART as a pseudo-terminal.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use linkloom_plan::{Core, Design, Pattern};
use linkloom_sim::Console;
use serialport::{SerialPort, TTYPort};

use crate::interrupt::Interrupt;
use crate::report::{print, tell};

/// A run that nothing but an interrupt ends, with room left to add to it.
const FOR_EVER: u64 = 1 << 60;

#[derive(clap::Args)]
#[group(id = "serving")]
pub struct Args {
    /// Offer the UART as a pseudo-terminal for `linkloom ctl`, and run until interrupted
    #[arg(long)]
    serve: bool,
    /// Offer this node's UART
    #[arg(long, value_name = "NODE", default_value_t = 0, requires = "serve")]
    serve_node: usize,
    /// Offer no frames while serving, as for `linkloom ctl traffic`
    #[arg(long, requires = "serve")]
    idle: bool,
}

impl Args {
    /// Whether to serve. If so, the design's traffic is made to last.
    pub fn prepare(&self, design: &mut Design) -> Result<bool> {
        if !self.serve {
            return Ok(false);
        }
        ensure!(
            !matches!(design.core, Core::Htoe { .. }),
            "--serve does not simulate the UART of `htoe` adapters"
        );
        ensure!(
            design.control.is_some_and(|control| control.baud.is_some()),
            "`{}` has no UART to serve: an `aurora`, `bert` or `node` core gets one from \
             `uart = true` in `[control]`",
            design.name
        );
        let nodes: usize = match &design.core {
            Core::Node { network, .. } => network.nodes,
            _ => 1,
        };
        ensure!(
            self.serve_node < nodes,
            "there is no node {} to serve: the last is {}",
            self.serve_node,
            nodes - 1
        );
        match &mut design.core {
            Core::Aurora { traffic, .. } | Core::Node { traffic, .. } if self.idle => {
                (traffic.pattern, traffic.cycles) = (Pattern::Uniform, 0);
            }
            Core::Aurora { traffic, .. } | Core::Node { traffic, .. } => traffic.cycles = FOR_EVER,
            Core::Bert { test, .. } => test.errors.cycles = FOR_EVER,
            _ => {}
        }
        Ok(true)
    }
}

pub struct PseudoTerminal {
    near: RefCell<TTYPort>,
    /// Held open, or the near end would hang up whenever no program has it.
    far: TTYPort,
    node: usize,
    /// Standard output is for the report alone.
    is_json: bool,
    interrupt: Interrupt,
}

impl PseudoTerminal {
    pub fn open(args: &Args, is_json: bool) -> Result<Self> {
        let (mut near, far) = TTYPort::pair().context("cannot open a pseudo-terminal")?;
        near.set_timeout(Duration::ZERO)?;
        Ok(Self {
            near: RefCell::new(near),
            far,
            node: args.serve_node,
            is_json,
            interrupt: Interrupt::catch()?,
        })
    }
}

impl Console for PseudoTerminal {
    fn node(&self) -> usize {
        self.node
    }

    fn announce(&self) {
        let line: String = format!("serving on {}", self.far.name().unwrap_or_default());
        if self.is_json || print(&line).is_err() {
            tell(line);
        }
    }

    /// What nobody reads is lost, as on a wire.
    fn show(&self, bytes: &[u8]) {
        let _ = self.near.borrow_mut().write_all(bytes);
    }

    fn typed(&self) -> Vec<u8> {
        let mut bytes: [u8; 256] = [0; 256];
        let count: usize = self.near.borrow_mut().read(&mut bytes).unwrap_or(0);
        bytes[..count].to_vec()
    }

    fn is_stopped(&self) -> bool {
        self.interrupt.has_come()
    }
}
