//! The flow for a standard-cell library: bind, map, buffer, time.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use netlist::Design;
use rayon::prelude::*;
use serde::Serialize;

use crate::area::{self, Areas};
use crate::binding::Bound;
use crate::flat::{Flat, NetNames};
use crate::folder::Folder;
use crate::library::Library;
use crate::timing::{self, Corner, Timing};
use crate::tool::{OPENSTA, YOSYS};
use crate::{Progress, buffers, mapping, memory_bits, period_ns};

/// The most cells that are buffered and timed. OpenSTA needs about 3 kB for each.
pub const MAX_TIMED_CELLS: u64 = 2_000_000;

/// Settings of [`synthesise_asic`].
#[derive(Clone, Copy, Debug)]
pub struct AsicOptions<'a> {
    /// The cells and macros.
    pub library: &'a Library,
    /// The same cells at their slow corner. The macros keep the timing that `library` gives them.
    pub slow: Option<&'a Library>,
    /// The clock to time against.
    pub clock_mhz: f64,
}

/// The buffers that fan-out takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Buffers {
    /// The cell that they all are.
    pub cell: String,
    /// How many.
    pub count: usize,
    /// Their area.
    pub area_um2: f64,
    /// Their area by the block that drives them.
    pub blocks: BTreeMap<String, f64>,
}

/// What the tools made of a design.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AsicReport {
    /// The versions of the tools.
    pub tools: Vec<String>,
    /// The bits of memory that Yosys counts in the generated Verilog.
    pub memory_bits: u64,
    /// Area as mapped.
    pub areas: Areas,
    /// The buffers added since. `None` past [`MAX_TIMED_CELLS`].
    pub buffers: Option<Buffers>,
    /// Timing with the library. `None` past [`MAX_TIMED_CELLS`].
    pub timing: Option<Timing>,
    /// Timing of the same netlist at the slow corner.
    pub slow_timing: Option<Timing>,
}

impl AsicReport {
    /// Every cell, macro and buffer.
    pub fn area_um2(&self) -> f64 {
        self.areas.total.total_um2() + self.buffers.as_ref().map_or(0.0, |b| b.area_um2)
    }
}

/// Writes the design's Verilog with its memories bound, and models of the macros, to `folder/rtl`.
pub fn write_bound_verilog(design: &Design, library: &Library, folder: &Path) -> Result<()> {
    Folder::prepare(folder, &Bound::new(design, library)?.files()).map(drop)
}

/// Maps a design to the library with Yosys, and measures it.
///
/// The scripts and results stay in `folder`, where a later run maps only the modules that changed.
pub fn map_design(design: &Design, library: &Library, folder: &Path) -> Result<Areas> {
    let (yosys, bound) = (YOSYS.find()?, Bound::new(design, library)?);
    let files = mapping::files(&bound, library);
    let gates = mapping::run(&yosys, &Folder::prepare(folder, &files)?, &bound.sources, &files)?;
    area::measure(&bound.sources, &gates, library)
}

/// Does what [`map_design`] does, then buffers fan-out and times the result with OpenSTA.
pub fn synthesise_asic(
    design: &Design,
    options: AsicOptions,
    folder: &Path,
    progress: Progress,
) -> Result<AsicReport> {
    let (library, period) = (options.library, period_ns(options.clock_mhz)?);
    ensure!(design.top().needs_clock(), "the design has no clock to time it against");
    let (yosys, sta) = (YOSYS.find()?, OPENSTA.find()?);
    let bound = Bound::new(design, library)?;
    let top = &bound.sources.top;
    let mut corners = vec![Corner { name: "main", library }];
    if let Some(slow) = options.slow {
        let (buffer, name) = (&library.buffer().name, &slow.described().name);
        ensure!(
            slow.cell(buffer).is_some(),
            "{name} has no `{buffer}`; give the same cells' slow corner"
        );
        corners.push(Corner { name: "slow", library: slow });
    }

    let mut files = mapping::files(&bound, library);
    let macro_files = library.macro_files(&bound.macros)?;
    for corner in &corners {
        files.extend(corner.files(top, &macro_files.keys().collect::<Vec<_>>()));
    }
    files.extend(macro_files);
    files.extend([timing::constraints(library, period)]);
    files.extend(memory_bits::files(design)?);
    let folder = Folder::prepare(folder, &files)?;
    folder.discard(timing::NETLIST)?;

    progress(&format!("mapping {} modules with Yosys", bound.sources.modules.len()));
    let (gates, memory_bits) = rayon::join(
        || mapping::run(&yosys, &folder, &bound.sources, &files),
        || memory_bits::run(&yosys, &folder, top),
    );
    let gates = gates?;
    let mut report = AsicReport {
        tools: vec![yosys.version, format!("OpenSTA {}", sta.version)],
        memory_bits: memory_bits?,
        areas: area::measure(&bound.sources, &gates, library)?,
        buffers: None,
        timing: None,
        slow_timing: None,
    };
    if report.areas.total.cells > MAX_TIMED_CELLS {
        return Ok(report);
    }

    let names: NetNames = gates.iter().map(|(name, gates)| (&**name, gates.net_names())).collect();
    let mut flat = Flat::new(top, &gates, &names, library);
    let mapped = flat.cells.len();
    buffers::insert(&mut flat, library);
    let mut added = Buffers { cell: library.buffer().name.clone(), ..Buffers::default() };
    for buffer in &flat.cells[mapped..] {
        added.count += 1;
        added.area_um2 += buffer.cell.area;
        *added.blocks.entry(flat.scopes[buffer.scope].block.into()).or_default() +=
            buffer.cell.area;
    }
    report.buffers = Some(added);

    progress(&format!("timing {} cells with OpenSTA", flat.cells.len()));
    folder.write(timing::NETLIST, &flat.verilog(top))?;
    let timings = corners.par_iter().map(|corner| corner.run(&sta, &folder, &flat, period));
    let mut timings = timings.collect::<Result<Vec<_>>>()?.into_iter();
    (report.timing, report.slow_timing) = (timings.next(), timings.next());
    Ok(report)
}
