//! The hardware blocks of the HTM cores, as netlists.
//!
//! Each block's file opens with what it computes, its ports and its latency. Nothing here knows
//! the reference model.
//!
//! ```
//! use htm_blocks::{Variant, core_design};
//!
//! let design = core_design(&htm_config::Config::preset("tiny")?, Variant::Learning)?;
//! assert_eq!(design.full_name(design.top()), "tiny_core");
//! # anyhow::Ok(())
//! ```

pub mod bus;
pub mod cla;
pub mod divider;
pub mod normalizer;
pub mod parts;
pub mod zeta;

use anyhow::{Result, bail};
use htm_config::Config;
use netlist::Design;

use crate::zeta::{Block, Sizes};

/// Which hardware a core has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// It learns on chip.
    Learning,
    /// It only classifies, with a state that the host writes in.
    InferenceOnly,
}

/// The whole core of a config.
pub fn core_design(config: &Config, variant: Variant) -> Result<Design> {
    config.validate()?;
    let zeta = config.zeta()?;
    Design::new(&zeta.name, zeta::core::build(&Sizes::new(zeta, variant), config.id())?)
}

/// The names of the core's blocks, for [`block_design`].
pub fn block_names(config: &Config, variant: Variant) -> Vec<&'static str> {
    let Ok(zeta) = config.zeta() else { return Vec::new() };
    let sizes = Sizes::new(zeta, variant);
    Block::ALL.into_iter().filter(|(block, _)| block.is_in(&sizes)).map(|(_, name)| name).collect()
}

/// One block of the core, alone.
pub fn block_design(config: &Config, variant: Variant, name: &str) -> Result<Design> {
    config.validate()?;
    let zeta = config.zeta()?;
    let (sizes, wanted) = (Sizes::new(zeta, variant), name.to_lowercase().replace('-', "_"));
    match Block::ALL.into_iter().find(|(block, name)| *name == wanted && block.is_in(&sizes)) {
        Some((block, _)) => Design::new(&zeta.name, block.build(&sizes)?),
        None => bail!(
            "this core has no block `{name}`; its blocks are {}",
            block_names(config, variant).join(", ")
        ),
    }
}
