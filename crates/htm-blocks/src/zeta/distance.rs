//! The distances from a probe to the stored columns, a word of columns a cycle, and the least.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty, bits_for};

use crate::parts::numbers::{any_of, first_lanes, pulse_line, scaled};
use crate::parts::table::WordAccess;
use crate::parts::tree::{ArgMin, Tree};
use crate::parts::wiring::prefixed;
use crate::parts::word_scan::WordScan;

/// What a distance sums over a column's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Metric {
    Absolute,
    Squared,
    /// An element names a group, and the probe holds such a belief for each element.
    Costs(Ty),
}

/// The shape of a search through stored columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matcher {
    pub metric: Metric,
    pub column: Ty,
    pub capacity: usize,
    /// Columns in a word.
    pub lanes: usize,
}

impl Matcher {
    pub fn words(self) -> usize {
        self.capacity.div_ceil(self.lanes)
    }

    /// What the columns are compared with.
    pub fn probe(self) -> Ty {
        match self.metric {
            Metric::Costs(belief) => belief.lanes(belief.lanes * self.column.lanes),
            _ => self.column,
        }
    }

    pub fn largest(self) -> u64 {
        let term = match self.metric {
            Metric::Absolute => self.column.mask(),
            Metric::Squared => self.column.mask().pow(2),
            Metric::Costs(belief) => belief.mask(),
        };
        self.column.lanes as u64 * term
    }

    pub fn distance(self) -> Ty {
        Ty::unsigned(bits_for(self.largest()))
    }

    /// One bit is its own square.
    fn multiplies(self) -> bool {
        self.metric == Metric::Squared && self.column.width > 1
    }

    fn tree(self) -> Tree {
        let slow_terms = self.multiplies() || matches!(self.metric, Metric::Costs(_));
        Tree::sum(self.column.lanes, if slow_terms { 4 } else { 8 })
    }

    fn contest(self) -> ArgMin {
        ArgMin::new(self.lanes, self.distance().width)
    }

    /// Cycles from reading a word of columns to its distances.
    pub fn latency(self) -> usize {
        1 + usize::from(self.multiplies()) + self.tree().latency()
    }

    /// Cycles from the start of a search through a full memory to knowing the nearest column.
    pub fn nearest_latency(self) -> usize {
        self.latency() + self.contest().latency() + self.words()
    }

    /// The distances from `probe` to a word of `columns`, in modules whose names have `prefix`.
    pub fn compare<'m>(
        self,
        prefix: &str,
        probe: Signal<'m>,
        columns: Signal<'m>,
    ) -> Result<Signal<'m>> {
        let (row, [name, probe_port, column_port]) = match self.metric {
            Metric::Costs(_) => (self.energy_row()?, ["energy", "costs", "groups"]),
            _ => (self.distance_row()?, ["distance", "window", "centre"]),
        };
        let rows = probe.builder().instances(name, prefixed(prefix, row), self.lanes);
        Ok(rows.connect(probe_port, probe).connect(column_port, columns).output(name))
    }

    fn distance_row(self) -> Result<Arc<Module>> {
        let doc = format!(
            "Sum of {} differences between a window and a column, after {} cycles.",
            if self.metric == Metric::Squared { "squared" } else { "absolute" },
            self.latency() - 1
        );
        let m = Builder::new("column_distance", &doc);
        let (window, centre) = (m.input("window", self.column), m.input("centre", self.column));
        let mut terms = window.abs_diff(centre).named("difference");
        if self.multiplies() {
            let differences = terms.staged("difference");
            terms = differences.times(differences).named("square");
        }
        m.output("distance", self.tree().build("distance", terms).resize(self.distance().width));
        m.finish()
    }

    fn energy_row(self) -> Result<Arc<Module>> {
        let doc = format!(
            "Sums each window's cost of the group that a column names, in {} cycles.",
            self.latency() - 1
        );
        let m = Builder::new("column_energy", &doc);
        let costs = m.input("costs", self.probe()).lookup_each(m.input("groups", self.column));
        let energy = self.tree().build("energy", costs.named("named_cost"));
        m.output("energy", energy.resize(self.distance().width));
        m.finish()
    }

    /// Reads the first `count` columns from each `start` on. Its `values` are still to be driven.
    pub fn search<'m>(self, count: Signal<'m>, start: Signal<'m>) -> Search<'m> {
        let (m, latency) = (count.builder(), self.latency());
        let step = m.wire("step", Ty::BIT);
        let scan = WordScan::new(count, self.words(), self.lanes, step);
        step.drive(start | !scan.first);
        let valid = pulse_line("step", step, latency);
        let next_word = scan.word.delayed("word", latency - 1);
        Search {
            matcher: self,
            access: WordAccess::reading(step, scan.word),
            can_start: scan.first,
            busy: any_of(&valid[1..]),
            next_valid: valid[latency - 1],
            next_word,
            valid: valid[latency],
            first: scan.first.delayed("first", latency),
            last: scan.last.delayed("last", latency),
            word: next_word.staged("distance_word"),
            used: first_lanes(scan.rows_left.delayed("rows_left", latency), self.lanes)
                .named("used"),
            values: m.wire("distances", self.distance().lanes(self.lanes)),
        }
    }
}

/// A search under way: its reads, and a word of distances with its place in the search.
#[derive(Clone, Copy)]
pub(super) struct Search<'m> {
    matcher: Matcher,
    pub access: Option<WordAccess<'m>>,
    pub can_start: Signal<'m>,
    pub busy: Signal<'m>,
    pub next_valid: Signal<'m>,
    pub next_word: Signal<'m>,
    pub valid: Signal<'m>,
    pub first: Signal<'m>,
    pub last: Signal<'m>,
    word: Signal<'m>,
    pub used: Signal<'m>,
    pub values: Signal<'m>,
}

/// The least distance of a search and its column, both settled in the cycle after `found`.
pub(super) struct Nearest<'m> {
    pub distance: Signal<'m>,
    pub column: Signal<'m>,
    pub found: Signal<'m>,
}

impl<'m> Search<'m> {
    /// The outcome of the searches made while `competing`.
    pub fn nearest(self, competing: Signal<'m>) -> Nearest<'m> {
        let (m, matcher) = (competing.builder(), self.matcher);
        let entrants = (self.used & competing).mux(self.values, matcher.distance().mask());
        let (distance, lane) = matcher.contest().build("nearest", entrants);
        let cycles = matcher.contest().latency();
        let valid = (self.valid & competing).delayed_reset("contest", cycles);
        let first = self.first.delayed("contest_first", cycles);
        let word = self.word.delayed("contest_word", cycles);

        let best_distance = m.register("best_distance", matcher.distance());
        let best_column = m.register("best_column", Ty::index(matcher.capacity));
        let width = best_column.width();
        m.when(valid & (first | distance.lt(best_distance)), || {
            best_distance.set(distance);
            best_column.set(scaled(word, matcher.lanes, width) + lane.resize(width));
        });
        let found = (valid & self.last.delayed("contest_last", cycles)).named("found");
        Nearest { distance: best_distance, column: best_column, found }
    }
}
