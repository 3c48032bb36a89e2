//! Counts the gates that reach an output, each as the part that its surroundings make it.

use std::rc::Rc;

use super::gates::{Bit, Gate, Kind};
use super::{Fabric, LUT_INPUTS, Part};

/// Who reads a gate.
#[derive(Clone, Copy, Default)]
struct Readers {
    count: u32,
    /// The last one found, or 0 for an output of the module.
    last: u32,
}

/// Calls `count` with the node and the part of everything that synthesis would keep.
pub(super) fn take(
    gates: &[Gate],
    outputs: &[Rc<[Bit]>],
    fabric: Fabric,
    mut count: impl FnMut(usize, Part),
) {
    let readers = readers(gates, outputs);
    let absorbed = match fabric {
        Fabric::Cells => Vec::new(),
        Fabric::Luts(_) => absorbed_in_luts(gates, &readers),
    };
    for (index, (gate, readers)) in gates.iter().zip(&readers).enumerate() {
        let Some(part) = gate.part.filter(|_| readers.count > 0) else { continue };
        let only_reader = (readers.count == 1).then(|| gates[readers.last as usize].kind);
        let part = match (fabric, part, only_reader) {
            (Fabric::Luts(_), ..) if absorbed[index] => Part::Absorbed,
            (Fabric::Cells, Part::And, Some(Kind::And)) => Part::InnerAnd,
            (Fabric::Cells, Part::Mux, Some(Kind::Mux | Kind::And)) => Part::InnerMux,
            _ => part,
        };
        count(gate.node as usize, part);
    }
}

fn readers(gates: &[Gate], outputs: &[Rc<[Bit]>]) -> Vec<Readers> {
    let mut readers = vec![Readers::default(); gates.len()];
    let mut waiting = Vec::new();
    for &output in outputs.iter().flat_map(|bits| bits.iter()) {
        waiting.push((output, 0));
        while let Some((bit, last)) = waiting.pop() {
            let known = &mut readers[bit.gate()];
            *known = Readers { count: known.count + 1, last };
            if known.count == 1 {
                let inputs = gates[bit.gate()].inputs.into_iter().filter(|bit| !bit.is_constant());
                waiting.extend(inputs.map(|input| (input, bit.gate() as u32)));
            }
        }
    }
    readers
}

/// Packs gates into LUTs greedily. A gate is absorbed once it is inside the LUT of every reader.
fn absorbed_in_luts(gates: &[Gate], readers: &[Readers]) -> Vec<bool> {
    let is_soft = |gate: usize| matches!(gates[gate].kind, Kind::And | Kind::Xor | Kind::Mux);
    let mut leaves: Vec<Vec<u32>> = vec![Vec::new(); gates.len()];
    let mut outside: Vec<_> = readers.iter().map(|readers| readers.count).collect();
    for index in (0..gates.len()).filter(|&index| is_soft(index) && readers[index].count > 0) {
        let inputs = gates[index].inputs.iter().filter(|bit| !bit.is_constant());
        let mut cut: Vec<_> = inputs.map(|bit| bit.gate() as u32).collect();
        let mut candidates: Vec<_> = cut.iter().map(|&gate| gate as usize).collect();
        candidates.retain(|&gate| is_soft(gate) && readers[gate].count <= 2);
        candidates.sort_by_key(|&gate| (readers[gate].count, leaves[gate].len()));
        for gate in candidates {
            let others = cut.iter().filter(|&&leaf| leaf as usize != gate);
            let mut merged: Vec<_> = others.chain(&leaves[gate]).copied().collect();
            merged.sort_unstable();
            merged.dedup();
            if merged.len() <= LUT_INPUTS {
                cut = merged;
                outside[gate] = outside[gate].saturating_sub(1);
            }
        }
        leaves[index] = cut;
    }
    outside.into_iter().map(|readers| readers == 0).collect()
}
