//! A table of rows, kept several rows to a word of a single-port memory.

use netlist::{Builder, MemoryRole, MemoryShape, Signal, Ty, WritePort, index_bits};

use super::numbers::{divided, one_hot, scaled};

/// Up to this depth flip-flops are smaller than an SRAM macro, and need no output register.
const DEEPEST_REGISTER_FILE: usize = 8;

/// The shape of a table.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// The memory's name.
    pub name: &'a str,
    /// What it holds.
    pub doc: &'a str,
    /// Why it exists.
    pub role: MemoryRole,
    /// Its rows.
    pub rows: usize,
    /// Rows in a word.
    pub rows_per_word: usize,
    /// One row.
    pub row: Ty,
}

/// Access to one row. It has priority over access to a word.
#[derive(Clone, Copy)]
pub struct RowAccess<'m> {
    /// Read it.
    pub read: Signal<'m>,
    /// Write it.
    pub write: Signal<'m>,
    /// Which, in any width.
    pub index: Signal<'m>,
    /// What to write.
    pub data: Signal<'m>,
}

/// Access to a whole word.
#[derive(Clone, Copy)]
pub struct WordAccess<'m> {
    /// Read it.
    pub read: Signal<'m>,
    /// Which.
    pub address: Signal<'m>,
    /// A bit for each row to write, and the word.
    pub write: Option<(Signal<'m>, Signal<'m>)>,
}

/// What was read, from the next cycle until the next read or a write to the same word.
#[derive(Clone, Copy)]
pub struct TableData<'m> {
    /// The whole word.
    pub word: Signal<'m>,
    /// The row, after a row access.
    pub row: Signal<'m>,
}

impl<'m> RowAccess<'m> {
    /// This access in the cycles where it reads or writes, and `other` in the rest.
    pub fn or(self, other: RowAccess<'m>) -> RowAccess<'m> {
        let width = self.index.width().max(other.index.width());
        RowAccess {
            read: self.read | other.read,
            write: self.write | other.write,
            index: (self.read | self.write)
                .mux(self.index.resize(width), other.index.resize(width)),
            data: self.write.mux(self.data, other.data),
        }
    }

    /// Reads row `index`, a `row`, where `read` is 1, and never writes.
    pub fn reading(read: Signal<'m>, index: Signal<'m>, row: Ty) -> RowAccess<'m> {
        let m = read.builder();
        RowAccess { read, write: m.bit(false), index, data: m.constant(row, 0) }
    }

    /// Writes `data` to row `index` where `write` is 1, and never reads.
    pub fn writing(write: Signal<'m>, index: Signal<'m>, data: Signal<'m>) -> RowAccess<'m> {
        RowAccess { read: write.builder().bit(false), write, index, data }
    }
}

impl<'m> WordAccess<'m> {
    /// Reads the word at `address` where `read` is 1, and never writes.
    pub fn reading(read: Signal<'m>, address: Signal<'m>) -> Option<WordAccess<'m>> {
        Some(WordAccess { read, address, write: None })
    }
}

impl Table<'_> {
    /// Makes the memory. At most one read or write may be asked for in a cycle.
    pub fn build<'m>(
        self,
        m: &'m Builder,
        row: RowAccess<'m>,
        word: Option<WordAccess<'m>>,
    ) -> TableData<'m> {
        let Table { name, doc, role, rows, rows_per_word: banks, .. } = self;
        let named = |signal: Signal<'m>, part: &str| signal.named(&format!("{name}_{part}"));
        let depth = rows.div_ceil(banks);
        let index = named(row.index.resize(index_bits(rows)), "index");
        let (row_address, bank) = split_index(index, depth, banks);
        let bank = named(bank, "bank");

        let mut read = row.read;
        let enable = if banks == 1 { row.write } else { one_hot(bank, banks) & row.write };
        let mut port = WritePort { enable, address: row_address, data: row.data };
        if let Some(word) = word {
            read = read | word.read;
            port.address =
                (row.read | row.write).mux(row_address, word.address.resize(row_address.width()));
            if let Some((enable, data)) = word.write {
                port.enable = port.enable | enable;
                port.data = row.write.mux(row.data.tile(banks), data);
            }
        }
        let port = WritePort {
            enable: named(port.enable, "write"),
            address: named(port.address, "address"),
            data: named(port.data, "data"),
        };

        let shape = MemoryShape { name, doc, role, depth, banks, row: self.row };
        let read = named(read, "read");
        let word = match depth {
            1 => m.register_file(shape, port, m.bit(false)),
            2..=DEEPEST_REGISTER_FILE => {
                m.register_file(shape, port, port.address.sampled(&format!("{name}_address"), read))
            }
            _ => m.ram(shape, port, read),
        };
        if banks == 1 {
            return TableData { word, row: word };
        }
        let bank_read = bank.sampled(&format!("{name}_bank"), row.read);
        TableData { word, row: named(word.select(bank_read, self.row.lanes), "row") }
    }
}

/// A row's word, and its place in that word.
pub fn split_index(index: Signal<'_>, depth: usize, banks: usize) -> (Signal<'_>, Signal<'_>) {
    let zero = index.builder().bit(false);
    match (depth, banks) {
        (1, _) => (zero, index.resize(index_bits(banks))),
        (_, 1) => (index, zero),
        _ => {
            let word = divided(index, banks, index_bits(depth));
            let bank = if banks.is_power_of_two() {
                index
            } else {
                index - scaled(word, banks, index.width())
            };
            (word, bank.resize(index_bits(banks)))
        }
    }
}
