//! Makes a tech file: synthesises primitives with the flows of this crate, and prices their parts.

mod fit;
mod luts;
mod power;
mod primitives;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use htm_budget::logic::{self, Fabric, Part};
use htm_budget::packing::{FpgaFamily, Reading, Shape, pack_fpga, pack_macros};
use htm_budget::{Cells, LUTS_PER_LUT_RAM, TECH_VERSION, Target, Tech};
use netlist::{Builder, Design, Direction, Module};

use crate::gates::GateDesign;
use crate::tool::YOSYS;
use crate::{Library, map_design};
use fit::Sample;
pub use luts::{map_copies_once, map_to_fpga};

/// Errors in primitives smaller than this many LUTs count as a share of it.
const FEW_LUTS: f64 = 8.0;

/// The tech of a cell library. The scripts and results stay in `folder`.
pub fn calibrate_cells(library: &Library, folder: &Path) -> Result<Tech> {
    let described = library.described();
    let flip_flop_um2 = described.flip_flop()?.area_um2;
    ensure!(flip_flop_um2 > 0.0, "library {} gives its cells no area", described.name);
    let mut primitives = primitives::all()?;
    let is_macro = |shape| pack_macros(shape, library.macros(), flip_flop_um2).is_some();
    primitives.retain(|module| !module.memories.iter().map(Shape::of).any(is_macro));
    let design = gather(&primitives)?;
    let areas = map_design(&design, library, folder)?;

    let (mut samples, mut cells) = (Vec::new(), Vec::new());
    for module in &primitives {
        let name = design.full_name(module);
        let counts = match module.memories.first() {
            Some(memory) => logic::flip_flop_memory(Shape::of(memory)),
            None => logic::count(module, Fabric::Cells),
        };
        samples.push(Sample { counts, measured: areas.modules[&name].total.total_um2() });
        let json = std::fs::read(folder.join(format!("results/{name}.json")))?;
        let mapped = &serde_json::from_slice::<GateDesign>(&json)?.modules[&name];
        cells.extend(mapped.cells.values().filter_map(|cell| described.cell(&cell.kind)));
    }
    let flip_flop = areas.total.flip_flops_um2 / areas.total.flip_flops as f64;
    let (prices, primitive_error) =
        fit::prices(&samples, [(Part::FlipFlop, flip_flop)].into(), flip_flop);
    let power = described.volts.map(|volts| power::average(&cells, volts));
    Ok(Tech {
        version: TECH_VERSION,
        name: described.name.clone(),
        made_with: YOSYS.find()?.version,
        primitive_error,
        prices,
        target: Target::Cells(Cells { flip_flop_um2, power, macros: library.macros().to_vec() }),
    })
}

/// The tech of an FPGA family. The scripts and results stay in `folder`.
pub fn calibrate_fpga(family: FpgaFamily, folder: &Path) -> Result<Tech> {
    let primitives = primitives::all()?;
    let design = gather(&primitives)?;
    let used = luts::map_modules(&design, family, folder)?;
    let sample = |module: &Arc<Module>| {
        let Some(memory) = module.memories.first() else {
            let measured = used[&design.full_name(module)].luts as f64;
            return Sample { counts: logic::count(module, Fabric::Luts(family)), measured };
        };
        let (shape, wrapper) =
            (Shape::of(memory), netlist_verilog::memory_wrapper(&design, memory));
        let (counts, ram_luts) = match pack_fpga(shape, Reading::of(module, memory), family) {
            Some(ram) => (logic::fpga_ram_glue(shape, ram), ram.lut_rams() * LUTS_PER_LUT_RAM),
            None => (logic::flip_flop_memory(shape), 0),
        };
        Sample { counts, measured: used[&wrapper.name].luts.saturating_sub(ram_luts) as f64 }
    };
    let samples: Vec<_> = primitives.iter().map(sample).collect();
    let free = [Part::FlipFlop, Part::Multiplier, Part::StoredBit].map(|part| (part, 0.0));
    let whole = [Part::Link, Part::Inverter].map(|part| (part, 1.0));
    let (prices, primitive_error) =
        fit::prices(&samples, free.into_iter().chain(whole).collect(), FEW_LUTS);
    Ok(Tech {
        version: TECH_VERSION,
        name: family.name().to_owned(),
        made_with: YOSYS.find()?.version,
        primitive_error,
        prices,
        target: Target::Fpga(family),
    })
}

/// One design with every primitive in it.
fn gather(primitives: &[Arc<Module>]) -> Result<Design> {
    let m = Builder::new("all", "Every primitive.");
    for module in primitives {
        let child = m.instance(&format!("the_{}", module.name), Arc::clone(module));
        for port in &module.ports {
            let name = format!("{}_{}", module.name, port.stem());
            match port.direction {
                Direction::Input => {
                    _ = child.connect(port.stem(), m.input(&name, module[port.signal].ty));
                }
                Direction::Output => _ = m.output(&name, child.output(port.stem())),
            }
        }
    }
    Design::new("primitive", m.finish()?)
}
