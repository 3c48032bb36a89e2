//! What the shared driver and scoreboard need to know of a zeta core.

use anyhow::Result;
use htm_blocks::bus::register_map::Register;
use htm_blocks::bus::state_table::StateTable;
use htm_blocks::zeta::Sizes;
use htm_blocks::zeta::registers::*;
use htm_config::{Config, ZetaConfig};
use htm_model::{Table, ZetaModel};

use super::{Answer, schedule};
use crate::host::Family;
use crate::{Fault, Variant};

/// What PHASE holds in a phase. `epoch` is the level, in the phases that train one.
pub(super) fn phase_word(phase: Phase, epoch: usize) -> u32 {
    PHASE_CODE.put(phase as u32) | PHASE_EPOCH.put(epoch as u32)
}

pub(super) fn phase_of(word: u32) -> Phase {
    Phase::ALL[PHASE_CODE.get(word) as usize]
}

impl Family for ZetaConfig {
    type Model = ZetaModel;
    type Answer = Answer;

    const REGISTERS: &[Register] = ALL;
    const PHASE: Register = PHASE;
    const STATUS: Register = STATUS;
    const EVENTS: Register = EVENTS;
    const IRQ_ENABLE: Register = IRQ_ENABLE;

    fn of(config: &Config) -> Result<&Self> {
        config.zeta()
    }

    fn layouts(&self, variant: Variant) -> Vec<StateTable> {
        Sizes::new(self, variant).state_tables()
    }

    fn patience(&self) -> u64 {
        schedule::patience(self)
    }

    fn phase_name(word: u32) -> String {
        match phase_of(word) {
            Phase::LearnTop => format!("learn_top epoch {}", PHASE_EPOCH.get(word)),
            phase if PHASE_EPOCH.get(word) > 0 => {
                format!("{} level {}", phase.name(), PHASE_EPOCH.get(word))
            }
            phase => phase.name().to_owned(),
        }
    }

    fn decode(&self, packet: &[u8]) -> Result<Answer, Fault> {
        Answer::decode(self, packet)
    }

    fn compare(model: &Answer, rtl: &Answer) -> Result<(), Fault> {
        model.compare(rtl)
    }

    fn model(&self) -> Result<ZetaModel> {
        ZetaModel::new(self)
    }

    fn model_of(&self, tables: &[Table]) -> Result<ZetaModel> {
        ZetaModel::from_tables(self, tables)
    }

    fn tables(model: &ZetaModel) -> Vec<Table> {
        model.tables()
    }

    fn carry_out(model: &mut ZetaModel, word: u32) -> bool {
        (phase_of(word) == Phase::Group)
            .then(|| model.group(PHASE_EPOCH.get(word) as usize))
            .is_some()
    }

    fn shown(&self, model: &ZetaModel) -> Vec<(Register, u32)> {
        let counts: Vec<_> = (0..self.levels.len()).map(|at| model.column_counts(at)).collect();
        let is_full = |at: usize| counts[at].contains(&self.levels[at].columns.capacity);
        let columns: usize = counts.iter().flatten().sum();
        let top_columns = model.top_column_count();
        let status = TRAINED.put((top_columns > 0).into())
            | COLUMNS_FULL.put((0..counts.len()).any(is_full).into())
            | TOP_FULL.put((top_columns == self.top_capacity()).into());
        vec![(COLUMNS, columns as u32), (TOP_COLUMNS, top_columns as u32), (STATUS, status)]
    }
}
