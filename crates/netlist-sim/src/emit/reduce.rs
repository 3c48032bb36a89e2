//! Reductions. Registers are merged in pairs, so that every step works on full registers.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use netlist::{BinaryOp, ReduceOp, Ty};

use super::operators::vector_type;
use super::{Emitter, REGISTER, Span};
use crate::graph::{Id, Op, Position};

/// Up to this size, a single group is quicker without SIMD.
const LARGEST_SCALAR_GROUP: usize = 4;

#[derive(Clone, Copy)]
struct Reduction {
    source: Id,
    op: ReduceOp,
    ty: Ty,
    container: usize,
    /// Whether a term is the sum of two narrower lanes, which one instruction gives.
    paired: bool,
    /// Terms in a group.
    terms: usize,
}

impl Emitter<'_> {
    fn combine(&mut self, op: ReduceOp, ty: Ty, a: Value, b: Value) -> Value {
        let op = match op {
            ReduceOp::Sum => BinaryOp::Add,
            ReduceOp::Min => BinaryOp::Min,
            ReduceOp::Max => BinaryOp::Max,
            ReduceOp::And => BinaryOp::And,
            ReduceOp::Or => BinaryOp::Or,
        };
        self.binary(op, ty, a, b)
    }

    /// Whether a group's lanes are loaded one by one anyway, and so are best combined that way.
    pub(super) fn is_gathered_group(&self, source: Id, group: usize) -> bool {
        let is_gathered =
            matches!(&self.graph[source].op, Op::Gather { map, .. } if map.inner_stride() > 0);
        is_gathered && !self.is_stored(source) && group <= LARGEST_SCALAR_GROUP
    }

    pub(super) fn reduced_lane(
        &mut self,
        id: Id,
        op: ReduceOp,
        group: usize,
        at: Position,
    ) -> Value {
        let node = &self.graph[id];
        if group <= LARGEST_SCALAR_GROUP {
            let first = self.lane(node.args[0], at.times(group));
            return (1..group).fold(first, |total, lane| {
                let term = self.lane(node.args[0], at.times(group).plus(lane));
                self.combine(op, node.ty, total, term)
            });
        }
        let vector =
            self.reduced(id, op, group, Span { at, count: 1, container: node.container() });
        let lane = self.cursor.ins().extractlane(vector, 0);
        match node.container() {
            8 => lane,
            _ if node.ty.signed => self.cursor.ins().sextend(I64, lane),
            _ => self.cursor.ins().uextend(I64, lane),
        }
    }

    pub(super) fn reduced(&mut self, id: Id, op: ReduceOp, group: usize, span: Span) -> Value {
        let (source, ty, container) = (self.graph[id].args[0], self.graph[id].ty, span.container);
        let paired =
            self.graph[source].container() < container && container <= 4 && group.is_multiple_of(2);
        let terms = if paired { group / 2 } else { group };
        let reduction = Reduction { source, op, ty, container, paired, terms };
        self.interleaved(reduction, span.at, span.count, span.capacity())
    }

    /// A register whose lane `i` is a partial result of group `i % groups`, counted from `first`.
    /// Only `count` of the groups exist.
    fn interleaved(
        &mut self,
        reduction: Reduction,
        first: Position,
        count: usize,
        groups: usize,
    ) -> Value {
        let Reduction { op, ty, container, terms, .. } = reduction;
        let capacity = REGISTER / container;
        if terms * groups == capacity {
            let lanes = self.terms(reduction, first.times(terms), count * terms);
            if groups == 1 || terms == 1 {
                return lanes;
            }
            return self.permute(lanes, lanes, container, |i| i % groups * terms + i / groups);
        }
        if groups == 1 {
            return self.one_group(reduction, first.times(terms));
        }
        let half = groups / 2;
        let a = self.interleaved(reduction, first, count.min(half), half);
        let b = if count > half {
            self.interleaved(reduction, first.plus(half), count - half, half)
        } else {
            a
        };
        let units = capacity / half;
        let [low, high] = [0, units / 2]
            .map(|start| self.permute(a, b, half * container, |i| start + i / 2 + i % 2 * units));
        self.combine(op, ty, low, high)
    }

    /// A register whose lanes together combine to the group of terms from `first`.
    fn one_group(&mut self, reduction: Reduction, first: Position) -> Value {
        let Reduction { op, ty, container, terms, .. } = reduction;
        let capacity = REGISTER / container;
        let mut total = None;
        for start in (0..terms).step_by(capacity) {
            let count = capacity.min(terms - start);
            let mut lanes = self.terms(reduction, first.plus(start), count);
            if count < capacity {
                let neutral = match op {
                    ReduceOp::Sum | ReduceOp::Or => 0,
                    ReduceOp::Min => ty.max(),
                    ReduceOp::Max => ty.min(),
                    ReduceOp::And => ty.value(u64::MAX),
                };
                let neutral = self.constant(vector_type(container), neutral);
                lanes = self.first_lanes(lanes, count, neutral);
            }
            total = Some(total.map_or(lanes, |total| self.combine(op, ty, total, lanes)));
        }
        total.expect("a group has terms")
    }

    fn terms(&mut self, reduction: Reduction, at: Position, count: usize) -> Value {
        let Reduction { source, container, .. } = reduction;
        if !reduction.paired {
            return self.vector(source, Span { at, count, container });
        }
        let lanes = self
            .vector(source, Span { at: at.times(2), count: count * 2, container: container / 2 });
        // Unsigned lanes with a spare top bit take the signed form, which is shorter on x86.
        let source = self.graph[source].ty;
        let (low, high) = if source.signed || (source.width as usize) < container * 4 {
            (self.cursor.ins().swiden_low(lanes), self.cursor.ins().swiden_high(lanes))
        } else {
            (self.cursor.ins().uwiden_low(lanes), self.cursor.ins().uwiden_high(lanes))
        };
        self.cursor.ins().iadd_pairwise(low, high)
    }
}
