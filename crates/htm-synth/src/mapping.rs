//! Maps each distinct module to a library's cells, once, in a Yosys run of its own.
//!
//! Nothing is optimised across modules, so a module's area does not depend on where it stands.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::binding::{Bound, model_path};
use crate::folder::{Files, Folder};
use crate::gates::{GateDesign, GateModule};
use crate::library::Library;
use crate::sources::{Source, Sources};
use crate::tool::Program;

/// Least area, whatever the clock: timing is for the RTL to meet, and fan-out is buffered later.
const ABC_RECIPE: &str = "strash;dch;amap,-m";
const MAPPING_LIBERTY: &str = "lib/mapping.lib";

fn script_path(module: &str) -> String {
    format!("map/{module}.ys")
}

/// The Verilog, and a Yosys script for each module.
pub(crate) fn files(bound: &Bound, library: &Library) -> Files {
    let mut files = bound.files();
    files.insert(MAPPING_LIBERTY.into(), library.mapping_text());
    files.extend(bound.sources.modules.iter().map(|m| (script_path(&m.name), script(m))));
    files
}

/// The files of the modules and macros that stay black boxes in `module`.
fn boxes(module: &Source) -> impl Iterator<Item = String> {
    let children = module.children.iter().map(|child| format!("rtl/{child}.v"));
    children.chain(module.macros.iter().map(|sram| model_path(sram)))
}

fn script(module: &Source) -> String {
    let name = &module.name;
    let children = boxes(module).map(|path| format!("read_verilog -lib {path}\n"));
    format!(
        "# Maps {name} alone. Run it from the folder above: yosys {script}\n\
         {children}\
         read_verilog rtl/{name}.v\n\
         synth -top {name} -noabc -nofsm -noshare -nordff\n\
         # Plain flip-flops only, which every version of Yosys maps alike.\n\
         dfflegalize -cell $_DFF_P_ x\n\
         dfflibmap -liberty {MAPPING_LIBERTY}\n\
         abc -liberty {MAPPING_LIBERTY} -script +{ABC_RECIPE}\n\
         opt_clean\n\
         stat -liberty {MAPPING_LIBERTY}\n\
         write_verilog -noattr results/{name}.v\n\
         write_json results/{name}.json\n",
        script = script_path(name),
        children = children.collect::<String>(),
    )
}

/// Runs the script of every module whose inputs changed since its last run in this folder.
pub(crate) fn run(
    yosys: &Program,
    folder: &Folder,
    sources: &Sources,
    files: &Files,
) -> Result<BTreeMap<String, GateModule>> {
    let shared = Sha256::new_with_prefix(&yosys.version).chain_update(&files[MAPPING_LIBERTY]);
    let map = |module: &Source| {
        let name = &module.name;
        let (script, json) = (script_path(name), format!("results/{name}.json"));
        let mut inputs = shared.clone().chain_update(&files[&script]).chain_update(&module.text);
        boxes(module).for_each(|path| inputs.update(&files[&path]));
        // The digest covers the result too, which may have been cut short or made by hand since.
        let digest = |result: &str| format!("{:x}", inputs.clone().chain_update(result).finalize());
        let stamp = format!("results/{name}.sha256");
        let earlier = folder.read(&stamp).ok().zip(folder.read(&json).ok());
        if earlier.is_none_or(|(stamp, result)| stamp != digest(&result)) {
            yosys.run(folder.path, &[&script], &format!("results/{name}.log"))?;
            folder.write(&stamp, &digest(&folder.read(&json)?))?;
        }
        let gates = folder.read_json::<GateDesign>(&json)?.modules.remove(name);
        Ok((name.clone(), gates.with_context(|| format!("{json} has no module `{name}`"))?))
    };
    sources.modules.par_iter().with_max_len(1).map(map).collect()
}
