//! The slots of every segment, and the comparators that find which are lit.
//!
//! Ports: `previous_columns` and `previous_cells`; `pool_count`; after the pulse `scan_start`,
//! `scanned_*` for each word that holds a matching segment, and the pulse `scanned_done`; `slots_*`,
//! the updater's access to one segment, whose slots and `slots_lit` show two cycles after a read.
//! Latency: a cycle for each word in use, and [`LATENCY`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, ReduceOp, Ty};

use super::LayerSizes;
use super::sizes::PERMANENCE;
use super::state::LayerTableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{first_lanes, picked};
use crate::parts::table::{RowAccess, WordAccess, split_index};
use crate::parts::word_scan::WordScan;

/// Cycles from the read of a word to its `scanned_*`.
pub(super) const LATENCY: usize = 3;

/// For each segment of a word, its match or 0 if that is below `matching`, above whether it is
/// active.
pub(super) fn verdicts(layer: &LayerSizes) -> Ty {
    Ty::unsigned(layer.slot_count().width + 1).lanes(layer.memory.parallel_segments)
}

/// The previous columns, and a mask of the active cells of each.
fn previous(layer: &LayerSizes) -> [(&'static str, Ty); 2] {
    let cells = Ty::unsigned(layer.memory.cells as u32);
    [("previous_columns", layer.column()), ("previous_cells", cells)]
        .map(|(name, ty)| (name, ty.lanes(layer.ranks())))
}

/// Comparing a slot with K columns takes far less logic than a look-up among all cells.
fn slot_matcher(layer: &LayerSizes) -> Result<Arc<Module>> {
    let doc = "Tells whether a slot's cell was active in the step before.";
    let m = Builder::new(&layer.module_name("slot_matcher"), doc);
    let (column, within) = layer.split_cell(m.input("source", layer.cell()));
    let [columns, cells] = previous(layer).map(|(name, ty)| m.input(name, ty));
    let cells = picked(columns.is(column).named("same_column"), cells).named("cells");
    m.output("was_active", cells.cast(Ty::BIT.lanes(layer.memory.cells)).select(within, 1));
    m.finish()
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("segments"),
        "The segments' slots. A scan compares a word of segments a cycle with the previous cells.",
    );
    let (keys, words) = (layer.memory, layer.segment_words());
    let (lanes, slots) = (keys.parallel_segments, keys.synapses);
    let start = m.input("scan_start", Ty::BIT);
    let count = m.input("pool_count", layer.segment_count());
    let (read, write) = (m.input("slots_read", Ty::BIT), m.input("slots_write", Ty::BIT));
    let index = m.input("slots_segment", layer.segment());

    let scanning = m.register_reset("scanning", Ty::BIT, 0);
    let scan = WordScan::new(count, words, lanes, scanning);
    scanning.set(start | (scanning & !scan.last));
    let [sources, distal] = [
        ("sources", LayerTableId::Sources, layer.cell()),
        ("distal", LayerTableId::Distal, PERMANENCE),
    ]
    .map(|(name, id, ty)| {
        let data = m.input(&format!("slots_new_{name}"), ty.lanes(slots));
        let own = Some(RowAccess { read, write, index, data });
        let host = HostPort::new(&m, layer.table(id), count);
        let table = host.table(lanes, own, WordAccess::reading(scanning, scan.word));
        m.output(&format!("slots_{name}"), table.row);
        table.word
    });

    let matchers = m.instances("matchers", slot_matcher(layer)?, lanes * slots);
    matchers.connect("source", sources);
    for (name, ty) in previous(layer) {
        matchers.connect(name, m.input(name, ty));
    }
    let is_lit = (matchers.output("was_active") & distal.is_not(0)).named("is_lit");
    let lit = is_lit.staged("lit");
    let firing = (is_lit & distal.ge(u32::from(keys.connected))).staged("firing");
    let lane = split_index(index, words, lanes).1;
    let lane = if lanes == 1 { m.bit(false) } else { lane.staged("lane") };
    m.output("slots_lit", lit.select(lane, slots));

    let in_use = (first_lanes(scan.rows_left, lanes) & scanning).delayed_reset("in_use", 2);
    let [matches, connected] = [lit, firing]
        .map(|bits| bits.reduce(ReduceOp::Sum, slots).resize(layer.slot_count().width));
    let matching = (in_use & matches.ge(keys.matching)).named("matching");
    let verdicts = matching.mux(matches.above(connected.ge(keys.activation)), 0);
    m.output("scanned_valid", matching.any().staged_reset("valid"));
    m.output("scanned_verdicts", verdicts.staged("verdicts"));
    m.output("scanned_word", scan.word.delayed("word", LATENCY));
    m.output("scanned_done", (scanning & scan.last).delayed_reset("done", LATENCY));
    m.finish()
}
