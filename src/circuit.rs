//! From a validated design to its circuit and its Verilog.

use anyhow::{Context, Result};
use linkloom_cores::aurora::{Aurora, AuroraShape, NativeFlowMode};
use linkloom_cores::bert::{Bert, Carrier};
use linkloom_cores::collective::Forest;
use linkloom_cores::control::{BusKind, ControlShape, CoreKind};
use linkloom_cores::htoe::Adapter;
use linkloom_cores::lane::{ChannelShape, SOFT_PCS_CYCLES};
use linkloom_cores::node::{Adaptive, Hop, Node, NodeShape};
use linkloom_cores::prbs::{Pattern, Prbs};
use linkloom_cores::primitives::index_bits;
use linkloom_cores::router::{Router, RouterShape};
use linkloom_plan::{
    AuroraSettings, BertMode, BertSettings, Bus, Choice, ControlSettings, Core, Design, NativeFlow,
    Network, NodeSettings, RouterSettings, TestPattern,
};
use linkloom_verilog::dialect::Block;
use linkloom_verilog::{Options, Rtl, translate};

use crate::htoe::{adapter_shape, memory_shape};
use crate::report::DesignFailed;

pub fn aurora_shape(link: &AuroraSettings) -> AuroraShape {
    AuroraShape {
        channel: ChannelShape {
            bytes: link.lane.bytes,
            lanes: link.lanes,
            delay: link.lane.delay_cycles() + if link.soft_pcs { SOFT_PCS_CYCLES } else { 0 },
        },
        streaming: link.streaming,
        native_flow: match link.nfc {
            NativeFlow::Off => None,
            NativeFlow::Immediate => Some(NativeFlowMode::Immediate),
            NativeFlow::Completion => Some(NativeFlowMode::Completion {
                frame_bytes: link.max_frame,
            }),
        },
        user_flow: link.ufc,
        crc: link.crc,
        soft_pcs: link.soft_pcs,
        control: None,
    }
}

pub fn node_shape(settings: &NodeSettings, network: &Network) -> NodeShape {
    let table = |node: usize| {
        let hop = |destination: usize| {
            let linkloom_plan::Hop { port, vc } = network.routes.hop(node, destination)?;
            Some(Hop {
                port,
                vc,
                detours: network.routes.detours(node, destination).into(),
            })
        };
        (0..network.hosts).map(hop).collect()
    };
    let after = |port: usize| {
        let built: u32 = (1 << settings.links) - 1;
        [false, true].map(|was_detour| u32::from(network.detours_after(port, was_detour)) & built)
    };
    NodeShape {
        channel: ChannelShape {
            bytes: settings.lane.bytes,
            lanes: 1,
            delay: settings.lane.delay_cycles(),
        },
        links: settings.links,
        vcs: settings.vcs,
        adaptive: settings.detours.map(|choice| Adaptive {
            after: (0..settings.links).map(after).collect(),
            is_indirect: network.has_indirect_routes(),
            is_random: choice == Choice::Random,
        }),
        weights: settings.classes.weights().to_vec(),
        least_buffer: settings.buffer.unwrap_or(0),
        mtu: settings.mtu,
        endpoints: settings.all_endpoints(),
        user_clock: settings.user_clock,
        hosts: network.hosts,
        design_hash: settings.design_hash(network),
        control: None,
        counter_master: settings.global_counter.map(|counter| counter.master),
        forest: settings.collectives.map(|collectives| Forest {
            bytes: collectives.bytes,
            trees: (network.trees.iter())
                .map(|it| Forest::edges(it.root, &it.members, &it.children))
                .collect(),
        }),
        memory: None,
        routes: (0..network.nodes).map(table).collect(),
    }
}

/// The design's registers, if it has any.
pub fn control_shape(design: &Design) -> Option<ControlShape> {
    let (settings, mhz): (&ControlSettings, f64) =
        (design.control.as_ref()?, design.core.clock_mhz()?);
    let (core, links, node_bits) = match &design.core {
        Core::Node { node, network, .. } => {
            (CoreKind::Node, node.links, index_bits(network.nodes).max(1))
        }
        Core::Bert { bert, .. } => (CoreKind::Bert, bert.channels, 0),
        Core::Htoe { .. } => (CoreKind::Htoe, 1, 0),
        _ => (CoreKind::Aurora, 1, 0),
    };
    let cycles_a_bit = |baud: u32| (mhz * 1e6 / f64::from(baud)).round() as usize;
    Some(ControlShape {
        core,
        links,
        node_bits,
        design_hash: design.hash(),
        clock_khz: (mhz * 1e3).round() as u32,
        uart_divisor: settings.baud.map(cycles_a_bit),
        bus: settings.bus.map(|bus| match bus {
            Bus::Axi => BusKind::Axi4Lite,
            Bus::Plb34 => BusKind::Plb34,
            Bus::Plb46 => BusKind::Plb46,
        }),
        has_bus_clock: settings.bus_mhz.is_some(),
        longest_frame: match &design.core {
            Core::Node { node, .. } if settings.frames => Some(node.mtu),
            Core::Aurora { link, .. } if settings.frames => Some(link.max_frame),
            _ => None,
        },
        tester: settings.tester,
        traffic: settings.traffic,
        tuning: settings.tuning,
        global_counter: matches!(&design.core, Core::Node { node, .. } if node.global_counter.is_some()),
        trees: match &design.core {
            Core::Node { network, .. } => network.trees.len(),
            _ => 0,
        },
        awaits_number: settings.awaits_number,
        classes: match &design.core {
            Core::Node { node, .. } if node.classes.count() > 1 => node.classes.count(),
            _ => 0,
        },
        is_adaptive: matches!(&design.core, Core::Node { network, .. } if network.is_adaptive),
        memory: memory_shape(design).map(|shape| shape.blocks()),
    })
}

pub fn router_shape(settings: &RouterSettings) -> RouterShape {
    RouterShape {
        ports: settings.ports,
        width: settings.width,
        vcs: settings.vcs,
        buffer: settings.buffer,
        keep: settings.keep,
    }
}

pub fn carrier(settings: &BertSettings) -> Carrier {
    let (bytes, delay) = (settings.lane.bytes, settings.lane.delay_cycles());
    match settings.mode {
        BertMode::Aurora => Carrier::Aurora { bytes, delay },
        BertMode::Raw => Carrier::Raw { bytes },
    }
}

fn pattern(named: TestPattern) -> Pattern {
    match named {
        TestPattern::Prbs7 => Pattern::PRBS7,
        TestPattern::Prbs9 => Pattern::PRBS9,
        TestPattern::Prbs11 => Pattern::PRBS11,
        TestPattern::Prbs15 => Pattern::PRBS15,
        TestPattern::Prbs20 => Pattern::PRBS20,
        TestPattern::Prbs23 => Pattern::PRBS23,
        TestPattern::Prbs31 => Pattern::PRBS31,
        TestPattern::Window => Pattern::WINDOW,
    }
}

/// The design's core, and the words by which each file's header says where it came from.
pub fn build_core(design: &Design) -> (Box<dyn Block>, String) {
    let name = &design.name;
    let control: Option<ControlShape> = control_shape(design);
    let (circuit, settings): (Box<dyn Block>, String) = match &design.core {
        Core::Aurora { link, .. } => (
            Box::new(Aurora::new(AuroraShape {
                control,
                ..aurora_shape(link)
            })),
            link.to_string(),
        ),
        Core::Node { node, network, .. } => (
            Box::new(Node::new(&NodeShape {
                control,
                memory: memory_shape(design),
                ..node_shape(node, network)
            })),
            format!("{}, {node}", network.topology),
        ),
        Core::Router { router, .. } => (
            Box::new(Router::new(router_shape(router))),
            router.to_string(),
        ),
        Core::Bert { bert, .. } => {
            let patterns: Vec<Pattern> = bert.patterns.iter().copied().map(pattern).collect();
            let tester: Bert = Bert::new(bert.channels, &patterns, carrier(bert));
            let tester: Bert = match control {
                Some(control) => tester.with_registers(&control, carrier(bert)),
                None => tester,
            };
            (Box::new(tester), bert.to_string())
        }
        Core::Htoe { htoe, .. } => (
            Box::new(Adapter::new(
                &adapter_shape(htoe, control.is_some()),
                control,
            )),
            htoe.to_string(),
        ),
        Core::Prbs { prbs, .. } => (
            Box::new(Prbs::new(pattern(prbs.pattern), prbs.width)),
            prbs.to_string(),
        ),
    };
    let origin = format!("the design \"{name}\" ({}: {settings})", design.core.name());
    (circuit, origin)
}

/// The design's Verilog. It depends on nothing but the settings that shape the circuit.
pub fn build_rtl(design: &Design) -> Result<Rtl> {
    let (circuit, origin) = build_core(design);
    let (name, origin) = (&design.name, &origin);
    translate(&*circuit, &Options { name, origin })
        .with_context(|| format!("cannot translate `{name}` to Verilog"))
        .map_err(|error| DesignFailed(error).into())
}
