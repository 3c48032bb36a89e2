//! The budget of one memory.

use std::collections::BTreeMap;

use netlist::{Memory, MemoryRole, Module};
use serde::{Deserialize, Serialize};

use crate::logic::{self, PerPart};
use crate::packing::{FpgaPacking, MacroPacking, RamKind, Reading, Shape, pack_fpga, pack_macros};
use crate::resources::Resources;
use crate::tech::{Target, Tech};

/// An ECP5 LUT RAM takes two slices for its bits and one for its write port.
pub const LUTS_PER_LUT_RAM: u64 = 6;

/// What memories are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Memories {
    /// SRAM macros or an FPGA's RAM, wherever they are smaller than flip-flops.
    #[default]
    Macros,
    /// Flip-flops only.
    Flops,
}

/// One memory, and what it packs into.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryEstimate {
    /// Its dotted path below the top module.
    pub name: String,
    /// Whether it holds learned state, rather than data on its way through.
    pub is_state: bool,
    /// Words.
    pub words: usize,
    /// Bits in a word.
    pub width: usize,
    /// Separately written parts of a word.
    pub banks: usize,
    /// Bits stored.
    pub bits: u64,
    /// `1rw` for a single-port RAM, and `1r1w` for a register file.
    pub ports: String,
    /// How many of each macro or RAM cell it takes. It is empty for flip-flops.
    pub cells: BTreeMap<String, usize>,
    /// What it takes.
    #[serde(flatten)]
    pub resources: Resources,
}

impl MemoryEstimate {
    pub(crate) fn new(name: String, memory: &Memory, storage: Storage, tech: &Tech) -> Self {
        let shape = Shape::of(memory);
        let Storage { parts, macros, mut resources, cells } = storage;
        let logic = Resources::of_parts(&parts, tech);
        resources.memory_um2 = logic.logic_um2() + macros.map_or(0.0, |macros| macros.area_um2());
        resources.add(Resources { gates_um2: 0.0, flip_flops_um2: 0.0, ..logic }, 1);
        MemoryEstimate {
            name,
            is_state: memory.role == MemoryRole::State,
            words: shape.words,
            width: shape.word_bits(),
            banks: shape.banks,
            bits: shape.bits(),
            ports: if shape.is_single_port { "1rw" } else { "1r1w" }.to_owned(),
            cells,
            resources,
        }
    }

    /// What it packs into, in words.
    pub fn packing(&self) -> String {
        let cells: Vec<_> = self.cells.iter().map(|(name, n)| format!("{n} x {name}")).collect();
        if cells.is_empty() { "flip-flops".to_owned() } else { cells.join(" + ") }
    }
}

/// What a memory is built of.
#[derive(Default)]
pub(crate) struct Storage<'a> {
    /// The logic in its wrapper.
    pub parts: PerPart,
    pub macros: Option<MacroPacking<'a>>,
    /// An FPGA's RAM cells.
    pub resources: Resources,
    pub cells: BTreeMap<String, usize>,
}

impl<'a> Storage<'a> {
    pub fn new(owner: &Module, memory: &Memory, tech: &'a Tech, style: Memories) -> Storage<'a> {
        let shape = Shape::of(memory);
        let packed = match (style, &tech.target) {
            (Memories::Flops, _) => None,
            (_, Target::Cells(cells)) => {
                pack_macros(shape, &cells.macros, cells.flip_flop_um2).map(Storage::in_macros)
            }
            (_, &Target::Fpga(family)) => pack_fpga(shape, Reading::of(owner, memory), family)
                .map(|packing| Storage::in_fpga(shape, packing)),
        };
        packed
            .unwrap_or_else(|| Storage { parts: logic::flip_flop_memory(shape), ..Self::default() })
    }

    fn in_macros(packing: MacroPacking<'a>) -> Storage<'a> {
        let mut cells = BTreeMap::new();
        packing.macros().for_each(|sram| *cells.entry(sram.name.clone()).or_default() += 1);
        Storage {
            parts: logic::macro_glue(&packing),
            macros: Some(packing),
            cells,
            ..Self::default()
        }
    }

    fn in_fpga(shape: Shape, packing: FpgaPacking) -> Storage<'a> {
        let (count, none) = (packing.cells as u64, Resources::default());
        let (name, resources) = match packing.kind {
            RamKind::Block => ("block RAM", Resources { block_rams: count, ..none }),
            RamKind::Lut => ("LUT RAM", Resources { luts: count * LUTS_PER_LUT_RAM, ..none }),
        };
        let (parts, cells) = (logic::fpga_ram_glue(shape, packing), [(name.into(), packing.cells)]);
        Storage { parts, macros: None, resources, cells: cells.into() }
    }
}
