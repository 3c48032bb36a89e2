//! Writes one netlist module: declares its nets and drives each of them.

use std::collections::HashMap;

use anyhow::Result;
use netlist::{Axis, CLOCK, Design, Direction, Module, Op, RESET, SignalId, Ty};

use crate::expr::Expr;
use crate::names;
use crate::plan::{Plan, counts_up};
use crate::sheet::{Net, NetId, Role, Sheet};
use crate::wiring::shuffled;

pub(crate) struct Writer<'a> {
    pub module: &'a Module,
    pub plan: Plan<'a>,
    pub sheet: Sheet,
    /// The clock and the reset, where the module has them.
    pub controls: HashMap<&'static str, NetId>,
    pub nets: HashMap<SignalId, NetId>,
    /// Second nets of signals that are also needed in the other form, vector or array.
    twins: HashMap<SignalId, NetId>,
}

/// The ports that the netlist leaves implicit.
pub(crate) fn controls(module: &Module) -> impl Iterator<Item = &'static str> {
    let ports = [(CLOCK, module.needs_clock()), (RESET, module.needs_reset())];
    ports.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name))
}

pub(crate) fn write(design: &Design, module: &Module) -> Result<String> {
    let mut writer = Writer {
        module,
        plan: Plan::new(module),
        sheet: Sheet::default(),
        controls: HashMap::new(),
        nets: HashMap::new(),
        twins: HashMap::new(),
    };
    writer.reserve_names()?;
    let (outputs, wires): (Vec<_>, Vec<_>) = writer
        .declare_nets()
        .into_iter()
        .partition(|&(_, net)| writer.sheet[net].role == Role::Output);
    wires.into_iter().for_each(|(id, net)| writer.drive(net, id));
    module.memories.iter().for_each(|memory| writer.place_memory(design, memory));
    module.instances.iter().for_each(|instance| writer.place_child(design, instance));
    writer.clocked_blocks();
    outputs.into_iter().for_each(|(id, net)| writer.drive(net, id));
    Ok(writer.sheet.finish(&design.full_name(module), &module.doc))
}

impl Writer<'_> {
    fn reserve_names(&mut self) -> Result<()> {
        let module = self.module;
        let signals = module.nodes.iter().filter_map(|node| node.name.as_deref());
        signals.chain([CLOCK, RESET]).try_for_each(|name| self.sheet.names.reserve(name))?;
        let memories = module.memories.iter().map(|memory| &memory.name);
        let mut parts = memories.chain(module.instances.iter().map(|instance| &instance.name));
        parts.try_for_each(|name| names::check(&format!("u_{name}")))
    }

    /// Declares the planned nets, and lists those that an `assign` must drive.
    fn declare_nets(&mut self) -> Vec<(SignalId, NetId)> {
        let module = self.module;
        for name in controls(module) {
            let doc = if name == RESET { "Synchronous, active low." } else { "" }.to_owned();
            let net = self.sheet.declare(Net { doc, ..Net::vector(name, Role::Input, 1) });
            self.controls.insert(name, net);
        }
        let mut driven = Vec::new();
        let ports = module.ports.iter().map(|port| (port.signal, Some(port.direction)));
        for (id, direction) in ports.chain(self.plan.live().into_iter().map(|id| (id, None))) {
            if !self.plan[id].has_net || self.nets.contains_key(&id) {
                continue;
            }
            let (node, is_packed) = (&module[id], self.plan[id].is_packed);
            let role = match (&node.op, direction) {
                (_, Some(Direction::Input)) => Role::Input,
                (_, Some(Direction::Output)) => Role::Output,
                (Op::Register(_), _) => Role::Register,
                (Op::Const(values), _) if !counts_up(values, node.ty.width) => {
                    Role::Constant(constant(node.ty, values).text())
                }
                _ => Role::Wire,
            };
            let is_assigned = matches!(role, Role::Output | Role::Wire) && !is_pin(&node.op);
            let net = self.declare(id, role, is_packed);
            match node.op {
                // A child's output that only this signal reads drives its net directly.
                Op::Cast(pin)
                    if is_pin(&module[pin].op)
                        && module[pin].ty == node.ty
                        && self.plan[pin].uses == 2
                        && !self.nets.contains_key(&pin) =>
                {
                    self.nets.insert(pin, net);
                }
                // So does a temporary that several signals read.
                Op::Cast(shared)
                    if module[shared].name.is_none()
                        && module[shared].doc.is_none()
                        && !matches!(module[shared].op, Op::Const(_))
                        && module[shared].ty == node.ty
                        && self.plan[shared].has_net
                        && self.plan[shared].is_packed == is_packed
                        && !self.nets.contains_key(&shared) =>
                {
                    self.nets.insert(shared, net);
                    driven.push((shared, net));
                }
                _ if is_assigned => driven.push((id, net)),
                _ => {}
            }
        }
        // A wire that is read before it is driven stands where its value is made.
        driven.sort_by_key(|&(id, _)| match module[id].op {
            Op::Cast(source) => id.max(source),
            _ => id,
        });
        driven
    }

    fn declare(&mut self, id: SignalId, role: Role, is_packed: bool) -> NetId {
        let node = &self.module[id];
        let is_uniform = matches!(&node.op, Op::Const(values) if values.len() == 1);
        let ty = if is_uniform && role != Role::Wire { node.ty.lanes(1) } else { node.ty };
        let name = match (&node.name, &role) {
            (Some(name), _) => name.clone(),
            (None, Role::Constant(_)) => {
                self.sheet.names.fresh(&self.plan.title(id).to_uppercase())
            }
            (None, _) => self.sheet.names.fresh(&self.plan.title(id)),
        };
        let shows_lanes = ty.lanes > 1 && ty.width > 1 && (is_packed || ty.signed);
        let shape = if shows_lanes { format!("({ty})") } else { String::new() };
        let net = self.sheet.declare(Net {
            name,
            role,
            lanes: ty.lanes,
            width: ty.width as usize,
            signed: ty.signed && ty.lanes == 1,
            is_array: !is_packed,
            is_sampled: self.plan.is_sampled(id),
            doc: format!("{} {shape}", node.doc.as_deref().unwrap_or_default()).trim().to_owned(),
        });
        self.nets.insert(id, net);
        net
    }

    /// A signal's net, which is made and driven now if it has none.
    pub fn net(&mut self, id: SignalId) -> NetId {
        self.net_preferring(id, self.plan[id].is_packed)
    }

    fn net_preferring(&mut self, id: SignalId, is_packed: bool) -> NetId {
        self.nets.get(&id).copied().unwrap_or_else(|| {
            let net = self.declare(id, Role::Wire, is_packed);
            self.drive(net, id);
            net
        })
    }

    /// A net that holds all the signal's lanes, as an array or as one vector.
    pub fn net_in_form(&mut self, id: SignalId, is_array: bool) -> NetId {
        let Ty { lanes, width, .. } = self.module[id].ty;
        let is_literal = matches!(&self.module[id].op, Op::Const(values) if values.len() == 1);
        if !is_literal {
            let net = self.net_preferring(id, !is_array || self.plan[id].is_packed);
            if self.sheet[net].is_array == is_array {
                return net;
            }
        }
        if let Some(&twin) =
            self.twins.get(&id).filter(|&&net| self.sheet[net].is_array == is_array)
        {
            return twin;
        }
        let form = if is_array { "lanes" } else { "packed" };
        let name = self.sheet.names.fresh(&format!("{}_{form}", self.plan[id].feeds));
        let vector = Net::vector(&name, Role::Wire, width as usize);
        let twin = self.sheet.declare(Net { lanes, is_array, ..vector });
        self.twins.insert(id, twin);
        let lane = self.sheet.counter(lanes);
        let value = self.stored(id, &lane);
        self.sheet.assign(twin, &lane, 1, value);
        twin
    }

    /// Drives `net` with what the signal's operator computes.
    fn drive(&mut self, net: NetId, id: SignalId) {
        let node = &self.module[id];
        let (lanes, is_vector) = (node.ty.lanes, !self.sheet[net].is_array);
        match &node.op {
            Op::Cast(source)
                if self.module[*source].ty.lanes == lanes
                    && (is_vector || !self.plan[*source].is_packed)
                    && !self.nets.contains_key(source)
                    && !matches!(self.module[*source].op, Op::Const(_)) =>
            {
                self.drive(net, *source);
            }
            Op::Reduce { op, source, group } => self.reduce(net, *op, *source, *group),
            Op::Select { source, index, stride } => self.select(net, *source, *index, *stride),
            Op::Lookup { table, index, size } => self.lookup(net, *table, *index, *size),
            _ if is_vector && self.plan[id].is_whole => {
                let value = self.compute_whole(id);
                self.sheet.assign(net, &0.into(), lanes, value);
            }
            Op::ConcatLanes(parts) => {
                let mut first = 0;
                for &part in parts {
                    let count = self.module[part].ty.lanes;
                    let lane = self.sheet.counter(count);
                    let value = self.lane(part, &lane);
                    self.sheet.assign(net, &lane.plus(first), 1, value);
                    first += count;
                }
            }
            Op::Shuffle { source, start, axes } if is_vector && self.plan[*source].is_packed => {
                let count = match axes.last() {
                    Some(&Axis { count, stride: 1 }) => count,
                    _ => 1,
                };
                let first = self.sheet.counter(lanes / count).times(count);
                let value = self.run(*source, &shuffled(&first, *start, axes), count);
                self.sheet.assign(net, &first, count, value);
            }
            _ => {
                let lane = self.sheet.counter(lanes);
                let value = self.compute(id, &lane);
                self.sheet.assign(net, &lane, 1, value);
            }
        }
    }
}

/// Whether a memory or a child drives the signal.
fn is_pin(op: &Op) -> bool {
    matches!(op, Op::MemoryRead(_) | Op::InstanceOutput { .. })
}

fn constant(ty: Ty, values: &[u64]) -> Expr {
    match values {
        [only] => Expr::literal(ty, *only),
        _ => Expr::concat(values.iter().rev().map(|&value| Expr::literal(ty, value))),
    }
}
