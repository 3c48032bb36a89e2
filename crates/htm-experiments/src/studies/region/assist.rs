//! L4 hears a melody through noise, and in the end with a few wrong notes.

use anyhow::Result;
use htm_model::cla::Input;
use htm_report::Plot;
use rand::Rng;

use super::signals::{MELODY_STEPS, SYMBOL_WORDS, melody, noise, prediction};
use super::{Design, Trial, novelty, points};
use crate::Subject;
use crate::studies::mean;

const ROUNDS: usize = 100;
const SCORED_ROUNDS: usize = 20;
/// The noise is uniform, up to this many words either way.
const JITTER: i16 = SYMBOL_WORDS as i16;

pub(super) const DESIGN: Design = Design {
    stem: "region-assist",
    columns: &[
        ("Change between rounds, %", 1),
        ("Bursting, %", 1),
        ("Bursting at a wrong note, %", 1),
        ("Error, symbols", 2),
    ],
    setting: "gate=null predictor.layer=0",
    cores: &[
        ("`assist` 2", "layers.0.pooler.assist=2"),
        ("None", "layers.0.pooler.assist=0"),
        ("`assist` 1", "layers.0.pooler.assist=1"),
        ("`assist` 4", "layers.0.pooler.assist=4"),
        ("`assist` 8", "layers.0.pooler.assist=8"),
        ("`assist` 16", "layers.0.pooler.assist=16"),
    ],
    run,
};

fn run(core: &mut Subject, seed: u64) -> Result<Trial> {
    let (melody, mut noise) = (melody(seed), noise(seed));
    let mut hear = |word: u16| {
        let word = word.saturating_add_signed(noise.random_range(-JITTER..=JITTER));
        core.step(&Input::words(&[word])).cloned()
    };
    let heard = melody.iter().cycle().take(ROUNDS * MELODY_STEPS).map(|&word| hear(word));
    let heard = heard.collect::<Result<Vec<_>>>()?;
    let mut surprises = Vec::new();
    for round in 0..SCORED_ROUNDS {
        for (place, &word) in melody.iter().enumerate() {
            // One note of each round is half the range away.
            let is_wrong = place == round;
            let output = hear(word ^ u16::from(is_wrong) << 15)?;
            surprises.extend(is_wrong.then(|| output.anomaly()));
        }
    }
    let scored = || (ROUNDS - SCORED_ROUNDS) * MELODY_STEPS..heard.len();
    let change = |step: usize| novelty(&heard[step].columns, &heard[step - MELODY_STEPS].columns);
    let error = |step: usize| {
        let words = prediction(&heard[step - 1])?.abs_diff(melody[step % MELODY_STEPS]);
        Ok(f64::from(words) / f64::from(SYMBOL_WORDS))
    };
    let figures = vec![
        100.0 * mean(scored().map(change)),
        100.0 * mean(scored().map(|step| heard[step].anomaly())),
        100.0 * mean(surprises),
        mean(scored().map(error).collect::<Result<Vec<_>>>()?),
    ];
    let rounds = heard.chunks(MELODY_STEPS);
    let bursting = rounds.map(|round| 100.0 * mean(round.iter().map(|it| it.anomaly())));
    let plot = Plot::new("L4 learning a noisy melody", "round", "bursting, %");
    Ok(Trial { figures, plot: plot.line("Assisted", points(1, bursting)) })
}
