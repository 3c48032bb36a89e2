//! The expression of each operator, for one lane or for a whole vector.

use netlist::{BinaryOp, Op, ReduceOp, SignalId, Ty, index_bits};
use rust_hdl::core::ast::{VerilogOp, VerilogOpUnary};

use crate::expr::Expr;
use crate::index::Index;
use crate::plan::tiling;
use crate::wiring::shuffled;
use crate::writer::Writer;

/// `a` if it wins the comparison with `b`, or else `b`.
pub(crate) fn winner(a: Expr, wins: VerilogOp, b: Expr, signed: bool) -> Expr {
    a.clone().with_sign(signed).binary(wins, b.clone().with_sign(signed)).choose(a, b)
}

impl Writer<'_> {
    /// One lane, as an operand.
    pub fn lane(&mut self, id: SignalId, lane: &Index) -> Expr {
        let ty = self.module[id].ty;
        // Inlined in a loop, logic that all lanes share would be built once for each.
        let is_shared = ty.lanes == 1 && lane.constant().is_none();
        match self.inlined(id) {
            Some(Op::Extend(source)) if is_shared && self.inlined(*source).is_some() => {
                self.stored(id, lane)
            }
            Some(Op::Extend(_)) => self.compute(id, &self.own_lane(id, lane)),
            Some(op) if !is_shared && nests(op, ty) => self.compute(id, lane),
            _ => self.stored(id, lane),
        }
    }

    /// All the lanes as one vector, as an operand.
    pub fn whole(&mut self, id: SignalId) -> Expr {
        let ty = self.module[id].ty;
        match self.inlined(id) {
            _ if ty.lanes == 1 => self.lane(id, &0.into()),
            Some(_) if self.plan[id].is_whole => self.compute_whole(id),
            _ => self.run(id, &0.into(), ty.lanes),
        }
    }

    /// All the lanes as one vector, as the whole value of an assignment.
    pub fn assigned(&mut self, id: SignalId) -> Expr {
        match self.inlined(id) {
            Some(Op::Binary(..)) if self.plan[id].is_whole => self.compute_whole(id),
            _ => self.whole(id),
        }
    }

    /// The inverse of a one-bit signal.
    pub fn inverse(&mut self, id: SignalId, lane: &Index) -> Expr {
        match self.inlined(id) {
            Some(&Op::Not(source)) => self.lane(source, lane),
            Some(&Op::Binary(BinaryOp::Eq, a, b)) => self.binary(BinaryOp::Ne, a, b, lane),
            Some(&Op::Binary(BinaryOp::Ne, a, b)) => self.binary(BinaryOp::Eq, a, b, lane),
            Some(&Op::Binary(BinaryOp::Lt, a, b)) => self.binary(BinaryOp::Le, b, a, lane),
            Some(&Op::Binary(BinaryOp::Le, a, b)) => self.binary(BinaryOp::Lt, b, a, lane),
            _ => self.lane(id, lane).logical_not(),
        }
    }

    /// The operator of a signal that [is whole](crate::plan::Facts::is_whole), on vectors.
    pub fn compute_whole(&mut self, id: SignalId) -> Expr {
        let node = &self.module[id];
        let lanes = node.ty.lanes;
        let mut operand = |id: SignalId| self.whole(id).repeat(lanes / self.module[id].ty.lanes);
        match &node.op {
            _ if lanes == 1 => self.compute(id, &0.into()),
            Op::Cast(source) => self.whole(*source),
            Op::Not(source) => operand(*source).unary(VerilogOpUnary::Not),
            Op::Binary(op, a, b) => operand(*a).binary(bitwise(*op), operand(*b)),
            Op::Mux { select, on_true, on_false } => {
                let (on_true, on_false) = (operand(*on_true), operand(*on_false));
                self.whole(*select).choose(on_true, on_false)
            }
            Op::ConcatLanes(parts) => {
                Expr::concat(parts.iter().rev().map(|&part| self.whole(part)))
            }
            Op::Shuffle { source, start, axes } if let Some((copies, count)) = tiling(axes) => {
                self.run(*source, &(*start).into(), count).repeat(copies)
            }
            _ => self.run(id, &0.into(), lanes),
        }
    }

    /// The operator of a signal, on one lane of its operands.
    pub fn compute(&mut self, id: SignalId, lane: &Index) -> Expr {
        let node = &self.module[id];
        let ty = node.ty;
        match &node.op {
            Op::Const(values) if values.len() == 1 => Expr::literal(ty, values[0]),
            // Any other constant that is assigned in a loop counts up.
            Op::Const(_) => Expr::name(&lane.to_string(), false).part(&0.into(), ty.width as usize),
            &Op::Cast(source) if self.module[source].ty.lanes == ty.lanes => {
                self.lane(source, lane)
            }
            &Op::Cast(source) if ty.lanes == 1 => self.whole(source),
            &Op::Cast(source) => {
                self.span(source, &lane.times(ty.width as usize), ty.width as usize)
            }
            &Op::Not(source) if ty.width == 1 => self.inverse(source, lane),
            &Op::Not(source) => self.lane(source, lane).unary(VerilogOpUnary::Not),
            &Op::Binary(op, a, b) => self.binary(op, a, b, lane),
            &Op::Mux { mut select, mut on_true, mut on_false } => {
                if let Some(&Op::Not(inverse)) = self.inlined(select) {
                    (select, on_true, on_false) = (inverse, on_false, on_true);
                }
                self.lane(select, lane).choose(self.lane(on_true, lane), self.lane(on_false, lane))
            }
            &Op::Extend(source) => {
                self.extended(source, lane, ty.width - self.module[source].ty.width)
            }
            &Op::Bits { source, low } => self.bits(source, lane, low, ty.width),
            Op::ConcatBits(parts) => Expr::concat(parts.iter().map(|&part| self.lane(part, lane))),
            Op::Shuffle { source, start, axes } => {
                self.stored(*source, &shuffled(lane, *start, axes))
            }
            &Op::Reduce { op, source, .. } if let Some(op) = bit_reduction(op, ty) => {
                self.whole(source).unary(op)
            }
            op => unreachable!("{op:?} is always read from a net"),
        }
    }

    /// `count` lanes from lane `first`, as an operand.
    pub fn whole_or_run(&mut self, source: SignalId, first: &Index, count: usize) -> Expr {
        match count == self.module[source].ty.lanes {
            true => self.whole(source),
            false => self.run(source, first, count),
        }
    }

    fn binary(&mut self, op: BinaryOp, a: SignalId, b: SignalId, lane: &Index) -> Expr {
        use BinaryOp::*;
        let ty = self.module[a].ty;
        let signed = ty.signed;
        let simple = match op {
            And if ty.width == 1 => VerilogOp::LogicalAnd,
            Or if ty.width == 1 => VerilogOp::LogicalOr,
            And | Or | Xor => bitwise(op),
            Add => VerilogOp::Add,
            Sub => VerilogOp::Sub,
            Eq => VerilogOp::Eq,
            Ne => VerilogOp::Ne,
            Mul => {
                let [a, b] = [a, b].map(|id| self.stored(id, lane).with_sign(signed));
                return a.binary(VerilogOp::Mul, b);
            }
            Lt | Le => {
                let is_turned = self.plan[a].is_constant && !self.plan[b].is_constant;
                let [a, b] = [a, b].map(|id| self.compared(id, lane, op).with_sign(signed));
                return match (op, is_turned) {
                    (Lt, false) => a.binary(VerilogOp::Lt, b),
                    (Lt, true) => b.binary(VerilogOp::Gt, a),
                    (_, false) => a.binary(VerilogOp::Le, b),
                    (_, true) => b.binary(VerilogOp::Ge, a),
                };
            }
            Min | Max => {
                let [a, b] = [a, b].map(|id| self.compared(id, lane, op));
                return winner(a, if op == Min { VerilogOp::Lt } else { VerilogOp::Gt }, b, signed);
            }
            AbsDiff => {
                let [a, b] = [a, b].map(|id| self.compared(id, lane, op));
                let is_less = (a.clone().with_sign(signed))
                    .binary(VerilogOp::Lt, b.clone().with_sign(signed));
                let rise = b.clone().binary(VerilogOp::Sub, a.clone());
                return is_less.choose(rise, a.binary(VerilogOp::Sub, b));
            }
            Shl | Shr => {
                let (value, amount) = (self.lane(a, lane), self.amount(b, lane, ty.width));
                return match op {
                    Shl => value.binary(VerilogOp::Shl, amount),
                    _ if signed => value.arithmetic_shift(amount),
                    _ => value.binary(VerilogOp::Shr, amount),
                };
            }
        };
        self.lane(a, lane).binary(simple, self.lane(b, lane))
    }

    /// An operand of an ordering. Lint objects to a comparison with a constant at either end of
    /// the range, as lane 0 of a row of lane numbers is, but does not look into an array.
    fn compared(&mut self, id: SignalId, lane: &Index, op: BinaryOp) -> Expr {
        let node = &self.module[id];
        let is_harmless = match &node.op {
            _ if node.ty.signed => true,
            // The builder has folded the other orderings with such a constant.
            Op::Const(values) if values.len() == 1 && op != BinaryOp::AbsDiff => true,
            Op::Const(values) => !values.contains(&0) && !values.contains(&node.ty.mask()),
            _ => !self.plan[id].is_constant,
        };
        if !is_harmless {
            let array = self.net_in_form(id, true);
            self.sheet.read(array, &self.own_lane(id, lane), &0.into(), node.ty.width as usize)
        } else if matches!(op, BinaryOp::Lt | BinaryOp::Le) {
            self.lane(id, lane)
        } else {
            self.stored(id, lane)
        }
    }

    /// A shift's amount. Verilator cuts a long one to 32 bits, so that is saturated first.
    fn amount(&mut self, id: SignalId, lane: &Index, shifted_width: u32) -> Expr {
        let width = self.module[id].ty.width;
        if width < 32 {
            return self.lane(id, lane);
        }
        let needed = index_bits(shifted_width as usize);
        let is_past = self.bits(id, lane, needed, width - needed).unary(VerilogOpUnary::Any);
        Expr::concat([is_past, self.bits(id, lane, 0, needed)])
    }
}

/// Whether an operator's expression is right inside another. A product takes its width, and an
/// arithmetic shift its signedness, from its surroundings.
fn nests(op: &Op, ty: Ty) -> bool {
    match op {
        Op::Binary(BinaryOp::Mul, ..) | Op::ConcatLanes(_) | Op::Const(_) => false,
        Op::Select { .. } | Op::Lookup { .. } => false,
        Op::Binary(BinaryOp::Shr, ..) => !ty.signed,
        Op::Reduce { op, .. } => ty.lanes == 1 && bit_reduction(*op, ty).is_some(),
        _ => true,
    }
}

/// Verilog's own operator for a reduction whose result has type `ty`, if it has one.
pub(crate) fn bit_reduction(op: ReduceOp, ty: Ty) -> Option<VerilogOpUnary> {
    match op {
        ReduceOp::And if ty.width == 1 => Some(VerilogOpUnary::All),
        ReduceOp::Or if ty.width == 1 => Some(VerilogOpUnary::Any),
        _ => None,
    }
}

fn bitwise(op: BinaryOp) -> VerilogOp {
    match op {
        BinaryOp::And => VerilogOp::BitAnd,
        BinaryOp::Or => VerilogOp::BitOr,
        _ => VerilogOp::BitXor,
    }
}
