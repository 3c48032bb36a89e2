//! Declares a module's ports, wires and registers, and checks the result.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::panic::Location;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::{
    Cover, Direction, Module, Node, Op, Operand, Port, Register, Signal, SignalId, Statement, Ty,
    loops, next_state, prune,
};

/// Builds one [`Module`]. The first mistake is kept, with its place in the Rust source, and
/// returned by [`Builder::finish`], so that block code needs no `?` on every line.
pub struct Builder {
    pub(crate) draft: RefCell<Draft>,
}

pub(crate) struct Draft {
    pub module: Module,
    /// The statement lists being filled, outermost first.
    pub scopes: Vec<Vec<Statement>>,
    pub undriven: BTreeSet<SignalId>,
    names: HashSet<String>,
    port_suffixes: bool,
    error: Option<String>,
}

impl Draft {
    pub fn unique_name(&mut self, stem: &str, suffix: &str) -> String {
        let mut name = format!("{stem}{suffix}");
        let mut attempt = 1;
        while !self.names.insert(name.clone()) {
            attempt += 1;
            name = format!("{stem}{attempt}{suffix}");
        }
        name
    }
}

impl Builder {
    /// Starts a module. Its ports get the suffixes `_i` and `_o`, and its registers `_q`.
    pub fn new(name: &str, doc: &str) -> Builder {
        let module = Module { name: name.to_owned(), doc: doc.to_owned(), ..Module::default() };
        let draft = Draft {
            module,
            scopes: vec![Vec::new()],
            undriven: BTreeSet::new(),
            names: HashSet::new(),
            port_suffixes: true,
            error: None,
        };
        Builder { draft: RefCell::new(draft) }
    }

    /// Leaves port names as given, for interfaces whose names a standard fixes.
    pub fn without_port_suffixes(mut self) -> Builder {
        self.draft.get_mut().port_suffixes = false;
        self
    }

    /// An input port.
    #[track_caller]
    pub fn input(&self, name: &str, ty: Ty) -> Signal<'_> {
        self.port(name, Direction::Input, self.node(ty, Op::Input))
    }

    /// An output port that shows `value`.
    #[track_caller]
    pub fn output<'m>(&'m self, name: &str, value: Signal<'m>) -> Signal<'m> {
        self.port(name, Direction::Output, self.node(value.ty(), Op::Cast(value.id())))
    }

    #[track_caller]
    pub(crate) fn port<'m>(
        &'m self,
        stem: &str,
        direction: Direction,
        signal: Signal<'m>,
    ) -> Signal<'m> {
        let suffix = if self.draft.borrow().port_suffixes { direction.suffix() } else { "" };
        let name = self.name(signal, stem, suffix);
        self.require(name == format!("{stem}{suffix}"), || format!("`{stem}` is declared twice"));
        self.draft.borrow_mut().module.ports.push(Port { name, direction, signal: signal.id() });
        signal
    }

    /// A signal that is used now and given its value later, by [`Signal::drive`].
    #[track_caller]
    pub fn wire(&self, name: &str, ty: Ty) -> Signal<'_> {
        let wire = self.placeholder(ty);
        self.name(wire, name, "");
        wire
    }

    #[track_caller]
    pub(crate) fn placeholder(&self, ty: Ty) -> Signal<'_> {
        let signal = self.node(ty, Op::Input);
        self.draft.borrow_mut().undriven.insert(signal.id());
        signal
    }

    /// A register that reset leaves alone. Give it values with [`Signal::set`].
    #[track_caller]
    pub fn register(&self, name: &str, ty: Ty) -> Signal<'_> {
        self.flip_flops(name, ty, None)
    }

    /// A register whose lanes take the bits `reset` on reset.
    #[track_caller]
    pub fn register_reset(&self, name: &str, ty: Ty, reset: u64) -> Signal<'_> {
        self.require(reset <= ty.mask(), || format!("{reset} does not fit in {ty}"));
        self.flip_flops(name, ty, Some(reset))
    }

    #[track_caller]
    fn flip_flops(&self, name: &str, ty: Ty, reset: Option<u64>) -> Signal<'_> {
        let index = self.draft.borrow().module.registers.len();
        let signal = self.node(ty, Op::Register(index));
        self.name(signal, name, "_q");
        let register = Register { signal: signal.id(), reset, enable: None, next: signal.id() };
        self.draft.borrow_mut().module.registers.push(register);
        signal
    }

    /// `value` in every lane.
    #[track_caller]
    pub fn constant<'m>(&'m self, ty: Ty, value: impl Operand<'m>) -> Signal<'m> {
        value.fit(self, ty)
    }

    /// A constant with a lane of type `lane` for each of `values`.
    #[track_caller]
    pub fn constants(&self, lane: Ty, values: impl IntoIterator<Item = i64>) -> Signal<'_> {
        let values: Vec<i128> = values.into_iter().map(i128::from).collect();
        self.literal(lane.lanes(values.len()), &values)
    }

    /// The constant lanes `0, 1, .. count - 1`.
    #[track_caller]
    pub fn lane_numbers(&self, count: usize) -> Signal<'_> {
        self.constants(Ty::index(count), 0..count as i64)
    }

    /// The constant 1 or 0.
    pub fn bit(&self, value: bool) -> Signal<'_> {
        self.constant(Ty::BIT, u32::from(value))
    }

    #[track_caller]
    pub(crate) fn literal(&self, ty: Ty, values: &[i128]) -> Signal<'_> {
        let misfit = values.iter().find(|value| !(ty.min()..=ty.max()).contains(value));
        self.require(misfit.is_none(), || format!("{} does not fit in {ty}", misfit.unwrap_or(&0)));
        let mut bits: Vec<u64> = values.iter().map(|&value| value as u64 & ty.mask()).collect();
        if bits.windows(2).all(|pair| pair[0] == pair[1]) {
            bits.resize(1, 0);
        }
        self.node(ty, Op::Const(bits))
    }

    /// Names a corner case that happens in the cycles where `happens` is 1.
    #[track_caller]
    pub fn cover(&self, name: &str, happens: Signal<'_>) {
        self.require_type(happens, Ty::BIT);
        if happens.as_constant().is_none() {
            let cover = Cover { name: name.to_owned(), signal: happens.id() };
            self.draft.borrow_mut().module.covers.push(cover);
        }
    }

    #[track_caller]
    pub(crate) fn node(&self, ty: Ty, op: Op) -> Signal<'_> {
        let legal = ty.lanes > 0 && (1..=Ty::MAX_WIDTH).contains(&ty.width);
        self.require(legal, || format!("{ty} is not a type: it needs lanes of 1 to 64 bits"));
        let ty = Ty { lanes: ty.lanes.max(1), width: ty.width.clamp(1, Ty::MAX_WIDTH), ..ty };
        let nodes = &mut self.draft.borrow_mut().module.nodes;
        nodes.push(Node { ty, op, name: None, doc: None });
        Signal::new(self, SignalId(nodes.len() - 1), ty)
    }

    pub(crate) fn name(&self, signal: Signal<'_>, stem: &str, suffix: &str) -> String {
        let mut draft = self.draft.borrow_mut();
        let name = draft.unique_name(stem, suffix);
        draft.module.nodes[signal.id().0].name = Some(name.clone());
        name
    }

    /// Makes [`Builder::finish`] fail, naming the caller, unless `holds`.
    #[track_caller]
    pub fn require(&self, holds: bool, message: impl FnOnce() -> String) {
        if !holds && self.draft.borrow().error.is_none() {
            let error = format!("{} at {}", message(), Location::caller());
            self.draft.borrow_mut().error = Some(error);
        }
    }

    #[track_caller]
    pub(crate) fn require_type(&self, signal: Signal<'_>, ty: Ty) {
        self.require(signal.is_from(self), || "a signal of another module is used".to_owned());
        self.require(signal.ty() == ty, || format!("expected {ty}, found {}", signal.ty()));
    }

    /// Checks the module and removes the logic that reaches no output, memory or child.
    pub fn finish(self) -> Result<Arc<Module>> {
        let name = self.draft.borrow().module.name.clone();
        self.checked().map(Arc::new).with_context(|| format!("in module `{name}`"))
    }

    fn checked(self) -> Result<Module> {
        let Draft { mut module, mut scopes, undriven, error, .. } = self.draft.into_inner();
        if let Some(error) = error {
            bail!(error);
        }
        for instance in &module.instances {
            for (port, signal) in instance.module.ports.iter().zip(&instance.connections) {
                if undriven.contains(signal) {
                    bail!("`{}.{}` is not connected", instance.name, port.name);
                }
            }
        }
        if let Some(&wire) = undriven.first() {
            bail!("`{}` is never driven", module[wire].name.as_deref().unwrap_or("?"));
        }
        module.statements = scopes.swap_remove(0);
        prune::remove_dead_logic(&mut module);
        next_state::derive(&mut module)?;
        module.combinational_inputs = loops::combinational_inputs(&module)?;
        Ok(module)
    }
}
