//! Covers gates with an FPGA's four-input LUTs, and counts those beside its chains and flip-flops.

use std::rc::Rc;

use super::census::Readers;
use super::gates::{Bit, Gate, Kind};
use super::{LUT_INPUTS, Part};
use crate::packing::FpgaFamily;

/// The gates whose outputs one LUT reads.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cut {
    leaves: [u32; LUT_INPUTS],
    size: usize,
}

impl Cut {
    fn leaves(&self) -> impl Iterator<Item = usize> {
        self.leaves[..self.size].iter().map(|&leaf| leaf as usize)
    }

    /// With further leaves, unless the LUT has no room for them.
    fn with(mut self, leaves: impl IntoIterator<Item = usize>) -> Option<Cut> {
        for leaf in leaves {
            if self.leaves().all(|known| known != leaf) {
                *self.leaves.get_mut(self.size)? = leaf as u32;
                self.size += 1;
            }
        }
        Some(self)
    }
}

/// The polarities in which a gate's output must be on a wire.
#[derive(Clone, Copy, Default)]
struct Needs {
    plain: bool,
    inverted: bool,
    /// A LUT or another module reads it, and takes whichever there is.
    either: bool,
}

impl Needs {
    fn any(self) -> bool {
        self.plain || self.inverted || self.either
    }
}

/// Calls `count` with the node and the part of everything that synthesis would keep.
pub(super) fn take(
    gates: &[Gate],
    outputs: &[Rc<[Bit]>],
    readers: &[Readers],
    family: FpgaFamily,
    mut count: impl FnMut(usize, Part),
) {
    let live = || (0..gates.len()).filter(|&index| readers[index].count > 0);
    let mut needs = vec![Needs::default(); gates.len()];
    outputs.iter().flat_map(|bits| bits.iter()).for_each(|bit| needs[bit.gate()].either = true);
    for gate in live().map(|index| &gates[index]).filter(|gate| !gate.is_soft()) {
        // An ECP5's carry cell inverts an operand itself.
        let has_polarity = gate.part == Some(Part::FlipFlop)
            || (gate.kind == Kind::ChainCarry && family == FpgaFamily::Ice40);
        for input in gate.inputs.iter().filter(|bit| !bit.is_constant()) {
            let needs = &mut needs[input.gate()];
            match (has_polarity, input.is_inverted()) {
                (false, _) => needs.either = true,
                (true, false) => needs.plain = true,
                (true, true) => needs.inverted = true,
            }
        }
    }

    let (mut cuts, mut flows) = (vec![Cut::default(); gates.len()], vec![0.0; gates.len()]);
    for index in live().filter(|&index| gates[index].is_soft()) {
        let (cut, flow) = best_cut(&gates[index], gates, &cuts, &flows);
        cuts[index] = cut;
        // A LUT that must exist anyway costs its readers nothing.
        if !needs[index].any() {
            flows[index] = (1.0 + flow) / readers[index].count as f32;
        }
    }

    let mut is_merged = vec![false; gates.len()];
    for index in live().rev() {
        let (gate, own) = (&gates[index], needs[index]);
        let mut count = |part| count(gate.node as usize, part);
        if own.inverted && (own.plain || !gate.is_soft()) {
            count(Part::Inverter);
        }
        if !gate.is_soft() {
            gate.part.filter(|_| !is_merged[index]).into_iter().for_each(count);
        } else if own.any() {
            let merges =
                |&leaf: &usize| readers[leaf].count == 1 && holds_sum(cuts[index], leaf, gates);
            cuts[index].leaves().find(merges).into_iter().for_each(|sum| is_merged[sum] = true);
            cuts[index].leaves().for_each(|leaf| needs[leaf].either = true);
            count(if is_tree_mux(gate, gates) { Part::TreeMux } else { Part::Lut });
        } else {
            count(Part::Absorbed);
        }
    }
}

/// The cut of least area flow, which is the LUTs behind its leaves, each shared among its readers.
/// An input is a leaf, or gives way to its own inputs or to its own best cut.
fn best_cut(gate: &Gate, gates: &[Gate], cuts: &[Cut], flows: &[f32]) -> (Cut, f32) {
    fn extend(cut: Cut, inputs: &[Bit], gates: &[Gate], cuts: &[Cut], found: &mut impl FnMut(Cut)) {
        let Some((input, rest)) = inputs.split_first().filter(|(bit, _)| !bit.is_constant()) else {
            return found(cut);
        };
        let index = input.gate();
        let (near, far) = match gates[index].is_soft() {
            true => (cut.with(gates[index].sources()), cut.with(cuts[index].leaves())),
            false => (None, None),
        };
        for wider in [cut.with([index]), near, far.filter(|_| far != near)].into_iter().flatten() {
            extend(wider, rest, gates, cuts, found);
        }
    }
    let mut best = (Cut::default(), f32::INFINITY);
    extend(Cut::default(), &gate.inputs, gates, cuts, &mut |cut| {
        let flow = cut.leaves().map(|leaf| flows[leaf]).sum();
        if (flow, cut.size) < (best.1, best.0.size) {
            best = (cut, flow);
        }
    });
    best
}

/// Whether `leaf` is the LUT of an iCE40's sum, and has room for the rest of the cut.
fn holds_sum(cut: Cut, leaf: usize, gates: &[Gate]) -> bool {
    let Gate { kind: Kind::ChainSum, part: Some(_), inputs: [link, ..], .. } = gates[leaf] else {
        return false;
    };
    let others = cut.leaves().filter(|&other| other != leaf);
    Cut::default().with(gates[link.gate()].sources().chain(others)).is_some()
}

/// Whether it ends a four-way multiplexer, which ABC can fold into two LUTs.
fn is_tree_mux(gate: &Gate, gates: &[Gate]) -> bool {
    let [a, b] = [1, 2].map(|side| &gates[gate.inputs[side].gate()]);
    [gate, a, b].iter().all(|gate| gate.kind == Kind::Mux) && a.inputs[0] == b.inputs[0]
}
