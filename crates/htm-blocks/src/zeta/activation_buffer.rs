//! The columns of a linear top: holds an image's beliefs, each of which is an activation.
//!
//! Ports: `image_start` with its `image_tag`, allowed while `image_room`; `belief` in, once for
//! each window; stream `matched` out (`tag`); for that image a read port, `matched_read` and
//! `matched_word`, whose `matched_activations` follow in the next cycle and hold; `verdict_insert`,
//! which puts every column to use; `top_count`. Latency: an image is offered the cycle after its
//! last belief.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, MemoryRole, Module, Signal, Ty, WritePort};

use super::Sizes;
use super::belief_buffer::Arrivals;
use super::state::TableId;
use crate::bus::state_port::HostPort;

use crate::parts::slots::Slots;
use crate::parts::table::{RowAccess, Table, WordAccess};

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "activation_buffer",
        "Keeps an image's beliefs, as the activations of a linear top, until it is scored.",
    );
    let start = m.input("image_start", Ty::BIT).doc("an image's first window enters the level");
    let tag = m.input("image_tag", sizes.tag());
    let Arrivals { valid, costs, window, complete } = Arrivals::new(&m, sizes);
    let activations = (!costs).named("activations");
    let matched = m.stream_out("matched");
    let read = m.input("matched_read", Ty::BIT);
    let read_word = m.input("matched_word", Ty::index(sizes.score_words()));

    let slots = Slots::new(sizes.buffering().beliefs, start, complete, matched.fire);
    let parts = activations.lanes() / sizes.score_lanes();
    let storage = |name: &str, write, read| {
        let table = Table {
            name,
            doc: "An image's activation of each group in each window.",
            role: MemoryRole::Buffer,
            rows: sizes.score_words(),
            rows_per_word: parts,
            row: sizes.activations(),
        };
        let row = RowAccess::reading(read, read_word, table.row);
        let write = Some((Signal::repeat(write, parts / sizes.nodes()), activations));
        table.build(&m, row, Some(WordAccess { read: m.bit(false), address: window, write })).row
    };
    matched.valid.drive(slots.has_data);
    m.output("matched_activations", slots.rams("activations", slots.filling, valid, read, storage));
    let port = WritePort { enable: start, address: slots.reserving, data: tag };
    m.output("matched_tag", slots.store("tags", "Their labels.", port));
    m.output("image_room", slots.has_room);
    m.output("busy", slots.busy);

    let capacity = sizes.config.top_capacity();
    let clear = m.input("mode_clear", Ty::BIT);
    let insert = sizes.learning_input(&m, "verdict_insert", "every weight is being written");
    let count = HostPort::all_or_none(sizes.table(TableId::TopCount), capacity, clear, insert);
    m.output("top_count", count);
    m.output("status_trained", count.is_not(0));
    m.output("status_top_full", count.is(capacity));
    m.finish()
}
