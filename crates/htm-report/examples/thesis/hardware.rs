//! The figures that are calculated from a preset's netlist.

use anyhow::{Context, Result};
use htm_budget::{Estimate, Options, Tech, estimate};
use htm_config::Config;

use crate::published::{CLOCK_HZ, MEMORIES};

const BITS_A_KB: f64 = 8192.0;
/// How the names of our memories end, for each of [`MEMORIES`].
const OURS: [&str; 5] =
    ["centres", "tam.tam", "pcg.weights", "nearest_columns.columns", "class_counts.weights"];

fn priced(preset: &str, training_patterns: usize) -> Result<Estimate> {
    let options = Options { training_patterns, ..Options::default() };
    estimate(&Config::preset(preset)?, &Tech::load("sg13g2")?, &options)
}

/// At the thesis's clock: the most seconds that training takes, and those that the test takes.
pub fn seconds(preset: &str, (patterns, tests): (usize, usize)) -> Result<(f64, f64)> {
    let cycles = priced(preset, patterns)?.cycles;
    let each = cycles.cycles_per_training_pattern.context("the core does not learn")?;
    Ok((each * patterns as f64 / CLOCK_HZ, cycles.cycles_per_inference * tests as f64 / CLOCK_HZ))
}

pub fn print_memory_budget() -> Result<()> {
    println!("\n### The memory budget\n\n| Memory | Published, KB | `thesis`, KB |\n|---|--:|--:|");
    let row = |name: &str, published: u64, ours: u64| {
        println!("| {name} | {} | {:.3} |", published as f64 / BITS_A_KB, ours as f64 / BITS_A_KB);
    };
    let mut rest = priced("thesis", 1)?.budget.memories;
    let total = rest.iter().map(|memory| memory.bits).sum();
    for ((name, published), ending) in MEMORIES.into_iter().zip(OURS) {
        let ours = rest.extract_if(.., |memory| memory.name.ends_with(ending));
        row(name, published, ours.map(|memory| memory.bits).sum());
    }
    row("All others", 0, rest.iter().map(|memory| memory.bits).sum());
    row("Total", MEMORIES.iter().map(|(_, bits)| bits).sum(), total);
    Ok(())
}
