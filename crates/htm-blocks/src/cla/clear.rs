//! How a block gives its state the first values, after reset and on request.

use netlist::{Builder, Signal, Ty};

use crate::bus::state_port::HostPort;
use crate::bus::state_table::StateTable;
use crate::parts::table::{RowAccess, TableData, WordAccess};
use crate::parts::walk::{Visit, Visited};

/// A row of the deepest table that a config can have.
pub(super) const ROW: Ty = Ty::unsigned(16);

/// A sweep over the rows of all tables at once.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'m> {
    valid: Signal<'m>,
    row: Signal<'m>,
}

/// The pulse on which registers take their first values.
pub(super) fn start(m: &Builder) -> Signal<'_> {
    m.input("clear_start", Ty::BIT)
}

impl<'m> Sweep<'m> {
    pub fn inputs(m: &'m Builder) -> Sweep<'m> {
        Sweep { valid: m.input("clear_valid", Ty::BIT), row: m.input("clear_row", ROW) }
    }

    /// Makes a table that the sweep zeroes and the host reaches.
    pub fn table(
        self,
        table: StateTable,
        own: RowAccess<'m>,
        words: Option<(usize, WordAccess<'m>)>,
    ) -> TableData<'m> {
        let m = self.valid.builder();
        let index = self.row.resize(Ty::index(table.capacity).width);
        let write = self.valid & index.at_most(table.capacity as i128 - 1);
        let own = RowAccess::writing(write, index, m.constant(table.row, 0)).or(own);
        let (rows_per_word, word) = words.unzip();
        HostPort::fixed(m, table).table(rows_per_word.unwrap_or(1), Some(own), word)
    }

    /// The same for a table that is only ever visited.
    pub fn visited(self, name: &str, table: StateTable, visit: Visit<'m>) -> Visited<'m> {
        visit.on(name, table.row, |own| self.table(table, own, None))
    }
}
