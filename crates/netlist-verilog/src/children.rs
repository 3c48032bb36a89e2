//! Places child modules and memory wrappers.

use netlist::{CLOCK, Design, Direction, Instance, Memory, SignalId};
use rust_hdl::core::ast::VerilogExpression;

use crate::memory::{memory_wrapper, pins};
use crate::writer::{Writer, controls};
use crate::{backend, layout};

impl Writer<'_> {
    pub fn place_child(&mut self, design: &Design, instance: &Instance) {
        let Instance { name, module: child, copies, connections } = instance;
        let mut pins: Vec<_> = controls(child).map(|name| self.control_pin(name)).collect();
        for (port, &signal) in child.ports.iter().zip(connections) {
            let lanes = child[port.signal].ty.lanes;
            pins.push((port.name.clone(), self.pin(signal, port.direction, lanes, *copies)));
        }
        let label = self.sheet.names.fresh(&format!("u_{name}"));
        self.sheet.add(name, *copies, backend::instance(&design.full_name(child), &label, &pins));
    }

    pub fn place_memory(&mut self, design: &Design, memory: &Memory) {
        let mut connected = vec![self.control_pin(CLOCK)];
        for (name, direction, signal) in pins(memory) {
            let lanes = self.module[signal].ty.lanes;
            connected.push((name.to_owned(), self.pin(signal, direction, lanes, 1)));
        }
        let label = self.sheet.names.fresh(&format!("u_{}", memory.name));
        let mut lines = layout::comment(&memory.doc);
        lines.push(backend::instance(&memory_wrapper(design, memory).name, &label, &connected));
        self.sheet.add(&memory.name, 1, lines.join("\n"));
    }

    fn control_pin(&mut self, name: &str) -> (String, VerilogExpression) {
        (name.to_owned(), self.sheet.read_all(self.controls[name]).ast)
    }

    /// What a port of `lanes` lanes is connected to, in each of the `copies`.
    fn pin(
        &mut self,
        signal: SignalId,
        direction: Direction,
        lanes: usize,
        copies: usize,
    ) -> VerilogExpression {
        let is_shared = self.module[signal].ty.lanes == lanes;
        let first = if is_shared { 0.into() } else { self.sheet.counter(copies).times(lanes) };
        let connection = match direction {
            Direction::Output => self.sheet.place(self.nets[&signal], &first, lanes),
            Direction::Input if copies == 1 => self.whole(signal),
            Direction::Input => self.run(signal, &first, lanes),
        };
        // A loop needs its counter declared even if no port depends on it.
        self.sheet.counter(copies);
        connection.ast
    }
}
