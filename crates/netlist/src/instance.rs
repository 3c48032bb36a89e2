//! Places child modules and connects their ports.

use std::sync::Arc;

use crate::{Builder, Direction, Instance, Module, Op, Operand, Port, Signal};

/// A placed child module.
#[derive(Clone, Copy)]
pub struct Child<'m> {
    builder: &'m Builder,
    index: usize,
}

impl Builder {
    /// Places `module`. Every input must then be connected.
    #[track_caller]
    pub fn instance(&self, name: &str, module: Arc<Module>) -> Child<'_> {
        self.instances(name, module, 1)
    }

    /// Places `copies` of a module side by side. See [`Instance::connections`].
    #[track_caller]
    pub fn instances(&self, name: &str, module: Arc<Module>, copies: usize) -> Child<'_> {
        let is_leaf = module.memories.is_empty() && module.instances.is_empty();
        self.require(copies == 1 || is_leaf, || {
            format!("`{}` holds memories or instances, so it cannot be repeated", module.name)
        });
        let index = self.draft.borrow().module.instances.len();
        let name = self.draft.borrow_mut().unique_name(name, "");
        let connect = |(number, port): (usize, &Port)| {
            let ty = module[port.signal].ty;
            let output = Op::InstanceOutput { instance: index, port: number };
            match port.direction {
                Direction::Input => self.placeholder(ty).id(),
                Direction::Output => (self.node(ty.lanes(ty.lanes * copies), output))
                    .named(&format!("{name}_{}", port.stem()))
                    .id(),
            }
        };
        let connections = module.ports.iter().enumerate().map(connect).collect();
        let instance = Instance { name, module, copies, connections };
        self.draft.borrow_mut().module.instances.push(instance);
        Child { builder: self, index }
    }
}

impl<'m> Child<'m> {
    /// The module that was placed.
    pub fn module(self) -> Arc<Module> {
        self.read(|instance| Arc::clone(&instance.module))
    }

    fn read<T>(self, view: impl FnOnce(&Instance) -> T) -> T {
        view(&self.builder.draft.borrow().module.instances[self.index])
    }

    #[track_caller]
    fn find(self, name: &str, direction: Direction) -> Option<(usize, Signal<'m>)> {
        let module = self.module();
        let port = module.port(name, direction);
        self.builder.require(port.is_some(), || {
            format!("`{}` has no {direction:?} port `{name}`", module.name)
        });
        port.map(|port| {
            let id = self.read(|instance| instance.connections[port]);
            (port, Signal::new(self.builder, id, self.builder.draft.borrow().module[id].ty))
        })
    }

    /// Connects an input.
    #[track_caller]
    pub fn connect(self, name: &str, value: impl Operand<'m>) -> Child<'m> {
        let m = self.builder;
        let Some((port, open)) = self.find(name, Direction::Input) else { return self };
        let value = value.signal(m, open.ty());
        let split = open.ty().lanes(open.lanes() * self.read(|instance| instance.copies));
        let value = if value.ty() == split { value } else { value.fit(m, open.ty()) };
        let was_open = self.is_open(port) && m.draft.borrow_mut().undriven.remove(&open.id());
        m.require(was_open, || format!("`{name}` is connected twice"));
        m.draft.borrow_mut().module.instances[self.index].connections[port] = value.id();
        self
    }

    fn is_open(self, port: usize) -> bool {
        let id = self.read(|instance| instance.connections[port]);
        let draft = self.builder.draft.borrow();
        draft.undriven.contains(&id) && draft.module[id].name.is_none()
    }

    /// An output.
    #[track_caller]
    pub fn output(self, name: &str) -> Signal<'m> {
        self.find(name, Direction::Output).map_or(self.builder.bit(false), |(_, signal)| signal)
    }

    /// Joins the bundle `prefix` of two children: every open input of either whose name starts
    /// with `prefix` takes the other's output of the same name.
    #[track_caller]
    pub fn link(self, other: Child<'m>, prefix: &str) -> Child<'m> {
        let mut linked = false;
        for (sink, source) in [(self, other), (other, self)] {
            for (number, port) in sink.module().ports.iter().enumerate() {
                let name = port.stem();
                if name.starts_with(prefix)
                    && sink.is_open(number)
                    && source.module().port(name, Direction::Output).is_some()
                {
                    sink.connect(name, source.output(name));
                    linked = true;
                }
            }
        }
        self.builder.require(linked, || format!("no ports `{prefix}*` match"));
        self
    }

    /// Makes each of the child's ports whose name starts with `prefix`, inputs that are already
    /// connected aside, a port of the same name of this module.
    #[track_caller]
    pub fn expose(self, prefix: &str) -> Child<'m> {
        let (m, module) = (self.builder, self.module());
        let chosen = module.ports.iter().enumerate().filter(|(_, p)| p.stem().starts_with(prefix));
        for (number, port) in chosen {
            let (name, node) = (port.stem(), &module[port.signal]);
            let outer = match port.direction {
                Direction::Input if !self.is_open(number) => continue,
                Direction::Input => {
                    let input = m.input(name, node.ty);
                    self.connect(name, input);
                    input
                }
                Direction::Output => m.output(name, self.output(name)),
            };
            if let Some(doc) = &node.doc {
                outer.doc(doc);
            }
        }
        self
    }
}
