//! The cells and macros that a design may be mapped to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use htm_budget::liberty::{self, SramMacro};

use crate::folder::Files;

/// Cells for power domains, probing and hold fixing, which some libraries do not mark `dont_use`.
const SPECIAL_CELLS: [&str; 4] = ["lpflow", "probe", "spare", "dly"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellKind {
    Gate,
    FlipFlop,
    Macro,
}

/// A cell that may be used.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub name: String,
    pub kind: CellKind,
    pub area: f64,
    /// Empty for a macro.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

/// A standard-cell library, and the SRAM macros that go with it.
#[derive(Clone, Debug)]
pub struct Library {
    described: liberty::Library,
    text: String,
    cells: HashMap<String, Cell>,
    buffer: String,
    flip_flop_um2: f64,
    macros: Vec<SramMacro>,
    macro_paths: Vec<PathBuf>,
}

impl Library {
    /// Reads plain or gzipped Liberty files. Each of `srams` is a file or a folder of them.
    pub fn open(path: &Path, srams: &[PathBuf]) -> Result<Library> {
        let (text, macros) = (liberty::read_text(path)?, liberty::read_macros(srams)?);
        Library::new(text, macros).with_context(|| format!("Liberty file {}", path.display()))
    }

    fn new(text: String, macros: Vec<(PathBuf, SramMacro)>) -> Result<Library> {
        let described = liberty::Library::parse(&text)?;
        let flip_flop_um2 = described.flip_flop()?.area_um2;
        let (macro_paths, macros): (_, Vec<_>) = macros.into_iter().unzip();
        let usable = described.cells.iter().filter(|cell| {
            let name = cell.name.to_lowercase();
            !cell.dont_use && !SPECIAL_CELLS.iter().any(|word| name.contains(word))
        });
        let usable: Vec<_> = usable.collect();
        let cells = usable.iter().map(|cell| Cell::standard(cell));
        let cells = cells.chain(macros.iter().map(Cell::of_macro));
        let cells: HashMap<_, _> = cells.map(|cell| (cell.name.clone(), cell)).collect();
        // These names go into scripts and Verilog.
        let pins = macros.iter().flat_map(crate::binding::macro_inputs).map(|(name, _)| name);
        let of_cells = cells.values().flat_map(|c| [&c.name].into_iter().chain(&c.outputs));
        for name in
            pins.chain(of_cells.map(String::as_str)).chain(described.default_wire_load.as_deref())
        {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            ensure!(is_plain, "the name {name:?} has more than letters, digits and `_`");
        }
        let buffer = choose_buffer(&usable).context("it has no buffer")?;
        Ok(Library { described, text, cells, buffer, flip_flop_um2, macros, macro_paths })
    }

    /// The standard cells as the file describes them.
    pub fn described(&self) -> &liberty::Library {
        &self.described
    }

    /// The SRAM macros.
    pub fn macros(&self) -> &[SramMacro] {
        &self.macros
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn cell(&self, name: &str) -> Option<&Cell> {
        self.cells.get(name)
    }

    pub(crate) fn buffer(&self) -> &Cell {
        &self.cells[&self.buffer]
    }

    pub(crate) fn flip_flop_um2(&self) -> f64 {
        self.flip_flop_um2
    }

    /// A plain copy of each Liberty file that describes one of `used`.
    pub(crate) fn macro_files(&self, used: &[&SramMacro]) -> Result<Files> {
        let (mut files, mut copied) = (Files::new(), Vec::new());
        for (sram, path) in self.macros.iter().zip(&self.macro_paths) {
            if used.contains(&sram) && !copied.contains(&path) {
                files.insert(format!("lib/macros/{}.lib", sram.name), liberty::read_text(path)?);
                copied.push(path);
            }
        }
        Ok(files)
    }

    /// The library without the cells that may not be used, and without the power tables, which
    /// are most of what Yosys would read for every module.
    pub(crate) fn mapping_text(&self) -> String {
        without_groups(&self.text, |kind, name| match kind {
            "cell" => !self.cells.contains_key(name),
            _ => ["internal_power", "leakage_power"].contains(&kind),
        })
    }
}

impl Cell {
    fn standard(cell: &liberty::Cell) -> Cell {
        let names = |pins: &[liberty::Pin]| pins.iter().map(|pin| pin.name.clone()).collect();
        let is_logic = cell.kind == liberty::CellKind::Logic;
        Cell {
            name: cell.name.clone(),
            kind: if is_logic { CellKind::Gate } else { CellKind::FlipFlop },
            area: cell.area_um2,
            inputs: names(&cell.inputs),
            outputs: names(&cell.outputs),
        }
    }

    fn of_macro(sram: &SramMacro) -> Cell {
        Cell {
            name: sram.name.clone(),
            kind: CellKind::Macro,
            area: sram.area_um2,
            inputs: Vec::new(),
            outputs: vec![sram.pins.read_data.clone()],
        }
    }
}

/// The second size of buffer: the smallest is no stronger than the gates that it would relieve.
fn choose_buffer(cells: &[&liberty::Cell]) -> Option<String> {
    let is_buffer = |cell: &&&liberty::Cell| match (&cell.inputs[..], &cell.outputs[..]) {
        ([input], [output]) => {
            output.function.as_ref().is_some_and(|f| f.trim_matches(['(', ')', ' ']) == input.name)
        }
        _ => false,
    };
    let mut buffers: Vec<_> = cells.iter().filter(is_buffer).collect();
    buffers.sort_by(|a, b| a.area_um2.total_cmp(&b.area_um2).then(a.name.cmp(&b.name)));
    buffers.dedup_by_key(|cell| cell.area_um2);
    buffers.get(1).or(buffers.first()).map(|cell| cell.name.clone())
}

/// Liberty text without each group `kind (name) { .. }` that `is_unwanted`.
fn without_groups(text: &str, is_unwanted: impl Fn(&str, &str) -> bool) -> String {
    let (mut kept, mut from, mut depth) = (String::new(), 0, 0);
    for (at, brace) in text.match_indices(['{', '}']) {
        if depth > 0 {
            depth += if brace == "{" { 1 } else { -1 };
            from = at + 1;
            continue;
        }
        let header = text[from..at].trim_end().strip_suffix(')').filter(|_| brace == "{");
        if let Some((before, name)) = header.and_then(|header| header.rsplit_once('(')) {
            let before = before.trim_end();
            let rest = before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
            if is_unwanted(&before[rest.len()..], name.trim().trim_matches('"')) {
                kept += rest.trim_end_matches([' ', '\t']);
                depth = 1;
            }
        }
    }
    kept + &text[from..]
}
