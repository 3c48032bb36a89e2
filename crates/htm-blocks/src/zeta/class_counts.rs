//! The supervised mapper of a nearest top: counts each class for each column, and in all.
//!
//! A class's score is the winner's count, with the class's prior below it to break ties.
//!
//! Ports: stream `winner` in, which is taken with its scores or its update; `top_count`; the mode
//! (`learning_top`); stream `scores` out (`values`, `tag`) in inference, [`latency`] cycles after
//! the winner. An update takes 3 cycles.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::Sizes;
use super::class_score::{self, contest};
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{one_hot, saturating_increment};
use crate::parts::table::RowAccess;

/// Cycles from when an idle block sees a winner to when it offers the scores.
pub fn latency(sizes: &Sizes) -> usize {
    2 + contest(sizes).latency()
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "class_counts",
        "Supervised mapper: how often each class was seen with each top column, and in all.",
    );
    let winner = m.stream_in("winner");
    let column = m.input("winner_column", Ty::index(sizes.config.top.capacity));
    let blank = m.input("winner_blank", Ty::BIT).doc("its counts read as 0");
    let alone = m.input("winner_alone", Ty::BIT).doc("the priors read as 0");
    let (label, malformed) = class_score::split_tag(m.input("winner_tag", sizes.tag()));
    let count = m.input("top_count", sizes.top_count());
    let learning = sizes.learning_input(&m, "mode_learning_top", "count, and offer no scores");
    let out = m.stream_out("scores");
    let (_, [idle, fetch, store, settle, offer]) =
        m.fsm("state", ["idle", "fetch", "store", "settle", "offer"]);

    let (stored, kept) = (m.wire("stored", sizes.weights()), m.wire("kept", sizes.priors()));
    let counts = (!blank).mux(stored, 0).sampled("counts", fetch.active());
    let priors = (!alone).mux(kept, 0).named("known_priors");
    let storing = learning & store.active();
    let is_label = one_hot(label, sizes.config.classes).named("is_label");
    let saturated = (is_label & counts.is(counts.ty().max())).named("saturated");
    let access = RowAccess {
        read: idle.active() & winner.valid,
        write: storing,
        index: column,
        data: (is_label & !saturated).mux(counts + 1, counts).named("new_counts"),
    };
    let table = HostPort::new(&m, sizes.table(TableId::Weights), count);
    stored.drive(table.table(1, Some(access), None).row);
    let raised = is_label.mux(saturating_increment(priors), priors).named("new_priors");
    let access = sizes.learns.then(|| RowAccess::writing(storing, m.bit(false), raised));
    let table = HostPort::new(&m, sizes.table(TableId::Priors), count.is_not(0));
    kept.drive(table.table(1, access, None).row);

    // Inverting the bits reverses the order.
    let scores = counts.above(priors).named("scores");
    let (_, best_class) = contest(sizes).build("best", !scores);
    let settled = (fetch.active() & !learning).delayed_reset("fetched", contest(sizes).latency());

    idle.run(|| _ = m.when(winner.valid, || fetch.enter()));
    fetch.run(|| m.when(learning, || store.enter()).otherwise(|| settle.enter()));
    store.run(|| idle.enter());
    settle.run(|| _ = m.when(settled, || offer.enter()));
    offer.run(|| _ = m.when(out.ready, || idle.enter()));
    winner.ready.drive(out.fire | storing);
    out.valid.drive(offer.active());
    class_score::show(scores, best_class, malformed);
    m.cover("a class count saturates", storing & saturated.any());
    m.finish()
}
