//! One class of the PCW: its score, and how its weights move.
//!
//! Ports: a word of `activations` and `weights`; `restart`, and `valid` after the
//! [`product_tree`]'s latency; `score`, a cycle after that. To learn: `steps`, `raise` and `lower`
//! give `updated` in the same cycle.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::{Sizes, activation};
use crate::parts::tree::{ArgMin, Tree};

pub(super) fn product_tree(sizes: &Sizes) -> Tree {
    Tree::sum(sizes.score_lanes(), 2)
}

/// The search for the best class.
pub(super) fn contest(sizes: &Sizes) -> ArgMin {
    ArgMin::new(sizes.config.classes, sizes.scores().width)
}

/// An image's label, and whether its packet was malformed.
pub(super) fn split_tag(tag: Signal<'_>) -> (Signal<'_>, Signal<'_>) {
    (tag.resize(tag.width() - 1).named("label"), tag.bit(tag.width() - 1).named("malformed"))
}

/// Declares the payload of the stream `scores`. A malformed image has none.
pub(super) fn show<'m>(scores: Signal<'m>, best_class: Signal<'m>, malformed: Signal<'m>) {
    let m = scores.builder();
    m.output("scores_values", (!malformed).mux(scores, 0));
    m.output("scores_tag", malformed.above((!malformed).mux(best_class, 0)))
        .doc("{malformed, class}");
}

/// Makes the module.
pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (top, tree) = (&sizes.config.top, product_tree(sizes));
    let m = Builder::new(
        "class_score",
        "One class: sums activation times weight, and moves the weights in training.",
    );
    let activations = m.input("activations", sizes.activations());
    let weights = m.input("weights", sizes.weights().lanes(sizes.score_lanes()));
    let restart = m.input("restart", Ty::BIT);
    let valid =
        m.input("valid", Ty::BIT).doc(&format!("{} cycles after the weights", tree.latency()));
    let score = m.register("score", sizes.scores().lanes(1));
    let products = tree.build("sum", activations.to_signed().times(weights).named("product"));
    m.when(restart, || score.set(0))
        .or_when(valid, || score.set(score + products.resize(score.width())));
    m.output("score", score);

    if sizes.learns {
        let steps = m.input("steps", activation::steps_type(sizes));
        let (raise, lower) = (m.input("raise", Ty::BIT), m.input("lower", Ty::BIT));
        let width = weights.width().max(steps.width() + 1) + 1;
        // The sign goes on the narrow step, so that one adder serves both directions.
        let steps = (raise | lower).mux(steps, 0).to_signed().named("step");
        let change = lower.mux(m.constant(steps.ty(), 0) - steps, steps).named("change");
        let moved = (weights.resize(width) + change.resize(width)).named("moved");
        let limit = i64::from(top.max_weight());
        m.output("updated", moved.min(limit).max(-limit).named("clamped").resize(weights.width()));
    }
    m.finish()
}

/// What an image's scores say should be learned, from the cycle after they have settled.
pub(super) struct Lesson<'m> {
    /// For each class, whether its weights go up.
    pub raise: Signal<'m>,
    /// For each class, whether they go down.
    pub lower: Signal<'m>,
    /// The true class does not lead by the margin.
    pub close: Signal<'m>,
}

impl<'m> Lesson<'m> {
    pub fn new(
        sizes: &Sizes,
        scores: Signal<'m>,
        rival: Signal<'m>,
        label: Signal<'m>,
        is_label: Signal<'m>,
        settled: Signal<'m>,
    ) -> Lesson<'m> {
        let (top, width) = (&sizes.config.top, scores.width() + 1);
        let margin = i128::from(top.update_margin);
        let own = scores.select(label, 1).staged("own_score");
        let lead = (own.resize(width) - rival.resize(width)).named("lead");
        Lesson {
            raise: (is_label & scores.at_most(margin)).sampled("raise", settled),
            lower: (!is_label & !scores.at_most(-margin - 1)).sampled("lower", settled),
            close: lead.at_most(top.insert_margin.into()).sampled("close", settled),
        }
    }
}
