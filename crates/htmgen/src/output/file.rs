//! A file that is written whole or not at all, and that replaces only one of its own kind.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

#[derive(Clone, Copy)]
pub enum Kind {
    Config,
    Junit,
    Predictions,
    Report,
    Search,
    Tech,
    Waveform,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Config => "a config",
            Kind::Junit => "a JUnit report",
            Kind::Predictions => "a table of predictions",
            Kind::Report => "a report",
            Kind::Search => "a search",
            Kind::Tech => "a tech file",
            Kind::Waveform => "a waveform",
        }
    }

    /// What such a file starts with, by which a later run knows it.
    fn mark(self) -> &'static str {
        match self {
            // Users edit configs, so a caller first checks that the old one is as it was written.
            Kind::Config => "{\n  \"family\": ",
            Kind::Junit => {
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"htmgen\""
            }
            Kind::Predictions => super::predictions::HEADER_START,
            Kind::Report => htm_report::MARK,
            Kind::Search => htm_eval::SEARCH_MARK,
            Kind::Tech => htm_budget::TECH_MARK,
            Kind::Waveform => "$comment Written by htmgen $end\n",
        }
    }
}

pub struct OutputFile {
    path: PathBuf,
    kind: Kind,
}

impl OutputFile {
    /// Fails now if writing would, so that no long run is wasted.
    pub fn claim(path: &Path, kind: Kind) -> Result<OutputFile> {
        let claim = || {
            let file = OutputFile { path: resolve(path)?, kind };
            file.draft().map(|_| file)
        };
        claim().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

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
            draft.persist(&self.path).map_err(|failure| failure.error)?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Writes the mark, and then what another program wrote to `source`.
    pub fn copy_from(&self, source: &Path) -> Result<()> {
        self.write(self.kind.mark().as_bytes().chain(File::open(source)?))
    }

    fn draft(&self) -> Result<NamedTempFile> {
        ensure!(
            self.is_replaceable()?,
            "it exists and is not {} from htmgen; choose another name, or remove it",
            self.kind.name()
        );
        // `File::create_new` gives the usual permissions, where tempfile's are private.
        Ok(tempfile::Builder::new().make_in(self.folder(), |name| File::create_new(name))?)
    }

    fn is_replaceable(&self) -> Result<bool> {
        match fs::symlink_metadata(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
            Ok(found) if !found.is_file() => Ok(false),
            _ => {
                let (mark, mut start) = (self.kind.mark().as_bytes(), Vec::new());
                File::open(&self.path)?.take(mark.len() as u64).read_to_end(&mut start)?;
                Ok(start == mark)
            }
        }
    }
}

/// The absolute path, through any links, of a file that may not exist yet.
fn resolve(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).context("it names no file")?;
        let found = fs::canonicalize(folder);
        Ok(found.with_context(|| format!("the folder {}", folder.display()))?.join(name))
    })
}
