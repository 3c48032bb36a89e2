//! The memories and the logic of any design.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use netlist::{Design, Module};
use serde::{Deserialize, Serialize};

use crate::hierarchy::placements;
use crate::logic;
use crate::memory::{Memories, MemoryEstimate, Storage};
use crate::resources::Resources;
use crate::tech::{Target, Tech};

/// The block that stands for the top module's own logic.
pub const TOP_BLOCK: &str = "(top)";
/// The most bits in all the signals of one module.
pub const MAX_MODULE_BITS: usize = 1 << 27;

/// What a design takes. Areas are of cells, before buffers, clock tree and routing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// The name of the tech.
    pub tech: String,
    /// All learned state and buffers, whether they become RAM or flip-flops.
    pub memory_bits: u64,
    /// Gates and flip-flops outside the memories. `None` on an FPGA, like the other areas.
    pub logic_area_um2: Option<f64>,
    /// The memories.
    pub memory_area_um2: Option<f64>,
    /// Logic and memories.
    pub area_um2: Option<f64>,
    /// Four-input LUTs. `None` in a cell library, like block RAMs and multipliers.
    pub luts: Option<u64>,
    /// Block RAMs.
    pub block_rams: Option<u64>,
    /// Hard multipliers.
    pub multipliers: Option<u64>,
    /// Flip-flops, with those in memories.
    pub flip_flops: u64,
    /// Each instance in the top module, and then [`TOP_BLOCK`].
    pub blocks: Vec<BlockEstimate>,
    /// Every memory.
    pub memories: Vec<MemoryEstimate>,
}

/// One block, with everything below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockEstimate {
    /// Its instance's name.
    pub name: String,
    /// What it takes.
    #[serde(flatten)]
    pub resources: Resources,
}

impl Budget {
    /// Prices a design.
    pub fn new(design: &Design, tech: &Tech, style: Memories) -> Result<Budget> {
        design.modules().iter().try_for_each(|module| check_size(module))?;
        let (mut logic, mut blocks, mut memories) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut total = Resources::default();
        for placed in placements(design) {
            let module = placed.module;
            let own = || Resources::of_parts(&logic::count(module, tech.fabric()), tech);
            let mut resources = *logic.entry(&module.name).or_insert_with(own);
            for memory in &module.memories {
                let storage = Storage::new(module, memory, tech, style);
                let memory =
                    MemoryEstimate::new(placed.path_of(&memory.name), memory, storage, tech);
                resources.add(memory.resources, 1);
                memories.push(memory);
            }
            if !placed.path.contains('.') {
                let name = placed.block().to_owned();
                blocks.push(BlockEstimate { name, resources: Resources::default() });
            }
            let block = blocks.last_mut().expect("a block comes before its children");
            block.resources.add(resources, placed.copies);
            total.add(resources, placed.copies);
        }
        blocks.rotate_left(1);
        let is_fpga = matches!(tech.target, Target::Fpga(_));
        Ok(Budget {
            tech: tech.name.clone(),
            memory_bits: memories.iter().map(|memory| memory.bits).sum(),
            logic_area_um2: (!is_fpga).then_some(total.logic_um2()),
            memory_area_um2: (!is_fpga).then_some(total.memory_um2),
            area_um2: (!is_fpga).then_some(total.area_um2()),
            luts: is_fpga.then_some(total.luts),
            block_rams: is_fpga.then_some(total.block_rams),
            multipliers: is_fpga.then_some(total.multipliers),
            flip_flops: total.flip_flops,
            blocks,
            memories,
        })
    }
}

fn check_size(module: &Module) -> Result<()> {
    let bits: usize = module.nodes.iter().map(|node| node.ty.bits()).sum();
    ensure!(
        bits <= MAX_MODULE_BITS,
        "block `{}` has {bits} bits of signals, and an estimate takes at most {MAX_MODULE_BITS}; \
         lower the parallelism",
        module.name
    );
    Ok(())
}
