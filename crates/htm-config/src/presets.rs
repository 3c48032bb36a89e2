//! The configs built into the program.

use anyhow::{Context, Result};

use crate::Config;
use crate::problems::suggest;

/// A built-in config.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// What the user types in place of a file name.
    pub name: &'static str,
    /// The config, laid out for editing.
    pub json: &'static str,
}

/// Every built-in config, family by family.
pub const PRESETS: &[Preset] = &[
    Preset { name: "tiny", json: include_str!("../presets/tiny.json") },
    Preset { name: "usps-small", json: include_str!("../presets/usps-small.json") },
    Preset { name: "usps", json: include_str!("../presets/usps.json") },
    Preset { name: "usps-best", json: include_str!("../presets/usps-best.json") },
    Preset { name: "usps-fast", json: include_str!("../presets/usps-fast.json") },
    Preset { name: "usps-large", json: include_str!("../presets/usps-large.json") },
    Preset { name: "mnist", json: include_str!("../presets/mnist.json") },
    Preset { name: "thesis", json: include_str!("../presets/thesis.json") },
    Preset {
        name: "thesis-4level-small",
        json: include_str!("../presets/thesis-4level-small.json"),
    },
    Preset { name: "thesis-4level", json: include_str!("../presets/thesis-4level.json") },
    Preset { name: "cla-small", json: include_str!("../presets/cla-small.json") },
    Preset { name: "cla", json: include_str!("../presets/cla.json") },
    Preset { name: "cla-large", json: include_str!("../presets/cla-large.json") },
    Preset { name: "hotgym", json: include_str!("../presets/hotgym.json") },
    Preset { name: "sine", json: include_str!("../presets/sine.json") },
    Preset { name: "lorenz", json: include_str!("../presets/lorenz.json") },
    Preset { name: "region", json: include_str!("../presets/region.json") },
    Preset { name: "odour", json: include_str!("../presets/odour.json") },
];

impl Preset {
    /// The preset of this name, or an error that lists them all.
    pub fn find(name: &str) -> Result<&'static Self> {
        let found = PRESETS.iter().find(|preset| preset.name == name);
        found.with_context(|| format!("no preset is named {name:?}; {}", choices(name)))
    }

    /// The parsed config.
    pub fn config(&self) -> Config {
        Config::from_json(self.json).expect("every preset is a legal config")
    }

    /// One line on what the preset is for.
    pub fn description(&self) -> String {
        self.config().description().to_owned()
    }
}

/// The presets of the zeta family.
pub fn zeta_presets() -> impl Iterator<Item = &'static Preset> {
    PRESETS.iter().filter(|preset| preset.config().zeta().is_ok())
}

/// The presets of the cla family.
pub fn cla_presets() -> impl Iterator<Item = &'static Preset> {
    PRESETS.iter().filter(|preset| preset.config().cla().is_ok())
}

/// Lists the presets for someone who typed `name`.
pub(crate) fn choices(name: &str) -> String {
    suggest(name, "presets", &PRESETS.iter().map(|preset| preset.name).collect::<Vec<_>>())
}
