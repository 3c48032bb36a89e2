//! Static timing of the buffered netlist, by OpenSTA.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use htm_budget::TOP_BLOCK;
use netlist::CLOCK;
use serde::Serialize;

use crate::flat::Flat;
use crate::folder::{Files, Folder};
use crate::library::{CellKind, Library};
use crate::tool::Program;

pub(crate) const NETLIST: &str = "results/netlist.v";
const CONSTRAINTS: &str = "constraints.sdc";

/// The part of the period that the outside takes, at each input and at each output.
const PORT_DELAY_SHARE: f64 = 0.2;
const PORT_LOAD_PF: f64 = 0.02;
/// What is set aside for the skew and jitter of a clock tree that does not exist yet.
const CLOCK_UNCERTAINTY_NS: f64 = 0.25;
const CLOCK_TRANSITION_NS: f64 = 0.15;

/// A place on a path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PathPoint {
    /// The signal's, register's or port's name, with the instance path above it.
    pub name: String,
    /// When the signal gets there, after the clock edge.
    pub arrival_ns: f64,
}

/// A path from one clock edge to the next.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TimingPath {
    /// The block that it ends in.
    pub block: String,
    /// The clock period that it needs, with setup time and margins.
    pub period_ns: f64,
    /// Its start, the named signals on the way, and its end.
    pub points: Vec<PathPoint>,
}

impl TimingPath {
    /// Where it starts.
    pub fn start(&self) -> &str {
        self.points.first().map_or("", |point| &point.name)
    }

    /// Where it ends.
    pub fn end(&self) -> &str {
        self.points.last().map_or("", |point| &point.name)
    }
}

/// Setup timing with one Liberty file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timing {
    /// The library's name.
    pub library: String,
    /// The library's default wire-load model, if it has one.
    pub wire_load: Option<String>,
    /// The highest clock at which no path is late, with the ports' delays of the clock asked for.
    pub fmax_mhz: f64,
    /// The worst path into each register, memory and port, slowest first. There is at least one.
    pub paths: Vec<TimingPath>,
}

impl Timing {
    /// The slowest path into each block.
    pub fn worst_by_block(&self) -> BTreeMap<&str, &TimingPath> {
        self.paths.iter().rev().map(|path| (path.block.as_str(), path)).collect()
    }
}

/// A Liberty file to time the design with.
pub(crate) struct Corner<'a> {
    /// What its files are called.
    pub name: &'static str,
    pub library: &'a Library,
}

pub(crate) fn constraints(library: &Library, period_ns: f64) -> (String, String) {
    let (buffer, port_delay) = (&library.buffer().name, period_ns * PORT_DELAY_SHARE);
    let text = format!(
        "# Times are in ns and loads in pF.\n\
         create_clock -name {CLOCK} -period {period_ns:.4} [get_ports {CLOCK}]\n\
         set_clock_uncertainty -setup {CLOCK_UNCERTAINTY_NS} [get_clocks {CLOCK}]\n\
         set_clock_transition {CLOCK_TRANSITION_NS} [get_clocks {CLOCK}]\n\
         foreach port [all_inputs] {{\n  \
           if {{[get_full_name $port] eq \"{CLOCK}\"}} {{ continue }}\n  \
           set_input_delay {port_delay:.4} -clock {CLOCK} $port\n  \
           set_driving_cell -lib_cell {buffer} -input_transition_rise {CLOCK_TRANSITION_NS} \
         -input_transition_fall {CLOCK_TRANSITION_NS} $port\n\
         }}\n\
         set_output_delay {port_delay:.4} -clock {CLOCK} [all_outputs]\n\
         set_load {PORT_LOAD_PF} [all_outputs]\n"
    );
    (CONSTRAINTS.into(), text)
}

impl Corner<'_> {
    pub fn script_path(&self) -> String {
        format!("timing-{}.tcl", self.name)
    }

    /// Its script and its cells. `macro_files` are the paths of the macros' Liberty files.
    pub fn files(&self, top: &str, macro_files: &[&String]) -> Files {
        let (name, script) = (self.name, self.script_path());
        let liberty = format!("lib/{name}.lib");
        let reads = [&liberty].into_iter().chain(macro_files.iter().copied());
        let reads: String = reads.map(|file| format!("read_liberty {file}\n")).collect();
        let wire_load = self.library.described().default_wire_load.as_ref().map(|model| {
            format!("set_wire_load_mode top\nset_wire_load_model -name {{{model}}}\n")
        });
        let text = format!(
            "# Times the buffered netlist. Run it from this folder: sta -exit {script}\n\
             {reads}\
             set_cmd_units -time ns -capacitance pF\n\
             read_verilog {NETLIST}\n\
             link_design {top}\n\
             source {CONSTRAINTS}\n\
             {}\n\
             set results results/timing-{name}\n\
             {}",
            wire_load.unwrap_or_default(),
            include_str!("timing.tcl"),
        );
        Files::from([(script, text), (liberty, self.library.text().to_owned())])
    }

    pub fn run(&self, sta: &Program, folder: &Folder, flat: &Flat, period: f64) -> Result<Timing> {
        let results = |ending: &str| format!("results/timing-{}.{ending}", self.name);
        folder.discard(&results("tsv"))?;
        let arguments = ["-no_splash", "-no_init", "-exit", &self.script_path()];
        sta.run(folder.path, &arguments, &results("log"))?;
        // A cell that OpenSTA does not know becomes an empty box, and its paths vanish.
        let log = folder.read(&results("log"))?;
        let missing = log.lines().find(|line| line.contains("black box"));
        ensure!(missing.is_none(), "OpenSTA lacks a cell: {}", missing.unwrap_or_default());
        let table = folder.read(&results("tsv"))?;
        let paths = table.lines().map(|line| read_path(line, flat, period));
        let paths: Vec<_> = paths.collect::<Option<_>>().with_context(|| {
            format!("cannot understand {}", folder.path.join(results("tsv")).display())
        })?;
        let slowest = paths.first().context("OpenSTA found no path to time")?;
        Ok(Timing {
            library: self.library.described().name.clone(),
            wire_load: self.library.described().default_wire_load.clone(),
            fmax_mhz: 1000.0 / slowest.period_ns,
            paths,
        })
    }
}

/// Reads a line that `timing.tcl` wrote.
fn read_path(line: &str, flat: &Flat, period_ns: f64) -> Option<TimingPath> {
    let fields: Vec<_> = line.split('\t').collect();
    let (slack, pins) = fields.split_first()?;
    let (mut points, mut block) = (Vec::new(), TOP_BLOCK);
    for (index, pair) in pins.chunks_exact(2).enumerate() {
        let arrival_ns = pair[1].parse().ok()?;
        let Some((instance, pin)) = pair[0].split_once('/') else {
            points.push(PathPoint { name: pair[0].to_owned(), arrival_ns });
            continue;
        };
        let number = flat.cell_named(instance)?;
        let (cell, is_end) = (flat.cells[number].cell, 2 * index + 2 == pins.len());
        let bus = pin.split('[').next()?;
        if is_end {
            block = flat.scopes[flat.cells[number].scope].block;
        } else if !cell.outputs.iter().any(|output| output == bus) {
            continue;
        }
        let name = match (flat.path(number), cell.kind) {
            (Some(path), CellKind::Macro) => format!("{path}.{pin}"),
            (Some(path), _) => path,
            (None, CellKind::Gate) => continue,
            (None, _) => format!("{}(flip-flop)", flat.scopes[flat.cells[number].scope].path),
        };
        points.push(PathPoint { name, arrival_ns });
    }
    let period_ns = period_ns - slack.parse::<f64>().ok()?;
    Some(TimingPath { block: block.to_owned(), period_ns, points })
}
