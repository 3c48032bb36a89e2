//! Adds up the area of mapped cells.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use anyhow::{Result, bail};
use htm_budget::TOP_BLOCK;
use serde::Serialize;

use crate::gates::GateModule;
use crate::library::{CellKind, Library};
use crate::sources::Sources;

/// Cells by kind. Areas are in the library's unit, which is the square micrometre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Area {
    /// Combinational cells outside the memories.
    pub gates_um2: f64,
    /// Flip-flops outside the memories.
    pub flip_flops_um2: f64,
    /// Standard cells inside memory wrappers: memories of flip-flops, and the gates around macros.
    pub memory_cells_um2: f64,
    /// SRAM macros.
    pub macros_um2: f64,
    /// How many flip-flops there are outside the memories.
    pub flip_flops: u64,
    /// How many SRAM macros there are.
    pub macros: u64,
    /// How many cells there are, of every kind.
    pub cells: u64,
}

impl Area {
    /// Gates and flip-flops outside the memories.
    pub fn logic_um2(&self) -> f64 {
        self.gates_um2 + self.flip_flops_um2
    }

    /// Everything inside memory wrappers.
    pub fn memory_um2(&self) -> f64 {
        self.memory_cells_um2 + self.macros_um2
    }

    /// Every cell.
    pub fn total_um2(&self) -> f64 {
        self.logic_um2() + self.memory_um2()
    }
}

impl AddAssign for Area {
    fn add_assign(&mut self, other: Area) {
        self.gates_um2 += other.gates_um2;
        self.flip_flops_um2 += other.flip_flops_um2;
        self.memory_cells_um2 += other.memory_cells_um2;
        self.macros_um2 += other.macros_um2;
        self.flip_flops += other.flip_flops;
        self.macros += other.macros;
        self.cells += other.cells;
    }
}

/// One copy of a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ModuleArea {
    /// Its own cells.
    pub own: Area,
    /// Those and all of its children's.
    pub total: Area,
}

/// The area of a design as Yosys mapped it, before fan-out is buffered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Areas {
    /// The whole design.
    pub total: Area,
    /// Each instance in the top module by its name in the netlist, and [`TOP_BLOCK`].
    pub blocks: BTreeMap<String, Area>,
    /// Each module by its name in Verilog.
    pub modules: BTreeMap<String, ModuleArea>,
}

/// The netlist's name for an instance that Verilog calls `u_name` or `g_name[3].u_name`.
pub(crate) fn block_name(instance: &str) -> &str {
    let label = instance.rsplit('.').next().unwrap_or(instance);
    label.strip_prefix("u_").unwrap_or(label)
}

pub(crate) fn measure(
    sources: &Sources,
    gates: &BTreeMap<String, GateModule>,
    library: &Library,
) -> Result<Areas> {
    let mut modules = BTreeMap::<String, ModuleArea>::new();
    for source in &sources.modules {
        let (mut own, mut total) = (Area::default(), Area::default());
        for kind in gates[&source.name].cells.values().map(|cell| &cell.kind) {
            if let Some(child) = modules.get(kind) {
                total += child.total;
                continue;
            }
            let Some(cell) = library.cell(kind) else {
                bail!("Yosys found no cell in the library for `{kind}` in `{}`", source.name);
            };
            own.cells += 1;
            match cell.kind {
                CellKind::Macro => {
                    own.macros_um2 += cell.area;
                    own.macros += 1;
                }
                _ if source.is_memory => own.memory_cells_um2 += cell.area,
                CellKind::Gate => own.gates_um2 += cell.area,
                CellKind::FlipFlop => {
                    own.flip_flops_um2 += cell.area;
                    own.flip_flops += 1;
                }
            }
        }
        total += own;
        modules.insert(source.name.clone(), ModuleArea { own, total });
    }
    let top = modules[&sources.top];
    let mut blocks = BTreeMap::from([(TOP_BLOCK.to_owned(), top.own)]);
    for (instance, cell) in &gates[&sources.top].cells {
        if let Some(child) = modules.get(&cell.kind) {
            *blocks.entry(block_name(instance).to_owned()).or_default() += child.total;
        }
    }
    Ok(Areas { total: top.total, blocks, modules })
}
