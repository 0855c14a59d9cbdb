//! Finds and runs the external programs that linkloom drives.

mod find;
mod run;

pub use find::{MissingTool, Program, Tool};
pub use run::{RunError, run};
