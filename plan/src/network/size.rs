//! From `network.topology` and `network.size` to nodes and cables.

use super::{Cable, Clos, Dragonfly, Grid, MAX_LINKS, MAX_NODES, Network, Topology};
use crate::expect::{Checked, Refusal, whole};
use crate::raw::Value;

/// A topology that is laid out from its size alone.
#[derive(Clone, Copy)]
pub(super) struct Family {
    pub default_size: &'static [usize],
    pub lay_out: fn(&[usize]) -> Checked<Network>,
}

impl Family {
    const fn new(
        default_size: &'static [usize],
        lay_out: fn(&[usize]) -> Checked<Network>,
    ) -> Self {
        Family {
            default_size,
            lay_out,
        }
    }

    pub const TORUS: Family = Family::new(&[4, 4, 4], |sides| grid(sides, true));
}

/// The values of `network.topology`. A custom network has a list of cables and no family.
pub(super) const TOPOLOGIES: [(&str, Option<Family>); 8] = [
    ("ring", Some(Family::new(&[8], ring))),
    (
        "mesh",
        Some(Family::new(&[4, 4], |sides| grid(sides, false))),
    ),
    ("torus", Some(Family::TORUS)),
    ("hypercube", Some(Family::new(&[16], hypercube))),
    ("full", Some(Family::new(&[8], full))),
    ("clos", Some(Family::new(&[64], clos))),
    ("dragonfly", Some(Family::new(&[4, 5], dragonfly))),
    ("custom", None),
];

/// One number, or a list of them.
pub(super) fn size(value: &Value) -> Checked<Vec<usize>> {
    let side = whole(1..=MAX_NODES);
    match value {
        Value::List(sides) => sides.iter().map(side).collect(),
        Value::Text(_) => Err(Refusal::new(
            format!("cannot be {}", value.describe()),
            "write a number, or a list such as [4, 4, 4], without quotes",
        )),
        single => Ok(vec![side(single)?]),
    }
}

impl Network {
    /// Cabled, with every node a host, and not yet routed.
    pub(super) fn cabled(topology: Topology, nodes: usize, cables: Vec<Cable>) -> Self {
        Network {
            topology,
            nodes,
            hosts: nodes,
            cables,
            ..Network::default()
        }
    }
}

fn count_nodes(sides: &[usize]) -> Checked<usize> {
    let nodes: usize = (sides.iter()).fold(1, |nodes, &side| side.saturating_mul(nodes));
    let reason: String = match nodes {
        2..=MAX_NODES => return Ok(nodes),
        ..2 => "makes only one node".into(),
        usize::MAX => "makes too many nodes".into(),
        _ => format!("makes {nodes} nodes"),
    };
    let mend: String = format!("choose a size with 2 to {MAX_NODES} nodes, switches included");
    Err(Refusal::new(reason, mend))
}

fn one_number(size: &[usize], topology: &str) -> Checked<usize> {
    match size {
        [_] => count_nodes(size),
        _ => Err(Refusal::new(
            format!("must be one number for {topology}"),
            "write the number of nodes, such as `size = 8`",
        )),
    }
}

fn grid(sides: &[usize], wraps: bool) -> Checked<Network> {
    let nodes: usize = count_nodes(sides)?;
    let grid: Grid = Grid {
        sides: sides.to_vec(),
        wraps,
    };
    let cables: Vec<Cable> = grid.cables();
    Ok(Network {
        dimensions: sides.to_vec(),
        ..Network::cabled(Topology::Grid(grid), nodes, cables)
    })
}

fn ring(size: &[usize]) -> Checked<Network> {
    grid(&[one_number(size, "a ring")?], true)
}

fn hypercube(size: &[usize]) -> Checked<Network> {
    let nodes: usize = count_nodes(size)?;
    if !nodes.is_power_of_two() {
        return Err(Refusal::new(
            format!("makes {nodes} nodes, and a hypercube has a power of two"),
            "write the number of nodes, such as `size = 64` for 6 dimensions",
        ));
    }
    grid(&vec![2; nodes.ilog2() as usize], false)
}

fn full(size: &[usize]) -> Checked<Network> {
    let nodes: usize = one_number(size, "a full graph")?;
    let group: Dragonfly = Dragonfly {
        group_size: nodes,
        groups: 1,
    };
    Ok(Network::cabled(
        Topology::Full(group),
        nodes,
        group.cables(),
    ))
}

fn dragonfly(size: &[usize]) -> Checked<Network> {
    let &[group_size, groups] = size else {
        let mend: &str = "write [nodes in a group, groups], such as `size = [4, 5]`";
        return Err(Refusal::new("must be two numbers for a dragonfly", mend));
    };
    let nodes: usize = count_nodes(size)?;
    let dragonfly: Dragonfly = Dragonfly { group_size, groups };
    Ok(Network::cabled(
        Topology::Dragonfly(dragonfly),
        nodes,
        dragonfly.cables(),
    ))
}

fn clos(size: &[usize]) -> Checked<Network> {
    const RCUBE_PORTS: usize = 8;
    let (hosts, radix): (usize, usize) = match *size {
        [hosts] => (hosts, RCUBE_PORTS),
        [hosts, radix @ 4..=MAX_LINKS] if radix.is_multiple_of(2) => (hosts, radix),
        _ => {
            let mend: String = format!(
                "write the number of hosts, or [hosts, ports of a switch] with an even number \
                 of ports from 4 to {MAX_LINKS}"
            );
            return Err(Refusal::new("does not describe a Clos network", mend));
        }
    };
    let (clos, cables): (Clos, Vec<Cable>) = Clos::build(count_nodes(&[hosts])?, radix);
    let nodes: usize = count_nodes(&[clos.tiers.len()])?;
    Ok(Network {
        hosts,
        ..Network::cabled(Topology::Clos(clos), nodes, cables)
    })
}
