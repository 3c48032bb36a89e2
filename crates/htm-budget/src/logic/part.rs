//! The parts that logic is counted in, and that a tech file prices.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Fabric;

/// A gate in a role. Synthesis packs gates into cells differently in each, so each has its price.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// A two-input And or Or.
    And,
    /// One that only feeds another.
    InnerAnd,
    /// A two-input Xor.
    Xor,
    /// A two-way multiplexer.
    Mux,
    /// One that only feeds another gate.
    InnerMux,
    /// One that gives a minimum or a maximum.
    WinnerMux,
    /// An And in a table of constants.
    TableAnd,
    /// A multiplexer in a table of constants.
    TableMux,
    /// An Xor of a test for equality.
    EqualXor,
    /// A gate of an ordering. On an FPGA, a link of the chain that orders equally wide numbers.
    Compare,
    /// A gate of an adder's carries.
    AdderCarry,
    /// An Xor of an adder.
    AdderXor,
    /// A gate of a subtractor's borrows.
    SubtractorCarry,
    /// An Xor of a subtractor.
    SubtractorXor,
    /// A gate of an absolute difference's borrows.
    DifferenceCarry,
    /// An Xor of an absolute difference.
    DifferenceXor,
    /// A gate of the carries in a carry-save tree.
    SumCarry,
    /// An Xor in a carry-save tree.
    SumXor,
    /// A bit of a partial product.
    Product,
    /// A flip-flop.
    FlipFlop,
    /// The multiplexer of a flip-flop's enable.
    HoldMux,
    /// The gate of a flip-flop's reset. On an FPGA, the inverter of an active-low one.
    Reset,
    /// The gates that hold one bit of a memory of flip-flops.
    StoredBit,
    /// One more input to a memory's read multiplexer.
    ReadMux,
    /// The write decoder of one row.
    RowDecoder,
    /// A LUT of plain gates.
    Lut,
    /// One that ends a four-way multiplexer.
    TreeMux,
    /// One that only inverts, for a carry chain or a flip-flop.
    Inverter,
    /// A bit of an FPGA's carry chain.
    Link,
    /// A gate that shares the LUT of its reader.
    Absorbed,
    /// An FPGA's hard multiplier.
    Multiplier,
}

impl Part {
    /// The parts that a tech of this fabric must price.
    pub fn priced_in(fabric: Fabric) -> impl Iterator<Item = Part> {
        use Part::*;
        let own: &[Part] = match fabric {
            Fabric::Cells => &[
                And,
                InnerAnd,
                Xor,
                Mux,
                InnerMux,
                WinnerMux,
                TableAnd,
                TableMux,
                EqualXor,
                AdderCarry,
                AdderXor,
                SubtractorCarry,
                SubtractorXor,
                DifferenceCarry,
                DifferenceXor,
                SumCarry,
                SumXor,
                Product,
                HoldMux,
            ],
            Fabric::Luts(_) => &[Lut, TreeMux, Inverter, Link, Absorbed],
        };
        own.iter().copied().chain([Compare, FlipFlop, Reset, StoredBit, ReadMux, RowDecoder])
    }

    /// The gate that this part is, when its role is set aside.
    pub fn plain_gate(self) -> Option<Part> {
        use Part::*;
        match self {
            TableAnd | Compare | AdderCarry | SubtractorCarry | DifferenceCarry | SumCarry
            | Product | Reset => Some(InnerAnd),
            EqualXor | AdderXor | SubtractorXor | DifferenceXor | SumXor => Some(Xor),
            WinnerMux | TableMux | HoldMux | ReadMux => Some(Mux),
            _ => None,
        }
    }
}

/// How many there are of each part, or what each costs.
pub type PerPart = BTreeMap<Part, f64>;

/// The cost of `counts` at `prices`.
pub fn cost(counts: &PerPart, prices: &PerPart) -> f64 {
    let costs = counts.iter().map(|(part, count)| count * prices.get(part).unwrap_or(&0.0));
    costs.fold(0.0, |sum, cost| sum + cost)
}
