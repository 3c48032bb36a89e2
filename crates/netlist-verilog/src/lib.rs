//! Writes a netlist as Verilog-2005 through rust_hdl. `docs/verilog.md` describes the output.
//!
//! ```
//! use netlist::{Builder, Design, Ty};
//!
//! let m = Builder::new("add", "Adds two bytes.");
//! m.output("sum", m.input("a", Ty::unsigned(8)) + m.input("b", Ty::unsigned(8)));
//! let files = netlist_verilog::emit(&Design::new("demo", m.finish()?)?)?;
//! assert_eq!(files[0].name, "demo_add.v");
//! assert!(files[0].text.contains("assign sum_o = a_i + b_i;"));
//! # anyhow::Ok(())
//! ```

mod backend;
mod children;
mod clocked;
mod expr;
mod index;
mod layout;
mod memory;
mod names;
mod operators;
mod plan;
mod raw;
mod sheet;
mod trees;
mod wiring;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use netlist::{Design, Direction};

pub use memory::{MemoryWrapper, WrapperPort, memory_wrapper};

/// A generated file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerilogFile {
    /// Its module's name and an extension.
    pub name: String,
    /// The whole file.
    pub text: String,
}

/// A file for each memory wrapper, then for each module, children first and the top module last.
///
/// Fails if a name is a keyword or no Verilog identifier.
pub fn emit(design: &Design) -> Result<Vec<VerilogFile>> {
    let mut wrappers = Vec::new();
    for memory in design.modules().iter().flat_map(|module| &module.memories) {
        let wrapper = memory_wrapper(design, memory);
        if !wrappers.contains(&wrapper) {
            wrappers.push(wrapper);
        }
    }
    let mut modules: Vec<_> = wrappers.iter().map(|w| (w.name.clone(), w.verilog())).collect();
    for module in design.modules() {
        let name = design.full_name(module);
        let text = writer::write(design, module).with_context(|| format!("in module `{name}`"))?;
        modules.push((name, text));
    }
    let mut seen = BTreeSet::new();
    for (name, _) in &modules {
        names::check(name)?;
        // Some file systems ignore letter case.
        ensure!(seen.insert(name.to_lowercase()), "two modules are named `{name}`");
    }
    Ok(modules.into_iter().map(|(name, text)| VerilogFile { name: name + ".v", text }).collect())
}

/// Settings that make Verilator compile each repeated module once, rather than once for each copy.
/// Give it this file with the Verilog. It waives no warning and changes no result.
pub fn verilator_settings(design: &Design) -> VerilogFile {
    let instances = design.modules().iter().flat_map(|module| &module.instances);
    let repeated =
        instances.filter(|instance| instance.copies > 1).map(|instance| &instance.module);
    let modules: BTreeMap<_, _> =
        repeated.map(|module| (design.full_name(module), module)).collect();
    let mut text = raw::VERILATOR_SETTINGS.to_owned();
    for (name, module) in modules {
        let inputs = module.ports.iter().filter(|port| port.direction == Direction::Input);
        text += &raw::shared_code(&name, inputs.map(|port| port.name.as_str()));
    }
    VerilogFile { name: format!("{}.vlt", design.full_name(design.top())), text }
}
