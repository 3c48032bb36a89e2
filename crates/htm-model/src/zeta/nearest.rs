//! The nearest top: stored belief vectors, each with a count of the classes that it stood for.

use anyhow::Result;
use fearless_simd::dispatch;
use htm_config::{Top, ZetaConfig};

use super::belief::max_cost;
use super::column_memory::Nearest;
use super::distance::squared_distance;
use crate::table::{Table, TableReader};

/// The node. It takes strengths, window after window.
#[derive(Clone, Debug)]
pub(super) struct NearestTop {
    config: Top,
    length: usize,
    strongest: u8,
    columns: Vec<u8>,
    /// Column after column, a count for each class.
    counts: Vec<u32>,
    priors: Vec<u32>,
}

impl NearestTop {
    pub fn new(config: &ZetaConfig) -> Self {
        Self {
            config: config.top.clone(),
            length: config.windows() * config.last_level().groups.count,
            strongest: max_cost(config.last_level()),
            columns: Vec::new(),
            counts: Vec::new(),
            priors: vec![0; config.classes],
        }
    }

    pub fn count(&self) -> usize {
        self.columns.len() / self.length
    }

    pub fn scores(&self, strengths: &[u8]) -> Vec<i64> {
        let classes = self.priors.len();
        let Some(Nearest { column, .. }) = self.nearest(strengths) else { return vec![0; classes] };
        let both = self.counts[column * classes..].iter().zip(&self.priors);
        let score =
            |(&count, &prior)| i64::from(count) << self.config.prior_bits | i64::from(prior);
        both.map(score).collect()
    }

    /// Returns whether the pattern became a column.
    pub fn learn(&mut self, strengths: &[u8], label: usize) -> bool {
        let (classes, count) = (self.priors.len(), self.count());
        let is_full = count == self.config.capacity;
        let known = self.nearest(strengths);
        let known = known.filter(|nearest| is_full || nearest.distance <= self.config.threshold);
        if known.is_none() {
            self.columns.extend(strengths);
            self.counts.resize((count + 1) * classes, 0);
        }
        let most_prior = self.most_prior();
        let wins =
            &mut self.counts[known.map_or(count, |nearest| nearest.column) * classes + label];
        *wins = (*wins + 1).min(self.config.max_weight());
        self.priors[label] = (self.priors[label] + 1).min(most_prior);
        known.is_none()
    }

    pub fn tables(&self) -> Vec<Table> {
        let classes = self.priors.len();
        let priors = self.priors.iter().filter(|_| self.count() > 0);
        vec![
            Table::new("top.columns", self.length, self.columns.iter().map(|&b| b.into())),
            Table::new("top.weights", classes, self.counts.iter().map(|&count| count as i32)),
            Table::new("top.priors", classes, priors.map(|&count| count as i32)),
        ]
    }

    pub fn read(&mut self, count: usize, tables: &mut TableReader) -> Result<()> {
        let classes = self.priors.len();
        let columns = tables.take("top.columns", count, self.length, 0..=self.strongest.into())?;
        self.columns = columns.iter().map(|&strength| strength as u8).collect();
        let mut counts = |name, rows, most: u32| {
            let values = tables.take(name, rows, classes, 0..=most as i32)?;
            anyhow::Ok(values.iter().map(|&count| count as u32).collect())
        };
        self.counts = counts("top.weights", count, self.config.max_weight())?;
        self.priors = counts("top.priors", count.min(1), self.most_prior())?;
        self.priors.resize(classes, 0);
        Ok(())
    }

    fn most_prior(&self) -> u32 {
        (1 << self.config.prior_bits) - 1
    }

    fn nearest(&self, strengths: &[u8]) -> Option<Nearest> {
        nearest_neighbour(&self.columns, strengths)
    }
}

/// Of the `stored` vectors, which stand one after another, the nearest by squared distance.
/// The squared distance between any two must fit 32 bits.
pub fn nearest_neighbour(stored: &[u8], vector: &[u8]) -> Option<Nearest> {
    let mut distances = vec![0; stored.len() / vector.len()];
    dispatch!(fearless_simd::Level::new(), _simd => {
        for (distance, other) in distances.iter_mut().zip(stored.chunks_exact(vector.len())) {
            *distance = squared_distance(other, vector);
        }
    });
    Nearest::of(&distances)
}
