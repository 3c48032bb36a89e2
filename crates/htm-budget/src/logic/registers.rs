//! Flip-flops. Those that only ever load one constant vanish, and those that load the same merge.

use netlist::{Module, Op, Register, SignalId};
use rustc_hash::FxHashMap;

use super::gates::{Bit, Kind, Parts, ZERO};
use super::loads::Load;
use super::lower::Lowering;
use super::{Fabric, Part};

pub(super) struct Registers {
    reset: Bit,
    /// By what they load, their enable and their reset value.
    known: FxHashMap<(Bit, Option<SignalId>, Option<Bit>), Bit>,
    /// Each register whose inputs are not wired yet, and its own flip-flops by position.
    unwired: Vec<(usize, Vec<(usize, Bit)>)>,
}

impl Registers {
    pub fn new(reset: Bit) -> Registers {
        Registers { reset, known: FxHashMap::default(), unwired: Vec::new() }
    }
}

fn reset_value(module: &Module, register: &Register, position: usize) -> Option<Bit> {
    let bit = position % module[register.signal].ty.width as usize;
    register.reset.map(|value| Bit::constant(value >> bit & 1 == 1))
}

/// Whether a register's next value depends on the register, through other registers too.
fn feeds_back(module: &Module, register: &Register) -> bool {
    let (mut seen, mut waiting) = (vec![false; module.nodes.len()], vec![register.next]);
    while let Some(signal) = waiting.pop() {
        if !std::mem::replace(&mut seen[signal.0], true) {
            match &module[signal].op {
                Op::Register(other) => waiting.push(module.registers[*other].next),
                op => waiting.extend(op.operands()),
            }
        }
    }
    seen[register.signal.0]
}

impl Lowering<'_> {
    /// A register's outputs.
    pub fn register(&mut self, index: usize) -> Vec<Bit> {
        let (module, register) = (self.module, &self.module.registers[index]);
        let next = (!feeds_back(module, register)).then(|| self.value(register.next));
        self.gates.node = register.signal.0 as u32;
        let mut own = Vec::new();
        let output = |position: usize| {
            let mut flip_flop = || {
                let bit = self.gates.fresh(Kind::Hard, Some(Part::FlipFlop), [ZERO; 3]);
                own.push((position, bit));
                bit
            };
            let reset = reset_value(module, register, position);
            match next.as_ref().map(|next| next[position]) {
                None => flip_flop(),
                Some(data) if data.is_constant() && reset.is_none_or(|reset| reset == data) => data,
                Some(data) => {
                    let key = (data, register.enable, reset);
                    *self.registers.known.entry(key).or_insert_with(flip_flop)
                }
            }
        };
        let bits = (0..module[register.signal].ty.bits()).map(output).collect();
        self.registers.unwired.push((index, own));
        bits
    }

    /// Gives every flip-flop its inputs, which may bring further registers to life.
    pub fn wire_registers(&mut self) {
        while let Some((index, flip_flops)) = self.registers.unwired.pop() {
            let register = &self.module.registers[index];
            let Load { enables, clears, data } = self.load(register);
            let width = self.module[register.signal].ty.width as usize;
            for (position, output) in flip_flops {
                let reset = reset_value(self.module, register, position);
                let (data, enable) = (data[position], enables[position / width]);
                let inputs = match self.fabric {
                    Fabric::Cells => {
                        self.gates.parts = Parts(Part::And, Part::Xor, Part::HoldMux);
                        let held = self.gates.mux(enable, data, output);
                        self.gates.parts = Parts(Part::Reset, Part::Xor, Part::Mux);
                        let data = reset.map(|to| self.gates.mux(self.registers.reset, to, held));
                        [data.unwrap_or(held), ZERO, ZERO]
                    }
                    Fabric::Luts(_) => {
                        // Yosys inverts an active-low reset for each flip-flop apart.
                        let (part, clear) = (reset.map(|_| Part::Reset), clears[position / width]);
                        [data, enable, self.gates.fresh(Kind::Hard, part, [clear, ZERO, ZERO])]
                    }
                };
                self.gates.all[output.gate()].inputs = inputs;
            }
        }
    }
}
