//! The L-index of Chicharro and Andrzejak: which of two systems drives the other.
//!
//! L(X|Y) asks how near, by rank, the moments that are nearest in Y are in X. It is 1 if they are
//! the nearest there too, and about 0 for independent systems. A driven system's state carries its
//! driver's, so if X drives Y then L(X|Y) > L(Y|X).
//!
//! ```
//! use htm_data::signals::Lorenz;
//! use htm_experiments::l_index::{DelayVectors, Settings, l_index};
//!
//! let pairs = Lorenz::CLASSIC.driving(Lorenz::CLASSIC, 4.0, 1).take(4000);
//! let (x, y): (Vec<_>, Vec<_>) = pairs.map(|[driver, driven]| (driver[0], driven[0])).unzip();
//! let (x, y) = (DelayVectors::new(&x, 8, 6)?, DelayVectors::new(&y, 8, 6)?);
//! assert!(l_index(&x, &y, Settings::default())?.direction() > 0.0);
//! # anyhow::Ok(())
//! ```

use anyhow::{Result, ensure};

/// A system's state at each moment.
pub trait States {
    /// How many moments there are.
    fn moments(&self) -> usize;

    /// The distance from one moment to each. Only their order matters.
    fn distances(&self, from: usize) -> Vec<f64>;
}

/// The states of a series, rebuilt from its delayed values.
#[derive(Clone, Debug)]
pub struct DelayVectors {
    series: Vec<f64>,
    dimension: usize,
    lag: usize,
}

impl DelayVectors {
    /// A state is `dimension` values, `lag` steps apart. The first state starts at the first value.
    pub fn new(series: &[f64], dimension: usize, lag: usize) -> Result<DelayVectors> {
        ensure!(dimension > 0 && lag > 0, "the dimension and the lag must be at least 1");
        let (span, length) = ((dimension - 1).saturating_mul(lag), series.len());
        ensure!(span < length, "{length} values are too few for this dimension and lag");
        ensure!(series.iter().all(|value| value.is_finite()), "every value must be finite");
        ensure!(series.iter().any(|&value| value != series[0]), "a series must not be constant");
        // Scaled, so that squares neither overflow nor vanish.
        let largest = series.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let series = series.iter().map(|value| value / largest).collect();
        Ok(DelayVectors { series, dimension, lag })
    }
}

impl States for DelayVectors {
    fn moments(&self) -> usize {
        self.series.len() - (self.dimension - 1) * self.lag
    }

    fn distances(&self, from: usize) -> Vec<f64> {
        let mut squares = vec![0.0; self.moments()];
        for tap in 0..self.dimension {
            let values = &self.series[tap * self.lag..];
            let own = values[from];
            for (square, value) in squares.iter_mut().zip(values) {
                *square += (value - own) * (value - own);
            }
        }
        squares
    }
}

/// Sparse codes, such as a core's active columns. Their distance is the members not in both.
#[derive(Clone, Debug)]
pub struct Codes(pub Vec<Vec<u16>>);

impl States for Codes {
    fn moments(&self) -> usize {
        self.0.len()
    }

    fn distances(&self, from: usize) -> Vec<f64> {
        let (own, mut is_own) = (&self.0[from], vec![false; 1 << u16::BITS]);
        own.iter().for_each(|&member| is_own[usize::from(member)] = true);
        let distance = |code: &Vec<u16>| {
            let shared = code.iter().filter(|&&member| is_own[usize::from(member)]).count();
            (own.len() + code.len()) as f64 - 2.0 * shared as f64
        };
        self.0.iter().map(distance).collect()
    }
}

/// How the index is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// k: the nearest neighbours that are taken.
    pub neighbours: usize,
    /// Moments at most this far apart in time are never neighbours.
    pub exclusion: usize,
    /// The mean is over at most this many evenly spaced moments, which keeps the time linear.
    pub references: usize,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { neighbours: 5, exclusion: 50, references: 500 }
    }
}

/// The index, both ways.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LIndex {
    /// L(X|Y).
    pub x_given_y: f64,
    /// L(Y|X).
    pub y_given_x: f64,
}

impl LIndex {
    /// Positive if X seems to drive Y, and negative for the reverse.
    pub fn direction(self) -> f64 {
        self.x_given_y - self.y_given_x
    }
}

/// The index of two systems that were watched at the same moments.
pub fn l_index(x: &impl States, y: &impl States, settings: Settings) -> Result<LIndex> {
    let Settings { neighbours, exclusion, references } = settings;
    let moments = x.moments();
    ensure!(moments == y.moments(), "one system has {moments} moments and one {}", y.moments());
    ensure!(neighbours > 0 && references > 0, "it needs at least one neighbour and one reference");
    let least = exclusion.saturating_add(neighbours).saturating_add(1).saturating_mul(2);
    ensure!(moments >= least, "there are {moments} moments, and these settings need {least}");

    let (references, mut index) = (references.min(moments), LIndex::default());
    for moment in (0..references).map(|reference| reference * moments / references) {
        let excluded = moment.saturating_sub(exclusion)..moments.min(moment + exclusion + 1);
        let [in_x, in_y] = [x.distances(moment), y.distances(moment)].map(|mut distances| {
            distances.drain(excluded.clone());
            distances
        });
        index.x_given_y += closeness(&in_x, &in_y, neighbours) / references as f64;
        index.y_given_x += closeness(&in_y, &in_x, neighbours) / references as f64;
    }
    Ok(index)
}

/// One moment's term: how low the `k` nearest by `choosing` rank in `ranking`.
fn closeness(ranking: &[f64], choosing: &[f64], k: usize) -> f64 {
    let mut order: Vec<usize> = (0..choosing.len()).collect();
    order.select_nth_unstable_by(k - 1, |&a, &b| {
        choosing[a].total_cmp(&choosing[b]).then(a.cmp(&b))
    });
    // Codes tie often. Ties share the mean of their ranks, which keeps chance at 0.
    let rank = |&chosen: &usize| {
        let own = ranking[chosen];
        let halves =
            ranking.iter().map(|&other| usize::from(other < own) + usize::from(other <= own));
        (halves.sum::<usize>() + 1) as f64 / 2.0
    };
    let mean_rank = order[..k].iter().map(rank).sum::<f64>() / k as f64;
    let (by_chance, at_best) = ((ranking.len() + 1) as f64 / 2.0, (k + 1) as f64 / 2.0);
    (by_chance - mean_rank) / (by_chance - at_best)
}
