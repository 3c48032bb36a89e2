//! What joins layers into a region: their inputs, and the gate. `docs/region.md` defines them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClaConfig, Layer};
use crate::zeta::keys::is_default;

/// The parts of the input of a layer above the first, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inputs {
    /// Whether it takes the encoders' bits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: bool,
    /// An earlier layer, whose active columns it takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "usize", range(min = 0, max = 6))]
    pub columns: Option<usize>,
    /// An earlier layer, whose correctly predicted winner cells it takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "usize", range(min = 0, max = 6))]
    pub predicted_cells: Option<usize>,
}

/// Puts the core's last prediction in the place of a first field that is missing or far from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// The prediction is rounded to one of 2^bits levels, so that small errors do not add up.
    #[schemars(range(min = 1, max = 16))]
    pub bits: u32,
    /// A value further than this from the prediction is an outlier. The whole range is 65535.
    #[schemars(range(min = 0, max = 65535))]
    pub tolerance: u32,
    /// The most outliers in a row that are replaced. With 0 only missing values are.
    #[schemars(range(min = 0, max = 255))]
    pub patience: u32,
}

impl Layer {
    /// What the layer takes. The first has no `inputs` key, and takes the fields.
    pub fn sources(&self) -> Inputs {
        self.inputs.unwrap_or(Inputs { fields: true, ..Inputs::default() })
    }
}

impl ClaConfig {
    /// The bits that a layer takes from the fields, from columns and from predicted cells.
    pub fn layer_input_parts(&self, layer: usize) -> [usize; 3] {
        let Inputs { fields, columns, predicted_cells } = self.layers[layer].sources();
        [
            if fields { self.input_bits() } else { 0 },
            columns.map_or(0, |source| self.layers[source].pooler.columns),
            predicted_cells.map_or(0, |source| self.layers[source].total_cells()),
        ]
    }

    /// I: the bits that a layer's pooler takes.
    pub fn layer_input_bits(&self, layer: usize) -> usize {
        self.layer_input_parts(layer).iter().sum()
    }

    /// The layer that the predictor reads; the first without one.
    pub fn predictor_layer(&self) -> &Layer {
        &self.layers[self.predictor.as_ref().map_or(0, |predictor| predictor.layer)]
    }

    /// The layer that the classifier reads; the first without one.
    pub fn classifier_layer(&self) -> &Layer {
        &self.layers[self.classifier.map_or(0, |classifier| classifier.layer)]
    }
}
