//! Expressions that only move bits: slices, concatenations and extensions.

use super::{Expr, Graph, Node, Op};
use crate::dialect::Word;

impl Graph {
    /// `width` bits from `offset`. Bits past the end are zeros.
    pub fn slice(&mut self, expr: Expr, offset: usize, width: usize) -> Expr {
        let available: usize = self.width(expr).saturating_sub(offset);
        if width == 0 || available == 0 {
            return self.zeros(width);
        }
        if width > available {
            let parts: [Expr; 2] = [
                self.slice(expr, offset, available),
                self.zeros(width - available),
            ];
            return self.concat(parts);
        }
        if width == self.width(expr) {
            return expr;
        }
        if let Some(&known) = self.slices.get(&(expr, offset, width)) {
            return known;
        }
        let slice: Expr = self.slice_within(expr, offset, width);
        self.slices.insert((expr, offset, width), slice);
        slice
    }

    /// Verilog can slice only a name, so the slice moves inwards wherever that is exact.
    fn slice_within(&mut self, expr: Expr, offset: usize, width: usize) -> Expr {
        match self[expr].clone() {
            Node::Const(literal, _) => {
                self.constant(Word::new(width, Word::from_identity(literal) >> offset))
            }
            Node::Slice(inner, start) => self.slice(inner, start + offset, width),
            Node::Concat(parts) => {
                let mut start: usize = 0;
                let mut kept: Vec<Expr> = Vec::new();
                for part in parts {
                    let end: usize = start + self.width(part);
                    let (low, high) = (start.max(offset), end.min(offset + width));
                    if low < high {
                        kept.push(self.slice(part, low - start, high - low));
                    }
                    start = end;
                }
                self.concat(kept)
            }
            Node::Not(inner) => {
                let inner: Expr = self.slice(inner, offset, width);
                self.not(inner)
            }
            Node::Binary(op, pair)
                if matches!(
                    (op, offset),
                    (Op::And | Op::Or | Op::Xor, _) | (Op::Add | Op::Sub | Op::Mul, 0)
                ) =>
            {
                let [left, right] = pair.map(|operand| self.slice(operand, offset, width));
                self.binary(op, left, right)
            }
            Node::Mux([condition, then, otherwise]) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.slice(arm, offset, width));
                self.mux(condition, then, otherwise)
            }
            _ => self.intern(Node::Slice(expr, offset), width),
        }
    }

    /// Cuts `expr` down, or extends it with zeros.
    pub fn resize(&mut self, expr: Expr, width: usize) -> Expr {
        self.slice(expr, 0, width)
    }

    /// The lowest bits come first.
    pub fn concat(&mut self, parts: impl IntoIterator<Item = Expr>) -> Expr {
        let flat: Vec<Expr> = parts
            .into_iter()
            .flat_map(|part| self.parts(part))
            .collect();
        let mut joined: Vec<Expr> = Vec::with_capacity(flat.len());
        for part in flat {
            match joined.last().and_then(|&low| self.join(low, part)) {
                Some(both) => *joined.last_mut().expect("just read") = both,
                None => joined.push(part),
            }
        }
        match joined[..] {
            [only] => only,
            _ => {
                let width: usize = joined.iter().map(|&part| self.width(part)).sum();
                self.intern(Node::Concat(joined), width)
            }
        }
    }

    fn parts(&self, expr: Expr) -> Vec<Expr> {
        match &self[expr] {
            Node::Concat(parts) => parts.clone(),
            _ if self.width(expr) == 0 => Vec::new(),
            _ => vec![expr],
        }
    }

    /// Two neighbouring parts as one, if they are plain numbers or adjacent bits of one thing.
    fn join(&mut self, low: Expr, high: Expr) -> Option<Expr> {
        let (split, width) = (self.width(low), self.width(low) + self.width(high));
        match (&self[low], &self[high]) {
            (&Node::Const(low, None), &Node::Const(high, None)) => {
                let high: Word = Word::new(width, Word::from_identity(high)) << split;
                Some(self.constant(high | Word::from_identity(low)))
            }
            (&Node::Slice(base, start), &Node::Slice(other, next))
                if base == other && start + split == next =>
            {
                Some(self.slice(base, start, width))
            }
            _ => None,
        }
    }

    /// `left | right` as a concatenation, if no bit can be set on both sides.
    pub(super) fn interleave(&mut self, left: Expr, right: Expr) -> Option<Expr> {
        if !matches!(
            (&self[left], &self[right]),
            (Node::Concat(_), _) | (_, Node::Concat(_))
        ) {
            return None;
        }
        let mut ends: Vec<usize> = Vec::new();
        for side in [left, right] {
            ends.extend(self.parts(side).iter().scan(0, |end, &part| {
                *end += self.width(part);
                Some(*end)
            }));
        }
        ends.sort_unstable();
        let mut start: usize = 0;
        let mut merged: Vec<Expr> = Vec::new();
        for end in ends {
            let pair: [Expr; 2] = [left, right].map(|side| self.slice(side, start, end - start));
            let zero: usize = pair
                .iter()
                .position(|&side| self.as_constant(side).is_some_and(|value| !value.any()))?;
            merged.push(pair[1 - zero]);
            start = end;
        }
        Some(self.concat(merged))
    }

    /// `expr` with `value` in place of its bits from `offset`. What does not fit is left out.
    pub fn splice(&mut self, expr: Expr, offset: usize, value: Expr) -> Expr {
        let width: usize = self.width(expr);
        let end: usize = offset.saturating_add(self.width(value)).min(width);
        let start: usize = offset.min(end);
        let parts: [Expr; 3] = [
            self.slice(expr, 0, start),
            self.slice(value, 0, end - start),
            self.slice(expr, end, width - end),
        ];
        self.concat(parts)
    }

    /// The bit at `index`, or zero past the end.
    pub fn pick(&mut self, expr: Expr, index: Expr) -> Expr {
        let index_width: usize = self.width(expr).next_power_of_two().ilog2() as usize;
        if self.as_constant(index).is_some() || self.width(index) > index_width {
            let shifted: Expr = self.binary(Op::Shr, expr, index);
            return self.resize(shifted, 1);
        }
        let reach: usize = 1 << self.width(index);
        let padded: Expr = self.resize(expr, reach);
        self.intern(Node::Pick([padded, index]), 1)
    }
}
