//! Whether a trained state means the same in another config.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use htm_config::Config;
use htm_model::ModelFile;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Fails, naming each key, if `model` was trained with a config that gives other results or other
/// tables than `config`. The name, the description, the bus and the parallelism may differ.
pub fn check_model(config: &Config, model: &ModelFile) -> Result<()> {
    let (ours, theirs) = (config.family(), model.config.family());
    ensure!(
        ours == theirs,
        "the model is of the {theirs} family, and the config of the {ours} family"
    );
    let (ours, theirs) = (settings(config), settings(&model.config));
    let keys: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    let differences: Vec<_> = (keys.into_iter().filter(|&key| ours.get(key) != theirs.get(key)))
        .map(|key| {
            let [ours, theirs] =
                [&ours, &theirs].map(|s| s.get(key).map_or("unset", String::as_str));
            format!("{key} is {theirs} in the model and {ours} in the config")
        })
        .collect();
    ensure!(
        differences.is_empty(),
        "the model was trained for another core: {}; use the model's config, or train again",
        differences.join("; ")
    );
    match config {
        Config::Zeta(_) => model.zeta().map(drop),
        Config::Cla(_) => model.cla().map(drop),
    }
}

/// A hash that configs share if [`check_model`] lets them share a model. The C driver's saved
/// states carry it, so a key added later must stay out of it while it has its default.
pub(crate) fn signature(config: &Config) -> u32 {
    let lines: String =
        settings(config).iter().map(|(k, value)| format!("{k}={value}\n")).collect();
    let digest = Sha256::digest(lines);
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

/// The value of each key that changes results or tables, by its dotted path.
fn settings(config: &Config) -> BTreeMap<String, String> {
    let matters = |key: &str| {
        !matches!(key, "version" | "name" | "description" | "bus") && !key.starts_with("parallel_")
    };
    let (mut found, mut waiting) = (BTreeMap::new(), vec![(Vec::new(), config.to_value())]);
    while let Some((path, value)) = waiting.pop() {
        let below = |key: String, value| ([path.as_slice(), &[key]].concat(), value);
        match value {
            Value::Object(keys) => waiting.extend(
                keys.into_iter().filter(|(key, _)| matters(key)).map(|(key, v)| below(key, v)),
            ),
            Value::Array(items) => {
                waiting.extend(items.into_iter().enumerate().map(|(i, v)| below(i.to_string(), v)));
            }
            value => _ = found.insert(path.join("."), value.to_string()),
        }
    }
    found
}
