//! Takes a packet through its step. The result leaves while the layer may still be learning.
//!
//! Ports: stream `packet` in, which is taken when its step is over; the pulses `step_start` and
//! `readouts_done`; `anomaly_busy` and each `layer_busy`; stream `result` out; for a gate, the
//! pulse `step_coming`. Latency: [`CYCLES`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::Sizes;

/// What it adds to a step: a cycle before the start, and one before the result.
pub(super) const CYCLES: usize = 2;

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new("sequencer", "Starts each step, and offers its result.");
    let packet = m.stream_in("packet");
    let malformed = m.input("packet_malformed", Ty::BIT);
    let readouts_done = m.input("readouts_done", Ty::BIT);
    let anomaly_busy = m.input("anomaly_busy", Ty::BIT);
    let layer_busy = sizes.layers_busy(&m);
    let result = m.stream_out("result");

    let (_, [waiting, working, judging, answering, learning]) =
        m.fsm("state", ["waiting", "working", "judging", "answering", "learning"]);
    waiting.run(|| {
        m.when(packet.valid, || {
            m.when(malformed, || answering.enter()).otherwise(|| working.enter())
        });
    });
    working.run(|| _ = m.when(readouts_done, || judging.enter()));
    judging.run(|| _ = m.when(!anomaly_busy, || answering.enter()));
    answering.run(|| _ = m.when(result.fire, || learning.enter()));
    learning.run(|| _ = m.when(!layer_busy, || waiting.enter()));

    let coming = waiting.active() & packet.valid & !malformed;
    if sizes.config.gate.is_some() {
        m.output("step_coming", coming);
    }
    m.output("step_start", coming.staged_reset("start"));
    result.valid.drive(answering.active());
    packet.ready.drive(learning.active() & !layer_busy);
    m.cover("learning outlasts the result", learning.active() & layer_busy);
    m.finish()
}
