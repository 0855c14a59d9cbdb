//! The circuits of linkloom, in rust-hdl.
//!
//! Every block has one rising-edge clock and a synchronous, active-high `rst` unless it says
//! otherwise. Bit 0 and byte 0 go first.

// `#[hdl_gen]` accepts only loops over ranges and nested plain `if`s, and expands to pushes.
#![allow(
    clippy::needless_range_loop,
    clippy::collapsible_if,
    clippy::vec_init_then_push
)]

pub mod aurora;
pub mod bert;
pub mod collective;
pub mod control;
pub mod endpoint;
pub mod frames;
pub mod htoe;
pub mod lane;
pub mod link;
pub mod node;
pub mod packet;
pub mod pcs;
pub mod prbs;
pub mod primitives;
pub mod processor;
pub mod router;
pub mod stream;
pub mod takeover;
pub mod time;
pub mod traffic;
