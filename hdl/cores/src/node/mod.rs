//! A cluster's node: reliable links, a switch, route tables and endpoints.
//!
//! Ports: with `node_id` strapped, frames flow after reset. `tdest` and `tid` are node numbers.
//! While `reroute` is high, everything in the switch and links is dropped and `route` may be
//! written. `wait` shows what the packet at the head of each queue wants: a queue for each link and
//! virtual channel, then one for each endpoint.
//! Timing: 11 cycles from a symbol in to that symbol out, or 13 with virtual channels. No output
//! depends on an input in the same cycle.
//! Reset: drops everything inside, clears the counts, and loads the built-in routes unless others
//! have been written.

mod class_registers;
mod detour_registers;
mod fabric;
mod parts;
mod route_registers;
mod routes;
mod shape;
mod wiring;

use linkloom_verilog::dialect::*;

use crate::collective::{AnswersOut, Collectives, RequestsIn};
use crate::control::mail::UartPins;
use crate::control::{Control, Splitter, Tuning};
use crate::endpoint::{Endpoint, FramesOut};
use crate::frames::Frames;
use crate::htoe::{
    Adapter, AxiMasterPort, AxiSlavePort, EventsOut, PacketsIn, PacketsOut, PeerState, TableIn,
};
use crate::lane::SymbolPort;
use crate::link::{Link, LinkState};
use crate::packet::Header;
use crate::primitives::Counter;
use crate::processor::{AxiLite, Plb};
use crate::router::Switch;
use crate::stream::AxisIn;
use crate::time::{GlobalCount, GlobalCounter};
use crate::traffic::{Lights, Traffic};
pub use class_registers::ClassRegisters;
pub use detour_registers::DetourRegisters;
pub use route_registers::RouteRegisters;
pub use routes::{RoutePort, Routes};
pub use shape::{Adaptive, Hop, NodeShape};

#[derive(LogicInterface, Default)]
pub struct Wait {
    /// One-hot over the links, then the endpoints.
    pub output: Wire<Out>,
    pub vc: Wire<Out>,
}

#[derive(LogicInterface, Default)]
pub struct MoreIn {
    pub axis: AxisIn,
}

#[derive(LogicInterface, Default)]
pub struct MoreOut {
    pub axis: FramesOut,
}

#[derive(LogicBlock, Default)]
pub struct Node {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node_id: Wire<In>,
    pub user_clk: Wire<In>,
    pub user_rst: Wire<Out>,
    pub s_axis: AxisIn,
    pub m_axis: FramesOut,
    pub s: FromOne<MoreIn>,
    pub m: FromOne<MoreOut>,
    pub s_collective: RequestsIn,
    pub m_collective: AnswersOut,
    pub global: GlobalCount,
    pub link_up: Wire<Out>,
    pub link_replay: Wire<Out>,
    pub link: Vec<LinkState>,
    pub loss_count: Wire<Out>,
    pub drop_count: Wire<Out>,
    pub reroute: Signal<In, Bit>,
    pub route: RoutePort,
    pub wait: Vec<Wait>,
    pub s_ht: Maybe<PacketsIn>,
    pub m_ht: Maybe<PacketsOut>,
    pub s_axi_mem: Maybe<AxiSlavePort>,
    pub m_axi_mem: Maybe<AxiMasterPort>,
    pub table: Maybe<TableIn>,
    pub table_ready: Wire<Out>,
    pub warm_reset: Wire<In>,
    pub cold_reset: Wire<In>,
    pub peer_up: Wire<Out>,
    pub peer: Vec<PeerState>,
    pub event: Maybe<EventsOut>,
    pub s_axi: AxiLite,
    pub plb: Plb,
    pub irq: Wire<Out>,
    pub traffic: Lights,
    pub uart: UartPins,
    pub tuning: Vec<Tuning>,
    pub phy: Vec<SymbolPort>,

    control: Vec<Control>,
    /// The node's own blocks on the register bus.
    slaves: Vec<Splitter>,
    route_registers: Vec<RouteRegisters>,
    /// On the last endpoint.
    frames: Vec<Frames>,
    detour_registers: Vec<DetourRegisters>,
    class_registers: Vec<ClassRegisters>,
    generator: Vec<Traffic>,
    memory: Vec<Adapter>,
    /// This node's own.
    time: Reg,
    number: Wire<Local>,
    /// `rst`, or a new number.
    restarts: Signal<Local, Bit>,
    reroutes: Signal<Local, Bit>,
    routes: Routes,
    links: Vec<Link>,
    switch: Switch,
    endpoints: Vec<Endpoint>,
    /// On the last local port.
    collectives: Vec<Collectives>,
    counter: Vec<GlobalCounter>,
    /// It lasts until every endpoint has finished the packet that it had begun.
    flushing: DFF<Bit>,
    fabric_reset: DFF<Bit>,
    endpoints_idle: Wire<Local>,
    frames_sent: Wire<Local>,
    frames_received: Wire<Local>,
    losses: Wire<Local>,
    drops: Wire<Local>,
    detoured: Wire<Local>,
    lost: Counter,
    dropped: Counter,

    header: Header,
    routing_bits: Field,
    link_count: Int,
    vcs: Int,
    spare_lookup: Int,
    users: Int,
    frames_slave: Int,
    detour_channels: Const,
    weights: Vec<Const>,
    class_slave: Int,
    detour_slave: Int,
    detours_by_chance: Flag,
    engine_port: Int,
    engine_queue: Int,
    engine_slave: Int,
    counter_slave: Int,
    counter_lookup: Int,
    memory_slave: Int,
    memory_endpoint: Int,
    memory_is_axi: Flag,
}
