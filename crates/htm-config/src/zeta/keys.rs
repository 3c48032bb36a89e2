//! The keys that only some kinds of level or top have.
//!
//! Such a key is demanded where it applies and refused elsewhere. Where it does not apply, its
//! field is 0, means nothing and is not written out.

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::problems::Problems;
use crate::{BeliefFormat, Growth, Level, Scan, Top, TopKind, ZetaConfig};

/// Keys that apply together: their paths, the condition in words, and whether it holds.
type Rule = (&'static [&'static str], &'static str, bool);

/// Of the keys in the rules, those that have a default.
const OPTIONAL: [&str; 2] = ["distance", "columns.fixed"];

fn level_rules(index: usize, level: &Level) -> Vec<Rule> {
    let (is_first, is_cost) = (index == 0, level.belief.format == BeliefFormat::Cost);
    let by_neighbours = level.groups.growth == Growth::TopNeighbours;
    vec![
        (&["filter", "window.pad", "distance", "columns.fixed"], "the first level", is_first),
        (
            &["columns.fraction_bits"],
            "a first level without columns.fixed",
            is_first && !level.columns.fixed,
        ),
        (&["scan_reach"], "a \"zigzag\" scan", level.scan == Scan::Zigzag),
        (&["groups.neighbours", "groups.link_bits"], "\"top_neighbours\" growth", by_neighbours),
        (&["pcg.penalty"], "the \"cost\" format", is_cost),
        (&["pcg.weight_bits", "belief.sigma_tenths"], "the \"probability\" format", !is_cost),
    ]
}

fn top_rules(top: &Top) -> Vec<Rule> {
    use TopKind::{Columns, Linear, Nearest};
    let columns = &[
        "energy_step",
        "first_weight",
        "insert_margin",
        "rate_shift",
        "epochs_per_shift",
        "parallel_scores",
    ];
    vec![
        (columns, "a \"columns\" top", top.kind == Columns),
        (&["step_halvings", "parallel_groups"], "a \"linear\" top", top.kind == Linear),
        (&["threshold", "prior_bits"], "a \"nearest\" top", top.kind == Nearest),
        (&["capacity", "parallel_matches"], "a \"columns\" or \"nearest\" top", top.kind != Linear),
        (&["update_margin"], "a \"columns\" or \"linear\" top", top.kind != Nearest),
    ]
}

/// `given` is the JSON that `config` was read from.
pub(crate) fn check(config: &ZetaConfig, given: &Value) -> Result<()> {
    let mut problems = Problems::default();
    for (index, level) in config.levels.iter().enumerate() {
        let (path, rules) = (format!("levels.{index}"), level_rules(index, level));
        check_part(&given["levels"][index], &path, rules, &mut problems);
    }
    check_part(&given["top"], "top", top_rules(&config.top), &mut problems);
    problems.into_result()
}

fn check_part(given: &Value, path: &str, rules: Vec<Rule>, problems: &mut Problems) {
    for (keys, owner, applies) in rules {
        for key in keys {
            let problem = match (applies, given.pointer(&pointer(key)).is_some()) {
                (true, false) if !OPTIONAL.contains(key) => {
                    format!("the key is missing; {owner} needs it")
                }
                (false, true) => {
                    format!("only {owner} has this key; remove it, as --set {path}.{key}=null does")
                }
                _ => continue,
            };
            problems.add(&format!("{path}.{key}"), problem);
        }
    }
}

pub(crate) fn write_levels<S: Serializer>(levels: &[Level], to: S) -> Result<S::Ok, S::Error> {
    let levels = levels.iter().enumerate();
    to.collect_seq(levels.map(|(index, level)| applicable(level, level_rules(index, level))))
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
