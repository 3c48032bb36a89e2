//! The keys of the `zeta` family, the image classifier.
//!
//! The `range` attributes feed both the JSON Schema and validation. Rules that relate two keys
//! are in `zeta_rules.rs`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::zeta_keys::{self, is_default};

/// An image classifier that learns on chip.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ZetaConfig {
    /// The version of the config format.
    #[schemars(range(min = 1, max = crate::VERSION))]
    pub version: u32,
    /// Starts every module name: a letter, then letters, digits and single underscores.
    pub name: String,
    /// Free text.
    #[serde(default)]
    pub description: String,
    /// The input images.
    pub image: Image,
    /// How many classes there are.
    #[schemars(range(min = 2, max = 256))]
    pub classes: usize,
    /// The widths of the streams. They never change results.
    pub bus: Bus,
    /// The unsupervised levels, from the image upwards.
    #[schemars(length(min = 1, max = 1))]
    pub levels: Vec<Level>,
    /// The supervised node.
    #[serde(serialize_with = "zeta_keys::write_top")]
    pub top: Top,
    /// The divider that turns class scores into beliefs.
    pub normalizer: Normalizer,
}

/// The input images: one byte a pixel, in raster order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Image {
    /// Pixels in a row.
    #[schemars(range(min = 1, max = 128))]
    pub width: usize,
    /// Rows.
    #[schemars(range(min = 1, max = 128))]
    pub height: usize,
    /// How many of a pixel's top bits are kept.
    #[schemars(range(min = 1, max = 8))]
    pub pixel_bits: u32,
}

/// The widths of the two AXI4-Stream ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bus {
    /// Pixels, one byte each, in an input beat.
    #[schemars(range(min = 1, max = 128))]
    pub pixels_per_beat: usize,
    /// Bytes in an output beat; even.
    #[schemars(range(min = 2, max = 64))]
    pub result_bytes_per_beat: usize,
}

/// One unsupervised level: windows in, beliefs over temporal groups out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// How window positions map to nodes.
    pub nodes: Nodes,
    /// What turns a window's pixels into elements.
    pub filter: Filter,
    /// The size and positions of the windows.
    pub window: Window,
    /// How many of the first training images this level learns from.
    #[schemars(range(min = 1, max = 16_777_215))]
    pub training_images: usize,
    /// The column memory.
    pub columns: Columns,
    /// The time adjacency matrix.
    pub tam: Tam,
    /// The temporal groups.
    pub groups: Groups,
    /// The cost of a column within its group.
    pub pcg: Pcg,
    /// The level's output.
    pub belief: Belief,
    /// Columns compared with a window in one cycle. It never changes results.
    #[schemars(range(min = 1, max = 4096))]
    pub parallel_columns: usize,
}

/// How window positions map to nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Nodes {
    /// One node serves every position.
    Shared,
}

/// What turns a window's pixels into elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// The pixels themselves.
    None,
    /// The horizontal, then the vertical, 3x3 Sobel gradients of the inner pixels.
    Sobel,
}

/// A square window that steps over the zero-padded image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// The side, in pixels; at least 3 with the Sobel filter.
    #[schemars(range(min = 1, max = 16))]
    pub size: usize,
    /// Pixels between neighbouring windows.
    #[schemars(range(min = 1, max = 256))]
    pub stride: usize,
    /// Zero pixels added on each side of the image; less than the size.
    #[schemars(range(min = 0, max = 15))]
    pub pad: usize,
}

/// The memory of stored window patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Columns {
    /// The most columns that can be stored.
    #[schemars(range(min = 1, max = 4096))]
    pub capacity: usize,
    /// A window further than this from every column becomes a new column.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    pub threshold: u32,
    /// Bits kept below a centre's point. A winner moves 2^-bits of the way to the window.
    #[schemars(range(min = 0, max = 8))]
    pub fraction_bits: u32,
}

/// The time adjacency matrix, which counts which columns follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tam {
    /// How many steps to the left and above count as adjacent.
    #[schemars(range(min = 1, max = 8))]
    pub look_back: usize,
    /// The width of a saturating count.
    #[schemars(range(min = 1, max = 16))]
    pub count_bits: u32,
}

/// The partition of the columns into temporal groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Groups {
    /// The most groups; at most the column capacity.
    #[schemars(range(min = 1, max = 256))]
    pub count: usize,
    /// The size at which a group stops growing; at most the column capacity.
    #[schemars(range(min = 1, max = 4096))]
    pub max_size: usize,
    /// A group smaller than this grows even by a column that it has no link to.
    #[schemars(range(min = 0, max = 4096))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_size: usize,
}

/// The probability of a column given its group, as a cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pcg {
    /// The width of the saturating count of a column's wins.
    #[schemars(range(min = 1, max = 24))]
    pub seen_bits: u32,
    /// The cost of being half as common as the group's commonest column.
    #[schemars(range(min = 0, max = 15))]
    pub penalty: u32,
}

/// A level's belief in each temporal group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Belief {
    /// What the number means.
    pub format: BeliefFormat,
    /// The width of a belief.
    #[schemars(range(min = 1, max = 8))]
    pub bits: u32,
    /// Low bits dropped from a distance.
    #[schemars(range(min = 0, max = 8))]
    pub shift: u32,
}

/// What a belief's number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BeliefFormat {
    /// A log-domain cost: 0 for the best group, more for worse ones.
    Cost,
}

/// The supervised node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Top {
    /// How the node turns beliefs into class scores.
    pub kind: TopKind,
    /// The most top columns that can be stored.
    #[schemars(range(min = 1, max = 16384))]
    #[serde(default)]
    pub capacity: usize,
    /// The energy that lowers an activation by a quarter of an octave.
    #[schemars(range(min = 1, max = 1024))]
    #[serde(default)]
    pub energy_step: u32,
    /// The width of a signed PCW weight.
    #[schemars(range(min = 2, max = 12))]
    pub weight_bits: u32,
    /// A new column's weight for its own class; at most 2^(weight_bits-1) - 1.
    #[schemars(range(min = 1, max = 2047))]
    #[serde(default)]
    pub first_weight: u32,
    /// A class's weights move unless its score is right by more than this.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    pub update_margin: u32,
    /// A pattern is stored unless its class leads by more than this.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    #[serde(default)]
    pub insert_margin: u32,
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
}

/// The divider that turns class scores into beliefs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Normalizer {
    /// The width of a class belief.
    #[schemars(range(min = 1, max = 16))]
    pub bits: u32,
}

impl ZetaConfig {
    /// The windows whose beliefs reach the top node: the length of a top column.
    pub fn windows(&self) -> usize {
        let window = self.levels[0].window;
        window.positions(self.image.width) * window.positions(self.image.height)
    }
}

impl Image {
    /// The pixels in an image.
    pub fn pixels(&self) -> usize {
        self.width * self.height
    }
}

impl Level {
    /// The numbers that the filter makes of one window: the length of a column.
    pub fn elements(&self) -> usize {
        match self.filter {
            Filter::None => self.window.size.pow(2),
            Filter::Sobel => 2 * (self.window.size - 2).pow(2),
        }
    }
}

impl Window {
    /// The window's positions along an image side of `extent` pixels.
    pub fn positions(&self, extent: usize) -> usize {
        (extent + 2 * self.pad - self.size) / self.stride + 1
    }

    /// The positions along that side while a level learns, when the stride is 1.
    pub fn scan_positions(&self, extent: usize) -> usize {
        extent + 2 * self.pad - self.size + 1
    }
}

impl Top {
    /// The magnitude at which a weight saturates.
    pub fn max_weight(&self) -> u32 {
        (1 << (self.weight_bits - 1)) - 1
    }
}
