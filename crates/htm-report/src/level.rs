//! What a level has learned, arranged for drawing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use htm_model::ModelFile;
use htm_model::zeta::tam::Tam;

pub struct LearnedLevel<'a> {
    pub centres: Vec<&'a [i32]>,
    /// Each column's wins.
    pub seen: &'a [i32],
    /// Each group's columns, commonest first.
    pub groups: BTreeMap<usize, Vec<usize>>,
    pub tam: Tam,
}

impl<'a> LearnedLevel<'a> {
    pub fn new(model: &'a ModelFile) -> Result<LearnedLevel<'a>> {
        // Checks the tables' shapes and ranges.
        model.zeta()?;
        let table = |name: &str| {
            let found = model.tables.iter().find(|table| table.name == name);
            found.map(|table| &table.values[..]).with_context(|| format!("table {name} is missing"))
        };
        let (zeta, seen) = (model.config.zeta()?, table("level0.seen")?);
        let level = &zeta.levels[0];
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (column, &group) in table("level0.groups")?.iter().enumerate() {
            groups.entry(group as usize).or_default().push(column);
        }
        groups.values_mut().for_each(|group| group.sort_by_key(|&column| Reverse(seen[column])));
        let counts = table("level0.tam")?.iter().map(|&count| count as u16).collect();
        Ok(LearnedLevel {
            centres: table("level0.centres")?.chunks(level.elements()).collect(),
            tam: Tam::from_counts(&level.tam, seen.len(), counts),
            seen,
            groups,
        })
    }
}
