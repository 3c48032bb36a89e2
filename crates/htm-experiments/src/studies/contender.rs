//! The agents that the studies compare.

use anyhow::Result;
use htm_config::ClaConfig;

use crate::agent::drives::Drives;
use crate::agent::{Agent, CoreModel, Planner, QLearning, QSettings, RandomWalk, TableModel};
use crate::{Options, Work};

/// A kind of agent.
#[derive(Clone, Debug)]
pub enum Contender {
    /// The planner, on a core.
    Core(ClaConfig),
    /// The same planner, on a copy of these tables.
    Table(TableModel),
    /// Q-learning.
    Q(QSettings),
    /// The random walk.
    Random,
}

impl Contender {
    /// Puts a new agent through a trial, and adds what its core did to `work`. Only the planners
    /// have the drives.
    pub fn face<T>(
        &self,
        (options, seed): (&Options, u64),
        drives: Drives,
        work: &mut Work,
        trial: impl FnOnce(&mut dyn Agent) -> Result<T>,
    ) -> Result<T> {
        // Worlds draw from the plain seed, and an agent's choices must not echo those draws.
        let own_seed = !seed;
        match self {
            Contender::Core(config) => {
                let model = CoreModel::new(options.subject(config, seed)?)?;
                let mut agent = Planner::new(model, drives, own_seed);
                let result = trial(&mut agent)?;
                *work += agent.into_model().finish()?;
                Ok(result)
            }
            Contender::Table(table) => trial(&mut Planner::new(table.clone(), drives, own_seed)),
            Contender::Q(settings) => trial(&mut QLearning::new(*settings, own_seed)),
            Contender::Random => trial(&mut RandomWalk::new(own_seed)),
        }
    }
}

/// The same core, with a classifier that cannot see the temporal memory's cells.
pub(super) fn without_cells(config: &ClaConfig) -> ClaConfig {
    let mut config = config.clone();
    config.classifier.iter_mut().for_each(|classifier| classifier.cells = false);
    config
}
