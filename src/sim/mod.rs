//! `linkloom sim`

mod aurora;
mod cluster;
mod errors;
mod frames;
mod htoe;
mod outcome;
mod router;
mod serve;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use linkloom_plan::{Core, Design, Scenario};
use linkloom_sim::cluster::Setup;
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_sim::{Console, Observer};

use crate::circuit::build_rtl;
use crate::load::DesignArgs;
use crate::page::Page;
use crate::plot::Figure;
use crate::report::{DesignFailed, Format, write_file};
pub use errors::describe_target;
pub use outcome::Outcome;
use outcome::Rows;
use serve::PseudoTerminal;

/// A run that ends sooner than this shows no progress bar.
const LONG_RUN: Duration = Duration::from_millis(500);

/// With fewer, threads spend longer meeting than they save.
const NODES_FOR_A_THREAD: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// Seed every random choice with this, in place of `sim.seed`
    #[arg(long)]
    seed: Option<u64>,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Record every signal in this FST file
    #[arg(long, value_name = "FILE.fst", value_parser = path_ending_in("fst"))]
    wave: Option<PathBuf>,
    /// Record this node of a cluster
    #[arg(long, value_name = "NODE", default_value_t = 0, requires = "wave")]
    wave_node: usize,
    /// Record the Ethernet frames of `htoe` adapters in this file
    #[arg(long, value_name = "FILE.pcap", value_parser = path_ending_in("pcap"))]
    pcap: Option<PathBuf>,
    /// Write the results, with plots, to this page
    #[arg(long, value_name = "FILE.html", value_parser = path_ending_in("html"))]
    report: Option<PathBuf>,
    #[command(flatten)]
    serve: serve::Args,
    #[command(flatten)]
    format: Format,
}

/// Asking for the extension keeps a slip of the hand from overwriting the design.
fn path_ending_in(wanted: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let path: PathBuf = text.into();
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case(wanted) => Ok(path),
            _ => Err(format!("the name must end in .{wanted}")),
        }
    }
}

pub fn run(mut args: Args) -> Result<()> {
    args.design
        .overrides
        .extend(args.seed.map(|seed| format!("sim.seed={seed}")));
    let mut design: Design = args.design.load()?;
    let serves: bool = args.serve.prepare(&mut design)?;
    anyhow::ensure!(
        args.pcap.is_none() || matches!(design.core, Core::Htoe { .. }),
        "--pcap records Ethernet frames, which only `core = \"htoe\"` has"
    );
    let options: BuildOptions = BuildOptions {
        wave: args.wave.is_some(),
        jobs: args.threads.unwrap_or(BuildOptions::default().jobs),
    };
    let library: Library = compile(&design, options)?;

    let terminal = serves.then(|| PseudoTerminal::open(&args.serve, args.format.json));
    let terminal: Option<PseudoTerminal> = terminal.transpose()?;

    let style: ProgressStyle =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} cycles, {eta} left")?;
    let bar: ProgressBar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let progress = move |done: u64, planned: u64| {
        if !serves && bar.elapsed() > LONG_RUN {
            bar.set_length(planned.max(done));
            bar.set_position(done);
        }
    };
    let observer: Observer = Observer {
        wave: args.wave.as_deref(),
        wave_node: args.wave_node,
        pcap: args.pcap.as_deref(),
        progress: &progress,
        console: terminal.as_ref().map(|terminal| terminal as &dyn Console),
    };
    let threads: NonZeroUsize = args
        .threads
        .unwrap_or(options.jobs.min(useful_threads(&design)));
    let outcome: Outcome = simulate(&design, &library, threads, observer)?;
    drop(progress);

    args.format.print(&outcome)?;
    if let Some(path) = &args.report {
        let page: Page = Page {
            name: &design.name,
            passed: outcome.passed,
            design: &args.design,
            text: &outcome.text,
            table: &[],
            figures: &outcome.figures,
        };
        write_file(path, &page.render()?)?;
    }
    if outcome.passed {
        return Ok(());
    }
    Err(DesignFailed(anyhow!("`{}` failed its simulation", design.name)).into())
}

fn useful_threads(design: &Design) -> NonZeroUsize {
    let Core::Node { network, .. } = &design.core else {
        return NonZeroUsize::MIN;
    };
    NonZeroUsize::new(network.nodes / NODES_FOR_A_THREAD).unwrap_or(NonZeroUsize::MIN)
}

/// Runs the simulation that suits the design's core.
pub fn simulate(
    design: &Design,
    library: &Library,
    threads: NonZeroUsize,
    observer: Observer,
) -> Result<Outcome> {
    match &design.core {
        Core::Aurora { link, traffic } => Outcome::of(
            design,
            linkloom_sim::aurora::simulate(
                library,
                traffic,
                link.streaming,
                (&link.lane).into(),
                observer,
            )?,
        ),
        Core::Node {
            node,
            network,
            traffic,
            scenario,
        } => {
            let scenario: &Scenario = &Scenario {
                awaits_numbers: design.control.is_some_and(|control| control.awaits_number),
                ..Scenario::clone(scenario)
            };
            let setup: Setup = Setup {
                node,
                network,
                traffic,
                scenario,
            };
            let report = linkloom_sim::cluster::simulate(library, setup, threads, observer)?;
            let picture: Figure = cluster::load_picture(network, &report.details);
            let mut outcome: Outcome = Outcome::of(design, report)?;
            outcome.figures.insert(0, picture);
            Ok(outcome)
        }
        Core::Router { traffic, .. } => Outcome::of(
            design,
            linkloom_sim::router::simulate(library, traffic, observer)?,
        ),
        Core::Bert { bert, test } => Outcome::of(
            design,
            linkloom_sim::ber::bert::simulate(library, bert, test, observer)?,
        ),
        Core::Htoe { htoe, exercise } => {
            Outcome::of(design, htoe::simulate(library, htoe, exercise, observer)?)
        }
        Core::Prbs { test, .. } => Outcome::of(
            design,
            linkloom_sim::ber::prbs::simulate(library, test, observer)?,
        ),
    }
}

pub fn compile(design: &Design, options: BuildOptions) -> Result<Library> {
    let spinner: ProgressBar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.set_message("compiling the model; later runs reuse it");
    spinner.enable_steady_tick(LONG_RUN / 4);
    Library::build(&build_rtl(design)?, options)
}
