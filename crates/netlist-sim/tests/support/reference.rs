//! The netlist's semantics written as plainly as possible: every copy and every lane on its own.

use std::sync::Arc;

use netlist::{BinaryOp, MemoryRead, Module, Op, ReduceOp, SignalId, Ty};

/// Bit patterns, masked to the width.
pub type Lanes = Vec<u64>;

/// One copy of one module.
#[derive(Clone)]
struct Scope {
    module: Arc<Module>,
    /// The parent scope, and the instance and copy that this is there.
    parent: Option<(usize, usize, usize)>,
    /// For each instance, the scope of each copy.
    children: Vec<Vec<usize>>,
    settled: Vec<Option<Lanes>>,
    registers: Vec<Lanes>,
    words: Vec<Vec<Lanes>>,
    last_read: Vec<Lanes>,
}

/// Scope 0 is the top module; the rest follow depth first.
#[derive(Clone)]
pub struct Reference {
    scopes: Vec<Scope>,
    inputs: Vec<Lanes>,
    /// The level of the active-low reset.
    pub running: bool,
}

impl Reference {
    pub fn new(top: &Arc<Module>) -> Reference {
        let inputs = top.ports.iter().map(|port| vec![0; top[port.signal].ty.lanes]).collect();
        let mut reference = Reference { scopes: Vec::new(), inputs, running: false };
        reference.place(top, None);
        reference
    }

    fn place(&mut self, module: &Arc<Module>, parent: Option<(usize, usize, usize)>) -> usize {
        let zeros = |id: SignalId| vec![0; module[id].ty.lanes];
        let scope = self.scopes.len();
        self.scopes.push(Scope {
            module: Arc::clone(module),
            parent,
            children: Vec::new(),
            settled: vec![None; module.nodes.len()],
            registers: module.registers.iter().map(|register| zeros(register.signal)).collect(),
            words: module.memories.iter().map(|m| vec![zeros(m.read_data); m.depth]).collect(),
            last_read: module.memories.iter().map(|memory| zeros(memory.read_data)).collect(),
        });
        for (number, instance) in module.instances.iter().enumerate() {
            let copies = (0..instance.copies)
                .map(|copy| self.place(&instance.module, Some((scope, number, copy))))
                .collect();
            self.scopes[scope].children.push(copies);
        }
        scope
    }

    pub fn set(&mut self, port: usize, lanes: Lanes) {
        self.inputs[port] = lanes;
        self.unsettle();
    }

    fn unsettle(&mut self) {
        self.scopes.iter_mut().for_each(|scope| scope.settled.fill(None));
    }

    pub fn value(&mut self, scope: usize, id: SignalId) -> Lanes {
        if let Some(lanes) = &self.scopes[scope].settled[id.0] {
            return lanes.clone();
        }
        let module = Arc::clone(&self.scopes[scope].module);
        let lanes = match module[id].op {
            Op::Input => self.input(scope, id),
            Op::Register(register) => self.scopes[scope].registers[register].clone(),
            Op::MemoryRead(memory) => match module.memories[memory].read {
                MemoryRead::Registered { .. } => self.scopes[scope].last_read[memory].clone(),
                MemoryRead::Combinational { address } => self.word(scope, memory, address),
            },
            Op::InstanceOutput { instance, port } => {
                let signal = module.instances[instance].module.ports[port].signal;
                let copies = self.scopes[scope].children[instance].clone();
                copies.into_iter().flat_map(|copy| self.value(copy, signal)).collect()
            }
            ref op => {
                let operands: Vec<_> = (op.operands().into_iter())
                    .map(|id| (module[id].ty, self.value(scope, id)))
                    .collect();
                let ty = module[id].ty;
                (0..ty.lanes).map(|i| lane(op, ty, &operands, i) as u64 & ty.mask()).collect()
            }
        };
        self.scopes[scope].settled[id.0] = Some(lanes.clone());
        lanes
    }

    fn input(&mut self, scope: usize, id: SignalId) -> Lanes {
        let module = &self.scopes[scope].module;
        let port = module.ports.iter().position(|port| port.signal == id).unwrap();
        let lanes = module[id].ty.lanes;
        let Some((parent, instance, copy)) = self.scopes[scope].parent else {
            return self.inputs[port].clone();
        };
        let outer = self.scopes[parent].module.instances[instance].connections[port];
        let outer = self.value(parent, outer);
        if outer.len() == lanes { outer } else { outer[copy * lanes..][..lanes].to_vec() }
    }

    /// Past the end any word is right; the simulator gives zeros.
    fn word(&mut self, scope: usize, memory: usize, address: SignalId) -> Lanes {
        let address = self.value(scope, address)[0] as usize;
        let words = &self.scopes[scope].words[memory];
        words.get(address).cloned().unwrap_or_else(|| vec![0; words[0].len()])
    }

    pub fn tick(&mut self) {
        let mut after = self.scopes.clone();
        for (scope, after) in after.iter_mut().enumerate() {
            let module = Arc::clone(&after.module);
            for (register, lanes) in module.registers.iter().zip(&mut after.registers) {
                if let (Some(bits), false) = (register.reset, self.running) {
                    lanes.fill(bits);
                } else if register.enable.is_none_or(|enable| self.value(scope, enable)[0] == 1) {
                    *lanes = self.value(scope, register.next);
                }
            }
            for (number, memory) in module.memories.iter().enumerate() {
                let address = self.value(scope, memory.address)[0] as usize;
                let enables = self.value(scope, memory.write_enable);
                let data = self.value(scope, memory.write_data);
                for (i, lane) in
                    after.words[number].get_mut(address).into_iter().flatten().enumerate()
                {
                    if enables[i / memory.row.lanes] == 1 {
                        *lane = data[i % data.len()];
                    }
                }
                if let MemoryRead::Registered { enable } = memory.read
                    && self.value(scope, enable)[0] == 1
                    && !enables.contains(&1)
                {
                    after.last_read[number] = self.word(scope, number, memory.address);
                }
            }
        }
        self.scopes = after;
        self.unsettle();
    }
}

/// Lane `i` of an operator's result, before it is cut to its width.
fn lane(op: &Op, ty: Ty, operands: &[(Ty, Lanes)], i: usize) -> i128 {
    let at = |operand: usize, lane: usize| operands[operand].0.value(operands[operand].1[lane]);
    let each = |operand: usize| at(operand, i % operands[operand].1.len());
    match op {
        Op::Const(bits) => bits[i % bits.len()].into(),
        Op::Cast(_) => (0..ty.width as usize).rev().fold(0, |bits, bit| {
            let (position, width) = (i * ty.width as usize + bit, operands[0].0.width as usize);
            bits << 1 | (at(0, position / width) >> (position % width)) & 1
        }),
        Op::Not(_) => !each(0),
        Op::Binary(op, ..) => binary(*op, each(0), each(1)),
        Op::Mux { .. } => each(if each(0) != 0 { 1 } else { 2 }),
        Op::Extend(_) => each(0),
        Op::Bits { low, .. } => each(0) >> low,
        Op::ConcatBits(_) => (operands.iter().enumerate())
            .fold(0, |bits, (k, (part, _))| bits << part.width | each(k) & i128::from(part.mask())),
        Op::ConcatLanes(_) => (*operands.iter().flat_map(|part| &part.1).nth(i).unwrap()).into(),
        Op::Shuffle { start, axes, .. } => {
            let (mut source, mut rest) = (*start, i);
            for axis in axes.iter().rev() {
                source += rest % axis.count * axis.stride;
                rest /= axis.count;
            }
            at(0, source)
        }
        Op::Select { stride, .. } => {
            let start = at(1, 0) * *stride as i128;
            let inside = start + ty.lanes as i128 <= operands[0].1.len() as i128;
            if inside { at(0, start as usize + i) } else { 0 }
        }
        Op::Lookup { size, .. } => {
            let table = i * size % operands[0].1.len();
            if each(1) < *size as i128 { at(0, table + each(1) as usize) } else { 0 }
        }
        Op::Reduce { op, group, .. } => (i * group..operands[0].1.len().min((i + 1) * group))
            .map(|lane| at(0, lane))
            .reduce(|a, b| match op {
                ReduceOp::Sum => a + b,
                ReduceOp::Min => a.min(b),
                ReduceOp::Max => a.max(b),
                ReduceOp::And => a & b,
                ReduceOp::Or => a | b,
            })
            .unwrap(),
        Op::Input | Op::Register(_) | Op::MemoryRead(_) | Op::InstanceOutput { .. } => {
            unreachable!("{op:?} is not an operator")
        }
    }
}

fn binary(op: BinaryOp, a: i128, b: i128) -> i128 {
    match op {
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::AbsDiff => (a - b).abs(),
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        BinaryOp::Eq => (a == b).into(),
        BinaryOp::Ne => (a != b).into(),
        BinaryOp::Lt => (a < b).into(),
        BinaryOp::Le => (a <= b).into(),
        BinaryOp::Shl => a << b.min(64),
        BinaryOp::Shr => a >> b.min(64),
    }
}
