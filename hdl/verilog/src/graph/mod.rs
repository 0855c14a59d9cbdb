//! Expressions of exact width, each stored once.
//!
//! The operands of an operator all have one width, and so has its result unless it is a
//! comparison. Verilog therefore never widens anything on its own.

mod operators;
mod wiring;

use rustc_hash::FxHashMap;

use crate::blueprint::Literal;
use crate::dialect::Word;
use crate::module::NetId;

/// A handle to an expression. Equal expressions have equal handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(u32);

impl Expr {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// The number of places may have any width.
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Op {
    pub fn compares(self) -> bool {
        matches!(self, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A value, and the name of the `localparam` that holds it.
    Const(Literal, Option<String>),
    Net(NetId),
    /// Bits of an expression, from this offset.
    Slice(Expr, usize),
    /// The lowest bits come first.
    Concat(Vec<Expr>),
    /// One bit, at an index that cannot be out of range.
    Pick([Expr; 2]),
    Not(Expr),
    /// `And`, `Or` or `Xor` over all bits.
    Reduce(Op, Expr),
    Binary(Op, [Expr; 2]),
    /// The condition, the value if it holds, and the value if not.
    Mux([Expr; 3]),
}

impl Node {
    pub fn operands(&self) -> impl Iterator<Item = Expr> + '_ {
        let operands: &[Expr] = match self {
            Node::Const(..) | Node::Net(_) => &[],
            Node::Slice(only, _) | Node::Not(only) | Node::Reduce(_, only) => {
                std::slice::from_ref(only)
            }
            Node::Concat(parts) => parts,
            Node::Pick(pair) | Node::Binary(_, pair) => pair,
            Node::Mux(three) => three,
        };
        operands.iter().copied()
    }
}

/// An expression's operands always come before it.
#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<(Node, usize)>,
    handles: FxHashMap<(Node, usize), Expr>,
    slices: FxHashMap<(Expr, usize, usize), Expr>,
}

impl std::ops::Index<Expr> for Graph {
    type Output = Node;
    fn index(&self, expr: Expr) -> &Node {
        &self.nodes[expr.index()].0
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn width(&self, expr: Expr) -> usize {
        self.nodes[expr.index()].1
    }

    pub fn as_constant(&self, expr: Expr) -> Option<Word> {
        match self[expr] {
            Node::Const(literal, _) => Some(Word::from_identity(literal)),
            _ => None,
        }
    }

    fn intern(&mut self, node: Node, width: usize) -> Expr {
        let node: Node = if width == 0 {
            Node::Const(Literal::default(), None)
        } else {
            node
        };
        *self.handles.entry((node, width)).or_insert_with_key(|key| {
            self.nodes.push(key.clone());
            Expr(self.nodes.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, value: Word) -> Expr {
        self.intern(Node::Const(value.identity(), None), value.width())
    }

    pub fn named_constant(&mut self, value: Word, name: String) -> Expr {
        self.intern(Node::Const(value.identity(), Some(name)), value.width())
    }

    pub fn zeros(&mut self, width: usize) -> Expr {
        self.constant(Word::new(width, 0))
    }

    pub fn net(&mut self, net: NetId, width: usize) -> Expr {
        self.intern(Node::Net(net), width)
    }

    /// All that `roots` are built from, themselves included, operands first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let mut seen: rustc_hash::FxHashSet<Expr> = Default::default();
        let mut pending: Vec<Expr> = roots.into_iter().collect();
        while let Some(expr) = pending.pop() {
            if seen.insert(expr) {
                pending.extend(self[expr].operands());
            }
        }
        let mut found: Vec<Expr> = seen.into_iter().collect();
        found.sort_unstable();
        found
    }

    /// `expr` with each net that `replacement` knows replaced, and simplified again.
    pub fn substitute(
        &mut self,
        expr: Expr,
        replacement: &impl Fn(&Graph, NetId) -> Option<Expr>,
    ) -> Expr {
        let node: Node = self[expr].clone();
        if let Node::Net(net) = node {
            return replacement(self, net).unwrap_or(expr);
        }
        let new: Vec<Expr> = node
            .operands()
            .map(|operand| self.substitute(operand, replacement))
            .collect();
        if node.operands().eq(new.iter().copied()) {
            return expr;
        }
        match node {
            Node::Const(..) | Node::Net(_) => expr,
            Node::Slice(_, offset) => self.slice(new[0], offset, self.width(expr)),
            Node::Concat(_) => self.concat(new),
            Node::Pick(_) => self.pick(new[0], new[1]),
            Node::Not(_) => self.not(new[0]),
            Node::Reduce(op, _) => self.reduce(op, new[0]),
            Node::Binary(op, _) => self.binary(op, new[0], new[1]),
            Node::Mux(_) => self.mux(new[0], new[1], new[2]),
        }
    }
}
