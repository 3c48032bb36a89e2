//! The random host at the registers: what must be refused, and the less usual things that work.

use anyhow::{Context, Result};
use htm_blocks::bus::register_map::*;
use htm_blocks::bus::state_table::{Extent, StateTable};
use htm_blocks::zeta::registers::{BAD_PACKETS, GOOD_PACKETS};
use rand::Rng;

use super::{Conduct, Draw, Host};
use crate::axi::ALL_STROBES;
use crate::host::IDLE;

impl<F: Conduct> Host<'_, F> {
    /// May come while packets are under way. Later checks show that a refusal changed nothing.
    pub fn abuse_registers(&mut self) -> Result<()> {
        let any = self.random.random();
        let value = self.random.pick(&[0, 2, u32::MAX, any]);
        match self.random.random_range(0..9) {
            0 => {
                let address = self.bad_address();
                self.board.check_read_refused(address)?;
                self.board.check_write_refused(address, value, ALL_STROBES)
            }
            1 => {
                let (register, strobes) =
                    (self.random.pick(F::REGISTERS), self.random.random_range(0..ALL_STROBES));
                self.board.check_write_refused(register.offset, value, strobes)
            }
            2 => {
                let fixed: Vec<_> =
                    F::REGISTERS.iter().filter(|r| r.access == Access::ReadOnly).collect();
                let register = self.random.pick(&fixed);
                self.refuse(*register, value)
            }
            3 => {
                let word = F::bad_phase(self);
                self.refuse(F::PHASE, word)
            }
            4 if self.board.expected.phase != IDLE => self.check_state_is_closed(),
            4 | 5 => self.overlap_reads_and_writes(),
            _ => {
                let register = self.random.pick(&[
                    F::EVENTS,
                    F::EVENTS,
                    F::IRQ_ENABLE,
                    F::IRQ_ENABLE,
                    GOOD_PACKETS,
                    BAD_PACKETS,
                ]);
                let one_event = self.random.pick(F::EVENTS.fields).mask();
                self.board.write(register, self.random.pick(&[value, one_event]))?;
                self.board.check_registers()
            }
        }
    }

    /// The first table always has a row, so nothing else explains a refusal.
    pub fn check_state_is_closed(&mut self) -> Result<()> {
        let first = self.board.driver.layouts[0].id;
        self.board.driver.bus.write(STATE_TABLE, first)?;
        self.board.check_read_refused(STATE_DATA.offset)?;
        self.refuse(STATE_DATA, 0)
    }

    fn refuse(&mut self, register: Register, value: u32) -> Result<()> {
        self.board.check_write_refused(register.offset, value, ALL_STROBES)
    }

    /// One bit away from a register, as a decoder that ignores that bit would accept.
    fn bad_address(&mut self) -> u32 {
        loop {
            let address = self.random.pick(F::REGISTERS).offset
                ^ 1 << self.random.random_range(0..ADDRESS_BITS);
            if F::REGISTERS.iter().all(|register| register.offset != address) {
                return address;
            }
        }
    }

    /// Several of each at once: every response must be the one for its own request.
    fn overlap_reads_and_writes(&mut self) -> Result<()> {
        let legal: Vec<bool> =
            (0..self.random.random_range(1..=4)).map(|_| self.random.random()).collect();
        let (bad, row) = (self.bad_address(), self.board.driver.bus.read(STATE_ROW)?);
        let id = self.board.driver.bus.read(ID)?;
        for &legal in &legal {
            let bus = &mut self.board.driver.bus;
            bus.start_write(if legal { STATE_ROW.offset } else { bad }, row, ALL_STROBES);
            bus.start_read(if legal { bad } else { ID.offset });
        }
        for legal in legal {
            let bus = &mut self.board.driver.bus;
            let (written, read) = (bus.finish_write()?, bus.finish_read()?);
            self.board.require(
                written == legal && read == (!legal).then_some(id),
                "overlapping reads and writes got the wrong responses",
            )?;
        }
        Ok(())
    }

    /// Seeks, reads and writes single rows of each table, and oversteps each bound.
    pub fn probe_state_port(&mut self) -> Result<()> {
        let (tables, layouts) = (self.board.check_state()?, self.board.driver.layouts.clone());
        let unknown: Vec<_> = (0..=64)
            .chain([1 << 8, 1 << 31])
            .filter(|&id| layouts.iter().all(|layout| layout.id != id))
            .collect();
        let most_rows = layouts.iter().map(|layout| layout.capacity as u32).max().unwrap_or(0);
        for (layout, table) in layouts.iter().zip(&tables) {
            let rows = table.values.len() / table.fields;
            self.board.driver.bus.write(STATE_TABLE, layout.id)?;
            let id = self.random.pick(&unknown);
            self.refuse(STATE_TABLE, id)?;
            self.board.check_register(STATE_TABLE, layout.id)?;

            self.board.driver.bus.write(STATE_ROW, rows as u32)?;
            self.board.check_read_refused(STATE_DATA.offset)?;
            self.refuse(STATE_DATA, 0)?;
            let row = self.random.pick(&[most_rows + 1, 1 << 31]);
            self.refuse(STATE_ROW, row)?;
            self.board.check_register(STATE_ROW, rows as u32)?;
            if rows > 0 {
                let row = self.random.edgy(0..=rows - 1);
                self.probe_row(layout, row, &table.values[row * table.fields..][..table.fields])?;
            }
        }
        self.board.check_state().map(drop)
    }

    fn probe_row(&mut self, layout: &StateTable, row: usize, fields: &[i32]) -> Result<()> {
        self.board.driver.bus.write(STATE_ROW, row as u32)?;
        if let Some(largest) = layout.largest {
            let number = self.random.pick(&[largest + 1, 1 << 31]);
            self.refuse(STATE_DATA, number)?;
        }
        // A row that lacks its last word is not stored.
        for _ in 1..layout.words_per_row() {
            let word: u32 = self.random.random();
            self.board
                .driver
                .bus
                .write(STATE_DATA, layout.largest.map_or(word, |most| word % (most + 1)))?;
        }
        self.board.driver.bus.write(STATE_ROW, row as u32)?;
        for word in layout.pack(fields) {
            self.board.check_register(STATE_DATA, word)?;
        }
        self.board.check_register(STATE_ROW, row as u32 + 1)?;
        if layout.extent == Extent::Count {
            return Ok(());
        }

        let Some(fields) = self.config.any_row(&mut self.random, layout) else { return Ok(()) };
        let mut tables = F::tables(&self.board.model);
        let table = tables.iter_mut().find(|table| table.name == layout.name);
        table.context("the model lacks a table")?.values[row * fields.len()..][..fields.len()]
            .copy_from_slice(&fields);
        self.board.model = self.config.model_of(&tables)?;
        let bus = &mut self.board.driver.bus;
        bus.write(STATE_ROW, row as u32)?;
        layout.pack(&fields).into_iter().try_for_each(|word| bus.write(STATE_DATA, word))
    }
}
