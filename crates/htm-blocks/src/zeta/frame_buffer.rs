//! Receives image packets, checks them, and holds one or two quantised images.
//!
//! Ports: `s_axis_*`; the mode (`labelled`, `inferring`, `hold`); stream `frame` out (`pixels`,
//! `tag`); a pulse for each kind of packet. Latency: a frame is offered the cycle after its last
//! beat.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty, WritePort};

use super::{Sizes, packets};
use crate::parts::numbers::one_hot;
use crate::parts::slots::Slots;

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let config = sizes.config;
    let m = Builder::new(
        "frame_buffer",
        "Receives image packets and holds their quantised pixels.\n\
         An image moves on only when its whole packet is known to be sound.",
    );
    let (beats, pixel) = (packets::image_beats(config), sizes.pixels());
    let tvalid = m.input("s_axis_tvalid", Ty::BIT);
    let tready = m.output_wire("s_axis_tready", Ty::BIT);
    let tdata = m.input("s_axis_tdata", Ty::unsigned(8).lanes(config.bus.pixels_per_beat));
    let tlast = m.input("s_axis_tlast", Ty::BIT);
    let labelled = sizes.learning_input(&m, "mode_labelled", "packets start with a label");
    let inferring = m.input("mode_inferring", Ty::BIT);
    let hold = m.input("mode_hold", Ty::BIT).doc("start no new packet");
    let frame = m.stream_out("frame");

    let (_, [between, pixels, overrun]) = m.fsm("state", ["between", "pixels", "overrun"]);
    let beat = m.register_reset("beat", Ty::index(beats), 0);
    let label = m.register_reset("label", sizes.label(), 0);
    let label_unknown = m.register_reset("label_unknown", Ty::BIT, 0);

    let fire = (tvalid & tready).named("fire");
    let is_label = (between.active() & labelled).named("is_label");
    let is_pixels = (!is_label & !overrun.active()).named("is_pixels");
    let is_complete = (is_pixels & beat.is(beats - 1)).named("is_complete");
    let ends = (fire & tlast).named("ends");
    let expected = (labelled | inferring).named("expected");
    let good = (ends & expected & is_complete & !label_unknown).named("good");
    let commit = (good | (ends & inferring)).named("commit");

    let first_byte = tdata.lane(0).named("first_byte");
    let mut unknown = !first_byte.at_most(config.classes as i128 - 1);
    if tdata.lanes() > 1 {
        unknown = unknown | tdata.slice(1, tdata.lanes() - 1).is_not(0).any();
    }
    m.when(fire, || {
        m.when(tlast, || {
            beat.set(0);
            label_unknown.set(0);
            between.enter();
        })
        .or_when(is_label, || {
            label.set(first_byte.resize(label.width()));
            label_unknown.set(unknown);
            pixels.enter();
        })
        .or_when(is_complete, || overrun.enter())
        .or_when(is_pixels, || {
            beat.set(beat + 1);
            pixels.enter();
        });
    });

    let slots = Slots::new(sizes.buffering().frames, commit, commit, frame.fire);
    tready.drive(!between.active() | (slots.has_room & !hold));
    let data =
        (tdata.slice(0, tdata.lanes().min(pixel.lanes)) >> (8 - pixel.width)).named("quantised");
    let enable = (one_hot(beat, beats) & (fire & is_pixels)).named("beat_write");
    let port = WritePort { enable, address: slots.filling, data };
    let stored = slots.store("frames", "The quantised images.", port);
    let port = WritePort { enable: commit, address: slots.filling, data: (!good).above(label) };
    let tag = slots.store("tags", "Each image's label, and whether it is malformed.", port);

    frame.valid.drive(slots.has_data);
    m.output("frame_pixels", stored.slice(0, pixel.lanes));
    m.output("frame_tag", tag).doc("{malformed, label}");
    m.output("events_short_packet", ends & expected & !is_complete & !overrun.active());
    m.output("events_long_packet", fire & !tlast & expected & is_complete);
    m.output("events_bad_label", ends & label_unknown);
    m.output("events_unexpected_packet", ends & !expected);
    m.output("good_packets", good);
    m.output("bad_packets", ends & !good);
    m.output("status_in_packet", !between.active());
    m.output("busy", !between.active() | slots.busy);
    m.cover("a packet is short", ends & expected & !is_complete & !overrun.active());
    m.cover("a label is not a class", ends & label_unknown);
    m.cover("a packet comes while idle", ends & !expected);
    m.cover("a phase is asked for in mid-packet", hold & !between.active());
    m.cover("the frame buffer is full", tvalid & !slots.has_room);
    m.finish()
}
