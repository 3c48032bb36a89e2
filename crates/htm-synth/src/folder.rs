//! The output folder: sources and scripts, which are the user's to keep, and the tools' results.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

/// Text by path, relative to the folder.
pub(crate) type Files = BTreeMap<String, String>;

const MANIFEST: &str = "synth.manifest.json";
/// Where the tools write. It belongs to htmgen if the manifest stands beside it.
const RESULTS: &str = "results";

/// A folder that this run has to itself. Scripts name files relative to it, so no path of the
/// user's ever goes into a script.
pub(crate) struct Folder<'a> {
    pub path: &'a Path,
    _turn: File,
}

impl<'a> Folder<'a> {
    /// Writes `files`, unless that would replace a file that is not htmgen's or was edited.
    pub fn prepare(path: &'a Path, files: &Files) -> Result<Folder<'a>> {
        let prepare = || {
            let results = path.join(RESULTS);
            ensure!(
                results.symlink_metadata().is_err() || path.join(MANIFEST).is_file(),
                "`{RESULTS}` there was not written by htmgen; move it, or choose another folder"
            );
            let lock = results.join(".lock");
            // Taken first where possible, so that a second run changes nothing under the first.
            let early = lock.is_file().then(|| take_turn(&lock)).transpose()?;
            htm_export::update_folder(path, MANIFEST, files)?;
            fs::create_dir_all(results)?;
            Ok(Folder { path, _turn: early.map_or_else(|| take_turn(&lock), Ok)? })
        };
        prepare().with_context(|| format!("cannot write to {}", path.display()))
    }

    pub fn read(&self, file: &str) -> Result<String> {
        let path = self.path.join(file);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn read_json<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        serde_json::from_str(&self.read(file)?)
            .with_context(|| format!("cannot understand {}", self.path.join(file).display()))
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.path.join(file);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes a result of an earlier run, so that it cannot pass for this run's.
    pub fn discard(&self, file: &str) -> Result<()> {
        let path = self.path.join(file);
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }
}

fn take_turn(lock: &Path) -> Result<File> {
    let file = File::create(lock)?;
    // A file system without locks is no reason to stop.
    let busy = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    ensure!(!busy, "another run is using it; wait, or choose another folder");
    Ok(file)
}
