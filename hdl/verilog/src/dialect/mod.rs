//! What circuits import: rust-hdl, and additions to it that this back end understands.
//!
//! rust-hdl fixes every width at compile time. [`Wire`] and [`Reg`] take theirs at run time, so a
//! design file can choose sizes without a rebuild. They carry [`Word`]s.

mod about;
mod constant;
mod groups;
mod reg;
mod wire;
mod word;

pub use about::About;
pub use constant::{Const, Field, Flag, Int};
pub use groups::{FromOne, Maybe, optional};
pub use reg::Reg;
pub use wire::{Wire, wires};
pub use word::{MAX_WIDTH, Word};

pub use crate::{clock, dff_setup};
pub use rust_hdl::prelude::{
    Bit, Bits, Block, Clock, Constant, DFF, In, LiteralType, Local, Logic, LogicBlock,
    LogicInterface, LogicJoin, LogicLink, LogicState, LogicStruct, Out, Signal, Synth, TimingInfo,
    ToBits, TypeDescriptor, TypeField, TypeKind, VCDValue, Verilog, VerilogLiteral, Wrapper, ast,
    bit_cast, block, clog2, hdl_gen, logic, probe, synth, type_descriptor,
};

/// The width of a default `Wire`, `Reg`, `Const`, `Int`, `Flag` or `Field`. Defaults let a block's
/// constructor end in `..Self::default()`, and this makes forgetting one of them an error.
pub(crate) const UNSET: usize = usize::MAX;

/// Type names by which the back end recognises the additions among rust-hdl's atoms.
pub(crate) mod tag {
    pub const ABOUT: &str = "linkloom::About";
    pub const FIELD: &str = "linkloom::Field";
    pub const UNREGISTERED: &str = "linkloom::Unregistered";
    pub const INT: &str = "linkloom::Int";
    pub const WORD: &str = "linkloom::Word";
}

/// Passes a clock on to sub-blocks. Unlike rust-hdl's macro, it accepts `block[i]`.
#[macro_export]
macro_rules! clock {
    ($me:ident, $clock:ident, $($block:ident $([$index:expr])*),+ $(,)?) => {
        $($me.$block$([$index])*.clock.next = $me.$clock.val();)+
    };
}

/// Clocks registers and makes them hold their values unless a later statement says otherwise.
/// Unlike rust-hdl's macro, it accepts `register[i]`.
#[macro_export]
macro_rules! dff_setup {
    ($me:ident, $clock:ident, $($reg:ident $([$index:expr])*),+ $(,)?) => {
        $($me.$reg$([$index])*.clock.next = $me.$clock.val();)+
        $($me.$reg$([$index])*.d.next = $me.$reg$([$index])*.q.val();)+
    };
}
