//! The predictor. For each horizon it makes up to three passes over a step's features: it recalls
//! the old forecast, corrects its weights, and forecasts from this step.
//!
//! Ports: the pulses `predictor_start` and `predictor_done`; `step_*` and `history_age`; `base_*`
//! and `past_values`; the features; `listing_*` and `listed_*` for the input bits; `predictions`.
//! Latency: [`cycles`].

use std::sync::Arc;

use anyhow::{Context, Result};
use htm_config::cla::Predictor;
use netlist::{Builder, Module, Signal, Ty, bits_for};

use super::clear::Sweep;
use super::features::{self, Features};
use super::sizes::VALUE;
use super::state::TableId;
use super::{Sizes, encoder};
use crate::parts::numbers::{clamped, one_hot, wrapping_counter};
use crate::parts::walk::{REVISION_CYCLES, Visit};

/// The least and the most cycles from `predictor_start` to `predictor_done`.
pub(super) fn cycles(sizes: &Sizes) -> (usize, usize) {
    let pass = |slow: bool| {
        let pace =
            |field: &htm_config::cla::Field| usize::from(field.weight_shift > 0) << slow as u32;
        let (least, most) = encoder::cycles(sizes, pace);
        let listing = |cycles| usize::from(sizes.weighs_inputs()) * (cycles + REVISION_CYCLES);
        let walk = features::cycles(&sizes.predictor_layer(), slow);
        (walk + listing(least), walk + listing(most))
    };
    let horizons = sizes.config.horizons().len();
    let (least, most) = pass(false);
    (horizons * (least + 5), horizons * (2 * most + pass(true).1 + 11))
}

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let keys = sizes.config.predictor.as_ref().context("this core has no predictor")?;
    let m = Builder::new(
        "predictor",
        "Predicts the first field as its value now plus a sum of weights, which it corrects.",
    );
    let (layer, horizons) = (&sizes.predictor_layer(), keys.horizons.len());
    let start = m.input("predictor_start", Ty::BIT);
    let (learns, age) = (m.input("step_learns", Ty::BIT), m.input("history_age", sizes.ago()));
    let (_, [idle, choose, fetch, ranks, bits, add, clamp, conclude, limit]) = m.fsm(
        "state",
        ["idle", "choose", "fetch", "ranks", "bits", "add", "clamp", "conclude", "limit"],
    );
    let (_, [present, past, correction]) = m.fsm("pass", ["present", "past", "correction"]);
    let concludes = (conclude.active() & present.active()).named("concludes");
    let (lane, last_lane) = wrapping_counter("lane", horizons, concludes);
    let horizon = m.constants(sizes.ago(), keys.horizons.iter().map(|&steps| steps as i64));
    let horizon = horizon.select(lane, 1).named("horizon");
    let ago = (!present.active()).mux(horizon, 0).named("ago");

    m.output("base_read", fetch.active());
    m.output("base_ago", ago);
    let values = m.input("past_values", VALUE.lanes(sizes.valued_fields().len()));
    let base = values.lane(0).sampled("base", fetch.active().staged_reset("fetched"));
    let features = Features::ask("predictor", layer, ranks.active(), ago, correction.active());
    let walked = (ranks.active() & features.done).named("walked");
    let fixed = |shift: u32| m.constant(encoder::SHIFT, shift);
    let mut kinds = vec![
        ("column", TableId::PredictorColumns, features.columns, fixed(keys.column_shift)),
        ("cell", TableId::PredictorCells, features.cells, fixed(keys.cell_shift)),
    ];
    if sizes.weighs_inputs() {
        m.output("listing_start", walked);
        m.output("listing_ago", ago);
        let revises = m.output("listing_slow", correction.active());
        let valid = m.input("listed_valid", Ty::BIT);
        let index = m.input("listed_bit", Ty::index(sizes.layer.inputs));
        let shift = m.input("listed_shift", encoder::SHIFT).delayed("shift", REVISION_CYCLES - 1);
        kinds.push(("bit", TableId::PredictorInputs, Visit { valid, index, revises }, shift));
        let listed = m.input("listed_done", Ty::BIT).delayed_reset("listed", REVISION_CYCLES);
        bits.run(|| _ = m.when(listed, || add.enter()));
    }

    let most_features = 2 * layer.ranks() + usize::from(sizes.weighs_inputs()) * sizes.layer.inputs;
    let sum = m.register("sum", Ty::signed(keys.weight_bits + bits_for(most_features as u64)));
    let width = sum.width().max(VALUE.width + 1) + 1;
    let offset = (sum >> keys.fraction_bits).resize(width);
    let total = (base.to_signed().resize(width) + offset).sampled("total", add.active());
    let forecast = clamped(total, 0, VALUE.max(), VALUE).sampled("forecast", clamp.active());
    let miss = sizes.first_value(&m).to_signed() - forecast.to_signed();
    let miss = miss.sampled("miss", conclude.active());
    let most = i128::from(keys.error_limit);
    let error = clamped(miss, -most, most, miss.ty()).sampled("error", limit.active());

    let (sweep, mut terms) = (Sweep::inputs(&m), Vec::new());
    for (name, id, visit, shift) in kinds {
        let Some(table) = sizes.table(id) else { continue };
        let weights = sweep.visited(name, table, visit);
        let weight = weights.row.select(lane, 1).named(&format!("{name}_weight"));
        let change = change(keys, error, shift).staged(&format!("{name}_change"));
        let width = weight.width().max(change.width()) + 1;
        let (moved, most) =
            (weight.resize(width) + change.resize(width), i128::from(keys.max_weight()));
        let corrected = clamped(moved.named(&format!("{name}_moved")), -most, most, weight.ty());
        weights.revised.drive(one_hot(lane, horizons).mux(corrected, weights.row));
        terms.push(weights.valid.mux(weight, 0));
        m.cover(&format!("a {name}'s weight saturates"), weights.writes & !moved.at_most(most));
    }
    let term = m.join(&terms).sum().staged("term").resize(sum.width());
    m.when(fetch.active(), || sum.set(0)).otherwise(|| sum.set(sum + term));

    let predictions = m.register("predictions", VALUE.lanes(horizons));
    idle.run(|| _ = m.when(start, || choose.enter()));
    choose.run(|| {
        m.when(learns & horizon.le(age), || past.enter());
        fetch.enter();
    });
    fetch.run(|| ranks.enter());
    ranks.run(|| _ = m.when(walked, || if sizes.weighs_inputs() { bits } else { add }.enter()));
    add.run(|| {
        m.when(correction.active(), || {
            present.enter();
            fetch.enter();
        })
        .otherwise(|| clamp.enter());
    });
    clamp.run(|| conclude.enter());
    conclude.run(|| {
        m.when(past.active(), || limit.enter()).otherwise(|| {
            predictions.set(one_hot(lane, horizons).mux(forecast, predictions));
            m.when(last_lane, || idle.enter()).otherwise(|| choose.enter());
        });
    });
    limit.run(|| {
        correction.enter();
        ranks.enter();
    });
    m.output("predictions", predictions);
    m.output("predictor_done", concludes & last_lane);
    m.cover("a forecast is clamped", clamp.active() & (total.lt(0) | total.gt(VALUE.max())));
    m.finish()
}

/// What a weight gains: the error in a weight's units, over 2^`shift`, rounded.
fn change<'m>(keys: &Predictor, error: Signal<'m>, shift: Signal<'m>) -> Signal<'m> {
    let doubled = error << (keys.fraction_bits + 1);
    let halves = match shift.as_constant() {
        Some(shift) => doubled >> shift as u32,
        None => doubled.shift_right(shift),
    };
    (halves.resize(halves.width() + 1) + 1) >> 1
}
