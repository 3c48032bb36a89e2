//! Gathers the beliefs of an image's windows, for one or two images.
//!
//! Ports: `image_start` with its `image_tag`, allowed while `image_room`; `belief` in, once for
//! each window; stream `evidence` out (`costs`, `winners`, `tag`). Latency: an image is offered
//! the cycle after its last belief.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty, WritePort};

use super::Sizes;
use crate::parts::numbers::{one_hot, wrapping_counter};
use crate::parts::slots::Slots;

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "belief_buffer",
        "Gathers each image's beliefs, window by window, for the top node.",
    );
    let start = m.input("image_start", Ty::BIT).doc("an image's first window enters the level");
    let tag = m.input("image_tag", sizes.tag());
    let valid = m.input("belief_valid", Ty::BIT);
    let costs = m.input("belief_costs", sizes.belief());
    let evidence = m.stream_out("evidence");

    let windows = sizes.config.windows();
    let (window, last) = wrapping_counter("window", windows, valid);
    let slots = Slots::new(sizes.buffering().beliefs, start, valid & last, evidence.fire);
    let enable = (one_hot(window, windows) & valid).named("window_write");
    let by_window = |data| WritePort { enable, address: slots.filling, data };
    evidence.valid.drive(slots.has_data);
    m.output("evidence_costs", slots.store("beliefs", "Each image's beliefs.", by_window(costs)));
    if sizes.learns {
        let winner = m.input("belief_winner", sizes.group());
        m.output(
            "evidence_winners",
            slots.store("winners", "Their winning groups.", by_window(winner)),
        );
    }
    let port = WritePort { enable: start, address: slots.reserving, data: tag };
    m.output("evidence_tag", slots.store("tags", "Their labels.", port));
    m.output("image_room", slots.has_room);
    m.output("busy", slots.busy);
    m.finish()
}
