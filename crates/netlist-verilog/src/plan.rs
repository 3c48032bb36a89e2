//! Decides which signals are written, which get a net, in what form, and under what name.

use netlist::{Axis, BinaryOp, Direction, MemoryRead, Module, Op, SignalId, Statement};

use crate::clocked;
use crate::names::stem;

/// More operators than this in one expression are hard to read.
const LONGEST_EXPRESSION: usize = 14;

/// Ends the name of a register's next value.
const NEXT: &str = "_d";

#[derive(Clone, Default)]
pub(crate) struct Facts {
    /// It reaches an output, a memory or a child; logic that only covers read does not.
    pub is_live: bool,
    /// It gets a net whoever reads it. Others get one only where they cannot be inlined.
    pub has_net: bool,
    /// One expression gives all its lanes, so it needs no loop.
    pub is_whole: bool,
    /// Its net is a vector rather than an array.
    pub is_packed: bool,
    /// A tool may find that it is constant.
    pub is_constant: bool,
    /// How often its expression would be written if it were inlined.
    pub uses: usize,
    /// The stem of the name of what it feeds.
    pub feeds: String,
    /// The name it gets, if it directly feeds a register, a memory or a child.
    title: Option<String>,
    is_settled: bool,
}

pub(crate) struct Plan<'a> {
    module: &'a Module,
    facts: Vec<Facts>,
}

impl std::ops::Index<SignalId> for Plan<'_> {
    type Output = Facts;

    fn index(&self, id: SignalId) -> &Facts {
        &self.facts[id.0]
    }
}

/// A signal that something other than an operator reads.
struct Root {
    signal: SignalId,
    feeds: String,
    suffix: &'static str,
    wants_vector: bool,
}

/// Whether a constant is the lanes `0, 1, 2, ..`, which a loop's counter can give.
pub(crate) fn counts_up(values: &[u64], width: u32) -> bool {
    values.len() > 2 && width <= 32 && values.iter().copied().eq(0..values.len() as u64)
}

impl<'a> Plan<'a> {
    pub fn new(module: &'a Module) -> Plan<'a> {
        let mut plan = Plan { module, facts: vec![Facts::default(); module.nodes.len()] };
        // A live register brings in its statements, and those may bring in more registers.
        let mut roots = plan.roots();
        while plan.mark_live(roots.iter().map(|root| root.signal).collect()) {
            roots = plan.roots();
        }
        plan.count_uses(roots);
        plan.choose_nets();
        for id in plan.live() {
            plan.choose_form(id);
        }
        plan
    }

    pub fn live(&self) -> Vec<SignalId> {
        (0..self.facts.len()).map(SignalId).filter(|&id| self[id].is_live).collect()
    }

    /// The name for a net of a signal that the designer did not name.
    pub fn title(&self, id: SignalId) -> String {
        let made_up = || format!("{}_{}", self[id].feeds, noun(&self.module[id].op));
        self[id].title.clone().unwrap_or_else(made_up)
    }

    /// Whether one register is all that reads the signal.
    pub fn is_sampled(&self, id: SignalId) -> bool {
        self[id].uses == 1 && self[id].title.as_ref().is_some_and(|title| title.ends_with(NEXT))
    }

    fn roots(&self) -> Vec<Root> {
        let module = self.module;
        let root = |signal, feeds: &str, suffix| Root {
            signal,
            feeds: feeds.to_owned(),
            suffix,
            wants_vector: true,
        };
        let mut roots: Vec<Root> =
            module.ports.iter().map(|port| root(port.signal, port.stem(), "")).collect();
        for instance in &module.instances {
            for (port, &signal) in instance.module.ports.iter().zip(&instance.connections) {
                let wants_vector = instance.module[port.signal].ty.lanes > 1;
                let suffix = if port.direction == Direction::Input { "" } else { "_out" };
                let feeds = format!("{}_{}", instance.name, port.stem());
                roots.push(Root { signal, feeds, suffix, wants_vector });
            }
        }
        for memory in &module.memories {
            let (MemoryRead::Registered { enable: read }
            | MemoryRead::Combinational { address: read }) = memory.read;
            let pins = [
                (memory.address, "_address"),
                (memory.write_enable, "_write"),
                (memory.write_data, "_data"),
                (read, "_read"),
                (memory.read_data, "_word"),
            ];
            roots.extend(pins.map(|(signal, suffix)| root(signal, &memory.name, suffix)));
        }
        let statements = clocked::only(&module.statements, &|register| self[register].is_live);
        let mut pending: Vec<&Statement> = statements.iter().rev().collect();
        while let Some(statement) = pending.pop() {
            let register = module[clocked::first_register(statement)].name.as_deref();
            let feeds = stem(register.unwrap_or_default());
            match statement {
                Statement::Assign { value, .. } => roots.push(root(*value, feeds, NEXT)),
                Statement::If { condition, then, otherwise } => {
                    roots.push(root(*condition, feeds, "_when"));
                    pending.extend(then.iter().chain(otherwise).rev());
                }
                Statement::Case { selector, arms } => {
                    roots.push(root(*selector, feeds, "_case"));
                    roots.extend(arms.iter().map(|(code, _)| root(*code, feeds, "_code")));
                    pending.extend(arms.iter().flat_map(|(_, body)| body).rev());
                }
            }
        }
        roots
    }

    /// Says whether anything new was reached.
    fn mark_live(&mut self, mut pending: Vec<SignalId>) -> bool {
        let mut grew = false;
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.facts[id.0].is_live, true) {
                pending.extend(self.module[id].op.operands());
                grew = true;
            }
        }
        grew
    }

    fn count_uses(&mut self, roots: Vec<Root>) {
        let module = self.module;
        for Root { signal, feeds, suffix, wants_vector } in roots {
            let facts = &mut self.facts[signal.0];
            facts.uses += 1;
            facts.is_packed |= wants_vector;
            if facts.title.is_none() {
                facts.title = Some(format!("{feeds}{suffix}"));
                facts.feeds = feeds;
            }
        }
        // Only a named signal can read a later one, so this order meets readers first.
        let (mut order, unnamed): (Vec<_>, Vec<_>) =
            self.live().into_iter().partition(|&id| module[id].name.is_some());
        order.extend(unnamed.into_iter().rev());
        for id in order {
            let node = &module[id];
            if let Some(name) = &node.name {
                self.facts[id.0].feeds = stem(name).to_owned();
            }
            let Facts { uses, feeds, is_packed, .. } = self[id].clone();
            let repeats = if node.name.is_none() && is_wiring(&node.op) { uses } else { 1 };
            let vector = match node.op {
                Op::Cast(source) if is_packed || module[source].ty.lanes != node.ty.lanes => {
                    Some(source)
                }
                Op::Select { source, .. } | Op::Lookup { table: source, .. } => Some(source),
                _ => None,
            };
            for operand in node.op.operands() {
                let facts = &mut self.facts[operand.0];
                facts.uses += repeats;
                facts.is_packed |= vector == Some(operand);
                if facts.feeds.is_empty() {
                    facts.feeds.clone_from(&feeds);
                }
            }
        }
    }

    fn choose_nets(&mut self) {
        let mut operators = vec![0; self.facts.len()];
        for id in self.live() {
            let node = &self.module[id];
            let below: usize = node.op.operands().iter().map(|operand| operators[operand.0]).sum();
            let has_net = node.name.is_some()
                || node.doc.is_some()
                || match &node.op {
                    Op::Const(values) => values.len() > 1 && !counts_up(values, node.ty.width),
                    op => below >= LONGEST_EXPRESSION || (self[id].uses > 1 && !is_wiring(op)),
                };
            self.facts[id.0].has_net = has_net;
            if !has_net && !matches!(node.op, Op::Const(_)) {
                operators[id.0] = below + 1;
            }
        }
    }

    fn choose_form(&mut self, id: SignalId) {
        if std::mem::replace(&mut self.facts[id.0].is_settled, true) {
            return;
        }
        let module = self.module;
        let (node, operands) = (&module[id], module[id].op.operands());
        operands.iter().for_each(|&operand| self.choose_form(operand));
        let are_vectors = operands.iter().all(|&operand| {
            if self[operand].has_net { self[operand].is_packed } else { self[operand].is_whole }
        });
        let is_whole = match &node.op {
            _ if node.ty.lanes == 1 => true,
            Op::Const(values) => !counts_up(values, node.ty.width),
            Op::Cast(source) => are_vectors || module[*source].ty.lanes != node.ty.lanes,
            Op::Not(_) | Op::ConcatLanes(_) => are_vectors,
            Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => are_vectors,
            Op::Mux { select, .. } => are_vectors && module[*select].ty.lanes == 1,
            Op::Shuffle { axes, .. } => are_vectors && tiling(axes).is_some(),
            _ => false,
        };
        let is_uniform =
            |id: SignalId| matches!(&module[id].op, Op::Const(values) if values.len() == 1);
        let is_zero = |id: SignalId| module[id].op == Op::Const(vec![0]);
        let folds = match node.op {
            Op::Const(_) => true,
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr, a, b) => is_zero(a) || self[b].is_constant,
            Op::Binary(BinaryOp::Mul, a, b) => is_zero(a) || is_zero(b),
            Op::Binary(BinaryOp::Sub | BinaryOp::Xor | BinaryOp::AbsDiff, a, b) => a == b,
            Op::Select { source, .. } | Op::Lookup { table: source, .. } => is_uniform(source),
            _ => false,
        };
        let is_constant = folds
            || (!operands.is_empty() && operands.iter().all(|&operand| self[operand].is_constant));
        let is_vector = match node.op {
            Op::Register(_) | Op::Select { .. } => true,
            Op::Cast(source) => self[source].is_packed,
            _ => false,
        };
        let facts = &mut self.facts[id.0];
        facts.is_packed |= is_whole || is_vector || node.ty.width == 1;
        (facts.is_whole, facts.is_constant) = (is_whole, is_constant);
    }
}

/// How many copies of how many neighbouring lanes a shuffle is, if it is that simple.
pub(crate) fn tiling(axes: &[Axis]) -> Option<(usize, usize)> {
    match *axes {
        [Axis { count, stride: 0 }] => Some((count, 1)),
        [Axis { count, stride: 1 }] => Some((1, count)),
        [Axis { count: copies, stride: 0 }, Axis { count, stride: 1 }] => Some((copies, count)),
        _ => None,
    }
}

/// Operators that are short and cost nothing, so that each reader may repeat them.
fn is_wiring(op: &Op) -> bool {
    matches!(op, Op::Cast(_) | Op::Not(_) | Op::Extend(_) | Op::Bits { .. } | Op::Shuffle { .. })
}

fn noun(op: &Op) -> String {
    let noun = match op {
        Op::Binary(BinaryOp::Add, ..) => "sum",
        Op::Binary(BinaryOp::Sub | BinaryOp::AbsDiff, ..) => "diff",
        Op::Binary(BinaryOp::Mul, ..) => "product",
        Op::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) => "shifted",
        Op::Binary(op, ..) => return format!("{op:?}").to_lowercase(),
        Op::Reduce { op, .. } => return format!("{op:?}").to_lowercase(),
        Op::Const(values) if counts_up(values, 1) => "lane",
        Op::Const(_) => "table",
        Op::Not(_) => "not",
        Op::Mux { .. } => "mux",
        Op::Extend(_) => "wide",
        Op::ConcatBits(_) | Op::ConcatLanes(_) => "joined",
        Op::Shuffle { .. } => "lanes",
        Op::Select { .. } | Op::Lookup { .. } => "picked",
        _ => "bits",
    };
    noun.to_owned()
}
