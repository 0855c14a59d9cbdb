//! Prints a tree of multiplexers as `if` and `case` statements.

use std::collections::BTreeMap;

use super::layout::{self, hang, indent};
use super::printer::Printer;
use crate::blueprint::Literal;
use crate::graph::{Expr, Node, Op};
use crate::module::NetId;

/// Fewer tests of one value than this read better as `if`.
const CASE_ARMS: usize = 3;

/// The left side of the assignments in a statement.
pub struct Target<'a> {
    pub name: &'a str,
    pub operator: &'static str,
    /// A register's own value, which needs no assignment.
    pub holds: Option<NetId>,
}

/// A chain of multiplexers that compare one subject with constants.
struct Case {
    subject: Expr,
    /// By the constant's value: the constant, and the result.
    arms: BTreeMap<Literal, (Expr, Expr)>,
    default: Expr,
}

/// `head` and the statement that it governs.
fn governed(head: &str, body: &str) -> String {
    let is_simple: bool = body.lines().count() == 1 && !body.starts_with("if ");
    if is_simple && head.len() + body.len() < layout::EXPRESSION_COLUMNS + 16 {
        format!("{} {body}", hang(head))
    } else {
        format!("{} begin\n{}end\n", hang(head), indent(body))
    }
}

impl Printer<'_> {
    /// Drives a declared signal with `expr`.
    pub fn drive(&mut self, declaration: usize, expr: Expr) {
        if self.inline_node(expr).is_some() {
            return self.drive_with_node(declaration, expr);
        }
        let value: String = self.expression(expr);
        self.logic += &layout::assignment(
            &format!("assign {}", self.declarations[declaration].name),
            "=",
            &value,
        );
    }

    /// The same, built from the operands of `expr` even if it has a wire.
    pub fn drive_with_node(&mut self, declaration: usize, expr: Expr) {
        let name: String = self.declarations[declaration].name.clone();
        let text: String = if self.holds_case(expr) {
            self.declarations[declaration].kind = "reg";
            let body: String = self.branches(
                &Target {
                    name: &name,
                    operator: "=",
                    holds: None,
                },
                expr,
            );
            format!("\nalways @(*) begin\n{}end\n\n", indent(&body))
        } else {
            layout::assignment(&format!("assign {name}"), "=", &self.spelt_out(expr))
        };
        self.logic += &text;
    }

    fn holds_case(&self, expr: Expr) -> bool {
        let Node::Mux([_, then, otherwise]) = self.module.graph[expr] else {
            return false;
        };
        let inner = |arm: Expr| self.inline_node(arm).is_some() && self.holds_case(arm);
        self.as_case(expr).is_some() || inner(then) || inner(otherwise)
    }

    fn as_case(&self, expr: Expr) -> Option<Case> {
        let graph = &self.module.graph;
        let mut case: Option<Case> = None;
        let mut node: Option<&Node> = Some(&graph[expr]);
        while let Some(&Node::Mux([test, then, default])) = node
            && let Node::Binary(Op::Eq, [subject, constant]) = graph[test]
            && let Node::Const(value, _) = graph[constant]
            && case.as_ref().is_none_or(|case| case.subject == subject)
        {
            let case: &mut Case = case.get_or_insert(Case {
                subject,
                arms: BTreeMap::new(),
                default,
            });
            case.arms.entry(value).or_insert((constant, then));
            case.default = default;
            node = self.inline_node(default);
        }
        case.filter(|case| case.arms.len() >= CASE_ARMS)
    }

    fn is_held(&self, target: &Target, expr: Expr) -> bool {
        target
            .holds
            .is_some_and(|net| self.module.graph[expr] == Node::Net(net))
    }

    pub fn statement(&mut self, target: &Target, expr: Expr) -> String {
        match self.inline_node(expr) {
            Some(Node::Mux(_)) => self.branches(target, expr),
            _ => layout::assignment(target.name, target.operator, &self.expression(expr)),
        }
    }

    fn branches(&mut self, target: &Target, expr: Expr) -> String {
        let Node::Mux([test, then, otherwise]) = self.module.graph[expr] else {
            unreachable!("only a multiplexer branches")
        };
        if let Some(case) = self.as_case(expr) {
            return self.case(target, &case);
        }
        if self.is_held(target, then) {
            return governed(
                &format!("if ({})", self.negation(test)),
                &self.statement(target, otherwise),
            );
        }
        let first: String = governed(
            &format!("if ({})", self.expression(test)),
            &self.statement(target, then),
        );
        if self.is_held(target, otherwise) {
            return first;
        }
        let rest: String = self.statement(target, otherwise);
        let rest: String = if rest.starts_with("if ") {
            format!("else {rest}")
        } else {
            governed("else", &rest)
        };
        match first.strip_suffix("\nend\n") {
            Some(block) => format!("{block}\nend {rest}"),
            None => first + &rest,
        }
    }

    fn case(&mut self, target: &Target, case: &Case) -> String {
        let mut arms: Vec<(String, Expr)> = case
            .arms
            .values()
            .map(|&(constant, value)| (self.expression(constant), value))
            .collect();
        arms.push(("default".to_owned(), case.default));
        let mut body: String = String::new();
        for (label, value) in arms {
            let action: String = if self.is_held(target, value) {
                ";\n".to_owned()
            } else {
                self.statement(target, value)
            };
            body += &governed(&format!("{label}:"), &action);
        }
        format!(
            "case ({})\n{}endcase\n",
            hang(&self.expression(case.subject)),
            indent(&body)
        )
    }
}
