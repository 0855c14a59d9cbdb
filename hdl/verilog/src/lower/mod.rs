//! From a block's syntax tree to one expression for each of its signals.

mod execute;
mod expression;
mod index;
mod scope;
mod unroll;

use rust_hdl::prelude::{TimingInfo, Verilog};

use crate::blueprint::{Blueprint, rust_name};
use crate::graph::Node;
use crate::module::{Module, Role};
use crate::{Fault, paths};
use scope::Scope;

/// Lowers the block in field `path`. `modules` holds those of its sub-blocks.
pub fn module(
    path: &str,
    blueprint: &Blueprint,
    body: &Verilog,
    timing: &[TimingInfo],
    modules: &[Module],
) -> Result<Module, Fault> {
    let mut scope: Scope = Scope::new(path, blueprint, modules);
    let steps: Vec<unroll::Step> = match body {
        Verilog::Combinatorial(statements) => scope.unroll(statements)?,
        Verilog::Empty => Vec::new(),
        Verilog::Wrapper(wrapper) if wrapper.cores.is_empty() && blueprint.children.is_empty() => {
            let mut module: Module = scope.module;
            module.verbatim = Some(wrapper.code.clone());
            for info in timing {
                for port in info.inputs.iter().chain(&info.outputs) {
                    module.set_port_clock(port, &info.clock);
                }
            }
            module.reached_by = paths::through_primitive(&module, timing);
            return Ok(module);
        }
        _ => {
            let reason: &str =
                "a primitive's Verilog must be a `Verilog::Wrapper` with no cores or sub-blocks";
            return Err(Fault::inexact(&rust_name(path), reason));
        }
    };
    let mut module: Module = scope.module;
    execute::drive_nets(&mut module, &steps)?;
    for (d, q) in scope.unregistered {
        module.nets[q].driver = module.nets[d].driver;
        let after_d: usize = module
            .driven
            .iter()
            .position(|&net| net == d)
            .map_or(0, |place| place + 1);
        module.driven.insert(after_d, q);
    }
    module.reached_by = paths::through_logic(&module, modules)?;
    for net in module
        .nets
        .iter()
        .filter(|net| net.role == Role::RegisterClock)
    {
        if !net
            .driver
            .is_some_and(|clock| matches!(module.graph[clock], Node::Net(_)))
        {
            return Err(Fault::inexact(
                &rust_name(&net.path),
                "a clock must be a signal, not gated or inverted",
            ));
        }
    }
    Ok(module)
}
