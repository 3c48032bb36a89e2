//! The time adjacency matrix: how often two columns win near each other in a scan.

/// A symmetric matrix of saturating counts, with nothing on its diagonal.
#[derive(Clone, Debug)]
pub struct Tam {
    config: htm_config::Tam,
    columns: usize,
    counts: Vec<u16>,
}

/// The pairs that `columns` columns make: the length of the packed lower triangle.
pub fn pair_count(columns: usize) -> usize {
    columns * columns.saturating_sub(1) / 2
}

fn pair_index(a: usize, b: usize) -> usize {
    pair_count(a.max(b)) + a.min(b)
}

impl Tam {
    /// A matrix of zeros.
    pub fn new(config: &htm_config::Tam, columns: usize) -> Self {
        Self::from_counts(config, columns, vec![0; pair_count(columns)])
    }

    /// A matrix with these [`Self::counts`].
    pub fn from_counts(config: &htm_config::Tam, columns: usize, counts: Vec<u16>) -> Self {
        assert_eq!(counts.len(), pair_count(columns), "the triangle has the wrong size");
        Self { config: *config, columns, counts }
    }

    /// Adds zeros for new columns, up to `columns` in all.
    pub fn grow(&mut self, columns: usize) {
        self.columns = columns;
        self.counts.resize(pair_count(columns), 0);
    }

    /// The side of the matrix.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The lower triangle: the pair `hi > lo` is at `hi * (hi - 1) / 2 + lo`.
    pub fn counts(&self) -> &[u16] {
        &self.counts
    }

    /// The count of a pair, in either order.
    pub fn get(&self, a: usize, b: usize) -> u16 {
        if a == b { 0 } else { self.counts[pair_index(a, b)] }
    }

    /// Learns one image's winners, in raster order with `width` in a row.
    /// Returns the number of additions to a pair, saturated or not.
    pub fn learn(&mut self, winners: &[usize], width: usize) -> u64 {
        let look_back = self.config.look_back;
        let full = u16::MAX >> (16 - self.config.count_bits);
        let mut updates = 0;
        for (at, &winner) in winners.iter().enumerate() {
            for (steps_from_edge, step) in [(at % width, 1), (at / width, width)] {
                for lag in 1..=look_back.min(steps_from_edge) {
                    let earlier = winners[at - lag * step];
                    if earlier != winner {
                        let count = &mut self.counts[pair_index(winner, earlier)];
                        *count = count.saturating_add((look_back + 1 - lag) as u16).min(full);
                        updates += 1;
                    }
                }
            }
        }
        updates
    }
}
