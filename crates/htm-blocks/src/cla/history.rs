//! The clock of steps, and the ring of the fields' past values.
//!
//! Ports: `step_*`; `history_position`, `history_age` and the pulse `history_done`; a read of the
//! step `tap_ago` for the encoder and `base_ago` for the predictor, answered in the next cycle by
//! `past_*`; with a gate, `history_started` out, and `gated` and `gate_expected` in.
//! Latency: [`LATENCY`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::Sizes;
use super::clear::{self, Sweep};
use super::sizes::VALUE;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::pulse_line;
use crate::parts::table::RowAccess;

/// Cycles from `step_start` to `history_done`.
pub(super) const LATENCY: usize = 2;

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new("history", "Counts the steps, and keeps the values of the last few.");
    let last_row = sizes.config.value_ring_rows() - 1;
    let line = pulse_line("start", m.input("step_start", Ty::BIT), LATENCY);
    let (start, store) = (line[0], line[LATENCY]);
    let reset = m.input("step_reset", Ty::BIT);

    let position = m.register("position", sizes.ago());
    let age = m.register("age", sizes.ago()).doc("steps since the sequence began");
    let started = m.register("started", Ty::BIT);
    let clock = m.join(&[position, age, started.resize(age.width())]);
    let (loads, loaded) = HostPort::fixed(&m, sizes.required(TableId::Clock)).registers(clock);
    m.when(clear::start(&m), || [position, age, started].iter().for_each(|part| part.set(0)))
        .or_when(loads, || {
            position.set(loaded.lane(0));
            age.set(loaded.lane(1));
            started.set(loaded.lane(2).bit(0));
        })
        .or_when(start, || {
            position.set((position + 1) & last_row);
            age.set((started & !reset).mux(age.is(last_row).mux(age, age + 1), 0));
            started.set(1);
        });
    m.output("history_position", position);
    m.output("history_age", age);
    m.output("history_done", store);

    let (Some(values), Some(missing)) =
        (sizes.table(TableId::Values), sizes.table(TableId::Missing))
    else {
        return m.finish();
    };
    let sweep = Sweep::inputs(&m);
    let (mut read, mut ago) = (start, m.constant(sizes.ago(), 0));
    for reader in ["tap"].into_iter().chain(sizes.config.predictor.as_ref().map(|_| "base")) {
        let reads = m.input(&format!("{reader}_read"), Ty::BIT);
        ago = reads.mux(m.input(&format!("{reader}_ago"), sizes.ago()), ago);
        read = read | reads;
    }
    let index = (position - ago).named("row");
    let access = |data| RowAccess { read, write: store, index, data };
    let given = m.input("step_values", values.row);
    let absent = m.input("step_missing", missing.row);
    let kept = m.register("kept", values.row);
    let past = m.output("past_values", sweep.table(values, access(kept), None).row);
    let mut substitute = past;
    if sizes.config.gate.is_some() {
        m.output("history_started", started);
        let is_first = m.constants(Ty::BIT, (0..past.lanes()).map(|lane| (lane == 0).into()));
        let replaces = is_first & m.input("gated", Ty::BIT);
        substitute = replaces.mux(m.input("gate_expected", VALUE), past);
    }
    kept.set(absent.mux(substitute, given));
    m.output("past_missing", sweep.table(missing, access(absent), None).row);
    m.cover("a missing field keeps its value", start & absent.any());
    m.finish()
}
