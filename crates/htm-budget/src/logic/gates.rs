//! A graph of single-bit gates that folds constants and merges duplicates as it grows.

use std::ops::Not;

use rustc_hash::FxHashMap;

use super::Part;

/// A gate's output, or its inverse. Inverters are free; their cost is in the prices of gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit(u32);

pub(super) const ZERO: Bit = Bit(0);
pub(super) const ONE: Bit = Bit(1);

impl Bit {
    pub fn constant(value: bool) -> Bit {
        Bit(value.into())
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    fn inverted_if(self, condition: bool) -> Bit {
        Bit(self.0 ^ u32::from(condition))
    }

    fn plain(self) -> Bit {
        Bit(self.0 & !1)
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A constant, an input port, or the output of a child or a memory.
    Source,
    And,
    Xor,
    /// Select, on true, on false.
    Mux,
    /// The sum and the carry of one link of an FPGA's carry chain.
    ChainSum,
    ChainCarry,
    /// Flip-flops and hard multipliers, which only keep their inputs alive.
    Hard,
}

#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub kind: Kind,
    pub part: Option<Part>,
    /// Unused inputs are [`ZERO`].
    pub inputs: [Bit; 3],
    /// The netlist node that it was made for.
    pub node: u32,
}

impl Gate {
    /// Whether synthesis may merge it with its neighbours.
    pub fn is_soft(&self) -> bool {
        matches!(self.kind, Kind::And | Kind::Xor | Kind::Mux)
    }

    /// The gates that it reads.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter(|bit| !bit.is_constant()).map(|bit| bit.gate())
    }
}

/// The parts that an operator's And, Xor and Mux gates count as.
#[derive(Clone, Copy)]
pub(super) struct Parts(pub Part, pub Part, pub Part);

impl Parts {
    pub const PLAIN: Parts = Parts(Part::And, Part::Xor, Part::Mux);
}

pub(super) struct Gates {
    pub all: Vec<Gate>,
    known: FxHashMap<(Kind, [Bit; 3]), Bit>,
    /// What new gates are booked to.
    pub node: u32,
    pub parts: Parts,
}

impl Gates {
    pub fn new() -> Gates {
        let mut gates =
            Gates { all: Vec::new(), known: FxHashMap::default(), node: 0, parts: Parts::PLAIN };
        gates.source();
        gates
    }

    /// A gate that is never merged with another.
    pub fn fresh(&mut self, kind: Kind, part: Option<Part>, inputs: [Bit; 3]) -> Bit {
        self.all.push(Gate { kind, part, inputs, node: self.node });
        Bit(2 * (self.all.len() as u32 - 1))
    }

    pub fn source(&mut self) -> Bit {
        self.fresh(Kind::Source, None, [ZERO; 3])
    }

    pub fn shared(&mut self, kind: Kind, part: impl Into<Option<Part>>, inputs: [Bit; 3]) -> Bit {
        let next = Bit(2 * self.all.len() as u32);
        let bit = *self.known.entry((kind, inputs)).or_insert(next);
        if bit == next { self.fresh(kind, part.into(), inputs) } else { bit }
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        match (a.min(b), a.max(b)) {
            (ZERO, _) => ZERO,
            (ONE, b) => b,
            (a, b) if a == b => a,
            (a, b) if a == !b => ZERO,
            (a, b) => self.shared(Kind::And, self.parts.0, [a, b, ZERO]),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let plain = match (a.plain().min(b.plain()), a.plain().max(b.plain())) {
            (ZERO, b) => b,
            (a, b) if a == b => ZERO,
            (a, b) => self.shared(Kind::Xor, self.parts.1, [a, b, ZERO]),
        };
        plain.inverted_if(a.is_inverted() != b.is_inverted())
    }

    pub fn mux(&mut self, select: Bit, on_true: Bit, on_false: Bit) -> Bit {
        match (select, on_true, on_false) {
            (ZERO, _, value) => value,
            _ if select.is_inverted() => self.mux(!select, on_false, on_true),
            _ if on_true == on_false => on_true,
            _ if on_true == ONE || on_true == select => self.or(select, on_false),
            _ if on_true == ZERO || on_true == !select => self.and(!select, on_false),
            _ if on_false == ZERO || on_false == select => self.and(select, on_true),
            _ if on_false == ONE || on_false == !select => self.or(!select, on_true),
            _ if on_true == !on_false => self.xor(select, on_false),
            _ if let Some((inner, other)) = self.chooses(on_false, on_true) => {
                let either = self.control(|gates| gates.or(select, inner));
                self.mux(either, on_true, other)
            }
            _ if let Some((inner, other)) = self.chooses(on_true, on_false) => {
                let either = self.control(|gates| gates.or(!select, inner));
                self.mux(either, on_false, other)
            }
            _ => {
                let flip = on_false.is_inverted();
                let inputs = [select, on_true.inverted_if(flip), on_false.plain()];
                self.shared(Kind::Mux, self.parts.2, inputs).inverted_if(flip)
            }
        }
    }

    /// If `bit` is a multiplexer with `value` on one side: when it gives that, and its other side.
    /// A multiplexer between the two then needs only a wider condition.
    fn chooses(&self, bit: Bit, value: Bit) -> Option<(Bit, Bit)> {
        let Gate { kind: Kind::Mux, inputs: [select, a, b], .. } = self.all[bit.gate()] else {
            return None;
        };
        let [a, b] = [a, b].map(|side| side.inverted_if(bit.is_inverted()));
        (a == value).then_some((select, b)).or((b == value).then_some((!select, a)))
    }

    /// Builds a condition of plain gates, whatever operator it serves.
    fn control(&mut self, build: impl FnOnce(&mut Gates) -> Bit) -> Bit {
        let parts = std::mem::replace(&mut self.parts, Parts::PLAIN);
        let condition = build(self);
        self.parts = parts;
        condition
    }

    /// A balanced tree, so that comparisons with many constants share their lower levels.
    pub fn all_of(&mut self, bits: &[Bit]) -> Bit {
        match bits {
            [] => ONE,
            [bit] => *bit,
            _ => {
                let (low, high) = bits.split_at(bits.len().next_power_of_two() / 2);
                let (low, high) = (self.all_of(low), self.all_of(high));
                self.and(low, high)
            }
        }
    }

    pub fn any_of(&mut self, bits: &[Bit]) -> Bit {
        !self.all_of(&inverse(bits))
    }

    pub fn choose(&mut self, select: Bit, on_true: &[Bit], on_false: &[Bit]) -> Vec<Bit> {
        on_true.iter().zip(on_false).map(|(&a, &b)| self.mux(select, a, b)).collect()
    }
}

pub(super) fn inverse(bits: &[Bit]) -> Vec<Bit> {
    bits.iter().map(|&bit| !bit).collect()
}

pub(super) fn constant(value: u64, width: usize) -> impl Iterator<Item = Bit> {
    (0..width).map(move |bit| Bit::constant(bit < 64 && value >> bit & 1 == 1))
}

pub(super) fn extended(bits: &[Bit], width: usize, signed: bool) -> Vec<Bit> {
    let mut wide = bits.to_vec();
    wide.resize(width, if signed { bits[bits.len() - 1] } else { ZERO });
    wide
}
