//! Boosting: keeps each column's duty, and strengthens the columns that lack it.
//!
//! Ports: `overlap_*` in and `strength_*` out, a word of columns in each cycle; `chosen_*`;
//! `boost_busy` while it halves the duties. Latency: [`latency`], and [`halving_cycles`].

use std::sync::Arc;

use anyhow::{Context, Result};
use netlist::{Builder, Module, Ty};

use super::LayerSizes;
use super::clear::{self, Sweep};
use super::state::LayerTableId;
use super::strength::Stage;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{capped, scaled, wrapping_counter};
use crate::parts::table::WordAccess;
use crate::parts::walk::{REVISION_CYCLES, Visit, Walk};

/// The factor of a column that lacks nothing.
const UNBOOSTED: usize = 16;

/// Cycles from an overlap to its strength.
pub(super) fn latency(layer: &LayerSizes) -> usize {
    layer.pooler.boost.map_or(0, |_| 4)
}

/// The cycles for which it is busy once a period.
pub(super) fn halving_cycles(layer: &LayerSizes) -> usize {
    layer.pooler.boost.map_or(0, |_| Walk::cycles(layer.pooler.columns, true, REVISION_CYCLES))
}

pub(super) fn largest_factor(layer: &LayerSizes) -> usize {
    layer.pooler.boost.map_or(1, |boost| UNBOOSTED + (boost.strength * boost.min_duty) as usize)
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let keys = layer.pooler.boost.context("this layer has no boost")?;
    let m = Builder::new(&layer.module_name("boost"), "Favours columns that are seldom active.");
    let (valid, overlaps) = Stage::Assisted.inputs(&m, layer);
    let learns = m.input("step_learns", Ty::BIT);
    let chosen = m.input("chosen_present", Ty::BIT) & learns;
    let column = m.input("chosen_column", layer.column());
    let ticks = (m.input("chosen_done", Ty::BIT) & learns).named("ticks");

    let table = layer.table(LayerTableId::DutyClock);
    let clock = m.register("duty_clock", table.row);
    let (loads, loaded) = HostPort::fixed(&m, table).registers(clock);
    let is_due = clock.is(keys.period - 1).named("is_due");
    m.when(clear::start(&m), || clock.set(0))
        .or_when(loads, || clock.set(loaded))
        .or_when(ticks, || clock.set((!is_due).mux(clock + 1, 0)));
    let halving = m.register_reset("halving", Ty::BIT, 0);
    let all = Walk::new("halved", layer.pooler.columns, halving, m.bit(true), REVISION_CYCLES);
    halving.set((ticks & is_due) | (halving & !all.done));
    m.output("boost_busy", halving);

    let (address, _) = wrapping_counter("word", layer.column_words(), valid);
    let words = WordAccess::reading(valid, address).map(|word| (overlaps.lanes(), word));
    let index = halving.mux(all.index, column);
    let (table, sweep) = (layer.table(LayerTableId::Duties), Sweep::inputs(&m));
    let visit = Visit { valid: chosen | all.valid, index, revises: m.bit(true) };
    let duty = visit.on("duty", table.row, |own| sweep.table(table, own, words));
    duty.revised.drive(halving.mux((duty.row >> 1).resize(duty.row.width()), duty.row + 1));

    let met = capped(duty.word, keys.min_duty.into()).staged("met");
    let lack = (m.constant(met.ty(), keys.min_duty) - met).named("lack");
    let width = Ty::up_to(largest_factor(layer)).width;
    let factor = (scaled(lack, keys.strength as usize, width) + UNBOOSTED).staged("factor");
    let overlaps = overlaps.delayed_reset("overlaps", 3);
    // A lane without a column has no duty, and no overlap either.
    let product =
        overlaps.is_not(0).mux(overlaps.times(factor).resize(Stage::Strength.word(layer).width), 0);
    let valid = valid.delayed_reset("valid", latency(layer));
    Stage::Strength.output(valid, product.staged_reset("strengths"));
    m.cover("a column is boosted", (overlaps.is_not(0) & factor.is_not(UNBOOSTED)).any());
    m.cover("the duties are halved", all.done);
    m.finish()
}
