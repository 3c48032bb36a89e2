//! The region hears a melody many times, and then goes on with no input.

use anyhow::Result;
use htm_report::Plot;

use super::signals::{MELODY_STEPS, SYMBOL_WORDS, input, melody, prediction};
use super::{Design, Trial, percent, points};
use crate::Subject;

const HEARD_STEPS: usize = 100 * MELODY_STEPS;
const FREE_STEPS: usize = 20 * MELODY_STEPS;

pub(super) const DESIGN: Design = Design {
    stem: "region-replay",
    columns: &[("Steps before an error", 0), ("Exact runs, %", 0)],
    setting: "gate.bits=4 gate.patience=0",
    cores: &[
        ("Region", ""),
        ("No gate", "gate=null"),
        ("No rounding", "gate.bits=16"),
        ("L6 listening to L5", "layers.3.inputs.columns=2"),
        ("Predicting from L4", "predictor.layer=0"),
        ("No delays", "fields.0.delays=[0]"),
        (
            "No delays, from 8 cells of L4",
            "fields.0.delays=[0] predictor.layer=0 predictor.cell_shift=5 layers.0.memory.cells=8 \
             layers.0.memory.activation=8 layers.0.memory.matching=6",
        ),
    ],
    run,
};

fn run(core: &mut Subject, seed: u64) -> Result<Trial> {
    let melody = melody(seed);
    let mut played = Vec::new();
    let (mut next, symbol) = (0, |word: u16| f64::from(word / SYMBOL_WORDS));
    for &word in melody.iter().cycle().take(HEARD_STEPS) {
        next = prediction(core.step(&input(Some(word)))?)?;
    }
    for _ in 0..FREE_STEPS {
        played.push(symbol(next));
        next = prediction(core.step(&input(None))?)?;
    }
    let wanted = || melody.iter().cycle().map(|&word| symbol(word));
    let right =
        played.iter().zip(wanted()).take_while(|&(&played, wanted)| played == wanted).count();
    let first = FREE_STEPS - 2 * MELODY_STEPS;
    let plot = Plot::new("The region running by itself", "steps since the last input", "symbol")
        .line("Melody", points(first, wanted().take(FREE_STEPS).skip(first)))
        .line("Played", points(first, played[first..].iter().copied()));
    Ok(Trial { figures: vec![right as f64, percent([right == FREE_STEPS])], plot })
}
