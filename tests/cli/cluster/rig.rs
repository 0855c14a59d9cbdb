//! A few builds of the node, on which any network that fits can run.

use std::io;
use std::sync::LazyLock;

use linkloom::circuit::build_rtl;
use linkloom_plan::{Action, Core, Design, Pattern, Source, TraceFrame};
use linkloom_sim::cluster::{Cluster, ClusterReport, Setup};
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_sim::{Observer, Report};
use linkloom_verilog::Rtl;

pub type Outcome = Report<ClusterReport>;

/// Three nodes in a row, with small packets: quick to run, and node 1 only passes on what 0 and 2
/// say to each other.
pub const ROW: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\n\
    [network]\ntopology = 'mesh'\nsize = 3\nmtu = 64\n[sim]\ncycles = 10000\nbytes = [1, 200]\n";

/// Up to 16 nodes of 4 links.
const GENERAL: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 4\nrouter.vcs = 2\n\
    sim = { load = 1, cycles = 4000, bytes = [1, 600] }\n";

/// Every option that the others leave out.
const OPTIONS: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\nlink.bytes = 4\n\
    cable.length_m = 100\nendpoint = { count = 2, user_clock = true }\n\
    network = { topology = 'mesh', size = 3, mtu = 128 }\nsim = { cycles = 10000, bytes = [1, 400] }\n";

pub static ROW_RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(ROW, "", |_| {}));
pub static GENERAL_RIG: LazyLock<Rig> =
    LazyLock::new(|| Rig::new(GENERAL, "network.size=[4,4]", |_| {}));
pub static OPTIONS_RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(OPTIONS, "", |_| {}));

pub struct Rig {
    text: &'static str,
    built: Design,
    pub library: Library,
}

/// `settings` are `section.key=value`, parted by semicolons.
fn read(text: &str, settings: &str) -> Design {
    let overrides: Vec<_> = settings
        .split_terminator(';')
        .map(|it| it.trim().to_owned())
        .collect();
    let open = |_: &str| Err(io::ErrorKind::NotFound.into());
    Design::read(&Source::new("net.toml", text), &overrides, &open)
        .unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn setup(design: &Design) -> Setup<'_> {
    let Core::Node {
        node,
        network,
        traffic,
        scenario,
    } = &design.core
    else {
        panic!("not a node");
    };
    Setup {
        node,
        network,
        traffic,
        scenario,
    }
}

impl Rig {
    pub fn new(text: &'static str, settings: &str, edit: impl FnOnce(&mut Rtl)) -> Self {
        let built = read(text, settings);
        let mut rtl = build_rtl(&built).unwrap();
        edit(&mut rtl);
        let library = Library::build(&rtl, BuildOptions::default()).unwrap();
        Rig {
            text,
            built,
            library,
        }
    }

    pub fn design(&self, settings: &str) -> Design {
        read(self.text, settings)
    }

    /// Routes other than the built-in ones go in through the route port.
    pub fn cluster<'a>(&self, design: &'a Design) -> Cluster<'a> {
        let mut cluster =
            Cluster::new(|_| &self.library, setup(design), Observer::default()).unwrap();
        let routes = setup(design).network.routes.clone();
        if routes != setup(&self.built).network.routes {
            cluster.apply(&Action::Reroute {
                dead: Vec::new(),
                routes,
            });
        }
        cluster
    }

    /// Plays frames of `[cycle, source, destination, bytes]`.
    pub fn play(&self, settings: &str, frames: impl IntoIterator<Item = [usize; 4]>) -> Outcome {
        let frame = |[cycle, source, destination, bytes]: [usize; 4]| TraceFrame {
            cycle: cycle as u64,
            source,
            destination,
            bytes,
        };
        let mut frames: Vec<_> = frames.into_iter().map(frame).collect();
        frames.sort_by_key(|frame| frame.cycle);
        let mut design = self.design(settings);
        let Core::Node { traffic, .. } = &mut design.core else {
            panic!("not a node")
        };
        traffic.pattern = Pattern::Trace(frames);
        self.cluster(&design).run(Observer::default())
    }

    pub fn run(&self, settings: &str) -> Outcome {
        self.cluster(&self.design(settings))
            .run(Observer::default())
    }

    /// Runs, and asserts that every frame arrived.
    #[track_caller]
    pub fn delivers_all(&self, settings: &str) -> ClusterReport {
        all_delivered(self.run(settings), settings)
    }
}

#[track_caller]
pub fn passed(outcome: Outcome, what: &str) -> ClusterReport {
    assert!(
        outcome.passed,
        "{what}: {:#?} {:#?}",
        outcome.failures, outcome.details.hang
    );
    outcome.details
}

#[track_caller]
pub fn all_delivered(outcome: Outcome, what: &str) -> ClusterReport {
    let report = passed(outcome, what);
    let counts = report.frames.counts;
    assert!(
        counts.sent >= 20 && counts.delivered == counts.sent,
        "{what}: {counts:?}"
    );
    report
}
