//! Holds the top columns' energies, since an activation needs the least of all.
//!
//! Ports: `energy` in; stream `matched` out (`least`, `tag`), [`latency`] cycles after an image's
//! last energies; and for that image a read port, `matched_read` and `matched_word`, whose
//! `matched_energies` follow in the next cycle and hold.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, MemoryRole, Module, Ty, WritePort};

use super::Sizes;
use crate::parts::slots::Slots;
use crate::parts::table::{RowAccess, Table, WordAccess};
use crate::parts::tree::{Tree, running_min};

fn least_tree(sizes: &Sizes) -> Tree {
    Tree::min(sizes.config.top.parallel_matches, sizes.energy().width)
}

/// Cycles from an image's last energies to offering it.
pub fn latency(sizes: &Sizes) -> usize {
    least_tree(sizes).latency() + 2
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let top = &sizes.config.top;
    let m = Builder::new(
        "energy_buffer",
        "Keeps the top columns' energies, and the least of them, until an image is scored.",
    );
    let start = m.input("energy_start", Ty::BIT);
    let tag = m.input("energy_tag", sizes.tag());
    let valid = m.input("energy_valid", Ty::BIT);
    let word = m.input("energy_word", Ty::index(sizes.match_words()));
    let last = m.input("energy_last", Ty::BIT);
    let values = m.input("energy_values", sizes.energy().lanes(top.parallel_matches));
    let matched = m.stream_out("matched");
    let read = m.input("matched_read", Ty::BIT);
    let read_word = m.input("matched_word", Ty::index(sizes.score_words()));

    let tree = least_tree(sizes);
    let least = running_min(
        "least",
        tree.build("word_least", values),
        valid.delayed_reset("valid", tree.latency()),
        word.is(0).delayed("first", tree.latency()),
    );
    let commit = (valid & last).delayed_reset("last", tree.latency() + 1);
    let slots = Slots::new(sizes.buffering().energies, start, commit, matched.fire);

    let storage = |name: &str, write, read| {
        let table = Table {
            name,
            doc: "An image's energy for each top column.",
            role: MemoryRole::Buffer,
            rows: sizes.match_words(),
            rows_per_word: top.parallel_scores / top.parallel_matches,
            row: values.ty(),
        };
        let write = RowAccess::writing(write, word, values);
        table.build(&m, write, WordAccess::reading(read, read_word)).word
    };
    // The next image's energies may arrive before this one's least is known.
    let writing = m.register_reset("writing", Ty::BIT, 0).doc("the slot that energies go to");
    m.when(valid & last, || writing.set(!writing));
    let energies = slots.rams("energies", writing, valid, read, storage);

    matched.valid.drive(slots.has_data);
    m.output("matched_energies", energies);
    let port = WritePort { enable: commit, address: slots.filling, data: least };
    m.output("matched_least", slots.store("leasts", "Each image's least energy.", port));
    let port = WritePort { enable: start, address: slots.reserving, data: tag };
    m.output("matched_tag", slots.store("tags", "Their labels.", port));
    m.output("energy_room", slots.has_room);
    m.output("busy", slots.busy);
    m.finish()
}
