//! Carries rows of learned state between 32-bit register accesses and the blocks' tables.
//!
//! Ports: the three `STATE_*` commands; `open`, high while the tables may be touched; and a
//! `host_*` bundle for each table, whose other end is a [`HostPort`]. Latency: a read of
//! `STATE_DATA` takes 4 cycles, a write 2.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, MemoryRole, Module, Signal, Ty};

use super::axi_lite::WORD;
use super::register_file::Command;
use super::register_map::{STATE_DATA, STATE_ROW, STATE_TABLE};
use super::state_table::{Extent, KIND_BITS, StateTable};
use crate::parts::numbers::{any_of, one_hot};
use crate::parts::table::{RowAccess, Table, TableData, WordAccess};

/// A block's end of the bundle through which the host reaches one of its tables.
pub(crate) struct HostPort<'m> {
    table: StateTable,
    access: RowAccess<'m>,
    rdata: Signal<'m>,
}

impl<'m> HostPort<'m> {
    /// Declares the ports of a table with `rows` rows in use.
    pub fn new(m: &'m Builder, table: StateTable, rows: Signal<'m>) -> HostPort<'m> {
        let access = RowAccess {
            read: m.input(&table.port("read"), Ty::BIT),
            write: m.input(&table.port("write"), Ty::BIT),
            index: m.input(&table.port("row"), Ty::index(table.capacity)),
            data: m.input(&table.port("wdata"), table.row),
        };
        let rdata = m.output_wire(&table.port("rdata"), table.row).doc("the cycle after a read");
        m.output(&table.port("rows"), rows.resize(Ty::up_to(table.capacity).width));
        HostPort { table, access, rdata }
    }

    /// Declares the ports of a table whose rows are all in use.
    pub fn fixed(m: &'m Builder, table: StateTable) -> HostPort<'m> {
        let rows = m.constant(Ty::up_to(table.capacity), table.capacity);
        HostPort::new(m, table, rows)
    }

    /// For a table that the block keeps in registers, whose lanes, row after row, are `rows`.
    /// Gives a bit for each row, 1 where the host writes it, and what the host writes.
    pub fn registers(self, rows: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
        let RowAccess { write, index, data, .. } = self.access;
        if self.table.capacity == 1 {
            self.rdata.drive(rows);
            return (write, data);
        }
        self.rdata.drive(rows.select(index, self.table.row.lanes));
        (one_hot(index, self.table.capacity) & write, data)
    }

    /// The host's access, for a block that stores the table in a way of its own.
    pub fn access(&self) -> RowAccess<'m> {
        self.access
    }

    /// Gives the row of that access, in the cycle after a read.
    pub fn answer(self, row: Signal<'m>) {
        self.rdata.drive(row);
    }

    /// Gives the memory further rows, which the host does not reach.
    pub fn with_spare_rows(mut self, rows: usize) -> HostPort<'m> {
        self.table.capacity += rows;
        self
    }

    /// Makes the table's memory, shared between the host and the block's `own` accesses.
    pub fn table(
        self,
        rows_per_word: usize,
        own: Option<RowAccess<'m>>,
        word: Option<WordAccess<'m>>,
    ) -> TableData<'m> {
        let StateTable { name, doc, capacity: rows, row, .. } = &self.table;
        let name = name.rsplit('.').next().unwrap_or(name);
        let table =
            Table { name, doc, role: MemoryRole::State, rows: *rows, rows_per_word, row: *row };
        let access = own.map_or(self.access, |own| self.access.or(own));
        let data = table.build(self.rdata.builder(), access, word);
        self.rdata.drive(data.row);
        data
    }

    /// Makes a count of rows in use, which `clear` zeroes and `grow` raises. Also gives the pulse
    /// of the host's writes.
    pub fn count(
        table: StateTable,
        clear: Signal<'m>,
        grow: Signal<'m>,
    ) -> (Signal<'m>, Signal<'m>) {
        let m = clear.builder();
        let count = m.register_reset("count", table.row, 0).doc("columns in use");
        let (write, wdata) = count_ports(&table, count);
        m.when(clear, || count.set(0))
            .or_when(write, || count.set(wdata))
            .or_when(grow, || count.set(count + 1));
        (count, write)
    }

    /// Makes a count that is 0 after `clear`, and `all` after `fill` or a write of any other number.
    pub fn all_or_none(
        table: StateTable,
        all: usize,
        clear: Signal<'m>,
        fill: Signal<'m>,
    ) -> Signal<'m> {
        let m = clear.builder();
        let filled = m.register_reset("filled", Ty::BIT, 0).doc("every column is in use");
        let count = filled.mux(m.constant(table.row, all), 0).named("count");
        let (write, wdata) = count_ports(&table, count);
        m.when(clear, || filled.set(0))
            .or_when(write, || filled.set(wdata.is_not(0)))
            .or_when(fill, || filled.set(1));
        count
    }
}

/// Shows the host a count. Gives the pulse and the number of its writes.
fn count_ports<'m>(table: &StateTable, count: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
    let m = count.builder();
    let write = m.input(&table.port("write"), Ty::BIT);
    let wdata = m.input(&table.port("wdata"), table.row);
    m.output(&table.port("rdata"), count);
    (write, wdata)
}

/// Makes the block.
pub fn build(tables: &[StateTable]) -> Result<Arc<Module>> {
    build_with_copies(tables, &vec![1; tables.len()])
}

/// Makes the block for tables of which several nodes have `copies`. Those share one bundle, and
/// `host_node` tells them apart.
pub fn build_with_copies(tables: &[StateTable], copies: &[usize]) -> Result<Arc<Module>> {
    let m = Builder::new(
        "state_port",
        "Lets the host read and write the learned state, a 32-bit word at a time.\n\
         A row is gathered here, and stored when its last word is written.",
    );
    let write = m.input("access_write", Ty::BIT);
    let wdata = m.input("access_wdata", WORD);
    let open = m.input("open", Ty::BIT).doc("no block is using its tables");
    let [table_command, row_command, data_command] =
        [STATE_TABLE, STATE_ROW, STATE_DATA].map(|register| Command::ports(&m, &register));

    let largest = |size: fn(&StateTable) -> usize| tables.iter().map(size).max().unwrap_or(1);
    let (most_rows, most_words) = (largest(|t| t.capacity), largest(StateTable::words_per_row));
    let table = m.register_reset("table", Ty::up_to(largest(|t| t.id as usize)), 0);
    let row = m.register_reset("row", Ty::up_to(most_rows), 0);
    let word = m.register_reset("word", Ty::index(most_words), 0);
    let buffer = m.register_reset("buffer", WORD.lanes(most_words), 0).doc("the row being moved");
    let (_, [idle, fetch, capture, finish]) =
        m.fsm("state", ["idle", "fetch", "capture", "finish"]);
    let last_word = m.wire("last_word", Ty::BIT);

    let (mut permitted, mut ends_row) = (Vec::new(), Vec::new());
    let mut fetched = m.constant(buffer.ty(), 0);
    for spec in tables {
        let chosen = table.is(spec.id).named(&spec.port("chosen")["host_".len()..]);
        m.output(&spec.port("write"), chosen & finish.active() & write & last_word);
        m.output(&spec.port("wdata"), buffer.repack(spec.row));
        fetched = chosen.mux(m.input(&spec.port("rdata"), spec.row).repack(buffer.ty()), fetched);
        let in_use = if spec.extent == Extent::Count {
            row.is(0)
        } else {
            m.output(&spec.port("read"), chosen & fetch.active());
            m.output(&spec.port("row"), row.resize(Ty::index(spec.capacity).width));
            row.lt(m.input(&spec.port("rows"), Ty::up_to(spec.capacity)).resize(row.width()))
        };
        let in_range = !write | wdata.le(spec.largest.unwrap_or(u32::MAX));
        permitted.push(chosen & in_use & in_range);
        ends_row.push(chosen & word.is(spec.words_per_row() - 1));
    }
    last_word.drive(any_of(&ends_row));
    let permitted = (open & any_of(&permitted)).named("permitted");

    let names = |(spec, &copies): (&StateTable, &usize)| match copies {
        1 => wdata.is(spec.id),
        _ => wdata.resize(KIND_BITS).is(spec.id) & (wdata >> KIND_BITS).lt(copies),
    };
    let known: Vec<_> = tables.iter().zip(copies).map(names).collect();
    let (table_exists, row_exists) = (any_of(&known).named("table_exists"), wdata.le(most_rows));
    let mut id = table;
    if let Some(&most @ 2..) = copies.iter().max() {
        let node = m.register_reset("node", Ty::index(most), 0);
        m.when(table_command.valid & write & table_exists, || {
            node.set((wdata >> KIND_BITS).resize(node.width()))
        });
        id = m.output("host_node", node).above(table.resize(KIND_BITS));
    }
    table_command.answer(write & !table_exists, id);
    row_command.answer(write & !row_exists, row);
    m.when(table_command.valid & write & table_exists, || {
        table.set(wdata.resize(table.width()));
        row.set(0);
        word.set(0);
    });
    m.when(row_command.valid & write & row_exists, || {
        row.set(wdata.resize(row.width()));
        word.set(0);
    });

    idle.run(|| {
        m.when(data_command.valid & permitted, || {
            m.when(write, || {
                buffer.set(one_hot(word, most_words).mux(wdata, buffer));
                finish.enter();
            })
            .otherwise(|| fetch.enter());
        });
    });
    fetch.run(|| capture.enter());
    capture.run(|| {
        buffer.set(fetched.named("fetched"));
        finish.enter();
    });
    finish.run(|| {
        m.when(last_word, || {
            word.set(0);
            row.set(row + 1);
        })
        .otherwise(|| word.set(word + 1));
        idle.enter();
    });
    data_command.done.drive(finish.active() | (idle.active() & !permitted));
    data_command.error.drive(idle.active());
    data_command.rdata.drive(buffer.select(word, 1));
    m.cover("state is asked for while in use", data_command.valid & idle.active() & !open);
    m.finish()
}
