//! The time adjacency matrix (TAM): counts which columns win near each other in a scan.
//!
//! The matrix is symmetric. A triangle stores only the pairs below its diagonal; a square stores
//! and counts each pair twice. A column's pairs are zeroed when the column appears, which spares a
//! long wait after reset. The counts are in a RAM of their own, or several to a row in that of the
//! top columns: see [`lodging`](super::lodging).
//!
//! Ports: stream `winner` in (`column`), the winners of whole scans; `column_count` and
//! `column_forget`; `pair`, a read port whose `count` follows `valid` by [`READ_LATENCY`].
//! A winner takes two cycles for each count that it raises: see [`longest_interval`].

use std::sync::Arc;

use anyhow::Result;
use htm_config::{Scan, TamLayout};
use netlist::{
    Builder, Handshake, MemoryRole, MemoryShape, Module, ReduceOp, Signal, Ty, WritePort,
};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::bus::state_table::StateTable;
use crate::parts::numbers::{
    any_of, first_lanes, pulse_line, replaced, saturating_sum, scaled, split_low, wrapping_counter,
};
use crate::parts::table::RowAccess;

/// Cycles from asking for a pair to its count.
pub const READ_LATENCY: usize = 4;

fn is_square(sizes: &Sizes) -> bool {
    sizes.level.tam.layout == TamLayout::Square
}

/// The most cycles from taking one winner to taking the next.
pub fn longest_interval(sizes: &Sizes) -> usize {
    let directions = if sizes.level.scan == Scan::Raster { 2 } else { 1 };
    let copies = if is_square(sizes) { 2 } else { 1 };
    2 * directions * copies * sizes.level.tam.look_back + 1
}

/// The most cycles that zeroing the pairs of all columns takes.
pub fn most_zeroing_cycles(sizes: &Sizes) -> usize {
    sizes.table(TableId::Tam).capacity + sizes.level.columns.capacity
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "tam",
        "Time adjacency matrix: counts which columns win near each other in a scan.\n\
         Each count takes two cycles of a single-port RAM.",
    );
    let winner = m.stream_in("winner");
    let column = m.input("winner_column", sizes.column());
    let pair_valid = m.input("pair_valid", Ty::BIT).doc("read a count; only while not busy");
    let (pair_a, pair_b) = (m.input("pair_a", sizes.column()), m.input("pair_b", sizes.column()));
    let table = sizes.table(TableId::Tam);
    let (zeroing, zero) = zero_new_pairs(&m, sizes, &table);

    // Reads fall on even cycles and writes on odd ones.
    let odd = m.register_reset("odd", Ty::BIT, 0);
    let visit = neighbours(sizes, winner, column, odd);
    winner.ready.drive(!visit.waiting & !zeroing);
    let counting = pulse_line("counting", visit.valid, READ_LATENCY + 1);
    let active = (visit.waiting | any_of(&counting[1..])).named("active");
    odd.set(active & !odd);

    let (a, b) = (
        pair_valid.mux(pair_a, visit.column).named("a"),
        pair_valid.mux(pair_b, visit.neighbour).named("b"),
    );
    let asked = (visit.valid | (pair_valid & pair_a.is_not(pair_b))).named("asked");
    let reading = pulse_line("asked", asked, READ_LATENCY - 1);
    let width = Ty::index(table.capacity).width;
    let (row_start, offset) = if is_square(sizes) {
        let (major, minor) = (visit.mirrored.mux(b, a), visit.mirrored.mux(a, b));
        (
            scaled(major.sampled("major", asked), sizes.level.columns.capacity, width),
            minor.sampled("minor", asked),
        )
    } else {
        let (high, low) = (a.max(b).sampled("high", asked), a.min(b).sampled("low", asked));
        ((high.times(high - 1) >> 1).resize(width), low)
    };
    let address = (row_start + offset.resize(width)).staged("address");
    let earlier_address = address.delayed("address", 2);

    let counts_per_row = sizes.lodging().map_or(1, |lodging| lodging.counts_per_row);
    let (row, _) = split_low(address, counts_per_row);
    let (earlier_row, place) = split_low(earlier_address, counts_per_row);

    let stored = m.wire("stored", table.row.lanes(counts_per_row));
    let count = reading[3].mux(stored, 0).staged("count").doc("0 on the diagonal");
    // The row before this one is written only after this one is read.
    let repeats = (counting[4] & row.is(earlier_row)).delayed("repeats", 2);
    let raised = m.register("raised", stored.ty());
    let before_row = repeats.mux(raised, count).named("before_raise");
    let before = before_row.select(place, 1);
    m.when(counting[4], || {
        let after = saturating_sum(before, visit.weight.delayed("weight", READ_LATENCY));
        raised.set(replaced(before_row, place, after));
    });

    let own = RowAccess {
        read: reading[2],
        write: counting[5],
        index: counting[5].mux(earlier_row.staged("write_address"), row),
        data: raised,
    };
    let host = HostPort::new(&m, table, zero.index);
    stored.drive(match sizes.lodging() {
        Some(lodging) => lodging.lodger(host, zero, own),
        None => host.table(1, Some(zero.or(own)), None).row,
    });
    m.output("pair_count", count.select(place, 1));
    m.output("busy", active | zeroing);
    m.cover("a TAM count saturates", counting[4] & before.is(before.ty().mask()));
    m.cover("one pair is counted twice running", counting[4] & repeats);
    m.finish()
}

/// Whether zeroing is under way, and its writes, whose index is also the number of rows done.
fn zero_new_pairs<'m>(
    m: &'m Builder,
    sizes: &Sizes,
    table: &StateTable,
) -> (Signal<'m>, RowAccess<'m>) {
    let count = m.input("column_count", sizes.column_count());
    let forget = m.input("column_forget", Ty::BIT);
    let columns = m.register_reset("zeroed_columns", count.ty(), 0);
    let partner = m.register_reset("zeroed_partner", count.ty(), 0);
    let rows = m.register_reset("zeroed_rows", Ty::up_to(table.capacity), 0);
    let zeroing = columns.is_not(count).named("zeroing");
    let partners = if is_square(sizes) {
        m.constant(count.ty(), sizes.level.columns.capacity)
    } else {
        columns
    };
    let write = (zeroing & partner.is_not(partners)).named("zero_write");
    m.when(forget, || {
        columns.set(0);
        partner.set(0);
        rows.set(0);
    })
    .or_when(write, || {
        partner.set(partner + 1);
        rows.set(rows + 1);
    })
    .or_when(zeroing, || {
        partner.set(0);
        columns.set(columns + 1);
    });
    (zeroing, RowAccess::writing(write, rows, m.constant(table.row, 0)))
}

/// A winner and one of its neighbours, whose count is to be raised.
struct Visit<'m> {
    /// Neighbours are left to visit.
    waiting: Signal<'m>,
    valid: Signal<'m>,
    column: Signal<'m>,
    neighbour: Signal<'m>,
    /// It is the pair's second count in a square.
    mirrored: Signal<'m>,
    weight: Signal<'m>,
}

/// The look-back buffer: visits the earlier winners that differ from each new one.
fn neighbours<'m>(
    sizes: &Sizes,
    winner: Handshake<'m>,
    column: Signal<'m>,
    odd: Signal<'m>,
) -> Visit<'m> {
    let (m, lags) = (column.builder(), sizes.level.tam.look_back);
    let (scan_height, scan_width) = sizes.scan_shape();
    let (x, last_x) = wrapping_counter("x", scan_width, winner.fire);
    let (y, _) = wrapping_counter("y", scan_height, winner.fire & last_x);

    let history = sizes.column().lanes(lags);
    let pushed = |older: Signal<'m>| m.join(&[column, older]).slice(0, lags);
    let left = m.register("left", history).doc("the winners to the left, nearest first");
    m.when(winner.fire, || left.set(pushed(left)));
    let above = m.wire("above", history);
    let shape = MemoryShape {
        name: "look_back",
        doc: "For each place in a row, the winners above it.",
        role: MemoryRole::Buffer,
        depth: scan_width,
        banks: 1,
        row: history,
    };
    above.drive(m.register_file(
        shape,
        WritePort { enable: winner.fire, address: x, data: pushed(above) },
        x,
    ));

    let (around, inside) = match sizes.level.scan {
        Scan::Raster => {
            (m.join(&[left, above]), m.join(&[first_lanes(x, lags), first_lanes(y, lags)]))
        }
        Scan::Zigzag => (above, first_lanes(y, lags)),
    };
    let (around, inside) = (around.named("around"), inside.named("in_image"));
    let copies = if is_square(sizes) { 2 } else { 1 };
    let counts = copies * around.lanes();
    let pending =
        m.register_reset("pending", Ty::BIT.lanes(counts), 0).doc("neighbours still to count");
    let numbers = m.lane_numbers(counts);
    let next =
        pending.mux(numbers, counts - 1).reduce(ReduceOp::Min, counts).named("next_neighbour");
    let waiting = pending.any().named("waiting");
    let valid = (waiting & !odd).named("visit");
    m.when(winner.fire, || pending.set((inside & around.is_not(column)).tile(copies)))
        .or_when(valid, || pending.set(pending & numbers.is_not(next)));

    let weights = (0..counts).map(|lane| (lags - lane % lags) as i64);
    Visit {
        waiting,
        valid,
        column: column.sampled("column", winner.fire),
        neighbour: around.sampled("neighbours", winner.fire).tile(copies).select(next, 1),
        mirrored: (waiting & !next.at_most(around.lanes() as i128 - 1)).named("mirrored"),
        weight: m.constants(Ty::up_to(lags), weights).named("WEIGHT").lookup(next),
    }
}
