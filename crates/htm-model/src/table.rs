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

    pub(crate) fn of<T: Copy + Into<i32>>(name: &str, fields: usize, values: &[T]) -> Self {
        Self::new(name, fields, values.iter().map(|&value| value.into()))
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
        self.take_within(name, rows, fields, |_| legal.clone())
    }

    fn take_within(
        &mut self,
        name: &str,
        rows: usize,
        fields: usize,
        legal: impl Fn(usize) -> RangeInclusive<i32>,
    ) -> Result<&'a [i32]> {
        let table = self.0.next().with_context(|| format!("table {name} is missing"))?;
        ensure!(table.name == name, "found table {:?} where {name} belongs", table.name);
        ensure!(
            table.fields == fields && table.values.len() == rows * fields,
            "table {name} has {} values in rows of {}; it needs {rows} rows of {fields}",
            table.values.len(),
            table.fields
        );
        let mut placed = table.values.iter().zip((0..fields).cycle());
        if let Some(at) = placed.position(|(value, field)| !legal(field).contains(value)) {
            let (row, field, value) = (at / fields, at % fields, table.values[at]);
            bail!("table {name}, row {row}, field {field}: {value} is outside {:?}", legal(field));
        }
        Ok(&table.values)
    }

    /// A table of values from 0 to `largest`, in the type of that.
    pub fn take_as<T: Copy + Into<i32> + TryFrom<i32>>(
        &mut self,
        name: &str,
        rows: usize,
        fields: usize,
        largest: T,
    ) -> Result<Vec<T>> {
        let values = self.take(name, rows, fields, 0..=largest.into())?;
        Ok(values.iter().map(|&value| T::try_from(value).unwrap_or(largest)).collect())
    }

    /// A table whose fields each run from 0 to a largest value of their own.
    pub fn take_records<const N: usize>(
        &mut self,
        name: &str,
        rows: usize,
        largest: [usize; N],
    ) -> Result<&'a [[i32; N]]> {
        let values = self.take_within(name, rows, N, |field| 0..=largest[field] as i32)?;
        Ok(values.as_chunks().0)
    }

    /// The same, of one row.
    pub fn take_record<const N: usize>(
        &mut self,
        name: &str,
        largest: [usize; N],
    ) -> Result<[i32; N]> {
        Ok(self.take_records(name, 1, largest)?[0])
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
