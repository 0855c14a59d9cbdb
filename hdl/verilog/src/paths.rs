//! Combinational paths: refuses loops, and sums up a module for the blocks that instantiate it.
//!
//! A net counts as one, whatever its width, as it does in Verilator's scheduler.

use fixedbitset::FixedBitSet;
use petgraph::graph::{DiGraph, NodeIndex};
use rust_hdl::prelude::TimingInfo;

use crate::blueprint::rust_name;
use crate::graph::Node;
use crate::module::{Module, Role};
use crate::{Direction, Fault};

/// For each port of `module`, the inputs that reach it within a cycle.
pub fn through_logic(module: &Module, modules: &[Module]) -> Result<Vec<FixedBitSet>, Fault> {
    // The nets come first and the expressions after them; an edge leads to what a value needs.
    let nets: usize = module.nets.len();
    let mut needs: DiGraph<(), ()> = DiGraph::new();
    for _ in 0..nets + module.graph.len() {
        needs.add_node(());
    }
    let mut link = |from: usize, to: usize| {
        needs.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
    };
    for (id, net) in module.nets.iter().enumerate() {
        net.driver
            .into_iter()
            .for_each(|driver| link(id, nets + driver.index()));
    }
    for expr in module
        .graph
        .reachable(module.nets.iter().filter_map(|net| net.driver))
    {
        match &module.graph[expr] {
            Node::Net(net) => link(nets + expr.index(), *net),
            node => node
                .operands()
                .for_each(|operand| link(nets + expr.index(), nets + operand.index())),
        }
    }
    for child in &module.children {
        for (port, inputs) in modules[child.module].reached_by.iter().enumerate() {
            for input in inputs.ones().filter(|&input| input != port) {
                link(child.ports.start + port, child.ports.start + input);
            }
        }
    }

    let mut reached_by: Vec<FixedBitSet> = vec![FixedBitSet::new(); needs.node_count()];
    for group in petgraph::algo::kosaraju_scc(&needs) {
        let [node] = group[..] else {
            let mut members: Vec<usize> = group
                .iter()
                .map(|node| node.index())
                .filter(|&id| id < nets)
                .collect();
            members.sort_unstable();
            return Err(Fault::Loop(
                members
                    .iter()
                    .map(|&id| rust_name(&module.nets[id].path))
                    .collect(),
            ));
        };
        let mut inputs: FixedBitSet = FixedBitSet::with_capacity(module.port_count);
        if module
            .nets
            .get(node.index())
            .is_some_and(|net| net.role == Role::Port(Direction::Input))
        {
            inputs.insert(node.index());
        }
        for needed in needs.neighbors(node) {
            inputs.union_with(&reached_by[needed.index()]);
        }
        reached_by[node.index()] = inputs;
    }
    reached_by.truncate(module.port_count);
    Ok(reached_by)
}

/// The same for a primitive written in Verilog. Every input reaches every output, except the
/// inputs and clocks that its `timing()` lists.
pub fn through_primitive(module: &Module, timing: &[TimingInfo]) -> Vec<FixedBitSet> {
    let is_registered = |path: &String| {
        timing
            .iter()
            .any(|info| info.clock == *path || info.inputs.contains(path))
    };
    let ports = module.ports().iter().enumerate();
    let live: FixedBitSet = ports
        .filter(|(_, port)| port.role == Role::Port(Direction::Input) && !is_registered(&port.path))
        .map(|(id, _)| id)
        .collect();
    let reaching = |role: Role| {
        if role == Role::Port(Direction::Output) {
            live.clone()
        } else {
            FixedBitSet::new()
        }
    };
    module
        .ports()
        .iter()
        .map(|port| reaching(port.role))
        .collect()
}
