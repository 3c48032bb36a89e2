//! A top module and everything below it.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::{Memory, Module};

/// The name of the implicit clock port.
pub const CLOCK: &str = "aclk";
/// The name of the implicit synchronous, active-low reset port.
pub const RESET: &str = "aresetn";

/// A hierarchy in which each module name means one module.
#[derive(Clone, Debug)]
pub struct Design {
    prefix: String,
    modules: Vec<Arc<Module>>,
}

impl Design {
    /// In Verilog every module's name starts with `prefix`, so that two designs fit in one chip.
    pub fn new(prefix: &str, top: Arc<Module>) -> Result<Design> {
        let mut design = Design { prefix: prefix.to_owned(), modules: Vec::new() };
        design.collect(&top)?;
        Ok(design)
    }

    fn collect(&mut self, module: &Arc<Module>) -> Result<()> {
        for instance in &module.instances {
            self.collect(&instance.module)?;
        }
        match self.modules.iter().find(|known| known.name == module.name) {
            Some(known) => ensure!(known == module, "two modules are named `{}`", module.name),
            None => self.modules.push(Arc::clone(module)),
        }
        Ok(())
    }

    /// What every module's name starts with.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The top module.
    pub fn top(&self) -> &Arc<Module> {
        &self.modules[self.modules.len() - 1]
    }

    /// Each distinct module once, children before their parents.
    pub fn modules(&self) -> &[Arc<Module>] {
        &self.modules
    }

    /// A module's name in Verilog.
    pub fn full_name(&self, module: &Module) -> String {
        format!("{}_{}", self.prefix, module.name)
    }

    /// Every memory, with its dotted path below the top module.
    pub fn memories(&self) -> Vec<(String, &Memory)> {
        fn walk<'a>(module: &'a Module, path: &str, found: &mut Vec<(String, &'a Memory)>) {
            found.extend(module.memories.iter().map(|m| (format!("{path}{}", m.name), m)));
            for instance in &module.instances {
                walk(&instance.module, &format!("{path}{}.", instance.name), found);
            }
        }
        let mut found = Vec::new();
        walk(self.top(), "", &mut found);
        found
    }
}
