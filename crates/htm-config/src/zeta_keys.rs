//! The keys that only some kinds of level or top have.
//!
//! Such a key is demanded where it applies and refused elsewhere. Where it does not apply, its
//! field is 0, means nothing and is not written out.

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::problems::Problems;
use crate::{Top, TopKind, ZetaConfig};

/// Keys that apply together: their paths, the condition in words, and whether it holds.
type Rule = (&'static [&'static str], &'static str, bool);

fn top_rules(top: &Top) -> Vec<Rule> {
    let columns = &[
        "capacity",
        "energy_step",
        "first_weight",
        "insert_margin",
        "rate_shift",
        "epochs_per_shift",
        "parallel_matches",
        "parallel_scores",
    ];
    let linear = &["step_halvings", "parallel_groups"];
    vec![
        (columns, "a top of kind \"columns\"", top.kind == TopKind::Columns),
        (linear, "a top of kind \"linear\"", top.kind == TopKind::Linear),
    ]
}

/// `given` is the JSON that `config` was read from.
pub(crate) fn check(config: &ZetaConfig, given: &Value) -> Result<()> {
    let mut problems = Problems::default();
    check_part(&given["top"], "top", top_rules(&config.top), &mut problems);
    problems.into_result()
}

fn check_part(given: &Value, path: &str, rules: Vec<Rule>, problems: &mut Problems) {
    for (keys, owner, applies) in rules {
        for key in keys {
            let problem = match (applies, given.pointer(&pointer(key)).is_some()) {
                (true, false) => format!("the key is missing; {owner} needs it"),
                (false, true) => format!("only {owner} has this key; remove it"),
                _ => continue,
            };
            problems.add(&format!("{path}.{key}"), problem);
        }
    }
}

pub(crate) fn write_top<S: Serializer>(top: &Top, serializer: S) -> Result<S::Ok, S::Error> {
    applicable(top, top_rules(top)).serialize(serializer)
}

fn applicable(part: &impl Serialize, rules: Vec<Rule>) -> Value {
    let mut value = serde_json::to_value(part).expect("a config is plain data");
    for key in rules.into_iter().filter(|rule| !rule.2).flat_map(|rule| rule.0) {
        let pointer = pointer(key);
        let (parent, name) = pointer.rsplit_once('/').expect("a pointer starts with a slash");
        value.pointer_mut(parent).and_then(|keys| keys.as_object_mut()?.shift_remove(name));
    }
    value
}

fn pointer(key: &str) -> String {
    format!("/{}", key.replace('.', "/"))
}

/// An optional key is left out at its default, so that it changes no config's ID by existing.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
