//! Has Yosys count the bits of memory in the Verilog as it is generated, before any binding.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use netlist::Design;
use serde::Deserialize;

use crate::folder::{Files, Folder};
use crate::tool::{Program, YOSYS};

pub(crate) const SCRIPT: &str = "memory-bits.ys";
const RESULT: &str = "results/memory-bits.json";

#[derive(Deserialize)]
struct Elaborated {
    modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
struct Module {
    #[serde(default)]
    memories: BTreeMap<String, Memory>,
    cells: BTreeMap<String, Cell>,
}

#[derive(Deserialize)]
struct Memory {
    width: u64,
    size: u64,
}

#[derive(Deserialize)]
struct Cell {
    #[serde(rename = "type")]
    kind: String,
}

impl Elaborated {
    fn bits(&self, module: &str) -> u64 {
        let Some(Module { memories, cells }) = self.modules.get(module) else { return 0 };
        memories.values().map(|memory| memory.width * memory.size).sum::<u64>()
            + cells.values().map(|cell| self.bits(&cell.kind)).sum::<u64>()
    }
}

pub(crate) fn files(design: &Design) -> Result<Files> {
    let verilog = netlist_verilog::emit(design)?.into_iter();
    let mut files: Files = verilog.map(|f| (format!("generated/{}", f.name), f.text)).collect();
    let reads: String = files.keys().map(|path| format!("read_verilog {path}\n")).collect();
    let script = format!(
        "# Counts the memory bits. Run it from this folder: yosys {SCRIPT}\n\
         {reads}hierarchy -check -top {}\nproc -noopt -norom\nstat\nwrite_json {RESULT}\n",
        design.full_name(design.top())
    );
    files.insert(SCRIPT.into(), script);
    Ok(files)
}

pub(crate) fn run(yosys: &Program, folder: &Folder, top: &str) -> Result<u64> {
    yosys.run(folder.path, &[SCRIPT], "results/memory-bits.log")?;
    Ok(folder.read_json::<Elaborated>(RESULT)?.bits(top))
}

/// The bits of memory that Yosys finds in the design's Verilog. Its files go in `folder`.
pub fn count_memory_bits(design: &Design, folder: &Path) -> Result<u64> {
    let yosys = YOSYS.find()?;
    run(&yosys, &Folder::prepare(folder, &files(design)?)?, &design.full_name(design.top()))
}
