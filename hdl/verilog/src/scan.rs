//! Visits a circuit, and lowers each distinct block to a module.

use rust_hdl::prelude::{Atom, AtomKind, Block, Probe, TypeKind};
use rustc_hash::FxHashMap;

use crate::blueprint::{Blueprint, Constant, Register, Signal, Type, rust_name, verilog_name};
use crate::dialect::{MAX_WIDTH, UNSET, Word, tag};
use crate::module::Module;
use crate::{Direction, Fault, Port, TranslateError, lower};

/// The interfaces that enclose the atom being visited.
#[derive(Default)]
struct Namespaces(Vec<String>);

impl Namespaces {
    fn path(&self, name: &str) -> String {
        self.0
            .iter()
            .flat_map(|outer| [outer, "$"])
            .chain([name])
            .collect()
    }
}

#[derive(Default)]
struct Scope {
    path: String,
    namespaces: Namespaces,
    blueprint: Blueprint,
    /// Set if the block is a flip-flop, which its parent inlines.
    register: Option<Register>,
}

#[derive(Default)]
pub struct Scan {
    scopes: Vec<Scope>,
    /// Each comes after those that it instantiates.
    pub modules: Vec<Module>,
    /// The module of the outermost block that was last visited.
    outermost: Option<usize>,
    known: FxHashMap<Blueprint, usize>,
    error: Option<TranslateError>,
}

impl Scan {
    /// Adds the modules of `block` that are not yet known, and returns the index of its own.
    pub fn add(&mut self, block: &dyn Block, name: &str) -> Result<usize, TranslateError> {
        block.accept(name, self);
        match (self.error.take(), self.outermost.take()) {
            (Some(error), _) => Err(error),
            (None, Some(module)) => Ok(module),
            (None, None) => Err(TranslateError {
                block: name.to_owned(),
                fault: Fault::inexact(name, "the top must be a struct that derives LogicBlock"),
            }),
        }
    }

    /// The same for the block whose module is called `name`.
    pub fn add_top(&mut self, block: &dyn Block, name: &str) -> Result<usize, TranslateError> {
        let top: usize = self.add(block, name)?;
        self.modules[top].exact_name = Some(name.to_owned());
        Ok(top)
    }

    fn fail(&mut self, fault: Fault) {
        let path: Vec<String> = self
            .scopes
            .iter()
            .map(|scope| rust_name(&scope.path))
            .collect();
        self.error.get_or_insert(TranslateError {
            block: path.join("."),
            fault,
        });
    }

    fn module_for_scope(&mut self, block: &dyn Block) -> Result<usize, Fault> {
        let scope: &mut Scope = self.scopes.last_mut().expect("inside a block");
        let body = block.hdl();
        let mut blueprint: Blueprint = std::mem::take(&mut scope.blueprint);
        blueprint.body = format!("{body:?}");
        if let Some(&index) = self.known.get(&blueprint) {
            return Ok(index);
        }
        let module: Module = lower::module(
            &scope.path,
            &blueprint,
            &body,
            &block.timing(),
            &self.modules,
        )?;
        self.modules.push(module);
        self.known.insert(blueprint, self.modules.len() - 1);
        Ok(self.modules.len() - 1)
    }
}

impl Probe for Scan {
    fn visit_start_scope(&mut self, name: &str, block: &dyn Block) {
        let path: String = self
            .scopes
            .last()
            .map_or(name.to_owned(), |parent| parent.namespaces.path(name));
        let register: Option<Register> = match &block.timing()[..] {
            [only]
                if !self.scopes.is_empty()
                    && ["dff", tag::UNREGISTERED].contains(&only.name.as_str()) =>
            {
                Some(Register {
                    path: path.clone(),
                    is_wire: only.name == tag::UNREGISTERED,
                    ..Register::default()
                })
            }
            _ => None,
        };
        self.scopes.push(Scope {
            path,
            register,
            ..Scope::default()
        });
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.namespaces.0.push(name.to_owned());
        }
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let Some(scope) = self.scopes.last_mut() else {
            return;
        };
        let path: String = scope.namespaces.path(name);
        if let Err(reason) = record(scope, &path, atom) {
            self.fail(Fault::inexact(&rust_name(&path), reason));
        }
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.namespaces.0.pop();
        }
    }

    fn visit_end_scope(&mut self, _: &str, block: &dyn Block) {
        let is_module: bool = self
            .scopes
            .last()
            .is_some_and(|scope| scope.register.is_none());
        let module: Option<usize> = (is_module && self.error.is_none())
            .then(|| {
                self.module_for_scope(block)
                    .map_err(|fault| self.fail(fault))
                    .ok()
            })
            .flatten();
        let scope: Scope = self.scopes.pop().expect("scopes nest");
        if let Some(parent) = self.scopes.last_mut() {
            parent.blueprint.registers.extend(scope.register);
            parent
                .blueprint
                .children
                .extend(module.map(|index| (scope.path, index)));
        } else {
            self.outermost = module;
        }
    }
}

fn value_of(atom: &dyn Atom) -> Word {
    Word::new(
        atom.bits(),
        Word::from_literal(&atom.verilog()).unwrap_or_default(),
    )
}

fn direction_of(atom: &dyn Atom) -> Option<Direction> {
    match atom.kind() {
        AtomKind::InputParameter => Some(Direction::Input),
        AtomKind::OutputParameter => Some(Direction::Output),
        _ => None,
    }
}

fn is_signed(kind: &TypeKind) -> bool {
    match kind {
        TypeKind::Signed(_) => true,
        TypeKind::Composite(fields) => fields.iter().any(|field| is_signed(&field.kind.kind)),
        _ => false,
    }
}

fn record(scope: &mut Scope, path: &str, atom: &dyn Atom) -> Result<(), String> {
    let descriptor = atom.descriptor();
    if is_signed(&descriptor.kind) {
        return Err("signed types are not supported".to_owned());
    }
    if atom.kind() == AtomKind::InOutParameter {
        return Err("bidirectional signals are not supported".to_owned());
    }
    if atom.bits() == UNSET {
        return Err(
            "its constructor leaves it at the default, which has no width or value".to_owned(),
        );
    }
    if atom.bits() > MAX_WIDTH {
        return Err(format!("a signal has at most {MAX_WIDTH} bits"));
    }
    let blueprint: &mut Blueprint = &mut scope.blueprint;
    let constant: Constant = match (descriptor.name.as_str(), descriptor.kind) {
        (tag::ABOUT, TypeKind::Enum(text)) => {
            blueprint.about = (!text[0].is_empty()).then(|| (text[0].clone(), text[1].clone()));
            return Ok(());
        }
        (tag::INT, _) => Constant::Int(value_of(atom).to_u128()),
        (tag::FIELD, TypeKind::Bits(width)) => Constant::Field {
            offset: value_of(atom).to_u128() as usize,
            width,
        },
        _ if atom.kind() == AtomKind::Constant => Constant::Sized(value_of(atom).identity()),
        (name, kind) => {
            let states: Vec<String> = if let TypeKind::Enum(states) = kind {
                states
            } else {
                Vec::new()
            };
            let kind: Type = Type {
                width: atom.bits(),
                widens: name == tag::WORD,
                states,
            };
            match &mut scope.register {
                Some(register) if path == "q" => {
                    register.kind = kind;
                    register.initial = value_of(atom).identity();
                }
                _ => blueprint.signals.push(Signal {
                    path: path.to_owned(),
                    direction: direction_of(atom),
                    kind,
                }),
            }
            return Ok(());
        }
    };
    blueprint.constants.push((path.to_owned(), constant));
    Ok(())
}

pub fn port_values(top: &dyn Block) -> Vec<(Port, Word)> {
    let mut ports: PortValues = PortValues::default();
    top.accept("top", &mut ports);
    ports.found
}

#[derive(Default)]
struct PortValues {
    depth: usize,
    namespaces: Namespaces,
    found: Vec<(Port, Word)>,
}

impl Probe for PortValues {
    fn visit_start_scope(&mut self, _: &str, _: &dyn Block) {
        self.depth += 1;
    }
    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        self.namespaces.0.push(name.to_owned());
    }
    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        if let (1, 1.., Some(direction)) = (self.depth, atom.bits(), direction_of(atom)) {
            let name: String = verilog_name(&self.namespaces.path(name));
            self.found.push((
                Port {
                    name,
                    direction,
                    width: atom.bits(),
                },
                value_of(atom),
            ));
        }
    }
    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.namespaces.0.pop();
    }
    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        self.depth -= 1;
    }
}
