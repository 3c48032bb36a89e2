//! The keys of a cla config that a swarm turns, and the values that it tries.

use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use htm_config::cla::FieldKind;
use htm_config::{ClaConfig, Config};
use htm_model::cla::Value as Word;
use htm_stream::Step;
use serde_json::{Value, json};

/// The longest season that is looked for, and the most steps in which.
const LONGEST_SEASON: usize = 2048;
const SEASON_STEPS: usize = 20_000;
/// These decide what the steps are and what is scored, which all designs must share.
const FIXED_KEYS: [&str; 10] = [
    "kind",
    "column",
    "range",
    "horizons",
    "horizon",
    "classes",
    "family",
    "name",
    "version",
    "description",
];

/// A key and its values. Written `KEY=V1,V2`, with the key as for `--set` and the values as JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    /// Dotted.
    pub key: String,
    /// In an order in which neighbours are alike. For a whole field, null leaves it out.
    pub values: Vec<Value>,
}

impl FromStr for Knob {
    type Err = Error;

    fn from_str(text: &str) -> Result<Knob> {
        const FORM: &str = "write a key and its values, as in fields.0.buckets=32,64";
        let (key, values) = text.split_once('=').context(FORM)?;
        let values: Vec<Value> = serde_json::from_str(&format!("[{values}]")).context(FORM)?;
        ensure!(!values.is_empty(), FORM);
        let is_plain =
            |value: &Value| !value.is_object() && !value.is_null() && !value[0].is_object();
        ensure!(
            values.iter().all(is_plain)
                && !key.trim().split('.').any(|part| FIXED_KEYS.contains(&part)),
            "all designs share {key}; change it with --set"
        );
        Ok(Knob { key: key.trim().to_owned(), values })
    }
}

impl Knob {
    fn new<T: Into<Value>>(key: &str, values: impl IntoIterator<Item = T>) -> Knob {
        Knob { key: key.to_owned(), values: values.into_iter().map(Into::into).collect() }
    }

    fn numbers(key: &str, values: impl IntoIterator<Item = usize>) -> Knob {
        Knob::new(key, std::collections::BTreeSet::from_iter(values))
    }

    pub(super) fn pointer(&self) -> String {
        format!("/{}", self.key.replace('.', "/"))
    }
}

/// `base`, with the fields of time that it lacks after its own. Series are read for this config.
pub fn with_time_fields(base: &ClaConfig) -> ClaConfig {
    let mut wide = base.clone();
    for (kind, buckets) in [(FieldKind::TimeOfDay, 24), (FieldKind::TimeOfWeek, 168)] {
        if base.predictor.is_some() && base.fields.iter().all(|field| field.kind != kind) {
            let field = json!({ "kind": kind, "buckets": buckets });
            wide.fields.push(serde_json::from_value(field).expect("this is a field"));
        }
    }
    wide
}

/// The sizes around `base`'s own and, with a predictor, the encoders and rates of learning.
/// `steps` are those that the designs learn from, read for [`with_time_fields`].
pub(super) fn usual(base: &ClaConfig, steps: &[Step]) -> Vec<Knob> {
    let (layer, first) = (&base.layers[0], &base.fields[0]);
    let (columns, segments) = (layer.pooler.columns, layer.memory.segments);
    let mut knobs = vec![
        Knob::numbers("layers.0.pooler.columns", [columns / 4, columns / 2, columns, columns * 2]),
        Knob::numbers("layers.0.memory.cells", [1, 2, 4, 8, layer.memory.cells]),
        Knob::numbers("layers.0.memory.segments", [segments / 16, segments / 4, segments]),
    ];
    let Some(predictor) = &base.predictor else { return knobs };
    let ahead = predictor.horizons[0];
    let mut delays = vec![vec![0], vec![0, 1], vec![0, 1, 2], vec![0, 4, 8]];
    delays.extend(season(steps, ahead).map(|period| vec![0, period - ahead, period]));
    knobs.extend([
        Knob::numbers("fields.0.buckets", [32, 64, 128, 256, first.buckets]),
        Knob::numbers("fields.0.width", [5, 9, 16, 33, first.width]),
        Knob::new("fields.0.delays", delays),
        Knob::new("fields.0.weight_shift", [0, 11, 9, 7, 5]),
        Knob::new("predictor.column_shift", [0, 10, 8, 6, 5]),
        Knob::new("predictor.cell_shift", [0, 10, 8, 6]),
        Knob::new("predictor.error_limit", [2000, 6000, 65535]),
        Knob::new("layers.0.pooler.learning", [false, true]),
    ]);
    for (at, field) in with_time_fields(base).fields.iter().enumerate().skip(1) {
        let is_time =
            matches!(field.kind, FieldKind::TimeOfDay | FieldKind::Weekday | FieldKind::TimeOfWeek);
        let is_fed = steps.iter().any(|step| step.input.values[at] != Word::Missing);
        // Leaving out an unnamed field would hand its column to the next.
        if is_time || field.column.is_some() {
            let shifts = [0, 7, 5, 3, 2].into_iter().filter(|_| is_fed);
            let each = shifts.map(|weight_shift| {
                json!(htm_config::cla::Field { weight_shift, ..field.clone() })
            });
            knobs.push(Knob::new(&format!("fields.{at}"), [Value::Null].into_iter().chain(each)));
        }
    }
    knobs
}

/// The period after which the changes of the first field repeat best, if they repeat at all.
fn season(steps: &[Step], ahead: usize) -> Option<usize> {
    let word =
        |step: &Step| if let Word::Word(word) = step.input.values[0] { word.into() } else { 0 };
    let words: Vec<i64> = steps.iter().take(SEASON_STEPS).map(word).collect();
    let changes: Vec<_> = words.iter().zip(words.iter().skip(ahead)).map(|(a, b)| b - a).collect();
    let longest = LONGEST_SEASON.min(changes.len() / 3);
    let misfit = |period: usize| {
        (longest..changes.len()).map(|t| (changes[t] - changes[t - period]).abs()).sum::<i64>()
    };
    let of_none: i64 = changes[longest..].iter().map(|change| change.abs()).sum();
    (2 * ahead + 8..=longest)
        .min_by_key(|&period| misfit(period))
        .filter(|&period| misfit(period) < of_none)
}

/// `wide` with a value of each knob, and the places in `wide` of the fields that are left.
pub(super) fn turned(
    wide: &Value,
    knobs: &[Knob],
    choices: &[usize],
) -> Result<(ClaConfig, Vec<usize>)> {
    let mut value = wide.clone();
    for (knob, &choice) in knobs.iter().zip(choices) {
        let pointer = knob.pointer();
        let (parent, last) = pointer.rsplit_once('/').unwrap_or_default();
        let chosen = knob.values[choice].clone();
        match (value.pointer_mut(parent), last.parse::<usize>()) {
            (Some(Value::Object(keys)), _) => _ = keys.insert(last.to_owned(), chosen),
            (Some(Value::Array(items)), Ok(at)) if at < items.len() => items[at] = chosen,
            // Its field was left out.
            (Some(Value::Null), _) => {}
            _ => anyhow::bail!("the config has no key {}", knob.key),
        }
    }
    let fields = value["fields"].as_array_mut().context("the config has no fields")?;
    let places = (0..fields.len()).filter(|&at| !fields[at].is_null()).collect();
    fields.retain(|field| !field.is_null());
    Ok((Config::from_value(value)?.cla()?.clone(), places))
}
