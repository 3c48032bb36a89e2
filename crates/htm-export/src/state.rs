//! A learned state as the words that cross the bus.

use anyhow::{Context, Result};
use htm_blocks::bus::state_table::StateTable;
use htm_model::Table;

/// Starts the C driver's saved state: "HTM" and the version of the format.
pub(crate) const MAGIC: u32 = 0x4854_4d01;
/// FNV-1a's constants. The driver and the testbench apply it to whole words.
pub(crate) const CHECKSUM_START: u32 = 0x811c_9dc5;
pub(crate) const CHECKSUM_FACTOR: u32 = 0x0100_0193;

const WORDS_PER_LINE: usize = 8;

/// The rows in use of one table.
pub(crate) struct Image {
    pub layout: StateTable,
    pub words: Vec<u32>,
}

impl Image {
    /// Those of the model's tables that the core has, in the order in which to write them.
    pub fn all(layouts: &[StateTable], tables: &[Table]) -> Result<Vec<Image>> {
        let pack = |layout: StateTable| {
            let table = tables.iter().find(|table| table.name == layout.name);
            let table = table.with_context(|| format!("the model has no table {}", layout.name))?;
            Ok(Image { words: layout.pack(&table.values), layout })
        };
        layouts.iter().cloned().map(pack).collect()
    }

    /// Where it lies in the package of core `name`.
    pub fn path(&self, name: &str) -> String {
        format!("model/{name}_{}.hex", self.layout.name.replace('.', "_"))
    }

    /// Text for `$readmemh`, a row on each line.
    pub fn to_hex(&self) -> String {
        let StateTable { id, name, row, .. } = &self.layout;
        let title = format!("Table {id}, {name}: a row of {row} on each line, as STATE_DATA words");
        hex(&title, &self.words, self.layout.words_per_row())
    }
}

/// A comment, and then words for `$readmemh`.
pub(crate) fn hex(title: &str, words: &[u32], per_line: usize) -> String {
    let line = |words: &[u32]| {
        words.iter().map(|word| format!("{word:08x}")).collect::<Vec<_>>().join(" ") + "\n"
    };
    format!("// {title}\n{}", words.chunks(per_line).map(line).collect::<String>())
}

pub(crate) fn checksum<'w>(words: impl IntoIterator<Item = &'w u32>) -> u32 {
    words.into_iter().fold(CHECKSUM_START, |sum, word| (sum ^ word).wrapping_mul(CHECKSUM_FACTOR))
}

/// The state as the C driver saves and loads it; `driver.h` gives the layout.
pub(crate) fn saved(signature: u32, images: &[Image]) -> Vec<u32> {
    let mut words = vec![MAGIC, signature, 0];
    for image in images {
        words.extend([image.layout.id, image.words.len() as u32]);
        words.extend(&image.words);
    }
    words[2] = words.len() as u32 + 1;
    words.push(checksum(&words));
    words
}

/// The lines of a C initializer.
pub(crate) fn c_lines(words: &[u32]) -> Vec<String> {
    let line = |words: &[u32]| {
        words.iter().map(|word| format!("0x{word:08x},")).collect::<Vec<_>>().join(" ")
    };
    words.chunks(WORDS_PER_LINE).map(line).collect()
}
