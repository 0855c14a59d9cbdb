//! Turns Verilog into models that Rust can step.

#[allow(clippy::missing_safety_doc, reason = "cxx drops the doc comments")]
mod bridge;
mod cache;
mod compile;
mod model;
mod sharing;

pub use compile::{BuildOptions, MAKE_FLAGS, SPEED_FLAGS, lint};
pub use model::{Library, Model, Pin};
