//! The flow for an FPGA: Yosys, then nextpnr. The Verilog goes in as it is generated.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use htm_budget::TOP_BLOCK;
use htm_budget::packing::FpgaFamily;
use netlist::Design;
use serde::{Deserialize, Serialize};

use crate::area::block_name;
use crate::folder::{Files, Folder};
use crate::gates::{GateDesign, GateModule};
use crate::harness::harness;
use crate::timing::{PathPoint, TimingPath};
use crate::tool::{NEXTPNR_ECP5, NEXTPNR_ICE40, Program, YOSYS};
use crate::{Progress, memory_bits, period_ns};

const SCRIPT: &str = "fpga.ys";
const NETLIST: &str = "results/fpga.json";
const REPORT: &str = "results/nextpnr.json";
/// How nextpnr says that the cells, once packed and with the harness, do not fit after all.
const NO_ROOM: [&str; 4] =
    ["type 'ICESTORM_", "type 'TRELLIS_", "Unable to find legal", "Failed to expand region"];

/// An FPGA, in its slowest speed grade.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    /// What the user calls it.
    pub name: &'static str,
    /// Its family.
    pub family: FpgaFamily,
    /// What it has.
    pub capacity: Resources,
    nextpnr: &'static str,
}

/// Every FPGA that [`synthesise_fpga`] takes.
pub const DEVICES: [Device; 5] = [
    Device::new("ecp5-25k", FpgaFamily::Ecp5, [24288, 56, 28], "--25k --package CABGA381"),
    Device::new("ecp5-45k", FpgaFamily::Ecp5, [43848, 108, 72], "--45k --package CABGA381"),
    Device::new("ecp5-85k", FpgaFamily::Ecp5, [83640, 208, 156], "--85k --package CABGA381"),
    Device::new("ice40-hx8k", FpgaFamily::Ice40, [7680, 32, 0], "--hx8k --package ct256"),
    Device::new("ice40-up5k", FpgaFamily::Ice40, [5280, 30, 8], "--up5k --package sg48"),
];

impl Device {
    const fn new(
        name: &'static str,
        family: FpgaFamily,
        has: [u64; 3],
        nextpnr: &'static str,
    ) -> Self {
        let [luts, block_rams, dsps] = has;
        let capacity = Resources { luts, flip_flops: luts, block_rams, dsps };
        Device { name, family, capacity, nextpnr }
    }

    pub(crate) fn synth_command(&self) -> &'static str {
        match self.family {
            // A multiplexer wider than four inputs takes up to eight LUTs where three would do.
            FpgaFamily::Ecp5 => "synth_ecp5 -nowidelut",
            FpgaFamily::Ice40 if self.capacity.dsps > 0 => "synth_ice40 -dsp",
            FpgaFamily::Ice40 => "synth_ice40",
        }
    }
}

/// What a design takes, or a device has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Resources {
    /// Four-input LUTs, with those that ECP5's carry cells and LUT RAM stand in.
    pub luts: u64,
    /// Flip-flops.
    pub flip_flops: u64,
    /// Block RAMs.
    pub block_rams: u64,
    /// Multipliers.
    pub dsps: u64,
}

impl Resources {
    pub(crate) fn of<'a>(modules: impl IntoIterator<Item = &'a GateModule>) -> Resources {
        let mut used = Resources::default();
        for cell in modules.into_iter().flat_map(|module| module.cells.values()) {
            match cell.kind.as_str() {
                "LUT4" | "SB_LUT4" => used.luts += 1,
                "CCU2C" => used.luts += 2,
                // Four hold the bits, and the write port takes the place of two more.
                "TRELLIS_DPR16X4" => used.luts += 6,
                "DP16KD" | "PDPW16KD" => used.block_rams += 1,
                "MULT18X18D" | "SB_MAC16" => used.dsps += 1,
                kind if kind.starts_with("SB_RAM40_4K") => used.block_rams += 1,
                kind if kind == "TRELLIS_FF" || kind.starts_with("SB_DFF") => used.flip_flops += 1,
                _ => {}
            }
        }
        used
    }

    /// Each count, with its name.
    pub fn named(self) -> [(&'static str, u64); 4] {
        let Resources { luts, flip_flops, block_rams, dsps } = self;
        [("LUTs", luts), ("flip-flops", flip_flops), ("block RAMs", block_rams), ("DSPs", dsps)]
    }
}

/// What the tools made of a design.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FpgaReport {
    /// The versions of the tools.
    pub tools: Vec<String>,
    /// The bits of memory that Yosys counts in the Verilog.
    pub memory_bits: u64,
    /// What the design takes, without the harness.
    pub used: Resources,
    /// The highest clock after routing. `None` if the design does not fit.
    pub fmax_mhz: Option<f64>,
    /// The path that sets it.
    pub critical_path: Option<TimingPath>,
}

/// Synthesises a design with Yosys, and counts what it takes. The files stay in `folder`.
pub fn map_fpga(design: &Design, device: Device, folder: &Path) -> Result<Resources> {
    let yosys = YOSYS.find()?;
    map(&yosys, &Folder::prepare(folder, &files(design, device)?)?, design)
}

fn files(design: &Design, device: Device) -> Result<Files> {
    let mut files = memory_bits::files(design)?;
    let verilog = files.keys().filter(|path| path.ends_with(".v"));
    let reads: String = verilog.map(|path| format!("read_verilog {path}\n")).collect();
    let (synth, (top, harness)) = (device.synth_command(), harness(design));
    let script = format!(
        "# Run it from this folder: yosys {SCRIPT}\n\
         {reads}read_verilog harness.v\n{synth} -top {top}\n\
         # A recent Yosys leaves cells that an older nextpnr does not know.\n\
         delete t:$scopeinfo\nwrite_json {NETLIST}\n"
    );
    files.extend([("harness.v".into(), harness), (SCRIPT.into(), script)]);
    Ok(files)
}

fn map(yosys: &Program, folder: &Folder, design: &Design) -> Result<Resources> {
    yosys.run(folder.path, &[SCRIPT], "results/fpga.log")?;
    let gates: GateDesign = folder.read_json(NETLIST)?;
    let core = gates.modules.get(&design.full_name(design.top()));
    Ok(Resources::of([core.context("Yosys dissolved the design")?]))
}

/// Does what [`map_fpga`] does and, if the design fits, places and routes it with nextpnr.
pub fn synthesise_fpga(
    design: &Design,
    device: Device,
    clock_mhz: f64,
    folder: &Path,
    progress: Progress,
) -> Result<FpgaReport> {
    period_ns(clock_mhz)?;
    let nextpnr = if device.family == FpgaFamily::Ecp5 { NEXTPNR_ECP5 } else { NEXTPNR_ICE40 };
    let (yosys, nextpnr) = (YOSYS.find()?, nextpnr.find()?);
    let arguments = format!(
        "{} --json {NETLIST} --freq {clock_mhz} --seed 1 --timing-allow-fail --report {REPORT}",
        device.nextpnr
    );
    let mut files = files(design, device)?;
    let route = format!("# Run it from this folder: sh route.sh\n{} {arguments}\n", nextpnr.name);
    files.insert("route.sh".into(), route);
    let folder = Folder::prepare(folder, &files)?;
    folder.discard(REPORT)?;

    progress("synthesising with Yosys");
    let memory_bits = memory_bits::run(&yosys, &folder, &design.full_name(design.top()))?;
    let used = map(&yosys, &folder, design)?;
    let tools = vec![yosys.version, nextpnr.version.clone()];
    let mut report = FpgaReport { tools, memory_bits, used, fmax_mhz: None, critical_path: None };
    if used.named().iter().zip(device.capacity.named()).any(|(used, has)| used.1 > has.1) {
        return Ok(report);
    }

    progress("placing and routing with nextpnr");
    let arguments: Vec<_> = arguments.split(' ').collect();
    match nextpnr.run(folder.path, &arguments, "results/nextpnr.log") {
        Err(error) if NO_ROOM.iter().any(|words| error.to_string().contains(words)) => {
            return Ok(report);
        }
        outcome => outcome?,
    }
    let routed: Routed = folder.read_json(REPORT)?;
    let fmax = routed.fmax.values().map(|clock| clock.achieved).reduce(f64::min);
    report.fmax_mhz = Some(fmax.context("nextpnr found no path to time")?);
    let clocked = routed.critical_paths.iter().find(|path| path.from == path.to);
    report.critical_path = clocked.map(RoutedPath::named);
    Ok(report)
}

/// nextpnr's `--report`.
#[derive(Deserialize)]
struct Routed {
    fmax: BTreeMap<String, Clock>,
    critical_paths: Vec<RoutedPath>,
}

#[derive(Deserialize)]
struct Clock {
    achieved: f64,
}

#[derive(Deserialize)]
struct RoutedPath {
    from: String,
    to: String,
    path: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    delay: f64,
    net: Option<String>,
    to: Place,
}

#[derive(Deserialize)]
struct Place {
    cell: String,
}

impl RoutedPath {
    fn named(&self) -> TimingPath {
        let (mut points, mut arrival_ns) = (Vec::<PathPoint>::new(), 0.0);
        let mut pass = |name: &str, arrival_ns| {
            let name = designers_name(name).to_owned();
            if !name.starts_with('$') && points.last().is_none_or(|last| last.name != name) {
                points.push(PathPoint { name, arrival_ns });
            }
        };
        for step in &self.path {
            step.net.iter().for_each(|net| pass(net, arrival_ns));
            arrival_ns += step.delay;
        }
        self.path.last().iter().for_each(|step| pass(&step.to.cell, arrival_ns));
        let instance = points.last().and_then(|end| end.name.split_once('.'));
        let block = instance.map_or(TOP_BLOCK, |(instance, _)| block_name(instance)).to_owned();
        TimingPath { block, period_ns: arrival_ns, points }
    }
}

/// Yosys names new nets and cells after a neighbour, with the cells in between in capitals.
fn designers_name(name: &str) -> &str {
    let name = name.strip_prefix("core.").unwrap_or(name);
    let added = name.find(|c: char| c.is_ascii_uppercase() || c == '$').filter(|&at| at > 0);
    name[..added.unwrap_or(name.len())].trim_end_matches(['_', '.'])
}
