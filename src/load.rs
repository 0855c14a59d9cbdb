//! Reads a design, and the files that it names, from disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use linkloom_plan::{Design, Source};

const MAX_DESIGN_MIB: u64 = 1;
const MAX_TRACE_MIB: u64 = 64;

/// The arguments of every command that reads a design.
#[derive(clap::Args, Clone)]
pub struct DesignArgs {
    /// The design, in TOML
    pub file: PathBuf,
    /// Override one key of the design; may be repeated
    #[arg(long = "set", value_name = "SECTION.KEY=VALUE")]
    pub overrides: Vec<String>,
}

impl DesignArgs {
    pub fn load(&self) -> Result<Design> {
        let file = read_source(&self.file, MAX_DESIGN_MIB).context("cannot read the design")?;
        let folder = self.file.parent().unwrap_or(Path::new(""));
        let open = |path: &str| read_source(&folder.join(path), MAX_TRACE_MIB);
        Ok(Design::read(&file, &self.overrides, &open)?)
    }
}

fn read_source(path: &Path, max_mib: u64) -> io::Result<Source> {
    let name = path.display().to_string();
    let bytes = read_bounded(path, max_mib)
        .map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Source::new(&name, &text))
}

/// Counts what it reads, because a pipe or a device does not say how long it is.
fn read_bounded(path: &Path, max_mib: u64) -> io::Result<Vec<u8>> {
    let limit = max_mib << 20;
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        let message = format!("larger than the limit of {max_mib} MiB; is it the right file?");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}
