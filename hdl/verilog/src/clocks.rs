//! Finds a design's clocks, and every path from a register on one to a register on another.
//!
//! A net counts as one, whatever its width, so a vector that mixes clocks can add a crossing that
//! is not there. None is missed, but for those inside a black box.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::Direction;
use crate::blueprint::verilog_name;
use crate::graph::Node;
use crate::module::{Module, NetId, Role};

/// A clock is named by its outermost net, and any net by its path from the top: `u_link0/rx_clk`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clocking {
    pub clocks: BTreeSet<String>,
    pub crossings: Vec<Crossing>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crossing {
    pub from: String,
    pub to: String,
    /// The registers, and the inputs of primitives, at which the paths end.
    pub ends: Vec<String>,
}

/// A net of the flattened design.
#[derive(Default)]
struct FlatNet {
    /// An index into `Flat::scopes`, and the net's number in that scope's module.
    origin: (usize, NetId),
    /// The net that this one only repeats.
    copy_of: Option<usize>,
    reads: Vec<usize>,
    launched_by: Option<usize>,
    captured_by: Option<usize>,
}

struct Flat<'a> {
    modules: &'a [Module],
    /// Each instance's path, depth and module.
    scopes: Vec<(String, usize, &'a Module)>,
    nets: Vec<FlatNet>,
}

pub fn trace(modules: &[Module], top: usize) -> Clocking {
    let mut flat: Flat = Flat {
        modules,
        scopes: Vec::new(),
        nets: Vec::new(),
    };
    flat.add(&modules[top], String::new(), 0);

    let mut sources: Vec<Option<Rc<BTreeSet<usize>>>> = vec![None; flat.nets.len()];
    let mut roots: BTreeSet<usize> = BTreeSet::new();
    let mut ends: BTreeMap<(usize, usize), Vec<String>> = BTreeMap::new();
    for (id, net) in flat.nets.iter().enumerate() {
        roots.extend(net.launched_by.map(|clock| flat.root(clock).0));
        let Some((to, _)) = net.captured_by.map(|clock| flat.root(clock)) else {
            continue;
        };
        roots.insert(to);
        for &from in flat.sources(id, &mut sources).iter() {
            if from != to {
                ends.entry((from, to)).or_default().push(flat.name(id));
            }
        }
    }

    let names: BTreeMap<usize, String> = flat.outermost_names(&roots);
    let crossing = |((from, to), ends): ((usize, usize), Vec<String>)| Crossing {
        from: names[&from].clone(),
        to: names[&to].clone(),
        ends,
    };
    Clocking {
        crossings: ends.into_iter().map(crossing).collect(),
        clocks: names.into_values().collect(),
    }
}

impl<'a> Flat<'a> {
    /// Returns the number of the instance's first net.
    fn add(&mut self, module: &'a Module, path: String, depth: usize) -> usize {
        let (base, scope) = (self.nets.len(), self.scopes.len());
        self.scopes.push((path.clone(), depth, module));
        let as_net = |expr| match module.graph[expr] {
            Node::Net(net) => Some(base + net),
            _ => None,
        };
        for (id, net) in module.nets.iter().enumerate() {
            let reads = module.graph.reachable(net.driver).into_iter();
            self.nets.push(FlatNet {
                origin: (scope, id),
                copy_of: net.driver.and_then(as_net),
                reads: reads.filter_map(as_net).collect(),
                ..FlatNet::default()
            });
        }
        for register in &module.registers {
            if module.nets[register.q].kind.width > 0 {
                self.nets[base + register.q].launched_by = Some(base + register.clock);
                self.nets[base + register.d].captured_by = Some(base + register.clock);
            }
        }
        for &(port, clock) in &module.port_clocks {
            let net: &mut FlatNet = &mut self.nets[base + port];
            match module.nets[port].role {
                Role::Port(Direction::Input) => net.captured_by = Some(base + clock),
                _ => net.launched_by = Some(base + clock),
            }
        }
        if module.verbatim.is_some() {
            for (port, inputs) in module.reached_by.iter().enumerate() {
                self.nets[base + port].reads = inputs.ones().map(|input| base + input).collect();
            }
        }
        for child in &module.children {
            let path: String = format!("{path}u_{}/", verilog_name(&child.path));
            let inner: usize = self.add(&self.modules[child.module], path, depth + 1);
            for (port, outer) in child.ports.clone().enumerate() {
                let (from, to) = match module.nets[outer].role {
                    Role::ChildPort(Direction::Input) => (base + outer, inner + port),
                    _ => (inner + port, base + outer),
                };
                self.nets[to].copy_of = Some(from);
                self.nets[to].reads = vec![from];
            }
        }
        base
    }

    /// Where a net's value starts, and how many copies away that is.
    fn root(&self, net: usize) -> (usize, usize) {
        let chain = std::iter::successors(Some(net), |&net| self.nets[net].copy_of);
        let (steps, root) = chain.enumerate().last().expect("it holds `net`");
        (root, steps)
    }

    /// The clocks of the registers that reach `net` within a cycle.
    fn sources(&self, id: usize, known: &mut [Option<Rc<BTreeSet<usize>>>]) -> Rc<BTreeSet<usize>> {
        if let Some(found) = &known[id] {
            return found.clone();
        }
        let net: &FlatNet = &self.nets[id];
        let mut found: BTreeSet<usize> = BTreeSet::new();
        found.extend(net.launched_by.map(|clock| self.root(clock).0));
        for &read in &net.reads {
            found.extend(self.sources(read, known).iter());
        }
        known[id].insert(Rc::new(found)).clone()
    }

    fn outermost_names(&self, roots: &BTreeSet<usize>) -> BTreeMap<usize, String> {
        let mut best: BTreeMap<usize, (usize, usize, usize)> = BTreeMap::new();
        for (id, net) in self.nets.iter().enumerate() {
            let (root, steps) = self.root(id);
            if roots.contains(&root) {
                let rank: (usize, usize, usize) = (self.scopes[net.origin.0].1, steps, id);
                let kept = best.entry(root).or_insert(rank);
                *kept = rank.min(*kept);
            }
        }
        let named = best.into_iter();
        named
            .map(|(root, (.., id))| (root, self.name(id)))
            .collect()
    }

    fn name(&self, net: usize) -> String {
        let (scope, id) = self.nets[net].origin;
        let (path, _, module) = &self.scopes[scope];
        let own: &str = module.nets[id].path.trim_end_matches("$d");
        format!("{path}{}", verilog_name(own))
    }
}
