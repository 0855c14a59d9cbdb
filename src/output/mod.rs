//! Brings an output folder up to date without losing anything of the user's.
//!
//! A file is ours if the folder's manifest lists it and it still has the listed hash. Only such
//! files are replaced or removed. Every decision is taken before the first change, and the changes
//! are then made all or not at all.

mod manifest;
mod transaction;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use manifest::Manifest;

pub const MANIFEST: &str = "manifest.json";

const MEND: &str = "Nothing was changed. Move what is listed out of the way, \
    or choose another folder with -o.";

pub struct OutputFile {
    /// Relative to the output folder, with `/` between its parts.
    pub path: String,
    pub text: String,
}

#[derive(Default)]
pub struct Published {
    pub removed: Vec<String>,
    pub warnings: Vec<String>,
}

/// What stands at a path under the output folder.
enum Occupant {
    Nothing,
    File(Vec<u8>),
    /// Something that we never create, at the path or on the way to it; described for the user.
    Obstacle(String),
}

/// Writes `files` and their manifest, which also carries `details`, and removes our stale files.
pub fn publish(
    folder: &Path,
    top: &str,
    files: &[OutputFile],
    details: BTreeMap<String, Value>,
) -> Result<Published> {
    let shown = folder.display();
    fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {shown}"))?;
    // Runs aimed at one folder take turns, on the file systems that can lock a folder.
    let _lock = File::open(folder).and_then(|handle| handle.lock().map(|()| handle));

    let previous = previous_manifest(folder)?;
    let mut writes = changed_files(folder, files, &previous)?;
    let mut published = stale_files(folder, files, &previous)?;
    if previous.written().next().is_some() && previous.top != top {
        published.warnings.push(format!(
            "{shown} held the design `{}`, which `{top}` replaces; \
             to keep both, give each its own folder",
            previous.top
        ));
    }

    // Last, so that a run that is killed leaves the old manifest, which still knows its files.
    let manifest = OutputFile {
        path: MANIFEST.into(),
        text: Manifest::new(top, files, details).into_json(),
    };
    writes.push(&manifest);
    transaction::commit(folder, &published.removed, &writes)?;
    Ok(published)
}

fn previous_manifest(folder: &Path) -> Result<Manifest> {
    let objection = match occupant(folder, MANIFEST)? {
        Occupant::Nothing => return Ok(Manifest::default()),
        Occupant::Obstacle(what) => what,
        Occupant::File(bytes) => match Manifest::parse(&bytes) {
            Ok(manifest) => return Ok(manifest),
            Err(why) => format!("{} {why}", folder.join(MANIFEST).display()),
        },
    };
    Err(refusal(&[objection]))
}

/// The files that need writing. One that is already right is left alone, so `make` sees no change.
fn changed_files<'a>(
    folder: &Path,
    files: &'a [OutputFile],
    previous: &Manifest,
) -> Result<Vec<&'a OutputFile>> {
    let (mut changed, mut objections) = (Vec::new(), Vec::new());
    for file in files {
        let target = folder.join(&file.path);
        match occupant(folder, &file.path)? {
            Occupant::Nothing => changed.push(file),
            Occupant::File(bytes) if bytes == file.text.as_bytes() => {}
            Occupant::File(bytes) if previous.vouches_for(&file.path, &bytes) => changed.push(file),
            Occupant::File(_) if previous.written().any(|path| *path == file.path) => {
                objections.push(format!("{} has been edited", target.display()));
            }
            Occupant::File(_) => {
                objections.push(format!("{} is not linkloom's", target.display()));
            }
            Occupant::Obstacle(what) => objections.push(what),
        }
    }
    objections.dedup();
    if !objections.is_empty() {
        return Err(refusal(&objections));
    }
    Ok(changed)
}

/// Sorts the files that only the previous run wrote into those to remove and those to warn of.
fn stale_files(folder: &Path, files: &[OutputFile], previous: &Manifest) -> Result<Published> {
    let mut stale = Published::default();
    let is_stale = |path: &&String| files.iter().all(|file| file.path != **path);
    for path in previous.written().filter(is_stale) {
        match occupant(folder, path)? {
            Occupant::Nothing => {}
            Occupant::File(bytes) if previous.vouches_for(path, &bytes) => {
                stale.removed.push(path.clone());
            }
            _ => stale.warnings.push(format!(
                "{} is no longer part of the design, but has been edited, so it stays",
                folder.join(path).display()
            )),
        }
    }
    Ok(stale)
}

/// Follows no link under `folder`, since one could lead out of it.
fn occupant(folder: &Path, relative: &str) -> Result<Occupant> {
    let target = folder.join(relative);
    let mut path = folder.to_owned();
    for part in Path::new(relative) {
        path.push(part);
        let kind = match fs::symlink_metadata(&path) {
            Ok(metadata) => metadata.file_type(),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Occupant::Nothing),
            Err(error) => bail!("cannot inspect {}: {error}", path.display()),
        };
        let flaw = if kind.is_symlink() {
            "is a symbolic link"
        } else if path == target && !kind.is_file() {
            "is not a plain file"
        } else if path != target && !kind.is_dir() {
            "is not a folder"
        } else {
            continue;
        };
        return Ok(Occupant::Obstacle(format!("{} {flaw}", path.display())));
    }
    let bytes = fs::read(&target).with_context(|| format!("cannot read {}", target.display()))?;
    Ok(Occupant::File(bytes))
}

fn refusal(objections: &[String]) -> anyhow::Error {
    let listed = objections.join("\n  ");
    anyhow::anyhow!("generating would overwrite something of yours:\n  {listed}\n{MEND}")
}
