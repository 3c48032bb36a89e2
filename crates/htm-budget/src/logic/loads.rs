//! What a register loads, and when. Yosys turns the multiplexers that only give a register its own
//! value into an enable, and on an FPGA one that gives it a constant into a reset.

use std::rc::Rc;

use netlist::{Op, Register, SignalId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Fabric;
use super::gates::{Bit, ONE, Parts, ZERO};
use super::lower::Lowering;

/// The inputs of a register's flip-flops.
pub(super) struct Load {
    /// A bit for each lane, like `clears`.
    pub enables: Vec<Bit>,
    pub clears: Vec<Bit>,
    pub data: Rc<[Bit]>,
}

/// A tree of multiplexers, without its paths from the register.
#[derive(Clone)]
struct Pruned {
    /// A bit for each lane: it takes such a path.
    holds: Vec<Bit>,
    /// `None` if there is no other.
    data: Option<Rc<[Bit]>>,
}

impl Lowering<'_> {
    pub fn load(&mut self, register: &Register) -> Load {
        let lanes = self.module[register.signal].ty.lanes;
        let enable = register.enable.map_or(ONE, |enable| self.value(enable)[0]);
        let (clears, next) =
            self.cleared(register.next).unwrap_or((vec![ZERO; lanes], register.next));
        let Pruned { holds, data } = self.pruned(next, register.signal, &mut FxHashMap::default());
        let data = data.unwrap_or_else(|| self.value(register.signal));
        (self.gates.node, self.gates.parts) = (register.signal.0 as u32, Parts::PLAIN);
        let lane = |(&holds, &clears): (&Bit, &Bit)| {
            let changes = self.gates.or(clears, !holds);
            self.gates.and(enable, changes)
        };
        Load { enables: holds.iter().zip(&clears).map(lane).collect(), clears, data }
    }

    /// When each lane takes a constant, and what it takes otherwise.
    fn cleared(&mut self, next: SignalId) -> Option<(Vec<Bit>, SignalId)> {
        let module = self.module;
        let Op::Mux { select, on_true, on_false } = module[next].op else { return None };
        let is_constant = |id: SignalId| matches!(module[id].op, Op::Const(_));
        let (rest, polarity): (_, fn(Bit) -> Bit) =
            match (is_constant(on_true), is_constant(on_false)) {
                (true, _) => (on_false, |bit| bit),
                (_, true) => (on_true, |bit| !bit),
                _ => return None,
            };
        let ty = module[next].ty;
        (self.fabric != Fabric::Cells && module[rest].ty == ty).then(|| {
            let select = self.value(select);
            (select.iter().copied().cycle().take(ty.lanes).map(polarity).collect(), rest)
        })
    }

    fn pruned(
        &mut self,
        signal: SignalId,
        register: SignalId,
        known: &mut FxHashMap<SignalId, Pruned>,
    ) -> Pruned {
        let ty = self.module[register].ty;
        if signal == register {
            return Pruned { holds: vec![ONE; ty.lanes], data: None };
        }
        if let Some(pruned) = known.get(&signal) {
            return pruned.clone();
        }
        let pruned = match self.module[signal].op {
            Op::Mux { select, on_true, on_false } if self.is_path(signal, register) => {
                let [a, b] = [on_true, on_false].map(|side| self.pruned(side, register, known));
                let select = self.value(select);
                let gates = &mut self.gates;
                (gates.node, gates.parts) = (signal.0 as u32, Parts::PLAIN);
                let mut choose = |a: &[Bit], b: &[Bit], width: usize| -> Vec<_> {
                    let bit = |i: usize| gates.mux(select[i / width % select.len()], a[i], b[i]);
                    (0..a.len()).map(bit).collect()
                };
                let data = match (a.data, b.data) {
                    (Some(a), Some(b)) => Some(choose(&a, &b, ty.width as usize).into()),
                    (a, b) => a.or(b),
                };
                Pruned { holds: choose(&a.holds, &b.holds, 1), data }
            }
            _ => {
                let bits = self.value(signal);
                let data = bits.iter().copied().cycle().take(ty.bits()).collect();
                Pruned { holds: vec![ZERO; ty.lanes], data: Some(data) }
            }
        };
        known.insert(signal, pruned.clone());
        pruned
    }

    /// Whether multiplexers that nothing else has read lead from `register` to `signal`.
    fn is_path(&self, signal: SignalId, register: SignalId) -> bool {
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![signal]);
        while let Some(signal) = waiting.pop() {
            if let Op::Mux { on_true, on_false, .. } = self.module[signal].op
                && !self.is_lowered(signal)
                && seen.insert(signal)
            {
                waiting.extend([on_true, on_false]);
            } else if signal == register {
                return true;
            }
        }
        false
    }
}
