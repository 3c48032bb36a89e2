//! Joins the blocks of a module by the names of their ports, and names their modules apart.

use std::collections::HashMap;
use std::sync::Arc;

use netlist::{Builder, Child, Direction, Module, Signal};

fn inputs(child: Child<'_>) -> Vec<(String, netlist::Ty)> {
    let module = child.module();
    let ports = module.ports.iter().filter(|port| port.direction == Direction::Input);
    ports.map(|port| (port.stem().to_owned(), module[port.signal].ty)).collect()
}

/// Connects each input to the output of the same name, where another child has one.
pub fn link_all(children: &[Child<'_>]) {
    for &sink in children {
        for (name, _) in inputs(sink) {
            let has_it = |source: &&Child| source.module().port(&name, Direction::Output).is_some();
            for source in children.iter().filter(has_it) {
                sink.connect(&name, source.output(&name));
            }
        }
    }
}

/// Makes the children's inputs that start with `prefix` inputs of their parent, one for each name.
pub fn share_inputs<'m>(m: &'m Builder, children: &[Child<'m>], prefix: &str) {
    share_inputs_if(m, children, |name| name.starts_with(prefix));
}

/// Like [`share_inputs`], for the names that are `wanted`.
pub fn share_inputs_if<'m>(m: &'m Builder, children: &[Child<'m>], wanted: impl Fn(&str) -> bool) {
    let mut shared = HashMap::new();
    for &child in children {
        for (name, ty) in inputs(child).into_iter().filter(|(name, _)| wanted(name)) {
            child.connect(&name, *shared.entry(name.clone()).or_insert_with(|| m.input(&name, ty)));
        }
    }
}

/// Links the bundle `prefix` of `other` with each of `children` that has such a port.
pub fn link_each<'m>(children: &[Child<'m>], other: Child<'m>, prefix: &str) {
    for child in children {
        if child.module().ports.iter().any(|port| port.stem().starts_with(prefix)) {
            child.link(other, prefix);
        }
    }
}

/// The output `name` of each of `children` that has one.
pub fn outputs<'m>(children: &[Child<'m>], name: &str) -> Vec<Signal<'m>> {
    let has_it = |child: &&Child| child.module().port(name, Direction::Output).is_some();
    children.iter().filter(has_it).map(|child| child.output(name)).collect()
}

/// The same hardware, with `prefix` before the name of each of its modules.
pub fn prefixed(prefix: &str, module: Arc<Module>) -> Arc<Module> {
    let mut module = Arc::unwrap_or_clone(module);
    module.name.insert_str(0, prefix);
    for instance in &mut module.instances {
        instance.module = prefixed(prefix, Arc::clone(&instance.module));
    }
    Arc::new(module)
}
