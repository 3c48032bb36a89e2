//! The widths and depths of the top node. They are the same from any level's [`Sizes`].

use htm_config::TopKind;
use netlist::{Ty, index_bits};

use super::Sizes;
use super::distance::{Matcher, Metric};

/// Bits of an activation of a top column.
pub(super) const ACTIVATION_BITS: u32 = 8;

impl Sizes<'_> {
    pub(crate) fn is_linear(&self) -> bool {
        self.config.top.kind == TopKind::Linear
    }

    pub(crate) fn is_nearest(&self) -> bool {
        self.config.top.kind == TopKind::Nearest
    }

    /// How the node compares an image's beliefs with its stored columns.
    pub(super) fn top_matcher(&self) -> Matcher {
        let (top, last) = (&self.config.top, self.last());
        let (metric, column) = if self.is_nearest() {
            (Metric::Squared, last.beliefs())
        } else {
            (Metric::Costs(last.belief()), last.winners())
        };
        Matcher { metric, column, capacity: top.capacity, lanes: top.parallel_matches }
    }

    pub(crate) fn top_count(&self) -> Ty {
        Ty::up_to(self.config.top_capacity())
    }

    /// Cycles that an image takes to meet all the stored columns.
    pub(crate) fn match_words(&self) -> usize {
        if self.is_linear() { 0 } else { self.top_matcher().words() }
    }

    /// Top columns that are scored in one cycle.
    pub(crate) fn score_lanes(&self) -> usize {
        let top = &self.config.top;
        if self.is_linear() { top.parallel_groups } else { top.parallel_scores }
    }

    /// Cycles that all the columns take to be scored.
    pub(crate) fn score_words(&self) -> usize {
        if self.is_nearest() { 0 } else { self.config.top_capacity().div_ceil(self.score_lanes()) }
    }

    /// The activations of the top columns that are scored in one cycle.
    pub(crate) fn activations(&self) -> Ty {
        let bits = if self.is_linear() { self.last().belief().width } else { ACTIVATION_BITS };
        Ty::unsigned(bits).lanes(self.score_lanes())
    }

    pub(crate) fn energy(&self) -> Ty {
        self.top_matcher().distance()
    }

    /// A top column's weight for each class.
    pub(crate) fn weights(&self) -> Ty {
        Ty::signed(self.config.top.weight_bits).lanes(self.config.classes)
    }

    pub(crate) fn priors(&self) -> Ty {
        Ty::unsigned(self.config.top.prior_bits).lanes(self.config.classes)
    }

    /// A score for each class. No sum of products is as low as the type's minimum.
    pub(crate) fn scores(&self) -> Ty {
        let growth = match self.config.top_capacity() {
            _ if self.is_nearest() => self.priors().width,
            1 => self.activations().width,
            capacity => self.activations().width + index_bits(capacity),
        };
        self.weights().with_width(self.weights().width + growth)
    }

    pub(crate) fn epoch(&self) -> Ty {
        Ty::index(self.config.top.epochs)
    }
}
