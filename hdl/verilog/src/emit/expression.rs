//! Prints expressions. Different operators are always parted by brackets.

use super::layout::{self, EXPRESSION_COLUMNS};
use super::printer::Printer;
use crate::dialect::Word;
use crate::graph::{Expr, Node, Op};

fn symbol(op: Op, is_logical: bool) -> &'static str {
    match op {
        Op::And if is_logical => "&&",
        Op::Or if is_logical => "||",
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
        Op::Gt => ">",
        Op::Ge => ">=",
    }
}

impl<'a> Printer<'a> {
    /// How `expr` is built, unless it is used through a wire of its own.
    pub fn inline_node(&self, expr: Expr) -> Option<&'a Node> {
        (!self.usage.needs_wire[expr.index()]).then(|| &self.module.graph[expr])
    }

    pub fn expression(&mut self, expr: Expr) -> String {
        match self.inline_node(expr) {
            Some(_) => self.spelt_out(expr),
            None => self.bits_of(expr, 0, self.module.graph.width(expr)),
        }
    }

    pub fn negation(&mut self, expr: Expr) -> String {
        match self.inline_node(expr) {
            Some(&Node::Not(inner)) => self.operand(inner),
            _ => format!("!{}", self.operand(expr)),
        }
    }

    /// An expression that another operator can be applied to.
    fn operand(&mut self, expr: Expr) -> String {
        let text: String = self.expression(expr);
        match self.inline_node(expr) {
            Some(Node::Reduce(..) | Node::Binary(..) | Node::Mux(_)) => {
                format!("({})", text.replace('\n', "\n "))
            }
            _ => text,
        }
    }

    fn bits_of(&mut self, base: Expr, offset: usize, width: usize) -> String {
        let declaration: usize = match (self.inline_node(base), self.wired.get(&base)) {
            (Some(&Node::Net(net)), _) => {
                self.declared[net].expect("a net that is read is declared")
            }
            (_, Some(&known)) => known,
            _ => {
                let name: String = self.names.claim(&format!("{}_term", self.subject));
                let declaration: usize = self.declare(name, self.module.graph.width(base));
                self.wired.insert(base, declaration);
                self.drive_with_node(declaration, base);
                declaration
            }
        };
        self.read(declaration, offset, width)
    }

    /// `expr` from its operands, even if it has a wire.
    pub fn spelt_out(&mut self, expr: Expr) -> String {
        let width: usize = self.module.graph.width(expr);
        match &self.module.graph[expr] {
            Node::Const(literal, None) => layout::number(Word::from_identity(*literal)),
            Node::Const(_, Some(name)) => self
                .parameters
                .entry(expr)
                .or_insert_with(|| self.names.claim(name))
                .clone(),
            Node::Net(_) => self.bits_of(expr, 0, width),
            &Node::Slice(base, offset) => self.bits_of(base, offset, width),
            &Node::Pick([base, index]) => {
                format!("{}[{}]", self.expression(base), self.expression(index))
            }
            Node::Concat(parts) => self.concatenation(parts),
            &Node::Not(inner) => format!(
                "{}{}",
                if width == 1 { "!" } else { "~" },
                self.operand(inner)
            ),
            &Node::Reduce(op, inner) => match self.inline_node(inner) {
                // `^~a` would be read as one operator.
                Some(Node::Not(_)) => format!("{}({})", symbol(op, false), self.expression(inner)),
                _ => format!("{}{}", symbol(op, false), self.operand(inner)),
            },
            &Node::Binary(op, [left, right]) => {
                let operands: Vec<String> = self
                    .chain(op, left, right)
                    .into_iter()
                    .map(|term| self.operand(term))
                    .collect();
                layout::fill(&operands, &format!(" {}", symbol(op, width == 1)))
            }
            &Node::Mux(three) => self.conditional(three),
        }
    }

    /// The operands of `a op b op c`, which needs no brackets.
    fn chain(&self, op: Op, mut left: Expr, right: Expr) -> Vec<Expr> {
        let mut terms: Vec<Expr> = vec![right];
        while let Some(&Node::Binary(inner, [earlier, term])) = self.inline_node(left)
            && inner == op
            && matches!(op, Op::And | Op::Or | Op::Xor | Op::Add)
        {
            terms.push(term);
            left = earlier;
        }
        terms.push(left);
        terms.reverse();
        terms
    }

    fn concatenation(&mut self, parts: &[Expr]) -> String {
        let runs = parts.chunk_by(|low, high| low == high).rev();
        let items: Vec<String> = runs
            .map(|run| match (run.len(), self.expression(run[0])) {
                (1, text) => text,
                (count, text) => format!("{{{count}{{{text}}}}}"),
            })
            .collect();
        match &items[..] {
            [replication] => replication.clone(),
            _ => format!("{{{}}}", layout::fill(&items, ",").replace('\n', "\n ")),
        }
    }

    fn plain_bit(&self, expr: Expr) -> Option<bool> {
        match self.module.graph[expr] {
            Node::Const((value, 1), None) => Some(value == 1),
            _ => None,
        }
    }

    fn conditional(&mut self, [condition, then, otherwise]: [Expr; 3]) -> String {
        let gate: Option<(bool, bool, Expr)> =
            match (self.plain_bit(then), self.plain_bit(otherwise)) {
                (Some(bit), _) => Some((bit, bit, otherwise)),
                (_, Some(bit)) => Some((!bit, bit, then)),
                _ => None,
            };
        if let Some((as_is, is_or, other)) = gate {
            let first: String = if as_is {
                self.operand(condition)
            } else {
                self.negation(condition)
            };
            return layout::fill(
                &[first, self.operand(other)],
                if is_or { " ||" } else { " &&" },
            );
        }
        let arm: String = format!("{} ? {} :", self.operand(condition), self.operand(then));
        let rest: String = match self.inline_node(otherwise) {
            Some(Node::Mux(_)) => self.expression(otherwise),
            _ => self.operand(otherwise),
        };
        let is_short: bool = arm.len() + rest.len() < EXPRESSION_COLUMNS && !rest.contains('?');
        format!("{arm}{}{rest}", if is_short { " " } else { "\n" })
    }
}
