//! A cluster's nodes, cables and routes.
//!
//! A `Topology` lays the cables. Grids and dragonflies route by rule; other graphs, and those
//! that dead cables have spoilt, are routed by search (`updown`). `prove` checks the result.

mod cable_list;
mod clos;
mod detours;
mod dragonfly;
mod grid;
mod proof;
mod read;
mod repair;
mod routes;
mod size;
mod topology;
mod tree;
mod updown;
mod usage;
mod wiring;

use std::cmp::min_by;
use std::fmt;

use serde::Serialize;

pub use clos::Clos;
pub use detours::{MAX_ADAPTIVE_LINKS, MAX_ADAPTIVE_NODES, Ports};
pub use dragonfly::Dragonfly;
pub use grid::Grid;
pub use proof::{Channel, Flaw, prove};
pub(crate) use read::read_network;
pub use repair::NoRoutes;
pub use routes::{Hop, Routes};
pub use topology::Topology;
pub use tree::Tree;
pub use usage::Usage;

use updown::UpDown;
use wiring::Wiring;

pub const MAX_NODES: usize = 1024;
pub const MAX_LINKS: usize = 32;
pub const MAX_VCS: usize = 4;

/// A node, and one of its ports.
pub type End = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Cable {
    pub a: End,
    pub b: End,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    pub topology: Topology,
    pub nodes: usize,
    /// Nodes `0..hosts` send and receive. The rest are only switches.
    pub hosts: usize,
    /// The sides of a ring, mesh, torus or hypercube, x first. Otherwise empty.
    pub dimensions: Vec<usize>,
    /// Dead ones too, so that a cable keeps its number.
    pub cables: Vec<Cable>,
    /// The numbers of the cables in `network.dead`, which `routes` avoids.
    pub dead: Vec<usize>,
    pub routes: Routes,
    /// With fewer virtual channels than this, the intact network's routes take detours.
    /// It may exceed `MAX_VCS`.
    pub vcs_wanted: usize,
    /// `routes` also has detours, for unordered frames.
    pub is_adaptive: bool,
    /// Of the collectives.
    pub trees: Vec<Tree>,
}

/// The hosts that no working cables join to the largest part of the network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutOff {
    pub nodes: Vec<usize>,
}

impl fmt::Display for CutOff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const MAX_NAMED: usize = 32;
        let named: Vec<String> =
            (self.nodes.iter().take(MAX_NAMED).map(usize::to_string)).collect();
        let named: String = named.join(", ");
        match self.nodes.len() {
            1 => write!(f, "node {named} is cut off"),
            ..=MAX_NAMED => write!(f, "nodes {named} are cut off"),
            all => write!(f, "nodes {named} and {} more are cut off", all - MAX_NAMED),
        }
    }
}

impl std::error::Error for CutOff {}

impl Network {
    /// Routes that avoid `dead_cables` as well as `self.dead`, within `vcs` virtual channels.
    /// One is always enough.
    pub fn reroute(&self, dead_cables: &[usize], vcs: usize) -> Result<Routes, CutOff> {
        let is_dead = |number: &usize| self.dead.contains(number) || dead_cables.contains(number);
        let dead: Vec<usize> = (0..self.cables.len()).filter(is_dead).collect();
        let wiring: Wiring = Wiring::new(self, &dead);
        let by_search = || UpDown::new(&wiring).map(|search| search.routes(vcs));
        let by_rule: Option<Routes> = self.route_by_rule(&dead, vcs);
        let is_direct: bool = by_rule.is_some();
        let routes: Routes = match by_rule {
            Some(by_rule) if dead.is_empty() => by_rule,
            Some(by_rule) => min_by(by_rule, by_search()?, |one, other| {
                let busiest = |routes: &Routes| Usage::of(self, routes).busiest();
                busiest(one).total_cmp(&busiest(other))
            }),
            None => by_search()?,
        };
        let mut routes: Routes = routes.spread(&wiring, vcs);
        match &self.topology {
            _ if !self.is_adaptive => {}
            Topology::Dragonfly(groups) if is_direct => groups.add_indirect(&mut routes),
            _ => detours::add_nearer(&mut routes, &wiring),
        }
        Ok(routes)
    }

    /// The sides of the grid along which traffic patterns move: a dragonfly's places and groups.
    pub fn pattern_sides(&self) -> Vec<usize> {
        match &self.topology {
            Topology::Dragonfly(groups) => vec![groups.group_size, groups.groups],
            _ => self.dimensions.clone(),
        }
    }

    /// How many links a node must have for every cable to find its port.
    pub fn links_needed(&self) -> usize {
        let ports = self.cables.iter().map(|cable| cable.a.1.max(cable.b.1) + 1);
        ports.max().unwrap_or(0)
    }

    /// The fewest virtual channels that the intact network needs to do without detours.
    fn fewest_vcs(&self) -> Result<usize, CutOff> {
        match self.route_by_rule(&[], MAX_VCS) {
            Some(routes) => Ok(routes.vcs()),
            None => Ok(UpDown::new(&Wiring::new(self, &[]))?.vcs_for_shortest()),
        }
    }

    fn route_by_rule(&self, dead: &[usize], vcs: usize) -> Option<Routes> {
        let dead: Vec<Cable> = dead.iter().map(|&number| self.cables[number]).collect();
        match &self.topology {
            Topology::Grid(grid) => grid.routes(&dead, vcs),
            Topology::Full(groups) | Topology::Dragonfly(groups) if dead.is_empty() => {
                groups.routes(vcs)
            }
            _ => None,
        }
    }
}
