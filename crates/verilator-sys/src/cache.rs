//! Folders named by the hash of what they were made from, shared by threads and processes.
//!
//! Users of an entry hold its lock shared; making or deleting it takes the lock alone. Entries
//! share a fixed set of lock files, so that no lock file is ever deleted under a waiter.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::error::At;
use crate::{Options, Result};

const KEY_DIGITS: usize = 32;

/// Each kind has locks of its own, because a model is made while a runtime is held.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Runtime,
    Model,
}

pub(crate) struct Cache {
    root: PathBuf,
    limit: u64,
}

/// A finished folder, which stays in place while this lives.
pub(crate) struct Entry {
    pub dir: PathBuf,
    _lock: File,
}

impl Cache {
    pub fn new(options: &Options) -> Result<Cache> {
        let root = path::absolute(&options.cache_dir).at(&options.cache_dir)?.join("verilator");
        Ok(Cache { root, limit: options.cache_limit })
    }

    fn shelf(&self, kind: Kind) -> PathBuf {
        self.root.join(match kind {
            Kind::Runtime => "runtimes",
            Kind::Model => "models",
        })
    }

    fn lock_file(&self, kind: Kind, key: &str) -> Result<File> {
        let dir = self.shelf(kind).join("locks");
        fs::create_dir_all(&dir).at(&dir)?;
        let path = dir.join(&key[..2]);
        File::create(&path).at(&path)
    }

    /// The entry for `inputs`. If there is none, `make` fills an empty folder that becomes it.
    pub fn entry(
        &self,
        kind: Kind,
        inputs: &[&[u8]],
        make: impl Fn(&Path) -> Result<()>,
    ) -> Result<Entry> {
        let key = key(inputs);
        let dir = self.shelf(kind).join(&key);
        let lock = self.lock_file(kind, &key)?;
        let mut is_new = false;
        lock.lock_shared().at(&dir)?;
        while !dir.exists() {
            lock.unlock().and_then(|()| lock.lock()).at(&dir)?;
            if !dir.exists() {
                publish(&dir, &make)?;
                is_new = true;
            }
            lock.lock_shared().at(&dir)?;
        }
        // The time only orders evictions, so failing to set it does no harm.
        let _ = File::open(&dir).and_then(|dir| dir.set_modified(SystemTime::now()));
        if is_new {
            self.evict();
        }
        Ok(Entry { dir, _lock: lock })
    }

    /// Deletes the least recently used entries that are past the limit and not in use.
    fn evict(&self) {
        let mut entries = Vec::new();
        for kind in [Kind::Runtime, Kind::Model] {
            for entry in fs::read_dir(self.shelf(kind)).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let key = name.trim_end_matches(".partial");
                if key.len() == KEY_DIGITS && key.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                    let used = entry.metadata().and_then(|data| data.modified()).ok();
                    entries.push((used, kind, key.to_owned(), entry.path()));
                }
            }
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.0));
        let mut total = 0;
        for (_, kind, key, dir) in entries {
            total += size(&dir);
            if total > self.limit
                && let Ok(lock) = self.lock_file(kind, &key)
                && lock.try_lock().is_ok()
            {
                // Renamed first, so that an interrupted deletion leaves no half entry.
                let doomed = dir.with_extension("partial");
                let _ = fs::rename(&dir, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
            }
        }
    }
}

fn publish(dir: &Path, make: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let partial = dir.with_extension("partial");
    if partial.exists() {
        fs::remove_dir_all(&partial).at(&partial)?;
    }
    fs::create_dir(&partial).at(&partial)?;
    match make(&partial) {
        Ok(()) => fs::rename(&partial, dir).at(dir),
        Err(error) => {
            let _ = fs::remove_dir_all(&partial);
            Err(error)
        }
    }
}

fn key(inputs: &[&[u8]]) -> String {
    let mut hash = Sha256::new();
    for input in inputs {
        hash.update((input.len() as u64).to_le_bytes());
        hash.update(input);
    }
    format!("{:x}", hash.finalize())[..KEY_DIGITS].to_owned()
}

fn size(dir: &Path) -> u64 {
    let files = fs::read_dir(dir).into_iter().flatten().flatten();
    let bytes = |file: fs::DirEntry| match file.metadata() {
        Ok(data) if data.is_dir() => size(&file.path()),
        data => data.map_or(0, |data| data.len()),
    };
    files.map(bytes).sum()
}
