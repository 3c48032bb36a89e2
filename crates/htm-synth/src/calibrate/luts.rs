//! Maps to an FPGA's cells with Yosys alone, without placing and routing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use htm_budget::packing::FpgaFamily;
use netlist::Design;
use sha2::{Digest, Sha256};

use crate::folder::{Files, Folder};
use crate::gates::GateDesign;
use crate::tool::YOSYS;
use crate::{DEVICES, Resources};

const SCRIPT: &str = "luts.ys";
/// The digest of what the result was made from.
const STAMP: &str = "results/luts.sha256";
const RESULT: &str = "results/luts.json";

/// What a whole design takes of the family's first device, as `synthesise_fpga` maps it.
pub fn map_to_fpga(design: &Design, family: FpgaFamily, folder: &Path) -> Result<Resources> {
    let top = design.full_name(design.top());
    run(design, family, "", folder)?.remove(&top).context("Yosys dissolved the design")
}

/// Each module's own cells, all from one run.
pub(super) fn map_modules(
    design: &Design,
    family: FpgaFamily,
    folder: &Path,
) -> Result<BTreeMap<String, Resources>> {
    run(design, family, " -noflatten", folder)
}

fn run(
    design: &Design,
    family: FpgaFamily,
    options: &str,
    folder: &Path,
) -> Result<BTreeMap<String, Resources>> {
    let yosys = YOSYS.find()?;
    let device = DEVICES.iter().find(|device| device.family == family);
    let synth = device.context("no device of that family is known")?.synth_command();
    let verilog = netlist_verilog::emit(design)?.into_iter();
    let mut files: Files = verilog.map(|file| (format!("rtl/{}", file.name), file.text)).collect();
    let reads: String = files.keys().map(|path| format!("read_verilog {path}\n")).collect();
    // The last step only renames and checks, and takes longer than all the others.
    let script = format!(
        "# Run it from this folder: yosys {SCRIPT}\n\
         {reads}{synth}{options} -top {} -run :check\ndelete =A:whitebox =A:blackbox\nstat\nwrite_json {RESULT}\n",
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
    let modules = folder.read_json::<GateDesign>(RESULT)?.modules;
    Ok(modules.into_iter().map(|(name, module)| (name, Resources::of(&module))).collect())
}
