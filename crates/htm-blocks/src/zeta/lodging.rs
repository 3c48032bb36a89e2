//! Keeps the TAM in the spare words of the top columns' RAM.
//!
//! A fast core reads many top columns at once, so their RAM is wide and too shallow to fill its
//! SRAM macros or block RAMs. No phase uses both tables, so the TAM can have the remaining words,
//! several counts to a row, and both stay readable.
//!
//! Ports between `tam` and `top_columns`: `lodged_read`, `_write`, `_row` and `_wdata`, and
//! `lodged_rdata` in the cycle after a read. The host's write of a count takes a second cycle.

use htm_config::TopKind;
use netlist::{Builder, Signal, Ty};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{replaced, split_low};
use crate::parts::table::RowAccess;

/// Between these depths a RAM costs as much as one of the greater.
const SPARE_DEPTHS: std::ops::RangeInclusive<usize> = 65..=256;
/// With fewer rows, the TAM's wider registers would cost about what its own RAM does.
const FEWEST_ROWS: usize = 64;

/// How the TAM is laid out after the last top column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lodging {
    /// Counts in a row; a power of two.
    pub counts_per_row: usize,
    /// The rows that they take.
    pub rows: usize,
}

impl Sizes<'_> {
    /// Where the TAM is, unless it has a RAM of its own.
    pub fn lodging(&self) -> Option<Lodging> {
        // Only a lone node sits beside the top columns.
        let is_lone = self.config.levels.len() == 1 && !self.is_per_position();
        if !is_lone || self.config.top.kind != TopKind::Columns {
            return None;
        }
        let (top, tam) = (&self.config.top, self.table(TableId::Tam));
        let counts_per_row = 1 << (self.winners().bits() / tam.row.bits()).checked_ilog2()?;
        let rows = tam.capacity.div_ceil(counts_per_row);
        let depths = [top.capacity, top.capacity + rows].map(|n| n.div_ceil(top.parallel_matches));
        let fits = depths.iter().all(|depth| SPARE_DEPTHS.contains(depth));
        (self.learns && fits && rows >= FEWEST_ROWS).then_some(Lodging { counts_per_row, rows })
    }
}

impl Lodging {
    /// The TAM's end. `own` reaches whole rows, and the host and `zero` single counts. Gives the
    /// row that was read.
    pub(super) fn lodger<'m>(
        self,
        host: HostPort<'m>,
        zero: RowAccess<'m>,
        own: RowAccess<'m>,
    ) -> Signal<'m> {
        let m = own.data.builder();
        let stored = m.input("lodged_rdata", own.data.ty());
        // Counts come into use in order, so a row is zeroed whole with its first.
        let (row, place) = split_low(zero.index, self.counts_per_row);
        let zero = RowAccess::writing(zero.write & place.is(0), row, m.constant(stored.ty(), 0));

        let asked = host.access();
        let read = (asked.read | asked.write).named("host_fetch");
        let (row, place) = split_low(asked.index, self.counts_per_row);
        let place = place.sampled("host_place", read);
        let fetch = RowAccess { read, write: m.bit(false), index: row, data: stored };
        let store = RowAccess::writing(
            asked.write.staged_reset("host_store"),
            row.sampled("host_row", read),
            replaced(stored, place, asked.data.sampled("host_count", read)),
        );
        host.answer(stored.select(place, 1));

        let access = store.or(fetch).or(zero).or(own);
        m.output("lodged_read", access.read);
        m.output("lodged_write", access.write);
        m.output("lodged_row", access.index.resize(Ty::index(self.rows).width));
        m.output("lodged_wdata", access.data);
        stored
    }

    /// The top columns' end: the TAM's access to their table, and the port for the row read.
    pub(super) fn landlord<'m>(self, m: &'m Builder, sizes: &Sizes) -> (RowAccess<'m>, Signal<'m>) {
        let first = sizes.config.top.capacity;
        let counts = sizes.table(TableId::Tam).row.lanes(self.counts_per_row);
        let row = m.input("lodged_row", Ty::index(self.rows)).doc("a row of the TAM");
        let access = RowAccess {
            read: m.input("lodged_read", Ty::BIT),
            write: m.input("lodged_write", Ty::BIT),
            index: row.resize(Ty::index(first + self.rows).width) + first,
            data: m.input("lodged_wdata", counts).repack(sizes.winners()),
        };
        (access, m.output_wire("lodged_rdata", counts))
    }
}
