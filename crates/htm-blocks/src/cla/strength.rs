//! The ports that carry a word of columns a cycle from the pooler to inhibition, and 0 between
//! scans.
//!
//! ```text
//! pooler -overlap-> assist -assisted-> boost or persistence -strength-> inhibition
//! ```

use netlist::{Builder, Signal, Ty};

use super::{LayerSizes, assist, boost, persistence};

/// A bundle on that way. A layer lacks those whose block it lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Overlap,
    Assisted,
    Strength,
}

/// Cycles from an overlap until inhibition has it.
pub(super) fn latency(layer: &LayerSizes) -> usize {
    assist::latency(layer) + boost::latency(layer) + persistence::latency(layer)
}

impl Stage {
    /// The largest value of a column.
    pub fn largest(self, layer: &LayerSizes) -> usize {
        match self {
            Stage::Overlap => layer.column_synapses(),
            Stage::Assisted => layer.column_synapses() + layer.pooler.assist as usize,
            Stage::Strength if layer.persists() => {
                Stage::Assisted.largest(layer) << persistence::FRACTION_BITS
            }
            Stage::Strength => Stage::Assisted.largest(layer) * boost::largest_factor(layer),
        }
    }

    pub fn word(self, layer: &LayerSizes) -> Ty {
        Ty::up_to(self.largest(layer)).lanes(layer.pooler.parallel_columns)
    }

    fn port(self, part: &str) -> String {
        format!("{}_{part}", ["overlap", "assisted", "strength"][self as usize])
    }

    /// Declares the inputs `*_valid` and `*_values` of this stage, or of the last that the layer
    /// has before it.
    pub fn inputs<'m>(self, m: &'m Builder, layer: &LayerSizes) -> (Signal<'m>, Signal<'m>) {
        match self {
            Stage::Strength if layer.pooler.boost.is_none() && !layer.persists() => {
                Stage::Assisted.inputs(m, layer)
            }
            Stage::Assisted if !layer.is_assisted() => Stage::Overlap.inputs(m, layer),
            _ => (
                m.input(&self.port("valid"), Ty::BIT),
                m.input(&self.port("values"), self.word(layer)),
            ),
        }
    }

    pub fn output<'m>(self, valid: Signal<'m>, values: Signal<'m>) {
        valid.builder().output(&self.port("valid"), valid);
        valid.builder().output(&self.port("values"), values);
    }
}
