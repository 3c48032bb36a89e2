//! The whole core: its blocks and the wires between them. Ports of the same name are joined.
//!
//! ```text
//! s_axis -> receiver -> history -> encoder -> layer -+-> anomaly ----------------+
//!                                                    +-> features -> predictor --+
//!                                                                 -> classifier -+
//! m_axis <- result_writer <- answer <--------------------------------------------+
//!
//! s_axil -> axi_lite -> registers -> control, state_port
//! ```
//!
//! A further layer has a `feed` before it, and `features` of its own if a readout reads it.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module};

use super::{LayerSizes, Sizes, block};
use crate::parts::numbers::all_arrived;
use crate::parts::wiring::link_all;

pub(crate) fn build(sizes: &Sizes, id: u32) -> Result<Arc<Module>> {
    let shape = |layer: LayerSizes| {
        format!("{} columns of {} cells", layer.pooler.columns, layer.memory.cells)
    };
    let doc = format!(
        "Streaming HTM core of {}, which learns on chip.\n{}",
        sizes.layers().map(shape).collect::<Vec<_>>().join(", then "),
        sizes.config.description
    );
    let m = Builder::new("core", doc.trim_end()).without_port_suffixes();
    let (mut children, mut named) = (Vec::new(), HashMap::new());
    for (name, make) in block::of_core(sizes) {
        let child = m.instance(&name, make()?);
        children.push(child);
        named.insert(name, child);
    }
    named["receiver"].expose("s_axis_");
    named["result_writer"].expose("m_axis_");
    named["axi_lite"].expose("s_axil_");
    link_all(&children);

    // Once every layer has settled, the readouts take turns.
    let settled = |layer: LayerSizes| {
        named[&layer.module_name("layer")].output(&layer.port("activity_settled"))
    };
    let mut done = all_arrived("settled", m.join(&sizes.layers().map(settled).collect::<Vec<_>>()));
    let features = sizes.layers().map(|layer| layer.module_name("features"));
    for name in features.chain(["predictor", "classifier"].map(String::from)) {
        if let Some(readout) = named.get(&name) {
            done = readout.connect(&format!("{name}_start"), done).output(&format!("{name}_done"));
        }
    }
    named["sequencer"].connect("readouts_done", done);
    named["state_port"].connect("open", named["control"].output("state_open"));
    let count = named["layer"].output("pool_count");
    named["registers"]
        .connect("id", id)
        .connect("segments", count.resize(32))
        .connect("status_pool_full", count.is(sizes.layer.memory.segments))
        .expose("irq");
    m.finish()
}
