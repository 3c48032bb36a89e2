//! The gate: puts the core's own prediction in the place of field 0, if that is missing or doubted.
//!
//! Ports: the pulse `step_coming`, a cycle before `step_start`, with `step_*` and `given_gap`;
//! `gated`, which holds for the step; `gate_expected`, which follows `predictions` after
//! `predictor_done`. It adds no cycle to a step.

use std::sync::Arc;

use anyhow::{Context, Result};
use netlist::{Builder, Module, Ty};

use super::sizes::VALUE;
use super::state::TableId;
use super::{Sizes, clear};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::lowered;

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let keys = sizes.config.gate.context("this core has no gate")?;
    let m = Builder::new("gate", "Decides whether field 0 is the host's value, or the prediction.");
    let coming = m.input("step_coming", Ty::BIT);
    let goes_on = m.input("history_started", Ty::BIT) & !m.input("step_reset", Ty::BIT);
    let missing = m.input("given_gap", Ty::BIT);
    let predicted = m.input("predictor_done", Ty::BIT).staged_reset("predicted");
    let prediction = m.input("predictions", VALUE.lanes(sizes.config.horizons().len())).lane(0);

    let expected = m.register("expected", VALUE);
    let trust =
        m.register("trust", Ty::up_to(keys.patience as usize)).doc("outliers left to ignore");
    let distance = sizes.first_value(&m).abs_diff(expected);
    let is_near = distance.at_most(keys.tolerance.into()).named("is_near");
    let is_doubted = (!is_near & trust.is_not(0)).named("is_doubted");
    let after_value = is_near.mux(m.constant(trust.ty(), keys.patience), lowered(trust, 1));
    let range = 1u32 << (VALUE.width - keys.bits);
    let middle = (prediction & (0x1_0000 - range)) | (range / 2);

    let host = HostPort::fixed(&m, sizes.required(TableId::Gate));
    let (loads, loaded) = host.registers(m.join(&[expected, trust.resize(VALUE.width)]));
    m.when(clear::start(&m), || [expected, trust].iter().for_each(|part| part.set(0)))
        .or_when(loads, || {
            expected.set(loaded.lane(0));
            trust.set(loaded.lane(1).resize(trust.width()));
        })
        .or_when(coming, || trust.set(goes_on.mux(missing.mux(trust, after_value), 0)))
        .or_when(predicted, || expected.set(middle));
    m.output("gated", (goes_on & (missing | is_doubted)).sampled("shut", coming));
    m.output("gate_expected", expected);
    m.cover("the core runs by itself", coming & goes_on & missing);
    m.cover("an outlier is ignored", coming & goes_on & !missing & is_doubted);
    m.finish()
}
