//! Prediction-assisted inhibition: marks the predicted columns, and adds to their overlaps.
//!
//! It goes through the list of matching segments before the memory does, and the pooler waits.
//!
//! Ports: `scan_start`; `match_*`, which it takes while `assist_listing`, and `owner_cell`; the
//! pulse `matches_rewind`; the pulse `assist_ready`, once that and `input_valid` have come;
//! `overlap_*` in and `assisted_*` out. Latency: a cycle a match, and [`latency`] for an overlap.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::strength::Stage;
use super::{LayerSizes, feed};
use crate::parts::numbers::{all_arrived, wrapping_counter};

/// Cycles from an overlap to its assisted value.
pub(super) fn latency(layer: &LayerSizes) -> usize {
    usize::from(layer.is_assisted())
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(&layer.module_name("assist"), "Favours the columns that are predicted.");
    let (lanes, words) = (layer.pooler.parallel_columns, layer.column_words());
    let start = m.input("scan_start", Ty::BIT);
    let listing = m.register_reset("listing", Ty::BIT, 0);
    let listed = (listing & m.input("matches_done", Ty::BIT)).named("listed");
    listing.set(start | (listing & !listed));
    let predicts = listing & m.input("match_valid", Ty::BIT) & m.input("match_active", Ty::BIT);
    m.output("assist_listing", listing);
    m.output("assist_owner_read", predicts);
    m.output("matches_rewind", listed);
    let arrivals = m.join(&[listed, m.input(&layer.port("input_valid"), Ty::BIT)]);
    m.output("assist_ready", all_arrived("ready", arrivals));

    let column = layer.split_cell(m.input("owner_cell", layer.cell())).0;
    let owned = predicts.staged_reset("owned");
    let predicted = feed::map("predicted", layer.pooler.columns, start, owned, column);

    let (valid, overlaps) = Stage::Overlap.inputs(&m, layer);
    let (word, _) = wrapping_counter("word", words, valid);
    let marks = predicted.pad(0, words * lanes - layer.pooler.columns).select(word, lanes);
    let gains = (marks & overlaps.is_not(0)).named("gains");
    let plain = overlaps.resize(Stage::Assisted.word(layer).width);
    let assisted = gains.mux(plain + layer.pooler.assist, plain);
    Stage::Assisted.output(valid.staged_reset("valid"), assisted.staged_reset("assisted"));
    m.cover("a predicted column is assisted", gains.any());
    m.finish()
}
