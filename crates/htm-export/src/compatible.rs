//! Whether a trained state means the same in another config.

use anyhow::{Result, ensure};
use htm_config::Config;
use htm_model::ModelFile;
use serde_json::Value;

/// Fails, naming each key, if `model` was trained with a config that gives other results or other
/// tables than `config`. The name, the description, the bus and the parallelism may differ.
pub fn check_model(config: &Config, model: &ModelFile) -> Result<()> {
    let mut found = Vec::new();
    differences("", &config.to_value(), &model.config.to_value(), &mut found);
    ensure!(
        found.is_empty(),
        "the model was trained for another core: {}; use the model's config, or train again",
        found.join("; ")
    );
    model.zeta().map(drop)
}

fn changes_results(key: &str) -> bool {
    !matches!(key, "version" | "name" | "description" | "bus") && !key.starts_with("parallel_")
}

fn differences(path: &str, core: &Value, model: &Value, found: &mut Vec<String>) {
    let below = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    match (core, model) {
        (Value::Object(ours), Value::Object(theirs)) => {
            let only_theirs = theirs.keys().filter(|key| !ours.contains_key(*key));
            for key in ours.keys().chain(only_theirs).filter(|key| changes_results(key)) {
                differences(&below(key), &core[key], &model[key], found);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
                differences(&below(&index.to_string()), ours, theirs, found);
            }
        }
        _ if core == model => {}
        _ => found.push(format!("{path} is {model} in the model and {core} in the config")),
    }
}
