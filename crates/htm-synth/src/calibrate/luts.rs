//! Maps to an FPGA's cells with Yosys alone, without placing and routing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use htm_budget::packing::FpgaFamily;
use netlist::Design;
use sha2::{Digest, Sha256};

use crate::folder::{Files, Folder};
use crate::gates::{GateDesign, GateModule};
use crate::tool::YOSYS;
use crate::{DEVICES, Resources};

const SCRIPT: &str = "luts.ys";
/// The digest of what the result was made from.
const STAMP: &str = "results/luts.sha256";
const RESULT: &str = "results/luts.json";

/// What a whole design takes of the family's first device, as `synthesise_fpga` maps it.
pub fn map_to_fpga(design: &Design, family: FpgaFamily, folder: &Path) -> Result<Resources> {
    map_copies_once(design, family, usize::MAX, folder)
}

/// As [`map_to_fpga`], but a module that stands at least `copies` times side by side is mapped once
/// and counted for each. A wide core then takes a fraction of the time.
pub fn map_copies_once(
    design: &Design,
    family: FpgaFamily,
    copies: usize,
    folder: &Path,
) -> Result<Resources> {
    let instances = design.modules().iter().flat_map(|module| &module.instances);
    let kept = instances.filter(|child| child.copies >= copies);
    let kept: BTreeSet<_> = kept.map(|child| design.full_name(&child.module)).collect();
    let modules = run(design, family, &kept, "", folder)?;
    let top = modules.get(&design.full_name(design.top())).context("Yosys dissolved the design")?;
    // A module with copies has no children.
    let children = top.cells.values().filter_map(|cell| modules.get(&cell.kind));
    Ok(Resources::of(children.chain([top])))
}

/// Each module's own cells, all from one run.
pub(super) fn map_modules(
    design: &Design,
    family: FpgaFamily,
    folder: &Path,
) -> Result<BTreeMap<String, Resources>> {
    let modules = run(design, family, &BTreeSet::new(), " -noflatten", folder)?;
    Ok(modules.into_iter().map(|(name, module)| (name, Resources::of([&module]))).collect())
}

fn run(
    design: &Design,
    family: FpgaFamily,
    unflattened: &BTreeSet<String>,
    options: &str,
    folder: &Path,
) -> Result<BTreeMap<String, GateModule>> {
    let yosys = YOSYS.find()?;
    let device = DEVICES.iter().find(|device| device.family == family);
    let synth = device.context("no device of that family is known")?.synth_command();
    let verilog = netlist_verilog::emit(design)?.into_iter();
    let mut files: Files = verilog.map(|file| (format!("rtl/{}", file.name), file.text)).collect();
    let reads: String = files.keys().map(|path| format!("read_verilog {path}\n")).collect();
    let keep = |module| format!("setattr -mod -set keep_hierarchy 1 {module}\n");
    let keeps: String = unflattened.iter().map(keep).collect();
    // The last step only renames and checks, and takes longer than all the others.
    let script = format!(
        "# Run it from this folder: yosys {SCRIPT}\n\
         {reads}{keeps}{synth}{options} -top {} -run :check\ndelete =A:whitebox =A:blackbox\nstat\nwrite_json {RESULT}\n",
        design.full_name(design.top())
    );
    files.insert(SCRIPT.into(), script);
    let folder = Folder::prepare(folder, &files)?;
    let inputs = files.values().fold(Sha256::new_with_prefix(&yosys.version), Sha256::chain_update);
    let inputs = format!("{:x}", inputs.finalize());
    if folder.read(STAMP).ok().is_none_or(|earlier| earlier != inputs) {
        folder.discard(STAMP)?;
        yosys.run(folder.path, &[SCRIPT], "results/luts.log")?;
        folder.write(STAMP, &inputs)?;
    }
    Ok(folder.read_json::<GateDesign>(RESULT)?.modules)
}
