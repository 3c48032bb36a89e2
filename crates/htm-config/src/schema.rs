//! The JSON Schema, and the check of keys, types and ranges against it.
//!
//! Validation walks the schema that editors are given, so the two cannot disagree.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value, json};

use crate::problems::{Problems, nearest, suggest};
use crate::{Config, VERSION};

/// The key by which a config tells an editor where its schema is.
pub(crate) const EDITOR_KEY: &str = "$schema";

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    // The 0 of a key that does not apply is no value to offer.
    let settings = settings.with_transform(RecursiveTransform(|schema: &mut Schema| {
        if schema.get("default") == Some(&json!(0)) {
            schema.remove("default");
        }
    }));
    let mut schema = settings.into_generator().into_root_schema_for::<Config>().to_value();
    for family in schema["oneOf"].as_array_mut().expect("a config is one of the families") {
        family["properties"][EDITOR_KEY] =
            json!({ "description": "Where an editor finds this schema.", "type": "string" });
    }
    schema
});

/// The JSON Schema of a config. Rules that relate two keys are beyond it.
pub fn json_schema() -> String {
    format!("{:#}\n", *SCHEMA)
}

/// Refuses a newer format before its keys are taken for mistakes.
pub(crate) fn check_version(config: &Value) -> Result<()> {
    match config["version"].as_u64() {
        Some(version) if version > VERSION.into() => bail!(
            "version: {version} is newer than this htmgen, which reads up to {VERSION}; update htmgen"
        ),
        _ => Ok(()),
    }
}

pub(crate) fn check(config: &Value) -> Result<()> {
    check_version(config)?;
    let families = items(&SCHEMA["oneOf"]);
    let tags = families.iter().map(|family| &family["properties"]["family"]["const"]);
    let mut problems = Problems::default();
    match tags.clone().position(|tag| *tag == config["family"]) {
        Some(family) => walk(&families[family], config, "", &mut problems),
        None if config.is_object() => {
            let names: Vec<_> = tags.filter_map(Value::as_str).collect();
            let hint = suggest(config["family"].as_str().unwrap_or(""), "families", &names);
            let found = config.get("family").map_or("the key is missing".into(), not_legal);
            problems.add("family", format!("{found}; {hint}"));
        }
        None => problems.add("", format!("{}; use an object", not_legal(config))),
    }
    problems.into_result()
}

fn walk(schema: &Value, value: &Value, path: &str, problems: &mut Problems) {
    if !fits(schema, value) {
        problems.add(path, format!("{}; use {}", not_legal(value), legal(schema)));
    } else if let Value::Object(entries) = value {
        walk_object(schema, entries, path, problems);
    } else {
        for (index, item) in items(value).iter().enumerate() {
            walk(&schema["items"], item, &join(path, &index.to_string()), problems);
        }
    }
}

fn walk_object(schema: &Value, entries: &Map<String, Value>, path: &str, problems: &mut Problems) {
    let properties = schema["properties"].as_object().expect("an object's schema lists its keys");
    let known: Vec<_> = properties.keys().map(String::as_str).collect();
    let mut misspelt = Vec::new();
    for (key, value) in entries {
        let path = join(path, key);
        if let Some(property) = properties.get(key) {
            walk(property, value, &path, problems);
        } else {
            problems.add(&path, format!("unknown key; {}", suggest(key, "keys here", &known)));
            misspelt.extend(nearest(key, &known));
        }
    }
    for key in items(&schema["required"]).iter().filter_map(Value::as_str) {
        if !entries.contains_key(key) && !misspelt.contains(&key) {
            let problem = format!("the key is missing; give it {}", legal(&properties[key]));
            problems.add(&join(path, key), problem);
        }
    }
}

/// Whether `value` itself is legal, whatever it contains.
fn fits(schema: &Value, value: &Value) -> bool {
    let within = |number: u64, low: &str, high: &str| {
        (schema[low].as_u64().unwrap_or(0)..=schema[high].as_u64().unwrap_or(u64::MAX))
            .contains(&number)
    };
    match (schema["type"].as_str(), value) {
        _ if schema["oneOf"].is_array() => words(schema).any(|word| word == value),
        (Some("integer"), _) => value.as_u64().is_some_and(|n| within(n, "minimum", "maximum")),
        (Some("array"), Value::Array(list)) => within(list.len() as u64, "minItems", "maxItems"),
        (Some("boolean"), Value::Bool(_))
        | (Some("number"), Value::Number(_))
        | (Some("string"), Value::String(_))
        | (Some("object"), Value::Object(_)) => true,
        _ => false,
    }
}

/// What `schema` allows, in words.
fn legal(schema: &Value) -> String {
    let span = |low: &str, high: &str| match (&schema[low], &schema[high]) {
        (low, high) if low == high => format!("exactly {low}"),
        (low, high) => format!("{low} to {high}"),
    };
    match schema["type"].as_str() {
        Some("integer") => format!("a whole number, {}", span("minimum", "maximum")),
        Some("array") => format!("a list of {}", span("minItems", "maxItems")),
        Some("number") => "a number".into(),
        Some("boolean") => "true or false".into(),
        Some("string") => "text in double quotes".into(),
        Some("object") => {
            let keys: Vec<_> =
                items(&schema["required"]).iter().filter_map(Value::as_str).collect();
            format!("an object with the keys {}", keys.join(", "))
        }
        _ => words(schema).map(Value::to_string).collect::<Vec<_>>().join(" or "),
    }
}

/// The names of an enum's variants.
fn words(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).iter().map(|variant| &variant["const"])
}

fn not_legal(value: &Value) -> String {
    match value {
        Value::Array(list) => format!("a list of {} is not legal", list.len()),
        Value::Object(_) => "an object is not legal".into(),
        scalar => format!("{scalar} is not legal"),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}
