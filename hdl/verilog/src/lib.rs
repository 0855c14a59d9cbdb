//! Translates rust-hdl circuits to clean Verilog-2001.
//!
//! rust-hdl's own emitter prints its syntax tree as it stands, so Verilog's rules for width and
//! precedence change what an expression means. This one works out what Rust computes, and prints
//! Verilog in which every operand already has the width of its context.
//!
//! | Step | Module | Result |
//! |---|---|---|
//! | Visit the blocks | `scan` | One `Blueprint` for each distinct block |
//! | Unroll and run `update` on symbols | `lower` | One expression for each signal |
//! | Look for loops | `paths` | Which inputs reach which outputs in one cycle |
//! | Print | `emit` | One file for each module |
//!
//! [`assembly`] wires such blocks to black boxes, and `clocks` lists the result's clock crossings.

pub mod assembly;
mod blueprint;
mod clocks;
pub mod dialect;
mod emit;
mod error;
mod graph;
mod lower;
mod module;
mod paths;
mod scan;

use rust_hdl::prelude::Block;

pub use clocks::{Clocking, Crossing};
pub use error::{Fault, TranslateError};

/// What to call the generated modules.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The top module. Every other module is called `<name>__<block>`.
    pub name: &'a str,
    /// One line for each file's header that says where the design came from.
    pub origin: &'a str,
}

/// Which way a port faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Input,
    Output,
}

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Port {
    pub name: String,
    pub direction: Direction,
    pub width: usize,
}

/// One Verilog file, which holds one module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// A translated design. Each file comes after those of the modules that it instantiates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rtl {
    pub top: String,
    pub ports: Vec<Port>,
    pub files: Vec<SourceFile>,
}

/// Translates `top` and all the blocks inside it.
pub fn translate(top: &dyn Block, options: &Options) -> Result<Rtl, TranslateError> {
    let mut scan: scan::Scan = scan::Scan::default();
    let top: usize = scan.add_top(top, options.name)?;
    emit::design(&scan.modules, top, options)
}

/// The ports of `top` under their Verilog names, with the values that rust-hdl's simulator has
/// given them.
pub fn port_values(top: &dyn Block) -> Vec<(Port, dialect::Word)> {
    scan::port_values(top)
}
