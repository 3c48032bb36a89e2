//! The input of a further layer: the encoders' bits, and maps of earlier layers' activity.
//!
//! Ports: `step_start`; the encoder's `input_*`, and `activity_*` of the layers that it reads; its
//! own layer's `input_*`. Latency: 0 for the encoders' bits, and [`cycles`] for a map.

use std::sync::Arc;

use anyhow::{Context, Result};
use netlist::{Builder, Module, Signal, Ty};

use super::activity::Ranks;
use super::{LayerSizes, Sizes};
use crate::parts::numbers::{all_arrived, one_hot};
use crate::parts::walk::Walk;

/// Cycles from the `activity_settled` of `source` until its maps are whole.
pub(super) fn cycles(source: &LayerSizes) -> usize {
    Walk::cycles(source.ranks(), false, 1)
}

pub(super) fn build(sizes: &Sizes, layer: &LayerSizes) -> Result<Arc<Module>> {
    let keys = layer.sources.context("the encoders feed this layer")?;
    let m = Builder::new(&layer.module_name("feed"), "Gathers a layer's input, a rank a cycle.");
    let (mut fields, mut columns, mut cells, mut done) = (None, None, None, Vec::new());
    if keys.fields {
        fields = Some(m.input("input_bits", Ty::BIT.lanes(sizes.layer.inputs)));
        done.push(m.input("input_valid", Ty::BIT));
    }
    let sources = sizes.sources_of(layer);
    let start = (!sources.is_empty()).then(|| m.input("step_start", Ty::BIT));
    for (source, &start) in sources.iter().zip(start.iter().cycle()) {
        let settled = m.input(&source.port("activity_settled"), Ty::BIT);
        let walking = m.register_reset(&source.port("walking"), Ty::BIT, 0);
        let walk = Walk::new(&source.port("rank"), source.ranks(), walking, m.bit(false), 1);
        walking.set(settled | (walking & !walk.done));
        done.push(walk.done);
        let rank = Ranks::inputs(&m, source).at(walk.index);
        if keys.columns == Some(source.index) {
            let (valid, bits) = (walk.valid & rank.present(), source.pooler.columns);
            columns = Some(map("columns", bits, start, valid, rank.column));
        }
        if keys.predicted_cells == Some(source.index) {
            let valid = walk.valid & rank.predicted();
            cells = Some(map("cells", source.total_cells(), start, valid, rank.cell(source)));
        }
    }
    let parts: Vec<_> = [fields, columns, cells].into_iter().flatten().collect();
    m.output(&layer.port("input_valid"), all_arrived("gathered", m.join(&done)));
    m.output(&layer.port("input_bits"), m.join(&parts));
    m.finish()
}

/// A register of `bits` bits, which `clear` empties. Bit `index` is set two cycles after `valid`.
pub(super) fn map<'m>(
    name: &str,
    bits: usize,
    clear: Signal<'m>,
    valid: Signal<'m>,
    index: Signal<'m>,
) -> Signal<'m> {
    let m = clear.builder();
    let map = m.register(name, Ty::BIT.lanes(bits));
    let valid = valid.staged_reset(&format!("{name}_valid"));
    let index = index.staged(&format!("{name}_index"));
    m.when(clear, || map.set(0)).or_when(valid, || map.set(map | one_hot(index, bits)));
    map
}
