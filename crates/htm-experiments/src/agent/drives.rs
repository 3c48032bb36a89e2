//! What an agent wants. A prospect's worth is the number of steps that it would walk for it.

use std::collections::BTreeSet;

use super::{Grid, Percept, Place, Thing};

/// The worth of the goal.
pub const GOAL_WORTH: i32 = 2_000;

/// Where a plan could end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// An action whose result the model of the world does not know.
    Unknown,
    /// What the model expects.
    Known(Percept),
}

/// Values the ends of plans. The planner takes the one of greatest worth minus distance.
pub trait Utility {
    /// Tells it each percept as it happens.
    fn feel(&mut self, _percept: Percept) {}

    /// What a prospect is worth now; 0 if it is not wanted.
    fn worth(&self, prospect: Prospect) -> i32;

    /// The most that any prospect is worth now. It bounds the search, and a change ends the plan.
    fn most(&self) -> i32;
}

/// Several drives, of which the strongest decides.
pub type Drives = Vec<Box<dyn Utility>>;

impl Utility for Drives {
    fn feel(&mut self, percept: Percept) {
        self.iter_mut().for_each(|drive| drive.feel(percept));
    }

    fn worth(&self, prospect: Prospect) -> i32 {
        self.iter().map(|drive| drive.worth(prospect)).max().unwrap_or(0)
    }

    fn most(&self) -> i32 {
        self.iter().map(|drive| drive.most()).max().unwrap_or(0)
    }
}

/// Seeks a grid's goal, tries any unknown action that is nearer, and searches if it is lost.
pub fn seeker() -> Drives {
    vec![
        Box::new(Goal { thing: Grid::GOAL, worth: GOAL_WORTH }),
        Box::new(Curiosity { worth: GOAL_WORTH - 1 }),
        Box::new(Boredom::new(Grid::GOAL, GOAL_WORTH / 2)),
    ]
}

/// Always wants one thing.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// That thing.
    pub thing: Thing,
    /// How much.
    pub worth: i32,
}

impl Utility for Goal {
    fn worth(&self, prospect: Prospect) -> i32 {
        match prospect {
            Prospect::Known(percept) if percept.thing == self.thing => self.worth,
            _ => 0,
        }
    }

    fn most(&self) -> i32 {
        self.worth
    }
}

/// Wants to try what the model does not know.
#[derive(Clone, Copy, Debug)]
pub struct Curiosity {
    /// How much.
    pub worth: i32,
}

impl Utility for Curiosity {
    fn worth(&self, prospect: Prospect) -> i32 {
        if prospect == Prospect::Unknown { self.worth } else { 0 }
    }

    fn most(&self) -> i32 {
        self.worth
    }
}

/// Wants food once it has gone without for a while.
#[derive(Clone, Copy, Debug)]
pub struct Hunger {
    meal: Goal,
    patience: usize,
    fasted: usize,
}

impl Hunger {
    /// `meal` is wanted from `patience` percepts after the last one.
    pub fn new(meal: Goal, patience: usize) -> Hunger {
        Hunger { meal, patience, fasted: 0 }
    }
}

impl Utility for Hunger {
    fn feel(&mut self, percept: Percept) {
        self.fasted = if percept.thing == self.meal.thing { 0 } else { self.fasted + 1 };
    }

    fn worth(&self, prospect: Prospect) -> i32 {
        self.meal.worth(prospect).min(self.most())
    }

    fn most(&self) -> i32 {
        if self.fasted >= self.patience { self.meal.worth } else { 0 }
    }
}

/// Wants the places that it has not seen lately, which finds a thing that has moved.
#[derive(Clone, Debug)]
pub struct Boredom {
    relief: Thing,
    worth: i32,
    ever: BTreeSet<Place>,
    lately: BTreeSet<Place>,
}

impl Boredom {
    /// "Lately" begins anew on finding `relief`, and when every place has been seen.
    pub fn new(relief: Thing, worth: i32) -> Boredom {
        Boredom { relief, worth, ever: BTreeSet::new(), lately: BTreeSet::new() }
    }
}

impl Utility for Boredom {
    fn feel(&mut self, percept: Percept) {
        self.ever.insert(percept.place);
        self.lately.insert(percept.place);
        if percept.thing == self.relief || self.lately.len() == self.ever.len() {
            self.lately.clear();
        }
    }

    fn worth(&self, prospect: Prospect) -> i32 {
        match prospect {
            Prospect::Known(percept) if !self.lately.contains(&percept.place) => self.worth,
            _ => 0,
        }
    }

    fn most(&self) -> i32 {
        self.worth
    }
}
