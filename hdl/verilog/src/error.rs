//! Why a circuit has no exact Verilog.

use thiserror::Error;

/// A fault, and the block that has it.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("block `{block}`: {fault}")]
pub struct TranslateError {
    /// The path of field names from the top, such as `router8.switch.queue[3]`.
    pub block: String,
    pub fault: Fault,
}

/// What is wrong with a block. Signals are named as in its Rust source.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Fault {
    #[error("`{0}` would be a latch: assign it on every path through `update`")]
    Latch(String),
    #[error("nothing drives `{0}`")]
    Undriven(String),
    #[error("a combinational loop runs through `{}`", .0.join("`, `"))]
    Loop(Vec<String>),
    #[error("`{signal}` has no exact Verilog: {reason}")]
    Inexact { signal: String, reason: String },
}

impl Fault {
    pub(crate) fn inexact(signal: &str, reason: impl Into<String>) -> Self {
        Self::Inexact {
            signal: signal.to_owned(),
            reason: reason.into(),
        }
    }
}
