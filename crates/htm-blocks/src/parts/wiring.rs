//! Joins the blocks of a module by the names of their ports.

use std::collections::HashMap;

use netlist::{Builder, Child, Direction};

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
    let mut shared = HashMap::new();
    for &child in children {
        for (name, ty) in inputs(child).into_iter().filter(|(name, _)| name.starts_with(prefix)) {
            child.connect(&name, *shared.entry(name.clone()).or_insert_with(|| m.input(&name, ty)));
        }
    }
}
