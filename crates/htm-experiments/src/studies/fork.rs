//! A maze that needs memory of the path: the right arm of a fork depends on the way in.

use anyhow::Result;
use htm_report::Plot;

use super::contender::without_cells;
use super::{Contender, TUNING_SEEDS, mean, summary, tally};
use crate::agent::{Gps, Grid, Outcome, QSettings, TableModel, drives, episode};
use crate::{Findings, Options, Work};

/// From A the goal is a and b is a trap, and the reverse from B. Six tiles are common to both ways.
pub const MAP: &str = "\
A.####a
#.####.
#......
#.####.
B.####b";
/// What [`tune`] finds.
pub const TUNED: QSettings =
    QSettings { alpha: 0.3, gamma: 1.0, epsilon: 0.1, initial: 0.25, step_cost: 0.1 };
const EPISODES: usize = 60;
/// The last episodes, on which an agent is judged.
pub const JUDGED: usize = 30;
const EPISODE_STEPS: usize = 200;
/// Q-learning also gets this many, to show that time is not what it lacks.
const LONG_EPISODES: usize = 2000;

/// Whether each of so many episodes succeeded.
pub fn trial(
    contender: &Contender,
    (options, seed): (&Options, u64),
    episodes: usize,
    work: &mut Work,
) -> Result<Vec<bool>> {
    contender.face((options, seed), drives::seeker(), work, |agent| {
        let mut world = Grid::parse(MAP, seed)?;
        let outcomes = (0..episodes).map(|_| episode(&mut world, &Gps, agent, EPISODE_STEPS));
        outcomes.map(|episode| Ok(episode?.outcome == Outcome::Success)).collect()
    })
}

fn failures(run: &[bool]) -> usize {
    run.iter().filter(|&&success| !success).count()
}

/// Searches for the settings with which Q-learning fails least.
pub fn tune(options: &Options) -> Result<QSettings> {
    QSettings::tuned(TUNING_SEEDS.take(10), |settings, seed| {
        let run = trial(&Contender::Q(settings), (options, seed), EPISODES, &mut Work::default())?;
        Ok(failures(&run))
    })
}

/// Every contender, for each seed.
pub fn study(options: &Options) -> Result<Findings> {
    let config = options.config("agent-routes")?;
    let contenders = [
        ("Core", Contender::Core(config.clone()), EPISODES),
        ("Core, no cells", Contender::Core(without_cells(&config)), EPISODES),
        ("Table of routes", Contender::Table(TableModel::with_routes()), EPISODES),
        ("Q", Contender::Q(TUNED), EPISODES),
        ("Q, 2000 episodes", Contender::Q(TUNED), LONG_EPISODES),
        ("Random walk", Contender::Random, EPISODES),
    ];
    let mut findings = Findings::new(&["", "Success in the last 30, %", "All 30", "Failures"]);
    let mut plot = Plot::new("The fork", "episode", "success, % of seeds and of 5 episodes");
    for (name, contender, episodes) in &contenders {
        let run = |seed| trial(contender, (options, seed), *episodes, &mut findings.work);
        let runs = options.seeds().map(run).collect::<Result<Vec<_>>>()?;
        let late = || runs.iter().map(|run| failures(&run[episodes - JUDGED..]));
        let cells = [
            summary(late().map(|failed| 100.0 - 100.0 * failed as f64 / JUDGED as f64), 0),
            tally(late().map(|failed| failed == 0)),
            summary(runs.iter().map(|run| failures(run) as f64), 1),
        ];
        findings.row(name, cells);
        if *episodes == EPISODES {
            let rate = |end: usize| {
                let recent = runs.iter().flat_map(|run| &run[end.saturating_sub(5)..end]);
                (end as f64, 100.0 * mean(recent.map(|&success| f64::from(success))))
            };
            plot = plot.line(name, (1..=EPISODES).map(rate));
        }
    }
    findings.plots.push(("fork", plot));
    Ok(findings)
}
