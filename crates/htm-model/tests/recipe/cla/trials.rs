//! Trials of the temporal memory, through the encoder and the pooler. The `cla` example prints them.
//!
//! An element of a sequence is a random word for each field, which a category field takes modulo
//! its size. The config's seed picks the elements too.

use anyhow::Result;
use htm_config::ClaConfig;
use htm_config::cla::Encoder;
use htm_model::cla::{ClaModel, Input, Value};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// An override for an encoder that has room for 20 distinct elements.
pub const FINE_FIELD: &str = r#"fields=[{"kind":"scalar","buckets":400,"width":9}]"#;

const SHARED_ELEMENTS: usize = 16;
const SEQUENCE_LENGTH: usize = 8;
const LESSONS: usize = 20;

/// Endless random steps.
pub fn noise(config: &ClaConfig) -> impl Iterator<Item = Input> {
    let mut rng = ChaCha8Rng::seed_from_u64(config.seed.into());
    std::iter::repeat_with(move || {
        let values = config.fields.iter().map(|field| match field.encoder() {
            Encoder::Raw => {
                Value::Bits((0..field.buckets).map(|_| rng.random_ratio(1, 8)).collect())
            }
            Encoder::Category => Value::Word(rng.random_range(0..field.buckets as u16)),
            _ => Value::Word(rng.random()),
        });
        Input::new(values.collect())
    })
}

/// So many steps, of which no two share an input bit.
fn distinct(config: &ClaConfig, count: usize) -> Result<Vec<Input>> {
    let mut encoder = ClaModel::new(config)?;
    let mut is_taken = vec![false; config.input_bits()];
    let mut steps = Vec::new();
    for input in noise(config).take(100 * count) {
        encoder.step(&Input { learn: false, ..input.clone() })?;
        if encoder.set_inputs().iter().all(|&bit| !is_taken[bit]) {
            encoder.set_inputs().iter().for_each(|&bit| is_taken[bit] = true);
            steps.push(input);
        }
        if steps.len() == count {
            return Ok(steps);
        }
    }
    anyhow::bail!("the encoders have no room for {count} distinct elements")
}

/// Steps through a sequence from a reset. Gives how many columns were predicted after the first
/// element, and how many were active.
fn play(model: &mut ClaModel, sequence: &[Input], learn: bool) -> Result<(usize, usize)> {
    let (mut predicted, mut active) = (0, 0);
    for (at, input) in sequence.iter().enumerate() {
        let output = model.step(&Input { learn, reset: at == 0, ..input.clone() })?;
        predicted += output.active() - output.bursting();
        active += if at == 0 { 0 } else { output.active() };
    }
    Ok((predicted, active))
}

/// Two sequences differ only in their first and last elements. Gives the repeat from which, up to
/// the `most`, exactly the columns of the right last element are predicted in both.
pub fn repeats_to_tell_apart(config: &ClaConfig, most: usize) -> Result<Option<usize>> {
    let elements = distinct(config, SHARED_ELEMENTS + 4)?;
    let (shared, ends) = elements.split_at(SHARED_ELEMENTS);
    let mut model = ClaModel::new(config)?;
    let mut since = None;
    for repeat in 1..=most {
        let mut told_apart = true;
        for [first, last] in ends.as_chunks().0 {
            play(&mut model, &[std::slice::from_ref(first), shared].concat(), true)?;
            let cells = config.layers[0].memory.cells;
            let mut predicted: Vec<_> =
                model.predicted_cells().iter().map(|cell| (cell / cells) as u16).collect();
            predicted.dedup();
            let mut active: Vec<_> = model.step(last)?.columns.iter().map(|it| it.column).collect();
            active.sort_unstable();
            told_apart &= !active.is_empty() && predicted == active;
        }
        since = since.or(Some(repeat)).filter(|_| told_apart);
    }
    Ok(since)
}

/// What noise did to a memory.
#[derive(Clone, Copy, Debug)]
pub struct Survival {
    /// The share of the pool that the sequences took.
    pub filled: f64,
    /// The share of their columns that was predicted before the noise.
    pub learned: f64,
    /// The columns predicted after it, over those before.
    pub kept: f64,
}

/// Learns sequences until half the pool is taken, and then so many steps of noise.
pub fn survival(config: &ClaConfig, steps: usize) -> Result<Survival> {
    let pool = config.layers[0].memory.segments;
    let mut model = ClaModel::new(config)?;
    let mut noise = noise(config);
    let mut sequences: Vec<Vec<Input>> = Vec::new();
    while 2 * model.segment_count() < pool && sequences.len() < pool {
        let sequence: Vec<_> = noise.by_ref().take(SEQUENCE_LENGTH).collect();
        for _ in 0..LESSONS {
            play(&mut model, &sequence, true)?;
        }
        sequences.push(sequence);
    }
    let recall = |model: &mut ClaModel| {
        sequences.iter().try_fold((0.0, 0.0), |sums, sequence| {
            let (predicted, active) = play(model, sequence, false)?;
            anyhow::Ok((sums.0 + predicted as f64, sums.1 + active as f64))
        })
    };
    let filled = model.segment_count() as f64 / pool as f64;
    let (before, active) = recall(&mut model)?;
    for input in noise.take(steps) {
        model.step(&input)?;
    }
    Ok(Survival { filled, learned: before / active, kept: recall(&mut model)?.0 / before })
}
