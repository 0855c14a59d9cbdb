//! `linkloom init`

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::report;

const STARTER: &str = include_str!("starter.toml");

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it. An existing file is never overwritten
    #[arg(default_value = "design.toml")]
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let path = args.file.display();
    match File::create_new(&args.file).and_then(|mut file| file.write_all(STARTER.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{path} already exists: name a new file, as in `linkloom init other.toml`")
        }
        result => result.with_context(|| format!("cannot write {path}"))?,
    }
    report::print(format_args!(
        "Wrote {path}. Edit it, then run `linkloom generate {path}`."
    ))
}
