//! Agents without a model.

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Action, Agent, Outcome, Percept, Place};

/// Takes any action with the same chance.
#[derive(Clone, Debug)]
pub struct RandomWalk {
    random: ChaCha8Rng,
    actions: Action,
}

impl RandomWalk {
    /// The seed decides every action.
    pub fn new(seed: u64) -> RandomWalk {
        RandomWalk { random: ChaCha8Rng::seed_from_u64(seed), actions: 1 }
    }
}

impl Agent for RandomWalk {
    fn start(&mut self, _percept: Percept, actions: Action) -> Result<()> {
        self.actions = actions;
        Ok(())
    }

    fn choose(&mut self) -> Result<Action> {
        Ok(self.random.random_range(0..self.actions))
    }

    fn observe(&mut self, _action: Action, _percept: Percept, _outcome: Outcome) -> Result<()> {
        Ok(())
    }
}

/// What can be tuned in [`QLearning`]. Success is rewarded with 1, and failure with -1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QSettings {
    /// The learning rate.
    pub alpha: f64,
    /// The discount.
    pub gamma: f64,
    /// The chance of a random action.
    pub epsilon: f64,
    /// Every value starts at this.
    pub initial: f64,
    /// What each step costs.
    pub step_cost: f64,
}

impl QSettings {
    /// The settings that [`Self::tuned`] tries.
    fn candidates() -> Vec<QSettings> {
        let mut all = Vec::new();
        for alpha in [1.0, 0.7, 0.3] {
            for gamma in [0.99, 1.0, 0.95, 0.9, 0.8, 0.6] {
                for epsilon in [0.0, 0.02, 0.1] {
                    for initial in [0.25, 0.0, 0.1, 0.5, 0.75, 0.9, 1.0] {
                        let with = |step_cost| Self { alpha, gamma, epsilon, initial, step_cost };
                        all.extend([0.04, 0.0, 0.01, 0.1].map(with));
                    }
                }
            }
        }
        all
    }

    /// The candidate of least total cost over some seeds.
    pub fn tuned(
        seeds: impl Iterator<Item = u64> + Clone,
        cost: impl Fn(QSettings, u64) -> Result<usize>,
    ) -> Result<QSettings> {
        let candidates = Self::candidates();
        let (mut best, mut least) = (candidates[0], usize::MAX);
        'candidates: for settings in candidates {
            let mut total = 0;
            for seed in seeds.clone() {
                total += cost(settings, seed)?;
                if total >= least {
                    continue 'candidates;
                }
            }
            (best, least) = (settings, total);
        }
        Ok(best)
    }
}

/// One-step tabular Q-learning over places, with ties broken at random.
#[derive(Clone, Debug)]
pub struct QLearning {
    settings: QSettings,
    walk: RandomWalk,
    /// A row of actions for each place.
    values: Vec<f64>,
    place: Place,
}

impl QLearning {
    /// The seed decides its random actions.
    pub fn new(settings: QSettings, seed: u64) -> QLearning {
        QLearning { settings, walk: RandomWalk::new(seed), values: Vec::new(), place: 0 }
    }

    fn row(&mut self, place: Place) -> &mut [f64] {
        let actions = usize::from(self.walk.actions);
        let first = usize::from(place) * actions;
        self.values.resize(self.values.len().max(first + actions), self.settings.initial);
        &mut self.values[first..first + actions]
    }

    fn value(&mut self, place: Place) -> f64 {
        self.row(place).iter().copied().fold(f64::MIN, f64::max)
    }
}

impl Agent for QLearning {
    fn start(&mut self, percept: Percept, actions: Action) -> Result<()> {
        self.place = percept.place;
        self.walk.start(percept, actions)
    }

    fn choose(&mut self) -> Result<Action> {
        let explores = self.walk.random.random_bool(self.settings.epsilon);
        let best = self.value(self.place);
        loop {
            let action = self.walk.choose()?;
            if explores || self.row(self.place)[usize::from(action)] == best {
                return Ok(action);
            }
        }
    }

    fn observe(&mut self, action: Action, percept: Percept, outcome: Outcome) -> Result<()> {
        let QSettings { alpha, gamma, step_cost, .. } = self.settings;
        let future = match outcome {
            Outcome::Ongoing => gamma * self.value(percept.place),
            Outcome::Success => 1.0,
            Outcome::Failure => -1.0,
        };
        let value = &mut self.row(self.place)[usize::from(action)];
        *value += alpha * (future - step_cost - *value);
        self.place = percept.place;
        Ok(())
    }
}
