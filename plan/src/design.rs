//! A whole design: its name, its core and that core's sections.

use std::io;

use crate::bert::{self, BertSettings, BertTest};
use crate::board::{self, BoardSettings, NodeId};
use crate::cable::CableSettings;
use crate::control::{self, ControlContext, ControlSettings};
use crate::expect::{Refusal, word};
use crate::htoe::{self, Exercise, HtoeSettings, MemorySettings};
use crate::link::{self, AuroraSettings, LaneSettings};
use crate::name::design_name;
use crate::network::Network;
use crate::node::{self, DIGEST, NodeSettings};
use crate::prbs::{self, ErrorTest, PrbsSettings};
use crate::problem::{Problems, Source};
use crate::raw;
use crate::reader::Reader;
use crate::router::{self, RouterSettings};
use crate::scenario::Scenario;
use crate::sim::read_traffic;
use crate::traffic::Traffic;

/// Fetches a file that the design names, given the path as it was written.
pub type OpenFile<'a> = dyn Fn(&str) -> io::Result<Source> + 'a;

/// A design that passed every check.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// A plain Verilog identifier, safe in a script or a file name.
    pub name: String,
    pub core: Core,
    /// Its registers and the ways to them, if it has any.
    pub control: Option<ControlSettings>,
    /// Its remote memory: the `htoe` core's, or a node's option.
    pub memory: Option<MemorySettings>,
    pub board: Option<BoardSettings>,
}

/// What to build, with the sections that this core reads.
#[derive(Clone, Debug, PartialEq)]

pub enum Core {
    Aurora {
        link: AuroraSettings,
        traffic: Traffic,
    },
    Node {
        node: NodeSettings,
        network: Box<Network>,
        traffic: Traffic,
        scenario: Box<Scenario>,
    },
    Router {
        router: RouterSettings,
        traffic: Traffic,
    },
    Prbs {
        prbs: PrbsSettings,
        test: ErrorTest,
    },
    Bert {
        bert: BertSettings,
        test: BertTest,
    },
    Htoe {
        htoe: Box<HtoeSettings>,
        exercise: Exercise,
    },
}

impl Core {
    /// The frames that a simulation offers, unless the core is a tester.
    pub fn traffic(&self) -> Option<&Traffic> {
        match self {
            Core::Aurora { traffic, .. }
            | Core::Node { traffic, .. }
            | Core::Router { traffic, .. } => Some(traffic),
            _ => None,
        }
    }

    /// The transceivers and cable under its links, if it has links.
    pub fn lane(&self) -> Option<&LaneSettings> {
        match self {
            Core::Aurora { link, .. } => Some(&link.lane),
            Core::Node { node, .. } => Some(&node.lane),
            Core::Bert { bert, .. } => Some(&bert.lane),
            _ => None,
        }
    }

    /// Its clock, unless any would do.
    pub fn clock_mhz(&self) -> Option<f64> {
        match self {
            Core::Htoe { .. } => Some(htoe::CLOCK_MHZ),
            _ => self.lane().map(LaneSettings::clock_mhz),
        }
    }

    /// The value of the `core` key.
    pub fn name(&self) -> &'static str {
        match self {
            Core::Aurora { .. } => "aurora",
            Core::Node { .. } => "node",
            Core::Router { .. } => "router",
            Core::Prbs { .. } => "prbs",
            Core::Bert { .. } => "bert",
            Core::Htoe { .. } => "htoe",
        }
    }
}

#[derive(Clone, Copy)]
struct CoreKind {
    read: fn(&mut Reader, &OpenFile) -> Core,
    is_port: fn(&str) -> bool,
}

const CORES: [(&str, CoreKind); 6] = [
    (
        "aurora",
        CoreKind {
            read: read_aurora,
            is_port: link::is_aurora_port,
        },
    ),
    (
        "node",
        CoreKind {
            read: read_node,
            is_port: |name| node::is_port(name) || htoe::is_memory_port(name),
        },
    ),
    (
        "router",
        CoreKind {
            read: read_router,
            is_port: router::is_port,
        },
    ),
    (
        "prbs",
        CoreKind {
            read: read_prbs,
            is_port: prbs::is_port,
        },
    ),
    (
        "bert",
        CoreKind {
            read: read_bert,
            is_port: bert::is_port,
        },
    ),
    (
        "htoe",
        CoreKind {
            read: read_htoe,
            is_port: htoe::is_port,
        },
    ),
];

fn read_aurora(reader: &mut Reader, open: &OpenFile) -> Core {
    let link: AuroraSettings = AuroraSettings::read(reader);
    let traffic: Traffic = read_traffic(reader, Some(2), open);
    let outgrows: bool =
        link.nfc == link::NativeFlow::Completion && *traffic.bytes.end() > link.max_frame;
    let mend: &str = "shorten the frames, or raise `link.max_frame`";
    reader.refuse_if(
        outgrows,
        "sim.bytes",
        "is more than the receive buffer is sized for",
        mend,
    );
    let cannot_stall: bool = traffic.sink_stall > 0.0 && link.nfc == link::NativeFlow::Off;
    reader.refuse_if(
        cannot_stall,
        "sim.sink_stall",
        "needs `m_axis_tready`",
        "write `nfc = \"immediate\"` in `[link]`",
    );
    Core::Aurora { link, traffic }
}

fn read_node(reader: &mut Reader, open: &OpenFile) -> Core {
    let (node, network): (NodeSettings, Option<Network>) = NodeSettings::read(reader);
    let hosts: Option<usize> = network.as_ref().map(|network| network.hosts);
    Core::Node {
        node,
        scenario: Box::new(Scenario::read(reader, &node, network.as_ref())),
        network: Box::new(network.unwrap_or_default()),
        traffic: read_traffic(reader, hosts, open),
    }
}

fn read_router(reader: &mut Reader, open: &OpenFile) -> Core {
    let router = RouterSettings::read(reader);
    let ports = (!reader.was_refused("router.ports")).then_some(router.ports);
    let traffic = read_traffic(reader, ports, open);
    Core::Router { router, traffic }
}

fn read_prbs(reader: &mut Reader, _: &OpenFile) -> Core {
    let (cable, line_rate_gbps) = (CableSettings::read(reader), link::read_line_rate(reader));
    Core::Prbs {
        prbs: PrbsSettings::read(reader),
        test: ErrorTest::read(reader, cable, line_rate_gbps),
    }
}

fn read_bert(reader: &mut Reader, _: &OpenFile) -> Core {
    let bert = BertSettings::read(reader);
    let test = BertTest::read(reader, &bert);
    Core::Bert { bert, test }
}

fn read_htoe(reader: &mut Reader, _: &OpenFile) -> Core {
    let htoe: Box<HtoeSettings> = Box::new(HtoeSettings::read(reader));
    let exercise: Exercise = Exercise::read(reader, &htoe);
    Core::Htoe { htoe, exercise }
}

fn read_memory(reader: &mut Reader, core: &mut Core) -> Option<MemorySettings> {
    match core {
        Core::Htoe { htoe, .. } => Some(htoe.memory.clone()),
        Core::Node { node, network, .. } => {
            let memory: MemorySettings =
                MemorySettings::read_for_node(reader, node, network.hosts)?;
            node.memory_endpoint = true;
            Some(memory)
        }
        _ => None,
    }
}

fn read_control(
    reader: &mut Reader,
    core: &mut Core,
    board: Option<&BoardSettings>,
) -> Option<ControlSettings> {
    let context: ControlContext = ControlContext {
        clock_mhz: core.clock_mhz()?,
        carries_frames: core.traffic().is_some(),
        is_stream: matches!(core, Core::Aurora { link, .. } if link.streaming),
        can_test: matches!(core, Core::Node { .. }),
        // A core without links is only timed on a board, as it would be built without one.
        has_board: board::names_board(reader) && core.lane().is_some(),
        has_user_module: board.is_some_and(|board| board.user_module.is_some()),
        can_tune: board.is_some_and(|board| board.board.transceiver.can_tune()),
        awaits_number: board.is_some_and(|board| board.node_id == Some(NodeId::Ctl)),
    };
    let control: Option<ControlSettings> = ControlSettings::read(reader, context);
    let has_frames: bool = control.is_some_and(|control| control.frames);
    match core {
        Core::Node { node, .. } => node.processor_endpoint = has_frames,
        Core::Aurora { link, .. } => link.check_max_frame(reader, has_frames),
        _ => {}
    }
    control
}

impl Design {
    /// What a loaded FPGA is known by. Nodes that may share a cluster have the same one.
    pub fn hash(&self) -> u32 {
        match &self.core {
            Core::Node { node, network, .. } => node.design_hash(network),
            Core::Aurora { link, .. } => DIGEST.checksum(link.to_string().as_bytes()),
            Core::Bert { bert, .. } => DIGEST.checksum(bert.to_string().as_bytes()),
            Core::Htoe { htoe, .. } => DIGEST.checksum(htoe.to_string().as_bytes()),
            _ => DIGEST.checksum(self.name.as_bytes()),
        }
    }

    /// Validates a design file after applying `overrides`, each of the form `section.key=value`.
    pub fn read(file: &Source, overrides: &[String], open: &OpenFile) -> Result<Self, Problems> {
        let mut root = raw::parse(file)?;
        let malformed: Vec<_> = overrides
            .iter()
            .filter_map(|argument| raw::apply_override(&mut root, argument).err())
            .collect();
        let mut reader = Reader::new(&root, file.place(0..0));
        reader.report(malformed);

        let kind = reader.require("core", "\"router\"", word(&CORES));
        let is_port =
            |name: &str| control::is_port(name) || kind.is_some_and(|kind| (kind.is_port)(name));
        let name = reader.require("name", "\"my_design\"", design_name(is_port));
        let board_file = board::read_board(&mut reader, open);
        let read_core = |reader: &mut Reader, kind: CoreKind| {
            let mut core: Core = (kind.read)(reader, open);
            let board = BoardSettings::read(reader, board_file.as_ref(), &core, open);
            let control = read_control(reader, &mut core, board.as_ref());
            let memory = read_memory(reader, &mut core);
            if memory.is_some() && control.is_some_and(|control| control.awaits_number) {
                let reason: &str = "cannot be \"ctl\" beside `[memory]`: a new number would reset the adapter without its host";
                reader.accept::<()>(
                    "node_id",
                    Err(Refusal::new(reason, "write a number, or a list of pins")),
                );
            }
            (core, board, control, memory)
        };
        let core = kind.map(|kind| read_core(&mut reader, kind));
        if core.is_none() {
            // Any section may be meant, and its mistakes are worth reporting in the same run.
            for (_, kind) in CORES {
                read_core(&mut reader, kind);
            }
            reader.forgive_what_was_accepted();
        }

        reader.finish()?;
        let (name, (core, board, control, memory)) =
            name.zip(core).expect("a missing key is a problem");
        Ok(Design {
            name,
            core,
            control,
            memory,
            board,
        })
    }
}
