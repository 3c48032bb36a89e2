//! The window of an upper level: picks the beliefs of its children from those of the level below.
//!
//! Ports: stream `evidence` in, which is taken with its last window; stream `window` out (`costs`,
//! the winning groups as `elements`, `first`, `tag`). With a node for each position, all the windows
//! come at once. Latency: 0 cycles.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal};

use super::Sizes;
use crate::parts::numbers::wrapping_counter;

/// Makes the block. `below` is the level of the children.
pub fn build(sizes: &Sizes, below: &Sizes) -> Result<Arc<Module>> {
    let (size, stride) = (sizes.level.window.size, sizes.level.window.stride);
    let doc = format!("Picks the beliefs of each window's {size}x{size} children.");
    let m = Builder::new("window", &doc);
    let evidence = m.stream_in("evidence");
    let out = m.stream_out("window");

    let ((down, across), (_, width)) =
        (sizes.config.grid(sizes.index), sizes.config.grid(below.index));
    let (rows, columns) = if sizes.is_per_position() { (1, 1) } else { (down, across) };
    let (x, last_x) = wrapping_counter("x", columns, out.fire);
    let (y, last_y) = wrapping_counter("y", rows, out.fire & last_x);
    let cut = |name: &str, all: Signal<'_>| {
        let child = all.lanes() / sizes.config.positions(below.index);
        let row = width * child;
        let children = if sizes.is_per_position() {
            all.shuffle(
                0,
                &[(down, stride * row), (across, stride * child), (size, row), (size * child, 1)],
            )
        } else {
            (all.select_run(y, stride * row, size * row).named(&format!("{name}_rows")))
                .shuffle(0, &[(width, child), (size, row), (child, 1)])
                .select_run(x, stride * size * child, size * size * child)
                .shuffle(0, &[(size, child), (size, size * child), (child, 1)])
        };
        m.output(&format!("window_{name}"), children);
    };
    cut("costs", m.input("evidence_costs", below.beliefs()));
    if sizes.learns {
        cut("elements", m.input("evidence_winners", below.winners()));
    }
    out.valid.drive(evidence.valid);
    evidence.ready.drive(out.ready & last_x & last_y);
    m.output("window_first", x.is(0) & y.is(0));
    m.output("window_tag", m.input("evidence_tag", sizes.tag()));
    m.finish()
}
