//! What a piece of a design takes of a chip or an FPGA.

use serde::{Deserialize, Serialize};

use crate::logic::{Part, PerPart, cost};
use crate::tech::{Target, Tech};

/// Areas are 0 on an FPGA; LUTs, block RAMs and multipliers are 0 in a cell library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Resources {
    /// Combinational cells outside the memories.
    pub gates_um2: f64,
    /// Flip-flops outside the memories.
    pub flip_flops_um2: f64,
    /// Memories: macros and the gates around them, or flip-flops and their gates.
    pub memory_um2: f64,
    /// Flip-flops, with those in memories.
    pub flip_flops: u64,
    /// Four-input LUTs, with those of carry chains and LUT RAM.
    pub luts: u64,
    /// Block RAMs.
    pub block_rams: u64,
    /// Hard multipliers.
    pub multipliers: u64,
}

impl Resources {
    /// Gates and flip-flops outside the memories.
    pub fn logic_um2(&self) -> f64 {
        self.gates_um2 + self.flip_flops_um2
    }

    /// Logic and memories.
    pub fn area_um2(&self) -> f64 {
        self.logic_um2() + self.memory_um2
    }

    pub(crate) fn of_parts(counts: &PerPart, tech: &Tech) -> Resources {
        let count = |part| counts.get(&part).copied().unwrap_or(0.0);
        let total = cost(counts, &tech.prices);
        let flip_flops = Resources { flip_flops: count(Part::FlipFlop) as u64, ..Self::default() };
        match tech.target {
            Target::Cells(_) => {
                let flip_flops_um2 =
                    cost(&[(Part::FlipFlop, count(Part::FlipFlop))].into(), &tech.prices);
                Resources { gates_um2: total - flip_flops_um2, flip_flops_um2, ..flip_flops }
            }
            Target::Fpga(_) => Resources {
                luts: total.round() as u64,
                multipliers: count(Part::Multiplier) as u64,
                ..flip_flops
            },
        }
    }

    pub(crate) fn add(&mut self, other: Resources, copies: usize) {
        let (times, count) = (copies as f64, copies as u64);
        self.gates_um2 += other.gates_um2 * times;
        self.flip_flops_um2 += other.flip_flops_um2 * times;
        self.memory_um2 += other.memory_um2 * times;
        self.flip_flops += other.flip_flops * count;
        self.luts += other.luts * count;
        self.block_rams += other.block_rams * count;
        self.multipliers += other.multipliers * count;
    }
}
