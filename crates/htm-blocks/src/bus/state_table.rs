//! How learned state looks from the bus: tables of rows, each row a few 32-bit words.

use bitvec::prelude::*;
use netlist::Ty;

/// The bits of a table's id below those that number its copy, where each node has its own.
pub(crate) const KIND_BITS: u32 = 8;

/// One table of learned state. A row's fields are packed from bit 0 of its first word up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateTable {
    /// What to write to `STATE_TABLE`.
    pub id: u32,
    /// The name that the model's table of the same content has.
    pub name: String,
    /// What it holds.
    pub doc: &'static str,
    /// Which rows are in use.
    pub extent: Extent,
    /// The most rows.
    pub capacity: usize,
    /// A lane for each field.
    pub row: Ty,
    /// For a table of single numbers, the largest that a write may hold.
    pub largest: Option<u32>,
    /// Whether inference reads it; the others only serve further training.
    pub used_in_inference: bool,
}

/// The rows of a table that are in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One row: this table is a count, in its first word.
    Count,
    /// Always this many.
    Fixed(usize),
    /// A row for each column or segment, as counted by the table with this id.
    PerColumn(u32),
    /// A row for each pair of those columns: `high > low` is row `high * (high - 1) / 2 + low`.
    PerPair(u32),
    /// This many rows for each of those columns: a square matrix of which only some rows are used.
    Square(u32, usize),
    /// One row, or none while there is no such column.
    IfAny(u32),
}

impl Extent {
    /// The rows in use, given the value of each count table.
    pub fn rows(self, count_of: impl FnOnce(u32) -> usize) -> usize {
        match self {
            Extent::Count => 1,
            Extent::Fixed(rows) => rows,
            Extent::PerColumn(id) => count_of(id),
            Extent::Square(id, side) => count_of(id) * side,
            Extent::IfAny(id) => count_of(id).min(1),
            Extent::PerPair(id) => {
                let columns = count_of(id);
                columns * columns.saturating_sub(1) / 2
            }
        }
    }
}

impl StateTable {
    /// 32-bit words in a row.
    pub fn words_per_row(&self) -> usize {
        self.row.bits().div_ceil(32)
    }

    /// The bus words of whole rows of fields.
    pub fn pack(&self, fields: &[i32]) -> Vec<u32> {
        let mut words = vec![0; fields.len() / self.row.lanes * self.words_per_row()];
        for (row, words) in
            fields.chunks(self.row.lanes).zip(words.chunks_mut(self.words_per_row()))
        {
            let slots = words.view_bits_mut::<Lsb0>().chunks_mut(self.row.width as usize);
            slots.zip(row).for_each(|(slot, &field)| slot.store_le(field));
        }
        words
    }

    /// The fields of whole rows of bus words.
    pub fn unpack(&self, words: &[u32]) -> Vec<i32> {
        let width = self.row.width as usize;
        (words.chunks(self.words_per_row()))
            .flat_map(|row| row.view_bits::<Lsb0>().chunks(width).take(self.row.lanes))
            .map(|slot| self.row.value(slot.load_le()) as i32)
            .collect()
    }

    /// What the names of the ports between its block and the state port start with.
    pub(crate) fn port(&self, signal: &str) -> String {
        format!("host_{}_{signal}", self.name.replace('.', "_"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_cross_words_and_rows_start_on_a_word() {
        let table = StateTable {
            id: 0,
            name: "weights".to_owned(),
            doc: "",
            extent: Extent::Count,
            capacity: 2,
            row: Ty::signed(12).lanes(3),
            largest: None,
            used_in_inference: true,
        };
        let fields = [1, -1, 0x321, -2048, 2047, 0];
        assert_eq!(table.pack(&fields), [0x21ff_f001, 0x3, 0x007f_f800, 0x0]);
        assert_eq!(table.unpack(&table.pack(&fields)), fields);
    }
}
