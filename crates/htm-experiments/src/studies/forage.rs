//! Two drives at odds: the goal, and hunger for food that lies elsewhere.

use anyhow::Result;
use htm_report::Plot;

use super::{Contender, mean, summary};
use crate::agent::drives::{self, GOAL_WORTH, Goal, Hunger};
use crate::agent::{Gps, Grid, TableModel, Thing, episode};
use crate::{Findings, Options, Work};

const STEPS: usize = 1200;
/// The first steps, which go on learning the maze and are not judged.
const UNJUDGED: usize = 600;
/// The agent is hungry from this many steps after a meal, and starving from twice as many.
const PATIENCE: usize = 30;

/// What the agent found at each step of its life.
pub struct Life(Vec<Thing>);

impl Life {
    /// The steps since the last meal, at each step.
    fn fasts(&self) -> impl Iterator<Item = usize> {
        self.0.iter().scan(0, |fast, &thing| {
            *fast = if thing == Grid::FOOD { 0 } else { *fast + 1 };
            Some(*fast)
        })
    }

    /// The share of the judged steps in which it starved.
    pub fn starving(&self) -> f64 {
        mean(self.fasts().skip(UNJUDGED).map(|fast| f64::from(fast >= 2 * PATIENCE)))
    }

    /// How often it found a thing in the judged steps.
    pub fn found(&self, thing: Thing) -> usize {
        self.0[UNJUDGED..].iter().filter(|&&found| found == thing).count()
    }
}

/// A life in the maze of this seed, with food on one tile.
pub fn trial(
    contender: &Contender,
    (options, seed): (&Options, u64),
    has_hunger: bool,
    work: &mut Work,
) -> Result<Life> {
    let mut drives = drives::seeker();
    if has_hunger {
        let meal = Goal { thing: Grid::FOOD, worth: 2 * GOAL_WORTH };
        drives.push(Box::new(Hunger::new(meal, PATIENCE)));
    }
    contender.face((options, seed), drives, work, |agent| {
        let (mut world, mut found) = (Grid::maze(seed), Vec::new());
        world.add_food();
        while found.len() < STEPS {
            let episode = episode(&mut world, &Gps, agent, STEPS - found.len())?;
            found.extend(episode.moves.iter().map(|(_, percept)| percept.thing));
        }
        Ok(Life(found))
    })
}

/// The core with and without hunger, and the table with it.
pub fn study(options: &Options) -> Result<Findings> {
    let core = Contender::Core(options.config("agent")?);
    let table = Contender::Table(TableModel::default());
    let contenders =
        [("Core", &core, true), ("Core, no hunger", &core, false), ("Table", &table, true)];
    let mut findings = Findings::new(&["In the last 600 steps", "Goals", "Meals", "Starving, %"]);
    let mut plot = Plot::new("Hunger", "environment step", "steps since a meal, mean of seeds");
    for (name, contender, has_hunger) in contenders {
        let run = |seed| trial(contender, (options, seed), has_hunger, &mut findings.work);
        let lives = options.seeds().map(run).collect::<Result<Vec<_>>>()?;
        let found = |thing| summary(lives.iter().map(|life| life.found(thing) as f64), 1);
        let starving = summary(lives.iter().map(|life| 100.0 * life.starving()), 0);
        findings.row(name, [found(Grid::GOAL), found(Grid::FOOD), starving]);
        let fasts: Vec<Vec<_>> = lives.iter().map(|life| life.fasts().collect()).collect();
        let point = |step| (step as f64, mean(fasts.iter().map(|life: &Vec<_>| life[step] as f64)));
        plot = plot.line(name, (0..STEPS).map(point));
    }
    findings.plots.push(("forage", plot));
    Ok(findings)
}
