//! A table of saturating weights: a row for each feature, a field for each horizon or class.

use anyhow::Result;

use crate::Table;
use crate::table::TableReader;

#[derive(Clone, Debug)]
pub(super) struct Weights {
    name: &'static str,
    fields: usize,
    max: i32,
    values: Vec<i32>,
}

impl Weights {
    /// With no rows, there is no table.
    pub fn new(name: &'static str, rows: usize, fields: usize, max: i32) -> Self {
        Self { name, fields, max, values: vec![0; rows * fields] }
    }

    pub fn row(&self, feature: usize) -> &[i32] {
        &self.values[feature * self.fields..][..self.fields]
    }

    pub fn add(&mut self, feature: usize, field: usize, change: i32) {
        let weight = &mut self.values[feature * self.fields + field];
        *weight = (*weight + change).clamp(-self.max, self.max);
    }

    pub fn write(&self, tables: &mut Vec<Table>) {
        if !self.values.is_empty() {
            tables.push(Table::of(self.name, self.fields, &self.values));
        }
    }

    pub fn read(&mut self, reader: &mut TableReader) -> Result<()> {
        if !self.values.is_empty() {
            let rows = self.values.len() / self.fields;
            self.values = reader.take(self.name, rows, self.fields, -self.max..=self.max)?.to_vec();
        }
        Ok(())
    }
}
