//! What a command prints, and the status that it exits with.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use linkloom_plan::Problems;
use serde::Serialize;

/// The input was sound, but the design failed its run. Every other error blames the input or the
/// installation.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DesignFailed(#[from] pub anyhow::Error);

#[derive(clap::Args)]
pub struct Format {
    /// Print one JSON object in place of text
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn print(&self, report: &(impl Serialize + Display)) -> Result<()> {
        if self.json {
            print(serde_json::to_string_pretty(report)?)
        } else {
            print(report)
        }
    }
}

/// Writes to standard output. A reader that has gone, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.to_string().trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn tell(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// One line of a two-column report.
pub fn row(f: &mut std::fmt::Formatter, label: &str, value: impl Display) -> std::fmt::Result {
    writeln!(f, "  {label:<14} {value}")
}

/// Reports the error, if there is one.
pub fn exit_status(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    match error.downcast_ref::<Problems>() {
        Some(problems) => tell(problems),
        None => tell(format_args!("error: {error:#}")),
    }
    ExitCode::from(if error.is::<DesignFailed>() { 1 } else { 2 })
}
