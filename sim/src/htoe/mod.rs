//! Adapters with memories around a faulty Ethernet switch, checked against a reference memory.

mod axi_bus;
mod capture;
pub mod ethernet;
pub mod host;
pub mod memory;
pub mod network;
pub mod packet;
mod packet_bus;
pub mod requester;
mod run;
pub mod switch;

use linkloom_plan::htoe::{Exercise, HtoeSettings, Map};
use serde::Serialize;

use crate::Latency;
pub use run::{exercise, simulate};
use switch::SwitchCounts;

/// Addresses, and the data to write there.
pub type TableWrites = Vec<(usize, u32)>;

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub exercise: &'a Exercise,
    pub htoe: &'a HtoeSettings,
    /// A map in place of the design's, and for each node the table writes that set it up.
    pub trial: Option<(&'a Map, &'a [TableWrites])>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct HtoeReport {
    /// The design maps nothing, so the run wrote a map of its own.
    pub trial_map: bool,
    /// Cycles from reset until every link was up.
    pub up_cycles: Option<u64>,
    /// Requests made, and those that ended as they should.
    pub sent: u64,
    pub delivered: u64,
    /// Responses to no open request, and posted writes taken more often than they were made.
    pub duplicated: u64,
    /// Requests never answered, and posted writes that vanished unreported.
    pub lost: u64,
    /// Wrong responses, and bytes of memory that differ from the reference.
    pub corrupted: u64,
    pub aborted: u64,
    pub poisoned: u64,
    /// Posted writes that a reset cost, and that the adapter reported.
    pub reported_lost: u64,
    pub link_resets: u64,
    pub replays: u64,
    /// With the counter pattern, what the word gained.
    pub counter: Option<u64>,
    /// Data moved for each node that made requests, as a fraction of 10 Gb/s.
    pub throughput: f64,
    pub payload_gbps: f64,
    /// From a non-posted request being made to the end of its response.
    pub latency: Latency,
    pub switch: SwitchCounts,
}
