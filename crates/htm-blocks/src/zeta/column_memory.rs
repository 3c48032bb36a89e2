//! The column memory: the distance from a window to every stored column, and their learning.
//!
//! Ports: stream `window` in (`elements`); the mode (`learning_columns`, `learning_tam`, `clear`);
//! `distance` out, a word of columns a cycle, announced a cycle early by `distance_next_*`; stream
//! `winner` out while the TAM learns; `column_count`, and `column_forget` when it is replaced.
//!
//! A window takes a cycle for each word in use, and its first distances follow after
//! [`latency`]. While learning, a window waits for the one before: see [`learning_interval`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Handshake, Module, Signal, Ty};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{any_of, first_lanes, pulse_line, scaled};
use crate::parts::table::{RowAccess, WordAccess};
use crate::parts::tree::{ArgMin, Tree};
use crate::parts::word_scan::WordScan;

fn distance_tree(sizes: &Sizes) -> Tree {
    Tree::sum(sizes.elements().lanes, 8)
}

fn contest(sizes: &Sizes) -> ArgMin {
    ArgMin::new(sizes.level.parallel_columns, sizes.distance().width)
}

/// Cycles from taking a window to its first word of distances.
pub fn latency(sizes: &Sizes) -> usize {
    1 + distance_tree(sizes).latency()
}

/// Cycles from taking a window to offering its winner, with a full memory.
pub fn winner_latency(sizes: &Sizes) -> usize {
    latency(sizes) + contest(sizes).latency() + sizes.column_words()
}

/// The most cycles from one window to the next while columns are learned.
pub fn learning_interval(sizes: &Sizes) -> usize {
    winner_latency(sizes) + 3
}

/// One column's distance from the window.
fn distance_row(sizes: &Sizes) -> Result<Arc<Module>> {
    let tree = distance_tree(sizes);
    let doc = format!(
        "Sum of absolute differences between a window and a column, after {} cycles.",
        tree.latency()
    );
    let m = Builder::new("column_distance", &doc);
    let differences =
        m.input("window", sizes.elements()).abs_diff(m.input("centre", sizes.elements()));
    m.output(
        "distance",
        tree.build("distance", differences.named("difference")).resize(sizes.distance().width),
    );
    m.finish()
}

/// A word of distances, and where it stands in its window's scan.
#[derive(Clone, Copy)]
struct Distances<'m> {
    valid: Signal<'m>,
    first: Signal<'m>,
    last: Signal<'m>,
    word: Signal<'m>,
    used: Signal<'m>,
    values: Signal<'m>,
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let lanes = sizes.level.parallel_columns;
    let m = Builder::new(
        "column_memory",
        &format!(
            "Column memory: compares a window with {lanes} stored columns a cycle.\n\
             The first distances follow the window by {} cycles.",
            latency(sizes)
        ),
    );
    let window = m.stream_in("window");
    let elements = m.input("window_elements", sizes.elements()).sampled("window", window.fire);
    let clear = m.input("mode_clear", Ty::BIT);
    let insert = m.wire("insert", Ty::BIT);
    let (count, replaced) = HostPort::count(sizes.table(TableId::ColumnCount), clear, insert);

    let step = m.wire("step", Ty::BIT);
    let scan = WordScan::new(count, sizes.column_words(), lanes, step);
    step.drive(window.fire | !scan.first);

    let latency = latency(sizes);
    let valid = pulse_line("step", step, latency);
    let next_word = scan.word.delayed("word", latency - 1);
    let distances = Distances {
        valid: valid[latency],
        first: scan.first.delayed("first", latency),
        last: scan.last.delayed("last", latency),
        word: next_word.staged("distance_word"),
        used: first_lanes(scan.rows_left.delayed("rows_left", latency), lanes).named("used"),
        values: m.wire("distances", sizes.distance().lanes(lanes)),
    };

    let centre = m.wire("centre", sizes.elements());
    let learner =
        sizes.learns.then(|| Learner::new(sizes, window, elements, count, distances, centre));
    let centres = HostPort::new(&m, sizes.table(TableId::Centres), count).table(
        lanes,
        learner.map(|learner| learner.centre_access),
        WordAccess::reading(step, scan.word),
    );
    centre.drive(centres.row);
    let rows = m.instances("distance", distance_row(sizes)?, lanes);
    distances
        .values
        .drive(rows.connect("window", elements).connect("centre", centres.word).output("distance"));

    let competing = learner.map_or(m.bit(false), |learner| learner.competing);
    window.ready.drive(scan.first & learner.map_or(m.bit(true), |learner| learner.ready));
    insert.drive(learner.map_or(m.bit(false), |learner| learner.insert));
    m.output("distance_next_valid", valid[latency - 1] & !competing);
    m.output("distance_next_word", next_word).doc("the word whose distances come next cycle");
    m.output("distance_valid", distances.valid & !competing);
    m.output("distance_first", distances.first);
    m.output("distance_last", distances.last);
    m.output("distance_used", distances.used).doc("which lanes hold a column");
    m.output("distance_values", distances.values);
    m.output("column_count", count);
    m.output("column_forget", clear | replaced).doc("what was counted about the columns is void");
    m.output("status_columns_full", count.is(sizes.level.columns.capacity));
    m.output("busy", any_of(&valid[1..]) | learner.map_or(m.bit(false), |learner| learner.busy));
    m.finish()
}

/// Finds each window's nearest column, and then moves it, adds a column, or reports it.
#[derive(Clone, Copy)]
struct Learner<'m> {
    /// Distances go to the search, and not to the next block.
    competing: Signal<'m>,
    ready: Signal<'m>,
    busy: Signal<'m>,
    insert: Signal<'m>,
    centre_access: RowAccess<'m>,
}

impl<'m> Learner<'m> {
    fn new(
        sizes: &Sizes,
        window: Handshake<'m>,
        elements: Signal<'m>,
        count: Signal<'m>,
        distances: Distances<'m>,
        centre: Signal<'m>,
    ) -> Learner<'m> {
        let (m, columns) = (count.builder(), sizes.level.columns);
        let learning = m.input("mode_learning_columns", Ty::BIT);
        let competing = (learning | m.input("mode_learning_tam", Ty::BIT)).named("competing");
        let winner = m.stream_out("winner");
        let (best_distance, best_column, found) = nearest(sizes, distances, competing);
        m.output("winner_column", best_column);

        let (_, [idle, search, decide, fetch, update, offer]) =
            m.fsm("state", ["idle", "search", "decide", "fetch", "update", "offer"]);
        let (empty, full) = (count.is(0).named("empty"), count.is(columns.capacity).named("full"));
        let far = (!best_distance.at_most(columns.threshold.into())).named("far");
        let novel = (empty | (far & !full)).named("novel");
        idle.run(|| _ = m.when(window.fire & competing, || search.enter()));
        search.run(|| {
            m.when(found, || {
                m.when(learning, || decide.enter())
                    .or_when(empty, || idle.enter())
                    .otherwise(|| offer.enter());
            });
        });
        decide.run(|| m.when(novel, || idle.enter()).otherwise(|| fetch.enter()));
        fetch.run(|| update.enter());
        update.run(|| idle.enter());
        offer.run(|| {
            _ = m.when(window.fire, || search.enter()).or_when(winner.ready, || idle.enter())
        });
        winner.valid.drive(offer.active());

        let insert = decide.active() & novel;
        let access = |data: Signal<'m>| RowAccess {
            read: decide.active() & !novel,
            write: insert | update.active(),
            index: insert.mux(count.resize(best_column.width()), best_column),
            data,
        };
        let bits = columns.fraction_bits;
        let mut new_centre = elements;
        if bits > 0 {
            let fraction = m.wire("fraction", Ty::unsigned(bits).lanes(elements.lanes()));
            let precise = centre
                .above(fraction)
                .sampled("precise", fetch.active())
                .doc("the winner, with its fraction");
            let pull = elements.resize(precise.width()) - (precise >> bits).resize(precise.width());
            let moved = (precise + pull.named("pull")).named("moved");
            new_centre = update.active().mux(moved >> bits, elements);
            let new_fraction = update.active().mux(moved.bits(0, bits), 1 << (bits - 1));
            let fractions = HostPort::new(m, sizes.table(TableId::Fractions), count);
            fraction.drive(fractions.table(1, Some(access(new_fraction)), None).row);
        }
        m.cover("a novel window finds the column memory full", decide.active() & far & full);
        m.cover("a winner waits for the TAM", winner.valid & !winner.ready);
        Learner {
            competing,
            ready: idle.active() | winner.fire,
            busy: !idle.active(),
            insert,
            centre_access: access(new_centre),
        }
    }
}

/// The least distance of a window and its column, both settled the cycle after the pulse.
fn nearest<'m>(
    sizes: &Sizes,
    distances: Distances<'m>,
    competing: Signal<'m>,
) -> (Signal<'m>, Signal<'m>, Signal<'m>) {
    let (m, contest) = (competing.builder(), contest(sizes));
    let entrants = (distances.used & competing).mux(distances.values, sizes.distance().mask());
    let (distance, lane) = contest.build("nearest", entrants);
    let cycles = contest.latency();
    let valid = (distances.valid & competing).delayed_reset("contest", cycles);
    let first = distances.first.delayed("contest_first", cycles);
    let word = distances.word.delayed("contest_word", cycles);

    let best_distance = m.register("best_distance", sizes.distance());
    let best_column = m.register("best_column", sizes.column());
    let width = best_column.width();
    m.when(valid & (first | distance.lt(best_distance)), || {
        best_distance.set(distance);
        best_column.set(scaled(word, sizes.level.parallel_columns, width) + lane.resize(width));
    });
    (
        best_distance,
        best_column,
        (valid & distances.last.delayed("contest_last", cycles)).named("found"),
    )
}
