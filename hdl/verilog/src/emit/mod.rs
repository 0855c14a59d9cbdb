//! Prints modules as Verilog-2001.

mod expression;
mod layout;
mod names;
mod printer;
mod sections;
mod statement;
mod usage;

use crate::assembly::BlackBox;
use crate::blueprint::{rust_name, verilog_name};
use crate::module::{Module, Net, Role};
use crate::{Fault, Options, Port, Rtl, SourceFile, TranslateError};
use names::Names;

/// What a module's parent needs to know of it.
struct Interface {
    name: String,
    port_names: Vec<String>,
    black_box: Option<BlackBox>,
}

pub fn design(modules: &[Module], top: usize, options: &Options) -> Result<Rtl, TranslateError> {
    let mut interfaces: Vec<Interface> = Vec::new();
    let mut files: Vec<SourceFile> = Vec::new();
    for (module, name) in modules.iter().zip(module_names(modules, options.name)) {
        if module.black_box.is_some() {
            interfaces.push(Interface {
                name,
                port_names: module.nets.iter().map(|net| net.path.clone()).collect(),
                black_box: module.black_box.clone(),
            });
            continue;
        }
        // Verilator reports a signal with the top module's name as hiding it.
        let mut names: Names = Names::avoiding(options.name);
        let port_names: Vec<String> = module
            .ports()
            .iter()
            .map(|port| names.claim(&verilog_name(&port.path)))
            .collect();
        let interface: Interface = Interface {
            name,
            port_names,
            black_box: None,
        };
        let text: String = sections::module(module, &interface, &interfaces, names, options.origin);
        files.push(SourceFile {
            name: format!("{}.v", interface.name),
            text,
        });
        interfaces.push(interface);
    }
    let given_names: &[String] = &interfaces[top].port_names;
    let present = modules[top]
        .ports()
        .iter()
        .zip(given_names)
        .filter(|(port, _)| port.kind.width > 0);
    let ports: Result<Vec<Port>, Fault> =
        present.map(|(port, name)| top_port(port, name)).collect();
    let ports: Vec<Port> = ports.map_err(|fault| TranslateError {
        block: options.name.to_owned(),
        fault,
    })?;
    Ok(Rtl {
        top: interfaces[top].name.clone(),
        ports,
        files,
    })
}

/// Users wire up the top module by name, so its ports cannot be renamed quietly.
fn top_port(port: &Net, name: &str) -> Result<Port, Fault> {
    let Role::Port(direction) = port.role else {
        unreachable!("ports come first")
    };
    if name != verilog_name(&port.path) {
        let reason: &str = "its name is a keyword, the design's name or another port's";
        return Err(Fault::inexact(&rust_name(&port.path), reason));
    }
    Ok(Port {
        name: name.to_owned(),
        direction,
        width: port.kind.width,
    })
}

/// Two underscores keep `a`'s block `b_c` apart from `a_b`'s block `c`. Lower case, because ISE
/// refuses modules whose names differ only in case.
fn module_names(modules: &[Module], design: &str) -> Vec<String> {
    let mut names: Names = Names::default();
    let name = |module: &Module| match &module.exact_name {
        Some(name) => name.clone(),
        None => names.claim(&format!("{design}__{}", module.name.to_lowercase())),
    };
    modules.iter().map(name).collect()
}
