//! The inputs of the region's studies, as words.

use anyhow::{Context, Result};
use htm_data::signals::Lorenz;
use htm_model::cla::{Input, Output, Value};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const REGIME_STEPS: usize = 2000;
/// The steps of a run over both regimes. The second half is scored.
pub const STEPS: usize = 12 * REGIME_STEPS;
pub const SYMBOL_BITS: u32 = 4;
/// The words from one symbol to the next.
pub const SYMBOL_WORDS: u16 = 1 << (16 - SYMBOL_BITS);
pub const MELODY_STEPS: usize = 32;

/// The regime and x of each step, with -30 to 30 spread over the words.
pub fn regimes(seed: u64) -> Vec<(usize, u16)> {
    let points = Lorenz::CLASSIC.alternating(Lorenz::HEATED, REGIME_STEPS, seed).take(STEPS);
    points.map(|(regime, [x, _, _])| (regime, ((x + 30.0) / 60.0 * 65535.0) as u16)).collect()
}

/// Random symbols. There are twice as many steps as symbols, so what follows one depends on context.
pub fn melody(seed: u64) -> Vec<u16> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let symbol = |_| random.random_range(0..1 << SYMBOL_BITS) * SYMBOL_WORDS + SYMBOL_WORDS / 2;
    (0..MELODY_STEPS).map(symbol).collect()
}

/// A generator for disturbances, apart from that of the melody.
pub fn noise(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(!seed)
}

pub fn input(word: Option<u16>) -> Input {
    Input::new(vec![word.map_or(Value::Missing, Value::Word)])
}

pub fn prediction(output: &Output) -> Result<u16> {
    output.predictions.first().copied().context("this study needs a config with a predictor")
}
