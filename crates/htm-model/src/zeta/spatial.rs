//! A node's spatial pooler: its columns, which hold pixel patterns or their children's groups.

use anyhow::Result;
use htm_config::{Columns, ZetaConfig};

use super::belief::Beliefs;
use super::column_memory::{ColumnMemory, Nearest};
use super::group_columns::GroupColumns;
use super::window::element_range;
use crate::table::{Table, TableReader};

/// What one window shows.
#[derive(Clone, Copy, Debug)]
pub(super) enum View<'a> {
    Elements(&'a [i16]),
    Children(&'a Beliefs),
}

#[derive(Clone, Debug)]
pub(super) enum Spatial {
    Patches(ColumnMemory),
    Groups(GroupColumns, Columns),
}

const WRONG_VIEW: &str = "the first level sees elements, and the others see children";

impl Spatial {
    pub fn new(config: &ZetaConfig, index: usize) -> Self {
        let level = &config.levels[index];
        match index.checked_sub(1).map(|below| &config.levels[below]) {
            None => Self::Patches(ColumnMemory::new(&config.image, level)),
            Some(below) => Self::Groups(GroupColumns::new(level.elements(), below), level.columns),
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Patches(memory) => memory.count(),
            Self::Groups(columns, _) => columns.count(),
        }
    }

    pub fn distances(&self, view: View) -> Vec<u32> {
        match (self, view) {
            (Self::Patches(memory), View::Elements(window)) => memory.distances(window),
            (Self::Groups(columns, _), View::Children(below)) => columns.energies(&below.costs),
            _ => unreachable!("{WRONG_VIEW}"),
        }
    }

    pub fn learn(&mut self, view: View) {
        match (self, view) {
            (Self::Patches(memory), View::Elements(window)) => drop(memory.learn(window)),
            (Self::Groups(columns, config), View::Children(below)) => {
                let is_novel = || {
                    let nearest = Nearest::of(&columns.energies(&below.costs));
                    nearest.is_none_or(|nearest| nearest.distance > config.threshold)
                };
                if columns.count() < config.capacity && is_novel() {
                    columns.push(&below.winners);
                }
            }
            _ => unreachable!("{WRONG_VIEW}"),
        }
    }

    pub fn tables(&self, prefix: &str) -> Vec<Table> {
        let name = |table| format!("{prefix}.{table}");
        let mut tables = vec![Table::new(&name("column_count"), 1, [self.count() as i32])];
        match self {
            Self::Patches(memory) => {
                let elements = memory.coding().elements();
                tables.push(Table::new(&name("centres"), elements, memory.centres()));
                if !memory.is_fixed() {
                    tables.push(Table::new(&name("fractions"), elements, memory.fractions()));
                }
            }
            Self::Groups(columns, _) => tables.push(columns.table(&name("columns"))),
        }
        tables
    }

    pub fn read(
        config: &ZetaConfig,
        index: usize,
        prefix: &str,
        tables: &mut TableReader,
    ) -> Result<Self> {
        let (level, name) = (&config.levels[index], |table| format!("{prefix}.{table}"));
        let count = tables.take_count(&name("column_count"), level.columns.capacity)?;
        let mut spatial = Self::new(config, index);
        match &mut spatial {
            Self::Patches(memory) => {
                let (elements, range) = (level.elements(), element_range(&config.image, level));
                let legal = (*range.start()).into()..=(*range.end()).into();
                let centres = tables.take(&name("centres"), count, elements, legal)?;
                let fractions = if level.columns.fixed {
                    &vec![0; centres.len()]
                } else {
                    let legal = 0..=(1 << level.columns.fraction_bits) - 1;
                    tables.take(&name("fractions"), count, elements, legal)?
                };
                for (centre, fraction) in centres.chunks(elements).zip(fractions.chunks(elements)) {
                    memory.push(centre.iter().copied().zip(fraction.iter().copied()));
                }
            }
            Self::Groups(columns, _) => columns.read(&name("columns"), count, tables)?,
        }
        Ok(spatial)
    }
}
