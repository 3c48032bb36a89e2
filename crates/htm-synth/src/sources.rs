//! The Verilog that goes to Yosys: the design's own, with the memory wrappers' bodies replaced.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use netlist::{Design, Memory};
use netlist_verilog::{MemoryWrapper, memory_wrapper};

use crate::folder::Files;

/// The text of one module.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    /// The modules that it places, apart from macros.
    pub children: BTreeSet<String>,
    /// The macros that it places.
    pub macros: BTreeSet<String>,
    /// It is a memory wrapper, or a part of one.
    pub is_memory: bool,
}

impl Source {
    pub fn memory(name: &str, text: String) -> Source {
        Source {
            name: name.to_owned(),
            text,
            children: [].into(),
            macros: [].into(),
            is_memory: true,
        }
    }

    pub fn path(&self) -> String {
        format!("rtl/{}.v", self.name)
    }
}

pub(crate) struct Sources {
    pub top: String,
    /// Children come before their parents.
    pub modules: Vec<Source>,
}

impl Sources {
    /// `rebuild` gives the modules that replace a memory's wrapper, or none to keep it.
    pub fn new(
        design: &Design,
        mut rebuild: impl FnMut(&Memory, &MemoryWrapper) -> Vec<Source>,
    ) -> Result<Sources> {
        let files = netlist_verilog::emit(design)?;
        let text_of = |name: &str| {
            let file = files.iter().find(|file| file.name.strip_suffix(".v") == Some(name));
            file.map(|file| file.text.clone()).with_context(|| format!("no Verilog for `{name}`"))
        };
        let mut modules: Vec<Source> = Vec::new();
        for module in design.modules() {
            let mut children: BTreeSet<_> =
                module.instances.iter().map(|child| design.full_name(&child.module)).collect();
            for memory in &module.memories {
                let wrapper = memory_wrapper(design, memory);
                let mut parts = rebuild(memory, &wrapper);
                if parts.is_empty() {
                    parts.push(Source::memory(&wrapper.name, wrapper.verilog()));
                }
                for part in parts {
                    if modules.iter().all(|known| known.name != part.name) {
                        modules.push(part);
                    }
                }
                children.insert(wrapper.name);
            }
            let name = design.full_name(module);
            modules.push(Source {
                text: text_of(&name)?,
                name,
                children,
                macros: [].into(),
                is_memory: false,
            });
        }
        Ok(Sources { top: design.full_name(design.top()), modules })
    }

    pub fn files(&self) -> Files {
        self.modules.iter().map(|module| (module.path(), module.text.clone())).collect()
    }
}
