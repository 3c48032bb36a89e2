//! Registers by name, and the tables of learned state behind them. A refusal here is a fault.

use anyhow::Result;
use htm_blocks::bus::register_map::{Field, Register, STATE_DATA, STATE_TABLE};
use htm_blocks::bus::state_table::{Extent, StateTable};
use htm_model::Table;

use super::{ALL_STROBES, Bus};
use crate::Fault;

impl Bus {
    /// Reads a register.
    pub fn read(&mut self, register: Register) -> Result<u32> {
        self.try_read(register.offset)?.ok_or_else(|| self.refused("read of", register))
    }

    /// Writes a register.
    pub fn write(&mut self, register: Register, value: u32) -> Result<()> {
        let accepted = self.try_write(register.offset, value)?;
        accepted.then_some(()).ok_or_else(|| self.refused("write to", register))
    }

    /// Polls a register until one of its fields is 0.
    pub fn wait_for_zero(
        &mut self,
        register: Register,
        field: Field,
        waiting_for: &'static str,
    ) -> Result<()> {
        let watchdog = self.watchdog();
        while field.get(self.read(register)?) != 0 {
            self.watch(watchdog, waiting_for)?;
        }
        Ok(())
    }

    /// Reads the rows in use of each table. Counts must come before what they count.
    pub fn read_tables(&mut self, layouts: &[StateTable]) -> Result<Vec<Table>> {
        let mut tables: Vec<Table> = Vec::new();
        for layout in layouts {
            let count_of = |id| {
                let count = layouts.iter().zip(&tables).find(|(layout, _)| layout.id == id);
                count.map_or(0, |(_, table)| table.values[0] as usize)
            };
            let words = self.read_rows(layout, layout.extent.rows(count_of))?;
            if layout.extent == Extent::Count && Some(words[0]) > layout.largest {
                let (name, count) = (&layout.name, words[0]);
                return Err(self.mismatch(Fault::Protocol(format!("{name} is too large: {count}"))));
            }
            tables.push(Table::new(&layout.name, layout.row.lanes, layout.unpack(&words)));
        }
        Ok(tables)
    }

    fn read_rows(&mut self, layout: &StateTable, rows: usize) -> Result<Vec<u32>> {
        let mut words = Vec::with_capacity(rows * layout.words_per_row());
        self.for_rows(layout, rows, |bus, _| {
            (0..layout.words_per_row()).for_each(|_| bus.start_read(STATE_DATA.offset));
            for _ in 0..layout.words_per_row() {
                words.push(bus.finish_read()?.ok_or_else(|| bus.refused("read of", STATE_DATA))?);
            }
            Ok(())
        })?;
        Ok(words)
    }

    /// Writes a table's rows from the first on.
    pub fn write_table(&mut self, layout: &StateTable, fields: &[i32]) -> Result<()> {
        let (words, each) = (layout.pack(fields), layout.words_per_row());
        self.for_rows(layout, words.len() / each, |bus, row| {
            for &word in &words[row * each..][..each] {
                bus.start_write(STATE_DATA.offset, word, ALL_STROBES);
            }
            for _ in 0..each {
                if !bus.finish_write()? {
                    return Err(bus.refused("write to", STATE_DATA));
                }
            }
            Ok(())
        })
    }

    fn for_rows(
        &mut self,
        layout: &StateTable,
        rows: usize,
        mut exchange: impl FnMut(&mut Bus, usize) -> Result<()>,
    ) -> Result<()> {
        self.write(STATE_TABLE, layout.id)?;
        for row in 0..rows {
            self.place.row.get_or_insert_with(|| (layout.name.clone(), 0)).1 = row;
            exchange(self, row)?;
        }
        self.place.row = None;
        Ok(())
    }

    fn refused(&self, access: &str, register: Register) -> anyhow::Error {
        let name = register.name.to_uppercase();
        self.mismatch(Fault::Protocol(format!("a legal {access} {name} got SLVERR")))
    }
}
