//! Sizes a node's ports, and builds the blocks that its shape asks for.

use linkloom_registers::link::STATE_NAMES;
use linkloom_verilog::dialect::*;

use super::{
    ClassRegisters, DetourRegisters, MoreIn, MoreOut, Node, NodeShape, RoutePort, RouteRegisters,
    Routes, Wait, fabric,
};
use crate::collective::{AnswersOut, Collectives, RequestsIn};
use crate::control::mail::UartPins;
use crate::control::{Control, Splitter};
use crate::endpoint::{Endpoint, FramesOut};
use crate::frames::Frames;
use crate::htoe::{Adapter, AxiHost, EventsOut, PacketsIn, PacketsOut, PeerState, Shape, TableIn};
use crate::lane::SymbolPort;
use crate::link::{Link, LinkState};
use crate::primitives::{Counter, index_bits, value_bits};
use crate::processor::{AxiLite, Plb, irq};
use crate::router::WEIGHT_BITS;
use crate::time::{GlobalCount, GlobalCounter};
use crate::traffic::{Lights, TIME_BITS, Traffic};

const COUNT_BITS: usize = 32;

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
        let statuses: Vec<String> = STATE_NAMES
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
