//! Trials of a cla core's temporal memory, for `scripts/cla-results.sh`. Each prints a JSON object.

#[path = "../tests/recipe/cla/trials.rs"]
mod trials;

use anyhow::{Result, bail, ensure};
use cpu_time::ProcessTime;
use htm_config::{ClaConfig, Config};
use htm_model::cla::{ClaModel, Input};
use serde_json::{Value, json};

const USAGE: &str = "usage: cla sequences|survival|endurance COUNT CONFIG [KEY=VALUE]...
COUNT is the most repeats of the sequences, or the steps of noise";
const TIMED_STEPS: usize = 1000;
const TIMED_ROUNDS: usize = 15;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [trial, count, config, overrides @ ..] = &arguments[..] else { bail!(USAGE) };
    let Ok(count) = count.parse() else { bail!(USAGE) };
    let load = |overrides: &[String]| Config::load(config, overrides)?.cla().cloned();
    let figures = match trial.as_str() {
        "sequences" => {
            let config = load(&[&[trials::FINE_FIELD.to_owned()], overrides].concat())?;
            json!({ "repeats": trials::repeats_to_tell_apart(&config, count)? })
        }
        "survival" => {
            let trials::Survival { filled, learned, kept } =
                trials::survival(&load(overrides)?, count)?;
            json!({ "filled": filled, "learned": learned, "kept": kept })
        }
        "endurance" => endurance(&load(overrides)?, count)?,
        _ => bail!(USAGE),
    };
    println!("{figures}");
    Ok(())
}

/// The speed of a core whose pool has just filled, and of the same after so many steps of noise.
fn endurance(config: &ClaConfig, steps: usize) -> Result<Value> {
    let (mut old, mut young) = (ClaModel::new(config)?, None);
    let mut noise = trials::noise(config);
    for input in noise.by_ref().take(steps) {
        old.step(&input)?;
        if young.is_none() && old.segment_count() == config.layers[0].memory.segments {
            young = Some(old.clone());
        }
    }
    let Some(young) = young else { bail!("{steps} steps do not fill the pool") };
    // The two take turns on the same steps, so that the machine's other load falls on both.
    let mut seconds = [0.0; 2];
    for _ in 0..TIMED_ROUNDS {
        let inputs: Vec<Input> = noise.by_ref().take(TIMED_STEPS).collect();
        for (mut model, seconds) in [young.clone(), old.clone()].into_iter().zip(&mut seconds) {
            let start = ProcessTime::now();
            inputs.iter().try_for_each(|input| model.step(input).map(drop))?;
            *seconds += start.elapsed().as_secs_f64();
        }
    }
    ensure!(seconds.iter().all(|&it| it > 0.0), "the CPU clock did not move");
    let [first, last] = seconds.map(|it| ((TIMED_ROUNDS * TIMED_STEPS) as f64 / it).round());
    Ok(json!({ "steps_per_second_when_full": first, "steps_per_second_at_end": last }))
}
