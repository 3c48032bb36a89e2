//! Reductions and look-ups as balanced trees, with a net for each level.

use netlist::{ReduceOp, SignalId, Ty, index_bits};
use rust_hdl::core::ast::VerilogOp;

use crate::expr::Expr;
use crate::index::Index;
use crate::names::stem;
use crate::operators::{bit_reduction, winner};
use crate::sheet::NetId;
use crate::writer::Writer;

/// What one level of a reduction reads.
#[derive(Clone, Copy)]
enum Level {
    /// The source's lanes from this one on.
    Source(SignalId, usize),
    Partial(NetId),
}

/// Equal groups of a reduction that stand side by side.
struct Groups {
    count: usize,
    size: usize,
    first_source: usize,
    first_result: usize,
}

/// Equally spaced runs of bits, of which an index picks one.
struct Runs {
    source: SignalId,
    /// Where run 0 starts, in each lane of the index.
    offset: Index,
    count: usize,
    bits: usize,
    stride: usize,
}

impl Writer<'_> {
    pub fn reduce(&mut self, result: NetId, op: ReduceOp, source: SignalId, group: usize) {
        let lanes = self.module[source].ty.lanes;
        let (count, rest) = (lanes / group, lanes % group);
        let full = Groups { count, size: group, first_source: 0, first_result: 0 };
        self.reduce_groups(result, op, source, full);
        if rest > 0 {
            let last =
                Groups { count: 1, size: rest, first_source: lanes - rest, first_result: count };
            self.reduce_groups(result, op, source, last);
        }
    }

    fn reduce_groups(&mut self, result: NetId, op: ReduceOp, source: SignalId, groups: Groups) {
        let Groups { count, mut size, first_source, first_result } = groups;
        let mut ty = self.module[source].ty;
        if let Some(op) = bit_reduction(op, ty) {
            let group = self.sheet.counter(count);
            let bits = self.whole_or_run(source, &group.times(size).plus(first_source), size);
            return self.sheet.assign(result, &group.plus(first_result), 1, bits.unary(op));
        }
        let mut level = Level::Source(source, first_source);
        for depth in 1.. {
            let (pairs, survivors) = (size / 2, size.div_ceil(2));
            let (target, first) = if survivors == 1 {
                (result, first_result)
            } else {
                let name = format!("{}_level{depth}", stem(&self.sheet[result].name));
                let width = ty.width as usize + usize::from(op == ReduceOp::Sum);
                (self.sheet.scratch(&name, count * survivors, width), 0)
            };
            let width = self.sheet[target].width as u32;
            if pairs > 0 {
                let pair = self.sheet.counter(count * pairs);
                // Where groups are odd, each ends in a lane that has no partner.
                let skipped = pair.over(pairs).times(size % 2);
                let left = pair.times(2).plus(skipped.clone());
                let [a, b] = [0, 1].map(|side| self.entry(level, ty, &left.plus(side), width));
                let value = match op {
                    ReduceOp::Sum => a.binary(VerilogOp::Add, b),
                    ReduceOp::And => a.binary(VerilogOp::BitAnd, b),
                    ReduceOp::Or => a.binary(VerilogOp::BitOr, b),
                    ReduceOp::Min => winner(a, VerilogOp::Lt, b, ty.signed),
                    ReduceOp::Max => winner(a, VerilogOp::Gt, b, ty.signed),
                };
                self.sheet.assign(target, &pair.plus(skipped).plus(first), 1, value);
            }
            if size % 2 == 1 {
                let group = self.sheet.counter(count);
                let value = self.entry(level, ty, &group.times(size).plus(size - 1), width);
                self.sheet.assign(target, &group.times(survivors).plus(first + pairs), 1, value);
            }
            if survivors == 1 {
                break;
            }
            (level, ty, size) = (Level::Partial(target), ty.with_width(width), survivors);
        }
    }

    /// A lane of a level whose lanes have type `ty`, extended to `width`.
    fn entry(&mut self, level: Level, ty: Ty, lane: &Index, width: u32) -> Expr {
        let mut bits = |low: u32, width: u32| match level {
            Level::Source(source, first) => self.bits(source, &lane.plus(first), low, width),
            Level::Partial(net) => {
                self.sheet.read(net, lane, &(low as usize).into(), width as usize)
            }
        };
        let more = (width - ty.width) as usize;
        if ty.signed && more > 0 {
            Expr::concat([bits(ty.width - 1, 1).repeat(more), bits(0, ty.width)])
        } else {
            bits(0, ty.width).zero_extend(more)
        }
    }

    pub fn select(&mut self, result: NetId, source: SignalId, index: SignalId, stride: usize) {
        let (ty, lanes) = (self.module[source].ty, self.sheet[result].lanes);
        let width = ty.width as usize;
        let count = (ty.lanes - lanes) / stride + 1;
        let runs =
            Runs { source, offset: 0.into(), count, bits: lanes * width, stride: stride * width };
        let value = self.pick(result, runs, index, &0.into());
        self.sheet.assign(result, &0.into(), lanes, value);
    }

    pub fn lookup(&mut self, result: NetId, table: SignalId, index: SignalId, size: usize) {
        let ty = self.module[table].ty;
        let bits = ty.width as usize;
        let lane = self.sheet.counter(self.module[index].ty.lanes);
        let offset = lane.times(if ty.lanes == size { 0 } else { size * bits });
        let runs = Runs { source: table, offset, count: size, bits, stride: bits };
        let value = self.pick(result, runs, index, &lane);
        self.sheet.assign(result, &lane, 1, value);
    }

    /// Each bit of the index, from the highest down, keeps the upper or the lower half of the runs.
    /// That is the smallest tree of multiplexers, and a simulator moves whole words through it.
    fn pick(&mut self, result: NetId, runs: Runs, index: SignalId, lane: &Index) -> Expr {
        let Runs { source, offset, count, bits, stride } = runs;
        let index_ty = self.module[index].ty;
        let reachable = u128::from(index_ty.mask()) + 1;
        let count = reachable.min(count as u128) as usize;
        let steps = if count == 1 { 0 } else { index_bits(count) };
        let length = |count: usize| (count - 1) * stride + bits;

        let mut kept: Option<NetId> = None;
        let read = |writer: &mut Self, kept: Option<NetId>, low: usize, width: usize| match kept {
            None => writer.span(source, &offset.plus(low), width),
            Some(net) => writer.sheet.read(net, lane, &low.into(), width),
        };
        let mut value = None;
        let mut left = count;
        for bit in (0..steps).rev() {
            if let Some(value) = value.take() {
                let name = format!("{}_of{left}", stem(&self.sheet[result].name));
                let net = self.sheet.scratch(&name, index_ty.lanes, length(left));
                self.sheet.assign(net, lane, 1, value);
                kept = Some(net);
            }
            let half = 1 << bit;
            let upper = read(self, kept, half * stride, length(left - half));
            let upper = upper.zero_extend(length(half) - length(left - half));
            let lower = read(self, kept, 0, length(half));
            value = Some(self.bits(index, lane, bit, 1).choose(upper, lower));
            left = half;
        }
        let value = value.unwrap_or_else(|| read(self, None, 0, bits));
        // The zeros above the last run serve, unless runs overlap or the index has more bits.
        if count as u128 == reachable || (steps == index_ty.width && stride >= bits) {
            return value;
        }
        let limit = Expr::literal(index_ty, count as u64);
        self.stored(index, lane)
            .with_sign(false)
            .binary(VerilogOp::Lt, limit)
            .choose(value, Expr::zeros(bits))
    }
}
