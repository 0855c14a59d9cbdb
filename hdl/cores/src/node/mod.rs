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
mod route_registers;
mod routes;
mod shape;

use linkloom_verilog::dialect::*;

use crate::collective::{AnswersOut, Collectives, RequestsIn};
use crate::control::bus::AccessOut;
use crate::control::mail::UartPins;
use crate::control::{Control, MailPort, Splitter, Tuning, ViewOut};
use crate::endpoint::{Endpoint, FramesOut};
use crate::frames::Frames;
use crate::htoe::{
    Adapter, AxiHost, AxiMasterPort, AxiSlavePort, EventsOut, PacketsIn, PacketsOut, PeerState,
    Shape, TableIn,
};
use crate::lane::SymbolPort;
use crate::link::{Link, LinkState, STATUS_NAMES};
use crate::packet::Header;
use crate::primitives::{Counter, index_bits, value_bits};
use crate::processor::{AxiLite, Plb, irq};
use crate::router::{DrainOut, Switch, WEIGHT_BITS};
use crate::stream::{AxisIn, WordsOut};
use crate::takeover::{AxisSource, Borrower, FramesIn};
use crate::time::{GlobalCount, GlobalCounter, TimePort};
use crate::traffic::{Lights, TIME_BITS, Traffic};
pub use class_registers::ClassRegisters;
pub use detour_registers::DetourRegisters;
pub use route_registers::RouteRegisters;
pub use routes::{RoutePort, Routes};
pub use shape::{Adaptive, Hop, NodeShape};

const COUNT_BITS: usize = 32;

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

impl Node {
    pub fn new(shape: &NodeShape) -> Self {
        let NodeShape {
            links, endpoints, ..
        } = *shape;
        let (packet, output_bits) = (shape.packet(), shape.tag_bits());
        let vcs: usize = packet.vcs;
        let adaptive = shape.adaptive.as_ref();
        let frames_in = || packet.stream().axis_in();
        let has_traffic: bool = shape.control.is_some_and(|control| control.traffic);
        let longest_frame: Option<usize> = shape.control.and_then(|control| control.longest_frame);
        let memory: Option<&Shape> = shape.memory.as_ref();
        let (peers, id_bits) = memory.map_or((0, None), |it| (it.peers, it.host.id_bits()));
        let has_packets: bool = memory.is_some() && id_bits.is_none();
        let users: usize = endpoints - usize::from(longest_frame.is_some()) - memory.iter().len();
        let detour_slave: usize = 1 + usize::from(has_traffic) + endpoints - users;
        let class_slave: usize = detour_slave + usize::from(adaptive.is_some());
        let engines: usize = shape.local_ports() - endpoints;
        let counters: usize = shape.counter_master.is_some().into();
        let engine_slave: usize = class_slave + shape.classes().min(1);
        let counted_bits: usize = value_bits(endpoints);
        let statuses: Vec<String> = STATUS_NAMES
            .iter()
            .enumerate()
            .map(|(code, name)| format!("{code} {name}"))
            .collect();
        let summary: String = format!(
            "A node of a cluster of {}, with {links} reliable links of {} bytes.\n\n\
             Strap `node_id`, and frames flow after reset. `tdest` and `tid` are node numbers. A frame longer \
             than {} bytes arrives in pieces, which may interleave with other senders'. `m_axis_tuser` ends a \
             frame whose rest was lost. A link's `status` is: {}. `rst` is synchronous and active high. Tie \
             `reroute` and `route_*` low if the routes never change.",
            shape.routes.len(),
            packet.bytes,
            shape.mtu,
            statuses.join(", "),
        );
        Self {
            about: About::new("node", summary),
            node_id: Wire::new(packet.node_bits),
            user_clk: Wire::new(shape.user_clock.into()),
            user_rst: Wire::new(if shape.user_clock { users } else { 0 }),
            s_axis: frames_in(),
            m_axis: FramesOut::new(packet),
            s: FromOne((1..users).map(|_| MoreIn { axis: frames_in() }).collect()),
            m: FromOne(
                (1..users)
                    .map(|_| MoreOut {
                        axis: FramesOut::new(packet),
                    })
                    .collect(),
            ),
            s_collective: RequestsIn::new(shape.engine()),
            m_collective: AnswersOut::new(shape.engine()),
            collectives: optional(
                shape
                    .engine()
                    .zip(shape.forest.as_ref())
                    .map(|(engine, forest)| {
                        Collectives::new(engine, forest, shape.control.is_some())
                    }),
            ),
            engine_port: Int(links + endpoints),
            engine_queue: Int(links * vcs + endpoints),
            engine_slave: Int(engine_slave),
            global: GlobalCount::new(counters > 0),
            counter: optional(shape.counter_master.map(|master| {
                GlobalCounter::new(shape, master, usize::from(has_traffic) * TIME_BITS)
            })),
            counter_slave: Int(engine_slave + engines),
            counter_lookup: Int(shape.outputs() + usize::from(shape.control.is_some())),
            link_up: Wire::new(links),
            link_replay: Wire::new(links),
            link: (0..links).map(|_| LinkState::new(shape.link())).collect(),
            loss_count: Wire::new(COUNT_BITS),
            drop_count: Wire::new(COUNT_BITS),
            route: RoutePort::new(shape),
            wait: (0..links * vcs + shape.local_ports())
                .map(|_| Wait {
                    output: Wire::new(shape.outputs()),
                    vc: Wire::new(index_bits(vcs)),
                })
                .collect(),
            phy: (0..links).map(|_| SymbolPort::new(shape.channel)).collect(),
            uart: UartPins::of(shape.control),
            tuning: shape
                .control
                .iter()
                .flat_map(|control| control.tuning_ports())
                .collect(),
            control: optional(
                shape.control.map(|control| {
                    Control::new(&control, shape.link().view(), shape.local_ports())
                }),
            ),
            slaves: optional(
                shape
                    .control
                    .map(|_| Splitter::new(engine_slave + engines + counters)),
            ),
            s_axi: AxiLite::of(shape.control),
            plb: Plb::of(shape.control),
            irq: irq(shape.control),
            traffic: Lights::new(has_traffic),
            frames: optional(
                longest_frame.map(|longest| Frames::new(packet.stream(), longest, true)),
            ),
            users: Int(users),
            s_ht: Maybe::new(has_packets.then(PacketsIn::default)),
            m_ht: Maybe::new(has_packets.then(PacketsOut::default)),
            s_axi_mem: Maybe::new(id_bits.map(AxiHost::slave_port)),
            m_axi_mem: Maybe::new(id_bits.map(|_| AxiHost::master_port())),
            table: Maybe::new(memory.map(|_| TableIn::new())),
            table_ready: Wire::new(memory.iter().len()),
            warm_reset: Wire::new(peers),
            cold_reset: Wire::new(peers),
            peer_up: Wire::new(peers),
            peer: memory
                .iter()
                .flat_map(|it| (0..peers).map(|_| PeerState::new(it)))
                .collect(),
            event: Maybe::new(memory.map(|_| EventsOut::new())),
            memory: optional(memory.map(|it| Adapter::new(it, None))),
            memory_slave: Int(detour_slave - 1),
            memory_endpoint: Int(endpoints - 1),
            memory_is_axi: Flag::new(id_bits.is_some()),

            frames_slave: Int(1 + usize::from(has_traffic)),
            generator: optional(has_traffic.then(|| Traffic::new(packet.stream()))),
            time: Reg::new(usize::from(has_traffic) * TIME_BITS),
            route_registers: optional(shape.control.map(|_| RouteRegisters::new(shape))),
            number: Wire::new(packet.node_bits),
            routes: Routes::new(shape),
            links: (0..links)
                .map(|_| Link::new(shape.link(), output_bits))
                .collect(),
            switch: fabric::switch(shape),
            endpoints: (0..endpoints)
                .map(|e| {
                    let endpoint: Endpoint = Endpoint::new(
                        packet,
                        shape.hosts,
                        output_bits,
                        shape.user_clock && e < users,
                    );
                    if e == 0 && has_traffic {
                        endpoint.lending(packet)
                    } else {
                        endpoint
                    }
                })
                .collect(),
            endpoints_idle: Wire::new(endpoints),
            frames_sent: Wire::new(counted_bits),
            frames_received: Wire::new(counted_bits),
            spare_lookup: Int(shape.outputs()),
            detour_registers: optional(
                shape
                    .control
                    .and(adaptive)
                    .map(|it| DetourRegisters::new(links, it.is_random)),
            ),
            detoured: Wire::new(shape.control.map_or(0, |_| shape.detour_bits())),
            detour_channels: Word::from_bits(
                (0..vcs).map(|vc| vc % shape.channels_a_class() == shape.vcs),
            )
            .into(),
            weights: (shape.weights[..shape.classes()].iter())
                .map(|&weight| Const::new(WEIGHT_BITS, weight))
                .collect(),
            class_registers: optional(
                shape
                    .control
                    .filter(|_| shape.classes() > 0)
                    .map(|_| ClassRegisters::new(shape.classes())),
            ),
            class_slave: Int(class_slave),
            detour_slave: Int(detour_slave),
            detours_by_chance: Flag::new(adaptive.is_some_and(|it| it.is_random)),
            losses: Wire::new(value_bits(shape.local_ports())),
            drops: Wire::new(value_bits(2 * endpoints)),
            lost: Counter::new(COUNT_BITS, shape.local_ports()),
            dropped: Counter::new(COUNT_BITS, 2 * endpoints),
            header: packet.header(),
            routing_bits: packet.routing_bits(),
            link_count: Int(links),
            vcs: Int(vcs),
            ..Self::default()
        }
    }
}

impl Logic for Node {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            routes,
            switch,
            flushing,
            fabric_reset,
            lost,
            dropped
        );
        self.number.next = self.node_id.val();
        self.restarts.next = self.rst.val();
        self.reroutes.next = self.reroute.val();
        RoutePort::link(&mut self.route, &mut self.routes.route);
        for only in 0..self.control.len() {
            clock!(self, clock, control[only], route_registers[only]);
            self.control[only].rst.next = self.rst.val();
            UartPins::link(&mut self.uart, &mut self.control[only].uart);
            AxiLite::link(&mut self.s_axi, &mut self.control[only].s_axi);
            Plb::link(&mut self.plb, &mut self.control[only].plb);
            self.irq.next = self.control[only].irq.val();
            self.control[only].node.strapped.next = self.node_id.val();
            self.number.next = self.control[only].node.number.val();
            self.restarts.next =
                self.rst.val() || self.control[only].node.is_renumbered.val().any();
            self.control[only].counts.frames_sent.next = self.frames_sent.val();
            self.control[only].counts.frames_received.next = self.frames_received.val();
            self.control[only].counts.losses.next = self.losses.val();
            self.control[only].counts.drops.next = self.drops.val();
            for l in 0..self.links.len() {
                self.links[l].lane_rst.next = self.rst.val().into();
                self.links[l].hold.next = !self.control[only].node.has_number.val();
                ViewOut::join(&mut self.links[l].view[0], &mut self.control[only].link[l]);
                MailPort::join(&mut self.control[only].mail[l], &mut self.links[l].mail[0]);
            }
            for l in 0..self.tuning.len() {
                Tuning::link(&mut self.tuning[l], &mut self.control[only].tuning[l]);
            }
            AccessOut::join(&mut self.control[only].slaves, &mut self.slaves[only].bus);

            AccessOut::join(
                &mut self.slaves[only].slave[0],
                &mut self.route_registers[only].bus,
            );
            self.route_registers[only].rst.next = self.rst.val();
            self.route_registers[only].is_quiet.next = self.control[only].is_quiet.val();
            self.route_registers[only].is_flushed.next =
                self.fabric_reset.q.val() && self.endpoints_idle.val().all();
            self.route_registers[only].is_loaded.next = self.routes.route.ready.val();
            self.route_registers[only].is_rewritten.next = self.routes.rewritten.val();
            self.reroutes.next = self.reroute.val() || self.route_registers[only].reroute.val();
            self.routes.route.restore.next =
                self.route.restore.val() || self.control[only].node.is_renumbered.val().any();
            if self.route_registers[only].write.val() {
                self.routes.route.write.next = true;
                self.routes.route.dest.next = self.route_registers[only].dest.val();
                self.routes.route.port.next = self.route_registers[only].port.val();
                self.routes.route.vc.next = self.route_registers[only].vc.val();
                self.routes.route.detours.next = self.route_registers[only].detours.val();
            }
            self.routes.lookup[self.spare_lookup.val()].look.next =
                self.route_registers[only].look.val();
            self.routes.lookup[self.spare_lookup.val()].header.next =
                self.route_registers[only].header.val();
            self.route_registers[only].found_tag.next =
                self.routes.lookup[self.spare_lookup.val()].output.val();
            self.route_registers[only].found_vc.next =
                self.routes.lookup[self.spare_lookup.val()].vc.val();
        }
        for only in 0..self.frames.len() {
            clock!(self, clock, frames[only]);
            self.frames[only].rst.next = self.restarts.val() || self.routes.loading.val();
            self.frames[only].loan.may_send.next = true;
            self.frames[only].loan.may_receive.next = true;
            AccessOut::join(
                &mut self.slaves[0].slave[self.frames_slave.val()],
                &mut self.frames[only].bus,
            );
            AxisSource::join(
                &mut self.frames[only].loan.sent,
                &mut self.endpoints[self.users.val()].s_axis,
            );
            FramesIn::join(
                &mut self.frames[only].loan.received,
                &mut self.endpoints[self.users.val()].m_axis,
            );
            self.control[0].wants_attention.next = self.frames[only].wants_attention.val();
        }
        clock!(self, clock, time);
        self.time.d.next = self.time.q.val() + 1;
        for only in 0..self.generator.len() {
            clock!(self, clock, generator[only]);
            self.generator[only].rst.next = self.endpoints[0].loan_rst.val().any();
            self.generator[only].node.next = self.number.val();
            self.generator[only].time.next = self.time.q.val();
            self.generator[only].time_is_shared.next = false;
            AccessOut::join(&mut self.slaves[0].slave[1], &mut self.generator[only].bus);
            Borrower::join(
                &mut self.generator[only].loan,
                &mut self.endpoints[0].loan[0],
            );
            Lights::link(&mut self.traffic, &mut self.generator[only].lights);
            self.control[0].counts.traffic.next = self.generator[only].events.val();
        }
        self.routes.rst.next = self.restarts.val();
        self.routes.node.next = self.number.val();
        self.flushing.d.next =
            self.reroutes.val() || (self.flushing.q.val() && !self.endpoints_idle.val().all());
        self.fabric_reset.d.next =
            self.restarts.val() || self.routes.loading.val() || self.flushing.d.val();
        self.switch.rst.next = self.fabric_reset.q.val();

        for l in 0..self.links.len() {
            clock!(self, clock, links[l]);
            self.links[l].rst.next = self.fabric_reset.q.val();
            self.links[l].node.next = self.number.val();
            self.links[l].port.next = l.into();
            SymbolPort::link(&mut self.phy[l], &mut self.links[l].phy);
            LinkState::link(&mut self.link[l], &mut self.links[l].state);
            self.link_up.next = self.link_up.val().replace_bit(l, self.links[l].up.val());
            self.link_replay.next = self
                .link_replay
                .val()
                .replace_bit(l, self.links[l].replays.val());

            self.routes.lookup[l].look.next = self.links[l].look.val();
            self.routes.lookup[l].header.next =
                self.links[l].header.val() >> self.routing_bits.val();
            self.links[l].next_output.next = self.routes.lookup[l].output.val();
            self.links[l].next_vc.next = self.routes.lookup[l].vc.val();
            for v in 0..self.vcs.val() {
                self.switch.arrival[l * self.vcs.val() + v].valid.next =
                    self.links[l].push.val().get_bit(v);
                self.switch.arrival[l * self.vcs.val() + v].word.next = self.links[l].word.val();
                self.switch.arrival[l * self.vcs.val() + v].last.next = self.links[l].last.val();
                self.switch.arrival[l * self.vcs.val() + v].tag.next = self.links[l].exit.val();
                DrainOut::join(
                    &mut self.switch.drain[l * self.vcs.val() + v],
                    &mut self.links[l].buffer[v],
                );
            }
            WordsOut::join(&mut self.switch.departure[l], &mut self.links[l].packets);
            self.switch.blocked[l].next = self.links[l].blocked.val();
        }

        AxisIn::link(&mut self.s_axis, &mut self.endpoints[0].s_axis);
        FramesOut::link(&mut self.m_axis, &mut self.endpoints[0].m_axis);
        for e in 1..self.users.val() {
            AxisIn::link(&mut self.s[e].axis, &mut self.endpoints[e].s_axis);
            FramesOut::link(&mut self.m[e].axis, &mut self.endpoints[e].m_axis);
        }
        for only in 0..self.memory.len() {
            clock!(self, clock, memory[only]);
            self.memory[only].rst.next = self.restarts.val();
            self.memory[only].node_id.next = self.number.val();
            if self.memory_is_axi.val() {
                AxiSlavePort::link(
                    &mut self.s_axi_mem.present,
                    &mut self.memory[only].s_axi_mem.present,
                );
                AxiMasterPort::link(
                    &mut self.m_axi_mem.present,
                    &mut self.memory[only].m_axi_mem.present,
                );
            } else {
                PacketsIn::link(&mut self.s_ht.present, &mut self.memory[only].s_ht.present);
                PacketsOut::link(&mut self.m_ht.present, &mut self.memory[only].m_ht.present);
            }
            TableIn::link(&mut self.table.present, &mut self.memory[only].table);
            self.table_ready.next = self.memory[only].table_ready.val().into();
            self.memory[only].warm_reset.next = self.warm_reset.val();
            self.memory[only].cold_reset.next = self.cold_reset.val();
            self.peer_up.next = self.memory[only].peer_up.val();
            for p in 0..self.peer.len() {
                PeerState::link(&mut self.peer[p], &mut self.memory[only].peer[p]);
            }
            EventsOut::link(&mut self.event.present, &mut self.memory[only].event);
            for bus in 0..self.slaves.len() {
                AccessOut::join(
                    &mut self.slaves[bus].slave[self.memory_slave.val()],
                    &mut self.memory[only].bus.present,
                );
            }
            AxisSource::join(
                &mut self.memory[only].leaving.present,
                &mut self.endpoints[self.memory_endpoint.val()].s_axis,
            );
            FramesIn::join(
                &mut self.memory[only].arriving.present,
                &mut self.endpoints[self.memory_endpoint.val()].m_axis,
            );
        }
        self.frames_sent.next = 0.into();
        self.frames_received.next = 0.into();
        self.losses.next = 0.into();
        self.drops.next = 0.into();
        for e in 0..self.endpoints.len() {
            clock!(self, clock, endpoints[e]);
            if e < self.users.val() {
                for only in 0..self.user_clk.width() {
                    self.endpoints[e].user_clk[only].next = self.user_clk.val().any().into();
                    self.user_rst.next = self
                        .user_rst
                        .val()
                        .replace_bit(e, self.endpoints[e].user_rst.val().any());
                }
            }
            self.endpoints[e].rst.next = self.routes.loading.val();
            self.endpoints[e].hush.next = self.rst.val();
            self.endpoints[e].node.next = self.number.val();
            self.endpoints[e].number.next = e.into();
            self.endpoints[e].wipe.next = self.routes.wipe.val();
            self.endpoints[e].wipe_address.next = self.routes.wipe_address.val();
            self.endpoints[e].flush.next = self.fabric_reset.q.val();
            self.endpoints_idle.next = self
                .endpoints_idle
                .val()
                .replace_bit(e, self.endpoints[e].is_idle.val());

            self.routes.lookup[self.link_count.val() + e].look.next = true;
            self.routes.lookup[self.link_count.val() + e].header.next =
                self.endpoints[e].header_start.val();
            self.endpoints[e].next_output.next =
                self.routes.lookup[self.link_count.val() + e].output.val();
            self.endpoints[e].next_vc.next = self.routes.lookup[self.link_count.val() + e].vc.val();
            WordsOut::join(
                &mut self.endpoints[e].sent,
                &mut self.switch.arrival[self.link_count.val() * self.vcs.val() + e],
            );
            WordsOut::join(
                &mut self.switch.departure[self.link_count.val() + e],
                &mut self.endpoints[e].received,
            );
            self.frames_sent.next = self.frames_sent.val() + self.endpoints[e].frame_sent.val();
            self.frames_received.next =
                self.frames_received.val() + self.endpoints[e].frame_received.val();
            self.losses.next = self.losses.val() + self.endpoints[e].lost.val();
            self.drops.next = self.drops.val()
                + self.endpoints[e].dropped.val().get_bit(0)
                + self.endpoints[e].dropped.val().get_bit(1);
        }

        for only in 0..self.switch.steering.len() {
            self.switch.steering[only].is_up.next = self.link_up.val();
            self.switch.steering[only].takes_none.next = false;
            self.switch.steering[only].is_random.next = self.detours_by_chance.val();
        }
        for only in 0..self.detour_registers.len() {
            clock!(self, clock, detour_registers[only]);
            self.detour_registers[only].rst.next = self.rst.val();
            AccessOut::join(
                &mut self.slaves[0].slave[self.detour_slave.val()],
                &mut self.detour_registers[only].bus,
            );
            self.switch.steering[0].takes_none.next = self.detour_registers[only].takes_none.val();
            self.switch.steering[0].is_random.next = self.detour_registers[only].is_random.val();
            for l in 0..self.links.len() {
                self.detoured.next = self.detoured.val().replace_bit(
                    l,
                    self.switch.departure[l].valid.val()
                        && self.switch.departure[l].last.val()
                        && self
                            .detour_channels
                            .val()
                            .get_bit(self.switch.departure[l].tag.val()),
                );
            }
            self.detour_registers[only].detoured.next = self.detoured.val();
            self.control[0].counts.detours.next = self.detour_registers[only].count.val();
        }

        for k in 0..self.weights.len() {
            self.switch.weight[k].next = self.weights[k].val();
        }
        for only in 0..self.class_registers.len() {
            clock!(self, clock, class_registers[only]);
            self.class_registers[only].rst.next = self.rst.val();
            AccessOut::join(
                &mut self.slaves[0].slave[self.class_slave.val()],
                &mut self.class_registers[only].bus,
            );
            for k in 0..self.weights.len() {
                self.class_registers[only].designed[k].next = self.weights[k].val();
                self.switch.weight[k].next = self.class_registers[only].weight[k].val();
            }
        }

        for only in 0..self.collectives.len() {
            clock!(self, clock, collectives[only]);
            self.collectives[only].rst.next = self.restarts.val();
            self.collectives[only].restore.next = self.routes.route.restore.val();
            self.collectives[only].flush.next = self.fabric_reset.q.val();
            self.collectives[only].node.next = self.number.val();
            RequestsIn::link(
                &mut self.s_collective,
                &mut self.collectives[only].s_collective,
            );
            AnswersOut::link(
                &mut self.m_collective,
                &mut self.collectives[only].m_collective,
            );
            self.routes.lookup[self.engine_port.val()].look.next = true;
            self.routes.lookup[self.engine_port.val()].header.next =
                self.collectives[only].header_start.val();
            self.collectives[only].next_output.next =
                self.routes.lookup[self.engine_port.val()].output.val();
            self.collectives[only].next_vc.next =
                self.routes.lookup[self.engine_port.val()].vc.val();
            WordsOut::join(
                &mut self.collectives[only].sent,
                &mut self.switch.arrival[self.engine_queue.val()],
            );
            WordsOut::join(
                &mut self.switch.departure[self.engine_port.val()],
                &mut self.collectives[only].received,
            );
            self.losses.next = self.losses.val() + self.collectives[only].lost.val();
            for bus in 0..self.slaves.len() {
                AccessOut::join(
                    &mut self.slaves[bus].slave[self.engine_slave.val()],
                    &mut self.collectives[only].bus[bus],
                );
            }
        }

        for only in 0..self.counter.len() {
            clock!(self, clock, counter[only]);
            self.counter[only].rst.next = self.routes.loading.val();
            self.counter[only].node.next = self.number.val();
            self.counter[only].own_time.next = self.time.q.val();
            GlobalCount::link(&mut self.global, &mut self.counter[only].global);
            self.routes.lookup[self.counter_lookup.val()].look.next = !self.reroutes.val();
            self.routes.lookup[self.counter_lookup.val()].header.next =
                self.counter[only].master.val();
            self.counter[only].toward_master.next =
                self.routes.lookup[self.counter_lookup.val()].output.val();
            for l in 0..self.links.len() {
                TimePort::join(&mut self.counter[only].link[l], &mut self.links[l].time[0]);
            }
            for g in 0..self.generator.len() {
                self.generator[g].time.next = self.counter[only].stamp.val();
                self.generator[g].time_is_shared.next = self.counter[only].stamp_is_shared.val();
            }
            for bus in 0..self.slaves.len() {
                AccessOut::join(
                    &mut self.slaves[bus].slave[self.counter_slave.val()],
                    &mut self.counter[only].bus[bus],
                );
            }
        }

        self.lost.clear.next = self.routes.loading.val();
        self.lost.step.next = self.losses.val();
        self.lost.snapshot.next = false;
        self.loss_count.next = self.lost.count.val();
        self.dropped.clear.next = self.routes.loading.val();
        self.dropped.step.next = self.drops.val();
        self.dropped.snapshot.next = false;
        self.drop_count.next = self.dropped.count.val();
        for q in 0..self.wait.len() {
            self.wait[q].output.next = self.switch.head[q].request.val();
            self.wait[q].vc.next = self.switch.head[q].word.val() >> self.header.vc.val();
        }
    }
}
