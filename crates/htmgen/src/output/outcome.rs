//! A command's result, as text and as JSON.

use std::fmt::Display;

use serde_json::{Map, Value};

#[derive(Default)]
pub struct Outcome {
    text: String,
    json: Map<String, Value>,
    /// A check failed, or a budget was exceeded.
    pub failed: bool,
}

impl Outcome {
    /// Adds a line to the text.
    pub fn line(&mut self, line: impl Display) {
        self.text += &format!("{line}\n");
    }

    /// Adds a labelled line to the text.
    pub fn row(&mut self, label: &str, value: impl Display) {
        self.line(format_args!("{label:<10} {value}"));
    }

    /// Adds a key to the JSON.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.json.insert(key.to_owned(), value.into());
    }

    /// Adds every key of an object to the JSON.
    pub fn set_all(&mut self, object: Value) {
        if let Value::Object(keys) = object {
            self.json.extend(keys);
        }
    }

    pub fn render(&self, json: bool) -> String {
        if json { format!("{:#}\n", Value::from(self.json.clone())) } else { self.text.clone() }
    }
}

/// Lines of aligned columns. A column of numbers under a heading is aligned to the right.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let columns: [_; N] = std::array::from_fn(|column| {
        let cells = || rows.iter().map(|row| &row[column]);
        let numeric = cells().skip(1).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok());
        (cells().map(|cell| cell.chars().count()).max().unwrap_or(0), numeric)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(columns).map(|(cell, (width, numeric))| match numeric {
            true => format!("{cell:>width$}"),
            false => format!("{cell:<width$}"),
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
