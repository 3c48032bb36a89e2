//! Brings an output folder up to date without touching anything that is the user's.
//!
//! Everything is checked, then every new file is drafted, and only then is anything replaced.
//! During the replacing, the manifest vouches for both the old and the new content, so the next
//! run can finish one that was interrupted.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;

use crate::Files;
use crate::manifest::Manifest;

/// Larger than any generated file, so a larger one is the user's without being read.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MOST_CONFLICTS_SHOWN: usize = 10;

/// What became of the files of an earlier run that a package no longer has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// These were as htmgen wrote them, and are gone.
    pub removed: Vec<String>,
    /// These were edited, and are left alone.
    pub kept: Vec<String>,
}

/// Writes `files` into `folder` as [`Package::write`](crate::Package::write) does, and records
/// them in the file `manifest` there.
pub fn update(folder: &Path, manifest: &str, files: &Files) -> Result<Written> {
    ensure!(!folder.as_os_str().is_empty(), "the folder has no name; `.` is the current one");
    ensure!(folder.is_dir() || !folder.exists(), "it is a file, not a folder");
    fs::create_dir_all(folder)?;
    // Runs into one folder take turns, where the file system has locks.
    let _turn = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    let (steps, written) = plan(folder, manifest, files)?;
    steps.into_iter().try_for_each(Step::take)?;
    Ok(written)
}

/// One atomic change.
enum Step {
    Create(TempPath, PathBuf),
    Replace(TempPath, PathBuf),
    Remove(PathBuf),
}

impl Step {
    fn write(path: PathBuf, text: &str, replaces: bool) -> Result<Step> {
        let draft = draft(&path, text).with_context(|| path.display().to_string())?;
        Ok(if replaces { Step::Replace(draft, path) } else { Step::Create(draft, path) })
    }

    fn take(self) -> Result<()> {
        let (outcome, path) = match self {
            Step::Create(draft, path) => (draft.persist_noclobber(&path).map_err(Into::into), path),
            Step::Replace(draft, path) => (draft.persist(&path).map_err(Into::into), path),
            Step::Remove(path) => (fs::remove_file(&path), path),
        };
        outcome.with_context(|| path.display().to_string())
    }
}

fn plan(folder: &Path, manifest: &str, files: &Files) -> Result<(Vec<Step>, Written)> {
    let earlier = read_manifest(folder, manifest)?;
    let before = earlier.clone().unwrap_or_else(Manifest::empty);
    let (mut during, mut after) = (before.clone(), Manifest::empty());
    let (mut changes, mut conflicts) = (Vec::new(), Vec::new());
    for (path, text) in files {
        match (Found::at(folder, path)?, before.lists(path)) {
            (Found::Nothing, _) => changes.push((path, text, false)),
            (Found::File(old), true) if old == text.as_bytes() => {}
            // The user's copy needs no change, and stays the user's.
            (Found::File(old), false) if old == text.as_bytes() => continue,
            (Found::File(old), _) if before.vouches_for(path, &old) => {
                changes.push((path, text, true));
            }
            (_, true) => conflicts.push(format!("{path} was edited after htmgen wrote it")),
            (_, false) => conflicts.push(format!("{path} was not written by htmgen for this core")),
        }
        during.add(path, text.as_bytes());
        after.add(path, text.as_bytes());
    }
    refuse(conflicts)?;

    let mut written = Written::default();
    for path in before.paths().filter(|path| !files.contains_key(*path)) {
        match Found::at(folder, path)? {
            Found::Nothing => {}
            Found::File(old) if before.vouches_for(path, &old) => written.removed.push(path.into()),
            _ => written.kept.push(path.into()),
        }
    }
    if changes.is_empty() && before == after {
        return Ok((Vec::new(), written));
    }
    let mut steps =
        vec![Step::write(folder.join(manifest), &during.to_json()?, earlier.is_some())?];
    for (path, text, replaces) in changes {
        steps.push(Step::write(folder.join(path), text, replaces)?);
    }
    steps.extend(written.removed.iter().map(|path| Step::Remove(folder.join(path))));
    steps.push(Step::write(folder.join(manifest), &after.to_json()?, true)?);
    Ok((steps, written))
}

fn refuse(mut conflicts: Vec<String>) -> Result<()> {
    if conflicts.len() > MOST_CONFLICTS_SHOWN {
        let more = conflicts.split_off(MOST_CONFLICTS_SHOWN).len();
        conflicts.push(format!("and {more} more"));
    }
    ensure!(
        conflicts.is_empty(),
        "nothing was changed, because these files are in the way:\n  {}\n\
         move or remove them, or choose another folder",
        conflicts.join("\n  ")
    );
    Ok(())
}

fn read_manifest(folder: &Path, path: &str) -> Result<Option<Manifest>> {
    let advice = || format!("{path} is not a usable manifest; move it, or choose another folder");
    match Found::at(folder, path)? {
        Found::Nothing => Ok(None),
        Found::File(bytes) => Manifest::parse(&bytes).map(Some).with_context(advice),
        Found::Other => bail!(advice()),
    }
}

/// What a path holds now.
enum Found {
    Nothing,
    File(Vec<u8>),
    /// A folder, a link, or anything else that htmgen never makes.
    Other,
}

impl Found {
    fn at(folder: &Path, path: &str) -> Result<Found> {
        let full = folder.join(path);
        let found = match fs::symlink_metadata(&full) {
            Ok(entry) if entry.is_file() && entry.len() <= MAX_FILE_BYTES => {
                fs::read(&full).map(Found::File)
            }
            Ok(_) => Ok(Found::Other),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Found::Nothing),
            Err(error) => Err(error),
        };
        found.with_context(|| format!("cannot look at {path}"))
    }
}

/// A temporary file beside `path`, which goes away unless it is given its name.
fn draft(path: &Path, text: &str) -> Result<TempPath> {
    let folder = path.parent().context("it names no file")?;
    fs::create_dir_all(folder)?;
    let mut draft = whole_file::draft_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_data()?;
    Ok(draft.into_temp_path())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(names: &[&str], text: &str) -> Files {
        names.iter().map(|&name| (name.to_owned(), text.to_owned())).collect()
    }

    #[test]
    fn any_run_can_follow_one_that_stopped_after_any_step() -> Result<()> {
        let versions =
            [files(&["a", "b"], "1"), files(&["b", "sub/c"], "2"), files(&["a", "b", "d"], "3")];
        // The manifest twice, one file replaced, one made and one removed.
        for (taken, next) in (0..=5).flat_map(|taken| versions.iter().map(move |v| (taken, v))) {
            let folder = tempfile::tempdir()?;
            update(folder.path(), "manifest", &versions[0])?;
            let (steps, _) = plan(folder.path(), "manifest", &versions[1])?;
            assert_eq!(steps.len(), 5);
            steps.into_iter().take(taken).try_for_each(Step::take)?;

            assert!(update(folder.path(), "manifest", next)?.kept.is_empty());
            for name in ["a", "b", "sub/c", "d"] {
                let text = fs::read_to_string(folder.path().join(name)).ok();
                assert_eq!(text.as_ref(), next.get(name), "{name} after {taken} steps");
            }
        }
        Ok(())
    }
}
