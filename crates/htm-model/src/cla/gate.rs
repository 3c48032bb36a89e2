//! The gate, which feeds the prediction back as the first field.

use anyhow::Result;
use htm_config::cla;

use super::step::Value;
use crate::Table;
use crate::table::TableReader;

#[derive(Clone, Debug)]
pub(super) struct Gate {
    config: cla::Gate,
    expected: u16,
    /// How many more outliers in a row will be replaced.
    trust: u32,
}

impl Gate {
    pub fn new(config: cla::Gate) -> Self {
        Self { config, expected: 0, trust: 0 }
    }

    /// What takes the place of the first field, if this step is gated.
    pub fn substitute(&mut self, value: &Value, starts_a_sequence: bool) -> Option<u16> {
        let is_near = |word: u16| u32::from(word.abs_diff(self.expected)) <= self.config.tolerance;
        let (gated, trust) = match *value {
            _ if starts_a_sequence => (false, 0),
            Value::Word(word) if is_near(word) => (false, self.config.patience),
            Value::Word(_) => (self.trust > 0, self.trust.saturating_sub(1)),
            _ => (true, self.trust),
        };
        self.trust = trust;
        gated.then_some(self.expected)
    }

    pub fn expect(&mut self, prediction: u16) {
        let level = 1 << (16 - self.config.bits);
        self.expected = prediction / level * level + level / 2;
    }

    pub fn write(&self, tables: &mut Vec<Table>) {
        tables.push(Table::new("gate", 2, [self.expected.into(), self.trust as i32]));
    }

    pub fn read(&mut self, reader: &mut TableReader) -> Result<()> {
        let [expected, trust] =
            reader.take_record("gate", [0xffff, self.config.patience as usize])?;
        (self.expected, self.trust) = (expected as u16, trust as u32);
        Ok(())
    }
}
