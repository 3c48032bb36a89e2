//! L5 imitates a teacher whose action depends on the sign of x and on the regime.

use anyhow::{Context, Result};
use htm_model::cla::Input;
use htm_report::Plot;

use super::signals::{STEPS, regimes};
use super::{Design, Trial, percent};
use crate::Subject;

const PLOT_WINDOW: usize = 200;

/// Rest in the calm regime, and push against x in the heated one.
pub(super) const BRAKING: Design = Design {
    stem: "region-motor",
    columns: &[("Right actions, %", 1)],
    setting: "",
    cores: &[
        ("Region", ""),
        ("L5 without L2/3", r#"layers.2.inputs={"fields":true}"#),
        ("Acting from L4", "classifier.layer=0"),
        ("Acting from L2/3", "classifier.layer=1"),
    ],
    run: |core, seed| run(core, seed, [[2, 2], [1, 0]]),
};

/// Push with x in the calm regime, and against it in the heated one.
pub(super) const REVERSAL: Design = Design {
    stem: "region-reversal",
    run: |core, seed| run(core, seed, [[0, 1], [1, 0]]),
    ..BRAKING
};

/// `policy` has the action for each regime and each sign of x.
fn run(core: &mut Subject, seed: u64, policy: [[u16; 2]; 2]) -> Result<Trial> {
    let mut right = Vec::new();
    for (step, (regime, word)) in regimes(seed).into_iter().enumerate() {
        let action = policy[regime][usize::from(word >> 15)];
        // With labels in the scored half, the last few would give the regime away.
        let label = (step < STEPS / 2).then_some(action);
        let class = core.step(&Input { label, ..Input::words(&[word]) })?.class;
        right.push(class.context("this study needs a config with a classifier")?.class == action);
    }
    let windows = right.chunks(PLOT_WINDOW).enumerate();
    let line = windows.map(|(at, it)| ((at * PLOT_WINDOW) as f64, percent(it.iter().copied())));
    let plot = Plot::new("L5's actions", "step", "right, %")
        .line("Region", line.collect::<Vec<_>>())
        .marks("The teacher leaves", vec![(STEPS / 2) as f64]);
    Ok(Trial { figures: vec![percent(right[STEPS / 2..].iter().copied())], plot })
}
