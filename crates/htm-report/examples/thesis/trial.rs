//! The data of each experiment, and the scores on it, averaged over seeds.

use anyhow::{Context, Result};
use htm_config::Config;
use htm_data::{Dataset, Sdigit};
use htm_eval::Confusion;
use htm_model::ZetaModel;
use htm_model::zeta::nearest_neighbour;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

const SEEDS: [u64; 5] = [1, 2, 3, 4, 5];
const SDIGIT_TESTS: usize = 1000;

/// For each seed, the training and the test images.
pub struct Trial(Vec<(Dataset, Dataset)>);

/// Percentages and sizes, averaged over the seeds.
pub struct Score {
    pub train: f64,
    pub test: f64,
    pub lowest: f64,
    /// Columns a node: each level's, then the top node's.
    pub columns: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    Temporal,
    /// Groups of the same sizes, whose members are drawn at random.
    Random,
}

impl Trial {
    pub fn usps(train: &Dataset, test: &Dataset, patterns: usize) -> Trial {
        Trial(SEEDS.map(|seed| (sample(train.clone(), patterns, seed), test.clone())).into())
    }

    /// At most `derived` of the translations of so many `patterns`.
    pub fn sdigit(patterns: usize, derived: usize) -> Result<Trial> {
        let digits = Sdigit::new(16, 16, 10);
        let draw = |seed| {
            let moved = digits.train(patterns, seed)?.translations()?;
            Ok((sample(moved, derived, seed), digits.test(SDIGIT_TESTS, seed)?))
        };
        SEEDS.into_iter().map(draw).collect::<Result<_>>().map(Trial)
    }

    /// The mean numbers of training and of test images.
    pub fn images(&self) -> (usize, usize) {
        let all: usize = self.0.iter().map(|(train, _)| train.len()).sum();
        (all / SEEDS.len(), self.0[0].1.len())
    }

    pub fn score(&self, preset: &str, groups: Groups) -> Result<Score> {
        let config = Config::preset(preset)?.zeta()?.clone();
        let (mut trains, mut tests) = (Vec::new(), Vec::new());
        let mut columns = vec![0.0; config.levels.len() + 1];
        for (seed, (train, test)) in SEEDS.into_iter().zip(&self.0) {
            let (mut model, mut random) =
                (ZetaModel::new(&config)?, ChaCha8Rng::seed_from_u64(seed));
            let shuffle = |group_of: &mut [u8]| {
                if groups == Groups::Random {
                    group_of.shuffle(&mut random);
                }
            };
            let images: Vec<_> = train.images().collect();
            model.train_regrouped(&images, train.labels()?, shuffle, |_| {})?;
            trains.push(100.0 * Confusion::new(&model, train)?.accuracy());
            tests.push(100.0 * Confusion::new(&model, test)?.accuracy());
            let levels = (0..config.levels.len()).map(|level| model.column_counts(level));
            let counts = levels.chain([vec![model.top_column_count()]]);
            for (sum, nodes) in columns.iter_mut().zip(counts) {
                *sum += nodes.iter().sum::<usize>() as f64 / (nodes.len() * SEEDS.len()) as f64;
            }
        }
        Ok(Score { train: mean(&trains), test: mean(&tests), lowest: lowest(&tests), columns })
    }

    /// The mean and the lowest accuracy, by Euclidean distance between 8-bit pixels.
    pub fn nearest_neighbour(&self) -> Result<(f64, f64)> {
        let mut tests = Vec::new();
        for (train, test) in &self.0 {
            let mut correct = 0;
            for (image, &label) in test.images().zip(test.labels()?) {
                let nearest = nearest_neighbour(train.pixels(), image).context("no patterns")?;
                correct += u32::from(train.labels()?[nearest.column] == label);
            }
            tests.push(100.0 * f64::from(correct) / test.len() as f64);
        }
        Ok((mean(&tests), lowest(&tests)))
    }
}

fn sample(mut set: Dataset, count: usize, seed: u64) -> Dataset {
    set.shuffle(seed);
    set.limit(count);
    set
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn lowest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}
