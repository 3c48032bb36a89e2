//! A layer: a spatial pooler and a temporal memory, with all their state.
//!
//! ```text
//! input -> pooler -> boost -> inhibition --+
//!                                          +-> memory -> activity
//!          segments -> matches ------------+    |   |
//!              ^                               pool |
//!              +---------- updater <----------------+
//! ```
//!
//! Ports: the pulse `step_start`, with `step_learns` and `step_reset`; at any time from then on the
//! pulse `input_valid`, with `input_bits`; the pulse `activity_settled`, after which `activity_*`
//! and `reconstruction` hold until the next step; `layer_busy`, until which the inputs must hold;
//! `pool_count`; `clear_*`; and `host_*`. Latency: see [`timing`](super::timing).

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
    for (name, build) in block::of_layer(layer) {
        let (child, port) = (m.instance(name, build(layer)?), format!("{name}_busy"));
        busy.extend(child.module().port(&port, Direction::Output).map(|_| child.output(&port)));
        children.push(child);
    }
    link_all(&children);
    for prefix in ["step_", "input_", "clear_"] {
        share_inputs(&m, &children, prefix);
    }
    for prefix in ["activity_", "reconstruction", "pool_count", "host_"] {
        children.iter().for_each(|child| _ = child.expose(prefix));
    }
    m.output("layer_busy", any_of(&busy));
    m.finish()
}
