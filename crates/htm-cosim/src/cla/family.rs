//! What the shared driver and scoreboard need to know of a cla core.

use anyhow::Result;
use htm_blocks::bus::register_map::Register;
use htm_blocks::bus::state_table::StateTable;
use htm_blocks::cla::registers::*;
use htm_blocks::cla::{Sizes, timing};
use htm_config::{ClaConfig, Config};
use htm_model::cla::Output;
use htm_model::{ClaModel, Table};

use crate::host::Family;
use crate::{Fault, Variant};

impl Family for ClaConfig {
    type Model = ClaModel;
    /// `None` answers a malformed step.
    type Answer = Option<Output>;

    const REGISTERS: &[Register] = ALL;
    const PHASE: Register = PHASE;
    const STATUS: Register = STATUS;
    const EVENTS: Register = EVENTS;
    const IRQ_ENABLE: Register = IRQ_ENABLE;

    fn of(config: &Config) -> Result<&Self> {
        config.cla()
    }

    fn layouts(&self, _: Variant) -> Vec<StateTable> {
        Sizes::new(self).state_tables()
    }

    fn patience(&self) -> u64 {
        let sizes = Sizes::new(self);
        4 * (timing::StepCycles::new(&sizes).most + timing::clear_cycles(&sizes)) + 4096
    }

    fn phase_name(word: u32) -> String {
        Phase::ALL[word as usize].name().to_owned()
    }

    fn decode(&self, packet: &[u8]) -> Result<Option<Output>, Fault> {
        htm_packets::read_result(self, packet).map_err(|error| Fault::Protocol(error.to_string()))
    }

    fn compare(model: &Option<Output>, rtl: &Option<Output>) -> Result<(), Fault> {
        differ(|| "malformed".into(), model.is_none(), rtl.is_none())?;
        model.iter().zip(rtl).try_for_each(|(model, rtl)| compare(model, rtl))
    }

    fn model(&self) -> Result<ClaModel> {
        ClaModel::new(self)
    }

    fn model_of(&self, tables: &[Table]) -> Result<ClaModel> {
        ClaModel::from_tables(self, tables)
    }

    fn tables(model: &ClaModel) -> Vec<Table> {
        model.tables()
    }

    fn shown(&self, model: &ClaModel) -> Vec<(Register, u32)> {
        let count = model.segment_count();
        let is_full = count == self.layers[0].memory.segments;
        vec![(SEGMENTS, count as u32), (STATUS, POOL_FULL.put(is_full.into()))]
    }
}

/// Goes in the order in which a step finds its results, so that a cause shows before its effects.
pub(super) fn compare(model: &Output, rtl: &Output) -> Result<(), Fault> {
    differ(|| "gated".into(), model.gated, rtl.gated)?;
    let ranks = || model.columns.iter().zip(&rtl.columns).enumerate();
    for (rank, (model, rtl)) in ranks() {
        differ(|| format!("column of rank {rank}"), model.column, rtl.column)?;
    }
    differ(|| "active".into(), model.active() as u32, rtl.active() as u32)?;
    for (bit, (&model, &rtl)) in model.reconstruction.iter().zip(&rtl.reconstruction).enumerate() {
        differ(|| format!("reconstruction of input {bit}"), model, rtl)?;
    }
    for (rank, (model, rtl)) in ranks() {
        differ(|| format!("burst of rank {rank}"), model.bursting, rtl.bursting)?;
        differ(|| format!("winner of rank {rank}"), model.winner, rtl.winner)?;
    }
    for (layer, (model, rtl)) in (1..).zip(model.upper.iter().zip(&rtl.upper)) {
        for (rank, (model, rtl)) in model.iter().zip(rtl).enumerate() {
            let name = |part| format!("{part} of rank {rank} in layer {layer}");
            differ(|| name("column"), model.column, rtl.column)?;
            differ(|| name("burst"), model.bursting, rtl.bursting)?;
            differ(|| name("winner"), model.winner, rtl.winner)?;
        }
        differ(|| format!("active in layer {layer}"), model.len() as u32, rtl.len() as u32)?;
    }
    differ(|| "level".into(), model.level, rtl.level)?;
    differ(|| "out_of_range".into(), model.out_of_range, rtl.out_of_range)?;
    differ(|| "alarm".into(), model.alarm, rtl.alarm)?;
    for (at, (&model, &rtl)) in model.predictions.iter().zip(&rtl.predictions).enumerate() {
        differ(|| format!("prediction {at}"), model, rtl)?;
    }
    let Some((model, rtl)) = model.class.zip(rtl.class) else { return Ok(()) };
    differ(|| "class".into(), model.class, rtl.class)?;
    differ(|| "score".into(), model.score, rtl.score)
}

fn differ<T: Into<i64>>(field: impl FnOnce() -> String, model: T, rtl: T) -> Result<(), Fault> {
    let (model, rtl) = (model.into(), rtl.into());
    if model == rtl { Ok(()) } else { Err(Fault::Result { field: field(), model, rtl }) }
}
