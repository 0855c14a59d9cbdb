//! Remote memory: HyperTransport or AXI4, over Ethernet or over a cluster node's links.
//!
//! `Engine` is all that does not depend on the host's bus or on the carrier. `Adapter` adds
//! those.

mod adapter;
mod axi;
mod cluster;
mod credits;
mod egress;
mod engine;
mod ethernet;
pub mod frame;
mod framer;
mod ingress;
mod link;
pub mod packet;
mod parser;
mod picker;
mod registers;
mod requests;
mod select;
mod shape;
pub mod tables;
mod tags;
mod ticket;
mod timers;
mod wiring;

pub use adapter::Adapter;
pub use axi::{AxiHost, AxiMasterPort, AxiSlavePort};
pub use link::PeerState;
pub use registers::MemoryBlocks;
pub use shape::{Carrier, HostSide, Shape, Timeouts};
pub use wiring::{EventsOut, PacketsIn, PacketsOut, TableIn};
