//! Addresses, loads and stores.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};

use super::{Emitter, Key};
use crate::graph::{Id, Op, Position};

pub(super) const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: Value,
    pub offset: i32,
}

impl Address {
    pub fn plus(self, bytes: usize) -> Address {
        Address { offset: self.offset + bytes as i32, ..self }
    }
}

impl Emitter<'_> {
    pub(super) fn in_arena(&self, offset: usize) -> Address {
        Address { base: self.arena, offset: 0 }.plus(offset)
    }

    pub(super) fn load(&mut self, ty: Type, from: Address) -> Value {
        self.cursor.ins().load(ty, ACCESS, from.base, from.offset)
    }

    pub(super) fn store(&mut self, value: Value, to: Address) {
        self.cursor.ins().store(ACCESS, value, to.base, to.offset);
    }

    /// Whether the node's lanes lie one after another in memory.
    pub(super) fn is_stored(&self, id: Id) -> bool {
        let has_buffer = self.layout.offsets.contains_key(&id) && self.task != Some(id);
        has_buffer || matches!(self.graph[id].op, Op::Run { .. })
    }

    /// Where a stored node starts.
    pub(super) fn start(&mut self, id: Id) -> Address {
        let node = &self.graph[id];
        let Op::Run { stride, size } = node.op else {
            return self.in_arena(self.layout.offsets[&id]);
        };
        let table = self.start(node.args[0]);
        let base = self.once(Key::Address(id), false, |this| {
            let index = this.scalar(node.args[1]);
            let base = this.indexed(table.base, index, stride * node.container());
            if this.graph.range(node.args[1]).1 < size as i128 {
                return base;
            }
            let zeros = this.layout.zeros as i64 - i64::from(table.offset);
            let zeros = this.cursor.ins().iadd_imm_s(this.arena, zeros);
            let inside = this.cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, size as i64);
            this.cursor.ins().select(inside, base, zeros)
        });
        Address { base, ..table }
    }

    fn indexed(&mut self, base: Value, index: Value, bytes: usize) -> Value {
        let distance = match bytes {
            1 => index,
            _ if bytes.is_power_of_two() => {
                self.cursor.ins().ishl_imm_u(index, i64::from(bytes.ilog2()))
            }
            _ => self.cursor.ins().imul_imm_s(index, bytes as i64),
        };
        self.cursor.ins().iadd(base, distance)
    }

    /// The address of the lane `at` in a buffer of lanes of `container` bytes.
    pub(super) fn advance(&mut self, start: Address, at: Position, container: usize) -> Address {
        let (mut base, step) = (start.base, at.stride * container);
        if let Some(turn) = self.looping.as_ref().map(|looping| looping.turn).filter(|_| step > 0) {
            base = self.once(Key::Moving(base, step), true, |this| this.indexed(base, turn, step));
        }
        Address { base, ..start }.plus(at.lane * container)
    }

    /// Where a single lane can be loaded from, if anywhere.
    pub(super) fn lane_address(&mut self, id: Id, at: Position) -> Option<Address> {
        let node = &self.graph[id];
        match &node.op {
            _ if self.is_stored(id) => {
                let start = self.start(id);
                Some(self.advance(start, at, node.container()))
            }
            Op::Gather { map, stride } => {
                let first = self.lane_address(node.args[0], map.source(at))?;
                let index = self.lane(node.args[1], at);
                let base = self.indexed(first.base, index, stride * node.container());
                Some(Address { base, ..first })
            }
            _ => None,
        }
    }

    /// Loads a lane as a 64-bit value.
    pub(super) fn load_lane(&mut self, id: Id, from: Address) -> Value {
        let (node, Address { base, offset }) = (&self.graph[id], from);
        let is_word = node.is_scalar() && !matches!(node.op, Op::Run { .. });
        let ins = self.cursor.ins();
        match (if is_word { 8 } else { node.container() }, node.ty.signed) {
            (1, false) => ins.uload8(I64, ACCESS, base, offset),
            (1, true) => ins.sload8(I64, ACCESS, base, offset),
            (2, false) => ins.uload16(I64, ACCESS, base, offset),
            (2, true) => ins.sload16(I64, ACCESS, base, offset),
            (4, false) => ins.uload32(ACCESS, base, offset),
            (4, true) => ins.sload32(ACCESS, base, offset),
            _ => ins.load(I64, ACCESS, base, offset),
        }
    }

    /// Loads half a register of lanes into containers of twice their size.
    pub(super) fn load_widened(&mut self, id: Id, from: Address) -> Value {
        let (node, Address { base, offset }) = (&self.graph[id], from);
        let ins = self.cursor.ins();
        match (node.container(), node.ty.signed) {
            (1, false) => ins.uload8x8(ACCESS, base, offset),
            (1, true) => ins.sload8x8(ACCESS, base, offset),
            (2, false) => ins.uload16x4(ACCESS, base, offset),
            (2, true) => ins.sload16x4(ACCESS, base, offset),
            (_, false) => ins.uload32x2(ACCESS, base, offset),
            (_, true) => ins.sload32x2(ACCESS, base, offset),
        }
    }
}
