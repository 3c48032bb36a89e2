//! The keys of the `zeta` family, the image classifier.
//!
//! The `range` attributes feed both the JSON Schema and validation. Rules that relate two keys
//! are in `rules.rs`.

mod gaussian;
pub(crate) mod keys;
mod level;
pub(crate) mod rules;
mod top;
mod totals;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use gaussian::GAUSSIAN_BITS;
pub use level::*;
pub use top::*;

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
    #[schemars(length(min = 1, max = 8))]
    #[serde(serialize_with = "keys::write_levels")]
    pub levels: Vec<Level>,
    /// The supervised node.
    #[serde(serialize_with = "keys::write_top")]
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

/// The divider that turns class scores into beliefs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Normalizer {
    /// The width of a class belief.
    #[schemars(range(min = 1, max = 16))]
    pub bits: u32,
}

impl ZetaConfig {
    /// The rows and columns of a level's windows.
    pub fn grid(&self, level: usize) -> (usize, usize) {
        let levels = self.levels[..=level].iter();
        levels.fold((self.image.height, self.image.width), |(rows, columns), level| {
            (level.window.positions(rows), level.window.positions(columns))
        })
    }

    /// A level's windows.
    pub fn positions(&self, level: usize) -> usize {
        let (rows, columns) = self.grid(level);
        rows * columns
    }

    /// A level's nodes.
    pub fn nodes(&self, level: usize) -> usize {
        match self.levels[level].nodes {
            Nodes::Shared => 1,
            Nodes::PerPosition => self.positions(level),
        }
    }

    /// The level whose beliefs reach the top node.
    pub fn last_level(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    /// The windows whose beliefs reach the top node.
    pub fn windows(&self) -> usize {
        self.positions(self.levels.len() - 1)
    }

    /// The most top columns. A linear top has one for each window and group.
    pub fn top_capacity(&self) -> usize {
        match self.top.kind {
            TopKind::Linear => self.windows() * self.last_level().groups.count,
            TopKind::Columns | TopKind::Nearest => self.top.capacity,
        }
    }

    /// The most pixels by which training moves the windows.
    pub fn reach(&self) -> usize {
        let zigzags = self.levels.iter().filter(|level| level.scan == Scan::Zigzag);
        zigzags.map(|level| level.scan_reach).fold(self.top.translate.into(), usize::max)
    }
}

impl Image {
    /// The pixels in an image.
    pub fn pixels(&self) -> usize {
        self.width * self.height
    }
}
