//! The temporal memory's activity, and the order of its learning.
//!
//! Every active column starts out bursting. The matching segments then pass by, and each changes
//! the rank that holds its column: an active one makes it predicted, and another may be its best.
//!
//! Ports: `step_*`; `chosen_*`; `previous_*` and `scan_start`; stream `match` in, with `owner_*`;
//! `activity_*`; stream `job` out, with `credit` and `place_*`; `memory_busy`.
//! Latency: see [`timing`](super::timing).

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::activity::{BURST, PREDICTED, Ranks, STATE};
use super::clear::{self, Sweep};
use super::state::LayerTableId;
use super::{LayerSizes, random, updater};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{one_hot, wrapping_counter};
use crate::parts::table::RowAccess;

/// Cycles from taking a match to its effect on the ranks.
pub(super) const MATCH_LATENCY: usize = 2;

/// The registers of each rank.
#[derive(Clone, Copy)]
struct Activity<'m> {
    ranks: Ranks<'m>,
    /// A mask of the active cells.
    cells: Signal<'m>,
    /// The best segment's match, or 0 without one.
    best_match: Signal<'m>,
    best_segment: Signal<'m>,
}

/// A matching segment, once its owner is known.
#[derive(Clone, Copy)]
struct Match<'m> {
    valid: Signal<'m>,
    segment: Signal<'m>,
    count: Signal<'m>,
    active: Signal<'m>,
    /// A bit for each rank: it holds the owner's column.
    hits: Signal<'m>,
    /// One of them does.
    is_right: Signal<'m>,
    /// The owner, among the cells of its column.
    cell: Signal<'m>,
    /// None is left.
    done: Signal<'m>,
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("memory"),
        "Finds the active cells and the winners, and orders the segments' learning.",
    );
    let start = m.input("step_start", Ty::BIT);
    let learns = m.input("step_learns", Ty::BIT) & m.bit(layer.memory.learning);
    let collected = m.input("chosen_done", Ty::BIT);
    let (placed, found) = (m.input("place_done", Ty::BIT), m.input("place_found", Ty::BIT));
    let place = m.input("place_segment", layer.segment());
    let job = m.stream_out("job");
    let (_, [idle, collect, sort, reinforce, seek, search, create]) =
        m.fsm("state", ["idle", "collect", "sort", "reinforce", "seek", "search", "create"]);

    let clears = clear::start(&m);
    let activity = Activity::new(layer, clears);
    let had_winners = activity.remember(layer, start);
    let scan_start = m.output("scan_start", start.staged_reset("scan_start"));
    m.output("memory_draw", start & learns);
    let random = m.input("memory_random", random::NUMBER);
    let offset = random.resize(layer.rank().width) & (updater::visits(layer) - 1);
    m.output("growth_offset", offset.sampled("offset", scan_start));

    let flows = m.wire("flows", Ty::BIT);
    let matched = Match::receive(layer, activity.ranks, sort.active(), flows);
    let settles = (sort.active() & matched.done).named("settles");
    let protecting = if layer.memory.protect {
        protect(layer, activity.ranks, had_winners, start, settles, clears)
    } else {
        m.bit(false)
    };
    let is_spared = protecting & !matched.is_right;
    let teaches = (matched.valid & matched.active & learns & !is_spared).named("teaches");
    flows.drive(!teaches | job.ready);
    activity.apply(layer, matched);

    let next_rank = m.wire("next_rank", Ty::BIT);
    let (rank, last_rank) = wrapping_counter("rank", layer.ranks(), next_rank);
    let at = activity.ranks.at(rank);
    let best_match = activity.best_match.select(rank, 1).named("rank_match");
    let has_best = (reinforce.active() & at.burst() & best_match.is_not(0)).named("has_best");
    let is_new = (seek.active() & at.burst() & best_match.is(0)).named("is_new");
    let advanced = (at.winner + 1) & (layer.memory.cells - 1);
    activity.collect(layer, RowAccess::writing(is_new, at.column, advanced));
    let reinforced = (reinforce.active() & (!has_best | job.ready)).named("reinforced");
    let sought = (seek.active() & !is_new) | (placed & !found) | (create.active() & job.ready);
    next_rank.drive(reinforced | sought);

    m.when(start, || collect.enter())
        .or_when(collected, || sort.enter())
        .or_when(settles & learns, || reinforce.enter())
        .or_when(reinforced & last_rank & had_winners, || seek.enter())
        .or_when(settles | (next_rank & last_rank), || idle.enter())
        .or_when(is_new, || search.enter())
        .or_when(found, || create.enter())
        .or_when(sought, || seek.enter());

    let (is_right, sorting) = (matched.is_right, sort.active());
    let learner = create.active().mux(place, activity.best_segment.select(rank, 1));
    job.valid.drive(teaches | has_best | create.active());
    m.output("job_segment", sorting.mux(matched.segment, learner));
    m.output("job_match", sorting.mux(matched.count, best_match));
    m.output("job_punishes", sorting & !is_right);
    m.output("job_creates", create.active());
    m.output("credit", teaches & job.ready & is_right & !protecting);
    m.output("place_start", is_new);
    m.output("place_owner", at.cell(layer));
    activity.ranks.output(layer);
    m.output(&layer.port("activity_settled"), settles.staged_reset("settled"));
    m.output("memory_busy", !idle.active());
    m.cover("a best segment is reinforced", has_best);
    m.cover("a match waits for the updater", !flows);
    m.finish()
}

/// Keeps the flag `lost`, and gives its value as the step began.
fn protect<'m>(
    layer: &LayerSizes,
    ranks: Ranks<'m>,
    had_winners: Signal<'m>,
    start: Signal<'m>,
    settles: Signal<'m>,
    clears: Signal<'m>,
) -> Signal<'m> {
    let m = start.builder();
    let lost = m.register("lost", Ty::BIT);
    let (loads, loaded) = HostPort::fixed(m, layer.table(LayerTableId::Lost)).registers(lost);
    m.when(clears, || lost.set(0)).or_when(loads, || lost.set(loaded)).or_when(settles, || {
        lost.set(had_winners & ranks.burst().sum().gt(ranks.predicted().sum()))
    });
    m.output("protecting", lost.sampled("protecting", start))
}

impl<'m> Match<'m> {
    /// Takes matches while `open`, through two stages that move when `flows`.
    fn receive(
        layer: &LayerSizes,
        ranks: Ranks<'m>,
        open: Signal<'m>,
        flows: Signal<'m>,
    ) -> Match<'m> {
        let m = open.builder();
        let offer = m.stream_in("match");
        offer.ready.drive(open & flows);
        m.output("owner_read", offer.fire);
        let [asked, valid] = ["asked", "owned"].map(|name| m.register_reset(name, Ty::BIT, 0));
        m.when(flows, || {
            asked.set(offer.fire);
            valid.set(asked);
        });
        let field = |name: &str, ty| {
            let input = m.input(&format!("match_{name}"), ty);
            input.sampled(&format!("asked_{name}"), flows).sampled(&format!("owned_{name}"), flows)
        };
        let (column, cell) = layer.split_cell(m.input("owner_cell", layer.cell()));
        let hits = (ranks.present() & ranks.column.is(column)).named("owns");
        Match {
            valid,
            segment: field("segment", layer.segment()),
            count: field("count", layer.slot_count()),
            active: field("active", Ty::BIT),
            hits: hits.sampled("hits", flows),
            is_right: hits.any().sampled("is_right", flows),
            cell: cell.sampled("owner", flows),
            done: m.input("matches_done", Ty::BIT) & !asked & !valid,
        }
    }
}

impl<'m> Activity<'m> {
    /// Makes the registers, which the host reaches and clearing empties.
    fn new(layer: &LayerSizes, clears: Signal<'m>) -> Activity<'m> {
        let m = clears.builder();
        let register = |name, ty: Ty| m.register(name, ty.lanes(layer.ranks()));
        let (state, column) = (register("states", STATE), register("columns", layer.column()));
        let ranks = Ranks { state, column, winner: register("winners", layer.winner()) };
        let mask = Ty::unsigned(layer.memory.cells as u32);
        let cells = register("cells", mask);

        let host = |id| HostPort::fixed(m, layer.table(id));
        let (loads, row) = host(LayerTableId::Active).registers(ranks.rows(layer));
        let bits = cells.cast(Ty::BIT.lanes(cells.ty().bits()));
        let (loads_cells, loaded_cells) = host(LayerTableId::ActiveCells).registers(bits);
        let loaded = Ranks::of_row(layer, row);
        for (register, loads, value) in [
            (state, loads, loaded.state),
            (column, loads, loaded.column),
            (ranks.winner, loads, loaded.winner),
            (cells, loads_cells, loaded_cells.cast(mask)),
        ] {
            register.set((!clears).mux(loads.mux(value, register), 0));
        }
        let best_match = register("best_matches", layer.slot_count());
        Activity {
            ranks,
            cells,
            best_match,
            best_segment: register("best_segments", layer.segment()),
        }
    }

    /// Makes the outputs `previous_*`, and gives whether there are previous winners.
    fn remember(self, layer: &LayerSizes, start: Signal<'m>) -> Signal<'m> {
        let m = start.builder();
        let goes_on = !m.input("step_reset", Ty::BIT);
        let keep = |name: &str, value: Signal<'m>| m.output(name, value.sampled(name, start));
        let columns = keep("previous_columns", self.ranks.column);
        keep("previous_cells", goes_on.mux(self.cells, 0));
        let winners = self.ranks.winner.sampled("previous_winners", start);
        m.output("previous_winners", layer.join_cell(columns, winners));
        keep("previous_present", self.ranks.present() & goes_on).any().named("had_winners")
    }

    /// Takes in the active columns, each bursting with the cell at its pointer as the winner.
    fn collect(self, layer: &LayerSizes, advance: RowAccess<'m>) {
        let m = advance.write.builder();
        let arrives = m.input("chosen_valid", Ty::BIT).staged_reset("arrives");
        let read = m.input("chosen_present", Ty::BIT);
        let column = m.input("chosen_column", layer.column());
        let access = RowAccess { read, index: read.mux(column, advance.index), ..advance };
        let pointer = Sweep::inputs(m).table(layer.table(LayerTableId::Pointers), access, None).row;
        let (present, column) = (read.staged("present"), column.staged("column"));
        let rank = one_hot(wrapping_counter("arrival", layer.ranks(), arrives).0, layer.ranks());
        let all_cells = m.constant(self.cells.ty().lanes(1), self.cells.ty().mask());
        m.when(arrives, || {
            for (register, value) in [
                (self.ranks.state, present.mux(m.constant(STATE, BURST), 0)),
                (self.ranks.column, column),
                (self.ranks.winner, present.mux(pointer, 0)),
                (self.cells, present.mux(all_cells, 0)),
                (self.best_match, m.constant(layer.slot_count(), 0)),
            ] {
                register.set(rank.mux(value, register));
            }
        });
    }

    /// Lets a match change its rank. A second time changes nothing, so a stall does no harm.
    fn apply(self, layer: &LayerSizes, matched: Match<'m>) {
        let (m, Ranks { state, winner, .. }) = (matched.valid.builder(), self.ranks);
        let burst = self.ranks.burst();
        let predicts = (matched.hits & matched.active).named("predicts");
        let is_best = matched.hits & burst & matched.count.gt(self.best_match);
        let wins = (is_best | (predicts & (burst | matched.cell.lt(winner)))).named("wins");
        let cell = one_hot(matched.cell, layer.memory.cells).cast(self.cells.ty().lanes(1));
        m.when(matched.valid, || {
            state.set(predicts.mux(m.constant(STATE, PREDICTED), state));
            self.cells.set(predicts.mux((!burst).mux(self.cells, 0) | cell, self.cells));
            winner.set(wins.mux(matched.cell, winner));
            self.best_match.set(is_best.mux(matched.count, self.best_match));
            self.best_segment.set(is_best.mux(matched.segment, self.best_segment));
        });
        let joins = predicts & !burst & (self.cells & cell).is(0);
        m.cover("a column has several active cells", matched.valid & joins.any());
    }
}
