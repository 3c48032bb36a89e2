//! The zeta core's tables of learned state.

use htm_config::TamLayout;
use netlist::Ty;

use super::Sizes;
use crate::bus::state_table::{Extent, KIND_BITS, StateTable};

/// The low bits of a table's id. The level comes above them, and the node above that.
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
    Forgotten,
    GroupWeights,
    Priors,
}

use TableId::*;

const LEVEL_SHIFT: u32 = 4;
/// Counts come before the tables that they count, which is the order to write in.
const OF_A_NODE: [TableId; 9] =
    [ColumnCount, Centres, Fractions, Seen, Tam, Groups, Penalties, Forgotten, GroupWeights];
const OF_THE_TOP: [TableId; 4] = [TopCount, TopColumns, Weights, Priors];

impl Sizes<'_> {
    /// The tables that this core has, in the order in which to write them. Writing a node's column
    /// count makes 0 all that it has counted and grouped, and the core is busy until then.
    pub fn state_tables(&self) -> Vec<StateTable> {
        let of_level = |level: Sizes| {
            let tables = level.tables(&OF_A_NODE);
            if !level.is_per_position() {
                return tables;
            }
            let copies = |node| tables.iter().map(move |table| of_node(table, node));
            (0..level.nodes() as u32).flat_map(copies).collect()
        };
        self.levels().flat_map(of_level).chain(self.tables(&OF_THE_TOP)).collect()
    }

    /// The tables that have a bundle to the state port, each with the nodes that share it.
    pub(crate) fn table_bundles(&self) -> Vec<(StateTable, usize)> {
        let with = |tables: Vec<_>, nodes| tables.into_iter().map(move |table| (table, nodes));
        let levels = self.levels().flat_map(|level| with(level.tables(&OF_A_NODE), level.nodes()));
        levels.chain(with(self.tables(&OF_THE_TOP), 1)).collect()
    }

    fn tables(&self, ids: &[TableId]) -> Vec<StateTable> {
        let exists = |id: &&TableId| match id {
            Fractions => self.moves_columns() && self.level.columns.fraction_bits > 0,
            Penalties => !self.has_probabilities(),
            Forgotten => self.marks_forgotten(),
            GroupWeights => self.has_probabilities(),
            TopColumns => !self.is_linear(),
            Priors => self.is_nearest(),
            _ => true,
        };
        let tables = ids.iter().filter(exists).map(|&id| self.table(id));
        tables.filter(|table| self.learns || table.used_in_inference).collect()
    }

    /// A table of the top node, or of any one node of this level.
    pub(crate) fn table(&self, kind: TableId) -> StateTable {
        let level = self.level;
        let fractions = Ty::unsigned(level.columns.fraction_bits).lanes(level.elements());
        let (seen, tam) = (Ty::unsigned(level.pcg.seen_bits), Ty::unsigned(level.tam.count_bits));
        let pattern = self.top_matcher().column;
        let (name, row, doc) = match kind {
            ColumnCount => ("column_count", self.column_count(), "Columns in use."),
            Centres if self.index == 0 => ("centres", self.elements(), "Each column's pattern."),
            Centres => ("columns", self.elements(), "Each column's group for each child."),
            Fractions => ("fractions", fractions, "The bits below each centre's point."),
            Seen => ("seen", seen, "How often each column won."),
            Tam => ("tam", tam, "How often two columns followed each other."),
            Groups => ("groups", self.group(), "Each column's temporal group."),
            Penalties => ("penalties", self.penalty(), "Each column's PCG, as a cost."),
            Forgotten => ("forgotten", Ty::BIT, "1 for a column that was too rare to keep."),
            GroupWeights => {
                ("weights", self.group_weights(), "Each column's weight for each group.")
            }
            TopCount => ("column_count", self.top_count(), "Top columns in use."),
            TopColumns if self.is_nearest() => {
                ("columns", pattern, "Each top column's belief vector.")
            }
            TopColumns => ("columns", pattern, "Each top column's group for each window."),
            Weights if self.is_nearest() => {
                ("weights", self.weights(), "Each top column's count of each class.")
            }
            Weights => ("weights", self.weights(), "Each top column's PCW weight for each class."),
            Priors => ("priors", self.priors(), "How often each class was seen."),
        };
        let (owner, first_id, counter, columns) = if OF_THE_TOP.contains(&kind) {
            ("top".to_owned(), 0, TopCount, self.config.top_capacity())
        } else {
            let first_id = (self.index as u32) << LEVEL_SHIFT;
            (format!("level{}", self.index), first_id, ColumnCount, level.columns.capacity)
        };
        let counter = first_id | counter as u32;
        let extent = match kind {
            ColumnCount | TopCount => Extent::Count,
            Tam if level.tam.layout == TamLayout::Square => Extent::Square(counter, columns),
            Tam => Extent::PerPair(counter),
            Priors => Extent::IfAny(counter),
            _ => Extent::PerColumn(counter),
        };
        let largest = match kind {
            ColumnCount | TopCount => Some(columns as u32),
            Groups => Some(level.groups.count as u32 - 1),
            Penalties => Some(self.largest_penalty()),
            Seen | Tam | Forgotten => Some(row.mask() as u32),
            _ => None,
        };
        StateTable {
            id: first_id | kind as u32,
            name: format!("{owner}.{name}"),
            doc,
            extent,
            // One column has no pair, but Verilog has no empty memory.
            capacity: extent.rows(|_| columns).max(1),
            row,
            largest,
            used_in_inference: match kind {
                Fractions | Seen | Tam => false,
                Groups => !self.has_probabilities(),
                _ => true,
            },
        }
    }
}

/// One node's copy of its level's table.
fn of_node(table: &StateTable, node: u32) -> StateTable {
    let own = |id| id | node << KIND_BITS;
    let extent = match table.extent {
        Extent::PerColumn(id) => Extent::PerColumn(own(id)),
        Extent::PerPair(id) => Extent::PerPair(own(id)),
        Extent::Square(id, side) => Extent::Square(own(id), side),
        other => other,
    };
    let name = table.name.replacen('.', &format!(".node{node}."), 1);
    StateTable { id: own(table.id), name, extent, ..table.clone() }
}
