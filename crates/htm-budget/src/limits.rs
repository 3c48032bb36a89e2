//! Limits that a design must keep.

use anyhow::{Result, bail};

use crate::Estimate;

/// Upper limits; `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// Logic and memories.
    pub area_um2: Option<f64>,
    /// All memories.
    pub memory_bits: Option<f64>,
    /// Four-input LUTs.
    pub luts: Option<f64>,
    /// Block RAMs.
    pub block_rams: Option<f64>,
    /// Cycles from one inference to the next.
    pub cycles_per_inference: Option<f64>,
}

impl Limits {
    /// A sentence for each limit that is exceeded. A limit on what the tech does not have, such as
    /// LUTs in a cell library, is an error: it could never fail.
    pub fn exceeded(&self, estimate: &Estimate) -> Result<Vec<String>> {
        let Estimate { budget, cycles } = estimate;
        let count = |count: Option<u64>| count.map(|count| count as f64);
        let figures = [
            ("um2 of area", self.area_um2, budget.area_um2.map(f64::round)),
            ("bits of memory", self.memory_bits, count(Some(budget.memory_bits))),
            ("LUTs", self.luts, count(budget.luts)),
            ("block RAMs", self.block_rams, count(budget.block_rams)),
            ("cycles an inference", self.cycles_per_inference, Some(cycles.cycles_per_inference)),
        ];
        let mut exceeded = Vec::new();
        for (unit, limit, figure) in figures {
            match (limit, figure) {
                (Some(_), None) => bail!(
                    "tech {} does not count {unit}; drop that limit, or choose another --tech",
                    budget.tech
                ),
                (Some(limit), Some(figure)) if figure > limit => {
                    exceeded.push(format!("{figure} {unit}, over the limit of {limit}"));
                }
                _ => {}
            }
        }
        Ok(exceeded)
    }
}
