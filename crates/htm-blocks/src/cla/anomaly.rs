//! The anomaly level, the range rule and the alarm.
//!
//! Ports: the pulse `activity_settled` starts it, with `activity_*` and `step_*`; `anomaly_level`,
//! `anomaly_out_of_range` and `anomaly_alarm` hold once `anomaly_busy` falls; the alarm event.
//! Latency: 0 cycles in a gap, and at most [`most_cycles`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::Sizes;
use super::activity::Ranks;
use super::clear::{self, Sweep};
use super::packets::LEVEL;
use super::sizes::VALUE;
use super::state::{BINS, TableId};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{clamped, floor_log2, lowered, pulse_line, scaled};
use crate::parts::walk::{REVISION_CYCLES, Visit, Walk};

const MEAN: Ty = Ty::unsigned(18);
const TOTAL: Ty = Ty::unsigned(12);
/// The steps before there is a level.
const WARM_UP: u32 = 64;
/// Cycles from a rank's turn until its rarity is summed.
const RARITY_DRAIN: usize = 7;
/// Cycles from that sum until the mean's bin is known.
const SMOOTHING_CYCLES: usize = 4;

/// The cycles for which it is busy in a step that learns.
pub(super) fn usual_cycles(sizes: &Sizes) -> usize {
    Walk::cycles(sizes.layer.ranks(), true, RARITY_DRAIN)
        + SMOOTHING_CYCLES
        + Walk::cycles(BINS, true, REVISION_CYCLES + 1)
        + 1
}

/// The same if the step halves `wins`.
pub(super) fn most_cycles(sizes: &Sizes) -> usize {
    usual_cycles(sizes) + Walk::cycles(sizes.layer.pooler.columns, true, REVISION_CYCLES)
}

/// 8 log2(x), roughly, in 8 bits.
fn lg(x: Signal<'_>) -> Signal<'_> {
    let whole = floor_log2(x);
    whole.above((x << 3).shift_right(whole).resize(3)).resize(8)
}

fn halved(value: Signal<'_>) -> Signal<'_> {
    (value >> 1).resize(value.width())
}

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "anomaly",
        "Weighs the bursting columns by their rarity, smooths that, and ranks it in a histogram.",
    );
    let (keys, layer) = (sizes.config.anomaly, &sizes.layer);
    let start = m.input("activity_settled", Ty::BIT);
    let (gap, learns) = (m.input("step_gap", Ty::BIT), m.input("step_learns", Ty::BIT));
    let sweep = Sweep::inputs(&m);
    let (_, [idle, weigh, smooth, rank, judge, halve]) =
        m.fsm("state", ["idle", "weigh", "smooth", "rank", "judge", "halve"]);
    let kept = [("steps", VALUE), ("mean", MEAN), ("total", TOTAL), ("hold", VALUE)];
    let [steps, mean, total, hold] = kept.map(|(name, ty)| m.register(name, ty));
    let [low, high] = ["low", "high"].map(|name| m.register(name, VALUE));
    let level = m.register("level", Ty::unsigned(LEVEL.width));
    let [out_of_range, alarm] = ["out_of_range", "alarm"].map(|name| m.register(name, Ty::BIT));

    let ranks = Walk::new("weighed", layer.ranks(), weigh.active(), learns, RARITY_DRAIN);
    let columns = layer.pooler.columns;
    let all = Walk::new("halved", columns, halve.active(), m.bit(true), REVISION_CYCLES);
    let at = Ranks::inputs(&m, layer).at(ranks.index);
    let valid = (ranks.valid & at.present()).staged_reset("present") | all.valid;
    let index = halve.active().mux(all.index, at.column.staged("column"));
    let visit = Visit { valid, index, revises: learns };
    let wins = sweep.visited("wins", sizes.required(TableId::Wins), visit);
    let next_wins = (wins.row + 1).staged("next_wins");
    wins.revised.drive(halve.active().mux(halved(wins.row), next_wins));
    let rarity = lowered(lg(steps).staged("lg_steps"), lg(next_wins).staged("lg_wins"));
    let rarity = rarity.resize(7).staged("rarity");
    let square = (rarity.times(rarity) >> 6).staged("square");
    let surprise = m.register("surprise", Ty::up_to(225 * layer.ranks()));
    let counts = (ranks.valid & at.burst()).delayed_reset("burst", RARITY_DRAIN);
    m.when(counts, || surprise.set(surprise + square.resize(surprise.width())));

    let smoothing = pulse_line("smoothing", ranks.done, SMOOTHING_CYCLES);
    let target = scaled(surprise, 1024 / layer.ranks(), MEAN.width).staged("target");
    let change = (target.to_signed() - mean.to_signed()).staged("change") >> keys.smoothing_shift;
    m.when(smoothing[3], || mean.set(mean + change.resize(MEAN.width).as_unsigned()));
    let bin = (lg((mean + 16384).staged("offset_mean")) - 112).resize(5).staged("bin");

    let bins = Walk::new("ranked", BINS, rank.active(), learns, REVISION_CYCLES + 1);
    let visit = Visit { valid: bins.valid, index: bins.index, revises: learns };
    let count = sweep.visited("count", sizes.required(TableId::Bins), visit);
    let place = bins.index.delayed("place", 2);
    let is_crowded = total.is(TOTAL.mask()).named("is_crowded");
    let counted = count.row.resize(13) + place.is(bin).staged("is_bin").resize(13);
    count.revised.drive(is_crowded.mux(counted >> 1, counted.resize(TOTAL.width)));
    let tail = m.register("tail", Ty::unsigned(13)).doc("1 and the bins from the mean's up");
    let halves = m.register("halves", TOTAL).doc("the sum of the revised bins");
    m.when(count.valid & place.ge(bin), || tail.set(tail + count.row.resize(13)));
    m.when(count.writes, || halves.set(halves + count.revised));
    let lg_total = lg((total.resize(13) + 1).staged("next_total")).staged("lg_total");
    let odds = lg_total.to_signed() - lg(tail).staged("lg_tail").to_signed() - 32;

    let value = keys.range_rule.then(|| sizes.first_value(&m));
    let is_outside = value.map_or(m.bit(false), |q| outside(q, low, high, keys.range_divisor));
    let is_event = is_outside | !level.at_most(i128::from(keys.level_in_force()) - 1);
    let alarms = (is_event.named("is_event") & hold.is(0)).named("alarms");
    idle.run(|| {
        m.when(start, || {
            [level, out_of_range, alarm, surprise, halves].iter().for_each(|part| part.set(0));
            tail.set(1);
            m.when(learns, || steps.set(steps + 1));
            m.when(!gap, || weigh.enter());
        });
    });
    weigh.run(|| _ = m.when(ranks.done, || smooth.enter()));
    smooth.run(|| {
        m.when(smoothing[SMOOTHING_CYCLES], || {
            m.when(steps.gt(WARM_UP), || rank.enter()).otherwise(|| judge.enter());
        });
    });
    rank.run(|| {
        m.when(bins.done, || {
            level.set(clamped(odds.named("odds"), 0, level.ty().max(), level.ty()));
            m.when(learns, || total.set(is_crowded.mux(halves, total + 1)));
            judge.enter();
        });
    });
    judge.run(|| {
        out_of_range.set(is_outside);
        alarm.set(alarms);
        hold.set(is_event.mux(m.constant(VALUE, keys.hold_off), lowered(hold, 1)));
        if let Some(value) = value {
            m.when(learns, || {
                low.set(low.min(value));
                high.set(high.max(value));
            });
        }
        m.when(learns & steps.bit(15), || halve.enter()).otherwise(|| idle.enter());
    });
    halve.run(|| {
        m.when(all.done, || {
            steps.set(halved(steps));
            idle.enter();
        });
    });

    let state = [steps, mean, total, hold, low, high];
    let host = HostPort::fixed(&m, sizes.required(TableId::Anomaly));
    let (loads, loaded) = host.registers(m.join(&state.map(|part| part.resize(MEAN.width))));
    m.when(clear::start(&m), || {
        [steps, mean, total, hold, high].iter().for_each(|part| part.set(0));
        low.set(VALUE.mask());
    })
    .or_when(loads, || {
        (0..).zip(state).for_each(|(lane, part)| part.set(loaded.lane(lane).resize(part.width())));
    });
    m.output("anomaly_level", level);
    m.output("anomaly_out_of_range", out_of_range);
    m.output("anomaly_alarm", alarm);
    m.output("anomaly_busy", !idle.active());
    m.output("events_alarm", judge.active() & alarms);
    m.cover("a step is a gap", start & gap);
    m.cover("the level is above 0", judge.active() & level.is_not(0));
    m.cover("a value is out of range", judge.active() & is_outside);
    m.cover("an alarm is held off", judge.active() & is_event & !alarms);
    m.cover("the bins are halved", bins.done & learns & is_crowded);
    m.finish()
}

/// The range rule, three cycles after its inputs.
fn outside<'m>(value: Signal<'m>, low: Signal<'m>, high: Signal<'m>, divisor: u32) -> Signal<'m> {
    // Where there is a range, at most one of the two is above 0.
    let excess = (lowered(value, high) | lowered(low, value)).staged("excess");
    let excess = scaled(excess, divisor as usize, 24).staged("scaled_excess");
    let range = lowered(high, low).staged("range");
    (range.is_not(0) & excess.gt(range.resize(24))).staged("is_outside")
}
