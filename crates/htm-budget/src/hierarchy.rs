//! Where each module stands in a design.

use netlist::{Design, Module};

use crate::TOP_BLOCK;

/// A module at one place in the hierarchy.
pub(crate) struct Placed<'a> {
    /// The dotted path of its instance; empty for the top module.
    pub path: String,
    pub module: &'a Module,
    /// How many stand there side by side.
    pub copies: usize,
}

impl Placed<'_> {
    /// The instance of the top module that it is in.
    pub fn block(&self) -> &str {
        self.path.split('.').next().filter(|name| !name.is_empty()).unwrap_or(TOP_BLOCK)
    }

    /// The path of something inside it.
    pub fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) }
    }
}

/// Every instance, each before its children, and the top module first.
pub(crate) fn placements(design: &Design) -> Vec<Placed<'_>> {
    let mut waiting = vec![Placed { path: String::new(), module: design.top(), copies: 1 }];
    let mut placed = Vec::new();
    while let Some(parent) = waiting.pop() {
        waiting.extend(parent.module.instances.iter().rev().map(|child| Placed {
            path: parent.path_of(&child.name),
            module: &child.module,
            copies: parent.copies * child.copies,
        }));
        placed.push(parent);
    }
    placed
}
