//! A lowered block: nets, each with at most one expression that drives it.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::Direction;
use crate::assembly::BlackBox;
use crate::blueprint::Type;
use crate::graph::{Expr, Graph};

/// An index into `Module::nets`.
pub type NetId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Port(Direction),
    Local,
    /// A port of a sub-block, which faces as that block sees it.
    ChildPort(Direction),
    RegisterOutput,
    RegisterInput,
    RegisterClock,
}

impl Role {
    /// Whether this block's `update` is what drives the net.
    pub fn is_assigned_here(self) -> bool {
        !matches!(
            self,
            Role::Port(Direction::Input)
                | Role::ChildPort(Direction::Output)
                | Role::RegisterOutput
        )
    }
}

#[derive(Clone, Debug)]
pub struct Net {
    pub path: String,
    pub role: Role,
    pub kind: Type,
    pub driver: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Register {
    pub d: NetId,
    pub q: NetId,
    pub clock: NetId,
    pub initial: Expr,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub path: String,
    pub module: usize,
    /// One net for each of the module's ports, in their order.
    pub ports: Range<NetId>,
}

#[derive(Debug, Default)]
pub struct Module {
    pub name: String,
    /// Its name in the Verilog, if that is not `<design>__<name>`.
    pub exact_name: Option<String>,
    pub summary: String,
    pub graph: Graph,
    /// The ports come first.
    pub nets: Vec<Net>,
    pub port_count: usize,
    /// The nets that have drivers, in the order in which `update` finishes with them.
    pub driven: Vec<NetId>,
    pub registers: Vec<Register>,
    pub children: Vec<Child>,
    /// The body of a primitive that is written in Verilog.
    pub verbatim: Option<String>,
    /// Set if the module is defined elsewhere, and gets no file.
    pub black_box: Option<BlackBox>,
    /// For a primitive or a black box, each port that ends in a register, and that one's clock.
    pub port_clocks: Vec<(NetId, NetId)>,
    /// Named constants that an instance can override.
    pub parameters: Vec<Expr>,
    /// For each port, the inputs that reach it without passing a register.
    pub reached_by: Vec<FixedBitSet>,
}

impl Module {
    pub fn ports(&self) -> &[Net] {
        &self.nets[..self.port_count]
    }

    /// Does nothing if either port is absent.
    pub fn set_port_clock(&mut self, port: &str, clock: &str) {
        let find = |path: &str| self.ports().iter().position(|net| net.path == path);
        self.port_clocks.extend(find(port).zip(find(clock)));
    }
}
