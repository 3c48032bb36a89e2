//! Walks over the rows of a single-port table, and revises them on the way.

use netlist::{Signal, Ty};

use super::numbers::wrapping_counter;
use super::table::{RowAccess, TableData};

/// Cycles from a visit to the write of its row.
pub const REVISION_CYCLES: usize = 3;

/// A count from 0 that runs while its owner is in some state.
#[derive(Clone, Copy)]
pub struct Walk<'m> {
    /// `index` is due in this cycle.
    pub valid: Signal<'m>,
    /// The count.
    pub index: Signal<'m>,
    /// The last cycle, after which the owner leaves the state, or the walk starts again.
    pub done: Signal<'m>,
}

impl<'m> Walk<'m> {
    /// Gives an index in each cycle, or in every other while `slow`, and is done `drain` cycles,
    /// at least 1, after the last.
    pub fn new(
        name: &str,
        count: usize,
        active: Signal<'m>,
        slow: Signal<'m>,
        drain: usize,
    ) -> Walk<'m> {
        let m = active.builder();
        let resting = m.register_reset(&format!("{name}_resting"), Ty::BIT, 0);
        let valid = (active & !resting).named(&format!("{name}_valid"));
        let (index, is_last) = wrapping_counter(name, count, valid);
        let draining = m.register_reset(&format!("{name}_draining"), Ty::BIT, 0);
        let done = (valid & is_last).delayed_reset(&format!("{name}_end"), drain);
        let drains = (valid & is_last) | (draining & !done);
        draining.set(drains);
        resting.set(drains | (valid & slow));
        Walk { valid, index, done }
    }

    /// The cycles from the first index to `done`, both included.
    pub const fn cycles(count: usize, slow: bool, drain: usize) -> usize {
        (count - 1) * (1 + slow as usize) + 1 + drain
    }
}

/// A read of one row. Visits that revise come in every other cycle, so that their writes fall
/// between the reads, and neighbouring ones are to different rows.
#[derive(Clone, Copy)]
pub struct Visit<'m> {
    /// It happens in this cycle.
    pub valid: Signal<'m>,
    /// The row.
    pub index: Signal<'m>,
    /// The row is written back.
    pub revises: Signal<'m>,
}

/// What a [`Visit`] finds.
#[derive(Clone, Copy)]
pub struct Visited<'m> {
    /// Two cycles after the visit.
    pub valid: Signal<'m>,
    /// A register with the row, from then until two cycles after the next visit.
    pub row: Signal<'m>,
    /// The cycle in which `revised` is written.
    pub writes: Signal<'m>,
    /// A wire to drive with the row's new value.
    pub revised: Signal<'m>,
    /// The memory's output, for those who read it by the word.
    pub word: Signal<'m>,
}

impl<'m> Visit<'m> {
    /// Carries the visit out on the table that `table` makes from its accesses.
    pub fn on(
        self,
        name: &str,
        row: Ty,
        table: impl FnOnce(RowAccess<'m>) -> TableData<'m>,
    ) -> Visited<'m> {
        let part = |part: &str| format!("{name}_{part}");
        let revised = self.valid.builder().wire(&part("revised"), row);
        let writes = (self.valid & self.revises).delayed_reset(&part("revises"), REVISION_CYCLES);
        let index = writes.mux(self.index.delayed(&part("visited"), REVISION_CYCLES), self.index);
        let data = table(RowAccess { read: self.valid, write: writes, index, data: revised });
        let arrives = self.valid.staged_reset(&part("arrives"));
        let row = data.row.sampled(&part("found"), arrives);
        Visited {
            valid: arrives.staged_reset(&part("held")),
            row,
            writes,
            revised,
            word: data.word,
        }
    }
}
