//! Receives step packets, checks their length, and holds one for the whole of its step.
//!
//! Ports: `s_axis_*`; the mode (`running`, `hold`); stream `packet` out (`malformed`), whose content
//! is `step_*`; a pulse for each kind of packet; with a gate, `given_gap` out and `gated` in.
//! Latency: a packet is offered the cycle after its last beat.

use std::sync::Arc;

use anyhow::Result;
use htm_config::cla::Encoder;
use netlist::{Builder, Module, Signal, Ty};

use super::Sizes;
use super::packets::{LABELLED, LEARN, RESET, StepLayout};
use super::sizes::VALUE;
use crate::parts::numbers::one_hot;

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "receiver",
        "Receives step packets.\nA step starts only when its whole packet is known to be sound.",
    );
    let StepLayout { beats, .. } = StepLayout::new(sizes.config);
    let per_beat = sizes.config.bus.input_bytes_per_beat / 2;
    let tvalid = m.input("s_axis_tvalid", Ty::BIT);
    let tready = m.output_wire("s_axis_tready", Ty::BIT);
    let tdata = m.input("s_axis_tdata", VALUE.lanes(per_beat));
    let tlast = m.input("s_axis_tlast", Ty::BIT);
    let running = m.input("mode_running", Ty::BIT);
    let hold = m.input("mode_hold", Ty::BIT).doc("start no new packet");
    let packet = m.stream_out("packet");

    let (_, [between, within, overrun]) = m.fsm("state", ["between", "within", "overrun"]);
    let beat = m.register_reset("beat", Ty::index(beats), 0);
    let full = m.register_reset("full", Ty::BIT, 0);
    let fire = (tvalid & tready).named("fire");
    let is_complete = (!overrun.active() & beat.is(beats - 1)).named("is_complete");
    let ends = (fire & tlast).named("ends");
    m.when(fire, || {
        m.when(tlast, || {
            beat.set(0);
            full.set(running);
            between.enter();
        })
        .or_when(beat.is(beats - 1), || overrun.enter())
        .otherwise(|| {
            beat.set(beat + 1);
            within.enter();
        });
    });
    m.when(packet.fire, || full.set(0));
    tready.drive(!between.active() | (!full & !hold));
    packet.valid.drive(full);
    m.output("packet_malformed", (!is_complete).sampled("malformed", ends));

    let words = m.register("words", VALUE.lanes(beats * per_beat));
    m.when(fire, || words.set(one_hot(beat, beats).repeat(per_beat).mux(tdata.tile(beats), words)));
    unpack(sizes, words);

    let good = m.output("good_packets", ends & running & is_complete);
    m.output("bad_packets", ends & !good);
    let short = m.output("events_short_packet", ends & running & !is_complete & !overrun.active());
    m.output("events_long_packet", fire & !tlast & running & is_complete);
    m.output("events_unexpected_packet", ends & !running);
    m.output("status_in_packet", !between.active());
    m.output("receiver_busy", !between.active() | full);
    if beats > 1 {
        m.cover("a packet is short", short);
    }
    m.cover("a packet comes while idle", ends & !running);
    m.cover("a phase is asked for in mid-packet", hold & !between.active());
    m.cover("a packet waits for a step", tvalid & full);
    m.finish()
}

/// Makes the outputs `step_*`.
fn unpack(sizes: &Sizes, words: Signal<'_>) {
    let (m, config, layout) = (words.builder(), sizes.config, StepLayout::new(sizes.config));
    let bits = |at: &std::ops::Range<usize>, count: usize| {
        words.slice(at.start, at.len()).cast(Ty::BIT.lanes(16 * at.len())).slice(0, count)
    };
    let header = words.lane(0).named("header");
    let missing = bits(&layout.missing, config.fields.len()).named("missing");
    let mut gap = missing.lane(0);
    if config.gate.is_some() {
        gap = m.output("given_gap", gap) | m.input("gated", Ty::BIT);
    }
    let shown_gap = m.output("step_gap", gap);
    m.output("step_learns", header.bit(LEARN.low) & !shown_gap);
    m.output("step_reset", header.bit(RESET.low));
    if let Some(classifier) = config.classifier {
        let label = words.lane(layout.label).named("label");
        m.output("step_labelled", header.bit(LABELLED.low) & label.lt(classifier.classes));
        m.output("step_label", label.resize(Ty::index(classifier.classes).width));
    }
    let (mut values, mut absent, mut raw) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (field, at)) in config.fields.iter().zip(&layout.fields).enumerate() {
        if field.encoder() == Encoder::Raw {
            raw.push(bits(at, field.buckets) & !missing.lane(index));
        } else {
            values.push(words.lane(at.start));
            absent.push(if index == 0 { gap } else { missing.lane(index) });
        }
    }
    for (name, parts) in [("step_values", values), ("step_missing", absent), ("step_raw", raw)] {
        if !parts.is_empty() {
            m.output(name, m.join(&parts));
        }
    }
}
