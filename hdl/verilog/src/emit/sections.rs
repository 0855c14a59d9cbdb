//! Puts a module's file together: header, ports, declarations, logic, registers and instances.

use std::collections::BTreeMap;

use super::Interface;
use super::layout::{self, hang, indent};
use super::names::Names;
use super::printer::Printer;
use super::statement::Target;
use crate::Direction;
use crate::blueprint::verilog_name;
use crate::dialect::Word;
use crate::graph::Node;
use crate::module::{Module, Net, NetId, Role};

pub fn module(
    module: &Module,
    interface: &Interface,
    known: &[Interface],
    names: Names,
    origin: &str,
) -> String {
    let mut printer: Printer = Printer::new(module, names);
    printer.declare_nets(interface);
    let body: Vec<String> = match &module.verbatim {
        Some(text) => vec![text.clone()],
        None => printer.body(known),
    };
    let paragraphs = body
        .iter()
        .flat_map(|section| section.split("\n\n"))
        .map(|text| text.trim_matches('\n'));
    let paragraphs: Vec<String> = paragraphs
        .filter(|text| !text.is_empty())
        .map(indent)
        .collect();
    format!(
        "{}\n`timescale 1ns / 1ps\n`default_nettype none\n\nmodule {} {}(\n{}\n);\n\n{}\n\nendmodule\n\n`default_nettype wire\n",
        layout::header(&module.summary, origin),
        interface.name,
        printer.overridable_list(),
        indent(&printer.port_list().join(",\n")),
        paragraphs.join("\n\n"),
    )
}

fn terminated(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| line + ";\n").collect()
}

/// All that stands before an instance's name.
fn instance_head(interface: &Interface) -> String {
    let Some(black_box) = &interface.black_box else {
        return interface.name.clone();
    };
    let mut text: String = String::new();
    for (name, value) in &black_box.attributes {
        text += &format!("(* {name} = {value} *)\n");
    }
    text += &interface.name;
    let mut parameters: Vec<&(String, String)> = black_box.parameters.iter().collect();
    parameters.sort();
    if let Some(column) = parameters.iter().map(|(name, _)| name.len()).max() {
        let lines: Vec<String> = (parameters.iter())
            .map(|(name, value)| format!(".{name:column$} ({value})"))
            .collect();
        text += &format!(" #(\n{}\n)", indent(&lines.join(",\n")));
    }
    text
}

impl Printer<'_> {
    /// Ports are declared first, so a port's declaration has its net's number.
    fn declare_nets(&mut self, interface: &Interface) {
        let nets: &[Net] = &self.module.nets;
        for (id, name) in interface.port_names.iter().enumerate() {
            self.declared[id] = Some(self.declare(name.clone(), nets[id].kind.width));
            if nets[id].role == Role::Port(Direction::Output) {
                self.declarations[id].used = Word::ones(nets[id].kind.width);
                // A sub-block's output drives the port directly, with no wire between.
                if let Some(&Node::Net(source)) =
                    nets[id].driver.map(|driver| &self.module.graph[driver])
                    && nets[source].role == Role::ChildPort(Direction::Output)
                {
                    self.declared[source].get_or_insert(id);
                }
            }
        }
        for (id, net) in nets.iter().enumerate() {
            if self.declared[id].is_none() && self.needs_name(id) {
                let name: String = match net.role {
                    Role::RegisterOutput => verilog_name(net.path.trim_end_matches("$q")),
                    Role::RegisterInput => verilog_name(net.path.trim_end_matches("$d")) + "_next",
                    _ => verilog_name(&net.path),
                };
                let name: String = self.names.claim(&name);
                self.declared[id] = Some(self.declare(name, net.kind.width));
            }
        }
    }

    fn needs_name(&self, id: NetId) -> bool {
        let net: &Net = &self.module.nets[id];
        let node: Option<&Node> = net.driver.map(|driver| &self.module.graph[driver]);
        let is_inlined: bool = match net.role {
            Role::RegisterInput | Role::RegisterClock => true,
            Role::ChildPort(Direction::Input) => {
                matches!(node, Some(Node::Const(..) | Node::Net(_) | Node::Slice(..)))
            }
            _ => false,
        };
        self.usage.is_live[id] && (self.usage.is_read[id] || !is_inlined)
    }

    /// The text for a net's value: its name if it has one, and otherwise its expression.
    fn net_value(&mut self, id: NetId) -> String {
        let net: &Net = &self.module.nets[id];
        match (self.declared[id], net.driver) {
            (Some(declaration), Some(_)) => self.read(declaration, 0, net.kind.width),
            (Some(declaration), None) => self.declarations[declaration].name.clone(),
            (None, driver) => self.expression(driver.expect("an unnamed net is driven")),
        }
    }

    fn body(&mut self, known: &[Interface]) -> Vec<String> {
        for &id in &self.module.driven {
            let net: &Net = &self.module.nets[id];
            if let (Some(declaration), Some(driver), 1..) =
                (self.declared[id], net.driver, net.kind.width)
                && !matches!(self.module.graph[driver], Node::Net(source) if self.declared[source] == Some(declaration))
            {
                self.subject = self.declarations[declaration].name.clone();
                self.drive(declaration, driver);
            }
        }
        let (registers, instances) = (self.registers(), self.instances(known));
        let unused: String = self.unused_bits();
        vec![
            terminated(self.constants("localparam", false)),
            self.declaration_list(),
            std::mem::take(&mut self.logic),
            registers,
            instances,
            unused,
        ]
    }

    fn registers(&mut self) -> String {
        let mut blocks: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut initial: String = String::new();
        for register in &self.module.registers {
            let Some(declaration) = self.declared[register.q] else {
                continue;
            };
            self.declarations[declaration].kind = "reg";
            let name: String = self.declarations[declaration].name.clone();
            self.subject = name.clone();
            let statement: String = match (
                self.declared[register.d],
                self.module.nets[register.d].driver,
            ) {
                (None, Some(next)) => self.statement(
                    &Target {
                        name: &name,
                        operator: "<=",
                        holds: Some(register.q),
                    },
                    next,
                ),
                _ => layout::assignment(&name, "<=", &self.net_value(register.d)),
            };
            blocks
                .entry(self.net_value(register.clock))
                .or_default()
                .push(statement);
            initial += &layout::assignment(&name, "=", &self.expression(register.initial));
        }
        let mut text: String = String::new();
        for (clock, statements) in blocks {
            let (plain, branching): (Vec<String>, Vec<String>) = statements
                .into_iter()
                .partition(|text| text.lines().count() == 1);
            for body in [plain.concat()]
                .iter()
                .chain(&branching)
                .filter(|body| !body.is_empty())
            {
                text += &format!("always @(posedge {clock}) begin\n{}end\n\n", indent(body));
            }
        }
        if !initial.is_empty() {
            text += &format!(
                "// Values after configuration.\ninitial begin\n{}end\n",
                indent(&initial)
            );
        }
        text
    }

    fn instances(&mut self, known: &[Interface]) -> String {
        let mut text: String = String::new();
        for child in &self.module.children {
            let interface: &Interface = &known[child.module];
            let instance: String = self
                .names
                .claim(&format!("u_{}", verilog_name(&child.path)));
            let present = child.ports.clone().zip(&interface.port_names);
            let present: Vec<(NetId, &String)> = present
                .filter(|&(net, _)| self.usage.is_live[net])
                .collect();
            let column: usize = present
                .iter()
                .map(|(_, port)| port.len())
                .max()
                .unwrap_or(0);
            let connections: Vec<String> = present
                .iter()
                .map(|&(net, port)| format!(".{port:column$} ({})", self.net_value(net)))
                .collect();
            text += &format!(
                "{} {instance} (\n{}\n);\n\n",
                instance_head(interface),
                indent(&connections.join(",\n"))
            );
        }
        text
    }

    /// Lint tools accept bits that end in a signal called `unused`, and synthesis removes it.
    fn unused_bits(&mut self) -> String {
        let runs: Vec<String> = self.unread_bits();
        if runs.is_empty() {
            return String::new();
        }
        let name: String = self.names.claim("unused");
        format!(
            "// Not needed in this configuration.\nwire {name} = &{{1'b0, {}}};\n",
            hang(&layout::fill(&runs, ","))
        )
    }

    /// The `parameter`s or the `localparam`s.
    fn constants(&self, keyword: &str, is_overridable: bool) -> Vec<String> {
        let chosen = (self.parameters.iter())
            .filter(|(expr, _)| self.module.parameters.contains(expr) == is_overridable);
        let lines = chosen.map(|(&expr, name)| {
            let value: Word =
                (self.module.graph.as_constant(expr)).expect("a parameter is constant");
            let top_bit: usize = value.width() - 1;
            format!("{keyword} [{top_bit}:0] {name} = {}", layout::number(value))
        });
        lines.collect()
    }

    fn overridable_list(&self) -> String {
        match &self.constants("parameter", true)[..] {
            [] => String::new(),
            lines => format!("#(\n{}\n) ", indent(&lines.join(",\n"))),
        }
    }

    fn declaration_list(&self) -> String {
        let signals = self.declarations[self.module.port_count..].iter();
        let rows: Vec<(&str, usize, String)> = signals
            .map(|signal| (signal.kind, signal.used.width(), signal.name.clone()))
            .collect();
        terminated(layout::columns(&rows))
    }

    fn port_list(&self) -> Vec<String> {
        let ports = self
            .module
            .ports()
            .iter()
            .zip(&self.declarations)
            .filter(|(port, _)| port.kind.width > 0);
        let rows = ports.map(|(port, declaration)| {
            let kind: &str = match (port.role, declaration.kind) {
                (Role::Port(Direction::Input), _) => "input  wire",
                (_, "reg") => "output reg",
                _ => "output wire",
            };
            (kind, port.kind.width, declaration.name.clone())
        });
        layout::columns(&rows.collect::<Vec<_>>())
    }
}
