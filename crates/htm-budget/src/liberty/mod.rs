//! Reads Liberty files: standard cells and SRAM macros. Areas are taken to be in um2.

mod cell;
mod sram;
mod syntax;
mod units;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;

pub use cell::{Cell, CellKind, Pin};
pub use sram::{Control, SramMacro, SramPins};
use syntax::Group;
use units::Units;

/// The most text that a Liberty file may hold, once unpacked.
pub const MAX_BYTES: u64 = 1 << 30;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// What a Liberty file describes.
#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    /// Its name.
    pub name: String,
    /// Its nominal supply, if it states one.
    pub volts: Option<f64>,
    /// The name of its default wire-load model.
    pub default_wire_load: Option<String>,
    /// Its standard cells.
    pub cells: Vec<Cell>,
    /// Its memories.
    pub macros: Vec<SramMacro>,
}

impl Library {
    /// Reads a plain or gzipped file.
    pub fn read(path: &Path) -> Result<Library> {
        Library::parse(&read_text(path)?).with_context(|| in_file(path))
    }

    /// Reads Liberty text.
    pub fn parse(text: &str) -> Result<Library> {
        let file = Group::parse(text)?;
        let library = file.first("library").context("it has no `library` group")?;
        let units = Units::of(library)?;
        let (memories, cells): (Vec<_>, Vec<_>) =
            library.all("cell").partition(|cell| cell.first("memory").is_some());
        let macros = memories.into_iter().map(|cell| {
            SramMacro::read(library, cell, units).with_context(|| format!("macro {}", cell.name))
        });
        Ok(Library {
            name: library.name.to_owned(),
            volts: library.number("nom_voltage").map(|volts| volts * units.volts),
            default_wire_load: library.text("default_wire_load").map(str::to_owned),
            cells: cells.into_iter().map(|cell| Cell::read(cell, units)).collect(),
            macros: macros.collect::<Result<_>>()?,
        })
    }

    /// The cell of this name.
    pub fn cell(&self, name: &str) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.name == name)
    }

    /// The smallest flip-flop that synthesis may use.
    pub fn flip_flop(&self) -> Result<&Cell> {
        let usable = |cell: &&Cell| cell.kind == CellKind::FlipFlop && !cell.dont_use;
        let smallest =
            self.cells.iter().filter(usable).min_by(|a, b| a.area_um2.total_cmp(&b.area_um2));
        smallest.with_context(|| {
            format!("library {} has no flip-flop; give a standard-cell library", self.name)
        })
    }
}

fn in_file(path: &Path) -> String {
    format!("Liberty file {}", path.display())
}

/// The text of a plain or gzipped file.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let mut file = BufReader::new(File::open(path)?);
        let source: Box<dyn Read> = match file.fill_buf()?.starts_with(&GZIP_MAGIC) {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        };
        let mut bytes = Vec::new();
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it holds more than {MAX_BYTES} bytes");
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    read().with_context(|| in_file(path))
}

/// Every macro in these files, and in the `.lib` and `.lib.gz` files of these folders, each with
/// its file. They are sorted by name, and the first of each name is kept.
pub fn read_macros(paths: &[PathBuf]) -> Result<Vec<(PathBuf, SramMacro)>> {
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        for file in liberty_files(path).with_context(|| format!("folder {}", path.display()))? {
            found.extend(Library::read(&file)?.macros.into_iter().map(|sram| (file.clone(), sram)));
        }
        ensure!(found.len() > before, "{} describes no SRAM macro", path.display());
    }
    found.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
    found.dedup_by(|(_, a), (_, b)| a.name == b.name);
    Ok(found)
}

fn liberty_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<Result<Vec<_>>>()?;
    files.retain(|file| {
        let name = file.to_string_lossy().to_lowercase();
        name.ends_with(".lib") || name.ends_with(".lib.gz")
    });
    files.sort();
    Ok(files)
}
