//! Repeats a route that it was shown.

use anyhow::Result;

use super::{Action, Agent, Episode, Outcome, Percept, Place, WorldModel};

/// An agent that does what its teacher did after the same route. To its model, the teacher's next
/// action is the thing at the end of the route so far.
pub struct Mirror<M> {
    model: M,
    route: Vec<Place>,
}

impl<M: WorldModel> Mirror<M> {
    /// One that has been shown nothing.
    pub fn new(model: M) -> Self {
        Mirror { model, route: Vec::new() }
    }

    /// Learns from a demonstration.
    pub fn watch(&mut self, demonstration: &Episode) -> Result<()> {
        let mut route = vec![demonstration.start.place];
        for &(action, percept) in &demonstration.moves {
            self.model.learn_thing(&route, action)?;
            route.push(percept.place);
        }
        Ok(())
    }

    /// Gives the model back.
    pub fn into_model(self) -> M {
        self.model
    }
}

impl<M: WorldModel> Agent for Mirror<M> {
    fn start(&mut self, percept: Percept, _actions: Action) -> Result<()> {
        self.route = vec![percept.place];
        Ok(())
    }

    fn choose(&mut self) -> Result<Action> {
        self.model.thing(&self.route)
    }

    fn observe(&mut self, _action: Action, percept: Percept, _outcome: Outcome) -> Result<()> {
        self.route.push(percept.place);
        Ok(())
    }
}
