//! The experiments. Each has a `study` that its example runs, and offers its single runs to tests.

mod contender;
pub mod coupling;
pub mod forage;
pub mod fork;
pub mod lorenz;
pub mod maze;
pub mod mirror;
pub mod region;

use anyhow::Result;

use crate::agent::QSettings;
use crate::{Findings, Options};
pub use contender::Contender;

/// The seeds on which baselines and configs are tuned.
pub const TUNING_SEEDS: std::ops::Range<u64> = 2001..2041;

/// Repeats the search for the Q-learning settings that the studies use.
pub fn tune(options: &Options) -> Result<Findings> {
    let ([first, both], fork) = (maze::tune(options)?, fork::tune(options)?);
    let mut findings = Findings::new(&["", "Alpha", "Gamma", "Epsilon", "Initial", "Step cost"]);
    for (name, settings) in [("First goal", first), ("Both goals", both), ("Fork", fork)] {
        let QSettings { alpha, gamma, epsilon, initial, step_cost } = settings;
        findings.row(name, [alpha, gamma, epsilon, initial, step_cost].map(|it| it.to_string()));
    }
    Ok(findings)
}

/// The mean of some figures.
pub fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = figures.into_iter().fold((0.0, 0.0), |(n, sum), it| (n + 1.0, sum + it));
    sum / count
}

/// The mean of some figures, and their range.
pub fn summary(figures: impl IntoIterator<Item = f64>, decimals: usize) -> String {
    let mut figures: Vec<f64> = figures.into_iter().collect();
    figures.sort_by(f64::total_cmp);
    let mean = mean(figures.iter().copied());
    match figures[..] {
        [low, .., high] if low < high => {
            format!("{mean:.decimals$} ({low:.decimals$} to {high:.decimals$})")
        }
        _ => format!("{mean:.decimals$}"),
    }
}

/// How many of some runs passed, as "3 of 4".
pub fn tally(passes: impl ExactSizeIterator<Item = bool>) -> String {
    let runs = passes.len();
    format!("{} of {runs}", passes.filter(|&passed| passed).count())
}
