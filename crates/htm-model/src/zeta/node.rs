//! One unsupervised node: its blocks wired together, and its tables.

use anyhow::Result;
use htm_config::{BeliefFormat, Level, ZetaConfig};

use super::belief::{self, Beliefs};
use super::column_memory::Nearest;
use super::grouping::{self, Grouping};
use super::pcg;
use super::spatial::{Spatial, View};
use super::tam::Tam;
use crate::table::{Table, TableReader};

/// A node. The vectors have an entry for each column.
#[derive(Clone, Debug)]
pub(super) struct Node {
    level: Level,
    pub spatial: Spatial,
    seen: Vec<u32>,
    pub tam: Tam,
    group_of: Vec<u8>,
    forgotten: Vec<bool>,
    /// With cost beliefs.
    penalties: Vec<u32>,
    /// With probability beliefs: a row of the weight matrix, one entry for each group.
    weights: Vec<u8>,
}

impl Node {
    pub fn new(config: &ZetaConfig, index: usize) -> Self {
        let level = config.levels[index].clone();
        Self {
            spatial: Spatial::new(config, index),
            seen: Vec::new(),
            tam: Tam::new(&level.tam, 0),
            group_of: Vec::new(),
            forgotten: Vec::new(),
            penalties: Vec::new(),
            weights: Vec::new(),
            level,
        }
    }

    pub fn learn_column(&mut self, view: View) {
        self.spatial.learn(view);
        self.make_room();
    }

    /// `None` if there are no columns.
    pub fn winner(&self, view: View) -> Option<usize> {
        Nearest::of(&self.spatial.distances(view)).map(|nearest| nearest.column)
    }

    /// Counts the winners of one scan, which stand in rows of `width`.
    pub fn learn_tam(&mut self, winners: &[usize], width: usize) -> u64 {
        pcg::count_wins(&mut self.seen, winners, &self.level.pcg);
        self.tam.learn(winners, width)
    }

    /// `shuffle` may reorder the groups of the remembered columns before the PCG is made.
    pub fn group(&mut self, shuffle: &mut impl FnMut(&mut [u8])) -> Grouping {
        let Level { columns, groups, pcg, belief, .. } = &self.level;
        self.forgotten = self.seen.iter().map(|&wins| wins < columns.forget_below).collect();
        let mut grouping = grouping::group_remembered(&self.tam, groups, &self.forgotten);
        let remembered = || (0..self.seen.len()).filter(|&column| !self.forgotten[column]);
        let seen: Vec<_> = remembered().map(|column| self.seen[column]).collect();
        let mut group_of: Vec<_> = remembered().map(|column| grouping.group_of[column]).collect();
        shuffle(&mut group_of);

        self.penalties.fill(0);
        self.weights.fill(0);
        let values = match belief.format {
            BeliefFormat::Cost => pcg::penalties(&seen, &group_of, pcg),
            BeliefFormat::Probability => pcg::weights(&seen, &group_of, pcg),
        };
        for ((column, group), value) in remembered().zip(group_of).zip(values) {
            grouping.group_of[column] = group;
            match belief.format {
                BeliefFormat::Cost => self.penalties[column] = value,
                BeliefFormat::Probability => {
                    self.weights[column * groups.count + usize::from(group)] = value as u8;
                }
            }
        }
        self.group_of.clone_from(&grouping.group_of);
        grouping
    }

    /// The beliefs of all `windows` at once, if this node has the kind of columns for that.
    pub fn beliefs_side_by_side(&self, windows: &[i16]) -> Option<Beliefs> {
        let Spatial::Patches(memory) = &self.spatial else { return None };
        let is_plain =
            self.level.belief.format == BeliefFormat::Cost && self.level.columns.forget_below == 0;
        is_plain
            .then(|| belief::beliefs(&self.level, memory, &self.group_of, &self.penalties, windows))
    }

    /// Appends the beliefs of one window.
    pub fn infer(&self, view: View, gaussian: &[u16], normalizer_bits: u32, out: &mut Beliefs) {
        let distances = self.spatial.distances(view);
        if self.level.belief.format == BeliefFormat::Probability {
            let sums = belief::group_activations(&self.level, gaussian, &distances, &self.weights);
            return out.push_probabilities(&self.level, &sums, normalizer_bits);
        }
        let columns = distances.iter().zip(&self.group_of).zip(&self.penalties);
        let remembered = columns.zip(&self.forgotten).filter(|&(_, &forgotten)| !forgotten);
        let costs =
            remembered.map(|(((distance, &group), penalty), _)| (group, distance + penalty));
        out.push_costs(&self.level, costs);
    }

    pub fn tables(&self, prefix: &str) -> Vec<Table> {
        let name = |table| format!("{prefix}.{table}");
        let mut tables = self.spatial.tables(prefix);
        tables.extend([
            Table::new(&name("seen"), 1, self.seen.iter().map(|&count| count as i32)),
            Table::new(&name("tam"), 1, self.tam.table(self.level.columns.capacity)),
            Table::new(&name("groups"), 1, self.group_of.iter().map(|&group| group.into())),
        ]);
        if self.level.belief.format == BeliefFormat::Probability {
            let weights = self.weights.iter().map(|&weight| weight.into());
            tables.push(Table::new(&name("weights"), self.level.groups.count, weights));
            return tables;
        }
        tables.push(Table::new(&name("penalties"), 1, self.penalties.iter().map(|&n| n as i32)));
        if self.level.columns.forget_below > 0 {
            let marks = self.forgotten.iter().map(|&mark| mark.into());
            tables.push(Table::new(&name("forgotten"), 1, marks));
        }
        tables
    }

    pub fn read(
        config: &ZetaConfig,
        index: usize,
        prefix: &str,
        tables: &mut TableReader,
    ) -> Result<Self> {
        let (level, name) = (&config.levels[index], |table| format!("{prefix}.{table}"));
        let unsigned = |bits: u32| 0..=(1 << bits) - 1;
        let mut node = Self::new(config, index);
        node.spatial = Spatial::read(config, index, prefix, tables)?;
        node.make_room();
        let (count, groups) = (node.spatial.count(), level.groups.count);

        let seen = tables.take(&name("seen"), count, 1, unsigned(level.pcg.seen_bits))?;
        node.seen = seen.iter().map(|&count| count as u32).collect();
        node.tam = Tam::read(&level.tam, (count, level.columns.capacity), &name("tam"), tables)?;
        let group_of = tables.take(&name("groups"), count, 1, 0..=groups as i32 - 1)?;
        node.group_of = group_of.iter().map(|&group| group as u8).collect();
        if level.belief.format == BeliefFormat::Probability {
            let legal = unsigned(level.pcg.weight_bits);
            let weights = tables.take(&name("weights"), count, groups, legal)?;
            node.weights = weights.iter().map(|&weight| weight as u8).collect();
            return Ok(node);
        }
        let legal = 0..=pcg::max_penalty(&level.pcg) as i32;
        let penalties = tables.take(&name("penalties"), count, 1, legal)?;
        node.penalties = penalties.iter().map(|&cost| cost as u32).collect();
        if level.columns.forget_below > 0 {
            let marks = tables.take(&name("forgotten"), count, 1, 0..=1)?;
            node.forgotten = marks.iter().map(|&mark| mark == 1).collect();
        }
        Ok(node)
    }

    /// Gives each new column its zeros.
    fn make_room(&mut self) {
        let columns = self.spatial.count();
        self.seen.resize(columns, 0);
        self.tam.grow(columns);
        self.group_of.resize(columns, 0);
        self.forgotten.resize(columns, false);
        match self.level.belief.format {
            BeliefFormat::Cost => self.penalties.resize(columns, 0),
            BeliefFormat::Probability => self.weights.resize(columns * self.level.groups.count, 0),
        }
    }
}
