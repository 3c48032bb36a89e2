//! Repeating a demonstrated route that crosses itself.

use anyhow::Result;
use htm_report::Plot;

use super::contender::without_cells;
use super::{mean, summary, tally};
use crate::agent::{
    CoreModel, Episode, Gps, Grid, Mirror, Outcome, RandomWalk, TableModel, WorldModel, episode,
};
use crate::{Findings, Options};

/// The goal is never reached: the teacher's routes stop short of it, or are drawn again.
const ROOM: &str = "\
A...
....
....
...a";
/// The steps of a route. The room has fewer tiles, so every route crosses itself.
pub const LENGTH: usize = 24;
const DEMONSTRATIONS: usize = 10;

/// A random route through the room, which walks into no wall.
fn demonstration(world: &mut Grid, seed: u64) -> Result<Episode> {
    let mut teacher = RandomWalk::new(seed);
    loop {
        let mut route = episode(world, &Gps, &mut teacher, 2 * LENGTH)?;
        let mut at = route.start;
        route.moves.retain(|&(_, next)| std::mem::replace(&mut at, next) != next);
        if route.steps() > LENGTH {
            route.moves.truncate(LENGTH);
            return Ok(Episode { outcome: Outcome::Ongoing, ..route });
        }
    }
}

/// After each demonstration, the steps that the agent takes as the teacher did before it strays.
pub fn trial(agent: &mut Mirror<impl WorldModel>, seed: u64) -> Result<Vec<usize>> {
    let mut world = Grid::parse(ROOM, seed)?;
    let shown = demonstration(&mut world, seed)?;
    let mut attempt = |_| {
        agent.watch(&shown)?;
        let own = episode(&mut world, &Gps, agent, LENGTH)?;
        Ok(own.moves.iter().zip(&shown.moves).take_while(|(own, shown)| own == shown).count())
    };
    (0..DEMONSTRATIONS).map(&mut attempt).collect()
}

/// The core with and without its cells, and the table, on a route for each seed.
pub fn study(options: &Options) -> Result<Findings> {
    let config = options.config("agent-routes")?;
    let mut findings = Findings::new(&["Steps of 24", "Shown once", "Shown 10 times", "Exact"]);
    let mut plot = Plot::new("Mirroring", "demonstrations", "steps before straying, of 24");
    let contenders = [
        ("Core", Some(config.clone())),
        ("Core, no cells", Some(without_cells(&config))),
        ("Table of routes", None),
    ];
    for (name, config) in contenders {
        let run = |seed| {
            let Some(config) = &config else {
                return trial(&mut Mirror::new(TableModel::with_routes()), seed);
            };
            let mut agent = Mirror::new(CoreModel::new(options.subject(config, seed)?)?);
            let run = trial(&mut agent, seed)?;
            findings.work += agent.into_model().finish()?;
            Ok(run)
        };
        let runs = options.seeds().map(run).collect::<Result<Vec<_>>>()?;
        let after = |shown: usize| runs.iter().map(move |run| run[shown - 1] as f64);
        let exact = tally(runs.iter().map(|run| run.last() == Some(&LENGTH)));
        findings.row(name, [summary(after(1), 1), summary(after(DEMONSTRATIONS), 1), exact]);
        plot = plot.line(name, (1..=DEMONSTRATIONS).map(|n| (n as f64, mean(after(n)))));
    }
    findings.plots.push(("mirror", plot));
    Ok(findings)
}
