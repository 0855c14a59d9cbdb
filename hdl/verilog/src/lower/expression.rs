//! Gives each expression of the source the width and value that Rust gives it.

use rust_hdl::core::ast::{VerilogExpression as Source, VerilogLiteral, VerilogOp, VerilogOpUnary};

use super::scope::{Scope, Value};
use crate::dialect::{MAX_WIDTH, Word};
use crate::graph::{Expr, Graph, Op};

fn operator(op: &VerilogOp) -> Op {
    match op {
        VerilogOp::Add => Op::Add,
        VerilogOp::Sub => Op::Sub,
        VerilogOp::Mul => Op::Mul,
        VerilogOp::LogicalAnd | VerilogOp::BitAnd => Op::And,
        VerilogOp::LogicalOr | VerilogOp::BitOr => Op::Or,
        VerilogOp::BitXor => Op::Xor,
        VerilogOp::Shl => Op::Shl,
        VerilogOp::Shr => Op::Shr,
        VerilogOp::Eq => Op::Eq,
        VerilogOp::Ne => Op::Ne,
        VerilogOp::Lt => Op::Lt,
        VerilogOp::Le => Op::Le,
        VerilogOp::Gt => Op::Gt,
        VerilogOp::Ge => Op::Ge,
    }
}

/// An integer in as few bits as hold it.
fn narrowest(value: u128) -> Word {
    Word::new((u128::BITS - value.leading_zeros()) as usize, value)
}

impl Scope {
    fn graph(&mut self) -> &mut Graph {
        &mut self.module.graph
    }

    pub fn value(&mut self, source: &Source) -> Result<Value, String> {
        let expr: Expr = match source {
            Source::Signal(text) => return self.read(text),
            Source::Literal(literal) => return self.literal(literal),
            Source::Paren(inner) => return self.value(inner),
            Source::Binary(left, op, right) => return self.binary(left, op, right),
            Source::Cast(inner, width) if *width <= MAX_WIDTH => {
                let inner: Value = self.value(inner)?;
                let inner: Expr = self.number(inner)?;
                self.graph().resize(inner, *width)
            }
            Source::Slice(base, width, offset) if *width <= MAX_WIDTH => {
                let (base, offset) = (self.sized(base)?, self.position(offset)?);
                let shifted: Expr = self.graph().binary(Op::Shr, base, offset);
                self.graph().resize(shifted, *width)
            }
            Source::Cast(..) | Source::Slice(..) => {
                return Err(format!("a value has at most {MAX_WIDTH} bits"));
            }
            Source::Signed(_) | Source::Unsigned(_) | Source::Unary(VerilogOpUnary::Neg, _) => {
                return Err("signed arithmetic is not supported".to_owned());
            }
            Source::Unary(op, inner) => {
                let inner: Expr = self.sized(inner)?;
                match op {
                    VerilogOpUnary::All => self.graph().reduce(Op::And, inner),
                    VerilogOpUnary::Any => self.graph().reduce(Op::Or, inner),
                    VerilogOpUnary::Xor => self.graph().reduce(Op::Xor, inner),
                    _ => self.graph().not(inner),
                }
            }
            Source::Index(base, index) => {
                let (base, index) = (self.sized(base)?, self.position(index)?);
                self.graph().pick(base, index)
            }
            Source::IndexReplace(base, index, bit) => {
                let (base, index, bit) =
                    (self.sized(base)?, self.position(index)?, self.sized(bit)?);
                self.replace_bit(base, index, bit)
            }
        };
        Ok(Value::Sized(expr))
    }

    fn literal(&mut self, literal: &VerilogLiteral) -> Result<Value, String> {
        let word: Word = Word::from_literal(literal)
            .ok_or("a literal of 2^31 or more needs a type suffix, as in `0xffff_ffff_u64`")?;
        Ok(if word.width() == 1 {
            Value::Sized(self.graph().constant(word))
        } else {
            Value::Int(word.to_u128())
        })
    }

    pub fn sized(&mut self, source: &Source) -> Result<Expr, String> {
        match self.value(source)? {
            Value::Sized(expr) => Ok(expr),
            _ => Err("an integer stands where a value with a width is needed".to_owned()),
        }
    }

    /// A value that is used only for its magnitude.
    pub fn number(&mut self, value: Value) -> Result<Expr, String> {
        match value {
            Value::Sized(expr) => Ok(expr),
            Value::Int(value) => Ok(self.graph().constant(narrowest(value))),
            Value::Field { .. } => Err("a `Field` can only follow `<<` or `>>`".to_owned()),
        }
    }

    /// A bit position or a `match` subject. The macro erases `.index()`, so `a.index() + 1`, which
    /// does not wrap, looks like a sum of signals, which does.
    pub fn position(&mut self, source: &Source) -> Result<Expr, String> {
        let value: Value = self.value(source)?;
        match (source, value) {
            (Source::Binary(_, VerilogOp::Add | VerilogOp::Sub | VerilogOp::Mul | VerilogOp::Shl, _), Value::Sized(_)) => {
                Err("arithmetic on a signal in an index has no known width: assign it to a local signal".to_owned())
            }
            _ => self.number(value),
        }
    }

    fn replace_bit(&mut self, base: Expr, index: Expr, bit: Expr) -> Expr {
        let graph: &mut Graph = self.graph();
        let width: usize = graph.width(base);
        if let Some(index) = graph.as_constant(index) {
            return if index < width {
                graph.splice(base, index.to_u128() as usize, bit)
            } else {
                base
            };
        }
        let one: Expr = graph.constant(Word::new(width, 1));
        let place: Expr = graph.binary(Op::Shl, one, index);
        let others: Expr = graph.not(place);
        let (set, cleared) = (
            graph.binary(Op::Or, base, place),
            graph.binary(Op::And, base, others),
        );
        graph.mux(bit, set, cleared)
    }

    fn binary(
        &mut self,
        left: &Source,
        source_op: &VerilogOp,
        right: &Source,
    ) -> Result<Value, String> {
        let (op, left) = (operator(source_op), self.value(left)?);
        // As in Rust, a settled left side guards a right side that would be out of range.
        if let (VerilogOp::LogicalAnd | VerilogOp::LogicalOr, Value::Sized(guard)) =
            (source_op, left)
            && self
                .graph()
                .as_constant(guard)
                .is_some_and(|guard| guard.any() == (op == Op::Or))
        {
            return Ok(left);
        }
        let right: Value = self.value(right)?;
        let (left, right) = match (left, op, right) {
            (Value::Int(left), _, Value::Int(right)) if !op.compares() => {
                let result: Word =
                    op.apply(Word::new(MAX_WIDTH, left), Word::new(MAX_WIDTH, right));
                let fits: bool = result <= u64::MAX;
                return fits
                    .then(|| Value::Int(result.to_u128()))
                    .ok_or("integer arithmetic overflows".to_owned());
            }
            (Value::Sized(word), Op::Shr, Value::Field { offset, width }) => {
                return Ok(Value::Sized(self.graph().slice(word, offset, width)));
            }
            (Value::Sized(value), Op::Shl, Value::Field { offset, width }) => {
                let parts: [Expr; 2] = [
                    self.graph().zeros(offset),
                    self.graph().resize(value, width),
                ];
                return Ok(Value::Sized(self.graph().concat(parts)));
            }
            (Value::Int(_), Op::Shl | Op::Shr, _) => {
                return Err(
                    "shifting an integer by a signal gives no known width: shift a constant"
                        .to_owned(),
                );
            }
            (Value::Sized(left), Op::Mul, Value::Sized(right)) => {
                let width: usize = self.graph().width(left) + self.graph().width(right);
                (self.graph().resize(left, width), right)
            }
            (_, Op::Mul, _) => return Err("a signal can only be multiplied by a signal".to_owned()),
            (
                Value::Sized(left),
                Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor,
                Value::Int(right),
            ) => (left, self.like(left, right)),
            (Value::Int(left), _, Value::Sized(right)) if !op.compares() => {
                (self.like(right, left), right)
            }
            _ => (self.number(left)?, self.number(right)?),
        };
        Ok(Value::Sized(self.graph().binary(op, left, right)))
    }

    /// An integer at the width of the other operand.
    fn like(&mut self, other: Expr, value: u128) -> Expr {
        let width: usize = self.graph().width(other);
        self.graph().constant(Word::new(width, value))
    }
}
