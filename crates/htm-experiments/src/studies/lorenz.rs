//! Predicting x of the Lorenz system, beside persistence and nearest neighbour.

use anyhow::{Context, Result, ensure};
use htm_config::ClaConfig;
use htm_report::Plot;
use htm_stream::{Errors, Feed, Scaling, Signal};

use super::summary;
use crate::{Findings, Options, Work};

/// The predictors, in the order of a [`Trial`].
pub const METHODS: [&str; 3] = ["Core", "Nearest neighbour", "Persistence"];
/// The nearest neighbour's state: the values this many steps ago.
const LAGS: [usize; 3] = [0, 4, 8];
const PLOTTED_STEPS: usize = 400;

/// The options of this study alone.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Length {
    /// The steps of a run. The second half is scored.
    #[arg(long, default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1000..=100_000))]
    pub steps: u32,
}

/// One series, and what was forecast from each of its steps.
pub struct Trial {
    values: Vec<f64>,
    horizons: Vec<usize>,
    /// By method, horizon and step.
    forecasts: [Vec<Vec<f64>>; 3],
}

impl Trial {
    /// Runs every method online: a forecast uses only the steps up to its own.
    pub fn run(
        config: &ClaConfig,
        (options, seed): (&Options, u64),
        steps: u32,
        work: &mut Work,
    ) -> Result<Trial> {
        let horizons = config.horizons().to_vec();
        ensure!(!horizons.is_empty(), "this experiment needs a config with a predictor");
        let series =
            Feed::signal(Signal::Lorenz, steps.into(), seed, Scaling::new(config))?.load()?;
        let mut core = options.subject(config, seed)?;
        let (mut values, mut own) = (Vec::new(), vec![Vec::new(); horizons.len()]);
        for step in &series.steps {
            values.push(step.number().context("the first field is no number")?);
            for (forecasts, &word) in own.iter_mut().zip(&core.step(&step.input)?.predictions) {
                forecasts.push(series.scaling.value_of(word));
            }
        }
        *work += core.finish()?;
        let persistence = vec![values.clone(); horizons.len()];
        let forecasts = [own, nearest_neighbour(&values, &horizons), persistence];
        Ok(Trial { values, horizons, forecasts })
    }

    /// The NRMSE over the second half, of a method at the config's horizon of this index.
    pub fn nrmse(&self, method: usize, horizon: usize) -> f64 {
        let mut errors = Errors::new(self.horizons[horizon], self.values.len() / 2);
        for (&value, &forecast) in self.values.iter().zip(&self.forecasts[method][horizon]) {
            errors.add(Some(value), forecast);
        }
        errors.nrmse().unwrap_or(f64::NAN)
    }

    /// The last steps, and the forecasts for them at the config's last horizon.
    fn plot(&self) -> Plot {
        let (ahead, end) = (self.horizons.last().copied().unwrap_or(0), self.values.len());
        let line = |values: &[f64], back: usize| -> Vec<_> {
            (end - PLOTTED_STEPS..end).map(|step| (step as f64, values[step - back])).collect()
        };
        let plot = Plot::new(&format!("Lorenz, {ahead} steps ahead"), "step", "x");
        let plot = plot.line("True", line(&self.values, 0));
        METHODS.iter().zip(&self.forecasts).fold(plot, |plot, (name, forecasts)| {
            plot.line(name, line(&forecasts[self.horizons.len() - 1], ahead))
        })
    }
}

/// For each horizon and step: the value, plus the change that followed the nearest earlier state.
/// Like the core, it predicts the change, which is more accurate than the neighbour's own future.
fn nearest_neighbour(values: &[f64], horizons: &[usize]) -> Vec<Vec<f64>> {
    let (longest, oldest) = (horizons.iter().copied().max().unwrap_or(0), LAGS[LAGS.len() - 1]);
    let mut forecasts = vec![values.to_vec(); horizons.len()];
    // Earlier steps whose futures are known, by value, so that a search can stop early.
    let mut known: Vec<usize> = Vec::new();
    for now in oldest + longest..values.len() {
        let position =
            |known: &[usize], step| known.partition_point(|&it| values[it] < values[step]);
        known.insert(position(&known, now - longest), now - longest);
        let gap = |then: usize, lag: usize| (values[now - lag] - values[then - lag]).powi(2);
        let (below, above) = known.split_at(position(&known, now));
        let (mut nearest, mut least) = (now, f64::MAX);
        let mut is_worth_going_on = |&then: &usize| {
            let distance = LAGS.iter().map(|&lag| gap(then, lag)).sum();
            if distance < least {
                (nearest, least) = (then, distance);
            }
            gap(then, 0) <= least
        };
        below.iter().rev().all(&mut is_worth_going_on);
        above.iter().all(is_worth_going_on);
        for (forecasts, horizon) in forecasts.iter_mut().zip(horizons) {
            forecasts[now] += values[nearest + horizon] - values[nearest];
        }
    }
    forecasts
}

/// Every method, on a series for each seed.
pub fn study(options: &Options, length: Length) -> Result<Findings> {
    let (config, mut work) = (options.config("lorenz")?, Work::default());
    let run = |seed| Trial::run(&config, (options, seed), length.steps, &mut work);
    let trials = options.seeds().map(run).collect::<Result<Vec<_>>>()?;
    let mut findings = Findings { work, ..Findings::default() };
    findings.row("NRMSE", config.horizons().iter().map(|ahead| format!("{ahead} ahead")));
    for (method, name) in METHODS.iter().enumerate() {
        let cell = |horizon| summary(trials.iter().map(|trial| trial.nrmse(method, horizon)), 4);
        findings.row(name, (0..config.horizons().len()).map(cell));
    }
    findings.plots.extend(trials.first().map(|trial| ("lorenz", trial.plot())));
    Ok(findings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_neighbour_is_the_nearest_and_comes_from_the_past() {
        let points = htm_data::signals::Lorenz::CLASSIC.points(1);
        let values: Vec<f64> = points.take(600).map(|[x, _, _]| x).collect();
        let forecasts = nearest_neighbour(&values, &[10]).remove(0);
        for now in 18..values.len() {
            let distance = |then: usize| -> f64 {
                LAGS.iter().map(|lag| (values[now - lag] - values[then - lag]).powi(2)).sum()
            };
            let then = (8..=now - 10).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap();
            assert_eq!(forecasts[now], values[now] + (values[then + 10] - values[then]));
        }
    }
}
