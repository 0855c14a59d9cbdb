//! Puts a core on a board: a top level with its transceivers, and the files that build it.
//!
//! Logic is rust-hdl (`glue`). Wrappers and top levels only wire it to the vendors' primitives, and
//! note on a `Sheet` each pad, site and clock, from which `project` writes the constraints.

// `#[hdl_gen]` accepts only loops over ranges and nested plain `if`s, and expands to pushes.
#![allow(
    clippy::needless_range_loop,
    clippy::collapsible_if,
    clippy::collapsible_else_if,
    clippy::vec_init_then_push
)]

pub mod glue;
mod links;
mod project;
mod render;
mod sheet;
mod top;
mod transceiver;
mod user;

pub use project::{Inputs, Project, Summary};
pub use render::fusesoc_core;
