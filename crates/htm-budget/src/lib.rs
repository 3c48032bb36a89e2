//! Memory, area, cycle and energy estimates that need no external tool.
//!
//! `docs/budgets.md` gives the method and its errors.
//!
//! ```
//! use htm_budget::{Options, Tech, estimate};
//!
//! let (config, tech) = (htm_config::Config::preset("tiny")?, Tech::load("sg13g2")?);
//! let estimate = estimate(&config, &tech, &Options::default())?;
//! assert!(estimate.budget.area_um2 > estimate.budget.logic_area_um2);
//! assert!(estimate.cycles.latency_cycles as f64 > estimate.cycles.cycles_per_inference);
//! # anyhow::Ok(())
//! ```

mod budget;
mod cycles;
mod energy;
mod hierarchy;
pub mod liberty;
mod limits;
pub mod logic;
mod memory;
pub mod packing;
mod resources;
mod tech;

use anyhow::{Result, ensure};
use htm_blocks::{Variant, core_design};
use htm_config::Config;
use serde::{Deserialize, Serialize};

pub use budget::{BlockEstimate, Budget, MAX_MODULE_BITS, TOP_BLOCK};
pub use cycles::{Cycles, Phase, Steps};
pub use energy::Energy;
pub use limits::{Limits, parse_area, parse_count, parse_memory};
pub use memory::{LUTS_PER_LUT_RAM, Memories, MemoryEstimate};
pub use resources::Resources;
pub use tech::{Cells, DEFAULT_TECH, Power, TECH_MARK, TECH_VERSION, Target, Tech};

/// What an estimate assumes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// Which hardware the core has.
    pub variant: Variant,
    /// What its memories are made of.
    pub memories: Memories,
    /// The clock, for throughput.
    pub clock_mhz: f64,
    /// The size of the training set, for the bounds on training.
    pub training_patterns: usize,
}

impl Default for Options {
    /// A learning core with macros at 100 MHz, trained on as many patterns as USPS has.
    fn default() -> Options {
        Options {
            variant: Variant::Learning,
            memories: Memories::Macros,
            clock_mhz: 100.0,
            training_patterns: 7291,
        }
    }
}

/// A core's budget and speed. As JSON it is one flat object. Every figure is calculated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Memories and logic.
    #[serde(flatten)]
    pub budget: Budget,
    /// Cycles and throughput.
    #[serde(flatten)]
    pub cycles: Cycles,
}

/// Estimates the core of a config.
pub fn estimate(config: &Config, tech: &Tech, options: &Options) -> Result<Estimate> {
    let Options { variant, memories, clock_mhz, training_patterns } = *options;
    ensure!(clock_mhz > 0.0 && clock_mhz <= 1e6, "the clock must be above 0 and at most 1e6 MHz");
    ensure!(training_patterns > 0, "training needs at least one pattern");
    let budget = Budget::new(&core_design(config, variant)?, tech, memories)?;
    Ok(Estimate { budget, cycles: Cycles::new(config, options) })
}
