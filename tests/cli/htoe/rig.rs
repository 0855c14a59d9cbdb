//! The three designs that these tests share, since each is a C++ compile.

use std::sync::LazyLock;

use linkloom::circuit::build_rtl;
use linkloom::load::DesignArgs;
use linkloom_plan::htoe::{Exercise, HtoeSettings};
use linkloom_plan::{Core, Design};
use linkloom_sim::htoe::host::Host;
use linkloom_sim::htoe::network::{Network, Station};
use linkloom_sim::htoe::packet::Packet;
use linkloom_sim::htoe::{HtoeReport, Setup, exercise};
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_sim::{Observer, Report};

pub const PERFECT: &str = "switch.drop=0 switch.duplicate=0 switch.reorder=0 switch.corrupt=0";
pub const LOSSY: &str =
    "switch.drop=0.1 switch.duplicate=0.1 switch.reorder=0.1 switch.corrupt=0.02";

/// Makes `virtual-dimm.toml` two HyperTransport adapters on XGMII, with nothing mapped.
pub const BARE: &str = "memory.host=hypertransport memory.windows=[] memory.exports=[]";

/// In `htoe.toml` and `virtual-dimm.toml`.
pub const LIFE: u64 = 3125;
pub const DEAD: u64 = 62_500;

pub fn example(file: &str) -> String {
    format!("{}/examples/{file}", env!("CARGO_MANIFEST_DIR"))
}

pub fn design(file: &str, settings: &str) -> Design {
    let overrides = settings.split_whitespace().map(str::to_owned).collect();
    let file = example(file).into();
    DesignArgs { file, overrides }.load().unwrap()
}

pub fn library(file: &str, settings: &str) -> Library {
    Library::build(
        &build_rtl(&design(file, settings)).unwrap(),
        BuildOptions::default(),
    )
    .unwrap()
}

pub static FIVE: LazyLock<Library> = LazyLock::new(|| library("htoe.toml", ""));
pub static AXI_PAIR: LazyLock<Library> = LazyLock::new(|| library("virtual-dimm.toml", ""));
pub static BARE_PAIR: LazyLock<Library> = LazyLock::new(|| library("virtual-dimm.toml", BARE));

/// Where the others see a node's memory in `htoe.toml`.
pub fn at(node: u64, offset: u64) -> u64 {
    0x1_0000_0000 + (node << 20) + offset
}

pub struct Rig {
    pub net: Network,
    pub htoe: HtoeSettings,
    pub exercise: Exercise,
}

impl Rig {
    pub fn new(file: &str, settings: &str, libraries: &[&Library]) -> Self {
        let Core::Htoe { htoe, exercise } = design(file, settings).core else {
            panic!("{file} has no adapters");
        };
        let station = |(node, library): (usize, &&Library)| {
            Station::new(library, library.instantiate(), node, exercise.seed).unwrap()
        };
        let stations = libraries.iter().enumerate().map(station).collect();
        let net = Network::new(&htoe, stations, exercise.switch, exercise.seed);
        let htoe = *htoe;
        Rig {
            net,
            htoe,
            exercise,
        }
    }

    pub fn five(settings: &str) -> Self {
        Rig::new("htoe.toml", &format!("{PERFECT} {settings}"), &[&*FIVE; 5])
    }

    #[track_caller]
    pub fn up(mut self) -> Self {
        self.wait_for_links();
        self
    }

    #[track_caller]
    pub fn wait_for_links(&mut self) {
        assert!(self.net.run_until(DEAD, |net| net.all_are_up()));
        self.run(20);
    }

    pub fn host(&mut self, node: usize) -> &mut Host {
        &mut self.net.stations[node].host
    }

    pub fn get(&self, node: usize, port: &str) -> u64 {
        self.net.stations[node].get(port).unwrap()
    }

    pub fn run(&mut self, cycles: u64) {
        self.net.run_until(cycles, |_| false);
    }

    pub fn send(&mut self, node: usize, packet: Packet) {
        self.host(node).outgoing.push_back(packet);
    }

    #[track_caller]
    pub fn answer(&mut self, node: usize) -> Packet {
        let has_come = |net: &mut Network| !net.stations[node].host.answers.is_empty();
        assert!(self.net.run_until(2 * DEAD, has_come), "no response");
        assert_eq!(self.net.complaints(), [""; 0]);
        self.host(node).answers.pop_front().unwrap().1
    }

    #[track_caller]
    pub fn ask(&mut self, node: usize, request: Packet) -> Packet {
        self.send(node, request);
        self.answer(node)
    }

    /// The next frame from `node` that has a packet in it.
    #[track_caller]
    pub fn next_frame_with_packets(&mut self, node: usize) -> Vec<u8> {
        let mut found = None;
        self.net.run_until(1000, |net| {
            let frames = net.sent.iter().filter(|(from, _)| *from == node);
            let is_full = |bytes: &Vec<u8>| bytes[24..bytes.len() - 8].iter().any(|&it| it != 0);
            found = frames.map(|(_, frame)| frame.bytes.clone()).find(is_full);
            found.is_some()
        });
        found.expect("no frame had packets")
    }

    pub fn random_traffic(&mut self) -> Report<HtoeReport> {
        let setup = Setup {
            exercise: &self.exercise,
            htoe: &self.htoe,
            trial: None,
        };
        exercise(&mut self.net, setup, Observer::default()).unwrap()
    }

    #[track_caller]
    pub fn passes(&mut self) -> HtoeReport {
        let report = self.random_traffic();
        assert!(report.passed, "{report:#?}");
        report.details
    }
}
