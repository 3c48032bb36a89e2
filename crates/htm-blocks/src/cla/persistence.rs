//! Persistence: each column's strength is a trace that follows its overlap slowly.
//!
//! The scan never stalls and the memory has one port, so a memory word holds two words of the scan.
//! It is read in one cycle, and an earlier one is written in the next.
//!
//! Ports: `step_reset`; `overlap_*` or `assisted_*` in and `strength_*` out. Latency: [`latency`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::LayerSizes;
use super::clear::Sweep;
use super::state::LayerTableId;
use super::strength::Stage;
use crate::parts::numbers::{split_low, wrapping_counter};
use crate::parts::table::{RowAccess, WordAccess};

/// The bits of a trace below those of an overlap.
pub(super) const FRACTION_BITS: u32 = 12;
const LATENCY: usize = 4;
/// Cycles from the read of a pair of words to its write. Being odd, it falls between reads.
const WRITE_BACK: usize = LATENCY + 1;

/// Cycles from an overlap to its strength.
pub(super) fn latency(layer: &LayerSizes) -> usize {
    if layer.persists() { LATENCY } else { 0 }
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(&layer.module_name("persistence"), "Smooths each column's overlap.");
    let (ty, table) = (Stage::Strength.word(layer), layer.table(LayerTableId::Traces));
    let reset = m.input("step_reset", Ty::BIT);
    let (valid, overlaps) = Stage::Assisted.inputs(&m, layer);
    let (word, last_word) = wrapping_counter("word", layer.column_words(), valid);
    let (pair, is_second) = split_low(word.resize(word.width() + 1), 2);

    let traces = m.register_reset("traces", ty, 0);
    let read = (valid & !is_second).named("read");
    let write = read.delayed_reset("write", WRITE_BACK);
    let words = WordAccess {
        read,
        address: write.mux(pair.delayed("pair", WRITE_BACK), pair),
        write: Some((write.tile(2 * ty.lanes), m.join(&[traces.staged("first"), traces]))),
    };
    let no_row = RowAccess::reading(m.bit(false), m.bit(false), table.row);
    let stored = Sweep::inputs(&m).table(table, no_row, Some((2 * ty.lanes, words))).word;

    let counts = (valid & !reset & !(layer.spare_lanes(&m) & last_word)).staged_reset("counts");
    let found = stored.select(is_second.staged("is_second"), ty.lanes);
    let old = counts.mux(found, 0).staged_reset("old");
    let target = (overlaps.delayed_reset("overlaps", 2) << FRACTION_BITS).resize(ty.width);
    let change = (target.to_signed() - old.to_signed()).staged_reset("change");
    let change = (change >> layer.pooler.persistence).resize(ty.width).as_unsigned();
    traces.set(old.staged_reset("kept") + change);
    Stage::Strength.output(valid.delayed_reset("valid", LATENCY), traces);
    m.cover("a trace outlasts its overlap", (old.is_not(0) & target.is(0)).any());
    m.finish()
}
