//! Plans by a breadth-first search through a model of the world.

use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Action, Agent, Outcome, Percept, Place, Prospect, Thing, Utility};

/// What an agent has learned of its world. A route is the places of an episode, from its start.
pub trait WorldModel {
    /// Learns where an action led.
    fn learn_move(&mut self, from: Place, action: Action, to: Place) -> Result<()>;

    /// Where an action leads, if that is known.
    fn destination(&mut self, from: Place, action: Action) -> Result<Option<Place>>;

    /// Learns what was at the end of a route.
    fn learn_thing(&mut self, route: &[Place], thing: Thing) -> Result<()>;

    /// What is at the end of a route; 0 if there is no telling.
    fn thing(&mut self, route: &[Place]) -> Result<Thing>;
}

/// Actions, and what each should lead to.
type Plan = VecDeque<(Action, Prospect)>;

/// An agent that learns a model online and plans in it. It has no map of its own: each search
/// asks the model afresh, and only the chosen plan is kept.
pub struct Planner<M, U> {
    model: M,
    utility: U,
    random: ChaCha8Rng,
    actions: Action,
    route: Vec<Place>,
    plan: Plan,
    /// The things that have ended an episode, so that no plan leads through one.
    endings: BTreeSet<Thing>,
}

impl<M: WorldModel, U: Utility> Planner<M, U> {
    /// The seed breaks ties between plans.
    pub fn new(model: M, utility: U, seed: u64) -> Self {
        let (random, endings) = (ChaCha8Rng::seed_from_u64(seed), BTreeSet::new());
        Planner { model, utility, random, actions: 1, route: vec![0], plan: Plan::new(), endings }
    }

    /// Gives the model back.
    pub fn into_model(self) -> M {
        self.model
    }

    /// The plan of greatest worth minus length; empty if nothing is worth the walk.
    fn search(&mut self) -> Result<Plan> {
        let mut actions: Vec<Action> = (0..self.actions).collect();
        actions.shuffle(&mut self.random);
        let (mut best, mut best_gain) = (Plan::new(), 0);
        let mut reached = BTreeSet::from([last(&self.route)]);
        let mut queue = VecDeque::from([(self.route.clone(), Plan::new())]);
        while let Some((route, plan)) = queue.pop_front() {
            let length = plan.len() as i32 + 1;
            for &action in &actions {
                if self.utility.most() - length <= best_gain {
                    return Ok(best);
                }
                let destination = self.model.destination(last(&route), action)?;
                if destination.is_some_and(|place| !reached.insert(place)) {
                    continue;
                }
                let (mut plan, mut prospect) = (plan.clone(), Prospect::Unknown);
                let route = [&route, destination.as_slice()].concat();
                if let Some(place) = destination {
                    prospect = Prospect::Known(Percept { place, thing: self.model.thing(&route)? });
                }
                plan.push_back((action, prospect));
                let gain = self.utility.worth(prospect) - length;
                if gain > best_gain {
                    (best, best_gain) = (plan.clone(), gain);
                }
                if matches!(prospect, Prospect::Known(it) if !self.endings.contains(&it.thing)) {
                    queue.push_back((route, plan));
                }
            }
        }
        Ok(best)
    }

    fn arrive(&mut self, percept: Percept) -> Result<()> {
        self.utility.feel(percept);
        if self.route.last() != Some(&percept.place) {
            self.route.push(percept.place);
        }
        self.model.learn_thing(&self.route, percept.thing)
    }
}

/// Where a route ends. No route is empty.
pub(super) fn last(route: &[Place]) -> Place {
    route.last().copied().unwrap_or(0)
}

impl<M: WorldModel, U: Utility> Agent for Planner<M, U> {
    fn start(&mut self, percept: Percept, actions: Action) -> Result<()> {
        self.actions = actions;
        self.route.clear();
        self.plan.clear();
        self.arrive(percept)
    }

    fn choose(&mut self) -> Result<Action> {
        if self.plan.is_empty() {
            self.plan = self.search()?;
        }
        let planned = self.plan.front().map(|&(action, _)| action);
        Ok(planned.unwrap_or_else(|| self.random.random_range(0..self.actions)))
    }

    fn observe(&mut self, action: Action, percept: Percept, outcome: Outcome) -> Result<()> {
        self.model.learn_move(last(&self.route), action, percept.place)?;
        let urge = self.utility.most();
        self.arrive(percept)?;
        if outcome != Outcome::Ongoing {
            self.endings.insert(percept.thing);
        }
        let was_expected = self.plan.pop_front() == Some((action, Prospect::Known(percept)));
        if !was_expected || self.utility.most() != urge {
            self.plan.clear();
        }
        Ok(())
    }
}
