//! Runs the real command, and prints rows.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wait4::Wait4;

pub fn heading(name: &str) {
    println!(
        "\n{name:<46}{:>12}{:>12}{:>8}  peer",
        "linkloom", "best peer", "times"
    );
}

/// The best figure among peers, and whose it is.
#[derive(Clone, Copy)]
pub enum Peer {
    /// Less is better.
    Least(f64, &'static str),
    Most(f64, &'static str),
    None,
}

pub fn row(figure: &str, ours: f64, peer: Peer) {
    let short = |value: f64| match value {
        _ if value >= 100.0 || value.fract() == 0.0 => format!("{value:.0}"),
        _ if value >= 10.0 => format!("{value:.2}"),
        _ => format!("{value:.3}"),
    };
    let (theirs, times, name) = match peer {
        Peer::Least(theirs, name) => (theirs, theirs / ours, name),
        Peer::Most(theirs, name) => (theirs, ours / theirs, name),
        Peer::None => return println!("  {figure:<44}{:>12}", short(ours)),
    };
    println!(
        "  {figure:<44}{:>12}{:>12}{times:>8.2}  {name}",
        short(ours),
        short(theirs)
    );
}

/// An example design with some keys changed.
#[derive(Clone)]
pub struct Example {
    file: &'static str,
    settings: Vec<String>,
    /// A folder for compiled models, in place of the user's.
    cache: Option<PathBuf>,
}

impl Example {
    pub fn new(file: &'static str) -> Self {
        Self {
            file,
            settings: Vec::new(),
            cache: None,
        }
    }

    /// `settings` are `section.key=value`, parted by spaces.
    pub fn with(&self, settings: &str) -> Self {
        let more = settings
            .split_whitespace()
            .map(|setting| format!("--set={setting}"));
        Self {
            settings: self.settings.iter().cloned().chain(more).collect(),
            ..self.clone()
        }
    }

    pub fn with_cache(self, folder: &Path) -> Self {
        Self {
            cache: Some(folder.to_owned()),
            ..self
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut linkloom: Command = Command::new(env!("CARGO_BIN_EXE_linkloom"));
        linkloom
            .args(arguments)
            .arg(format!("examples/{}", self.file))
            .args(&self.settings)
            .arg("--json")
            .envs(self.cache.iter().map(|folder| ("LINKLOOM_CACHE", folder)));
        linkloom
    }

    pub fn cost(&self, command: &[&str]) -> Result<Cost> {
        Cost::of(&mut self.command(command))
    }

    /// What a command reports, and the seconds that it took.
    pub fn run(&self, command: &[&str]) -> Result<(Figures, f64)> {
        let started: Instant = Instant::now();
        let mut linkloom: Command = self.command(command);
        let output = linkloom.output()?;
        let seconds: f64 = started.elapsed().as_secs_f64();
        ensure!(
            output.status.success(),
            "{linkloom:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok((Figures(serde_json::from_slice(&output.stdout)?), seconds))
    }

    pub fn sim(&self) -> Result<Figures> {
        Ok(self.run(&["sim"])?.0)
    }

    pub fn synth(&self, family: &str) -> Result<Figures> {
        Ok(self.run(&["synth", "--family", family])?.0)
    }

    pub fn mhz(&self) -> Result<f64> {
        self.synth("ecp5")?.at("/clock/mhz")
    }

    /// Prints the area that the design has beyond another.
    pub fn cost_over(&self, other: &Self) -> Result<()> {
        let (with, without) = (self.synth("xc2vp")?, other.synth("xc2vp")?);
        for (figure, key) in [
            ("Virtex-II Pro LUT4s", "/luts"),
            ("flip-flops", "/flip_flops"),
            ("block RAMs", "/block_rams"),
        ] {
            row(
                &format!("more {figure}"),
                with.at(key)? - without.at(key)?,
                Peer::None,
            );
        }
        Ok(())
    }
}

/// What a command took, with all that it started.
pub struct Cost {
    pub seconds: f64,
    pub processor_seconds: f64,
    pub peak_mib: f64,
}

impl Cost {
    pub fn of(command: &mut Command) -> Result<Self> {
        let started: Instant = Instant::now();
        let used = command.stdout(Stdio::null()).spawn()?.wait4()?;
        ensure!(used.status.success(), "{command:?} failed");
        Ok(Self {
            seconds: started.elapsed().as_secs_f64(),
            processor_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            peak_mib: used.rusage.maxrss as f64 / f64::from(1 << 20),
        })
    }
}

pub struct Figures(Value);

impl Figures {
    pub fn at(&self, pointer: &str) -> Result<f64> {
        self.0
            .pointer(pointer)
            .and_then(Value::as_f64)
            .with_context(|| format!("no number at {pointer} in {}", self.0))
    }
}

pub fn median_of_five(mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples: Vec<f64> = (0..5).map(|_| sample()).collect::<Result<_>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[2])
}
