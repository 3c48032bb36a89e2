//! What a level has learned, arranged for drawing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use htm_model::ModelFile;
use htm_model::zeta::{table_prefix, tam::Tam};
use maud::{Markup, html};

pub struct LearnedLevel<'a> {
    /// The first level's node at the middle of the image, which the rest describes.
    node: usize,
    /// The columns in each node of each level.
    counts: Vec<Vec<usize>>,
    pub centres: Vec<&'a [i32]>,
    /// Each column's wins.
    pub seen: &'a [i32],
    /// Each group's columns, commonest first. Forgotten columns are left out.
    pub groups: BTreeMap<usize, Vec<usize>>,
    pub tam: Tam,
}

impl<'a> LearnedLevel<'a> {
    pub fn new(model: &'a ModelFile) -> Result<LearnedLevel<'a>> {
        // Checks the tables' shapes and ranges.
        let (core, zeta) = (model.zeta()?, model.config.zeta()?);
        let (level, (rows, columns)) = (&zeta.levels[0], zeta.grid(0));
        let node = (rows / 2 * columns + columns / 2) % zeta.nodes(0);
        let table = |name: &str| {
            let name = format!("{}.{name}", table_prefix(level, 0, node));
            let found = model.tables.iter().find(|table| table.name == name);
            found.map(|table| &table.values[..]).with_context(|| format!("table {name} is missing"))
        };
        let (seen, mut groups) = (table("seen")?, BTreeMap::<_, Vec<_>>::new());
        for (column, &group) in table("groups")?.iter().enumerate() {
            if seen[column] as u32 >= level.columns.forget_below {
                groups.entry(group as usize).or_default().push(column);
            }
        }
        groups.values_mut().for_each(|group| group.sort_by_key(|&column| Reverse(seen[column])));
        Ok(LearnedLevel {
            node,
            centres: table("centres")?.chunks(level.elements()).collect(),
            tam: core.tam(0, node).clone(),
            counts: (0..zeta.levels.len()).map(|level| core.column_counts(level)).collect(),
            seen,
            groups,
        })
    }

    /// The size of each level, if the core has more nodes than the one that is drawn.
    pub fn overview(&self) -> Markup {
        html! {
            @if self.counts.iter().flatten().count() > 1 {
                section {
                    h2 { "Levels" }
                    table {
                        tr { th { "Level" } th { "Nodes" } th { "Fewest columns" } th { "Most columns" } }
                        @for (level, counts) in self.counts.iter().enumerate() {
                            tr {
                                td { (level) } td { (counts.len()) }
                                td { (counts.iter().min().unwrap_or(&0)) }
                                td { (counts.iter().max().unwrap_or(&0)) }
                            }
                        }
                    }
                    p { "The drawings below are of node " (self.node) " of level 0." }
                }
            }
        }
    }
}
