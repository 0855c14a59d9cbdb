//! `linkloom sweep`

mod grid;
mod results;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use linkloom_plan::Design;
use linkloom_sim::Observer;
use linkloom_sim::verilator::{BuildOptions, Library};
use rayon::prelude::*;

use crate::load::DesignArgs;
use crate::page::Page;
use crate::plot::Figure;
use crate::report::{DesignFailed, Format, write_file};
use crate::sim::{compile, simulate};
use grid::{Grid, GridArgs};
use results::{Results, Run};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    grid: GridArgs,
    /// The folder for the table and the plots [default: build/<name>-sweep]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Run at most this many simulations at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> Result<()> {
    let base: Design = args.design.load()?;
    let grid: Grid = Grid::new(&args.grid, &base)?;
    let points: Vec<Vec<&str>> = grid.points();
    // Every point is read before any runs, so that a bad value costs no time.
    let read = |point: &Vec<&str>| {
        let mut design: DesignArgs = args.design.clone();
        design.overrides.extend(grid.overrides(point));
        design.load()
    };
    let designs: Vec<Design> = points.iter().map(read).collect::<Result<_>>()?;
    let default_folder = || Path::new("build").join(format!("{}-sweep", base.name));
    let folder: PathBuf = args.output.clone().unwrap_or_else(default_folder);

    let jobs: NonZeroUsize = args.threads.unwrap_or(BuildOptions::default().jobs);
    let libraries: Vec<Library> = compile_each(&grid, &points, &designs, jobs)?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let bar: ProgressBar = ProgressBar::new(points.len() as u64)
        .with_style(ProgressStyle::with_template(
            "{wide_bar} {pos}/{len} runs, {eta} left",
        )?)
        .with_finish(ProgressFinish::AndClear);
    let run_one = |index: usize| -> Result<Run> {
        let outcome = simulate(
            &designs[index],
            &libraries[index],
            NonZeroUsize::MIN,
            Observer::default(),
        )?;
        bar.inc(1);
        Ok(Run {
            values: &points[index],
            passed: outcome.passed,
            report: outcome.json,
        })
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs.get().min(points.len()))
        .build()?;
    let each_alone = (0..points.len()).into_par_iter().with_max_len(1);
    let runs: Vec<Run> = pool.install(|| each_alone.map(run_one).collect::<Result<_>>())?;
    drop(bar);

    let results: Results = Results {
        grid: &grid,
        runs,
        folder: &folder,
    };
    save(&results, &base.name, &args.design)?;
    args.format.print(&results)?;
    match results.failed() {
        0 => Ok(()),
        failed => Err(DesignFailed(anyhow!("{failed} of {} runs failed", points.len())).into()),
    }
}

/// A library for each point. Points that differ only in `[sim]` have the same Verilog.
fn compile_each(
    grid: &Grid,
    points: &[Vec<&str>],
    designs: &[Design],
    jobs: NonZeroUsize,
) -> Result<Vec<Library>> {
    let mut built: BTreeMap<Vec<String>, Library> = BTreeMap::new();
    let library = |(point, design): (&Vec<&str>, &Design)| {
        let circuit = grid
            .overrides(point)
            .filter(|setting| !setting.starts_with("sim."));
        Ok(match built.entry(circuit.collect()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry
                .insert(compile(design, BuildOptions { wave: false, jobs })?)
                .clone(),
        })
    };
    points.iter().zip(designs).map(library).collect()
}

fn save(results: &Results, name: &str, design: &DesignArgs) -> Result<()> {
    let (files, figures): (Vec<&str>, Vec<Figure>) = results.plots().into_iter().unzip();
    for (file, figure) in files.iter().zip(&figures) {
        write_file(&results.folder.join(file), &figure.svg()?)?;
    }
    let page: Page = Page {
        name,
        passed: results.failed() == 0,
        design,
        text: &results.failures(),
        table: &results.table(),
        figures: &figures,
    };
    write_file(&results.folder.join("sweep.html"), &page.render()?)?;
    write_file(&results.folder.join("sweep.csv"), &results.csv()?)
}
