//! Which nets and expressions a module's outputs and sub-blocks depend on.

use crate::Direction;
use crate::graph::{Expr, Node};
use crate::module::{Module, NetId, Role};

/// An expression used twice gets a wire of its own once it has more nodes than this.
const REPEATABLE_NODES: usize = 9;

pub struct Usage {
    /// For each net, whether it matters.
    pub is_live: Vec<bool>,
    /// For each net, whether an expression reads it.
    pub is_read: Vec<bool>,
    /// For each expression, whether it is printed once, as a wire, and then used by name.
    pub needs_wire: Vec<bool>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let (nets, graph) = (&module.nets, &module.graph);
        let mut usage: Usage = Usage {
            is_live: vec![false; nets.len()],
            is_read: vec![false; nets.len()],
            needs_wire: vec![false; graph.len()],
        };
        let mut feeds: Vec<Vec<NetId>> = vec![Vec::new(); nets.len()];
        for register in &module.registers {
            feeds[register.q] = vec![register.d, register.clock];
        }
        let is_root =
            |role: Role| matches!(role, Role::Port(Direction::Output) | Role::ChildPort(_));
        let mut pending_nets: Vec<NetId> = (0..nets.len())
            .filter(|&net| is_root(nets[net].role))
            .collect();
        let mut uses: Vec<usize> = vec![0; graph.len()];
        let mut live: Vec<Expr> = Vec::new();
        while let Some(net) = pending_nets.pop() {
            if nets[net].kind.width == 0 || std::mem::replace(&mut usage.is_live[net], true) {
                continue;
            }
            pending_nets.extend(&feeds[net]);
            let mut pending: Vec<Expr> = nets[net].driver.into_iter().collect();
            while let Some(expr) = pending.pop() {
                uses[expr.index()] += 1;
                if uses[expr.index()] == 1 {
                    live.push(expr);
                    pending.extend(graph[expr].operands());
                    if let Node::Net(read) = graph[expr] {
                        usage.is_read[read] = true;
                        pending_nets.push(read);
                    }
                }
            }
        }

        live.sort_unstable();
        let mut sizes: Vec<usize> = vec![0; graph.len()];
        for expr in live {
            if let Node::Slice(base, _) | Node::Pick([base, _]) = graph[expr] {
                usage.needs_wire[base.index()] =
                    !matches!(graph[base], Node::Net(_) | Node::Const(_, Some(_)));
            }
            let size: usize = 1 + graph[expr]
                .operands()
                .map(|operand| sizes[operand.index()])
                .sum::<usize>();
            let is_shared: bool = uses[expr.index()] > 1 && size > REPEATABLE_NODES;
            usage.needs_wire[expr.index()] = is_shared;
            sizes[expr.index()] = if is_shared || matches!(graph[expr], Node::Slice(..)) {
                1
            } else {
                size
            };
        }
        usage
    }
}
