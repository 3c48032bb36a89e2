//! The encoders: one small machine that visits each delay tap, and sets its bits one at a time.
//!
//! Ports: the pulse `history_done` starts it, and `input_valid` says that `input_bits` is whole;
//! `tap_*` and `past_*` read the history; `step_raw`. For the predictor it lists the weighted bits
//! of the step `listing_ago`: `listing_start` in, `listed_*` out. Latency: [`cycles`].

use std::sync::Arc;

use anyhow::Result;
use htm_config::cla::{Encoder, Field};
use netlist::{Builder, Module, Signal, Ty};

use super::Sizes;
use super::sizes::VALUE;
use crate::parts::numbers::{one_hot, scaled, wrapping_counter};

/// A field's `weight_shift`.
pub(super) const SHIFT: Ty = Ty::unsigned(5);
/// Cycles to find a tap's first bit.
const TAP_CYCLES: usize = 3;

/// The least and the most cycles from a start to `input_valid` or `listed_done`, where a bit of a
/// field takes `pace` cycles.
pub(super) fn cycles(sizes: &Sizes, pace: impl Fn(&Field) -> usize) -> (usize, usize) {
    let taps = taps(sizes);
    let cycles = |sets_bits: fn(&&Tap) -> bool| {
        let bits = taps.iter().filter(sets_bits).map(|tap| tap.field.width * pace(tap.field));
        TAP_CYCLES * taps.len() + 1 + bits.sum::<usize>()
    };
    (cycles(|tap| tap.delay == 0 && tap.field.encoder() == Encoder::Scalar), cycles(|_| true))
}

struct Tap<'a> {
    field: &'a Field,
    /// The field's place in the ring of values.
    lane: usize,
    delay: usize,
    /// Its first bit of the input.
    base: usize,
}

fn taps<'a>(sizes: &Sizes<'a>) -> Vec<Tap<'a>> {
    let (mut taps, mut lane, mut base) = (Vec::new(), 0, 0);
    for field in &sizes.config.fields {
        if field.encoder() != Encoder::Raw {
            for (number, &delay) in field.delays.iter().enumerate() {
                taps.push(Tap { field, lane, delay, base: base + number * field.tap_bits() });
            }
            lane += 1;
        }
        base += field.input_bits();
    }
    taps
}

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new("encoder", "Turns the fields' values into input bits, a bit a cycle.");
    let start = m.input("history_done", Ty::BIT);
    let encoded = m.register("encoded", Ty::BIT.lanes(sizes.layer.inputs));
    let done = if sizes.valued_fields().is_empty() {
        start.staged_reset("done")
    } else {
        encode_taps(sizes, start, encoded)
    };
    let raw_bits = sizes.raw_bits();
    let raw = (raw_bits > 0).then(|| m.input("step_raw", Ty::BIT.lanes(raw_bits)));
    let (mut parts, mut base, mut raw_base) = (Vec::new(), 0, 0);
    for field in &sizes.config.fields {
        let bits = field.input_bits();
        match raw.filter(|_| field.encoder() == Encoder::Raw) {
            Some(raw) => {
                parts.push(raw.slice(raw_base, bits));
                raw_base += bits;
            }
            None => parts.push(encoded.slice(base, bits)),
        }
        base += bits;
    }
    m.output("input_valid", done);
    m.output("input_bits", m.join(&parts));
    m.finish()
}

/// Fills `encoded` after `start`, and gives the pulse that says so.
fn encode_taps<'m>(sizes: &Sizes, start: Signal<'m>, encoded: Signal<'m>) -> Signal<'m> {
    let (m, taps, fields) = (start.builder(), taps(sizes), sizes.valued_fields());
    let (place, lists) = (Ty::index(sizes.layer.inputs), sizes.weighs_inputs());
    let optional = |name, ty| if lists { m.input(name, ty) } else { m.constant(ty, 0) };
    let list = optional("listing_start", Ty::BIT);
    let (ago, slow) = (optional("listing_ago", sizes.ago()), optional("listing_slow", Ty::BIT));
    let listing = if lists { list.sampled("listing", start | list) } else { list };

    let (_, [idle, fetch, pick, scale, emit]) =
        m.fsm("state", ["idle", "fetch", "pick", "scale", "emit"]);
    let next_tap = m.wire("next_tap", Ty::BIT);
    let (tap, last_tap) = wrapping_counter("tap", taps.len(), next_tap);
    let of_tap = |name: &str, ty: Ty, key: fn(&Tap) -> usize| {
        m.constants(ty, taps.iter().map(|tap| key(tap) as i64)).select(tap, 1).named(name)
    };
    let lane = of_tap("lane", Ty::index(fields.len()), |tap| tap.lane);
    let shift = of_tap("shift", SHIFT, |tap| tap.field.weight_shift as usize);

    let tap_ago = of_tap("delay", sizes.ago(), |tap| tap.delay) + listing.mux(ago, 0);
    m.output("tap_read", fetch.active());
    m.output("tap_ago", tap_ago);
    let too_old = tap_ago.gt(m.input("history_age", sizes.ago())).staged("too_old");
    let past = |name, ty: Ty| m.input(name, ty.lanes(fields.len())).select(lane, 1);
    let value = past("past_values", VALUE).sampled("value", pick.active());
    let missing = past("past_missing", Ty::BIT).sampled("missing", pick.active());
    let (firsts, blanks): (Vec<_>, Vec<_>) =
        fields.iter().map(|field| first_bit(field, value, missing, place.width)).unzip();
    let blank = m.join(&blanks).select(lane, 1).named("blank");
    let skips = (too_old | blank | (listing & shift.is(0))).named("skips");

    let widest = fields.iter().map(|field| field.width).fold(1, usize::max);
    let left = m.register("left", Ty::index(widest)).doc("bits after this one");
    let offset = m.register("offset", place);
    let resting = m.wire("resting", Ty::BIT);
    let emits = (emit.active() & !resting).named("emits");
    resting.drive(if lists { (emits & listing & slow).staged_reset("rest") } else { list });
    let wraps = offset.is(of_tap("last_bit", place, |tap| tap.field.tap_bits() - 1));
    let more_bits = of_tap("more_bits", left.ty(), |tap| tap.field.width - 1);
    next_tap.drive((scale.active() & skips) | (emits & left.is(0)));
    idle.run(|| _ = m.when(start | list, || fetch.enter()));
    fetch.run(|| pick.enter());
    pick.run(|| scale.enter());
    scale.run(|| {
        offset.set(m.join(&firsts).select(lane, 1));
        left.set(more_bits);
        emit.enter();
    });
    m.when(emits, || {
        offset.set((!wraps).mux(offset + 1, 0));
        left.set(left - 1);
    });
    m.when(next_tap, || m.when(last_tap, || idle.enter()).otherwise(|| fetch.enter()));

    let bit = (of_tap("base", place, |tap| tap.base) + offset).staged("index");
    let valid = emits.staged_reset("valid");
    let done = (next_tap & last_tap).staged_reset("done");
    m.when(start, || encoded.set(0))
        .or_when(valid & !listing, || encoded.set(encoded | one_hot(bit, encoded.lanes())));
    if lists {
        m.output("listed_valid", valid & listing);
        m.output("listed_bit", bit);
        m.output("listed_shift", shift.staged("listed_shift"));
        m.output("listed_done", done & listing);
    }
    m.cover("a tap reaches back past a reset", scale.active() & too_old);
    m.cover("a run of bits wraps round", emits & wraps & left.is_not(0));
    done & !listing
}

/// The first bit that a tap of `field` sets for `value`, and whether it sets none.
fn first_bit<'m>(
    field: &Field,
    value: Signal<'m>,
    missing: Signal<'m>,
    width: u32,
) -> (Signal<'m>, Signal<'m>) {
    let bucket = || scaled(value, field.buckets, VALUE.width + width) >> VALUE.width;
    match field.encoder() {
        Encoder::Scalar => (bucket(), value.builder().bit(false)),
        Encoder::Cyclic => (bucket(), missing),
        Encoder::Category | Encoder::Raw => {
            (scaled(value, field.width, width), missing | value.ge(field.buckets))
        }
    }
}
