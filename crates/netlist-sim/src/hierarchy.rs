//! The tree of instances, as a list.

use std::sync::Arc;

use netlist::{Module, SignalId, Ty};

/// The top module or one instance, with all its copies.
pub(crate) struct Unit {
    pub module: Arc<Module>,
    pub name: String,
    /// What the hierarchical names inside it start with.
    pub prefix: String,
    pub copies: usize,
    /// The parent unit, and which of its instances this is.
    pub parent: Option<(usize, usize)>,
    /// The unit of each instance.
    pub children: Vec<usize>,
}

/// A signal of one unit, in all its copies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub unit: usize,
    pub signal: SignalId,
}

/// Unit 0 is the top module; the rest follow depth first.
pub(crate) struct Hierarchy {
    pub units: Vec<Unit>,
}

impl Hierarchy {
    pub fn new(top: &Arc<Module>) -> Hierarchy {
        let mut hierarchy = Hierarchy { units: Vec::new() };
        hierarchy.place(Unit {
            module: Arc::clone(top),
            name: top.name.clone(),
            prefix: String::new(),
            copies: 1,
            parent: None,
            children: Vec::new(),
        });
        hierarchy
    }

    fn place(&mut self, unit: Unit) -> usize {
        let (index, module) = (self.units.len(), Arc::clone(&unit.module));
        self.units.push(unit);
        for (number, instance) in module.instances.iter().enumerate() {
            let child = self.place(Unit {
                module: Arc::clone(&instance.module),
                name: instance.name.clone(),
                prefix: format!("{}{}.", self.units[index].prefix, instance.name),
                copies: instance.copies,
                parent: Some((index, number)),
                children: Vec::new(),
            });
            self.units[index].children.push(child);
        }
        index
    }

    /// The type of a signal with every copy's lanes, copy 0 first.
    pub fn ty(&self, site: Site) -> Ty {
        let unit = &self.units[site.unit];
        let ty = unit.module[site.signal].ty;
        ty.lanes(ty.lanes * unit.copies)
    }
}
