//! The keys of an unsupervised level.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::is_default;

/// One unsupervised level: windows in, beliefs over temporal groups out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// How window positions map to nodes.
    pub nodes: Nodes,
    /// What turns a window's pixels into elements.
    #[serde(default)]
    pub filter: Filter,
    /// How a window's elements are compared with a column's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub distance: Distance,
    /// The size and positions of the windows.
    pub window: Window,
    /// How many of the first training images this level learns from.
    #[schemars(range(min = 1, max = 16_777_215))]
    pub training_images: usize,
    /// How a training image becomes a sequence in time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scan: Scan,
    /// The pixels by which a zig-zag scan moves the windows each way.
    #[schemars(range(min = 1, max = 4))]
    #[serde(default)]
    pub scan_reach: usize,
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
    /// Each position has a node, with memories of its own.
    PerPosition,
}

/// What turns a window's pixels into elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// The pixels themselves.
    #[default]
    None,
    /// The horizontal, then the vertical, 3x3 Sobel gradients of the inner pixels.
    Sobel,
}

/// How a window's elements are compared with a column's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    /// The sum of the absolute differences.
    #[default]
    Absolute,
    /// The sum of the squared differences.
    Squared,
}

/// How a training image becomes a sequence in time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scan {
    /// One window visits every pixel position, row by row.
    #[default]
    Raster,
    /// All the windows move together, in a horizontal and then a vertical zig-zag.
    Zigzag,
}

/// A square window that steps over the zero-padded image, or over the windows of the level below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// The side, in pixels or children; at least 3 with the Sobel filter.
    #[schemars(range(min = 1, max = 16))]
    pub size: usize,
    /// Pixels or children between neighbouring windows.
    #[schemars(range(min = 1, max = 256))]
    pub stride: usize,
    /// Zero pixels added on each side of the image; less than the size.
    #[schemars(range(min = 0, max = 15))]
    #[serde(default)]
    pub pad: usize,
}

/// The memory of stored window patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Columns {
    /// The most columns that can be stored.
    #[schemars(range(min = 1, max = 8192))]
    pub capacity: usize,
    /// A window further than this from every column becomes a new column.
    #[schemars(range(min = 0, max = 1_073_741_823))]
    pub threshold: u32,
    /// Bits kept below a centre's point. A winner moves 2^-bits of the way to the window.
    #[schemars(range(min = 0, max = 8))]
    #[serde(default)]
    pub fraction_bits: u32,
    /// Whether a column stays as it was stored, as it always does above the first level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed: bool,
    /// Grouping forgets a column that won fewer times than this.
    #[schemars(range(min = 0, max = 16_777_215))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub forget_below: u32,
}

/// The time adjacency matrix, which counts which columns follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tam {
    /// How many earlier steps of the scan count as adjacent.
    #[schemars(range(min = 1, max = 8))]
    pub look_back: usize,
    /// The width of a saturating count.
    #[schemars(range(min = 1, max = 16))]
    pub count_bits: u32,
    /// How the counts are stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layout: TamLayout,
}

/// How the counts of the symmetric matrix are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TamLayout {
    /// Each pair once.
    #[default]
    Triangle,
    /// A whole row for each column.
    Square,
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
    /// How a group picks its next member.
    #[serde(default, skip_serializing_if = "is_default")]
    pub growth: Growth,
    /// How many columns each member brings in.
    #[schemars(range(min = 1, max = 16))]
    #[serde(default)]
    pub neighbours: usize,
    /// Fraction bits of the normalised TAM. A probability that rounds down to 0 is no link.
    #[schemars(range(min = 1, max = 16))]
    #[serde(default)]
    pub link_bits: u32,
}

/// How a group picks its next member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Growth {
    /// The column with the largest summed count to all the members.
    #[default]
    SummedLinks,
    /// Each member in turn brings in its likeliest successors.
    TopNeighbours,
}

/// The probability of a column given its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pcg {
    /// The width of the saturating count of a column's wins.
    #[schemars(range(min = 1, max = 24))]
    pub seen_bits: u32,
    /// The cost of being half as common as the group's commonest column.
    #[schemars(range(min = 0, max = 15))]
    #[serde(default)]
    pub penalty: u32,
    /// The width of an entry of the weight matrix.
    #[schemars(range(min = 1, max = 8))]
    #[serde(default)]
    pub weight_bits: u32,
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
    #[schemars(range(min = 0, max = 20))]
    pub shift: u32,
    /// Ten times the sigma of a column's Gaussian activation, exp(-distance / sigma^2).
    #[schemars(range(min = 1, max = 65_535))]
    #[serde(default)]
    pub sigma_tenths: u32,
}

/// What a belief's number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BeliefFormat {
    /// A log-domain cost: 0 for the best group, more for worse ones.
    Cost,
    /// A normalised fixed-point probability.
    Probability,
}

impl Level {
    /// The children in a window, or the numbers that the filter makes of it: the length of a column.
    pub fn elements(&self) -> usize {
        match self.filter {
            Filter::None => self.window.size.pow(2),
            Filter::Sobel => 2 * (self.window.size - 2).pow(2),
        }
    }
}

impl Window {
    /// The window's positions along a side of `extent` pixels or children.
    pub fn positions(&self, extent: usize) -> usize {
        (extent + 2 * self.pad - self.size) / self.stride + 1
    }

    /// The positions along that side in a raster scan, when the stride is 1.
    pub fn scan_positions(&self, extent: usize) -> usize {
        extent + 2 * self.pad - self.size + 1
    }
}
