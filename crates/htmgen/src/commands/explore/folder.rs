//! The folder of a search. Its saved search tells a later run which configs are still unedited.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use htm_config::Config;
use htm_eval::{Candidate, Point, Search};

use crate::output::{Kind, OutputFile};

pub const SEARCH_FILE: &str = "search.json";

pub struct Folder {
    pub path: PathBuf,
    search: OutputFile,
    earlier: Vec<Point>,
}

impl Folder {
    /// Fails now if any design that may reach the front could not be written.
    pub fn claim(path: PathBuf, candidates: &[Candidate]) -> Result<Folder> {
        fs::create_dir_all(&path)
            .with_context(|| format!("cannot make the folder {}", path.display()))?;
        let search = OutputFile::claim(&path.join(SEARCH_FILE), Kind::Search)?;
        let earlier = search.path().exists().then(|| Search::load(search.path())).transpose()?;
        let earlier = earlier.map_or_else(Vec::new, |search| search.front);
        let folder = Folder { path, search, earlier };
        candidates.iter().try_for_each(|design| folder.check(&design.name, &design.config))?;
        Ok(folder)
    }

    /// Writes the front, and removes the unedited configs of an earlier one.
    pub fn write(&self, search: &Search) -> Result<()> {
        for Point { name, config, .. } in &search.front {
            self.check(name, config)?;
            OutputFile::claim(&self.file(name), Kind::Config)?
                .write(config.to_json().as_bytes())?;
        }
        for Point { name, config, .. } in &self.earlier {
            if search.front.iter().all(|point| point.name != *name) && self.holds(name, config) {
                let file = self.file(name);
                fs::remove_file(&file)
                    .with_context(|| format!("cannot remove {}", file.display()))?;
            }
        }
        self.search.write(search.to_json().as_bytes())
    }

    fn check(&self, name: &str, config: &Config) -> Result<()> {
        let is_earlier = |point: &Point| point.name == name && self.holds(name, &point.config);
        ensure!(
            !self.file(name).exists()
                || self.holds(name, config)
                || self.earlier.iter().any(is_earlier),
            "{} was edited, or is not from this folder's search; move it, or choose another --out",
            self.file(name).display()
        );
        Ok(())
    }

    fn holds(&self, name: &str, config: &Config) -> bool {
        let (file, text) = (self.file(name), config.to_json());
        let has_its_size =
            |found: fs::Metadata| found.is_file() && found.len() == text.len() as u64;
        fs::symlink_metadata(&file).is_ok_and(has_its_size)
            && fs::read(&file).is_ok_and(|found| found == text.as_bytes())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}.json"))
    }
}
