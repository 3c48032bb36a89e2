//! The JSON description of a core: its types, presets, validation and JSON Schema.

mod presets;
mod zeta;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use presets::{PRESETS, Preset};
pub use zeta::*;

/// The newest config format that this build reads, and the one it writes.
pub const VERSION: u32 = 1;

/// A core of any family.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "family", rename_all = "snake_case")]
pub enum Config {
    /// An image classifier.
    Zeta(ZetaConfig),
}

impl Config {
    /// The built-in config of this name.
    pub fn preset(name: &str) -> Result<Self> {
        Ok(Preset::find(name)?.config())
    }

    /// Reads a config.
    pub fn from_json(text: &str) -> Result<Self> {
        Ok(serde_json::from_str(text)?)
    }

    /// The config as indented JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a config is plain data")
    }

    /// The value of the hardware's ID register.
    pub fn id(&self) -> u32 {
        let digest = Sha256::digest(self.to_json());
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    }
}
