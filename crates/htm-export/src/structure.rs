//! What the templates are told of a netlist: its ports, memories, blocks and their links.

use std::collections::{BTreeMap, BTreeSet};

use netlist::{CLOCK, Design, Direction, MemoryRole, Module, RESET, SignalId, Ty};
use netlist_verilog::memory_wrapper;
use serde_json::{Value, json};

pub(crate) fn ports(module: &Module) -> Vec<Value> {
    let describe = |name: &str, direction, ty: Ty, doc: &str| {
        json!({
            "name": name,
            "direction": if direction == Direction::Input { "input" } else { "output" },
            "bits": ty.bits(),
            "type": ty.to_string(),
            "doc": doc,
        })
    };
    let implicit = [
        (module.needs_clock(), CLOCK, "the clock, on its rising edge"),
        (module.needs_reset(), RESET, "synchronous reset, active low"),
    ];
    let implicit = (implicit.into_iter().filter(|(needed, ..)| *needed))
        .map(|(_, name, doc)| describe(name, Direction::Input, Ty::BIT, doc));
    let declared = module.ports.iter().map(|port| {
        let node = &module[port.signal];
        describe(&port.name, port.direction, node.ty, node.doc.as_deref().unwrap_or_default())
    });
    implicit.chain(declared).collect()
}

pub(crate) fn memories(design: &Design) -> Vec<Value> {
    let memories = design.memories().into_iter().map(|(path, memory)| {
        json!({
            "path": path,
            "doc": memory.doc,
            "role": if memory.role == MemoryRole::State { "state" } else { "buffer" },
            "depth": memory.depth,
            "width": memory.banks * memory.row.bits(),
            "bits": memory.bits(),
            "wrapper": memory_wrapper(design, memory).name,
        })
    });
    memories.collect()
}

/// The top module's instances, each with the others that it takes any signal from.
pub(crate) fn blocks(design: &Design) -> Vec<Value> {
    let wires = wires(design.top());
    let blocks = design.top().instances.iter().map(|instance| {
        let incoming =
            wires.iter().filter(|wire| wire.to.is_block && wire.to.name == instance.name);
        json!({
            "name": instance.name,
            "module": design.full_name(&instance.module),
            "doc": instance.module.doc,
            "sources": incoming.map(|wire| wire.from.name).collect::<BTreeSet<_>>(),
        })
    });
    blocks.collect()
}

/// The arrows of a block diagram. Drawing every wire would hide the flow of data, so these are
/// the handshakes, and other wires only for a block or a bus that has no handshake.
pub(crate) fn links(top: &Module) -> Vec<Value> {
    let wires = wires(top);
    let handshakes = wires.iter().filter(|wire| wire.is_handshake());
    let drawn: BTreeSet<_> = handshakes.flat_map(|wire| [wire.from.name, wire.to.name]).collect();
    let mut links = BTreeMap::<_, bool>::new();
    for wire in &wires {
        if wire.is_handshake() || !drawn.contains(wire.from.name) || !drawn.contains(wire.to.name) {
            *links.entry([wire.from, wire.to].map(|end| (end.name, end.is_block))).or_default() |=
                wire.is_handshake();
        }
    }
    let end = |(name, is_block)| json!({ "name": name, "is_block": is_block });
    (links.into_iter())
        .map(|([from, to], solid)| json!({ "from": end(from), "to": end(to), "handshake": solid }))
        .collect()
}

/// A port of an instance, or of one of the top module's buses.
#[derive(Clone, Copy)]
struct End<'m> {
    name: &'m str,
    is_block: bool,
    port: &'m str,
}

struct Wire<'m> {
    from: End<'m>,
    to: End<'m>,
}

impl Wire<'_> {
    fn is_handshake(&self) -> bool {
        self.from.port.ends_with("valid") && self.to.port.ends_with("valid")
    }
}

/// Every path from one end to another, through whatever glue logic lies between.
fn wires(top: &Module) -> Vec<Wire<'_>> {
    let (mut drivers, mut loads) = (BTreeMap::new(), Vec::new());
    let mut add = |signal: SignalId, end, drives| match drives {
        true => _ = drivers.insert(signal, end),
        false => loads.push((signal, end)),
    };
    for port in &top.ports {
        let bus = port.name.rsplit_once('_').map_or(port.name.as_str(), |(bus, _)| bus);
        let end = End { name: bus, is_block: false, port: port.stem() };
        add(port.signal, end, port.direction == Direction::Input);
    }
    for instance in &top.instances {
        for (port, &signal) in instance.module.ports.iter().zip(&instance.connections) {
            let end = End { name: &instance.name, is_block: true, port: port.stem() };
            add(signal, end, port.direction == Direction::Output);
        }
    }
    let mut wires = Vec::new();
    for (signal, to) in loads {
        let (mut waiting, mut seen) = (vec![signal], BTreeSet::new());
        while let Some(signal) = waiting.pop() {
            match drivers.get(&signal) {
                Some(&from) if from.name != to.name => wires.push(Wire { from, to }),
                Some(_) => {}
                None => waiting
                    .extend(top[signal].op.operands().into_iter().filter(|&id| seen.insert(id))),
            }
        }
    }
    wires
}
