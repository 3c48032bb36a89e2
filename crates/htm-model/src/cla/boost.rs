//! Boosting by duty cycle.

use anyhow::Result;
use htm_config::cla::Boost;

use crate::Table;
use crate::table::TableReader;

#[derive(Clone, Debug)]
pub(super) struct Duties {
    config: Boost,
    clock: u32,
    duties: Vec<u32>,
}

impl Duties {
    pub fn new(config: Boost, columns: usize) -> Self {
        Self { config, clock: 0, duties: vec![0; columns] }
    }

    #[inline(always)]
    pub fn boost(&self, strengths: &mut [u32]) {
        for (strength, &duty) in strengths.iter_mut().zip(&self.duties) {
            let lack = self.config.min_duty.saturating_sub(duty);
            *strength =
                strength.wrapping_mul(self.config.strength.wrapping_mul(lack).wrapping_add(16));
        }
    }

    pub fn count(&mut self, active: &[u16]) {
        active.iter().for_each(|&column| self.duties[usize::from(column)] += 1);
        self.clock += 1;
        if self.clock == self.config.period {
            self.clock = 0;
            self.duties.iter_mut().for_each(|duty| *duty /= 2);
        }
    }

    pub fn write(&self, prefix: &str, tables: &mut Vec<Table>) {
        let duties = self.duties.iter().map(|&duty| duty as i32);
        tables.push(Table::new(&format!("{prefix}.duty_clock"), 1, [self.clock as i32]));
        tables.push(Table::new(&format!("{prefix}.duties"), 1, duties));
    }

    pub fn read(&mut self, prefix: &str, reader: &mut TableReader) -> Result<()> {
        let last = self.config.period as usize - 1;
        let clock = reader.take_count(&format!("{prefix}.duty_clock"), last)?;
        let legal = 0..=(last + clock) as i32;
        let duties = reader.take(&format!("{prefix}.duties"), self.duties.len(), 1, legal)?;
        self.clock = clock as u32;
        self.duties = duties.iter().map(|&duty| duty as u32).collect();
        Ok(())
    }
}
