//! The folder that the tools run in. They are given only relative paths, since their WebAssembly
//! builds cannot see the rest of the file system.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use linkloom_tools::{Program, RunError, run};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::report::DesignFailed;

/// Marks a folder whose files a later run may overwrite.
const MARKER: &str = ".linkloom-synth";

pub struct Workspace {
    folder: PathBuf,
    _deleted_on_drop: Option<TempDir>,
}

impl Workspace {
    pub fn new(keep: Option<&Path>) -> Result<Self> {
        let Some(folder) = keep else {
            let temporary = tempfile::tempdir().context("cannot create a temporary folder")?;
            return Ok(Workspace {
                folder: temporary.path().into(),
                _deleted_on_drop: Some(temporary),
            });
        };
        let shown = folder.display();
        let mut entries = fs::create_dir_all(folder)
            .and_then(|()| fs::read_dir(folder))
            .with_context(|| format!("cannot use the folder {shown}"))?;
        ensure!(
            entries.next().is_none() || folder.join(MARKER).exists(),
            "{shown} holds files that synthesis could overwrite: keep its work in a new folder"
        );
        let workspace = Workspace {
            folder: folder.into(),
            _deleted_on_drop: None,
        };
        workspace.write(
            MARKER,
            "`linkloom synth` overwrites files in this folder.\n",
        )?;
        Ok(workspace)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let path = self.folder.join(name);
        let read = || -> Result<T> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        read().with_context(|| format!("cannot read the tool's report {}", path.display()))
    }

    /// A tool that starts and then fails has refused the design, as when it does not fit.
    pub fn run(&self, program: &Program, arguments: &[&str]) -> Result<()> {
        match run(program.command().args(arguments).current_dir(&self.folder)) {
            Ok(_) => Ok(()),
            Err(error @ RunError::Failed { .. }) => Err(DesignFailed(error.into()).into()),
            Err(error) => Err(error.into()),
        }
    }
}
