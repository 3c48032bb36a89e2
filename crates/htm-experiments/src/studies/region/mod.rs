//! What each layer of the preset `region` does, beside cores that lack that part.

mod assist;
mod gate;
mod motor;
mod pooling;
mod replay;
mod signals;

use anyhow::{Context, Result};
use htm_model::cla::ActiveColumn;
use htm_report::Plot;

use super::summary;
use crate::{Findings, Options, Subject, Work};

/// A question about the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Study {
    /// Is the code of L2/3 stable, and does it tell two Lorenz regimes apart?
    Pooling,
    /// Does the region replay a learned sequence by itself?
    Replay,
    /// Does L5 learn an action that depends on both the input and the regime?
    Motor,
    /// The same, where the regime reverses the action.
    Reversal,
    /// Does the gate help against spikes and dropouts?
    Gate,
    /// What does prediction-assisted inhibition do to a noisy sequence?
    Assist,
}

/// One run of one core.
pub struct Trial {
    /// One for each of the study's columns.
    pub figures: Vec<f64>,
    plot: Plot,
}

struct Design {
    stem: &'static str,
    /// Each figure's name and decimals.
    columns: &'static [(&'static str, usize)],
    /// The keys that the task needs.
    setting: &'static str,
    /// The name of each core, and the keys that it changes. The first is the region itself.
    cores: &'static [(&'static str, &'static str)],
    run: fn(&mut Subject, u64) -> Result<Trial>,
}

impl Study {
    fn design(self) -> Design {
        match self {
            Study::Pooling => pooling::DESIGN,
            Study::Replay => replay::DESIGN,
            Study::Motor => motor::BRAKING,
            Study::Reversal => motor::REVERSAL,
            Study::Gate => gate::DESIGN,
            Study::Assist => assist::DESIGN,
        }
    }

    /// Runs the core of this row of the study's table on every seed.
    pub fn trials(self, row: usize, options: &Options, work: &mut Work) -> Result<Vec<Trial>> {
        let Design { setting, cores, run, .. } = self.design();
        let (name, changes) = cores[row];
        let keys = |text: &'static str| text.split_whitespace().map(String::from);
        let set = keys(setting).chain(options.set.clone()).chain(keys(changes)).collect();
        let config = Options { set, ..options.clone() }.config("region");
        let config = config.with_context(|| format!("cannot make the core {name:?}"))?;
        let trial = |seed| {
            let mut core = options.subject(&config, seed)?;
            let trial = run(&mut core, seed)?;
            *work += core.finish()?;
            Ok(trial)
        };
        options.seeds().map(trial).collect()
    }

    /// The table of the region and, with `controls`, of the cores that it is compared with.
    pub fn run(self, options: &Options, controls: bool) -> Result<Findings> {
        let Design { stem, columns, cores, .. } = self.design();
        let mut findings = Findings::default();
        findings.row("", columns.iter().map(|(name, _)| name.to_string()));
        for (row, (name, _)) in cores.iter().enumerate().filter(|(row, _)| controls || *row == 0) {
            let trials = self.trials(row, options, &mut findings.work)?;
            let cell = |at: usize| summary(trials.iter().map(|it| it.figures[at]), columns[at].1);
            findings.row(name, (0..columns.len()).map(cell));
            let first = trials.into_iter().next().filter(|_| row == 0);
            findings.plots.extend(first.map(|trial| (stem, trial.plot)));
        }
        Ok(findings)
    }
}

fn percent(passes: impl IntoIterator<Item = bool>) -> f64 {
    100.0 * super::mean(passes.into_iter().map(f64::from))
}

/// The share of a code's columns that another lacks. An empty code counts as all new.
fn novelty(code: &[ActiveColumn], other: &[ActiveColumn]) -> f64 {
    let kept = code.iter().filter(|it| other.iter().any(|old| old.column == it.column));
    1.0 - kept.count() as f64 / code.len().max(1) as f64
}

/// A point for each figure, the first at this step.
fn points(first: usize, figures: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
    (first..).map(|step| step as f64).zip(figures).collect()
}
