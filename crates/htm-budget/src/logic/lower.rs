//! Turns one module, without its children and memories, into gates.

use std::rc::Rc;

use netlist::{Axis, BinaryOp, Direction, MemoryRead, Module, Op, SignalId, index_bits};

use super::arithmetic::Arithmetic;
use super::gates::{Bit, Gates, Kind, Parts, ZERO, constant, extended, inverse};
use super::registers::Registers;
use super::{Fabric, Part};

pub(super) struct Lowering<'a> {
    pub module: &'a Module,
    pub fabric: Fabric,
    pub gates: Gates,
    pub registers: Registers,
    values: Vec<Option<Rc<[Bit]>>>,
}

/// The gates, and the bits that leave the module.
pub(super) fn lower(module: &Module, fabric: Fabric) -> (Gates, Vec<Rc<[Bit]>>) {
    let mut gates = Gates::new();
    let registers = Registers::new(gates.source());
    let values = vec![None; module.nodes.len()];
    let mut lowering = Lowering { module, fabric, gates, registers, values };
    let outputs = outputs(module).map(|signal| lowering.value(signal)).collect();
    lowering.wire_registers();
    (lowering.gates, outputs)
}

fn outputs(module: &Module) -> impl Iterator<Item = SignalId> {
    let ports = module.ports.iter().filter(|port| port.direction == Direction::Output);
    let children = module.instances.iter().flat_map(|child| {
        let pins = child.module.ports.iter().zip(&child.connections);
        pins.filter(|(port, _)| port.direction == Direction::Input).map(|(_, &signal)| signal)
    });
    let memories =
        module.memories.iter().flat_map(|memory| {
            let (MemoryRead::Registered { enable: read }
            | MemoryRead::Combinational { address: read }) = memory.read;
            [memory.address, memory.write_enable, memory.write_data, read]
        });
    ports.map(|port| port.signal).chain(children).chain(memories)
}

/// A signal's bits, lane 0 first.
struct Lanes {
    bits: Rc<[Bit]>,
    width: usize,
}

impl Lanes {
    /// A single lane serves for every lane.
    fn lane(&self, lane: usize) -> &[Bit] {
        let first = if self.bits.len() == self.width { 0 } else { lane * self.width };
        &self.bits[first..first + self.width]
    }
}

impl Lowering<'_> {
    pub fn value(&mut self, signal: SignalId) -> Rc<[Bit]> {
        if let Some(bits) = &self.values[signal.0] {
            return Rc::clone(bits);
        }
        let bits: Rc<[Bit]> = match self.module[signal].op {
            Op::Cast(source) => self.value(source),
            Op::Register(index) => self.register(index).into(),
            _ if let Some(bits) = self.clamp(signal) => bits.into(),
            _ if let Some(bits) = self.cases(signal) => bits.into(),
            _ => self.operator(signal).into(),
        };
        Rc::clone(self.values[signal.0].insert(bits))
    }

    pub fn is_lowered(&self, signal: SignalId) -> bool {
        self.values[signal.0].is_some()
    }

    /// A minimum and then a maximum, both with constants. ABC finds that the second can judge the
    /// value as it came in, so that the high bits between them are never built.
    fn clamp(&mut self, signal: SignalId) -> Option<Vec<Bit>> {
        let module = self.module;
        let bounded = |signal: SignalId, by| match module[signal].op {
            Op::Binary(op, value, bound)
                if op == by && matches!(module[bound].op, Op::Const(_)) =>
            {
                Some((value, bound))
            }
            _ => None,
        };
        let (capped, floor) =
            bounded(signal, BinaryOp::Max).filter(|_| self.fabric == Fabric::Cells)?;
        let (value, _) = bounded(capped, BinaryOp::Min)?;
        let [value, capped, floor] = [value, capped, floor].map(|signal| self.lanes(signal));
        let ty = module[signal].ty;
        self.gates.node = signal.0 as u32;
        let mut math =
            Arithmetic { gates: &mut self.gates, fabric: self.fabric, signed: ty.signed };
        let lane = |lane| {
            let is_low = math.binary(BinaryOp::Lt, value.lane(lane), floor.lane(lane))[0];
            math.gates.parts = Parts::PLAIN;
            math.gates.choose(is_low, floor.lane(lane), capped.lane(lane))
        };
        Some((0..ty.lanes).flat_map(lane).collect())
    }

    fn lanes(&mut self, signal: SignalId) -> Lanes {
        Lanes { bits: self.value(signal), width: self.module[signal].ty.width as usize }
    }

    fn operator(&mut self, signal: SignalId) -> Vec<Bit> {
        let module = self.module;
        let (ty, op) = (module[signal].ty, &module[signal].op);
        let (width, sources) = (ty.width as usize, op.operands());
        let operands: Vec<_> = sources.iter().map(|&source| self.lanes(source)).collect();
        (self.gates.node, self.gates.parts) = (signal.0 as u32, Parts::PLAIN);
        let signed = sources.first().is_some_and(|&first| module[first].ty.signed);
        let mut math = Arithmetic { gates: &mut self.gates, fabric: self.fabric, signed };

        match *op {
            Op::Input | Op::MemoryRead(_) | Op::InstanceOutput { .. } => {
                return (0..ty.bits()).map(|_| math.gates.source()).collect();
            }
            Op::Not(_) if operands[0].bits.len() == ty.bits() => return inverse(&operands[0].bits),
            Op::ConcatLanes(_) => {
                return operands.iter().flat_map(|part| part.bits.iter().copied()).collect();
            }
            Op::Select { stride, .. } => {
                let (source, index) = (&operands[0].bits, &operands[1].bits);
                return pick(math.gates, source, index, stride * width, ty.bits());
            }
            _ => {}
        }
        let mut bits = Vec::with_capacity(ty.bits());
        for lane in 0..ty.lanes {
            let operand = |number: usize| operands[number].lane(lane);
            match *op {
                Op::Const(ref values) => bits.extend(constant(values[lane % values.len()], width)),
                Op::Not(_) => bits.extend(inverse(operand(0))),
                Op::Binary(op, ..) => bits.extend(math.binary(op, operand(0), operand(1))),
                Op::Mux { .. } => {
                    bits.extend(math.gates.choose(operand(0)[0], operand(1), operand(2)));
                }
                Op::Extend(_) => bits.extend(extended(operand(0), width, signed)),
                Op::Bits { low, .. } => bits.extend(&operand(0)[low as usize..][..width]),
                Op::ConcatBits(_) => {
                    operands.iter().rev().for_each(|part| bits.extend(part.lane(lane)));
                }
                Op::Shuffle { start, ref axes, .. } => {
                    bits.extend(operands[0].lane(start + shuffled(lane, axes)));
                }
                Op::Lookup { size, .. } => {
                    let tables = Lanes { bits: Rc::clone(&operands[0].bits), width: size * width };
                    bits.extend(pick(math.gates, tables.lane(lane), operand(1), width, width));
                }
                Op::Reduce { op, group, .. } => {
                    let members = operands[0].bits.chunks(operands[0].width).skip(lane * group);
                    bits.extend(math.reduce(
                        op,
                        members.take(group).map(Vec::from).collect(),
                        width,
                    ));
                }
                _ => unreachable!("{op:?} is not built lane by lane"),
            }
        }
        bits
    }
}

fn shuffled(mut lane: usize, axes: &[Axis]) -> usize {
    let mut source = 0;
    for axis in axes.iter().rev() {
        source += lane % axis.count * axis.stride;
        lane /= axis.count;
    }
    source
}

/// The `length` bits from `index * stride`, or zeros. As in the Verilog, each bit of the index,
/// from the highest down, keeps one half of the source.
fn pick(
    gates: &mut Gates,
    source: &[Bit],
    index: &[Bit],
    stride: usize,
    length: usize,
) -> Vec<Bit> {
    let count = ((source.len() - length) / stride + 1).min(1 << index.len().min(32));
    let steps = if count == 1 { 0 } else { index_bits(count) as usize };
    gates.parts = match source.iter().all(|bit| bit.is_constant()) {
        true => Parts(Part::TableAnd, Part::TableMux, Part::TableMux),
        false => Parts::PLAIN,
    };
    let mut kept = source[..(count - 1) * stride + length].to_vec();
    for step in (0..steps).rev() {
        let half = ((1 << step) - 1) * stride + length;
        let upper = extended(&kept[stride << step..], half, false);
        kept = gates.choose(index[step], &upper, &kept[..half]);
    }
    // The zeros above the last run serve, unless runs overlap or the index has more bits.
    let is_past = match stride < length && !count.is_power_of_two() {
        true => gates.fresh(Kind::And, Some(Part::And), [index[0], index[steps - 1], ZERO]),
        false => ZERO,
    };
    let is_past = gates.any_of(&[&index[steps..], &[is_past]].concat());
    kept.into_iter().map(|bit| gates.and(bit, !is_past)).collect()
}
