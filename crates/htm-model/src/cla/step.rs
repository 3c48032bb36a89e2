//! What a step takes and gives.

use anyhow::{Result, ensure};
use htm_config::ClaConfig;
use htm_config::cla::{Encoder, Layer};

use crate::Table;
use crate::table::TableReader;

/// One field of a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// The data has no value here.
    Missing,
    /// A number or a time, scaled to 16 bits, or the index of a category.
    Word(u16),
    /// All the bits of a `bits` field.
    Bits(Vec<bool>),
}

/// What a step takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// One for each of the config's fields.
    pub values: Vec<Value>,
    /// Whether the core may learn from this step.
    pub learn: bool,
    /// Whether this step starts a new sequence.
    pub reset: bool,
    /// The class that the classifier should have given for this step.
    pub label: Option<u16>,
}

impl Input {
    /// A step that learns, goes on with the sequence and has no label.
    pub fn new(values: Vec<Value>) -> Self {
        Self { values, learn: true, reset: false, label: None }
    }

    /// The same, from a word for each field.
    pub fn words(words: &[u16]) -> Self {
        Self::new(words.iter().copied().map(Value::Word).collect())
    }

    /// Fails if the values do not fit the config's fields.
    pub fn check(&self, config: &ClaConfig) -> Result<()> {
        let (given, fields) = (self.values.len(), config.fields.len());
        ensure!(given == fields, "a step has {given} values for {fields} fields");
        for (index, (value, field)) in self.values.iter().zip(&config.fields).enumerate() {
            let bits = field.buckets;
            match (value, field.encoder()) {
                (Value::Missing, _) => {}
                (_, Encoder::Raw) => ensure!(
                    matches!(value, Value::Bits(given) if given.len() == bits),
                    "field {index} takes {bits} bits"
                ),
                _ => ensure!(matches!(value, Value::Word(_)), "field {index} takes a word"),
            }
        }
        Ok(())
    }
}

/// A column that won the inhibition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActiveColumn {
    /// Its index.
    pub column: u16,
    /// Its winner cell, counted within the column.
    pub winner: u8,
    /// Whether none of its cells was predicted.
    pub bursting: bool,
}

/// The classifier's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classified {
    /// The class of highest score.
    pub class: u16,
    /// That score.
    pub score: i32,
}

/// What a step gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The first layer's active columns, strongest first.
    pub columns: Vec<ActiveColumn>,
    /// Those of each further layer.
    pub upper: Vec<Vec<ActiveColumn>>,
    /// Whether the gate put the core's own prediction in the place of the first field.
    pub gated: bool,
    /// How unusual the recent surprise is, 0 to 63. Eight more is twice as rare.
    pub level: u8,
    /// Whether the range rule fired.
    pub out_of_range: bool,
    /// Whether an event came after a quiet time.
    pub alarm: bool,
    /// The first field, for each of the predictor's horizons.
    pub predictions: Vec<u16>,
    /// With a classifier, its answer.
    pub class: Option<Classified>,
    /// With `reconstruct`, the input bits that the active columns stand for.
    pub reconstruction: Vec<bool>,
}

impl Output {
    /// The active columns of each layer, from the first.
    pub fn layers(&self) -> impl Iterator<Item = &[ActiveColumn]> {
        [&self.columns].into_iter().chain(&self.upper).map(Vec::as_slice)
    }

    /// How many columns are active.
    pub fn active(&self) -> usize {
        self.columns.len()
    }

    /// How many of them burst.
    pub fn bursting(&self) -> usize {
        self.columns.iter().filter(|column| column.bursting).count()
    }

    /// The plain anomaly score: the share of the active columns that burst, or 0 with none.
    pub fn anomaly(&self) -> f64 {
        self.bursting() as f64 / self.active().max(1) as f64
    }
}

impl ActiveColumn {
    /// The winner's index among all cells.
    pub(super) fn winner_cell(self, cells_per_column: usize) -> usize {
        usize::from(self.column) * cells_per_column + usize::from(self.winner)
    }
}

/// The active columns of some steps, each padded to a row for every rank.
pub(super) fn column_table(name: &str, steps: &[Vec<ActiveColumn>], ranks: usize) -> Table {
    let row = |active: Option<&ActiveColumn>| {
        active.map_or([0; 3], |it| [2 - i32::from(it.bursting), it.column.into(), it.winner.into()])
    };
    let rows = steps.iter().flat_map(|step| (0..ranks).map(|rank| row(step.get(rank))));
    Table::new(name, 3, rows.flatten())
}

/// Reads what [`column_table`] writes.
pub(super) fn take_columns(
    reader: &mut TableReader,
    name: &str,
    steps: usize,
    layer: &Layer,
) -> Result<Vec<Vec<ActiveColumn>>> {
    let ranks = layer.pooler.active;
    let largest = [2, layer.pooler.columns - 1, layer.memory.cells - 1];
    let rows = reader.take_records(name, steps * ranks, largest)?;
    let read_step = |rows: &[[i32; 3]]| {
        let (used, rest) = rows.split_at(rows.iter().take_while(|row| row[0] != 0).count());
        ensure!(rest.as_flattened().iter().all(|&it| it == 0), "table {name} has a hole in a step");
        let repeats = |rank: usize| used[..rank].iter().any(|row| row[1] == used[rank][1]);
        ensure!(!(0..used.len()).any(repeats), "table {name} has a column twice in a step");
        let read = |&[state, column, winner]: &[i32; 3]| ActiveColumn {
            column: column as u16,
            winner: winner as u8,
            bursting: state == 1,
        };
        Ok(used.iter().map(read).collect())
    };
    rows.chunks(ranks).map(read_step).collect()
}
