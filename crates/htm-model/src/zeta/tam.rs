//! The time adjacency matrix: how often two columns win near each other in a scan.

use anyhow::{Result, ensure};
use htm_config::TamLayout;

use crate::table::TableReader;

/// A symmetric matrix of saturating counts, with nothing on its diagonal. It is kept sparse.
#[derive(Clone, Debug)]
pub struct Tam {
    config: htm_config::Tam,
    /// For each column, the other columns whose count is not 0, in order, each with that count.
    rows: Vec<Vec<(u16, u16)>>,
}

/// The pairs that `columns` columns make: the length of the packed lower triangle.
pub fn pair_count(columns: usize) -> usize {
    columns * columns.saturating_sub(1) / 2
}

impl Tam {
    /// A matrix of zeros.
    pub fn new(config: &htm_config::Tam, columns: usize) -> Self {
        Self { config: *config, rows: vec![Vec::new(); columns] }
    }

    /// A matrix with these [`Self::counts`].
    pub fn from_counts(config: &htm_config::Tam, columns: usize, counts: Vec<u16>) -> Self {
        assert_eq!(counts.len(), pair_count(columns), "the triangle has the wrong size");
        let mut tam = Self::new(config, columns);
        let pairs = (0..columns).flat_map(|hi| (0..hi).map(move |lo| (hi, lo)));
        for ((hi, lo), count) in pairs.zip(counts).filter(|&(_, count)| count > 0) {
            tam.rows[hi].push((lo as u16, count));
            tam.rows[lo].push((hi as u16, count));
        }
        tam
    }

    /// Adds zeros for new columns, up to `columns` in all.
    pub fn grow(&mut self, columns: usize) {
        self.rows.resize(columns, Vec::new());
    }

    /// The side of the matrix.
    pub fn columns(&self) -> usize {
        self.rows.len()
    }

    /// The lower triangle: the pair `hi > lo` is at `hi * (hi - 1) / 2 + lo`.
    pub fn counts(&self) -> Vec<u16> {
        let mut counts = vec![0; pair_count(self.columns())];
        for (hi, lo, count) in self.entries().filter(|&(hi, lo, _)| lo < hi) {
            counts[pair_count(hi) + lo] = count;
        }
        counts
    }

    /// The count of a pair, in either order.
    pub fn get(&self, a: usize, b: usize) -> u16 {
        self.find(a, b).map_or(0, |at| self.rows[a][at].1)
    }

    /// The other columns with which `column` has a count, in order, each with that count.
    pub fn row(&self, column: usize) -> impl Iterator<Item = (usize, u16)> {
        self.rows[column].iter().map(|&(other, count)| (other.into(), count))
    }

    /// Learns winners that stand in rows of `width`, looking back along the rows and the columns.
    /// Returns the number of additions to a pair, saturated or not.
    pub fn learn(&mut self, winners: &[usize], width: usize) -> u64 {
        let look_back = self.config.look_back;
        let mut updates = 0;
        for (at, &winner) in winners.iter().enumerate() {
            for (steps_from_edge, step) in [(at % width, 1), (at / width, width)] {
                for lag in 1..=look_back.min(steps_from_edge) {
                    let earlier = winners[at - lag * step];
                    if earlier != winner {
                        self.add(winner, earlier, (look_back + 1 - lag) as u16);
                        updates += 1;
                    }
                }
            }
        }
        updates
    }

    /// The values of the state table, for a memory with room for `capacity` columns.
    pub fn table(&self, capacity: usize) -> Vec<i32> {
        if self.config.layout == TamLayout::Triangle {
            return self.counts().into_iter().map(i32::from).collect();
        }
        let mut values = vec![0; self.columns() * capacity];
        self.entries().for_each(|(a, b, count)| values[a * capacity + b] = count.into());
        values
    }

    pub(super) fn read(
        config: &htm_config::Tam,
        (columns, capacity): (usize, usize),
        name: &str,
        tables: &mut TableReader,
    ) -> Result<Self> {
        let legal = 0..=(1 << config.count_bits) - 1;
        if config.layout == TamLayout::Triangle {
            let counts = tables.take(name, pair_count(columns), 1, legal)?;
            return Ok(Self::from_counts(
                config,
                columns,
                counts.iter().map(|&n| n as u16).collect(),
            ));
        }
        let values = tables.take(name, columns * capacity, 1, legal)?;
        let mut tam = Self::new(config, columns);
        for (at, &count) in values.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let (a, b) = (at / capacity, at % capacity);
            ensure!(
                a != b && b < columns && values[b * capacity + a] == count,
                "table {name}, row {at}: only a pair of two used columns has a count, the same both ways"
            );
            tam.rows[a].push((b as u16, count as u16));
        }
        Ok(tam)
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize, u16)> {
        (0..self.columns()).flat_map(|a| self.row(a).map(move |(b, count)| (a, b, count)))
    }

    /// Where `b` is in the row of `a`, or where it belongs.
    fn find(&self, a: usize, b: usize) -> Result<usize, usize> {
        self.rows[a].binary_search_by_key(&b, |&(other, _)| other.into())
    }

    fn add(&mut self, a: usize, b: usize, amount: u16) {
        let full = u16::MAX >> (16 - self.config.count_bits);
        for (row, other) in [(a, b), (b, a)] {
            let at = self.find(row, other).unwrap_or_else(|at| {
                self.rows[row].insert(at, (other as u16, 0));
                at
            });
            let count = &mut self.rows[row][at].1;
            *count = count.saturating_add(amount).min(full);
        }
    }
}
