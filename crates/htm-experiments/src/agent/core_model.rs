//! A model of the world that lives in a core. Every lesson and every question is a few steps.
//!
//! A step is a place and an action. Two more "actions", `look` and `begin`, move nothing.
//!
//! | Steps, from a reset | The classifier gives | The temporal memory gives |
//! |---|---|---|
//! | (from, action), (to, look) | `to`, in the first | No burst in the second, if it has happened |
//! | (place, look) | The thing there | |
//! | (start, begin), then (place, look) along a route | The thing at its end | Cells for that route |

use anyhow::{Context, Result, ensure};
use htm_config::cla::FieldKind;
use htm_cosim::cla::Input;

use super::planner::last;
use super::{Action, Place, Thing, WorldModel};
use crate::{Subject, Work};

/// A lesson is repeated until the core has it right, up to this many times.
const MOST_REPEATS: usize = 8;

/// Holds a core and four facts of its config, and nothing that it has learned.
pub struct CoreModel {
    core: Subject,
    /// The classes below this are places, and the rest are things.
    places: u16,
    things: u16,
    actions: Action,
    follows_routes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Ask,
    Teach(Option<u16>),
}

struct Answer {
    class: u16,
    was_predicted: bool,
}

impl CoreModel {
    /// The core needs two category fields, of the places and of the actions plus two, and a
    /// classifier of horizon 0 with a class for each place and each thing. With
    /// `classifier.cells`, things depend on the route to them.
    pub fn new(core: Subject) -> Result<CoreModel> {
        let config = core.config();
        let fields = &config.fields;
        ensure!(
            fields.len() == 2 && fields.iter().all(|field| field.kind == FieldKind::Category),
            "an agent's core needs two category fields: the place and the action"
        );
        let classifier = config.classifier.filter(|classifier| classifier.horizon == 0);
        let classifier = classifier.context("an agent's core needs a classifier of horizon 0")?;
        let places = fields[0].buckets;
        ensure!(classifier.classes > places, "classifier.classes must exceed the {places} places");
        Ok(CoreModel {
            places: places as u16,
            things: (classifier.classes - places) as u16,
            actions: fields[1].buckets.saturating_sub(2) as Action,
            follows_routes: classifier.cells,
            core,
        })
    }

    /// Ends the core's run.
    pub fn finish(self) -> Result<Work> {
        self.core.finish()
    }

    fn step(&mut self, words: [u16; 2], reset: bool, mode: Mode) -> Result<Answer> {
        let place = words[0];
        ensure!(place < self.places, "place {place} needs more fields.0.buckets and classes");
        let label = if let Mode::Teach(label) = mode { label } else { None };
        let input = Input { reset, learn: mode != Mode::Ask, label, ..Input::words(&words) };
        let output = self.core.step(&input)?;
        let class = output.class.context("the core gave no class")?.class;
        Ok(Answer { class, was_predicted: output.active() > 0 && output.bursting() == 0 })
    }

    fn act(&mut self, from: Place, action: Action, mode: Mode) -> Result<u16> {
        ensure!(action < self.actions, "action {action} needs more fields.1.buckets");
        Ok(self.step([from, action], true, mode)?.class)
    }

    fn look(&mut self, place: Place, reset: bool, mode: Mode) -> Result<Answer> {
        self.step([place, self.actions], reset, mode)
    }

    /// Looks at the end of a route. The core has one present, which every question disturbs, so
    /// the route is replayed each time.
    fn look_after(&mut self, route: &[Place], mode: Mode) -> Result<Answer> {
        if !self.follows_routes {
            return Ok(Answer { was_predicted: true, ..self.look(last(route), true, mode)? });
        }
        let (&end, before) = route.split_last().context("a route needs a place")?;
        self.step([route[0], self.actions + 1], true, Mode::Ask)?;
        for &place in before {
            self.look(place, false, Mode::Ask)?;
        }
        self.look(end, false, mode)
    }
}

impl WorldModel for CoreModel {
    fn learn_move(&mut self, from: Place, action: Action, to: Place) -> Result<()> {
        for _ in 0..MOST_REPEATS {
            let class = self.act(from, action, Mode::Teach(Some(to)))?;
            if self.look(to, false, Mode::Teach(None))?.was_predicted && class == to {
                break;
            }
        }
        Ok(())
    }

    fn destination(&mut self, from: Place, action: Action) -> Result<Option<Place>> {
        // The classifier always has an answer, so the temporal memory must vouch for it.
        let to = self.act(from, action, Mode::Ask)?;
        Ok((to < self.places && self.look(to, false, Mode::Ask)?.was_predicted).then_some(to))
    }

    fn learn_thing(&mut self, route: &[Place], thing: Thing) -> Result<()> {
        ensure!(thing < self.things, "thing {thing} needs more classifier.classes");
        let label = self.places + thing;
        for _ in 0..MOST_REPEATS {
            let answer = self.look_after(route, Mode::Teach(Some(label)))?;
            if answer.was_predicted && answer.class == label {
                break;
            }
        }
        Ok(())
    }

    fn thing(&mut self, route: &[Place]) -> Result<Thing> {
        Ok(self.look_after(route, Mode::Ask)?.class.saturating_sub(self.places))
    }
}
