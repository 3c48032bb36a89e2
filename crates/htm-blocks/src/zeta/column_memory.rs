//! The column memory: the distance from a window to every stored column, and their learning.
//!
//! Ports: stream `window` in (`elements`; above the first level, the children's `costs`, and their
//! winning groups as the `elements`); the mode (`learning_columns`, `learning_tam`, `level`,
//! `clear`); `distance` out, a word of columns a cycle, announced a cycle early by
//! `distance_next_*`; stream `winner` out while the TAM learns; `column_count`, and `column_forget`
//! when it is replaced.
//!
//! A window takes [`interval`] cycles, and its first distances follow after [`latency`]. While
//! learning, a window waits for the one before: see [`learning_interval`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Handshake, Module, Signal, Ty};

use super::distance::Search;
use super::state::TableId;
use super::{Sizes, pcg};
use crate::bus::state_port::HostPort;
use crate::parts::table::RowAccess;

/// Cycles from one window to the next, with a full memory.
pub fn interval(sizes: &Sizes) -> usize {
    sizes.column_words().max(pcg::least_interval(sizes))
}

/// Cycles from taking a window to its first word of distances.
pub fn latency(sizes: &Sizes) -> usize {
    sizes.matcher().latency()
}

/// Cycles from taking a window to offering its winner, with a full memory.
pub fn winner_latency(sizes: &Sizes) -> usize {
    sizes.matcher().nearest_latency()
}

/// The most cycles from one window to the next while columns are learned.
pub fn learning_interval(sizes: &Sizes) -> usize {
    (winner_latency(sizes) + if sizes.moves_columns() { 3 } else { 1 }).max(interval(sizes))
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let matcher = sizes.matcher();
    let m = Builder::new(
        "column_memory",
        &format!(
            "Column memory: compares a window with {} stored columns a cycle.\n\
             The first distances follow the window by {} cycles.",
            matcher.lanes,
            latency(sizes)
        ),
    );
    let window = m.stream_in("window");
    let taken = |port, name, ty| m.input(port, ty).sampled(name, window.fire);
    let elements = (sizes.index == 0 || sizes.learns)
        .then(|| taken("window_elements", "window", sizes.elements()));
    let probe = (elements.filter(|_| sizes.index == 0))
        .unwrap_or_else(|| taken("window_costs", "costs", matcher.probe()));
    let clear = m.input("mode_clear", Ty::BIT);
    let insert = m.wire("insert", Ty::BIT);
    let (count, replaced) = HostPort::count(sizes.table(TableId::ColumnCount), clear, insert);
    let search = matcher.search(count, window.fire);

    let centre = m.wire("centre", sizes.elements());
    let learner = (elements.filter(|_| sizes.learns))
        .map(|elements| Learner::new(sizes, window, elements, count, search, centre));
    let centres = HostPort::new(&m, sizes.table(TableId::Centres), count).table(
        matcher.lanes,
        learner.map(|learner| learner.centre_access),
        search.access,
    );
    centre.drive(centres.row);
    search.values.drive(matcher.compare("", probe, centres.word)?);

    let competing = learner.map_or(m.bit(false), |learner| learner.competing);
    let free = search.can_start & rested(window.fire, pcg::least_interval(sizes));
    window.ready.drive(free & learner.map_or(m.bit(true), |learner| learner.ready));
    insert.drive(learner.map_or(m.bit(false), |learner| learner.insert));
    m.output("distance_next_valid", search.next_valid & !competing);
    m.output("distance_next_word", search.next_word)
        .doc("the word whose distances come next cycle");
    m.output("distance_valid", search.valid & !competing);
    m.output("distance_first", search.first);
    m.output("distance_last", search.last);
    m.output("distance_used", search.used).doc("which lanes hold a column");
    m.output("distance_values", search.values);
    m.output("column_count", count);
    m.output("column_forget", clear | replaced).doc("what was counted about the columns is void");
    m.output("status_columns_full", count.is(matcher.capacity));
    m.output("busy", search.busy | learner.map_or(m.bit(false), |learner| learner.busy));
    m.finish()
}

/// Whether at least `cycles` have passed since the last `pulse`.
fn rested(pulse: Signal<'_>, cycles: usize) -> Signal<'_> {
    let m = pulse.builder();
    if cycles == 1 {
        return m.bit(true);
    }
    let rest = m.register_reset("rest", Ty::index(cycles), 0).doc("keeps to the PCG's pace");
    m.when(pulse, || rest.set(cycles - 1)).or_when(rest.is_not(0), || rest.set(rest - 1));
    rest.is(0)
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
        distances: Search<'m>,
        centre: Signal<'m>,
    ) -> Learner<'m> {
        let (m, columns) = (count.builder(), sizes.level.columns);
        let learning = m.input("mode_learning_columns", Ty::BIT);
        let dense = learning | m.input("mode_learning_tam", Ty::BIT);
        let competing = (dense & sizes.level_input(m).is(sizes.index)).named("competing");
        let winner = m.stream_out("winner");
        let best = distances.nearest(competing);
        m.output("winner_column", best.column);

        let (_, [idle, search, decide, fetch, update, offer]) =
            m.fsm("state", ["idle", "search", "decide", "fetch", "update", "offer"]);
        let (empty, full) = (count.is(0).named("empty"), count.is(columns.capacity).named("full"));
        let far = (!best.distance.at_most(columns.threshold.into())).named("far");
        let novel = (empty | (far & !full)).named("novel");
        idle.run(|| _ = m.when(window.fire & competing, || search.enter()));
        search.run(|| {
            m.when(best.found, || {
                m.when(learning, || decide.enter())
                    .or_when(empty, || idle.enter())
                    .otherwise(|| offer.enter());
            });
        });
        if sizes.moves_columns() {
            decide.run(|| m.when(novel, || idle.enter()).otherwise(|| fetch.enter()));
            fetch.run(|| update.enter());
            update.run(|| idle.enter());
        } else {
            decide.run(|| idle.enter());
        }
        offer.run(|| {
            _ = m.when(window.fire, || search.enter()).or_when(winner.ready, || idle.enter())
        });
        winner.valid.drive(offer.active());

        let insert = decide.active() & novel;
        let access = |data: Signal<'m>| RowAccess {
            read: decide.active() & !novel,
            write: insert | update.active(),
            index: insert.mux(count.resize(best.column.width()), best.column),
            data,
        };
        let centre_access = match columns.fraction_bits {
            _ if !sizes.moves_columns() => RowAccess::writing(insert, count, elements),
            0 => access(elements),
            bits => {
                let fraction = m.wire("fraction", Ty::unsigned(bits).lanes(elements.lanes()));
                let precise = centre
                    .above(fraction)
                    .sampled("precise", fetch.active())
                    .doc("the winner, with its fraction");
                let width = precise.width();
                let pull = elements.resize(width) - (precise >> bits).resize(width);
                let moved = (precise + pull.named("pull")).named("moved");
                let new_fraction = update.active().mux(moved.bits(0, bits), 1 << (bits - 1));
                let fractions = HostPort::new(m, sizes.table(TableId::Fractions), count);
                fraction.drive(fractions.table(1, Some(access(new_fraction)), None).row);
                access(update.active().mux(moved >> bits, elements))
            }
        };
        m.cover("a novel window finds the column memory full", decide.active() & far & full);
        m.cover("a winner waits for the TAM", winner.valid & !winner.ready);
        Learner {
            competing,
            ready: idle.active() | winner.fire,
            busy: !idle.active(),
            insert,
            centre_access,
        }
    }
}
