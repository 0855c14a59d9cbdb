//! Expressions that compute, with constants folded as they are built.

use super::{Expr, Graph, Node, Op};
use crate::dialect::{MAX_WIDTH, Word};

/// A parity over this many bits or fewer reads better as named bits than as a mask.
const SPELT_OUT_TAPS: usize = 6;

impl Op {
    pub fn apply(self, left: Word, right: Word) -> Word {
        match self {
            Op::Add => left + right,
            Op::Sub => left - right,
            Op::Mul => left.wrapping_mul(right),
            Op::And => left & right,
            Op::Or => left | right,
            Op::Xor => left ^ right,
            Op::Shl => left << right,
            Op::Shr => left >> right,
            Op::Eq => (left == right).into(),
            Op::Ne => (left != right).into(),
            Op::Lt => (left < right).into(),
            Op::Le => (left <= right).into(),
            Op::Gt => (left > right).into(),
            Op::Ge => (left >= right).into(),
        }
    }
}

impl Graph {
    pub fn not(&mut self, expr: Expr) -> Expr {
        match self[expr] {
            Node::Const(literal, _) => self.constant(!Word::from_identity(literal)),
            Node::Not(inner) => inner,
            Node::Binary(Op::Eq, [left, right]) => self.binary(Op::Ne, left, right),
            Node::Binary(Op::Ne, [left, right]) => self.binary(Op::Eq, left, right),
            _ => self.intern(Node::Not(expr), self.width(expr)),
        }
    }

    pub fn reduce(&mut self, op: Op, expr: Expr) -> Expr {
        if let Some(value) = self.as_constant(expr) {
            let bit: bool = match op {
                Op::And => value.all(),
                Op::Or => value.any(),
                _ => value.xor(),
            };
            return self.constant(bit.into());
        }
        if self.width(expr) == 1 {
            return expr;
        }
        if let (Op::Or | Op::Xor, &Node::Binary(Op::And, [value, mask])) = (op, &self[expr])
            && let Some(mask) = self
                .as_constant(mask)
                .filter(|mask| mask.count_ones() <= SPELT_OUT_TAPS)
        {
            let zero: Expr = self.zeros(1);
            return (0..mask.width())
                .filter(|&bit| mask.get_bit(bit))
                .fold(zero, |so_far, bit| {
                    let tap: Expr = self.slice(value, bit, 1);
                    self.binary(op, so_far, tap)
                });
        }
        self.intern(Node::Reduce(op, expr), 1)
    }

    /// Except in a shift, the narrower operand is extended with zeros.
    pub fn binary(&mut self, op: Op, left: Expr, right: Expr) -> Expr {
        if matches!(op, Op::Shl | Op::Shr) {
            return self.shift(op, left, right);
        }
        let width: usize = self.width(left).max(self.width(right));
        let known: Option<Expr> = op
            .compares()
            .then(|| self.settled_comparison(op, left, right))
            .flatten();
        let [left, right] = [left, right].map(|operand| self.resize(operand, width));
        known
            .or_else(|| self.simplified(op, left, right))
            .unwrap_or_else(|| {
                self.intern(
                    Node::Binary(op, [left, right]),
                    if op.compares() { 1 } else { width },
                )
            })
    }

    fn shift(&mut self, op: Op, expr: Expr, places: Expr) -> Expr {
        let width: usize = self.width(expr);
        let Some(places) = self.as_constant(places) else {
            return self.intern(Node::Binary(op, [expr, places]), width);
        };
        let places: usize = if places < MAX_WIDTH {
            width.min(places.to_u128() as usize)
        } else {
            width
        };
        if op == Op::Shr {
            return self.slice(expr, places, width);
        }
        let parts: [Expr; 2] = [self.zeros(places), self.resize(expr, width - places)];
        self.concat(parts)
    }

    /// The result of a comparison that its operands' ranges decide, which lint would report.
    fn settled_comparison(&mut self, op: Op, left: Expr, right: Expr) -> Option<Expr> {
        let [(left_low, left_high), (right_low, right_high)] = [left, right].map(|operand| {
            let width: usize = self.width(operand);
            self.as_constant(operand)
                .map_or((Word::new(width, 0), Word::ones(width)), |value| {
                    (value, value)
                })
        });
        let apart: bool = left_high < right_low || right_high < left_low;
        let extreme: Word = op.apply(left_low, right_high);
        let settled: bool = match op {
            Op::Eq | Op::Ne => apart,
            _ => extreme == op.apply(left_high, right_low),
        };
        settled.then(|| self.constant(extreme))
    }

    fn simplified(&mut self, op: Op, left: Expr, right: Expr) -> Option<Expr> {
        let commutes: bool = matches!(op, Op::Add | Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne);
        let (other, fixed, value) = match (self.as_constant(left), self.as_constant(right)) {
            (Some(left), Some(right)) => return Some(self.constant(op.apply(left, right))),
            (_, Some(value)) => (left, right, value),
            (Some(value), _) if commutes => (right, left, value),
            _ if left == right && matches!(op, Op::And | Op::Or) => return Some(left),
            _ => {
                return (op == Op::Or)
                    .then(|| self.interleave(left, right))
                    .flatten();
            }
        };
        let is_plain_bit: bool = value.width() == 1 && matches!(self[fixed], Node::Const(_, None));
        match op {
            Op::Add | Op::Sub | Op::Or | Op::Xor if !value.any() => Some(other),
            Op::And if !value.any() => Some(fixed),
            Op::And if value.all() => Some(other),
            Op::Or if value.all() => Some(fixed),
            Op::Or => self.interleave(left, right),
            Op::Xor if value.all() => Some(self.not(other)),
            Op::Eq | Op::Ne if is_plain_bit => Some(if value.any() == (op == Op::Eq) {
                other
            } else {
                self.not(other)
            }),
            _ => None,
        }
    }

    pub fn mux(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        if let Some(value) = self.as_constant(condition) {
            return if value.any() { then } else { otherwise };
        }
        match (&self[then], &self[otherwise]) {
            _ if then == otherwise => then,
            (Node::Const((high, 1), None), Node::Const((low, 1), None)) if high != low => {
                if high > low {
                    condition
                } else {
                    self.not(condition)
                }
            }
            (&Node::Mux([inner, value, _]), _) if inner == condition => {
                self.mux(condition, value, otherwise)
            }
            (_, &Node::Mux([inner, _, value])) if inner == condition => {
                self.mux(condition, then, value)
            }
            (&Node::Mux([inner, value, fallback]), _) if fallback == otherwise => {
                let both: Expr = self.binary(Op::And, condition, inner);
                self.mux(both, value, otherwise)
            }
            _ => self.intern(Node::Mux([condition, then, otherwise]), self.width(then)),
        }
    }
}
