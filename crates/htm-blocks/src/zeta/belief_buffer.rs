//! Gathers the beliefs of an image's windows, for one or two images.
//!
//! Ports: `image_start` with its `image_tag`, allowed while `image_room`; `belief` in, once for
//! each window, with lanes for each node; stream `evidence` out (`costs`, `winners`, `tag`).
//! Latency: an image is offered the cycle after its last belief.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty, WritePort};

use super::Sizes;
use crate::parts::numbers::{all_arrived, one_hot, wrapping_counter};
use crate::parts::slots::Slots;

/// The beliefs that a level's nodes give. A node with few columns is early, but never by a window.
pub(super) struct Arrivals<'m> {
    /// A bit for each node.
    pub valid: Signal<'m>,
    pub costs: Signal<'m>,
    /// Which of a node's windows this is.
    pub window: Signal<'m>,
    /// The image's last belief arrives.
    pub complete: Signal<'m>,
}

impl<'m> Arrivals<'m> {
    /// Declares the ports.
    pub fn new(m: &'m Builder, sizes: &Sizes) -> Arrivals<'m> {
        let valid = m.input("belief_valid", sizes.of_all_nodes(Ty::BIT));
        let costs = m.input("belief_costs", sizes.of_all_nodes(sizes.belief()));
        let arrived = all_arrived("arrived", valid);
        let (window, last) = wrapping_counter("window", sizes.node_windows(), arrived);
        Arrivals { valid, costs, window, complete: arrived & last }
    }
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "belief_buffer",
        "Gathers each image's beliefs, window by window, for the level or top node above.",
    );
    let start = m.input("image_start", Ty::BIT).doc("an image's first window enters the level");
    let tag = m.input("image_tag", sizes.tag());
    let Arrivals { valid, costs, window, complete } = Arrivals::new(&m, sizes);
    let evidence = m.stream_out("evidence");

    let slots = Slots::new(sizes.buffering().beliefs, start, complete, evidence.fire);
    let enable = (one_hot(window, sizes.node_windows()) & valid).named("window_write");
    let by_window = |data| WritePort { enable, address: slots.filling, data };
    evidence.valid.drive(slots.has_data);
    m.output(
        "evidence_costs",
        slots.store_rows("beliefs", "Each image's beliefs.", sizes.belief(), by_window(costs)),
    );
    if sizes.learns && !(sizes.is_last() && sizes.is_nearest()) {
        let winner = m.input("belief_winner", sizes.of_all_nodes(sizes.group()));
        m.output(
            "evidence_winners",
            slots.store_rows("winners", "Their winning groups.", sizes.group(), by_window(winner)),
        );
    }
    let port = WritePort { enable: start, address: slots.reserving, data: tag };
    m.output("evidence_tag", slots.store("tags", "Their labels.", port));
    m.output("image_room", slots.has_room);
    m.output("busy", slots.busy);
    m.finish()
}
