//! The state of printing one module: what is declared, and which bits have been used.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::layout;
use super::names::Names;
use super::usage::Usage;
use crate::dialect::Word;
use crate::graph::Expr;
use crate::module::Module;

/// A named signal of the Verilog.
pub struct Declaration {
    pub name: String,
    /// `reg` if an `always` block assigns it, and otherwise `wire`.
    pub kind: &'static str,
    /// Has a bit set for each bit that something reads.
    pub used: Word,
}

pub struct Printer<'a> {
    pub module: &'a Module,
    pub usage: Usage,
    pub names: Names,
    pub declarations: Vec<Declaration>,
    /// For each net, its declaration if it has one.
    pub declared: Vec<Option<usize>>,
    /// The declarations of expressions that have been given a wire.
    pub wired: FxHashMap<Expr, usize>,
    /// For each named constant in use, its identifier.
    pub parameters: BTreeMap<Expr, String>,
    /// The signal being printed, after which new wires are named.
    pub subject: String,
    /// Continuous assignments and combinational blocks.
    pub logic: String,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, names: Names) -> Self {
        Self {
            module,
            usage: Usage::of(module),
            names,
            declarations: Vec::new(),
            declared: vec![None; module.nets.len()],
            wired: FxHashMap::default(),
            parameters: BTreeMap::new(),
            subject: String::new(),
            logic: String::new(),
        }
    }

    pub fn declare(&mut self, name: String, width: usize) -> usize {
        self.declarations.push(Declaration {
            name,
            kind: "wire",
            used: Word::new(width, 0),
        });
        self.declarations.len() - 1
    }

    /// The text that reads these bits of a declared signal.
    pub fn read(&mut self, declaration: usize, offset: usize, width: usize) -> String {
        let Declaration { name, used, .. } = &mut self.declarations[declaration];
        *used = *used | Word::new(used.width(), Word::ones(width)) << offset;
        layout::bits(name, used.width(), offset, width)
    }

    /// Every run of bits that nothing has read.
    pub fn unread_bits(&self) -> Vec<String> {
        let mut runs: Vec<String> = Vec::new();
        for Declaration { name, used, .. } in
            self.declarations.iter().filter(|signal| !signal.used.all())
        {
            let unread: Vec<usize> = (0..used.width())
                .filter(|&bit| !used.get_bit(bit))
                .collect();
            let spans = unread.chunk_by(|low, high| low + 1 == *high);
            runs.extend(spans.map(|span| layout::bits(name, used.width(), span[0], span.len())));
        }
        runs
    }
}
