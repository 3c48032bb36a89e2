//! Sends a result, a few 16-bit words a beat, as one AXI4-Stream packet.
//!
//! Ports: stream `result` in (`words`), which is taken with its last beat; `m_axis_*`.
//! Latency: 0 cycles.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use crate::parts::numbers::wrapping_counter;

/// Makes the block.
pub fn build(words: usize, words_per_beat: usize) -> Result<Arc<Module>> {
    let beats = words.div_ceil(words_per_beat);
    let m = Builder::new(
        "result_writer",
        &format!("Sends a result as an AXI4-Stream packet of {beats} beats."),
    );
    let result = m.stream_in("result");
    let payload = m.input("result_words", Ty::unsigned(16).lanes(words));
    m.output("m_axis_tvalid", result.valid);
    let tready = m.input("m_axis_tready", Ty::BIT);

    let (beat, last) = wrapping_counter("beat", beats, result.valid & tready);
    let data = payload.pad(0, beats * words_per_beat - words).select(beat, words_per_beat);
    m.output("m_axis_tdata", result.valid.mux(data, 0)).doc("0 unless valid");
    m.output("m_axis_tlast", result.valid & last);
    result.ready.drive(tready & last);
    m.cover("the sink stalls", result.valid & !tready);
    m.finish()
}
