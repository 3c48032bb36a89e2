//! A file that is written whole or not at all, and that replaces only one of its own kind.
//!
//! ```
//! use whole_file::{Kind, OutputFile};
//!
//! const NOTE: Kind = Kind { name: "a note", mark: "note: " };
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("today");
//! OutputFile::claim(&path, NOTE)?.write(&b"note: first"[..])?;
//! OutputFile::claim(&path, NOTE)?.write(&b"note: second"[..])?;
//!
//! std::fs::write(&path, "the user's own")?;
//! assert!(OutputFile::claim(&path, NOTE).is_err());
//! # anyhow::Ok(())
//! ```

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A kind of file that a later run can recognise.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// What messages call it, with its article.
    pub name: &'static str,
    /// What every such file starts with.
    pub mark: &'static str,
}

/// A path that may be written.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    kind: Kind,
}

impl OutputFile {
    /// Fails now if writing would, so that no long run is wasted.
    pub fn claim(path: &Path, kind: impl Into<Kind>) -> Result<OutputFile> {
        let claim = || {
            let file = OutputFile { path: resolve(path)?, kind: kind.into() };
            file.draft().map(|_| file)
        };
        claim().with_context(|| format!("cannot write {}", path.display()))
    }

    /// The absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds it.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether `other` names this file too.
    pub fn is(&self, other: &Path) -> bool {
        resolve(other).is_ok_and(|other| other == self.path)
    }

    /// Writes `content`, which starts with the mark of its kind.
    pub fn write(&self, mut content: impl Read) -> Result<()> {
        let mut write = || {
            let mut draft = self.draft()?;
            io::copy(&mut content, draft.as_file_mut())?;
            draft.as_file().sync_data()?;
            draft.persist(&self.path).map_err(|failure| failure.error)?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Writes the mark, and then what another program wrote to `source`.
    pub fn copy_from(&self, source: &Path) -> Result<()> {
        self.write(self.kind.mark.as_bytes().chain(File::open(source)?))
    }

    fn draft(&self) -> Result<NamedTempFile> {
        ensure!(
            self.is_replaceable()?,
            "it exists and is not {}; choose another name, or remove it",
            self.kind.name
        );
        Ok(draft_in(self.folder())?)
    }

    fn is_replaceable(&self) -> Result<bool> {
        match fs::symlink_metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
            Ok(found) if !found.is_file() => Ok(false),
            _ => {
                let (mark, mut start) = (self.kind.mark.as_bytes(), Vec::new());
                File::open(&self.path)?.take(mark.len() as u64).read_to_end(&mut start)?;
                Ok(start == mark)
            }
        }
    }
}

/// A hidden file in `folder`, which goes away unless it is given a name.
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the usual permissions, where tempfile's are private.
    tempfile::Builder::new().prefix(".htmgen-").make_in(folder, |name| File::create_new(name))
}

/// The absolute path, through any links, of a file that may not exist yet.
fn resolve(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).context("it names no file")?;
        ensure!(folder.is_dir(), "the folder {} does not exist", folder.display());
        Ok(fs::canonicalize(folder)?.join(name))
    })
}
