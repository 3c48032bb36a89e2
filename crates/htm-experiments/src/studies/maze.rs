//! Learning a random maze, and learning it again when the goal moves.

use anyhow::Result;
use htm_report::Plot;

use super::{Contender, TUNING_SEEDS, mean, summary, tally};
use crate::agent::{Agent, Gps, Grid, Outcome, QSettings, TableModel, drives, episode};
use crate::{Findings, Options, Work};

/// An agent that has not mastered a goal in this many steps is counted at this many.
pub const MOST_STEPS: usize = 10_000;
/// What [`tune`] finds.
pub const TUNED: [QSettings; 2] = [
    QSettings { alpha: 1.0, gamma: 0.6, epsilon: 0.0, initial: 0.1, step_cost: 0.01 },
    QSettings { alpha: 1.0, gamma: 0.8, epsilon: 0.0, initial: 0.5, step_cost: 0.04 },
];
/// The good episodes in a row that show mastery.
const STREAK: usize = 3;

/// The environment steps that an agent needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// To reach the goal once.
    pub first: usize,
    /// To finish the first of three episodes in a row that are at most a quarter longer than the
    /// shortest.
    pub mastery: usize,
}

/// The effort for the first goal, and then for the moved one.
pub fn trial(
    contender: &Contender,
    options: &Options,
    seed: u64,
    work: &mut Work,
) -> Result<[Effort; 2]> {
    contender.face((options, seed), drives::seeker(), work, |agent| {
        let mut world = Grid::maze(seed);
        let learning = master(&mut world, agent)?;
        world.move_goal();
        Ok([learning, master(&mut world, agent)?])
    })
}

fn master(world: &mut Grid, agent: &mut dyn Agent) -> Result<Effort> {
    let longest_good = world.shortest() * 5 / 4;
    let (mut steps, mut first, mut streak) = (0, None, Vec::new());
    while streak.len() < STREAK && steps < MOST_STEPS {
        let episode = episode(world, &Gps, agent, MOST_STEPS - steps)?;
        steps += episode.steps();
        first.get_or_insert(steps);
        if episode.outcome == Outcome::Success && episode.steps() <= longest_good {
            streak.push(steps);
        } else {
            streak.clear();
        }
    }
    let mastery = if streak.len() == STREAK { streak[0] } else { MOST_STEPS };
    Ok(Effort { first: first.unwrap_or(steps), mastery })
}

/// Searches for Q-learning's best settings, for the first goal alone and for both goals.
pub fn tune(options: &Options) -> Result<[QSettings; 2]> {
    let for_first = QSettings::tuned(TUNING_SEEDS, |settings, seed| {
        let learn = |agent: &mut dyn Agent| Ok(master(&mut Grid::maze(seed), agent)?.mastery);
        Contender::Q(settings).face((options, seed), Vec::new(), &mut Work::default(), learn)
    });
    let for_both = QSettings::tuned(TUNING_SEEDS, |settings, seed| {
        let efforts = trial(&Contender::Q(settings), options, seed, &mut Work::default())?;
        Ok(efforts.iter().map(|effort| effort.mastery).sum())
    });
    Ok([for_first?, for_both?])
}

/// Every contender, on a maze for each seed.
pub fn study(options: &Options) -> Result<Findings> {
    let core = Contender::Core(options.config("agent")?);
    let (for_first, for_both) = TUNED.into();
    let contenders = [
        ("Core", core),
        ("Table", Contender::Table(TableModel::default())),
        ("Q, first goal", Contender::Q(for_first)),
        ("Q, both goals", Contender::Q(for_both)),
        ("Random walk", Contender::Random),
    ];
    let head = ["Environment steps", "First arrival", "Mastery", "Goal moved", "Mastered both"];
    let mut findings = Findings::new(&head);
    let mut plots = ["First goal", "Moved goal"]
        .map(|it| Plot::new(it, "environment steps", "mazes mastered, %"));
    let mut means = Vec::new();
    for (name, contender) in &contenders {
        let runs = options.seeds().map(|seed| trial(contender, options, seed, &mut findings.work));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let mastery = |phase: usize| runs.iter().map(move |run| run[phase].mastery as f64);
        let cells = [
            summary(runs.iter().map(|run| run[0].first as f64), 0),
            summary(mastery(0), 0),
            summary(mastery(1), 0),
            tally(runs.iter().map(|run| run.iter().all(|effort| effort.mastery < MOST_STEPS))),
        ];
        findings.row(name, cells);
        means.push([0, 1].map(|phase| mean(mastery(phase))));
        for (phase, plot) in plots.iter_mut().enumerate() {
            let share = |steps| mean(mastery(phase).map(|it| f64::from(it <= steps)));
            let steps = (0..=400).map(|point| f64::from(10 * point));
            *plot = plot.clone().line(name, steps.map(|steps| (steps, 100.0 * share(steps))));
        }
    }
    let [learning, recovery] = [0, 1].map(|at| means[0][at] / means[2][at].min(means[3][at]));
    findings.remarks.push(format!(
        "Core over the better Q: {learning:.2} to master, {recovery:.2} to recover."
    ));
    findings.plots = ["maze", "maze-moved"].into_iter().zip(plots).collect();
    Ok(findings)
}
