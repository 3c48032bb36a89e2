//! Chains of multiplexers whose conditions compare one signal with different constants.
//!
//! At most one condition holds, and ABC finds that: it masks each value and joins them with Ors.

use netlist::{BinaryOp, Module, Op, SignalId};

use super::gates::{Bit, Parts, ZERO};
use super::lower::Lowering;

/// A shorter chain stays multiplexers.
const FEWEST_CASES: usize = 3;

/// The signal that must equal a constant for `condition` to hold, and that constant.
fn decoded(module: &Module, condition: SignalId) -> Option<(SignalId, u64)> {
    match module[condition].op {
        _ if module[condition].ty.lanes > 1 => None,
        Op::Binary(BinaryOp::Eq, subject, value) if let Op::Const(values) = &module[value].op => {
            Some((subject, values[0]))
        }
        Op::Binary(BinaryOp::And, a, b) => {
            [a, b].into_iter().find_map(|side| match module[side].op {
                Op::Binary(BinaryOp::Eq, ..) => decoded(module, side),
                _ => None,
            })
        }
        _ => None,
    }
}

impl Lowering<'_> {
    /// The bits of `signal`, if it ends such a chain.
    pub fn cases(&mut self, signal: SignalId) -> Option<Vec<Bit>> {
        let module = self.module;
        let (ty, mut rest) = (module[signal].ty, signal);
        let (mut arms, mut keys) = (Vec::new(), Vec::<(SignalId, u64)>::new());
        while let Op::Mux { select, on_true, on_false } = module[rest].op
            && let Some(key) = decoded(module, select)
            && keys.iter().all(|known| known.0 == key.0 && known.1 != key.1)
        {
            arms.push((select, on_true));
            keys.push(key);
            rest = on_false;
        }
        if arms.len() < FEWEST_CASES {
            return None;
        }
        let mut selects: Vec<_> = arms.iter().map(|arm| self.value(arm.0)[0]).collect();
        let values = arms.iter().map(|arm| arm.1).chain([rest]);
        let values: Vec<_> = values.map(|value| self.value(value)).collect();
        let gates = &mut self.gates;
        (gates.node, gates.parts) = (signal.0 as u32, Parts::PLAIN);
        selects.push(!gates.any_of(&selects));
        let bit = |position: usize| {
            // A single lane serves for every lane.
            let arms = selects.iter().zip(&values);
            let masked = arms.map(|(&select, bits)| gates.and(select, bits[position % bits.len()]));
            let masked: Vec<_> = masked.filter(|&bit| bit != ZERO).collect();
            gates.any_of(&masked)
        };
        Some((0..ty.bits()).map(bit).collect())
    }
}
