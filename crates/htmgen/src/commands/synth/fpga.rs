//! `htmgen synth --fpga`.

use anyhow::{Result, ensure};
use htm_budget::packing::FpgaFamily;
use htm_budget::{Budget, Memories, Target, Tech};
use htm_synth::{Device, synthesise_fpga};
use serde_json::to_value;

use super::{Job, beside, beside_heading, progress, report_path};
use crate::output::{Outcome, table};

const DEFAULT_CLOCK_MHZ: f64 = 50.0;

pub fn run(job: &Job, device: Device) -> Result<Outcome> {
    let shipped = if device.family == FpgaFamily::Ecp5 { "ecp5" } else { "ice40" };
    let tech = job.tech.clone().map_or_else(|| Tech::load(shipped), Ok)?;
    let suits = tech.target == Target::Fpga(device.family);
    ensure!(suits, "tech {} is not for {}; leave out --tech", tech.name, device.name);
    let estimate = Budget::new(&job.design, &tech, Memories::Macros)?;
    let (folder, clock_mhz) = (job.folder(device.name), job.clock_mhz.unwrap_or(DEFAULT_CLOCK_MHZ));
    let report = synthesise_fpga(&job.design, device, clock_mhz, &folder, &progress)?;

    let mut outcome = Outcome::default();
    let Budget { luts, flip_flops, block_rams, multipliers, memory_bits, .. } = estimate;
    let estimated = [luts, Some(flip_flops), block_rams, multipliers];
    let mut rows = vec![beside_heading("")];
    let mut lacking = Vec::new();
    for (((name, used), (_, has)), estimated) in
        report.used.named().into_iter().zip(device.capacity.named()).zip(estimated)
    {
        rows.push(beside(&format!("{name} (of {has})"), estimated.map(|n| n as f64), used as f64));
        lacking.extend((used > has).then_some(name));
    }
    rows.push(beside("memory bits", Some(memory_bits as f64), report.memory_bits as f64));
    outcome.line(table(&rows) + "\n");
    report.critical_path.iter().for_each(|path| report_path(path, &mut outcome));
    outcome.row(
        "clock",
        match report.fmax_mhz {
            Some(fmax) => format!("{fmax:.1} MHz on {} (placed and routed)", device.name),
            None if lacking.is_empty() => format!("unknown: it does not fit {}", device.name),
            None => format!("unknown: {} has too few {}", device.name, lacking.join(" and ")),
        },
    );
    outcome.failed = report.fmax_mhz.is_none();
    job.check_clock(report.fmax_mhz, &mut outcome);
    outcome.row("scripts", folder.display());

    outcome.set("device", device.name);
    outcome.set("fits", report.fmax_mhz.is_some());
    outcome.set("luts", report.used.luts);
    outcome.set("flip_flops", report.used.flip_flops);
    outcome.set("block_rams", report.used.block_rams);
    outcome.set("dsps", report.used.dsps);
    outcome.set("memory_bits", report.memory_bits);
    outcome.set("clock_mhz", clock_mhz);
    outcome.set("fmax_mhz", report.fmax_mhz);
    outcome.set("critical_path", to_value(&report.critical_path)?);
    outcome.set("estimate", to_value(&estimate)?);
    outcome.set("tools", report.tools);
    outcome.set("out", folder.to_string_lossy());
    Ok(outcome)
}
