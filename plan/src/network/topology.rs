//! The kinds of network.

use std::fmt;

use super::clos::Clos;
use super::dragonfly::Dragonfly;
use super::grid::Grid;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// A ring, mesh, torus or hypercube.
    Grid(Grid),
    /// A cable between every two nodes.
    Full(Dragonfly),
    Clos(Clos),
    Dragonfly(Dragonfly),
    #[default]
    Custom,
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Topology::Grid(grid) => grid.fmt(f),
            Topology::Full(_) => f.write_str("full graph"),
            Topology::Clos(clos) => clos.fmt(f),
            Topology::Dragonfly(dragonfly) => dragonfly.fmt(f),
            Topology::Custom => f.write_str("custom network"),
        }
    }
}
