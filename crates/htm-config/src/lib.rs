//! The JSON description of a core: its types, presets, validation and JSON Schema.
//!
//! `docs/config.md` describes every key.
//!
//! ```
//! use htm_config::Config;
//!
//! let config = Config::load("usps", &["levels.0.columns.capacity=192".into()])?;
//! let zeta = config.zeta()?;
//! assert_eq!(zeta.levels[0].columns.capacity, 192);
//! assert_eq!(zeta.windows(), 64);
//! # anyhow::Ok(())
//! ```

pub mod cla;
mod json;
mod overrides;
mod presets;
mod problems;
mod rules;
mod schema;
mod zeta;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use cla::ClaConfig;
pub use presets::{PRESETS, Preset, cla_presets, zeta_presets};
pub use schema::json_schema;
pub use zeta::*;

/// The newest config format that this build reads, and the one it writes.
pub const VERSION: u32 = 1;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// A core of any family.
///
/// Read one with [`Config::load`] or [`Config::from_json`], which validate; serde alone does not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "family", rename_all = "snake_case")]
#[schemars(title = "htmgen config", description = "A Hierarchical Temporal Memory core.")]
pub enum Config {
    /// An image classifier.
    Zeta(ZetaConfig),
    /// A streaming core.
    Cla(ClaConfig),
}

impl Config {
    /// The built-in config of this name.
    pub fn preset(name: &str) -> Result<Self> {
        Ok(Preset::find(name)?.config())
    }

    /// A preset or, failing that, a JSON file, changed by `overrides` such as `top.epochs=3`.
    pub fn load(preset_or_path: impl AsRef<Path>, overrides: &[String]) -> Result<Self> {
        let path = preset_or_path.as_ref();
        let name = path.to_string_lossy();
        let preset = Preset::find(&name);
        ensure!(
            preset.is_ok() || path.exists(),
            "{name:?} is neither a preset nor a file; {}",
            presets::choices(&name)
        );
        let load = || {
            let text = preset.map(|preset| preset.json.to_owned()).or_else(|_| read(path))?;
            let mut value = json::parse(&text)?;
            schema::check_version(&value)?;
            for assignment in overrides {
                overrides::apply(&mut value, assignment)
                    .with_context(|| format!("--set {assignment}"))?;
            }
            Self::from_value(value)
        };
        load().with_context(|| format!("config {name}"))
    }

    /// Reads and validates JSON text.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::from_value(json::parse(text)?)
    }

    /// Validates parsed JSON.
    pub fn from_value(mut value: Value) -> Result<Self> {
        schema::check(&value)?;
        value.as_object_mut().and_then(|keys| keys.shift_remove(schema::EDITOR_KEY));
        let config = Self::deserialize(&value)?;
        match &config {
            Self::Zeta(zeta) => {
                zeta::keys::check(zeta, &value).and_then(|()| zeta::rules::check(zeta))?
            }
            Self::Cla(cla) => cla::rules::check(cla)?,
        }
        Ok(config)
    }

    /// Checks a config that was built or changed in code. The error names each key at fault.
    pub fn validate(&self) -> Result<()> {
        Self::from_value(self.to_value()).map(drop)
    }

    /// The value of the `family` key.
    pub fn family(&self) -> &'static str {
        match self {
            Self::Zeta(_) => "zeta",
            Self::Cla(_) => "cla",
        }
    }

    /// The name of the top module, and the prefix of every other.
    pub fn name(&self) -> &str {
        match self {
            Self::Zeta(zeta) => &zeta.name,
            Self::Cla(cla) => &cla.name,
        }
    }

    /// What the core is for, in its author's words.
    pub fn description(&self) -> &str {
        match self {
            Self::Zeta(zeta) => &zeta.description,
            Self::Cla(cla) => &cla.description,
        }
    }

    /// The keys of an image classifier, or an error if this is a core of another family.
    pub fn zeta(&self) -> Result<&ZetaConfig> {
        match self {
            Self::Zeta(zeta) => Ok(zeta),
            _ => Err(self.is_not("zeta")),
        }
    }

    /// The keys of a streaming core, or an error if this is a core of another family.
    pub fn cla(&self) -> Result<&ClaConfig> {
        match self {
            Self::Cla(cla) => Ok(cla),
            _ => Err(self.is_not("cla")),
        }
    }

    fn is_not(&self, wanted: &str) -> anyhow::Error {
        let (name, family) = (self.name(), self.family());
        anyhow!("this needs a core of the {wanted} family, but {name:?} is of the {family} family")
    }

    /// The config as parsed JSON.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a config is plain data")
    }

    /// The config as indented JSON.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.to_value())
    }

    /// The value of the hardware's ID register: a hash of every key but the description.
    pub fn id(&self) -> u32 {
        let mut value = self.to_value();
        value.as_object_mut().and_then(|keys| keys.remove("description"));
        value.sort_all_objects();
        let digest = Sha256::digest(value.to_string());
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    }
}

impl ZetaConfig {
    /// The same as [`Config::validate`].
    pub fn validate(&self) -> Result<()> {
        Config::Zeta(self.clone()).validate()
    }
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "a config is at most {MAX_FILE_BYTES} bytes");
    String::from_utf8(bytes).context("it is not UTF-8 text; save it as UTF-8 JSON")
}
