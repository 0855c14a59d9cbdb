//! What the names in a block's `update` refer to.

use heck::ToShoutySnakeCase;
use rustc_hash::FxHashMap;

use super::index;
use crate::blueprint::{Blueprint, Constant, Type, rust_name, verilog_name};
use crate::dialect::Word;
use crate::graph::Expr;
use crate::module::{Child, Module, Net, NetId, Register, Role};

/// What an expression of the source stands for.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Sized(Expr),
    /// A literal, loop index or `Int`. It takes its width from where it is used.
    Int(u128),
    Field {
        offset: usize,
        width: usize,
    },
}

pub struct Scope {
    pub module: Module,
    /// The `d` and `q` of each pipeline stage that is only a wire.
    pub unregistered: Vec<(NetId, NetId)>,
    nets: FxHashMap<String, NetId>,
    constants: FxHashMap<String, Value>,
    /// The indices of the enclosing loops, innermost last.
    pub indices: Vec<(String, u128)>,
}

impl Scope {
    pub fn new(path: &str, blueprint: &Blueprint, modules: &[Module]) -> Self {
        let field: &str = path.split('$').next().unwrap_or(path);
        let (name, summary) = blueprint
            .about
            .clone()
            .unwrap_or((field.to_owned(), String::new()));
        let mut scope: Scope = Scope {
            module: Module {
                name,
                summary,
                ..Module::default()
            },
            nets: FxHashMap::default(),
            constants: FxHashMap::default(),
            indices: Vec::new(),
            unregistered: Vec::new(),
        };
        for signal in &blueprint.signals {
            if let Some(direction) = signal.direction {
                scope.declare(signal.path.clone(), Role::Port(direction), &signal.kind);
            }
        }
        scope.module.port_count = scope.module.nets.len();
        for signal in blueprint
            .signals
            .iter()
            .filter(|signal| signal.direction.is_none())
        {
            scope.declare(signal.path.clone(), Role::Local, &signal.kind);
        }
        for register in &blueprint.registers {
            let (path, kind) = (&register.path, &register.kind);
            let q: NetId = scope.declare(format!("{path}$q"), Role::RegisterOutput, kind);
            let d: NetId = scope.declare(format!("{path}$d"), Role::RegisterInput, kind);
            let bit: Type = Type {
                width: 1,
                ..Type::default()
            };
            let clock: NetId = scope.declare(format!("{path}$clock"), Role::RegisterClock, &bit);
            if register.is_wire {
                scope.unregistered.push((d, q));
                continue;
            }
            let initial: Word = Word::from_identity(register.initial);
            let initial: Expr = match kind.states.get(initial.to_u128() as usize) {
                Some(state) => scope
                    .module
                    .graph
                    .named_constant(initial, state.to_shouty_snake_case()),
                None => scope.module.graph.constant(initial),
            };
            scope.module.registers.push(Register {
                d,
                q,
                clock,
                initial,
            });
        }
        for (path, index) in &blueprint.children {
            let first: NetId = scope.module.nets.len();
            for port in modules[*index].ports() {
                let Role::Port(direction) = port.role else {
                    unreachable!("ports come first")
                };
                scope.declare(
                    format!("{path}${}", port.path),
                    Role::ChildPort(direction),
                    &port.kind,
                );
            }
            let ports = first..scope.module.nets.len();
            scope.module.children.push(Child {
                path: path.clone(),
                module: *index,
                ports,
            });
        }
        for (path, constant) in &blueprint.constants {
            let value: Value = match *constant {
                Constant::Int(value) => Value::Int(value),
                Constant::Field { offset, width } => Value::Field { offset, width },
                Constant::Sized(literal) => Value::Sized(scope.module.graph.named_constant(
                    Word::from_identity(literal),
                    verilog_name(path).to_uppercase(),
                )),
            };
            scope.constants.insert(path.clone(), value);
        }
        scope
    }

    fn declare(&mut self, path: String, role: Role, kind: &Type) -> NetId {
        for (code, state) in kind.states.iter().enumerate() {
            let value: Expr = self
                .module
                .graph
                .named_constant(Word::new(kind.width, code), state.to_shouty_snake_case());
            self.constants
                .insert(state.replace("::", "$"), Value::Sized(value));
        }
        self.nets.insert(path.clone(), self.module.nets.len());
        self.module.nets.push(Net {
            path,
            role,
            kind: kind.clone(),
            driver: None,
        });
        self.module.nets.len() - 1
    }

    fn constant(&self, path: &str) -> Option<Value> {
        let index = self.indices.iter().rev().find(|(name, _)| name == path);
        index
            .map(|&(_, value)| Value::Int(value))
            .or_else(|| self.constants.get(path).copied())
    }

    /// The path that `text` names, with its indices worked out.
    fn resolve(&self, text: &str) -> Result<String, String> {
        index::resolve(text, &|path| match self.constant(path) {
            Some(Value::Int(value)) => Some(value),
            _ => None,
        })
    }

    pub fn read(&mut self, text: &str) -> Result<Value, String> {
        let path: String = self.resolve(text)?;
        if let Some(value) = self.constant(&path) {
            return Ok(value);
        }
        let net: NetId = self.net(&path)?;
        Ok(Value::Sized(
            self.module.graph.net(net, self.module.nets[net].kind.width),
        ))
    }

    pub fn target(&self, text: &str) -> Result<NetId, String> {
        let path: String = self.resolve(text)?;
        let net: NetId = self.net(path.strip_suffix("$next").unwrap_or(&path))?;
        if !self.module.nets[net].role.is_assigned_here() {
            return Err("it is driven from elsewhere, so this block cannot assign it".to_owned());
        }
        Ok(net)
    }

    fn net(&self, path: &str) -> Result<NetId, String> {
        self.nets.get(path).copied().ok_or_else(|| {
            format!(
                "`{}` is not a signal or constant of this block, nor a port of a sub-block",
                rust_name(path)
            )
        })
    }
}
