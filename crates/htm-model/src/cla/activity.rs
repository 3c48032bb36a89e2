//! The active columns and cells of one step.

use anyhow::{Result, ensure};
use htm_config::cla::Layer;

use super::step::{ActiveColumn, column_table, take_columns};
use crate::Table;
use crate::table::TableReader;

/// A cell is idle, active, or a winner: `FIRST_WINNER` plus the rank of its column.
pub(super) type Mark = u8;
pub(super) const IDLE: Mark = 0;
const ACTIVE: Mark = 1;
pub(super) const FIRST_WINNER: Mark = 2;

#[derive(Clone, Debug)]
pub(super) struct Activity {
    layer: Layer,
    /// In rank order.
    pub columns: Vec<ActiveColumn>,
    /// For every cell.
    pub marks: Vec<Mark>,
}

impl Activity {
    pub fn new(layer: &Layer) -> Self {
        Self { layer: *layer, columns: Vec::new(), marks: vec![IDLE; layer.total_cells()] }
    }

    /// The marks of a column's cells.
    pub fn cells(&self, column: u16) -> &[Mark] {
        let cells = self.layer.memory.cells;
        &self.marks[usize::from(column) * cells..][..cells]
    }

    /// Adds the next rank. `predicted` has a bit for each active cell, unless the column bursts.
    pub fn push(&mut self, active: ActiveColumn, predicted: u32) {
        let cells = self.layer.memory.cells;
        let marks = &mut self.marks[usize::from(active.column) * cells..][..cells];
        marks.fill(if active.bursting { ACTIVE } else { IDLE });
        set_bits(predicted.into()).for_each(|cell| marks[cell] = ACTIVE);
        marks[usize::from(active.winner)] = FIRST_WINNER + self.columns.len() as Mark;
        self.columns.push(active);
    }

    pub fn clear(&mut self) {
        let cells = self.layer.memory.cells;
        for active in self.columns.drain(..) {
            self.marks[usize::from(active.column) * cells..][..cells].fill(IDLE);
        }
    }

    pub fn write(&self, prefix: &str, tables: &mut Vec<Table>) {
        let (ranks, cells) = (self.layer.pooler.active, self.layer.memory.cells);
        let marks = self.columns.iter().flat_map(|active| self.cells(active.column));
        let bits = marks.map(|&mark| (mark != IDLE).into()).chain(std::iter::repeat(0));
        tables.extend([
            column_table(&format!("{prefix}.active"), std::slice::from_ref(&self.columns), ranks),
            Table::new(&format!("{prefix}.active_cells"), cells, bits.take(ranks * cells)),
        ]);
    }

    /// Fills an empty activity.
    pub fn read(&mut self, prefix: &str, reader: &mut TableReader) -> Result<()> {
        let (ranks, cells) = (self.layer.pooler.active, self.layer.memory.cells);
        let columns = take_columns(reader, &format!("{prefix}.active"), 1, &self.layer)?.concat();
        let name = format!("{prefix}.active_cells");
        for (rank, row) in reader.take(&name, ranks, cells, 0..=1)?.chunks(cells).enumerate() {
            let mask = row.iter().rfold(0, |mask, &bit| mask << 1 | bit as u32);
            let agrees = match columns.get(rank) {
                None => mask == 0,
                Some(active) if active.bursting => !row.contains(&0),
                Some(active) => mask.trailing_zeros() == u32::from(active.winner),
            };
            ensure!(agrees, "table {name}, row {rank}, disagrees with {prefix}.active");
            if let Some(&active) = columns.get(rank) {
                self.push(active, mask);
            }
        }
        Ok(())
    }
}

/// The positions of the ones, lowest first.
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}
