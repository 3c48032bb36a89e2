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
//!
//! # Adding a block
//!
//! A block is a function from its sizes to a module, with its latency beside it. This one finds the
//! nearest of some stored values. The same netlist is simulated and written as Verilog.
//!
//! ```
//! use std::sync::Arc;
//!
//! use netlist::{Builder, Design, Module, RESET, Ty};
//! use netlist_sim::Simulator;
//!
//! const LATENCY: usize = 2;
//!
//! fn nearest(lanes: usize) -> anyhow::Result<Arc<Module>> {
//!     let m = Builder::new("nearest", "The least distance from a value to any centre.");
//!     let value = m.input("value", Ty::unsigned(8));
//!     let centres = m.input("centres", Ty::unsigned(8).lanes(lanes));
//!     let distances = centres.abs_diff(value.tile(lanes)).staged("distances");
//!     m.output("distance", distances.reduce(netlist::ReduceOp::Min, lanes).staged("least"));
//!     m.output("done", m.input("start", Ty::BIT).delayed_reset("start", LATENCY));
//!     m.finish()
//! }
//!
//! let module = nearest(3)?;
//! let mut sim = Simulator::new(&module)?;
//! let [reset, start, value, centres, done, distance] =
//!     [RESET, "start_i", "value_i", "centres_i", "done_o", "distance_o"]
//!         .map(|name| sim.port(name).unwrap());
//! sim.tick();
//! sim.set(reset, 1);
//! sim.set(start, 1);
//! sim.set(value, 100);
//! sim.set_lanes(centres, &[10, 107, 200]);
//! for _ in 0..LATENCY {
//!     assert_eq!(sim.get(done), 0);
//!     sim.tick();
//! }
//! assert_eq!((sim.get(done), sim.get(distance)), (1, 7));
//!
//! let files = netlist_verilog::emit(&Design::new("demo", module)?)?;
//! assert_eq!(files[0].name, "demo_nearest.v");
//! # anyhow::Ok(())
//! ```
//!
//! To make it part of a core, list it in that family's `block.rs`, wire it in its `core.rs` and add
//! its latency to its `timing.rs`. `docs/architecture.md` has the rest.

pub mod bus;
pub mod cla;
pub mod divider;
pub mod normalizer;
pub mod parts;
pub mod zeta;

use anyhow::{Result, bail};
use htm_config::Config;
use netlist::Design;

use crate::zeta::Sizes;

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
    check(config, variant)?;
    let top = match config {
        Config::Zeta(zeta) => zeta::core::build(&Sizes::new(zeta, variant), config.id()),
        Config::Cla(cla) => cla::core::build(&cla::Sizes::new(cla), config.id()),
    };
    Design::new(config.name(), top?)
}

/// The names of the core's blocks, for [`block_design`].
pub fn block_names(config: &Config, variant: Variant) -> Vec<String> {
    match config {
        Config::Zeta(zeta) => {
            let blocks = Sizes::new(zeta, variant).blocks();
            blocks.iter().map(|(block, sizes)| block.name_in(sizes)).collect()
        }
        Config::Cla(cla) => cla::block::names(&cla::Sizes::new(cla)),
    }
}

/// One block of the core, alone.
pub fn block_design(config: &Config, variant: Variant, name: &str) -> Result<Design> {
    check(config, variant)?;
    let wanted = name.to_lowercase().replace('-', "_");
    let block = match config {
        Config::Zeta(zeta) => {
            let mut blocks = Sizes::new(zeta, variant).blocks().into_iter();
            let found = blocks.find(|(block, sizes)| block.name_in(sizes) == wanted);
            found.map(|(block, sizes)| block.build(&sizes))
        }
        Config::Cla(cla) => cla::block::build(&cla::Sizes::new(cla), &wanted),
    };
    match block {
        Some(block) => Design::new(config.name(), block?),
        None => bail!(
            "this core has no block `{name}`; its blocks are {}",
            block_names(config, variant).join(", ")
        ),
    }
}

fn check(config: &Config, variant: Variant) -> Result<()> {
    if matches!(config, Config::Cla(_)) && variant == Variant::InferenceOnly {
        bail!("a cla core has no inference-only form; send it steps with `learn` off instead");
    }
    config.validate()
}
