//! The classifier. It sums all classes' weights at once, and then searches the scores in turn.
//!
//! Ports: the pulses `classifier_start` and `classifier_done`; `step_*` and `history_age`; the
//! features; `classifier_class` and `classifier_score`. Latency: [`cycles`].

use std::sync::Arc;

use anyhow::{Context, Result};
use htm_config::cla::Classifier;
use netlist::{Builder, Module, Ty, bits_for};

use super::Sizes;
use super::clear::Sweep;
use super::features::{self, Features};
use super::state::TableId;
use crate::parts::numbers::one_hot;
use crate::parts::walk::Walk;

const SEARCH_DRAIN: usize = 2;

/// A class's score.
pub(super) fn score(sizes: &Sizes, keys: &Classifier) -> Ty {
    Ty::signed(keys.weight_bits + bits_for(2 * sizes.classifier_layer().ranks() as u64))
}

/// The least and the most cycles from `classifier_start` to `classifier_done`.
pub(super) fn cycles(sizes: &Sizes) -> (usize, usize) {
    sizes.config.classifier.map_or((0, 0), |keys| {
        let search = Walk::cycles(keys.classes, false, SEARCH_DRAIN);
        let scoring = features::cycles(&sizes.classifier_layer(), false) + search + 1;
        (scoring, 2 * scoring + features::cycles(&sizes.classifier_layer(), true))
    })
}

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let keys = sizes.config.classifier.context("this core has no classifier")?;
    let m = Builder::new("classifier", "A perceptron on the active columns and predicted cells.");
    let (class, score) = (Ty::index(keys.classes), score(sizes, &keys));
    let start = m.input("classifier_start", Ty::BIT);
    let label = m.input("step_label", class);
    let is_due = m.input("history_age", sizes.ago()).ge(keys.horizon);
    let trains = m.input("step_learns", Ty::BIT) & m.input("step_labelled", Ty::BIT) & is_due;
    let (_, [idle, sum, search, judge, correct]) =
        m.fsm("state", ["idle", "sum", "search", "judge", "correct"]);
    let training = m.register("training", Ty::BIT).doc("the scores are of the labelled step");
    let ago = training.mux(m.constant(sizes.ago(), keys.horizon), 0);
    let walks = sum.active() | correct.active();
    let features =
        Features::ask("classifier", &sizes.classifier_layer(), walks, ago, correct.active());

    let scores = m.register("scores", score.lanes(keys.classes));
    let classes = Walk::new("class", keys.classes, search.active(), m.bit(false), SEARCH_DRAIN);
    let seen = classes.valid.staged_reset("seen");
    let (seen_class, seen_score) =
        (classes.index.staged("seen_class"), scores.select(classes.index, 1).staged("seen_score"));
    let is_label = (training & seen_class.is(label)).named("is_label");
    let label_score = seen_score.sampled("label_score", seen & is_label);
    let best_score = m.register("best_score", score);
    let leads = (seen & !is_label & seen_score.gt(best_score)).named("leads");
    let best_class = seen_class.sampled("best_class", leads);
    // No sum of weights reaches the least score.
    m.when(sum.active(), || best_score.set(score.min()))
        .or_when(leads, || best_score.set(seen_score));
    let lead = label_score.resize(score.width + 1) - best_score.resize(score.width + 1);
    let is_close = lead.staged("lead").at_most(keys.margin.into()).named("is_close");

    let (sweep, most, mut summed) = (Sweep::inputs(&m), keys.max_weight(), scores);
    for (name, id, visit) in [
        ("column", TableId::ClassifierColumns, features.columns),
        ("cell", TableId::ClassifierCells, features.cells),
    ] {
        let Some(table) = sizes.table(id) else { continue };
        let weights = sweep.visited(name, table, visit);
        let gains = one_hot(label, keys.classes) & weights.row.is_not(most);
        let loses = one_hot(best_class, keys.classes) & weights.row.is_not(-most);
        let change = loses.above(gains | loses).as_signed().resize(keys.weight_bits);
        weights.revised.drive(weights.row + change);
        summed = summed + weights.valid.mux(weights.row, 0).resize(score.width);
        m.cover(&format!("a {name}'s weight saturates"), weights.writes & !gains.any());
    }
    m.when(walks, || scores.set(summed)).or_when(!search.active(), || scores.set(0));

    let answers = (judge.active() & !training).named("answers");
    let stops = (judge.active() & !training.mux(is_close, trains)).named("stops");
    let done = m.output("classifier_done", stops | (correct.active() & features.done));
    idle.run(|| {
        training.set(0);
        m.when(start, || sum.enter());
    });
    sum.run(|| _ = m.when(features.done, || search.enter()));
    search.run(|| _ = m.when(classes.done, || judge.enter()));
    judge.run(|| {
        training.set(1);
        m.when(training, || correct.enter()).otherwise(|| sum.enter());
    });
    m.when(done, || idle.enter());
    m.output("classifier_class", best_class.sampled("answer", answers));
    m.output("classifier_score", best_score.sampled("answer_score", answers));
    m.cover("the label leads by more than the margin", stops & training);
    m.finish()
}
