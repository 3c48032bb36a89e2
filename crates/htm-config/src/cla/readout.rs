//! What is read from a layer's activity: anomalies, predictions and classes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::zeta::keys::is_default;

/// The anomaly level and the alarm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Anomaly {
    /// The surprise is averaged over about 2^shift steps.
    #[schemars(range(min = 0, max = 10))]
    pub smoothing_shift: u32,
    /// The level that raises an alarm, with the range rule on. 64 is never reached.
    #[schemars(range(min = 1, max = 64))]
    pub alarm_level: u8,
    /// The level that raises an alarm, with the range rule off.
    #[schemars(range(min = 1, max = 64))]
    pub alarm_level_alone: u8,
    /// Whether a first field well outside the range seen so far raises an alarm.
    pub range_rule: bool,
    /// Well outside is by more than that range divided by this.
    #[schemars(range(min = 1, max = 255))]
    pub range_divisor: u32,
    /// The quiet steps that must come before an alarm.
    #[schemars(range(min = 0, max = 65535))]
    pub hold_off: u32,
}

impl Anomaly {
    /// The alarm level that applies.
    pub fn level_in_force(&self) -> u8 {
        if self.range_rule { self.alarm_level } else { self.alarm_level_alone }
    }
}

/// Predicts the change in the first field, as a sum of learned weights.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Predictor {
    /// The layer whose columns and cells it reads.
    #[schemars(range(min = 0, max = 7))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub layer: usize,
    /// How many steps ahead each prediction is.
    #[schemars(length(min = 1, max = 8), inner(range(min = 1, max = 255)))]
    pub horizons: Vec<usize>,
    /// The width of a signed weight.
    #[schemars(range(min = 4, max = 24))]
    pub weight_bits: u32,
    /// How many of a weight's bits lie below the 16 bits of a value.
    #[schemars(range(min = 0, max = 8))]
    pub fraction_bits: u32,
    /// A larger error counts as this one, so that outliers teach little. The whole range is 65535.
    #[schemars(range(min = 1, max = 65535))]
    pub error_limit: u32,
    /// The weights on columns learn at 2^-shift. With 0 there are none.
    #[schemars(range(min = 0, max = 16))]
    pub column_shift: u32,
    /// The weights on predicted cells learn at 2^-shift. With 0 there are none.
    #[schemars(range(min = 0, max = 16))]
    pub cell_shift: u32,
}

impl Predictor {
    /// The size at which a weight saturates.
    pub fn max_weight(&self) -> i32 {
        super::max_weight(self.weight_bits)
    }
}

/// A perceptron on the active columns and cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Classifier {
    /// The layer whose columns and cells it reads.
    #[schemars(range(min = 0, max = 7))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub layer: usize,
    /// How many classes there are.
    #[schemars(range(min = 2, max = 1024))]
    pub classes: usize,
    /// It gives the label of the step this far ahead; 0 is the step itself.
    #[schemars(range(min = 0, max = 255))]
    pub horizon: usize,
    /// Whether predicted cells have weights too, so that the class can depend on the sequence.
    pub cells: bool,
    /// The width of a signed weight.
    #[schemars(range(min = 2, max = 16))]
    pub weight_bits: u32,
    /// The weights move unless the label leads every other class by more than this.
    #[schemars(range(min = 0, max = 65535))]
    pub margin: u32,
}

impl Classifier {
    /// The size at which a weight saturates.
    pub fn max_weight(&self) -> i32 {
        super::max_weight(self.weight_bits)
    }
}
