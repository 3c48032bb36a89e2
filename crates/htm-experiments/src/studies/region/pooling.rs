//! The codes of L4 and L2/3 over two Lorenz regimes.

use anyhow::{Result, ensure};
use htm_model::cla::{ActiveColumn, Input};
use htm_report::Plot;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::signals::{REGIME_STEPS, STEPS, regimes};
use super::{Design, Trial, novelty, percent, points};
use crate::Subject;
use crate::studies::mean;

/// The readout is fitted from here to the middle of the run, when L4 has met both regimes.
const FIRST_FITTED: usize = 2 * REGIME_STEPS;
const FIT_DRAWS: usize = 20_000;
const FIT_RATE: f64 = 0.05;
const PLOT_STRIDE: usize = 20;

pub(super) const DESIGN: Design = Design {
    stem: "region-pooling",
    columns: &[
        ("L4 change, %", 1),
        ("L2/3 change, %", 2),
        ("Ratio", 1),
        ("Regime from L4, %", 1),
        ("Regime from L2/3, %", 1),
    ],
    setting: "",
    cores: &[
        ("Region", ""),
        ("No persistence", "layers.1.pooler.persistence=0"),
        ("Pooling all L4 columns", r#"layers.1.inputs={"columns":0}"#),
        ("Pooling the encoders' bits", r#"layers.1.inputs={"fields":true}"#),
        ("L4 with 4 cells", "layers.0.memory.cells=4"),
        (
            "L2/3's pooler learns",
            "layers.1.pooler.learning=true layers.1.pooler.raise_shift=8 \
             layers.1.pooler.lower_shift=12",
        ),
    ],
    run,
};

type Code = Vec<ActiveColumn>;

fn run(core: &mut Subject, seed: u64) -> Result<Trial> {
    ensure!(core.config().layers.len() > 1, "this study needs a config with a second layer");
    let (regimes, words): (Vec<_>, Vec<_>) = regimes(seed).into_iter().unzip();
    let mut codes = [Vec::new(), Vec::new()];
    for word in words {
        let output = core.step(&Input::words(&[word]))?;
        codes.iter_mut().zip(output.layers()).for_each(|(codes, code)| codes.push(code.to_vec()));
    }
    let scored = || STEPS / 2..STEPS;
    let change = codes.each_ref().map(|codes| {
        let within = scored().filter(|&step| regimes[step] == regimes[step - 1]);
        100.0 * mean(within.map(|step| novelty(&codes[step], &codes[step - 1])))
    });
    let votes =
        [0, 1].map(|at| votes(&codes[at], &regimes, core.config().layers[at].pooler.columns));
    let [lower, upper] = votes
        .each_ref()
        .map(|votes| percent(scored().map(|step| (votes[step] > 0.0) == (regimes[step] == 1))));

    let line = |figure: &dyn Fn(usize) -> f64| -> Vec<_> {
        points(STEPS / 2, scored().map(figure)).into_iter().step_by(PLOT_STRIDE).collect()
    };
    let plot = Plot::new("The regime, read from each layer's code", "step", "vote for regime 1")
        .line("L4", line(&|step| votes[0][step]))
        .line("L2/3", line(&|step| votes[1][step]))
        .line("True", line(&|step| 2.0 * regimes[step] as f64 - 1.0));
    Ok(Trial { figures: vec![change[0], change[1], change[0] / change[1], lower, upper], plot })
}

/// For each step, a linear readout of its code, fitted by least mean squares to give -1 in regime 0
/// and 1 in regime 1.
fn votes(codes: &[Code], regimes: &[usize], columns: usize) -> Vec<f64> {
    let mut weights = vec![0.0; columns];
    let vote = |weights: &[f64], code: &Code| -> f64 {
        code.iter().map(|it| weights[usize::from(it.column)]).sum()
    };
    // In the order of time, the fit would follow the latest regime and forget the other.
    let mut order = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..FIT_DRAWS {
        let step = order.random_range(FIRST_FITTED..STEPS / 2);
        let (code, wanted) = (&codes[step], 2.0 * regimes[step] as f64 - 1.0);
        let change = FIT_RATE * (wanted - vote(&weights, code)) / code.len().max(1) as f64;
        code.iter().for_each(|it| weights[usize::from(it.column)] += change);
    }
    codes.iter().map(|code| vote(&weights, code)).collect()
}
