//! The keys of the `cla` family, the streaming core. `docs/cla.md` says what each does.
//!
//! The `range` attributes feed both the JSON Schema and validation. Rules that relate two keys
//! are in `rules.rs`.

mod field;
mod layer;
mod readout;
mod region;
pub(crate) mod rules;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use field::{Encoder, Field, FieldKind};
pub use layer::{Boost, Layer, Local, Memory, Pooler};
pub use readout::{Anomaly, Classifier, Predictor};
pub use region::{Gate, Inputs};

/// A core that predicts a stream and flags its anomalies, and learns on chip.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaConfig {
    /// The version of the config format.
    #[schemars(range(min = 1, max = crate::VERSION))]
    pub version: u32,
    /// Starts every module name: a letter, then letters, digits and single underscores.
    pub name: String,
    /// Free text.
    #[serde(default)]
    pub description: String,
    /// Starts the core's random generators.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    pub seed: u32,
    /// The widths of the streams. They never change results.
    pub bus: Bus,
    /// What a step takes. The first field is the one that is predicted and watched.
    #[schemars(length(min = 1, max = 32))]
    pub fields: Vec<Field>,
    /// The layers, from the input upwards.
    #[schemars(length(min = 1, max = 8))]
    pub layers: Vec<Layer>,
    /// The anomaly level and the alarm.
    pub anomaly: Anomaly,
    /// Predicts the first field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Predictor")]
    pub predictor: Option<Predictor>,
    /// Learns to give the labels of the steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Classifier")]
    pub classifier: Option<Classifier>,
    /// Feeds the prediction back as the first field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Gate")]
    pub gate: Option<Gate>,
}

/// The widths of the two AXI4-Stream ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bus {
    /// Bytes in an input beat; even.
    #[schemars(range(min = 2, max = 64))]
    pub input_bytes_per_beat: usize,
    /// Bytes in an output beat; even.
    #[schemars(range(min = 2, max = 64))]
    pub result_bytes_per_beat: usize,
}

impl ClaConfig {
    /// The same as [`Config::validate`](crate::Config::validate).
    pub fn validate(&self) -> anyhow::Result<()> {
        crate::Config::Cla(self.clone()).validate()
    }

    /// I: the bits that the encoders give the spatial pooler.
    pub fn input_bits(&self) -> usize {
        self.fields.iter().map(Field::input_bits).sum()
    }

    /// P: the synapses of a column, one for each pair of input bits.
    pub fn column_synapses(&self) -> usize {
        self.input_bits().div_ceil(2)
    }

    /// The predictor's horizons; none without one.
    pub fn horizons(&self) -> &[usize] {
        self.predictor.as_ref().map_or(&[], |predictor| &predictor.horizons)
    }

    /// H: the longest horizon of the predictor and the classifier.
    pub fn longest_horizon(&self) -> usize {
        let classifier = self.classifier.map(|classifier| classifier.horizon);
        self.horizons().iter().copied().chain(classifier).max().unwrap_or(0)
    }

    /// D: the rows in the ring of values.
    pub fn value_ring_rows(&self) -> usize {
        let longest_delay = self.fields.iter().flat_map(|field| &field.delays).max();
        (self.longest_horizon() + longest_delay.unwrap_or(&0) + 1).next_power_of_two()
    }

    /// A: the rows in the ring of columns.
    pub fn column_ring_rows(&self) -> usize {
        (self.longest_horizon() + 1).next_power_of_two()
    }

    /// The first state of a random generator: 2n is layer n's pooler's, and 2n + 1 its memory's.
    pub fn generator_start(&self, generator: u32) -> u32 {
        (2 * self.seed + generator).wrapping_mul(0x9E37_79B1) | 1
    }
}

/// The largest size of a signed weight of this width.
fn max_weight(bits: u32) -> i32 {
    (1 << (bits - 1)) - 1
}
