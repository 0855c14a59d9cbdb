//! Removes and writes a set of files, all or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::OutputFile;

/// Writes every new file to a staging folder, and only then moves files, which can be undone.
pub fn commit(folder: &Path, removals: &[String], writes: &[&OutputFile]) -> Result<()> {
    // Inside `folder`, because a rename cannot cross file systems.
    let staging = tempfile::Builder::new()
        .prefix(".linkloom-staging-")
        .tempdir_in(folder)
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    let (old, new) = (staging.path().join("old"), staging.path().join("new"));

    let mut moves = Vec::new();
    let retire = |path: &str| (folder.join(path), old.join(path));
    moves.extend(removals.iter().map(|path| retire(path)));
    for file in writes {
        let (staged, target) = (new.join(&file.path), folder.join(&file.path));
        create_parent(&staged)
            .and_then(|()| write(&staged, &file.text))
            .with_context(|| format!("cannot write {}; nothing was changed", target.display()))?;
        if target.exists() {
            moves.push(retire(&file.path));
        }
        moves.push((staged, target));
    }

    for (done, (from, to)) in moves.iter().enumerate() {
        let Err(error) = create_parent(to).and_then(|()| fs::rename(from, to)) else {
            continue;
        };
        let state = match undo(&moves[..done]) {
            Ok(()) => "nothing was changed".into(),
            Err(_) => format!("the previous files are in {}", staging.keep().display()),
        };
        let (from, to) = (from.display(), to.display());
        return Err(error).context(format!("cannot move {from} to {to}; {state}"));
    }
    Ok(())
}

/// A script is made executable.
fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    if text.starts_with("#!") {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    (options.write(true).create_new(true).open(path)?).write_all(text.as_bytes())
}

fn undo(moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    let mut latest_first = moves.iter().rev();
    latest_first.try_for_each(|(from, to)| fs::rename(to, from))
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_fails_undoes_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let before = ["replaced", "stale", "wall"];
        for name in before {
            fs::write(folder.path().join(name), name).unwrap();
        }
        let writes = ["added", "replaced", "wall/blocked"].map(|path| OutputFile {
            path: path.into(),
            text: "new".into(),
        });

        let error = commit(folder.path(), &["stale".into()], &writes.each_ref()).unwrap_err();

        assert!(error.to_string().starts_with("cannot move"), "{error}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), before.len());
        for name in before {
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), name);
        }
    }
}
