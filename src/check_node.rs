//! What `linkloom check` says about a cluster.

use std::fmt;

use linkloom_cores::node::NodeShape;
use linkloom_plan::{Design, MAX_VCS, Network, NodeSettings, Traffic, Usage};
use serde::Serialize;

use crate::check::describe_traffic;
use crate::circuit::node_shape;
use crate::report::row;

#[derive(Serialize)]
pub struct NodeReport<'a> {
    name: &'a str,
    core: &'a str,
    node: &'a NodeSettings,
    network: NetworkFigures,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trees: Vec<TreeFigures>,
    derived: NodeSizes,
    sim: &'a Traffic,
}

#[derive(Serialize)]
struct NetworkFigures {
    topology: String,
    nodes: usize,
    hosts: usize,
    cables: usize,
    dead_cables: usize,
    links_needed: usize,
    vcs_wanted: usize,
    diameter: usize,
    mean_hops: f64,
    busiest_link_load: f64,
    design_hash: String,
}

#[derive(Serialize)]
struct TreeFigures {
    root: usize,
    members: Vec<usize>,
    depth: usize,
    children: Vec<Vec<usize>>,
}

#[derive(Serialize)]
struct NodeSizes {
    clock_mhz: f64,
    delay_cycles: usize,
    node_bits: usize,
    buffer_words: usize,
    replay_words: usize,
}

impl<'a> NodeReport<'a> {
    pub fn new(
        design: &'a Design,
        node: &'a NodeSettings,
        network: &Network,
        sim: &'a Traffic,
    ) -> Self {
        let usage: Usage = Usage::of(network, &network.routes);
        let shape: NodeShape = node_shape(node, network);
        NodeReport {
            name: &design.name,
            core: design.core.name(),
            node,
            network: NetworkFigures {
                topology: network.topology.to_string(),
                nodes: network.nodes,
                hosts: network.hosts,
                cables: network.cables.len(),
                dead_cables: network.dead.len(),
                links_needed: network.links_needed(),
                vcs_wanted: network.vcs_wanted,
                diameter: usage.diameter,
                mean_hops: usage.mean_hops,
                busiest_link_load: usage.busiest(),
                design_hash: format!("{:08x}", shape.design_hash),
            },
            trees: (network.trees.iter())
                .map(|tree| TreeFigures {
                    root: tree.root,
                    members: tree.members.clone(),
                    depth: tree.depth(),
                    children: tree.children.clone(),
                })
                .collect(),
            derived: NodeSizes {
                clock_mhz: node.lane.clock_mhz(),
                delay_cycles: shape.channel.delay,
                node_bits: shape.packet().node_bits,
                buffer_words: shape.buffer_words(),
                replay_words: shape.replay_words(),
            },
            sim,
        }
    }

    fn describe_vcs(&self) -> String {
        let (built, wanted): (usize, usize) = (self.node.vcs, self.network.vcs_wanted);
        let vcs: String = counted(built, "virtual channel");
        if built > wanted {
            format!("{vcs}, of which the routes need {wanted}")
        } else if built == wanted {
            vcs
        } else if wanted <= MAX_VCS {
            format!("{vcs}, so routes are longer or less even than with `router.vcs = {wanted}`")
        } else {
            format!("{vcs}, the most there can be, so some routes are longer than the shortest")
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for NetworkFigures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} nodes", self.topology, self.nodes)?;
        if self.hosts < self.nodes {
            write!(f, " ({} of them hosts)", self.hosts)?;
        }
        write!(f, ", {}", counted(self.cables, "cable"))?;
        if self.dead_cables > 0 {
            write!(f, " ({} of them dead)", self.dead_cables)?;
        }
        write!(f, ", up to {} a node", self.links_needed)
    }
}

impl fmt::Display for NodeReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let network: &NetworkFigures = &self.network;
        let (diameter, mean): (usize, f64) = (network.diameter, network.mean_hops);
        let load: f64 = network.busiest_link_load;
        writeln!(f, "{} is a valid {}", self.name, self.core)?;
        row(f, "settings", self.node)?;
        row(f, "network", network)?;
        row(
            f,
            "routes",
            format_args!("proven deadlock-free on {}", self.describe_vcs()),
        )?;
        row(
            f,
            "hops",
            format_args!("diameter {diameter}, mean {mean:.2}"),
        )?;
        row(
            f,
            "busiest link",
            format_args!("{load:.3} times what a host sends, under uniform traffic"),
        )?;
        for (
            number,
            TreeFigures {
                root,
                members,
                depth,
                ..
            },
        ) in self.trees.iter().enumerate()
        {
            let members: String = counted(members.len(), "member");
            row(
                f,
                &format!("tree {number}"),
                format_args!("{members}, root {root}, depth {depth}"),
            )?;
        }
        row(f, "design hash", &network.design_hash)?;
        let NodeSizes {
            clock_mhz,
            delay_cycles,
            node_bits,
            buffer_words,
            replay_words,
        } = self.derived;
        row(
            f,
            "clock",
            format_args!("{clock_mhz} MHz, with up to {delay_cycles} cycles over a link"),
        )?;
        row(
            f,
            "buffers",
            format_args!(
                "{buffer_words} words a virtual channel, and {replay_words} a link for replay"
            ),
        )?;
        let mut address: String = format!("[{}:0]", node_bits - 1);
        if self.node.detours.is_some() {
            row(
                f,
                "detours",
                "proven to arrive, on one more virtual channel",
            )?;
            address += &format!(", under bit {node_bits} for an unordered frame");
        }
        if self.node.classes.count() > 1 {
            let name = |&weight: &u8| {
                if weight == 0 {
                    "strict".to_owned()
                } else {
                    weight.to_string()
                }
            };
            let weights: Vec<String> = self.node.classes.weights().iter().map(name).collect();
            row(
                f,
                "classes",
                format_args!(
                    "{}; {} virtual channels a link",
                    weights.join(", "),
                    self.node.channels()
                ),
            )?;
        }
        row(f, "tdest, tid", address)?;
        row(f, "cable", self.node.lane.cable)?;
        row(f, "traffic", describe_traffic(self.sim))
    }
}
