//! Reads a linkloom design file into a validated design. Does no I/O.
//!
//! Text becomes raw settings that remember where they were written (`raw`). Each section's
//! reader asks for its keys (`reader`) and says what each may hold (`expect`). A setting that
//! nothing asked for is an error, so the readers are the only list of keys.

mod bert;
mod board;
mod cable;
mod classes;
mod collectives;
mod control;
mod counter;
mod design;
mod expect;
mod fields;
pub mod htoe;
mod link;
mod miswiring;
mod name;
mod network;
mod node;
mod prbs;
mod problem;
mod raw;
mod reader;
mod router;
mod scenario;
mod sim;
mod suggest;
mod trace;
mod traffic;

pub use bert::{BertMode, BertSettings, BertTest};
pub use board::{BoardSettings, Loopback, NodeId, Transceivers, UserModule};
pub use cable::CableSettings;
pub use classes::Classes;
pub use collectives::{Collective, CollectiveSettings, Operand, Operator, Rounds};
pub use control::{Bus, ControlSettings};
pub use counter::CounterSettings;
pub use design::{Core, Design, OpenFile};
pub use link::{AuroraSettings, LaneSettings, NativeFlow, cable_cycles};
pub use miswiring::Miswiring;
pub use network::{
    Cable, Channel, Clos, CutOff, Dragonfly, End, Flaw, Grid, Hop, MAX_VCS, Network, NoRoutes,
    Ports, Routes, Topology, Tree, Usage, prove,
};
pub use node::{Choice, NodeSettings};
pub use prbs::{ErrorTest, PrbsSettings, TestPattern};
pub use problem::{Problem, Problems, Source};
pub use router::RouterSettings;
pub use scenario::{Action, CableChange, Fault, Scenario};
pub use suggest::choose_from;
pub use trace::parse_trace;
pub use traffic::{MAX_FRAME_BYTES, Pattern, TraceFrame, Traffic};
