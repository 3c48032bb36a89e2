//! Inhibition: picks the active columns from the strengths.
//!
//! Each lane of the scan keeps its own sorted list of the best K, so the scan never stalls. The
//! lists are then merged.
//!
//! Ports: the pooler's start; the last [`Stage`] that the layer has; `chosen_*`, a rank in every
//! other cycle, and then the pulse `chosen_done`. Latency: [`latency`].

use std::sync::Arc;

use anyhow::Result;
use htm_config::cla::Local;
use netlist::{Builder, Module, ReduceOp, Signal, Ty};

use super::LayerSizes;
use super::strength::Stage;
use crate::parts::numbers::{one_hot, scaled, wrapping_counter};
use crate::parts::walk::{REVISION_CYCLES, Walk};

/// A column is chosen two cycles after its turn, and then taught.
const DRAIN: usize = 2 + REVISION_CYCLES;

fn local_latency(layer: &LayerSizes) -> usize {
    layer.pooler.local.map_or(0, |local| local.radius.div_ceil(layer.pooler.parallel_columns) + 3)
}

/// Cycles from the last word of strengths to `chosen_done`.
pub(super) fn latency(layer: &LayerSizes) -> usize {
    local_latency(layer) + Walk::cycles(layer.ranks(), true, DRAIN)
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(&layer.module_name("inhibition"), "Picks the strongest columns.");
    let (ranks, lanes) = (layer.ranks(), layer.pooler.parallel_columns);
    let start = layer.pooler_start(&m);
    let (valid, offered) = Stage::Strength.inputs(&m, layer);
    let valid = valid.delayed_reset("valid", local_latency(layer));
    let offered = layer.pooler.local.map_or(offered, |local| among_neighbours(offered, local));
    let (word, last_word) = wrapping_counter("word", layer.column_words(), valid);

    let merging = m.register_reset("merging", Ty::BIT, 0);
    let merge = Walk::new("rank", ranks, merging, m.bit(true), DRAIN);
    merging.set((valid & last_word) | (merging & !merge.done));
    let list = |name, ty: Ty| m.register(name, ty.lanes(ranks * lanes)).doc("rank by rank");
    let (strengths, words) = (list("strengths", offered.ty()), list("words", word.ty()));

    // Inverted, so that the largest key has the lowest column.
    let numbers = m.lane_numbers(lanes);
    let heads = strengths.slice(0, lanes).above(!words.slice(0, lanes)).above(!numbers);
    let best = heads.named("heads").reduce(ReduceOp::Max, lanes).sampled("best", merge.valid);
    let best_lane = (!best.bits(0, numbers.width())).named("best_lane");
    let best_word = (!best.bits(numbers.width(), word.width())).named("best_word");
    let found = (best >> (numbers.width() + word.width())).is_not(0).named("found");
    let takes = merge.valid.staged_reset("takes");

    let beats = offered.tile(ranks).gt(strengths).named("beats");
    let pushed = beats.pad(lanes, 0).slice(0, ranks * lanes).named("pushed");
    let taken = one_hot(best_lane, lanes).tile(ranks).named("taken");
    for (list, new) in [(strengths, offered.tile(ranks)), (words, word)] {
        let earlier = list.pad(0, lanes).slice(lanes, ranks * lanes);
        let later = list.pad(lanes, 0).slice(0, ranks * lanes);
        m.when(start, || list.set(0))
            .or_when(valid, || list.set(beats.mux(pushed.mux(later, new), list)))
            .or_when(takes, || list.set(taken.mux(earlier, list)));
    }

    let width = layer.column().width;
    let column = scaled(best_word, lanes, width) + best_lane.resize(width);
    m.output("chosen_valid", takes.staged_reset("chosen"));
    m.output("chosen_present", (takes & found).staged_reset("present")).doc("with a column");
    m.output("chosen_column", column.staged("column")).doc("0 without one");
    m.output("chosen_done", merge.done);
    m.cover("too few columns are candidates", takes & !found);
    m.finish()
}

/// Zeroes the strengths that too many neighbours beat. The zeros between scans pad both ends.
fn among_neighbours(strengths: Signal<'_>, local: Local) -> Signal<'_> {
    let (m, lanes, radius) = (strengths.builder(), strengths.lanes(), local.radius);
    let middle = radius.div_ceil(lanes) * lanes;
    let row = m.register_reset("row", strengths.ty().lanes(2 * middle + lanes), 0);
    row.set(m.join(&[row.slice(lanes, 2 * middle), strengths]));
    let own = row.slice(middle, lanes).named("own");
    let side = |start| row.shuffle(start, &[(lanes, 1), (radius, 1)]);
    let below = side(middle - radius).ge(own.repeat(radius)).reduce(ReduceOp::Sum, radius);
    let above = side(middle + 1).gt(own.repeat(radius)).reduce(ReduceOp::Sum, radius);
    let width = below.width() + 1;
    let beaten = below.staged("below").resize(width) + above.staged("above").resize(width);
    let (stays, own) = (beaten.at_most(local.winners as i128 - 1), own.staged("judged"));
    m.cover("neighbours inhibit a column", (!stays & own.is_not(0)).any());
    stays.mux(own, 0).staged("survivors")
}
