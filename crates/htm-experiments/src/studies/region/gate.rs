//! Predicting the true x through a sensor that is sound at first, then drops out, then spikes.

use anyhow::Result;
use htm_report::Plot;
use htm_stream::Errors;
use rand::Rng;

use super::signals::{STEPS, input, noise, prediction, regimes};
use super::{Design, Trial, points};
use crate::Subject;

/// The second half of the run has three parts of this length, each with both regimes.
const PART: usize = STEPS / 6;
const SPIKE_ODDS: u32 = 50;
const DROPOUT_PERIOD: usize = 50;
const DROPOUT_STEPS: usize = 5;
const PLOTTED_STEPS: usize = 300;

pub(super) const DESIGN: Design = Design {
    stem: "region-gate",
    columns: &[("NRMSE, clean", 3), ("With dropouts", 3), ("With spikes", 3)],
    setting: "",
    cores: &[
        ("Region", ""),
        ("Gating only missing values", "gate.patience=0"),
        ("No gate", "gate=null"),
        ("Predicting from L4", "predictor.layer=0"),
    ],
    run,
};

fn run(core: &mut Subject, seed: u64) -> Result<Trial> {
    let mut noise = noise(seed);
    let mut errors = [(); 3].map(|()| Errors::new(1, 0));
    let (mut sensed, mut forecasts) = (Vec::new(), Vec::new());
    for (step, (_, word)) in regimes(seed).into_iter().enumerate() {
        let part = step.checked_sub(STEPS / 2).map(|scored| scored / PART);
        let given = match part {
            Some(1) if step % DROPOUT_PERIOD < DROPOUT_STEPS => None,
            Some(2) if noise.random_ratio(1, SPIKE_ODDS) => Some(noise.random()),
            _ => Some(word),
        };
        let forecast = f64::from(prediction(core.step(&input(given))?)?);
        if let Some(part) = part {
            errors[part].add(Some(word.into()), forecast);
        }
        sensed.push(f64::from(given.unwrap_or(0)));
        forecasts.push(forecast);
    }
    let first = STEPS - PLOTTED_STEPS;
    let plot = Plot::new("Predicting through spikes", "step", "x, as a word")
        .line("Sensor", points(first, sensed[first..].iter().copied()))
        .line("Predicted", points(first + 1, forecasts[first..].iter().copied()));
    Ok(Trial { figures: errors.iter().map(|it| it.nrmse().unwrap_or(f64::NAN)).collect(), plot })
}
