//! `linkloom check`

use std::fmt;

use anyhow::Result;
use linkloom_plan::{Core, Design, Pattern, RouterSettings, Traffic};
use serde::Serialize;

use crate::board::WithBoard;
use crate::check_aurora::AuroraReport;
use crate::check_node::NodeReport;
use crate::check_tester::TesterReport;
use crate::circuit::{carrier, router_shape};
use crate::htoe::{HtoeReport, WithMemory};
use crate::load::DesignArgs;
use crate::report::{Format, row};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> Result<()> {
    let design = args.design.load()?;
    match &design.core {
        Core::Aurora { link, traffic } => {
            print(args, &design, &AuroraReport::new(&design, link, traffic))
        }
        Core::Node {
            node,
            network,
            traffic,
            ..
        } => print(
            args,
            &design,
            &WithMemory {
                report: NodeReport::new(&design, node, network, traffic),
                memory: design.memory.as_ref(),
            },
        ),
        Core::Router { router, traffic } => print(
            args,
            &design,
            &RouterReport {
                name: &design.name,
                core: design.core.name(),
                router,
                derived: RouterSizes::of(router),
                sim: traffic,
            },
        ),
        Core::Bert { bert, test } => print(
            args,
            &design,
            &TesterReport::new(&design, bert, carrier(bert).width(), &test.errors),
        ),
        Core::Htoe { htoe, exercise } => {
            print(args, &design, &HtoeReport::new(&design, htoe, exercise))
        }
        Core::Prbs { prbs, test } => print(
            args,
            &design,
            &TesterReport::new(&design, prbs, prbs.width, test),
        ),
    }
}

fn print(args: &Args, design: &Design, core: &(impl Serialize + fmt::Display)) -> Result<()> {
    args.format.print(&WithBoard::new(design, core))
}

#[derive(Serialize)]
struct RouterReport<'a> {
    name: &'a str,
    core: &'a str,
    router: &'a RouterSettings,
    derived: RouterSizes,
    sim: &'a Traffic,
}

#[derive(Serialize)]
struct RouterSizes {
    queues_per_input: usize,
    port_bits: usize,
    buffer_bytes: usize,
    block_ram: bool,
}

impl RouterSizes {
    fn of(router: &RouterSettings) -> Self {
        let shape = router_shape(router);
        RouterSizes {
            queues_per_input: shape.queues(),
            port_bits: shape.port_bits(),
            buffer_bytes: router.ports * shape.queues() * router.buffer * router.width / 8,
            block_ram: shape.uses_block_ram(),
        }
    }
}

impl fmt::Display for RouterReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (router, sizes) = (self.router, &self.derived);
        let mut queues = format!("{} per input", sizes.queues_per_input);
        if sizes.queues_per_input < router.vcs {
            queues += &format!(", not {}: `tdest % vcs` never picks the rest", router.vcs);
        }
        let memory = if sizes.block_ram {
            "block"
        } else {
            "distributed"
        };
        let buffers = format!(
            "{} bytes of data in all, in {memory} RAM",
            sizes.buffer_bytes
        );

        writeln!(f, "{} is a valid {}", self.name, self.core)?;
        row(f, "settings", router)?;
        row(f, "queues", queues)?;
        row(f, "buffers", buffers)?;
        row(f, "tdest, tid", format_args!("[{}:0]", sizes.port_bits - 1))?;
        row(f, "traffic", describe_traffic(self.sim))
    }
}

pub fn describe_traffic(traffic: &Traffic) -> String {
    if let Pattern::Trace(frames) = &traffic.pattern {
        let bytes: usize = frames.iter().map(|frame| frame.bytes).sum();
        return format!("a trace of {} frames, {bytes} bytes", frames.len());
    }
    let length = match (traffic.bytes.start(), traffic.bytes.end()) {
        (min, max) if min == max => min.to_string(),
        (min, max) => format!("{min} to {max}"),
    };
    format!(
        "{} at load {}, frames of {length} bytes, {} cycles",
        traffic.pattern.name(),
        traffic.load,
        traffic.cycles
    )
}
