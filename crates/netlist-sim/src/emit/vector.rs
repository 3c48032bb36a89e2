//! Neighbouring lanes of a node, as a SIMD register.

use cranelift_codegen::ir::{InstBuilder, Value};
use netlist::BinaryOp;

use super::operators::{is_comparison, lane_type, vector_type};
use super::{Emitter, Key, REGISTER, Span};
use crate::graph::{Id, Map, Op, Position};

impl Emitter<'_> {
    /// A scalar, or a constant, looks the same from every position.
    fn simplest(&self, id: Id, span: Span) -> Span {
        if self.is_uniform(id) { Span { at: Position::default(), count: 1, ..span } } else { span }
    }

    pub(super) fn is_uniform(&self, id: Id) -> bool {
        self.graph[id].is_scalar() || matches!(&self.graph[id].op, Op::Const(all) if all.len() == 1)
    }

    pub(super) fn vector(&mut self, id: Id, span: Span) -> Value {
        if let Some(value) = self.graph.value(id) {
            return self.constant(vector_type(span.container), value);
        }
        let span = self.simplest(id, span);
        self.once(Key::Vector(id, span), span.at.stride > 0, |this| this.compute_vector(id, span))
    }

    fn compute_vector(&mut self, id: Id, span: Span) -> Value {
        let node = &self.graph[id];
        let (own, stored) = (node.container(), self.is_stored(id));
        match node.op {
            _ if node.is_scalar() => self.splat(id, span.at, span.container),
            Op::Shuffle(_) | Op::Join { .. } if !stored => self.wired(id, span),
            Op::Convert | Op::Binary(_) | Op::Mux if !stored => self.lanewise(id, span),
            _ if span.container > own && !(stored && span.container == 2 * own) => {
                let narrow = self.vector(id, Span { container: span.container / 2, ..span });
                let ins = self.cursor.ins();
                if node.ty.signed { ins.swiden_low(narrow) } else { ins.uwiden_low(narrow) }
            }
            _ if stored => {
                let start = self.start(id);
                let from = self.advance(start, span.at, own);
                if span.container == own {
                    self.load(vector_type(own), from)
                } else {
                    self.load_widened(id, from)
                }
            }
            Op::Reduce { group, .. } if self.is_gathered_group(node.args[0], group) => {
                self.lane_by_lane(id, span)
            }
            Op::Reduce { op, group } => self.reduced(id, op, group, span),
            Op::Gather { ref map, stride: 1 } if self.fits_a_swizzle(id, map, span) => {
                let entries = self.graph.range(node.args[1]).1 as usize + 1;
                let table = Span { at: map.source(span.at), count: entries, container: 1 };
                let (table, index) =
                    (self.vector(node.args[0], table), self.vector(node.args[1], span));
                self.cursor.ins().swizzle(table, index)
            }
            _ => self.lane_by_lane(id, span),
        }
    }

    /// Whether these lanes all look up bytes in one table that fits in a register.
    fn fits_a_swizzle(&self, id: Id, map: &Map, span: Span) -> bool {
        let index = self.graph[id].args[1];
        span.container == 1
            && self.graph[index].container() == 1
            && self.graph.range(index).1 < REGISTER as i128
            && (0..span.count).all(|lane| map.source(span.at.plus(lane)) == map.source(span.at))
    }

    /// One lane in exactly `container` bytes, loaded as such where it can be.
    fn narrow_lane(&mut self, id: Id, at: Position, container: usize) -> Value {
        let (id, at) = self.follow_wiring(id, at);
        if !self.is_uniform(id)
            && self.graph[id].container() == container
            && let Some(address) = self.lane_address(id, at)
        {
            return self.load(lane_type(container), address);
        }
        let lane = self.lane(id, at);
        if container == 8 { lane } else { self.cursor.ins().ireduce(lane_type(container), lane) }
    }

    pub(super) fn splat(&mut self, id: Id, at: Position, container: usize) -> Value {
        let lane = self.narrow_lane(id, at, container);
        self.cursor.ins().splat(vector_type(container), lane)
    }

    pub(super) fn lane_by_lane(&mut self, id: Id, span: Span) -> Value {
        let zeros = self.constant(vector_type(span.container), 0);
        (0..span.count).fold(zeros, |vector, number| {
            let lane = self.narrow_lane(id, span.at.plus(number), span.container);
            self.cursor.ins().insertlane(vector, lane, number as u8)
        })
    }

    /// The container in which a lane-by-lane operator has to work.
    fn working_container(&self, id: Id) -> usize {
        let node = &self.graph[id];
        let operands = node.args.iter().map(|&arg| self.graph[arg].container());
        match node.op {
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr) => node.container(),
            // There is no SIMD product of bytes.
            Op::Binary(BinaryOp::Mul) => node.container().max(2),
            _ => operands.fold(node.container(), usize::max),
        }
    }

    fn lanewise(&mut self, id: Id, span: Span) -> Value {
        let node = &self.graph[id];
        let exact = match (&node.op, &node.args[..]) {
            (&Op::Binary(op), _) if is_comparison(op) => {
                let mask = self.mask(id, span);
                self.cursor.ins().ineg(mask)
            }
            _ if self.working_container(id) > span.container => {
                return self.narrowed(span, node.ty.signed, |this, half| this.vector(id, half));
            }
            (&Op::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr)), &[a, amount]) => {
                let (a, amount) = (self.vector(a, span), self.scalar(amount));
                self.binary(op, node.ty, a, amount)
            }
            (&Op::Binary(op), &[a, b]) => {
                let (x, y) = (self.vector(a, span), self.vector(b, span));
                self.binary(op, self.graph[a].ty, x, y)
            }
            (Op::Mux, &[select, on_true, on_false]) => {
                let (a, b) = (self.vector(on_true, span), self.vector(on_false, span));
                let mask = self.mask(select, span);
                match (self.graph.value(on_true), self.graph.value(on_false)) {
                    (_, Some(0)) => self.cursor.ins().band(a, mask),
                    (Some(0), _) => self.cursor.ins().band_not(b, mask),
                    _ => self.cursor.ins().bitselect(mask, a, b),
                }
            }
            _ => self.vector(node.args[0], span),
        };
        self.wrapped(id, exact)
    }

    /// One-bit lanes as all ones or all zeros.
    fn mask(&mut self, id: Id, span: Span) -> Value {
        let span = self.simplest(id, span);
        self.once(Key::Mask(id, span), span.at.stride > 0, |this| {
            let node = &this.graph[id];
            let is_inline = !node.is_scalar() && !this.is_stored(id);
            match (&node.op, &node.args[..]) {
                (&Op::Binary(op), &[a, b]) if is_inline && is_comparison(op) => {
                    if this.working_container(id) > span.container {
                        return this.narrowed(span, true, |this, half| this.mask(id, half));
                    }
                    let (x, y) = (this.vector(a, span), this.vector(b, span));
                    this.binary(op, this.graph[a].ty, x, y)
                }
                (&Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)), &[a, b])
                    if is_inline =>
                {
                    let (x, y) = (this.mask(a, span), this.mask(b, span));
                    this.binary(op, node.ty, x, y)
                }
                _ => {
                    let bits = this.vector(id, span);
                    this.cursor.ins().ineg(bits)
                }
            }
        })
    }

    /// Makes a span from two halves in containers twice the size, whose values fit its own.
    fn narrowed(
        &mut self,
        span: Span,
        signed: bool,
        half: impl Fn(&mut Self, Span) -> Value,
    ) -> Value {
        let (lanes, container) = (span.capacity() / 2, span.container * 2);
        let low = half(self, Span { count: span.count.min(lanes), container, ..span });
        let high = match span.count.saturating_sub(lanes) {
            0 => low,
            count => half(self, Span { at: span.at.plus(lanes), count, container }),
        };
        if container == 8 {
            let packed = self.permute(low, high, span.container, |lane| 2 * lane);
            return self.bitcast(packed, vector_type(span.container));
        }
        if signed {
            self.cursor.ins().snarrow(low, high)
        } else {
            self.cursor.ins().unarrow(low, high)
        }
    }
}
