//! From an assembly to the same form that a block is lowered to.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::tap::Source;
use super::{Assembly, BlackBox, Definition, Tap};
use crate::blueprint::{Type, verilog_name};
use crate::dialect::Word;
use crate::graph::Expr;
use crate::module::{Child, Module, Net, NetId, Role};
use crate::{Direction, Fault, Port, paths};

/// Adds a module to `modules` for each black box.
pub fn module(assembly: &Assembly, modules: &mut Vec<Module>) -> Result<Module, Fault> {
    let mut module: Module = Module {
        name: assembly.name.clone(),
        summary: assembly.summary.clone(),
        nets: assembly.ports.iter().map(port_net).collect(),
        port_count: assembly.ports.len(),
        ..Module::default()
    };
    let names = assembly.ports.iter().map(|port| port.name.clone());
    let mut nets: FxHashMap<String, NetId> = names.zip(0..).collect();
    for instance in &assembly.instances {
        let index: usize = match &instance.definition {
            Definition::Known(index) => *index,
            Definition::Elsewhere(black_box) => {
                modules.push(declaration(black_box, &instance.ports));
                modules.len() - 1
            }
        };
        let first: NetId = module.nets.len();
        for port in modules[index].ports() {
            let Role::Port(direction) = port.role else {
                unreachable!("ports come first")
            };
            let name: String = verilog_name(&port.path);
            let pin: String = format!("{}.{name}", instance.name);
            let given = assembly.wire_names.iter().find(|(at, _)| *at == pin);
            let usual = || format!("{}${}", instance.name, name.to_lowercase());
            nets.insert(pin.clone(), module.nets.len());
            module.nets.push(Net {
                path: given.map_or_else(usual, |(_, name)| name.clone()),
                role: Role::ChildPort(direction),
                kind: port.kind.clone(),
                driver: None,
            });
        }
        module.children.push(Child {
            path: instance.name.clone(),
            module: index,
            ports: first..module.nets.len(),
        });
    }
    for (target, value) in &assembly.drivers {
        let driver: Expr = expression(&mut module, &nets, value);
        module.nets[nets[target]].driver = Some(driver);
        module.driven.push(nets[target]);
    }
    let is_loose =
        |net: &&Net| net.role.is_assigned_here() && net.kind.width > 0 && net.driver.is_none();
    if let Some(net) = module.nets.iter().find(is_loose) {
        return Err(Fault::Undriven(net.path.replace('$', ".")));
    }
    module.reached_by = paths::through_logic(&module, modules)?;
    Ok(module)
}

fn port_net(port: &Port) -> Net {
    Net {
        path: port.name.clone(),
        role: Role::Port(port.direction),
        kind: Type {
            width: port.width,
            ..Type::default()
        },
        driver: None,
    }
}

/// Nothing is assumed to pass through a black box within a cycle.
fn declaration(black_box: &BlackBox, ports: &[Port]) -> Module {
    let mut ports: Vec<&Port> = ports.iter().collect();
    ports.sort_by_key(|port| (port.direction == Direction::Output, &port.name));
    let mut module: Module = Module {
        exact_name: Some(black_box.module.clone()),
        nets: ports.iter().copied().map(port_net).collect(),
        port_count: ports.len(),
        reached_by: vec![FixedBitSet::new(); ports.len()],
        black_box: Some(black_box.clone()),
        ..Module::default()
    };
    for (port, clock) in &black_box.clocked {
        module.set_port_clock(port, clock);
    }
    module
}

fn expression(module: &mut Module, nets: &FxHashMap<String, NetId>, tap: &Tap) -> Expr {
    match &tap.source {
        Source::Net(name) => module.graph.net(nets[name], tap.width()),
        Source::Constant(value) => module.graph.constant(Word::from_identity(*value)),
        Source::Parameter(name, value) => {
            let value: Word = Word::from_identity(*value);
            let parameter: Expr = module.graph.named_constant(value, name.clone());
            module.parameters.push(parameter);
            parameter
        }
        Source::Slice(whole, offset) => {
            let whole: Expr = expression(module, nets, whole);
            module.graph.slice(whole, *offset, tap.width())
        }
        Source::Join(parts) => {
            let parts = parts.iter().map(|part| expression(module, nets, part));
            let parts: Vec<Expr> = parts.collect();
            module.graph.concat(parts)
        }
        Source::Not(inner) => {
            let inner: Expr = expression(module, nets, inner);
            module.graph.not(inner)
        }
    }
}
