//! Keeps what the compiler made, under a hash of all that went into it.

use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

const FOLDER_VARIABLE: &str = "LINKLOOM_CACHE";

fn root() -> Result<PathBuf> {
    let chosen = std::env::var_os(FOLDER_VARIABLE)
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let root: PathBuf = chosen
        .or_else(|| Some(dirs::cache_dir()?.join("linkloom")))
        .with_context(|| format!("this user has no cache folder: set {FOLDER_VARIABLE} to one"))?;
    Ok(std::path::absolute(root)?)
}

/// The folder that `fill` makes from `inputs`. It runs only if no process has done so yet, and the
/// folder appears whole or not at all.
pub fn entry(
    kind: &str,
    inputs: impl Hash,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher: Xxh3 = Xxh3::new();
    inputs.hash(&mut hasher);
    let root: PathBuf = root()?;
    let folder: PathBuf = root.join(format!("{kind}-{:032x}", hasher.digest128()));
    if folder.is_dir() {
        return Ok(folder);
    }
    let lock: File = fs::create_dir_all(&root)
        .and_then(|()| File::create(folder.with_extension("lock")))
        .with_context(|| {
            format!(
                "cannot write to {}: set {FOLDER_VARIABLE} to another folder",
                root.display()
            )
        })?;
    lock.lock()?;
    if !folder.is_dir() {
        let partial = tempfile::tempdir_in(&root)?;
        fill(partial.path())?;
        fs::rename(partial.path(), &folder)?;
    }
    Ok(folder)
}
