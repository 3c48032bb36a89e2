//! One lane of a node, as a 64-bit value.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::operators::is_comparison;
use super::{Emitter, Key};
use crate::graph::{Id, Op, Position};

impl Emitter<'_> {
    pub(super) fn scalar(&mut self, id: Id) -> Value {
        self.lane(id, Position::default())
    }

    pub(super) fn lane(&mut self, id: Id, at: Position) -> Value {
        let (id, at) = self.follow_wiring(id, at);
        match &self.graph[id].op {
            Op::Const(values) if at.stride == 0 => self.constant(I64, values[at.lane]),
            _ => self.once(Key::Lane(id, at), at.stride > 0, |this| this.compute_lane(id, at)),
        }
    }

    fn compute_lane(&mut self, id: Id, at: Position) -> Value {
        if let Some(address) = self.lane_address(id, at) {
            return self.load_lane(id, address);
        }
        let node = &self.graph[id];
        let exact = match (&node.op, &node.args[..]) {
            (Op::Convert, &[source]) => self.lane(source, at),
            (&Op::Binary(op), &[a, b]) => {
                let (x, y) = (self.lane(a, at), self.lane(b, at));
                let result = self.binary(op, self.graph[a].ty, x, y);
                if is_comparison(op) { self.cursor.ins().uextend(I64, result) } else { result }
            }
            (Op::Mux, &[select, on_true, on_false]) => {
                let [on_false, on_true, select] =
                    [on_false, on_true, select].map(|arg| self.lane(arg, at));
                self.cursor.ins().select(select, on_true, on_false)
            }
            (Op::Repack, &[source]) => self.repacked_lane(id, source, at),
            (&Op::Reduce { op, group }, _) => self.reduced_lane(id, op, group, at),
            (op, _) => unreachable!("{op:?} is stored or is wiring"),
        };
        self.wrapped(id, exact)
    }

    fn repacked_lane(&mut self, id: Id, source: Id, at: Position) -> Value {
        let ty = self.graph[id].ty;
        let (bit, source_width) =
            (at.times(ty.width as usize), self.graph[source].ty.width as usize);
        let end = bit.lane + ty.width as usize;
        let lanes = bit.lane / source_width..end.div_ceil(source_width);
        let mut bits = None;
        for lane in lanes {
            let part = self.lane(source, Position { stride: bit.stride / source_width, lane });
            let part = match (lane * source_width) as i64 - bit.lane as i64 {
                0 => part,
                up @ 1.. => self.cursor.ins().ishl_imm_u(part, up),
                down => self.cursor.ins().ushr_imm_u(part, -down),
            };
            bits = Some(bits.map_or(part, |bits| self.cursor.ins().bor(bits, part)));
        }
        let bits = bits.expect("a lane has bits");
        if ty.signed || !end.is_multiple_of(source_width) { self.wrap(ty, bits) } else { bits }
    }
}
