//! Arithmetic, written once for 64-bit scalars and SIMD registers alike.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I32, I64};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Type, Value};
use netlist::{BinaryOp, Ty};

use super::{Emitter, REGISTER};
use crate::graph::Id;

pub(super) fn lane_type(container: usize) -> Type {
    [I8, I16, I32, I64][container.ilog2() as usize]
}

pub(super) fn vector_type(container: usize) -> Type {
    lane_type(container).by((REGISTER / container) as u32).expect("a 128-bit type")
}

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le)
}

impl Emitter<'_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    /// A SIMD constant with `lane(i)` in lane `i`.
    pub(super) fn constants(&mut self, ty: Type, lane: impl Fn(usize) -> i128) -> Value {
        let container = ty.lane_type().bytes() as usize;
        let byte = |byte: usize| lane(byte / container).to_le_bytes()[byte % container];
        let handle = self.cursor.func.dfg.constants.insert((0..REGISTER).map(byte).collect());
        self.cursor.ins().vconst(ty, handle)
    }

    pub(super) fn constant(&mut self, ty: Type, value: i128) -> Value {
        if ty.is_vector() {
            self.constants(ty, |_| value)
        } else {
            self.cursor.ins().iconst(ty, value as i64)
        }
    }

    pub(super) fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        let order = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.type_of(value) == ty { value } else { self.cursor.ins().bitcast(ty, order, value) }
    }

    /// Unit `i` of the result is unit `pick(i)` of `a` followed by `b`; a unit is `unit` bytes.
    pub(super) fn permute(
        &mut self,
        a: Value,
        b: Value,
        unit: usize,
        pick: impl Fn(usize) -> usize,
    ) -> Value {
        let ty = self.type_of(a);
        let bytes = (0..REGISTER).map(|byte| (pick(byte / unit) * unit + byte % unit) as u8);
        let mask = self.cursor.func.dfg.immediates.push(bytes.collect());
        let first = self.bitcast(a, I8X16);
        let second = if a == b { first } else { self.bitcast(b, I8X16) };
        let picked = self.cursor.ins().shuffle(first, second, mask);
        self.bitcast(picked, ty)
    }

    /// The first `count` lanes of `value`, and the rest of `filler`.
    pub(super) fn first_lanes(&mut self, value: Value, count: usize, filler: Value) -> Value {
        let mask = self.constants(self.type_of(value), |lane| -i128::from(lane < count));
        self.cursor.ins().bitselect(mask, value, filler)
    }

    /// `a op b` for operands of type `ty`, not yet wrapped. A comparison gives Cranelift's truth
    /// value, and a shift takes a scalar amount.
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Ty, a: Value, b: Value) -> Value {
        if op == BinaryOp::AbsDiff {
            let larger = self.binary(BinaryOp::Max, ty, a, b);
            let smaller = self.binary(BinaryOp::Min, ty, a, b);
            return self.cursor.ins().isub(larger, smaller);
        }
        // With a spare top bit a signed comparison is right too, and SSE has no other.
        let in_signed_order = ty.signed || ty.width < self.type_of(a).lane_bits();
        let ins = self.cursor.ins();
        match op {
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Sub | BinaryOp::AbsDiff => ins.isub(a, b),
            BinaryOp::Mul => ins.imul(a, b),
            BinaryOp::Min if ty.signed => ins.smin(a, b),
            BinaryOp::Min => ins.umin(a, b),
            BinaryOp::Max if ty.signed => ins.smax(a, b),
            BinaryOp::Max => ins.umax(a, b),
            BinaryOp::Eq => ins.icmp(IntCC::Equal, a, b),
            BinaryOp::Ne => ins.icmp(IntCC::NotEqual, a, b),
            BinaryOp::Lt if in_signed_order => ins.icmp(IntCC::SignedLessThan, a, b),
            BinaryOp::Lt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            BinaryOp::Le if in_signed_order => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            BinaryOp::Le => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            BinaryOp::Shl => ins.ishl(a, b),
            BinaryOp::Shr if ty.signed => ins.sshr(a, b),
            BinaryOp::Shr => ins.ushr(a, b),
        }
    }

    /// Wraps a node's exact result to its type, if it can leave it.
    pub(super) fn wrapped(&mut self, id: Id, exact: Value) -> Value {
        if self.graph.wraps(id) { self.wrap(self.graph[id].ty, exact) } else { exact }
    }

    pub(super) fn wrap(&mut self, ty: Ty, value: Value) -> Value {
        let machine = self.type_of(value);
        let spare = i64::from(machine.lane_bits() - ty.width);
        if spare == 0 {
            return value;
        }
        if ty.signed && machine == I64 {
            let raised = self.cursor.ins().ishl_imm_u(value, spare);
            return self.cursor.ins().sshr_imm_u(raised, spare);
        }
        let mask = self.constant(machine, ty.mask().into());
        let bits = self.cursor.ins().band(value, mask);
        if !ty.signed {
            return bits;
        }
        let sign = self.constant(machine, -ty.min());
        let flipped = self.cursor.ins().bxor(bits, sign);
        self.cursor.ins().isub(flipped, sign)
    }
}
