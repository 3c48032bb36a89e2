//! `--set path=value`, applied to the JSON before it is validated.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

const DEEPEST_PATH: usize = 16;

/// A key that does not exist is added, for validation to accept or to name. `null` removes a key.
pub(crate) fn apply(config: &mut Value, assignment: &str) -> Result<()> {
    let (path, text) =
        assignment.split_once('=').context("write it as key=value, such as top.epochs=3")?;
    let path = path.replace('[', ".").replace(']', "");
    let steps: Vec<_> = path.split('.').map(str::trim).collect();
    ensure!(
        steps.len() <= DEEPEST_PATH && !steps.contains(&""),
        "the key is not a path such as levels.0.window.size"
    );
    let mut target = config;
    for (depth, &step) in steps.iter().enumerate() {
        let parent = steps[..depth].join(".");
        if let Value::Object(entries) = target
            && depth + 1 == steps.len()
            && text.trim() == "null"
        {
            let absent = || format!("there is no key {path} to remove");
            return entries.shift_remove(step).map(drop).with_context(absent);
        }
        target = match target {
            Value::Object(entries) => entries.entry(step).or_insert(Map::new().into()),
            Value::Array(list) => {
                let length = list.len();
                step.parse().ok().and_then(|index: usize| list.get_mut(index)).with_context(
                    || format!("{parent} is a list of {length}; index it from 0, as in {parent}.0"),
                )?
            }
            _ => bail!("{parent} is a single value, with no key {step:?}"),
        };
    }
    // Text needs no quotes, even text that looks like a number.
    let is_text = target.is_string();
    let parsed = crate::json::parse(text).ok().filter(|value| !is_text || value.is_string());
    *target = parsed.unwrap_or_else(|| text.trim().into());
    Ok(())
}
