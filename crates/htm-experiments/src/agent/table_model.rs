//! The control for [`CoreModel`](super::CoreModel): the same knowledge in plain tables.

use std::collections::BTreeMap;

use anyhow::Result;

use super::planner::last;
use super::{Action, Place, Thing, WorldModel};

/// Remembers the latest of everything, exactly.
#[derive(Clone, Debug, Default)]
pub struct TableModel {
    moves: BTreeMap<(Place, Action), Place>,
    at_place: BTreeMap<Place, Thing>,
    after_route: Option<BTreeMap<Vec<Place>, Thing>>,
}

impl TableModel {
    /// One that also keeps what was at the end of each route.
    pub fn with_routes() -> TableModel {
        TableModel { after_route: Some(BTreeMap::new()), ..TableModel::default() }
    }
}

impl WorldModel for TableModel {
    fn learn_move(&mut self, from: Place, action: Action, to: Place) -> Result<()> {
        self.moves.insert((from, action), to);
        Ok(())
    }

    fn destination(&mut self, from: Place, action: Action) -> Result<Option<Place>> {
        Ok(self.moves.get(&(from, action)).copied())
    }

    fn learn_thing(&mut self, route: &[Place], thing: Thing) -> Result<()> {
        self.at_place.insert(last(route), thing);
        if let Some(routes) = &mut self.after_route {
            routes.insert(route.to_vec(), thing);
        }
        Ok(())
    }

    fn thing(&mut self, route: &[Place]) -> Result<Thing> {
        let after_route = self.after_route.as_ref().and_then(|routes| routes.get(route));
        Ok(after_route.or(self.at_place.get(&last(route))).copied().unwrap_or(0))
    }
}
