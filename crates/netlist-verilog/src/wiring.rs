//! Reads lanes and bits of signals through casts, slices and shuffles, which need no net.
//!
//! Every result here is a literal or a part of a net: cheap to repeat, and never widened.

use netlist::{Axis, Op, SignalId, Ty};

use crate::expr::Expr;
use crate::index::Index;
use crate::writer::Writer;

/// The source lane of a shuffle's `lane`.
pub(crate) fn shuffled(lane: &Index, start: usize, axes: &[Axis]) -> Index {
    let mut inner: usize = axes.iter().map(|axis| axis.count).product();
    axes.iter().fold(start.into(), |sum: Index, axis| {
        inner /= axis.count;
        sum.plus(lane.over(inner).modulo(axis.count).times(axis.stride))
    })
}

impl<'a> Writer<'a> {
    /// The operator of a signal that has no net.
    pub fn inlined(&self, id: SignalId) -> Option<&'a Op> {
        (!self.nets.contains_key(&id)).then_some(&self.module[id].op)
    }

    /// A signal of one lane serves every lane.
    pub fn own_lane(&self, id: SignalId, lane: &Index) -> Index {
        if self.module[id].ty.lanes == 1 { 0.into() } else { lane.clone() }
    }

    /// One lane.
    pub fn stored(&mut self, id: SignalId, lane: &Index) -> Expr {
        self.bits(id, lane, 0, self.module[id].ty.width)
    }

    /// `width` bits of one lane, from bit `low` up. A constant without a net is the same in every
    /// lane, or counts up.
    pub fn bits(&mut self, id: SignalId, lane: &Index, low: u32, width: u32) -> Expr {
        let node = &self.module[id];
        let is_uniform = matches!(&node.op, Op::Const(values) if values.len() == 1);
        let lane = if is_uniform { 0.into() } else { self.own_lane(id, lane) };
        match self.inlined(id) {
            Some(Op::Const(_)) if lane.is_counter() => {
                Expr::name(&lane.to_string(), false).part(&(low as usize).into(), width as usize)
            }
            Some(Op::Const(values)) if let Some(lane) = lane.constant() => {
                let ty = if width == node.ty.width { node.ty } else { Ty::unsigned(width) };
                Expr::literal(ty, (values[lane] >> low) & ty.mask())
            }
            Some(&Op::Cast(source)) if self.module[source].ty.lanes == node.ty.lanes => {
                self.bits(source, &lane, low, width)
            }
            Some(&Op::Cast(source)) => {
                let offset = lane.times(node.ty.width as usize).plus(low as usize);
                self.span(source, &offset, width as usize)
            }
            Some(&Op::Bits { source, low: base }) => self.bits(source, &lane, base + low, width),
            Some(&Op::Extend(source)) if low + width <= self.module[source].ty.width => {
                self.bits(source, &lane, low, width)
            }
            Some(Op::Shuffle { source, start, axes }) => {
                self.bits(*source, &shuffled(&lane, *start, axes), low, width)
            }
            _ => {
                let net = self.net(id);
                self.sheet.read(net, &lane, &(low as usize).into(), width as usize)
            }
        }
    }

    /// One lane with `more` bits of zeros or of its sign above it.
    pub fn extended(&mut self, id: SignalId, lane: &Index, more: u32) -> Expr {
        let ty = self.module[id].ty;
        if !ty.signed {
            return self.lane(id, lane).zero_extend(more as usize);
        }
        let sign = self.bits(id, lane, ty.width - 1, 1);
        Expr::concat([sign.repeat(more as usize), self.stored(id, lane)])
    }

    /// `count` neighbouring lanes from lane `first`.
    pub fn run(&mut self, id: SignalId, first: &Index, count: usize) -> Expr {
        let node = &self.module[id];
        let width = node.ty.width as usize;
        match (&node.op, self.inlined(id)) {
            _ if count == 1 => self.stored(id, first),
            (Op::Const(values), Some(_)) if values[..] == [0] => Expr::zeros(count * width),
            (Op::Const(values), _) if values.len() == 1 => self.stored(id, first).repeat(count),
            (Op::Shuffle { source, start, axes }, Some(_))
                if axes.last().is_some_and(|axis| {
                    let fits = |first: &usize| first % axis.count + count <= axis.count;
                    axis.stride <= 1 && first.values().iter().all(fits)
                }) =>
            {
                let first = shuffled(first, *start, axes);
                match axes[axes.len() - 1].stride {
                    0 => self.stored(*source, &first).repeat(count),
                    _ => self.run(*source, &first, count),
                }
            }
            _ => self.span(id, &first.times(width), count * width),
        }
    }

    /// `width` of the packed bits, from bit `offset` up.
    pub fn span(&mut self, id: SignalId, offset: &Index, width: usize) -> Expr {
        match self.inlined(id) {
            Some(&Op::Cast(source)) => self.span(source, offset, width),
            Some(Op::Shuffle { source, start, axes })
                if matches!(axes[..], [] | [Axis { stride: 1, .. }])
                    && self.plan[*source].is_packed =>
            {
                self.span(*source, &offset.plus(start * self.module[id].ty.width as usize), width)
            }
            _ => {
                let net = self.net_in_form(id, false);
                self.sheet.read(net, &0.into(), offset, width)
            }
        }
    }
}
