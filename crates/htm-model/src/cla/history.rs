//! The clock, and the ring that holds the past values.

use anyhow::Result;
use htm_config::ClaConfig;
use htm_config::cla::Encoder;

use super::step::{Input, Value};
use crate::Table;
use crate::table::TableReader;

/// A field's place in the ring of values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub value: u16,
    pub missing: bool,
}

#[derive(Clone, Debug)]
pub(super) struct History {
    position: usize,
    age: usize,
    started: bool,
    /// The fields that have a place in the ring.
    word_fields: Vec<usize>,
    /// A row has a sample for every field; those of raw fields stay unused.
    values: Vec<Vec<Sample>>,
}

impl History {
    pub fn new(config: &ClaConfig) -> Self {
        let fields = &config.fields;
        Self {
            position: 0,
            age: 0,
            started: false,
            word_fields: (0..fields.len())
                .filter(|&f| fields[f].encoder() != Encoder::Raw)
                .collect(),
            values: vec![vec![Sample::default(); fields.len()]; config.value_ring_rows()],
        }
    }

    pub fn starts_a_sequence(&self, input: &Input) -> bool {
        input.reset || !self.started
    }

    /// `substitute` is the gate's value for the first field.
    pub fn begin_step(&mut self, input: &Input, substitute: Option<u16>) {
        let (before, last_row) = (self.position, self.values.len() - 1);
        self.position = (before + 1) & last_row;
        self.age = if self.starts_a_sequence(input) { 0 } else { last_row.min(self.age + 1) };
        self.started = true;
        for &field in &self.word_fields {
            self.values[self.position][field] = match input.values[field] {
                Value::Word(value) => Sample { value, missing: false },
                _ => Sample { missing: true, ..self.values[before][field] },
            };
        }
        if let Some(value) = substitute {
            self.values[self.position][0] = Sample { value, missing: true };
        }
    }

    /// Whether the sequence had begun that many steps ago.
    pub fn reaches(&self, ago: usize) -> bool {
        ago <= self.age
    }

    pub fn sample(&self, field: usize, ago: usize) -> Sample {
        self.values[self.row(ago, self.values.len())][field]
    }

    /// Where the step that long ago is, in a ring of so many rows.
    pub fn row(&self, ago: usize, rows: usize) -> usize {
        self.position.wrapping_sub(ago) & (rows - 1)
    }

    pub fn write(&self, tables: &mut Vec<Table>) {
        let clock = [self.position as i32, self.age as i32, self.started.into()];
        tables.push(Table::new("clock", 3, clock));
        let fields = self.word_fields.len();
        if fields > 0 {
            let samples =
                self.values.iter().flat_map(|row| self.word_fields.iter().map(|&f| row[f]));
            tables.push(Table::new(
                "history.values",
                fields,
                samples.clone().map(|it| it.value.into()),
            ));
            tables.push(Table::new("history.missing", fields, samples.map(|it| it.missing.into())));
        }
    }

    pub fn read(&mut self, reader: &mut TableReader) -> Result<()> {
        let (rows, fields) = (self.values.len(), self.word_fields.len());
        let [position, age, started] = reader.take_record("clock", [rows - 1, rows - 1, 1])?;
        (self.position, self.age, self.started) = (position as usize, age as usize, started == 1);
        if fields > 0 {
            let values = reader.take("history.values", rows, fields, 0..=0xffff)?;
            let missing = reader.take("history.missing", rows, fields, 0..=1)?;
            for (at, (&value, &missing)) in values.iter().zip(missing).enumerate() {
                self.values[at / fields][self.word_fields[at % fields]] =
                    Sample { value: value as u16, missing: missing == 1 };
            }
        }
        Ok(())
    }
}
