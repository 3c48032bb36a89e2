//! A row, made ready for a core.

use htm_config::ClaConfig;
use htm_config::cla::Layer;
use htm_data::series::Cell;
use htm_model::cla::Input;

use crate::Scaling;

/// Something that is odd about a row. The row is a step all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    /// A field has no value.
    Missing,
    /// A number lies outside its field's range.
    Clipped,
    /// A category or a label came after all places were taken.
    Unknown,
    /// The timestamp is that of the row before.
    Repeated,
    /// The timestamp is earlier than that of the row before.
    Backward,
    /// The series has timestamps, and this row has none.
    Undated,
}

impl Note {
    /// One word, for a table.
    pub fn name(self) -> &'static str {
        match self {
            Note::Missing => "missing",
            Note::Clipped => "clipped",
            Note::Unknown => "unknown",
            Note::Repeated => "repeated",
            Note::Backward => "backward",
            Note::Undated => "undated",
        }
    }

    /// What such rows have, and what became of them.
    pub fn outcome(self) -> &'static str {
        match self {
            Note::Missing => "a missing value; the core held the one before",
            Note::Clipped => "a value outside its range, taken as the nearer end",
            Note::Unknown => "a category or label that the config has no room for",
            Note::Repeated => "a repeated timestamp, taken as the next step",
            Note::Backward => "a timestamp that goes back, taken as the next step",
            Note::Undated => "no timestamp, so the fields of time stayed empty",
        }
    }
}

/// One row of a series.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Counts from 1, and goes on when a run is resumed.
    pub index: u64,
    /// As written, or nothing.
    pub timestamp: String,
    /// The first field, as it was read.
    pub value: Cell,
    /// Its label, as it was read.
    pub label: Option<String>,
    /// How many classes had a name by this row.
    pub known_classes: usize,
    /// What the core takes.
    pub input: Input,
    /// What is odd about it.
    pub notes: Vec<Note>,
}

impl Step {
    /// The name that a class had by this row.
    pub fn class_name<'a>(&self, class: u16, scaling: &'a Scaling) -> Option<&'a String> {
        scaling.class_names.get(..self.known_classes)?.get(usize::from(class))
    }

    /// The first field, if it is a number.
    pub fn number(&self) -> Option<f64> {
        if let Cell::Number(value) = self.value { Some(value) } else { None }
    }
}

/// Whether a sample's class depends on no other sample, so that their order is free.
pub fn is_orderless(config: &ClaConfig) -> bool {
    let Some(classifier) = config.classifier else { return false };
    let remembers = |Layer { pooler, inputs, .. }: &Layer| {
        pooler.assist > 0
            || pooler.persistence > 0
            || inputs.is_some_and(|inputs| inputs.predicted_cells.is_some())
    };
    classifier.horizon == 0
        && !classifier.cells
        && config.gate.is_none()
        && config.fields.iter().all(|field| field.delays == [0])
        && !config.layers[..=classifier.layer].iter().any(remembers)
}
