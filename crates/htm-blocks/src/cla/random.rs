//! A layer's two xorshift generators.
//!
//! Ports: the pulses `pooler_draw`, and `memory_draw` or `probe_draw`; `pooler_random` and
//! `memory_random`. Latency: a draw's number shows from the next cycle.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::sizes::VALUE;
use super::state::LayerTableId;
use super::{LayerSizes, clear};
use crate::bus::state_port::HostPort;

/// A drawn number.
pub(super) const NUMBER: Ty = Ty::unsigned(32);

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(&layer.module_name("random"), "Two xorshift32 generators.");
    let [pooler, memory, probe] =
        ["pooler_draw", "memory_draw", "probe_draw"].map(|name| m.input(name, Ty::BIT));
    let numbers = m.register("numbers", NUMBER.lanes(2));
    let host = HostPort::fixed(&m, layer.table(LayerTableId::Random));
    let (loads, loaded) = host.registers(numbers.cast(VALUE.lanes(4)));

    let first = (numbers ^ (numbers << 13).resize(32)).named("first");
    let second = (first ^ (first >> 17).resize(32)).named("second");
    let drawn = (second ^ (second << 5).resize(32)).named("drawn");
    let next = m.join(&[pooler, memory | probe]).mux(drawn, numbers);
    m.when(clear::start(&m), || numbers.set(m.constants(NUMBER, layer.generators.map(i64::from))))
        .otherwise(|| numbers.set(loads.mux(loaded.cast(NUMBER), next)));
    m.output("pooler_random", numbers.lane(0));
    m.output("memory_random", numbers.lane(1));
    m.finish()
}
