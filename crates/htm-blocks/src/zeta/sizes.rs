//! The widths and depths that a config implies, which neighbouring blocks must agree on.

use htm_config::{Filter, Level, TopKind, ZetaConfig};
use netlist::{Builder, Signal, Ty, bits_for, index_bits};

use crate::Variant;

/// Bits of an activation of a top column.
pub(crate) const ACTIVATION_BITS: u32 = 8;

/// A valid config and the kind of core to make of it.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<'c> {
    /// The config.
    pub config: &'c ZetaConfig,
    /// The level whose blocks are being made.
    pub level: &'c Level,
    /// Whether the core has the hardware to learn.
    pub learns: bool,
}

impl<'c> Sizes<'c> {
    /// `config` must have passed validation.
    pub fn new(config: &'c ZetaConfig, variant: Variant) -> Sizes<'c> {
        Sizes { config, level: &config.levels[0], learns: variant == Variant::Learning }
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

    /// A filtered window, and a column's centre.
    pub(crate) fn elements(&self) -> Ty {
        let bits = self.config.image.pixel_bits;
        let element = match self.level.filter {
            Filter::None => Ty::unsigned(bits),
            Filter::Sobel => Ty::signed(bits + 1),
        };
        element.lanes(self.level.elements())
    }

    pub(crate) fn column(&self) -> Ty {
        Ty::index(self.level.columns.capacity)
    }

    pub(crate) fn column_count(&self) -> Ty {
        Ty::up_to(self.level.columns.capacity)
    }

    /// Cycles that a window takes to meet a full column memory.
    pub(crate) fn column_words(&self) -> usize {
        self.level.columns.capacity.div_ceil(self.level.parallel_columns)
    }

    fn largest_distance(&self) -> u64 {
        self.elements().lanes as u64 * self.elements().mask()
    }

    pub(crate) fn distance(&self) -> Ty {
        Ty::unsigned(bits_for(self.largest_distance()))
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

    /// A distance plus a penalty. All ones is above any real cost, and stands for no column.
    pub(crate) fn cost(&self) -> Ty {
        Ty::unsigned(bits_for(self.largest_distance() + u64::from(self.largest_penalty()) + 1))
    }

    /// One window's belief in each group.
    pub(crate) fn belief(&self) -> Ty {
        Ty::unsigned(self.level.belief.bits).lanes(self.level.groups.count)
    }

    /// A top column: the winning group of each window.
    pub(crate) fn winners(&self) -> Ty {
        self.group().lanes(self.config.windows())
    }

    /// Every window's belief in each group.
    pub(crate) fn beliefs(&self) -> Ty {
        self.belief().lanes(self.belief().lanes * self.config.windows())
    }

    pub(crate) fn top_count(&self) -> Ty {
        Ty::up_to(self.config.top_capacity())
    }

    pub(crate) fn match_words(&self) -> usize {
        let top = &self.config.top;
        if self.is_linear() { 0 } else { top.capacity.div_ceil(top.parallel_matches) }
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.config.top.kind == TopKind::Linear
    }

    /// Top columns that are scored in one cycle.
    pub(crate) fn score_lanes(&self) -> usize {
        let top = &self.config.top;
        if self.is_linear() { top.parallel_groups } else { top.parallel_scores }
    }

    pub(crate) fn score_words(&self) -> usize {
        self.config.top_capacity().div_ceil(self.score_lanes())
    }

    /// The activations of the top columns that are scored in one cycle.
    pub(crate) fn activations(&self) -> Ty {
        let bits = if self.is_linear() { self.belief().width } else { ACTIVATION_BITS };
        Ty::unsigned(bits).lanes(self.score_lanes())
    }

    pub(crate) fn energy(&self) -> Ty {
        Ty::unsigned(bits_for(self.config.windows() as u64 * self.belief().mask()))
    }

    /// A top column's weight for each class.
    pub(crate) fn weights(&self) -> Ty {
        Ty::signed(self.config.top.weight_bits).lanes(self.config.classes)
    }

    /// A score for each class. No real score is as low as the type's minimum.
    pub(crate) fn scores(&self) -> Ty {
        let capacity = self.config.top_capacity();
        let growth = if capacity > 1 { index_bits(capacity) } else { 0 };
        Ty::signed(self.config.top.weight_bits + self.activations().width + growth)
            .lanes(self.config.classes)
    }

    pub(crate) fn epoch(&self) -> Ty {
        Ty::index(self.config.top.epochs)
    }
}

impl Sizes<'_> {
    /// A 1-bit input that only a learning core has; otherwise the constant 0.
    pub(crate) fn learning_input<'m>(&self, m: &'m Builder, name: &str, doc: &str) -> Signal<'m> {
        if self.learns { m.input(name, Ty::BIT).doc(doc) } else { m.bit(false) }
    }
}
