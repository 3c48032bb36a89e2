//! A layer's ring of past active columns. It lists the features of a step for the predictor and the
//! classifier, which take turns.
//!
//! Ports: the pulse `features_start` records the step, and `features_done` answers it. While a
//! reader holds `*_walks`, with `*_ago` and `*_slow`, its columns and predicted cells come out on
//! `feature_*`, and then the pulse `feature_done`. Latency: [`cycles`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::activity::Ranks;
use super::clear::Sweep;
use super::{LayerSizes, Sizes};
use crate::parts::numbers::scaled;
use crate::parts::table::RowAccess;
use crate::parts::walk::{REVISION_CYCLES, Visit, Walk};

/// A feature comes out three cycles after its turn, and its weights are then revised.
const DRAIN: usize = 3 + REVISION_CYCLES;

/// The cycles of a walk.
pub(super) fn cycles(layer: &LayerSizes, slow: bool) -> usize {
    Walk::cycles(layer.ranks(), slow, DRAIN)
}

/// Cycles from `features_start` to `features_done`.
pub(super) fn recording_cycles(sizes: &Sizes, layer: &LayerSizes) -> usize {
    sizes.ring(layer).map_or(0, |_| cycles(layer, false))
}

/// A reader's end of the ports.
pub(super) struct Features<'m> {
    pub columns: Visit<'m>,
    pub cells: Visit<'m>,
    pub done: Signal<'m>,
}

impl<'m> Features<'m> {
    /// Asks for the features of the step `ago` while `walks`.
    pub fn ask(
        reader: &str,
        layer: &LayerSizes,
        walks: Signal<'m>,
        ago: Signal<'m>,
        revises: Signal<'m>,
    ) -> Features<'m> {
        let m = walks.builder();
        for (name, signal) in [("walks", walks), ("ago", ago), ("slow", revises)] {
            m.output(&format!("{reader}_{name}"), signal);
        }
        let visit = |kind: &str, ty| Visit {
            valid: m.input(&layer.port(&format!("feature_{kind}_valid")), Ty::BIT) & walks,
            index: m.input(&layer.port(&format!("feature_{kind}")), ty),
            revises,
        };
        let (columns, cells) = (visit("column", layer.column()), visit("cell", layer.cell()));
        Features { columns, cells, done: m.input(&layer.port("feature_done"), Ty::BIT) }
    }
}

pub(super) fn build(sizes: &Sizes, layer: &LayerSizes) -> Result<Arc<Module>> {
    let (config, name) = (sizes.config, layer.module_name("features"));
    let m = Builder::new(&name, "Keeps the active columns of past steps, and lists them.");
    let start = m.input(&format!("{name}_start"), Ty::BIT);
    let ring = sizes.ring(layer);
    let recording =
        if ring.is_some() { m.register_reset("recording", Ty::BIT, 0) } else { m.bit(false) };

    let (mut active, mut slow, mut ago) = (recording, m.bit(false), m.constant(sizes.ago(), 0));
    for reader in sizes.readers(layer) {
        let input = |name: &str, ty| m.input(&format!("{reader}_{name}"), ty);
        let walks = input("walks", Ty::BIT);
        active = active | walks;
        ago = walks.mux(input("ago", sizes.ago()), ago);
        slow = slow | (walks & input("slow", Ty::BIT));
    }
    let walk = Walk::new("rank", layer.ranks(), active, slow, DRAIN);
    let now = Ranks::inputs(&m, layer).at(walk.index).rows(layer).staged("now");
    let read = (walk.valid & !recording).staged_reset("read");

    let (row, done) = match ring {
        Some(table) => {
            recording.set(start | (recording & !walk.done));
            let (rows, width) = (config.column_ring_rows(), Ty::index(table.capacity).width);
            let step = (m.input("history_position", sizes.ago()) - ago) & (rows - 1);
            let index = scaled(step, layer.ranks(), width) + walk.index.resize(width);
            let write = (walk.valid & recording).staged_reset("write");
            let access = RowAccess { read, write, index: index.staged("index"), data: now };
            (Sweep::inputs(&m).table(table, access, None).row, recording & walk.done)
        }
        None => (now.staged("waiting"), start),
    };
    let (rank, valid) = (Ranks::of_row(layer, row), read.staged_reset("arrives"));
    m.output(
        &layer.port("feature_column_valid"),
        (valid & rank.present()).staged_reset("has_column"),
    );
    m.output(&layer.port("feature_column"), rank.column.staged("column"));
    m.output(
        &layer.port("feature_cell_valid"),
        (valid & rank.predicted()).staged_reset("has_cell"),
    );
    m.output(&layer.port("feature_cell"), rank.cell(layer).staged("cell"));
    m.output(&layer.port("feature_done"), walk.done);
    m.output(&format!("{name}_done"), done);
    m.finish()
}
