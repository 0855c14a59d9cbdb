//! Unrolls loops, follows conditions that are constant, and expands links into assignments.

use rust_hdl::core::ast::{
    VerilogBlockOrConditional as Else, VerilogConditional, VerilogExpression as Source,
    VerilogLink, VerilogMatch, VerilogStatement as Statement,
};

use super::index;
use super::scope::{Scope, Value};
use crate::Fault;
use crate::blueprint::{Type, rust_name};
use crate::graph::{Expr, Op};
use crate::module::NetId;

/// A statement whose names are resolved. A net in an expression means its value at that point.
#[derive(Debug)]
pub enum Step {
    /// Sets the bits of a net from `offset`.
    Assign {
        net: NetId,
        offset: usize,
        value: Expr,
    },
    /// At most one of the conditions holds.
    Choose {
        arms: Vec<(Expr, Vec<Step>)>,
        otherwise: Vec<Step>,
    },
}

/// The first signal that `statements` assign, by which an error in a condition is located.
fn first_target(statements: &[Statement]) -> Option<&str> {
    statements.iter().find_map(|statement| match statement {
        Statement::Assignment(Source::Signal(text), _) => Some(text.as_str()),
        Statement::If(conditional) => first_target(&conditional.then),
        Statement::Match(choice) => choice
            .cases
            .iter()
            .find_map(|case| first_target(&case.block)),
        Statement::Loop(repeat) => first_target(&repeat.block),
        _ => None,
    })
}

fn blame(target: Option<&str>) -> impl Fn(String) -> Fault {
    move |reason| {
        Fault::inexact(
            &rust_name(target.unwrap_or("a condition").trim_end_matches("$next")),
            reason,
        )
    }
}

impl Scope {
    pub fn unroll(&mut self, statements: &[Statement]) -> Result<Vec<Step>, Fault> {
        let mut steps: Vec<Step> = Vec::new();
        for statement in statements {
            let in_statement = blame(first_target(std::slice::from_ref(statement)));
            match statement {
                Statement::Assignment(Source::Signal(target), value) => {
                    steps.push(self.assignment(target, value).map_err(in_statement)?);
                }
                Statement::SliceAssignment {
                    base: Source::Signal(target),
                    width,
                    offset,
                    replacement,
                } => {
                    steps.push(
                        self.field_assignment(target, *width, offset, replacement)
                            .map_err(blame(Some(target)))?,
                    );
                }
                Statement::Assignment(..) | Statement::SliceAssignment { .. } => {
                    return Err(in_statement(
                        "only a signal or a field of one can be assigned".to_owned(),
                    ));
                }
                Statement::If(conditional) => {
                    let test: Expr = self.sized(&conditional.test).map_err(in_statement)?;
                    steps.extend(self.conditional(test, conditional)?);
                }
                Statement::Match(choice) => steps.extend(self.choice(choice, &in_statement)?),
                Statement::Loop(repeat) => {
                    for value in repeat.from.as_usize()..repeat.to.as_usize() {
                        self.indices.push((repeat.index.clone(), value as u128));
                        steps.extend(self.unroll(&repeat.block)?);
                        self.indices.pop();
                    }
                }
                Statement::Link(links) => {
                    for link in links {
                        steps.push(self.link(link)?);
                    }
                }
                Statement::Macro(block) => steps.extend(self.unroll(block)?),
                Statement::Comment(_) => {}
            }
        }
        Ok(steps)
    }

    fn assignment(&mut self, target: &str, source: &Source) -> Result<Step, String> {
        let net: NetId = self.target(target)?;
        let Type { width, widens, .. } = self.module.nets[net].kind;
        Ok(Step::Assign {
            net,
            offset: 0,
            value: self.fitted(source, width, widens)?,
        })
    }

    fn field_assignment(
        &mut self,
        target: &str,
        width: usize,
        offset: &Source,
        source: &Source,
    ) -> Result<Step, String> {
        let net: NetId = self.target(target)?;
        let Value::Int(offset) = self.value(offset)? else {
            return Err("a field's offset must be constant".to_owned());
        };
        Ok(Step::Assign {
            net,
            offset: offset as usize,
            value: self.fitted(source, width, false)?,
        })
    }

    /// `source` at the width of its target. Losing bits silently is refused.
    fn fitted(&mut self, source: &Source, width: usize, widens: bool) -> Result<Expr, String> {
        let value: Value = self.value(source)?;
        let expr: Expr = self.number(value)?;
        let given: usize = self.module.graph.width(expr);
        let may_be_narrower: bool = widens || matches!(value, Value::Int(_));
        if given == width || (given < width && may_be_narrower) || (width == 0 && widens) {
            return Ok(self.module.graph.resize(expr, width));
        }
        Err(format!("it has {width} bits and is given {given}"))
    }

    fn link(&mut self, link: &VerilogLink) -> Result<Step, Fault> {
        let (VerilogLink::Forward(ends)
        | VerilogLink::Backward(ends)
        | VerilogLink::Bidirectional(ends)) = link;
        let [this, that] = [&ends.owner_name, &ends.other_name]
            .map(|end| end.clone() + &ends.my_name.replace('.', "$"));
        let (target, source) = if matches!(link, VerilogLink::Forward(_)) {
            (that, this)
        } else {
            (this, that)
        };
        self.assignment(&target, &Source::Signal(source))
            .map_err(blame(Some(&target)))
    }

    fn conditional(
        &mut self,
        test: Expr,
        conditional: &VerilogConditional,
    ) -> Result<Vec<Step>, Fault> {
        let otherwise: &[Statement] = match &conditional.otherwise {
            Else::Block(block) => block,
            Else::Conditional(next) => std::slice::from_ref(next),
            Else::None => &[],
        };
        self.choose(vec![(test, &conditional.then)], otherwise)
    }

    fn choice(
        &mut self,
        choice: &VerilogMatch,
        blame: &impl Fn(String) -> Fault,
    ) -> Result<Vec<Step>, Fault> {
        let subject: Expr = self.position(&choice.test).map_err(blame)?;
        let mut arms: Vec<(Expr, &[Statement])> = Vec::new();
        // Rust has checked that the match is exhaustive, so the last arm takes what is left.
        for (position, case) in choice.cases.iter().enumerate() {
            if case.condition == "default" || position + 1 == choice.cases.len() {
                return self.choose(arms, &case.block);
            }
            let pattern: Expr = self.pattern(&case.condition).map_err(blame)?;
            let test: Expr = self.module.graph.binary(Op::Eq, subject, pattern);
            if arms.iter().all(|&(earlier, _)| earlier != test) {
                arms.push((test, &case.block));
            }
        }
        Ok(Vec::new())
    }

    fn pattern(&mut self, text: &str) -> Result<Expr, String> {
        let value: Value = match index::integer(text).or(text.parse::<bool>().ok().map(u128::from))
        {
            Some(integer) => Value::Int(integer),
            None if text.contains('$') => self.read(text)?,
            None => {
                return Err(format!(
                    "the pattern `{text}` is neither a literal nor `Enum::Variant`"
                ));
            }
        };
        self.number(value)
    }

    /// An arm that can never be taken is not looked at, so it may name what the block lacks.
    fn choose(
        &mut self,
        arms: Vec<(Expr, &[Statement])>,
        otherwise: &[Statement],
    ) -> Result<Vec<Step>, Fault> {
        let mut open: Vec<(Expr, Vec<Step>)> = Vec::new();
        for (test, block) in arms {
            match self.module.graph.as_constant(test) {
                Some(holds) if holds.any() => return self.unroll(block),
                Some(_) => {}
                None => open.push((test, self.unroll(block)?)),
            }
        }
        let otherwise: Vec<Step> = self.unroll(otherwise)?;
        Ok(if open.is_empty() {
            otherwise
        } else {
            vec![Step::Choose {
                arms: open,
                otherwise,
            }]
        })
    }
}
