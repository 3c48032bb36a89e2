//! Counts the gates that reach an output, each as the part that its surroundings make it.

use std::rc::Rc;

use super::Part;
use super::gates::{Bit, Gate, Kind};

/// Who reads a gate.
#[derive(Clone, Copy, Default)]
pub(super) struct Readers {
    pub count: u32,
    /// The last one found, or 0 for an output of the module.
    last: u32,
}

/// Calls `count` with the node and the part of every gate that goes into standard cells.
pub(super) fn take(gates: &[Gate], readers: &[Readers], mut count: impl FnMut(usize, Part)) {
    for (gate, readers) in gates.iter().zip(readers) {
        let Some(part) = gate.part.filter(|_| readers.count > 0) else { continue };
        let only_reader = (readers.count == 1).then(|| gates[readers.last as usize].kind);
        let part = match (part, only_reader) {
            (Part::And, Some(Kind::And)) => Part::InnerAnd,
            (Part::Mux, Some(Kind::Mux | Kind::And)) => Part::InnerMux,
            _ => part,
        };
        count(gate.node as usize, part);
    }
}

pub(super) fn readers(gates: &[Gate], outputs: &[Rc<[Bit]>]) -> Vec<Readers> {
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
