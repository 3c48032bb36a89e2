//! Prints the error of `estimate` against Yosys as Markdown, and exits 1 if a target is missed.
//!
//! `scripts/budget-error.sh` runs it, and describes its arguments.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use htm_blocks::{Variant, core_design};
use htm_budget::{Budget, DEFAULT_TECH, Memories, Target, Tech, logic};
use htm_config::Config;
use htm_cosim::regress::{random_cla_config, random_config};
use htm_synth::{Areas, Library, count_memory_bits, map_copies_once, map_design};
use netlist::Design;

const PRESET_PERCENT: f64 = 10.0;
const RANDOM_PERCENT: f64 = 15.0;
const LUT_PERCENT: f64 = 20.0;
/// A larger core takes Yosys too long when flat, so a module with many copies is mapped once.
const FLAT_LUTS: u64 = 30_000;
const MANY_COPIES: usize = 8;
const RANDOM: &str = "random-";
/// Stands in place of a tech, for the count of memory bits.
const BITS: &str = "bits";

/// One config's figures.
struct Row {
    /// Logic area, or LUTs.
    estimated: f64,
    synthesised: f64,
    /// The error in memory area, or the block RAMs of each.
    memory: String,
    is_met: bool,
}

fn percent(estimated: f64, synthesised: f64) -> f64 {
    100.0 * (estimated / synthesised - 1.0)
}

fn design(name: &str) -> Result<Design> {
    let config = match name.strip_prefix(RANDOM) {
        Some(seed) if let Some(seed) = seed.strip_prefix("cla-") => {
            random_cla_config(seed.parse()?)
        }
        Some(seed) => random_config(seed.parse()?),
        None => Config::preset(name)?,
    };
    core_design(&config, Variant::Learning)
}

/// Shows where an error comes from: one copy of each module, without its children.
fn write_modules(design: &Design, tech: &Tech, areas: Option<&Areas>, folder: &Path) -> Result<()> {
    let mut text = "module,estimated,synthesised\n".to_owned();
    for module in design.modules() {
        let name = design.full_name(module);
        let estimated = logic::cost(&logic::count(module, tech.fabric()), &tech.prices);
        let mapped = areas.map(|areas| format!("{:.0}", areas.modules[&name].own.logic_um2()));
        text += &format!("{name},{estimated:.0},{}\n", mapped.unwrap_or_default());
    }
    Ok(std::fs::write(folder.join("results/modules.csv"), text)?)
}

fn measure(name: &str, tech: &Tech, library: Option<&Library>, folder: &Path) -> Result<Row> {
    let allowed = if name.starts_with(RANDOM) { RANDOM_PERCENT } else { PRESET_PERCENT };
    let design = design(name)?;
    let budget = Budget::new(&design, tech, Memories::Macros)?;
    Ok(match (&tech.target, library) {
        (&Target::Fpga(family), _) => {
            let copies = if budget.luts > Some(FLAT_LUTS) { MANY_COPIES } else { usize::MAX };
            let used = map_copies_once(&design, family, copies, folder)?;
            write_modules(&design, tech, None, folder)?;
            let rams = budget.block_rams.unwrap_or(0);
            let (estimated, synthesised) = (budget.luts.unwrap_or(0) as f64, used.luts as f64);
            let is_met =
                rams == used.block_rams && percent(estimated, synthesised).abs() <= LUT_PERCENT;
            Row { estimated, synthesised, memory: format!("{rams} / {}", used.block_rams), is_met }
        }
        (_, Some(library)) => {
            let areas = map_design(&design, library, folder)?;
            write_modules(&design, tech, Some(&areas), folder)?;
            let area = areas.total;
            let (estimated, synthesised) = (budget.logic_area_um2.unwrap_or(0.0), area.logic_um2());
            let memory = percent(budget.memory_area_um2.unwrap_or(0.0), area.memory_um2());
            let is_met = percent(estimated, synthesised).abs() <= allowed;
            Row { estimated, synthesised, memory: format!("{memory:+.1}%"), is_met }
        }
        _ => bail!("tech {} needs its Liberty file", tech.name),
    })
}

/// Gives the configs whose memory bits are not those that Yosys counts.
fn compare_bits<'a>(work: &str, configs: &'a str) -> Result<Vec<&'a str>> {
    let (tech, mut misses) = (Tech::load(DEFAULT_TECH)?, Vec::new());
    println!("| Memory bits | Estimated | Counted by Yosys |\n|---|--:|--:|");
    for name in configs.split_whitespace() {
        let design = design(name)?;
        let estimated = Budget::new(&design, &tech, Memories::Macros)?.memory_bits;
        let counted = count_memory_bits(&design, &Path::new(work).join(format!("{BITS}-{name}")))?;
        println!("| `{name}` | {estimated} | {counted} |");
        misses.extend((estimated != counted).then_some(name));
    }
    Ok(misses)
}

/// Gives the configs that miss a target in this tech.
fn compare_logic<'a>(
    work: &str,
    tech_name: &str,
    configs: &'a str,
    liberty: &[String],
) -> Result<Vec<&'a str>> {
    let tech = Tech::load(tech_name)?;
    let paths: Vec<_> = liberty.iter().map(PathBuf::from).collect();
    let library =
        paths.split_first().map(|(cells, srams)| Library::open(cells, srams)).transpose()?;
    let (unit, memory) = match library {
        Some(_) => ("Logic um2", "Error in memory area"),
        None => ("LUTs", "Block RAMs, estimated / synthesised"),
    };
    println!("| {tech_name} | {unit}, estimated | Synthesised | Error | {memory} |");
    println!("|---|--:|--:|--:|--:|");
    let (mut random_errors, mut misses) = (Vec::new(), Vec::new());
    for name in configs.split_whitespace() {
        let folder = Path::new(work).join(format!("{tech_name}-{name}"));
        let Row { estimated, synthesised, memory, is_met } =
            measure(name, &tech, library.as_ref(), &folder).with_context(|| name.to_owned())?;
        let error = percent(estimated, synthesised);
        let line =
            format!("| `{name}` | {estimated:.0} | {synthesised:.0} | {error:+.1}% | {memory} |");
        if name.starts_with(RANDOM) && library.is_some() {
            eprintln!("{line}");
            random_errors.push(error);
        } else {
            println!("{line}");
        }
        misses.extend((!is_met).then_some(name));
    }
    random_errors.sort_by(f64::total_cmp);
    if let (Some(least), Some(most)) = (random_errors.first(), random_errors.last()) {
        println!("| {} random configs | | | {least:+.1}% to {most:+.1}% | |", random_errors.len());
    }
    Ok(misses)
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [work, tech_name, configs, liberty @ ..] = &arguments[..] else {
        bail!("usage: budget_error WORK_DIR TECH 'CONFIG...' [LIBERTY [SRAM...]]");
    };
    let misses = match tech_name.as_str() {
        BITS => compare_bits(work, configs)?,
        _ => compare_logic(work, tech_name, configs, liberty)?,
    };
    println!();
    misses.iter().for_each(|name| eprintln!("{name} misses its target in {tech_name}"));
    Ok(if misses.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
