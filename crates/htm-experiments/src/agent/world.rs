//! A world, the senses on it, and the loop that joins them to an agent.

use anyhow::Result;

/// One of a world's actions, from 0.
pub type Action = u16;
/// A state that the senses tell apart, from 0.
pub type Place = u16;
/// What can be found at a place, from 0.
pub type Thing = u16;

/// What the senses give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Percept {
    /// Where the agent is.
    pub place: Place,
    /// What is there.
    pub thing: Thing,
}

/// Whether an action ended the episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It did not.
    Ongoing,
    /// It ended well.
    Success,
    /// It ended badly.
    Failure,
}

/// What an agent acts in.
pub trait World {
    /// How many actions there are; at least one.
    fn actions(&self) -> Action;

    /// Begins an episode.
    fn restart(&mut self);

    /// Takes one environment step.
    fn act(&mut self, action: Action) -> Outcome;
}

/// What an agent may know of a world.
pub trait Senses<W> {
    /// The percept of this moment.
    fn sense(&self, world: &W) -> Percept;
}

/// What chooses actions.
pub trait Agent {
    /// An episode begins, in a world of this many actions.
    fn start(&mut self, percept: Percept, actions: Action) -> Result<()>;

    /// The next action.
    fn choose(&mut self) -> Result<Action>;

    /// What came of an action, which may have been a teacher's.
    fn observe(&mut self, action: Action, percept: Percept, outcome: Outcome) -> Result<()>;
}

/// The record of an episode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Episode {
    /// The first percept.
    pub start: Percept,
    /// Each action, and the percept after it.
    pub moves: Vec<(Action, Percept)>,
    /// `Ongoing` if the steps ran out.
    pub outcome: Outcome,
}

impl Episode {
    /// Its environment steps.
    pub fn steps(&self) -> usize {
        self.moves.len()
    }
}

/// Runs an episode of at most `limit` steps.
pub fn episode<W: World>(
    world: &mut W,
    senses: &impl Senses<W>,
    agent: &mut dyn Agent,
    limit: usize,
) -> Result<Episode> {
    world.restart();
    let start = senses.sense(world);
    agent.start(start, world.actions())?;
    let (mut moves, mut outcome) = (Vec::new(), Outcome::Ongoing);
    while outcome == Outcome::Ongoing && moves.len() < limit {
        let action = agent.choose()?;
        outcome = world.act(action);
        let percept = senses.sense(world);
        agent.observe(action, percept, outcome)?;
        moves.push((action, percept));
    }
    Ok(Episode { start, moves, outcome })
}
