//! Rings, meshes, tori and hypercubes, with routes in dimension order.

use std::fmt;

use super::{Cable, Hop, Routes};

/// Up to this side, shortest routes around a ring cannot wait for each other in a circle.
const LONGEST_SAFE_RING: usize = 4;

/// Node numbers are x + X·(y + Y·z), and so on for further dimensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub sides: Vec<usize>,
    /// Whether the last node of each row is cabled to the first.
    pub wraps: bool,
}

/// One dimension of a grid.
struct Axis {
    side: usize,
    /// The difference in number between neighbours.
    stride: usize,
    is_ring: bool,
    forward_port: usize,
    backward_port: usize,
}

impl Grid {
    pub fn nodes(&self) -> usize {
        self.sides.iter().product()
    }

    /// A side of 1 takes no port, a side of 2 one port and one cable, and a longer side two ports.
    fn axes(&self) -> Vec<Axis> {
        let (mut stride, mut port): (usize, usize) = (1, 0);
        let axis = |&side: &usize| {
            let axis: Axis = Axis {
                side,
                stride,
                is_ring: self.wraps && side > 2,
                forward_port: port,
                backward_port: port + usize::from(side > 2),
            };
            (stride, port) = (stride * side, axis.backward_port + 1);
            axis
        };
        self.sides
            .iter()
            .filter(|&&side| side > 1)
            .map(axis)
            .collect()
    }

    pub(super) fn cables(&self) -> Vec<Cable> {
        let axes: Vec<Axis> = self.axes();
        let cables_from = |node: usize| axes.iter().filter_map(move |axis| axis.cable_from(node));
        (0..self.nodes()).flat_map(cables_from).collect()
    }

    /// The highest dimension is corrected first, so that a table has few runs of equal entries.
    /// A ring with a dead cable is used as a line. `None` if the `dead` cables split a row.
    pub(super) fn routes(&self, dead: &[Cable], vcs: usize) -> Option<Routes> {
        let axes: Vec<Axis> = self.axes();
        // By axis and by a row's first node: the position whose forward cable is dead.
        let mut gaps: Vec<Vec<Option<usize>>> = vec![vec![None; self.nodes()]; axes.len()];
        for &Cable {
            a: (node, port), ..
        } in dead
        {
            let index: usize = axes.iter().position(|axis| axis.forward_port == port)?;
            let axis: &Axis = &axes[index];
            let gap: &mut Option<usize> = &mut gaps[index][axis.row(node)];
            if !axis.is_ring || gap.replace(axis.position(node)).is_some() {
                return None;
            }
        }
        let hop = |node: usize, destination: usize| {
            axes.iter().zip(&gaps).rev().find_map(|(axis, gaps)| {
                let (from, to): (usize, usize) = (axis.position(node), axis.position(destination));
                (from != to).then(|| axis.hop(from, to, gaps[axis.row(node)], vcs))
            })
        };
        Some(Routes::from_fn(self.nodes(), self.nodes(), hop))
    }
}

impl Axis {
    fn position(&self, node: usize) -> usize {
        node / self.stride % self.side
    }

    /// The first node of the row that `node` is in.
    fn row(&self, node: usize) -> usize {
        node - self.position(node) * self.stride
    }

    fn cable_from(&self, node: usize) -> Option<Cable> {
        let next: usize = (self.position(node) + 1) % self.side;
        (self.is_ring || next > 0).then(|| Cable {
            a: (node, self.forward_port),
            b: (self.row(node) + next * self.stride, self.backward_port),
        })
    }

    /// `gap` is a position from which no working cable leads forward.
    fn hop(&self, from: usize, to: usize, gap: Option<usize>, vcs: usize) -> Hop {
        let can_deadlock: bool = self.is_ring && gap.is_none() && self.side > LONGEST_SAFE_RING;
        // With no second channel for a dateline, the ring is broken by never passing through 0.
        let is_line: bool = !self.is_ring || can_deadlock && vcs == 1 && from != 0 && to != 0;
        let steps_to = |position: usize| (position + self.side - from) % self.side;
        let forward: bool = match gap {
            Some(gap) => steps_to(to) <= steps_to(gap),
            None if is_line => to > from,
            // Ties go by parity: both directions carry alike, and a ring of 4 closes no cycle.
            None if 2 * steps_to(to) == self.side => from.is_multiple_of(2),
            None => 2 * steps_to(to) < self.side,
        };
        let dateline_ahead: bool = forward != (to > from);
        Hop {
            port: if forward {
                self.forward_port
            } else {
                self.backward_port
            },
            vc: usize::from(can_deadlock && vcs > 1 && dateline_ahead),
        }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sides: Vec<String> = self.sides.iter().map(usize::to_string).collect();
        match (sides.len(), self.wraps) {
            (1, true) => f.write_str("ring"),
            (1, false) => f.write_str("line"),
            (dimensions, false) if self.sides.iter().all(|&side| side == 2) => {
                write!(f, "{dimensions}-dimensional hypercube")
            }
            (_, true) => write!(f, "{} torus", sides.join("x")),
            (_, false) => write!(f, "{} mesh", sides.join("x")),
        }
    }
}
