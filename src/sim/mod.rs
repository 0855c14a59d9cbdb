//! `linkloom sim`

mod aurora;
mod errors;
mod frames;
mod router;

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use linkloom_plan::{Core, Design};
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_sim::{Observer, Report};
use serde::Serialize;

use crate::circuit::build_rtl;
use crate::load::DesignArgs;
use crate::report::{DesignFailed, Format, row};
pub use errors::describe_target;

/// A run that ends sooner than this shows no progress bar.
const LONG_RUN: Duration = Duration::from_millis(500);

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
    #[arg(long, value_name = "FILE.fst", value_parser = wave_path)]
    wave: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

/// Asking for the extension keeps a slip of the hand from overwriting the design.
fn wave_path(text: &str) -> Result<PathBuf, &'static str> {
    let path: PathBuf = text.into();
    let is_fst: bool = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("fst"));
    is_fst
        .then_some(path)
        .ok_or("waveforms are written as FST, so the name must end in .fst")
}

pub fn run(mut args: Args) -> Result<()> {
    args.design
        .overrides
        .extend(args.seed.map(|seed| format!("sim.seed={seed}")));
    let design: Design = args.design.load()?;
    let library: Library = compile(&design, &args)?;

    let style: ProgressStyle =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} cycles, {eta} left")?;
    let bar: ProgressBar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let progress = move |done: u64, planned: u64| {
        if bar.elapsed() > LONG_RUN {
            bar.set_length(planned.max(done));
            bar.set_position(done);
        }
    };
    let observer: Observer = Observer {
        wave: args.wave.as_deref(),
        progress: &progress,
    };
    let outcome: Outcome = match &design.core {
        Core::Aurora { link, traffic } => Outcome::of(
            &design,
            linkloom_sim::aurora::simulate(
                &library,
                traffic,
                link.streaming,
                (&link.lane).into(),
                observer,
            )?,
        )?,
        Core::Node { .. } => anyhow::bail!("the cluster simulator is not built"),
        Core::Router { traffic, .. } => Outcome::of(
            &design,
            linkloom_sim::router::simulate(&library, traffic, observer)?,
        )?,
        Core::Bert { bert, test } => Outcome::of(
            &design,
            linkloom_sim::ber::bert::simulate(&library, bert, test, observer)?,
        )?,
        Core::Prbs { test, .. } => Outcome::of(
            &design,
            linkloom_sim::ber::prbs::simulate(&library, test, observer)?,
        )?,
    };
    drop(progress);

    args.format.print(&outcome)?;
    if outcome.passed {
        return Ok(());
    }
    Err(DesignFailed(anyhow!("`{}` failed its simulation", design.name)).into())
}

fn compile(design: &Design, args: &Args) -> Result<Library> {
    let jobs: NonZeroUsize = args.threads.unwrap_or(BuildOptions::default().jobs);
    let spinner: ProgressBar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.set_message("compiling the model; later runs reuse it");
    spinner.enable_steady_tick(LONG_RUN / 4);
    Library::build(
        &build_rtl(design)?,
        BuildOptions {
            wave: args.wave.is_some(),
            jobs,
        },
    )
}

/// The lines that one kind of core adds to the text report.
trait Rows: Serialize {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result;
}

/// Any core's report, in both forms.
#[derive(Serialize)]
struct Outcome {
    #[serde(skip)]
    passed: bool,
    #[serde(skip)]
    text: String,
    #[serde(flatten)]
    json: serde_json::Value,
}

impl Outcome {
    fn of(design: &Design, report: Report<impl Rows>) -> Result<Self> {
        let text: String = Text {
            name: &design.name,
            report: &report,
        }
        .to_string();
        Ok(Self {
            passed: report.passed,
            text,
            json: serde_json::to_value(&report)?,
        })
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

struct Text<'a, Details> {
    name: &'a str,
    report: &'a Report<Details>,
}

impl<Details: Rows> Display for Text<'_, Details> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report {
            passed,
            failures,
            cycles,
            cycles_per_second,
            details,
        } = self.report;
        writeln!(
            f,
            "{} {}",
            self.name,
            if *passed { "passed" } else { "FAILED" }
        )?;
        failures
            .iter()
            .try_for_each(|failure| row(f, "failure", failure))?;
        details.rows(f)?;
        row(
            f,
            "cycles",
            format_args!("{cycles}, at {cycles_per_second:.0} a second"),
        )
    }
}
