//! Runs `update` on symbols, to find the one expression that drives each net.
//!
//! rust-hdl repeats `update` until nothing changes. So a signal that is read before it is written
//! has its final value, and so has a sub-block's input wherever it is read.

use std::collections::BTreeMap;

use super::unroll::Step;
use crate::blueprint::rust_name;
use crate::graph::{Expr, Graph, Node};
use crate::module::{Module, NetId, Role};
use crate::{Direction, Fault};

pub fn drive_nets(module: &mut Module, steps: &[Step]) -> Result<(), Fault> {
    let mut run: Run = Run {
        values: module
            .nets
            .iter()
            .enumerate()
            .map(|(id, net)| module.graph.net(id, net.kind.width))
            .collect(),
        writes_left: vec![0; module.nets.len()],
        reads_latest: module
            .nets
            .iter()
            .map(|net| matches!(net.role, Role::Local | Role::Port(Direction::Output)))
            .collect(),
        finished: &mut module.driven,
        graph: &mut module.graph,
    };
    run.count_writes(steps);
    let written: Vec<bool> = run.writes_left.iter().map(|&writes| writes > 0).collect();
    run.execute(steps, &mut BTreeMap::new());
    let values: Vec<Expr> = run.values;

    for (id, net) in module.nets.iter_mut().enumerate() {
        if !net.role.is_assigned_here() || (net.kind.width == 0 && !written[id]) {
            continue;
        }
        if !written[id] {
            return Err(Fault::Undriven(rust_name(&net.path)));
        }
        if keeps_old_value(&module.graph, values[id], id) {
            return Err(Fault::Latch(rust_name(&net.path)));
        }
        net.driver = Some(values[id]);
    }
    Ok(())
}

/// Whether some path leaves some bit of `net` unassigned.
fn keeps_old_value(graph: &Graph, value: Expr, net: NetId) -> bool {
    let mut seen: rustc_hash::FxHashSet<Expr> = Default::default();
    let mut pending: Vec<Expr> = vec![value];
    while let Some(expr) = pending.pop() {
        match &graph[expr] {
            _ if !seen.insert(expr) => {}
            Node::Net(other) if *other == net => return true,
            Node::Mux([_, then, otherwise]) => pending.extend([then, otherwise]),
            node @ (Node::Slice(..) | Node::Concat(_)) => pending.extend(node.operands()),
            _ => {}
        }
    }
    false
}

/// For each net that a branch assigns, a value of it.
type Changes = BTreeMap<NetId, Expr>;

struct Run<'a> {
    graph: &'a mut Graph,
    /// What each net holds so far. Until it is assigned, that is its own final value.
    values: Vec<Expr>,
    writes_left: Vec<usize>,
    finished: &'a mut Vec<NetId>,
    /// Whether reading a net gives the last value written, rather than the final one.
    reads_latest: Vec<bool>,
}

impl Run<'_> {
    fn count_writes(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Assign { net, .. } => self.writes_left[*net] += 1,
                Step::Choose { arms, otherwise } => {
                    arms.iter().for_each(|(_, steps)| self.count_writes(steps));
                    self.count_writes(otherwise);
                }
            }
        }
    }

    /// A net that will not be written again keeps its name; any other is replaced by its value.
    fn read(&mut self, expr: Expr) -> Expr {
        self.graph.substitute(expr, &|graph, net| {
            let value: Expr = self.values[net];
            let is_provisional: bool = self.writes_left[net] > 0;
            (self.reads_latest[net] && (is_provisional || graph.as_constant(value).is_some()))
                .then_some(value)
        })
    }

    fn write(&mut self, net: NetId, value: Expr, before: &mut Changes) {
        before.entry(net).or_insert(self.values[net]);
        self.values[net] = value;
    }

    /// Notes in `before` what each net held before these steps.
    fn execute(&mut self, steps: &[Step], before: &mut Changes) {
        for step in steps {
            match step {
                Step::Assign { net, offset, value } => {
                    let part: Expr = self.read(*value);
                    let value: Expr = self.graph.splice(self.values[*net], *offset, part);
                    self.writes_left[*net] -= 1;
                    self.finished
                        .extend((self.writes_left[*net] == 0).then_some(net));
                    self.write(*net, value, before);
                }
                Step::Choose { arms, otherwise } => self.choose(arms, otherwise, before),
            }
        }
    }

    /// What `steps` would leave in the nets that they assign.
    fn branch(&mut self, steps: &[Step]) -> Changes {
        let mut changes: Changes = Changes::new();
        self.execute(steps, &mut changes);
        for (&net, value) in &mut changes {
            std::mem::swap(value, &mut self.values[net]);
        }
        changes
    }

    fn choose(&mut self, arms: &[(Expr, Vec<Step>)], otherwise: &[Step], before: &mut Changes) {
        let tests: Vec<Expr> = arms.iter().map(|(test, _)| self.read(*test)).collect();
        let outcomes: Vec<Changes> = arms.iter().map(|(_, steps)| self.branch(steps)).collect();
        let mut fallbacks: Changes = self.branch(otherwise);
        for &net in outcomes.iter().flat_map(Changes::keys) {
            fallbacks.entry(net).or_insert(self.values[net]);
        }
        for (net, fallback) in fallbacks {
            let mut merged: Expr = fallback;
            for (&test, outcome) in tests.iter().zip(&outcomes).rev() {
                let value: Expr = outcome.get(&net).copied().unwrap_or(self.values[net]);
                if value != fallback {
                    merged = self.graph.mux(test, value, merged);
                }
            }
            self.write(net, merged, before);
        }
    }
}
