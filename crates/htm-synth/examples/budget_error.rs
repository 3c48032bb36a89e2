//! Prints the error of `estimate` against Yosys as Markdown, and exits 1 if a target is missed.
//!
//! `scripts/budget-error.sh` runs it, and describes its arguments.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use htm_blocks::{Variant, core_design};
use htm_budget::{Budget, Memories, Target, Tech};
use htm_config::Config;
use htm_cosim::regress::random_config;
use htm_synth::{Library, map_design, map_to_fpga};

const PRESET_PERCENT: f64 = 10.0;
const RANDOM_PERCENT: f64 = 15.0;
const LUT_PERCENT: f64 = 20.0;
const RANDOM: &str = "random-";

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

fn measure(name: &str, tech: &Tech, library: Option<&Library>, folder: &Path) -> Result<Row> {
    let (config, allowed) = match name.strip_prefix(RANDOM) {
        Some(seed) => (random_config(seed.parse()?), RANDOM_PERCENT),
        None => (Config::preset(name)?, PRESET_PERCENT),
    };
    let design = core_design(&config, Variant::Learning)?;
    let budget = Budget::new(&design, tech, Memories::Macros)?;
    Ok(match (&tech.target, library) {
        (&Target::Fpga(family), _) => {
            let (used, rams) =
                (map_to_fpga(&design, family, folder)?, budget.block_rams.unwrap_or(0));
            let (estimated, synthesised) = (budget.luts.unwrap_or(0) as f64, used.luts as f64);
            let is_met =
                rams == used.block_rams && percent(estimated, synthesised).abs() <= LUT_PERCENT;
            Row { estimated, synthesised, memory: format!("{rams} / {}", used.block_rams), is_met }
        }
        (_, Some(library)) => {
            let area = map_design(&design, library, folder)?.total;
            let (estimated, synthesised) = (budget.logic_area_um2.unwrap_or(0.0), area.logic_um2());
            let memory = percent(budget.memory_area_um2.unwrap_or(0.0), area.memory_um2());
            let is_met = percent(estimated, synthesised).abs() <= allowed;
            Row { estimated, synthesised, memory: format!("{memory:+.1}%"), is_met }
        }
        _ => bail!("tech {} needs its Liberty file", tech.name),
    })
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [work, tech_name, configs, liberty @ ..] = &arguments[..] else {
        bail!("usage: budget_error WORK_DIR TECH 'CONFIG...' [LIBERTY [SRAM...]]");
    };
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
    println!();
    misses.iter().for_each(|name| eprintln!("{name} misses its target in {tech_name}"));
    Ok(if misses.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
