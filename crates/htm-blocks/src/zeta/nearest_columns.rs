//! The columns of a nearest top: finds the stored belief vector nearest to an image's, and in
//! training stores a vector that is far from all.
//!
//! Ports: stream `evidence` in, which is taken with its winner; the mode (`learning_top`, `clear`);
//! stream `winner` out (`column`, `blank`, `alone`, `tag`), [`latency`] cycles after the evidence;
//! `top_count`.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::table::RowAccess;

/// Cycles from when an idle block sees an image to when it offers the winner, with a full memory.
pub fn latency(sizes: &Sizes) -> usize {
    sizes.top_matcher().nearest_latency() + 1
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (top, matcher) = (&sizes.config.top, sizes.top_matcher());
    let doc = format!(
        "Top columns: compares an image's beliefs with {} stored belief vectors a cycle.",
        matcher.lanes
    );
    let m = Builder::new("nearest_columns", &doc);
    let evidence = m.stream_in("evidence");
    let strengths = (!m.input("evidence_costs", matcher.probe())).named("strengths");
    let learning = sizes.learning_input(&m, "mode_learning_top", "store what is new");
    let clear = m.input("mode_clear", Ty::BIT);
    let winner = m.stream_out("winner");
    let (_, [idle, search, decide, offer]) = m.fsm("state", ["idle", "search", "decide", "offer"]);

    let insert = m.wire("insert", Ty::BIT);
    let (count, _) = HostPort::count(sizes.table(TableId::TopCount), clear, insert);
    let (empty, full) = (count.is(0).named("empty"), count.is(top.capacity).named("full"));
    let distances = matcher.search(count, idle.active() & evidence.valid);
    let columns = HostPort::new(&m, sizes.table(TableId::TopColumns), count).table(
        matcher.lanes,
        sizes.learns.then(|| RowAccess::writing(insert, count, strengths)),
        distances.access,
    );
    distances.values.drive(matcher.compare("top_", strengths, columns.word)?);
    let best = distances.nearest(m.bit(true));
    let far = (!best.distance.at_most(top.threshold.into())).named("far");
    insert.drive(decide.active() & learning & (empty | (far & !full)));

    idle.run(|| _ = m.when(evidence.valid, || search.enter()));
    search.run(|| _ = m.when(best.found, || decide.enter()));
    decide.run(|| offer.enter());
    offer.run(|| _ = m.when(winner.ready, || idle.enter()));
    winner.valid.drive(offer.active());
    evidence.ready.drive(winner.fire);

    let column = insert.mux(count.resize(best.column.width()), best.column);
    m.output("winner_column", column.sampled("column", decide.active()));
    m.output("winner_blank", (insert | empty).sampled("blank", decide.active()))
        .doc("it has no counts yet");
    m.output("winner_alone", empty.sampled("alone", decide.active()))
        .doc("there was no column before this image");
    m.output("winner_tag", m.input("evidence_tag", sizes.tag()));
    m.output("top_count", count);
    m.output("status_trained", !empty);
    m.output("status_top_full", full);
    m.cover("a novel image finds the top node full", decide.active() & learning & far & full);
    m.finish()
}
