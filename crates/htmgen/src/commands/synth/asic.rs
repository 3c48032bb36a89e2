//! `htmgen synth --liberty`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use htm_budget::{Budget, Memories, Target, Tech};
use htm_synth::{AsicOptions, AsicReport, Library, MAX_TIMED_CELLS, Timing, synthesise_asic};
use serde_json::to_value;

use super::{Job, beside, beside_heading, progress, report_path};
use crate::output::{Outcome, table};

const DEFAULT_CLOCK_MHZ: f64 = 100.0;

#[derive(clap::Args)]
#[group(id = "cells", multiple = true, conflicts_with = "fpga")]
pub struct Args {
    /// Liberty files of SRAM macros, or folders of them [default: `sram` beside the library]
    #[arg(long, value_name = "FILE_OR_DIR", num_args = 1..)]
    sram: Vec<PathBuf>,
    /// Make every memory of flip-flops
    #[arg(long, conflicts_with = "sram")]
    no_sram: bool,
    /// The library's slow corner, to time the same netlist with
    #[arg(long, value_name = "FILE")]
    slow_liberty: Option<PathBuf>,
}

/// The SRAM files that were given, or else the folder `sram` beside the library.
pub fn sram_paths(liberty: &Path, given: &[PathBuf], wants_none: bool) -> Vec<PathBuf> {
    let mut srams = given.to_vec();
    let nearby = liberty.with_file_name("sram");
    if srams.is_empty() && !wants_none && nearby.is_dir() {
        progress(&format!("taking SRAM macros from {}", nearby.display()));
        srams.push(nearby);
    }
    srams
}

pub fn run(job: &Job, liberty: &Path, args: &Args) -> Result<Outcome> {
    let srams = sram_paths(liberty, &args.sram, args.no_sram);
    let library = Library::open(liberty, &srams)?;
    let slow = args.slow_liberty.as_ref().map(|path| Library::open(path, &[])).transpose()?;
    let estimate = estimate(job, &library)?;
    let folder = job.folder(&library.described().name);
    let clock_mhz = job.clock_mhz.unwrap_or(DEFAULT_CLOCK_MHZ);
    let options = AsicOptions { library: &library, slow: slow.as_ref(), clock_mhz };
    let report = synthesise_asic(&job.design, options, &folder, &progress)?;

    let mut outcome = Outcome::default();
    report_blocks(&report, estimate.as_ref(), &mut outcome);
    report_totals(&report, estimate.as_ref(), &mut outcome);
    report_timing(&report, &mut outcome);
    let fmax = |timing: &Option<Timing>| timing.as_ref().map(|timing| timing.fmax_mhz);
    job.check_clock(fmax(&report.timing), &mut outcome);
    if estimate.is_none() {
        outcome.row("estimate", "none: make a tech file with `htmgen calibrate`, and give --tech");
    }
    outcome.row("scripts", folder.display());

    let total = report.areas.total;
    outcome.set("library", library.described().name.as_str());
    outcome.set("logic_area_um2", total.logic_um2());
    outcome.set("memory_area_um2", total.memory_um2());
    outcome.set("buffer_area_um2", report.buffers.as_ref().map(|buffers| buffers.area_um2));
    outcome.set("area_um2", report.area_um2());
    outcome.set("macros", total.macros);
    outcome.set("memory_bits", report.memory_bits);
    outcome.set("clock_mhz", clock_mhz);
    outcome.set("fmax_mhz", fmax(&report.timing));
    outcome.set("slow_fmax_mhz", fmax(&report.slow_timing));
    outcome.set("wire_load", library.described().default_wire_load.clone());
    outcome.set("critical_path", to_value(report.timing.as_ref().map(|t| &t.paths[0]))?);
    outcome.set("worst_paths", to_value(report.timing.as_ref().map(Timing::worst_by_block))?);
    let late = report.timing.as_ref().map(|timing| {
        timing.paths.iter().filter(|path| path.period_ns > 1000.0 / clock_mhz).collect::<Vec<_>>()
    });
    outcome.set("late_paths", to_value(late)?);
    outcome.set("blocks", to_value(&report.areas.blocks)?);
    outcome.set("modules", to_value(&report.areas.modules)?);
    outcome.set("estimate", to_value(&estimate)?);
    outcome.set("tools", report.tools);
    outcome.set("out", folder.to_string_lossy());
    Ok(outcome)
}

/// The budget with this run's macros, if there is a tech for its cells.
fn estimate(job: &Job, library: &Library) -> Result<Option<Budget>> {
    let mut shipped = Tech::shipped_names().into_iter().flat_map(Tech::load);
    let suits = |tech: &Tech| tech.name == library.described().name;
    let Some(mut tech) = job.tech.clone().or_else(|| shipped.find(suits)) else { return Ok(None) };
    let Target::Cells(cells) = &mut tech.target else {
        bail!("tech {} is for an FPGA, not for a cell library", tech.name);
    };
    cells.macros = library.macros().to_vec();
    Budget::new(&job.design, &tech, Memories::Macros).map(Some)
}

fn report_blocks(report: &AsicReport, estimate: Option<&Budget>, outcome: &mut Outcome) {
    let worst = report.timing.as_ref().map(Timing::worst_by_block).unwrap_or_default();
    let heading =
        ["block", "estimated", "logic um2", "error %", "memory um2", "buffers um2", "path ns"];
    let mut rows = vec![heading.map(String::from)];
    for (name, area) in &report.areas.blocks {
        let estimated = estimate.and_then(|e| e.blocks.iter().find(|block| block.name == *name));
        let [label, estimated, logic, error] =
            beside(name, estimated.map(|block| block.resources.logic_um2()), area.logic_um2());
        let buffers = report.buffers.as_ref().and_then(|buffers| buffers.blocks.get(name));
        rows.push([
            label,
            estimated,
            logic,
            error,
            format!("{:.0}", area.memory_um2()),
            buffers.map_or(String::new(), |area| format!("{area:.0}")),
            worst.get(name.as_str()).map_or(String::new(), |p| format!("{:.2}", p.period_ns)),
        ]);
    }
    outcome.line(table(&rows) + "\n");
}

fn report_totals(report: &AsicReport, estimate: Option<&Budget>, outcome: &mut Outcome) {
    let total = report.areas.total;
    let mut rows = vec![
        beside_heading(""),
        beside("memory bits", estimate.map(|e| e.memory_bits as f64), report.memory_bits as f64),
        beside("logic um2", estimate.and_then(|e| e.logic_area_um2), total.logic_um2()),
        beside("memory um2", estimate.and_then(|e| e.memory_area_um2), total.memory_um2()),
        beside("both um2", estimate.and_then(|e| e.area_um2), total.total_um2()),
    ];
    rows.extend(report.buffers.iter().map(|buffers| beside("buffers um2", None, buffers.area_um2)));
    outcome.line(table(&rows) + "\n");
}

fn report_timing(report: &AsicReport, outcome: &mut Outcome) {
    let (area, total) = (report.area_um2() / 1e6, report.areas.total);
    report.timing.iter().for_each(|timing| report_path(&timing.paths[0], outcome));
    outcome.row("area", format!("{area:.3} mm2 with {} SRAM macros (synthesised)", total.macros));
    let describe = |timing: &Timing| {
        let wires = timing.wire_load.as_ref().map(|model| format!("wire load {model}"));
        let wires = wires.as_deref().unwrap_or("the library has no wire load");
        format!("{:.1} MHz in {} (pre-layout, {wires})", timing.fmax_mhz, timing.library)
    };
    let untimed = format!(
        "unknown: {} cells are too many to buffer and time (at most {MAX_TIMED_CELLS}); \
         give --sram, or take one --block",
        total.cells
    );
    outcome.row("clock", report.timing.as_ref().map_or(untimed, describe));
    if let Some(slow) = &report.slow_timing {
        let caveat = if total.macros > 0 { "; the macros keep their own corner" } else { "" };
        outcome.row("slow", describe(slow) + caveat);
    }
}
