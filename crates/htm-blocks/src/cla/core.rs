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

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module};

use super::{Sizes, block};
use crate::parts::wiring::link_all;

pub(crate) fn build(sizes: &Sizes, id: u32) -> Result<Arc<Module>> {
    let (pooler, memory) = (sizes.layer.pooler, sizes.layer.memory);
    let doc = format!(
        "Streaming HTM core of {} columns of {} cells, which learns on chip.\n{}",
        pooler.columns, memory.cells, sizes.config.description
    );
    let m = Builder::new("core", doc.trim_end()).without_port_suffixes();
    let (mut children, mut named) = (Vec::new(), HashMap::new());
    for (name, build) in block::of_core(sizes) {
        let child = m.instance(name, build(sizes)?);
        children.push(child);
        named.insert(name, child);
    }
    named["receiver"].expose("s_axis_");
    named["result_writer"].expose("m_axis_");
    named["axi_lite"].expose("s_axil_");
    link_all(&children);

    // The readouts that share the features take turns.
    let mut done = named["layer"].output("activity_settled");
    for name in ["features", "predictor", "classifier"] {
        if let Some(readout) = named.get(name) {
            done = readout.connect(&format!("{name}_start"), done).output(&format!("{name}_done"));
        }
    }
    named["sequencer"].connect("readouts_done", done);
    named["state_port"].connect("open", named["control"].output("state_open"));
    let count = named["layer"].output("pool_count");
    named["registers"]
        .connect("id", id)
        .connect("segments", count.resize(32))
        .connect("status_pool_full", count.is(memory.segments))
        .expose("irq");
    m.finish()
}
