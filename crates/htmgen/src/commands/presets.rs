//! `htmgen presets`.

use anyhow::Result;
use htm_config::{Config, PRESETS, Preset, json_schema};
use serde_json::{Value, json};

use crate::output::{Outcome, table};

#[derive(clap::Args)]
pub struct Args {
    /// Print this preset as a JSON config
    name: Option<String>,
    /// Override a key of the preset, as in top.epochs=3; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "name")]
    set: Vec<String>,
    /// Print the JSON Schema of a config
    #[arg(long, conflicts_with = "name")]
    schema: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    match args.name {
        Some(name) if args.set.is_empty() => document(Preset::find(&name)?.json),
        Some(name) => document(&Config::load(name, &args.set)?.to_json()),
        None if args.schema => document(&json_schema()),
        None => Ok(list()),
    }
}

fn list() -> Outcome {
    let rows: Vec<_> = PRESETS.iter().map(|p| [p.name.to_owned(), p.description()]).collect();
    let entries = rows.iter().map(|[name, about]| json!({ "name": name, "description": about }));
    let mut outcome = Outcome::default();
    outcome.line(table(&rows));
    outcome.set("presets", entries.collect::<Value>());
    outcome
}

/// Text that is a JSON object already.
fn document(text: &str) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    outcome.line(text.trim_end());
    outcome.set_all(serde_json::from_str(text)?);
    Ok(outcome)
}
