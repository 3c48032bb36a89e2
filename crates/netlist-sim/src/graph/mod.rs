//! The whole design as one graph of a few operators, with equal nodes shared.
//!
//! A lane lives in the narrowest of 1, 2, 4 or 8 bytes, its *container*, extended by its sign or
//! by zeros. Operands come before their users, except that a cell can stand anywhere.

mod build;
mod map;

use std::collections::{HashMap, HashSet};
use std::ops::Index;

use netlist::{BinaryOp, ReduceOp, Ty};

pub(crate) use map::{Map, Position, period_for};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub usize);

/// `Convert`, `Binary` and `Mux` work lane by lane; an operand of one lane serves every lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Storage: a port, a register, a net or a whole memory.
    Cell,
    /// A value for each lane, or one for all.
    Const(Vec<i128>),
    /// The operand's value, wrapped to this type.
    Convert,
    /// As in the netlist, but a shift's amount is one lane and less than the width.
    Binary(BinaryOp),
    /// Of `[select, on_true, on_false]`.
    Mux,
    /// Lane `i` is the operand's lane `map(i)`.
    Shuffle(Map),
    /// Each of `rows` rows is that row of every operand, one after another.
    Join { rows: usize },
    /// The lowest packed bits of the unsigned operand.
    Repack,
    /// Of `[table, index]`: the lanes from `index * stride`, or zeros from index `size` up.
    Run { stride: usize, size: usize },
    /// Of `[table, index]`: lane `i` is lane `map(i) + index[i] * stride`, which must exist.
    Gather { map: Map, stride: usize },
    /// Lane `i` combines `group` lanes from `i * group`. No group is short.
    Reduce { op: ReduceOp, group: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub ty: Ty,
    pub op: Op,
    pub args: Vec<Id>,
}

impl Node {
    /// Bytes a lane.
    pub fn container(&self) -> usize {
        self.ty.width.div_ceil(8).next_power_of_two() as usize
    }

    pub fn bytes(&self) -> usize {
        self.ty.lanes * self.container()
    }

    pub fn is_scalar(&self) -> bool {
        self.ty.lanes == 1
    }

    pub fn is_lanewise(&self) -> bool {
        matches!(self.op, Op::Convert | Op::Binary(_) | Op::Mux)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    /// The least and greatest value of each node before it is wrapped to its type.
    bounds: Vec<(i128, i128)>,
    known: HashMap<Node, Id>,
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl Graph {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len()).map(Id)
    }

    pub fn cell(&mut self, ty: Ty) -> Id {
        self.push(Node { ty, op: Op::Cell, args: Vec::new() })
    }

    /// Makes the users of a node read a cell instead. Gives the node's new place.
    pub fn replace_with_cell(&mut self, id: Id) -> Id {
        let cell = Node { ty: self[id].ty, op: Op::Cell, args: Vec::new() };
        let bounds = self.bounds[id.0];
        self.bounds[id.0] = self.range(id);
        self.bounds.push(bounds);
        let node = std::mem::replace(&mut self.nodes[id.0], cell);
        self.nodes.push(node);
        Id(self.nodes.len() - 1)
    }

    fn add(&mut self, ty: Ty, op: Op, args: &[Id]) -> Id {
        let node = Node { ty, op, args: args.to_vec() };
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let id = self.push(node.clone());
        self.known.insert(node, id);
        id
    }

    fn push(&mut self, node: Node) -> Id {
        self.bounds.push(self.unwrapped_bounds(&node));
        self.nodes.push(node);
        Id(self.nodes.len() - 1)
    }

    fn unwrapped_bounds(&self, node: &Node) -> (i128, i128) {
        let hull = |(a, b): (i128, i128), (c, d): (i128, i128)| (a.min(c), b.max(d));
        let all = (node.ty.min(), node.ty.max());
        match (&node.op, &node.args[..]) {
            (Op::Const(values), _) => values.iter().map(|&v| (v, v)).reduce(hull).unwrap_or(all),
            (Op::Convert | Op::Shuffle(_), &[source]) => self.range(source),
            (Op::Mux, &[_, a, b]) => hull(self.range(a), self.range(b)),
            (Op::Binary(op), &[a, b]) => {
                let ((a_min, a_max), (b_min, b_max)) = (self.range(a), self.range(b));
                match op {
                    BinaryOp::Add => (a_min + b_min, a_max + b_max),
                    BinaryOp::Sub => (a_min - b_max, a_max - b_min),
                    BinaryOp::Min => (a_min.min(b_min), a_max.min(b_max)),
                    BinaryOp::Shl => (a_min.min(0) << b_max, a_max.max(0) << b_max),
                    BinaryOp::Shr => (a_min.min(0) >> b_min, a_max.max(0) >> b_min),
                    _ => all,
                }
            }
            _ => all,
        }
    }

    /// Whether the exact result can lie outside the node's type.
    pub fn wraps(&self, id: Id) -> bool {
        let ((least, greatest), ty) = (self.bounds[id.0], self[id].ty);
        least < ty.min() || greatest > ty.max()
    }

    /// Bounds on every lane.
    pub fn range(&self, id: Id) -> (i128, i128) {
        if self.wraps(id) { (self[id].ty.min(), self[id].ty.max()) } else { self.bounds[id.0] }
    }

    /// The value of all lanes, if it is always one and the same.
    pub fn value(&self, id: Id) -> Option<i128> {
        let (least, greatest) = self.range(id);
        (least == greatest).then_some(least)
    }

    /// `roots` and what they depend on, going on only through nodes that `enter` accepts.
    pub fn cone(&self, roots: impl IntoIterator<Item = Id>, enter: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        let mut open: Vec<Id> = roots.into_iter().collect();
        while let Some(id) = open.pop() {
            if seen.insert(id) {
                found.push(id);
                open.extend(self[id].args.iter().filter(|_| enter(id)));
            }
        }
        found
    }

    /// The cells that `roots` depend on.
    pub fn support(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        self.cone(roots, |_| true).into_iter().filter(|&id| self[id].op == Op::Cell).collect()
    }
}
