//! The list of matching segments, which lets the scan run before the active columns are known.
//!
//! Ports: `scan_start` and `scanned_*`; once the scan is over, stream `match` out (`segment`,
//! `count`, `active`) in the order of the pool; `matches_done` when all have been taken.
//! With `assist` it gives them while `assist_listing` too, and again after `matches_rewind`.
//! Latency: [`LATENCY`], and then a segment a cycle.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, MemoryRole, Module, Ty};

use super::{LayerSizes, segments};
use crate::parts::numbers::{lowest_lane, picked, scaled};
use crate::parts::table::{RowAccess, Table};

/// Cycles from `scanned_done` to the first match.
pub(super) const LATENCY: usize = 4;

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("matches"),
        "Lists the words that hold matching segments, and then gives those segments one by one.",
    );
    let (words, verdicts) = (layer.segment_words(), segments::verdicts(layer));
    let (lanes, address) = (verdicts.lanes, Ty::index(words));
    let start = m.input("scan_start", Ty::BIT);
    let push = m.input("scanned_valid", Ty::BIT);
    let scanned = m.input("scanned_verdicts", verdicts);
    let address_lanes = address.width.div_ceil(verdicts.width) as usize;
    let word = m.input("scanned_word", address).repack(verdicts.lanes(address_lanes));
    let scan_done = m.input("scanned_done", Ty::BIT);
    let out = m.stream_out("match");

    let [written, taken] =
        ["written", "taken"].map(|name| m.register_reset(name, Ty::up_to(words), 0));
    let [complete, loaded, offered] =
        ["complete", "loaded", "offered"].map(|name| m.register_reset(name, Ty::BIT, 0));
    let pending = m.register_reset("pending", Ty::BIT.lanes(lanes), 0);
    let first = lowest_lane(pending).named("first");
    let is_taken = if layer.is_assisted() {
        out.ready | m.input("assist_listing", Ty::BIT)
    } else {
        out.ready
    };
    let (rest, is_free) = ((pending & !first).named("rest"), !offered | is_taken);
    let refills = (loaded & (!pending.any() | (is_free & !rest.any()))).named("refills");
    let has_more = taken.is_not(written).named("has_more");
    let read = (complete & has_more & (!loaded | refills)).named("read");

    let data = m.join(&[scanned, word]);
    let doc = "The words of the pool that hold matching segments.";
    let (role, row) = (MemoryRole::Buffer, data.ty());
    let table = Table { name: "list", doc, role, rows: words, rows_per_word: 1, row };
    let access = RowAccess { read, write: push, index: complete.mux(taken, written), data };
    let entry = table.build(&m, access, None).row;
    m.when(start, || [written, taken, complete].iter().for_each(|part| part.set(0))).otherwise(
        || {
            m.when(push, || written.set(written + 1));
            m.when(read, || taken.set(taken + 1));
            m.when(scan_done, || complete.set(1));
            if layer.is_assisted() {
                m.when(m.input("matches_rewind", Ty::BIT), || taken.set(0));
            }
        },
    );
    loaded.set(read | (loaded & !refills));
    let held = entry.slice(0, lanes).sampled("verdicts", refills);
    let word = entry.slice(lanes, address_lanes).repack(address).sampled("word", refills);
    m.when(refills, || pending.set(entry.slice(0, lanes).is_not(0)))
        .or_when(is_free, || pending.set(rest));
    m.when(is_free, || offered.set(pending.any()));

    let width = layer.segment().width;
    let segment = scaled(word, lanes, width) + picked(first, m.lane_numbers(lanes)).resize(width);
    let verdict = picked(first, held).sampled("verdict", is_free);
    out.valid.drive(offered);
    m.output("match_segment", segment.sampled("segment", is_free));
    m.output("match_count", verdict >> 1);
    m.output("match_active", verdict.bit(0));
    m.output("matches_done", complete & !has_more & !loaded & !pending.any() & !offered);
    if lanes > 1 {
        m.cover("a word holds several matching segments", rest.any());
    }
    m.finish()
}
