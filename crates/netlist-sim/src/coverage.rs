//! Which states and corner cases a run reached.

use std::collections::BTreeMap;

use crate::hierarchy::{Hierarchy, Site};

/// How many clock edges outside reset found each point reached. Points that were never reached
/// are listed with 0. The copies of an instance share their points.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// By `instance.path.register.state`.
    pub states: BTreeMap<String, u64>,
    /// By `instance.path.cover`.
    pub covers: BTreeMap<String, u64>,
}

impl Coverage {
    /// Adds another run's counts.
    pub fn merge(&mut self, other: &Coverage) {
        for (mine, theirs) in [(&mut self.states, &other.states), (&mut self.covers, &other.covers)]
        {
            for (name, count) in theirs {
                *mine.entry(name.clone()).or_default() += count;
            }
        }
    }

    /// The states, then the covers, that were never reached.
    pub fn missed(&self) -> impl Iterator<Item = &str> {
        let points = self.states.iter().chain(&self.covers);
        points.filter(|(_, count)| **count == 0).map(|(name, _)| name.as_str())
    }
}

struct Point {
    name: String,
    is_state: bool,
    /// Reached when a lane of this watched signal has `value`.
    watched: usize,
    value: u64,
    count: u64,
}

pub(crate) struct CoverageCounter {
    points: Vec<Point>,
}

impl CoverageCounter {
    /// Also gives the signals that [`CoverageCounter::record`] needs.
    pub fn new(hierarchy: &Hierarchy) -> (CoverageCounter, Vec<Site>) {
        let (mut points, mut sites) = (Vec::new(), Vec::new());
        for (index, unit) in hierarchy.units.iter().enumerate() {
            let mut add = |name: &str, is_state, watched, value| {
                let name = format!("{}{name}", unit.prefix);
                points.push(Point { name, is_state, watched, value, count: 0 });
            };
            for machine in &unit.module.state_machines {
                let register = unit.module[machine.signal].name.as_deref().unwrap_or_default();
                for (value, state) in machine.states.iter().enumerate() {
                    add(&format!("{register}.{state}"), true, sites.len(), value as u64);
                }
                sites.push(Site { unit: index, signal: machine.signal });
            }
            for cover in &unit.module.covers {
                add(&cover.name, false, sites.len(), 1);
                sites.push(Site { unit: index, signal: cover.signal });
            }
        }
        (CoverageCounter { points }, sites)
    }

    pub fn record(&mut self, values: &[Vec<u64>]) {
        for point in &mut self.points {
            point.count += u64::from(values[point.watched].contains(&point.value));
        }
    }

    pub fn report(&self) -> Coverage {
        let mut coverage = Coverage::default();
        for point in &self.points {
            let counts = if point.is_state { &mut coverage.states } else { &mut coverage.covers };
            *counts.entry(point.name.clone()).or_default() += point.count;
        }
        coverage
    }
}
