//! The widths and depths that a config implies, which neighbouring blocks must agree on.

use htm_config::{BeliefFormat, Distance, Filter, Level, Nodes, Scan, ZetaConfig};
use netlist::{Builder, Signal, Ty, bits_for};

use super::distance::{Matcher, Metric};
use crate::Variant;

/// A valid config and the kind of core to make of it.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<'c> {
    /// The config.
    pub config: &'c ZetaConfig,
    /// The level whose blocks are being made.
    pub level: &'c Level,
    /// Its number.
    pub index: usize,
    /// Whether the core has the hardware to learn.
    pub learns: bool,
}

impl<'c> Sizes<'c> {
    /// Those of the first level. `config` must have passed validation.
    pub fn new(config: &'c ZetaConfig, variant: Variant) -> Sizes<'c> {
        Sizes { config, level: &config.levels[0], index: 0, learns: variant == Variant::Learning }
    }

    /// Those of another level.
    pub fn at(&self, index: usize) -> Sizes<'c> {
        Sizes { level: &self.config.levels[index], index, ..*self }
    }

    /// Those of each level, from the first upwards.
    pub fn levels(self) -> impl Iterator<Item = Sizes<'c>> {
        (0..self.config.levels.len()).map(move |index| self.at(index))
    }

    pub(crate) fn last(&self) -> Sizes<'c> {
        self.at(self.config.levels.len() - 1)
    }

    pub(crate) fn is_last(&self) -> bool {
        self.index + 1 == self.config.levels.len()
    }

    pub(crate) fn below(&self) -> Option<Sizes<'c>> {
        self.index.checked_sub(1).map(|index| self.at(index))
    }

    pub(crate) fn is_per_position(&self) -> bool {
        self.level.nodes == Nodes::PerPosition
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        self.level.belief.format == BeliefFormat::Probability
    }

    /// Whether a table tells the forgotten columns. Weights of 0 need none.
    pub(crate) fn marks_forgotten(&self) -> bool {
        self.level.columns.forget_below > 0 && !self.has_probabilities()
    }

    pub(crate) fn moves_columns(&self) -> bool {
        self.index == 0 && !self.level.columns.fixed
    }

    pub(crate) fn nodes(&self) -> usize {
        self.config.nodes(self.index)
    }

    /// The windows of an image that each node takes.
    pub(crate) fn node_windows(&self) -> usize {
        self.config.positions(self.index) / self.nodes()
    }

    /// The windows that a node takes between two temporal gaps, as rows and the windows in a row.
    /// A row of a zig-zag is one move, so that the same window's past lies above it.
    pub(crate) fn scan_shape(&self) -> (usize, usize) {
        let (image, window) = (self.config.image, self.level.window);
        match self.level.scan {
            Scan::Raster => {
                (window.scan_positions(image.height), window.scan_positions(image.width))
            }
            Scan::Zigzag => ((2 * self.level.scan_reach + 1).pow(2), self.node_windows()),
        }
    }

    pub(crate) fn pixels(&self) -> Ty {
        Ty::unsigned(self.config.image.pixel_bits).lanes(self.config.image.pixels())
    }

    pub(crate) fn label(&self) -> Ty {
        Ty::index(self.config.classes)
    }

    /// What travels with an image: its label, and above that whether its packet was malformed.
    pub(crate) fn tag(&self) -> Ty {
        Ty::unsigned(self.label().width + 1)
    }

    /// A column: a filtered window, or a group for each child.
    pub(crate) fn elements(&self) -> Ty {
        let bits = self.config.image.pixel_bits;
        let element = match (self.below(), self.level.filter) {
            (Some(below), _) => below.group(),
            (None, Filter::None) => Ty::unsigned(bits),
            (None, Filter::Sobel) => Ty::signed(bits + 1),
        };
        element.lanes(self.level.elements())
    }

    /// How a node compares a window with its columns.
    pub(super) fn matcher(&self) -> Matcher {
        let metric = match (self.below(), self.level.distance) {
            (Some(below), _) => Metric::Costs(below.belief()),
            (None, Distance::Absolute) => Metric::Absolute,
            (None, Distance::Squared) => Metric::Squared,
        };
        let (capacity, lanes) = (self.level.columns.capacity, self.level.parallel_columns);
        Matcher { metric, column: self.elements(), capacity, lanes }
    }

    pub(crate) fn column(&self) -> Ty {
        Ty::index(self.level.columns.capacity)
    }

    pub(crate) fn column_count(&self) -> Ty {
        Ty::up_to(self.level.columns.capacity)
    }

    /// Cycles that a window takes to meet a full column memory.
    pub(crate) fn column_words(&self) -> usize {
        self.matcher().words()
    }

    pub(crate) fn distance(&self) -> Ty {
        self.matcher().distance()
    }

    pub(crate) fn group(&self) -> Ty {
        Ty::index(self.level.groups.count)
    }

    pub(crate) fn largest_penalty(&self) -> u32 {
        self.level.pcg.penalty * (self.level.pcg.seen_bits - 1)
    }

    pub(crate) fn penalty(&self) -> Ty {
        Ty::up_to(self.largest_penalty() as usize)
    }

    /// A column's row of the weight matrix.
    pub(crate) fn group_weights(&self) -> Ty {
        Ty::unsigned(self.level.pcg.weight_bits).lanes(self.level.groups.count)
    }

    /// A distance plus a penalty. All ones is above any real cost, and stands for no column.
    pub(crate) fn cost(&self) -> Ty {
        Ty::unsigned(bits_for(self.matcher().largest() + u64::from(self.largest_penalty()) + 1))
    }

    /// One window's belief in each group.
    pub(crate) fn belief(&self) -> Ty {
        Ty::unsigned(self.level.belief.bits).lanes(self.level.groups.count)
    }

    /// The winning group of each window.
    pub(crate) fn winners(&self) -> Ty {
        self.group().lanes(self.config.positions(self.index))
    }

    /// Every window's belief in each group.
    pub(crate) fn beliefs(&self) -> Ty {
        self.belief().lanes(self.belief().lanes * self.config.positions(self.index))
    }

    /// The lanes of `ty` once for each node.
    pub(crate) fn of_all_nodes(&self, ty: Ty) -> Ty {
        ty.lanes(ty.lanes * self.nodes())
    }

    /// A 1-bit input that only a learning core has; otherwise the constant 0.
    pub(crate) fn learning_input<'m>(&self, m: &'m Builder, name: &str, doc: &str) -> Signal<'m> {
        if self.learns { m.input(name, Ty::BIT).doc(doc) } else { m.bit(false) }
    }

    /// The node whose tables the host reaches.
    pub(crate) fn node_input<'m>(&self, m: &'m Builder) -> Signal<'m> {
        let most = self.levels().map(|level| level.nodes()).max().unwrap_or(1);
        m.input("host_node", Ty::index(most))
    }

    /// The level that a phase trains: an input, if there is a choice.
    pub(crate) fn level_input<'m>(&self, m: &'m Builder) -> Signal<'m> {
        match self.config.levels.len() {
            1 => m.bit(false),
            levels => m.input("mode_level", Ty::index(levels)).doc("the level in training"),
        }
    }
}
