//! The column memory: stored window patterns, the search for the nearest, and their learning.

use fearless_simd::dispatch;
use htm_config::{Columns, Distance, Image, Level};

use super::distance::{Coding, Pattern, PatternBlock};
use super::window::element_range;
use crate::lanes::LANES;

/// The column nearest to a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nearest {
    /// Its index; the lowest on a tie.
    pub column: usize,
    /// How far the window is from it.
    pub distance: u32,
}

impl Nearest {
    /// The least of each column's distance, unless there are none.
    pub(super) fn of(distances: &[u32]) -> Option<Self> {
        let distance = dispatch!(fearless_simd::Level::new(), _simd => {
            distances.iter().copied().fold(u32::MAX, u32::min)
        });
        Some(Self { column: distances.iter().position(|&d| d == distance)?, distance })
    }
}

/// The columns of one node. Every window passed in lies within [`element_range`].
#[derive(Clone, Debug)]
pub struct ColumnMemory {
    config: Columns,
    distance: Distance,
    coding: Coding,
    /// Fixed point: each element's centre above its fraction bits.
    values: Vec<i32>,
    /// The centres again, laid out for inference and for learning.
    patterns: Vec<Pattern>,
    blocks: Vec<PatternBlock<u32>>,
}

impl ColumnMemory {
    /// An empty memory.
    pub fn new(image: &Image, level: &Level) -> Self {
        let coding = Coding::new(level.elements(), element_range(image, level));
        let mut config = level.columns;
        if config.fixed {
            config.fraction_bits = 0;
        }
        Self {
            config,
            distance: level.distance,
            coding,
            values: vec![],
            patterns: vec![],
            blocks: vec![],
        }
    }

    /// The columns in use.
    pub fn count(&self) -> usize {
        self.patterns.len()
    }

    /// The whole part of every element, column after column.
    pub fn centres(&self) -> impl Iterator<Item = i32> {
        self.values.iter().map(|value| value >> self.config.fraction_bits)
    }

    /// The fraction of every element, column after column.
    pub fn fractions(&self) -> impl Iterator<Item = i32> {
        self.values.iter().map(|value| value & ((1 << self.config.fraction_bits) - 1))
    }

    /// Appends a column, given each element's centre and fraction.
    pub fn push(&mut self, elements: impl IntoIterator<Item = (i32, i32)>) {
        let (column, bits) = (self.count(), self.config.fraction_bits);
        self.values.extend(elements.into_iter().map(|(centre, part)| (centre << bits) + part));
        self.patterns.push(Pattern::default());
        if column.is_multiple_of(LANES) {
            self.blocks.push(self.coding.empty_block());
        }
        self.encode(column);
    }

    /// The distance from `window` to each column.
    pub fn distances(&self, window: &[i16]) -> Vec<u32> {
        let pattern = self.coding.pattern(window);
        let mut distances = Vec::with_capacity(self.blocks.len() * LANES);
        dispatch!(fearless_simd::Level::new(), simd => {
            for block in &self.blocks {
                distances.extend_from_slice(&match self.distance {
                    Distance::Absolute => block.distances(simd, &pattern),
                    Distance::Squared => block.squared_distances(self.coding, &pattern),
                });
            }
        });
        distances.truncate(self.count());
        distances
    }

    /// The winning column, unless the memory is empty.
    pub fn nearest(&self, window: &[i16]) -> Option<Nearest> {
        Nearest::of(&self.distances(window))
    }

    /// Stores a novel window if there is room, or else moves the winner towards it, unless
    /// columns are fixed. Returns the new column, or the winner.
    pub fn learn(&mut self, window: &[i16]) -> usize {
        let Columns { capacity, threshold, fraction_bits, fixed, .. } = self.config;
        match self.nearest(window) {
            Some(Nearest { column, distance })
                if distance <= threshold || self.count() == capacity =>
            {
                if fixed {
                    return column;
                }
                for (value, &x) in self.values[column * window.len()..].iter_mut().zip(window) {
                    *value += i32::from(x) - (*value >> fraction_bits);
                }
                self.encode(column);
                column
            }
            _ => {
                let half = (1 << fraction_bits) / 2;
                self.push(window.iter().map(|&x| (i32::from(x), half)));
                self.count() - 1
            }
        }
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.config.fixed
    }

    pub(super) fn coding(&self) -> Coding {
        self.coding
    }

    pub(super) fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    fn encode(&mut self, column: usize) {
        let elements = self.coding.elements();
        let values = &self.values[column * elements..][..elements];
        let centre: Vec<_> =
            values.iter().map(|value| (value >> self.config.fraction_bits) as i16).collect();
        self.patterns[column] = self.coding.pattern(&centre);
        self.blocks[column / LANES].set(column % LANES, &self.patterns[column]);
    }
}
