//! A layer: a spatial pooler and a temporal memory, with all their state.
//!
//! ```text
//! input -> pooler -> ...... -> inhibition -+
//!                                          +-> memory -> activity
//!          segments -> matches ------------+    |   |
//!              ^                               pool |
//!              +---------- updater <----------------+
//! ```
//!
//! [`strength`](super::strength) shows what may lie between the pooler and inhibition.
//!
//! Ports: the pulse `step_start`, with `step_learns` and `step_reset`; at any time from then on the
//! pulse `input_valid`, with `input_bits`; the pulse `activity_settled`, after which `activity_*`
//! and `reconstruction` hold until the next step; `layer_busy`, until which the inputs must hold;
//! `pool_count`; `clear_*`; and `host_*`. Those that are a further layer's own start with its
//! name, as in `layer1_input_bits`. Latency: see [`timing`](super::timing).

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Direction, Module};

use super::{LayerSizes, block};
use crate::parts::numbers::any_of;
use crate::parts::wiring::{link_all, share_inputs};

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("layer"),
        "A spatial pooler and a temporal memory.\n\
         The pool of segments is scanned while the pooler finds the active columns.",
    );
    let (mut children, mut busy) = (Vec::new(), Vec::new());
    for (name, make) in block::of_layer(layer) {
        let (child, port) = (m.instance(&name, make()?), format!("{name}_busy"));
        busy.extend(child.module().port(&port, Direction::Output).map(|_| child.output(&port)));
        children.push(child);
    }
    link_all(&children);
    for prefix in ["step_", &layer.port("input_"), "clear_"] {
        share_inputs(&m, &children, prefix);
    }
    // Only the first layer's count has a register; the others are in their tables.
    let count = (layer.index == 0).then_some("pool_count");
    let activity = layer.port("activity_");
    for prefix in [&activity, "reconstruction"].into_iter().chain(count).chain(["host_"]) {
        children.iter().for_each(|child| _ = child.expose(prefix));
    }
    m.output(&layer.busy_port(), any_of(&busy));
    m.finish()
}
