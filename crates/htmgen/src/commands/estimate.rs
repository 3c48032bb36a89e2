//! `htmgen estimate`.

use anyhow::Result;
use htm_blocks::zeta::{Sizes, timing};
use htm_blocks::{Variant, core_design};
use htm_config::Config;
use netlist::Design;
use serde_json::{Value, json};

use crate::args::{ConfigArgs, VariantArgs};
use crate::output::{Outcome, table};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    variant: VariantArgs,
    /// The size of the training set, for the bound on training cycles
    #[arg(long, value_name = "N", default_value_t = 7291, value_parser = clap::value_parser!(u32).range(1..))]
    patterns: u32,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (config, variant) = (args.config.load()?, args.variant.get());
    let mut outcome = Outcome::default();
    report_memories(&core_design(&config, variant)?, &mut outcome);

    let Config::Zeta(zeta) = &config;
    let sizes = Sizes::new(zeta, variant);
    let (each, latency) = (timing::inference_interval(&sizes), timing::inference_cycles(&sizes, 1));
    let figures = format!("{each:.1} cycles an image, latency {latency} (calculated)");
    outcome.row("inference", figures);
    outcome.set("cycles_per_inference", each);
    outcome.set("latency_cycles", latency);
    if variant == Variant::Learning {
        let patterns = args.patterns;
        let cycles = timing::TrainingBound::new(&sizes, patterns as usize).total();
        let each = cycles as f64 / f64::from(patterns);
        let bound = format!("at most {each:.1} cycles a pattern, on {patterns} (calculated)");
        outcome.row("training", bound);
        outcome.set("cycles_per_training_pattern", each);
    }
    Ok(outcome)
}

fn report_memories(design: &Design, outcome: &mut Outcome) {
    let mut rows = vec![["memory", "words", "width", "bits"].map(String::from)];
    let (mut entries, mut total) = (Vec::new(), 0);
    for (name, memory) in design.memories() {
        let (words, width, bits) = (memory.depth, memory.banks * memory.row.bits(), memory.bits());
        entries.push(json!({ "name": name, "words": words, "width": width, "bits": bits }));
        rows.push([name, words.to_string(), width.to_string(), bits.to_string()]);
        total += bits;
    }
    outcome.line(table(&rows) + "\n");
    outcome
        .row("memory", format_args!("{total} bits, {:.1} KB (calculated)", total as f64 / 8192.0));
    outcome.set("memory_bits", total);
    outcome.set("memories", Value::from(entries));
}
