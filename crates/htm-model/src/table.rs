//! Learned state as named tables of integers: what models, hardware and files exchange.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};

/// The used rows of one memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The memory, such as `level0.centres`.
    pub name: String,
    /// Values in a row.
    pub fields: usize,
    /// The rows, one after another.
    pub values: Vec<i32>,
}

impl Table {
    /// A table of these values.
    pub fn new(name: &str, fields: usize, values: impl IntoIterator<Item = i32>) -> Self {
        Self { name: name.to_owned(), fields, values: values.into_iter().collect() }
    }
}

/// Takes tables in order, holding each to the name, shape and range that a config implies.
pub(crate) struct TableReader<'a>(std::slice::Iter<'a, Table>);

impl<'a> TableReader<'a> {
    pub fn new(tables: &'a [Table]) -> Self {
        Self(tables.iter())
    }

    pub fn take(
        &mut self,
        name: &str,
        rows: usize,
        fields: usize,
        legal: RangeInclusive<i32>,
    ) -> Result<&'a [i32]> {
        let table = self.0.next().with_context(|| format!("table {name} is missing"))?;
        ensure!(table.name == name, "found table {:?} where {name} belongs", table.name);
        ensure!(
            table.fields == fields && table.values.len() == rows * fields,
            "table {name} has {} values in rows of {}; it needs {rows} rows of {fields}",
            table.values.len(),
            table.fields
        );
        if let Some(at) = table.values.iter().position(|value| !legal.contains(value)) {
            let (row, field, value) = (at / fields, at % fields, table.values[at]);
            bail!("table {name}, row {row}, field {field}: {value} is outside {legal:?}");
        }
        Ok(&table.values)
    }

    /// A 1x1 table that says how many rows of a memory are used.
    pub fn take_count(&mut self, name: &str, capacity: usize) -> Result<usize> {
        Ok(self.take(name, 1, 1, 0..=capacity as i32)?[0] as usize)
    }

    pub fn finish(mut self) -> Result<()> {
        match self.0.next() {
            Some(table) => bail!("table {:?} is no part of this core", table.name),
            None => Ok(()),
        }
    }
}
