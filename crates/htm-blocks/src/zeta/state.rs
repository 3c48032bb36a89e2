//! The zeta core's tables of learned state.

use netlist::Ty;

use super::Sizes;
use crate::bus::state_table::{Extent, StateTable};

/// A table's id. Counts come before the tables that they count, which is the order to write in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableId {
    ColumnCount,
    Centres,
    Fractions,
    Seen,
    Tam,
    Groups,
    Penalties,
    TopCount,
    TopColumns,
    Weights,
}

impl Sizes<'_> {
    /// The tables that this core has, in the order in which to write them. Writing the level's
    /// column count makes its seen, TAM, groups and penalties 0, and the core is busy until then.
    pub fn state_tables(&self) -> Vec<StateTable> {
        use TableId::*;
        [
            ColumnCount,
            Centres,
            Fractions,
            Seen,
            Tam,
            Groups,
            Penalties,
            TopCount,
            TopColumns,
            Weights,
        ]
        .into_iter()
        .filter(|&id| id != TopColumns || !self.is_linear())
        .map(|id| self.table(id))
        .filter(|table| table.row.width > 0 && (self.learns || table.used_in_inference))
        .collect()
    }

    pub(crate) fn table(&self, id: TableId) -> StateTable {
        use TableId::*;
        let (level, top_capacity) = (self.level, self.config.top_capacity());
        let fractions = Ty::unsigned(level.columns.fraction_bits).lanes(level.elements());
        let (seen, tam) = (Ty::unsigned(level.pcg.seen_bits), Ty::unsigned(level.tam.count_bits));
        let (name, row, doc) = match id {
            ColumnCount => ("level0.column_count", self.column_count(), "Columns in use."),
            Centres => ("level0.centres", self.elements(), "Each column's pattern."),
            Fractions => ("level0.fractions", fractions, "The bits below each centre's point."),
            Seen => ("level0.seen", seen, "How often each column won."),
            Tam => ("level0.tam", tam, "How often two columns followed each other."),
            Groups => ("level0.groups", self.group(), "Each column's temporal group."),
            Penalties => ("level0.penalties", self.penalty(), "Each column's PCG, as a cost."),
            TopCount => ("top.column_count", self.top_count(), "Top columns in use."),
            TopColumns => {
                ("top.columns", self.winners(), "Each top column's group for each window.")
            }
            Weights => {
                ("top.weights", self.weights(), "Each top column's PCW weight for each class.")
            }
        };
        let (extent, columns) = match id {
            ColumnCount | TopCount => (Extent::Count, 0),
            Tam => (Extent::PerPair(ColumnCount as u32), level.columns.capacity),
            TopColumns | Weights => (Extent::PerColumn(TopCount as u32), top_capacity),
            _ => (Extent::PerColumn(ColumnCount as u32), level.columns.capacity),
        };
        let largest = match id {
            ColumnCount => Some(level.columns.capacity as u32),
            TopCount => Some(top_capacity as u32),
            Groups => Some(level.groups.count as u32 - 1),
            Penalties => Some(self.largest_penalty()),
            Seen | Tam => Some(row.mask() as u32),
            _ => None,
        };
        StateTable {
            id: id as u32,
            name: name.to_owned(),
            doc,
            extent,
            // One column has no pair, but Verilog has no empty memory.
            capacity: extent.rows(|_| columns).max(1),
            row,
            largest,
            used_in_inference: !matches!(id, Fractions | Seen | Tam),
        }
    }
}
