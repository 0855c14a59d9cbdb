//! Collects the modules of a core and of all that is built around it.

use rust_hdl::prelude::Block;
use rustc_hash::FxHashMap;

use super::{Assembly, lower};
use crate::blueprint::verilog_name;
use crate::clocks::{self, Clocking};
use crate::module::{Module, Net, Role};
use crate::scan::Scan;
use crate::{Options, Port, Rtl, TranslateError, emit};

/// A module in a [`Library`], which an assembly can instantiate.
#[derive(Clone, Debug)]
pub struct Part {
    pub(super) module: usize,
    pub ports: Vec<Port>,
}

pub struct Library<'a> {
    options: Options<'a>,
    scan: Scan,
    assemblies: FxHashMap<Assembly, usize>,
}

impl<'a> Library<'a> {
    /// Starts with `core`, whose files are those that [`translate`](crate::translate) gives.
    pub fn around(core: &dyn Block, options: Options<'a>) -> Result<(Self, Part), TranslateError> {
        let mut scan: Scan = Scan::default();
        let module: usize = scan.add_top(core, options.name)?;
        let library: Self = Self {
            options,
            scan,
            assemblies: FxHashMap::default(),
        };
        let core: Part = library.part(module);
        Ok((library, core))
    }

    pub fn block(&mut self, block: &dyn Block) -> Result<Part, TranslateError> {
        let module: usize = self.scan.add(block, "block")?;
        Ok(self.part(module))
    }

    /// Equal assemblies share one module.
    pub fn assembly(&mut self, assembly: Assembly) -> Result<Part, TranslateError> {
        if let Some(&known) = self.assemblies.get(&assembly) {
            return Ok(self.part(known));
        }
        let modules: &mut Vec<Module> = &mut self.scan.modules;
        let module: Module = lower::module(&assembly, modules).map_err(|fault| TranslateError {
            block: assembly.name.clone(),
            fault,
        })?;
        modules.push(module);
        let index: usize = modules.len() - 1;
        self.assemblies.insert(assembly, index);
        Ok(self.part(index))
    }

    /// The Verilog of every module so far, with `top`'s name and ports.
    pub fn emit(&self, top: &Part) -> Result<Rtl, TranslateError> {
        emit::design(&self.scan.modules, top.module, &self.options)
    }

    /// The clocks under `top`, and the paths between them.
    pub fn clocking(&self, top: &Part) -> Clocking {
        clocks::trace(&self.scan.modules, top.module)
    }

    fn part(&self, module: usize) -> Part {
        let port = |net: &Net| match net.role {
            Role::Port(direction) if net.kind.width > 0 => Some(Port {
                name: verilog_name(&net.path),
                direction,
                width: net.kind.width,
            }),
            _ => None,
        };
        let ports = self.scan.modules[module].ports().iter();
        Part {
            module,
            ports: ports.filter_map(port).collect(),
        }
    }
}
