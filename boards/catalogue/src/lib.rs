//! Board files, and what each kind of transceiver can do. Does no I/O.

mod board;
mod kind;
mod text;
mod validate;

pub use board::{Board, Lane, Level, Output, Part, Pin, Reference};
pub use kind::{Code, Kind, Pll};
pub use text::{Ball, Label, Name};
pub use validate::Flaw;

/// The `board` key's values, and their files.
pub const BUILT_IN: [(&str, &str); 4] = [
    ("ecpix5", include_str!("../data/ecpix5.toml")),
    ("kc705", include_str!("../data/kc705.toml")),
    ("ml310", include_str!("../data/ml310.toml")),
    ("ml410", include_str!("../data/ml410.toml")),
];
