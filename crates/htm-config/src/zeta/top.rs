//! The keys of the supervised node.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::is_default;

/// The supervised node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Top {
    /// How the node turns beliefs into class scores.
    pub kind: TopKind,
    /// The most top columns that can be stored.
    #[schemars(range(min = 1, max = 32768))]
    #[serde(default)]
    pub capacity: usize,
    /// The energy that lowers an activation by a quarter of an octave.
    #[schemars(range(min = 1, max = 1024))]
    #[serde(default)]
    pub energy_step: u32,
    /// The width of a signed PCW weight; at most 12, except in a nearest top.
    #[schemars(range(min = 2, max = 32))]
    pub weight_bits: u32,
    /// A new column's weight for its own class; at most 2^(weight_bits-1) - 1.
    #[schemars(range(min = 1, max = 2047))]
    #[serde(default)]
    pub first_weight: u32,
    /// A class's weights move unless its score is right by more than this.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    #[serde(default)]
    pub update_margin: u32,
    /// A pattern is stored unless its class leads by more than this.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    #[serde(default)]
    pub insert_margin: u32,
    /// A nearest top stores beliefs that are further than this from every column.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    #[serde(default)]
    pub threshold: u32,
    /// The width of a nearest top's saturating count of each class.
    #[schemars(range(min = 1, max = 24))]
    #[serde(default)]
    pub prior_bits: u32,
    /// Passes over the training set.
    #[schemars(range(min = 1, max = 255))]
    pub epochs: usize,
    /// Low bits dropped from an activation to make a weight's step, in the first epoch.
    #[schemars(range(min = 0, max = 7))]
    #[serde(default)]
    pub rate_shift: u32,
    /// Epochs after which the step halves.
    #[schemars(range(min = 1, max = 255))]
    #[serde(default)]
    pub epochs_per_shift: usize,
    /// Whether training moves the images by one pixel, in turn in each direction.
    pub translate: bool,
    /// How many of the last epochs are never translated.
    #[schemars(range(min = 0, max = 255))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmoved_epochs: usize,
    /// A linear top's step starts at 2 to this power, and halves at even intervals down to 1.
    #[schemars(range(min = 0, max = 7))]
    #[serde(default)]
    pub step_halvings: u32,
    /// Top columns matched in one cycle; at most the capacity. It never changes results.
    #[schemars(range(min = 1, max = 16384))]
    #[serde(default)]
    pub parallel_matches: usize,
    /// Top columns scored in one cycle; a multiple of parallel_matches. It never changes results.
    #[schemars(range(min = 1, max = 32767))]
    #[serde(default)]
    pub parallel_scores: usize,
    /// Groups of one window that a linear top scores in one cycle. It never changes results.
    #[schemars(range(min = 1, max = 256))]
    #[serde(default)]
    pub parallel_groups: usize,
}

/// How the top node turns beliefs into class scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TopKind {
    /// Stored patterns of winning groups, each with a weight per class.
    Columns,
    /// A weight for each window, group and class: a linear read-out of the beliefs.
    Linear,
    /// Stored belief vectors, each with a count per class. The nearest one answers.
    Nearest,
}

impl Top {
    /// The magnitude at which a weight saturates.
    pub fn max_weight(&self) -> u32 {
        (1 << (self.weight_bits - 1)) - 1
    }
}
