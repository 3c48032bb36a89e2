//! PCG: how typical each column is of its temporal group, and from that a window's beliefs.
//!
//! A column's cost is its distance plus a penalty for being rare in its group. A group's belief
//! is its least cost, less the least of all, scaled and capped.
//!
//! Ports: `distance` in; `belief` out (`valid`, `costs`, `winner`), [`latency`] cycles after a
//! window's last distances. To learn: stream `winner` in, every [`WINNER_INTERVAL`] cycles at
//! most; `member` in; `pcg_start` and `pcg_done`, [`most_weighing_cycles`] apart at most.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{capped, floor_log2, one_hot, saturating_increment, scaled};
use crate::parts::table::{RowAccess, WordAccess};
use crate::parts::tree::{ArgMin, Tree, running_min};

/// Cycles to count one win.
pub const WINNER_INTERVAL: usize = 3;

fn member_tree(sizes: &Sizes) -> Tree {
    Tree::min(sizes.level.parallel_columns, sizes.cost().width)
}

fn contest(sizes: &Sizes) -> ArgMin {
    ArgMin::new(sizes.level.groups.count, sizes.cost().width)
}

/// Cycles from a window's last distances to its beliefs.
pub fn latency(sizes: &Sizes) -> usize {
    3 + member_tree(sizes).latency() + contest(sizes).latency()
}

/// The most cycles from `pcg_start` to `pcg_done`.
pub fn most_weighing_cycles(sizes: &Sizes) -> usize {
    6 * sizes.level.columns.capacity + 2
}

/// The least cost among one group's columns.
fn group_minimum(sizes: &Sizes) -> Result<Arc<Module>> {
    let (lanes, tree) = (sizes.level.parallel_columns, member_tree(sizes));
    let m = Builder::new(
        "group_minimum",
        "The least cost among one temporal group's columns; all ones if it has none.",
    );
    let own = m.input("own_group", sizes.group());
    let groups = m.input("groups", sizes.group().lanes(lanes));
    let costs = m.input("costs", sizes.cost().lanes(lanes));
    let late = format!("{} cycles after the costs", tree.latency());
    let (valid, first) =
        (m.input("valid", Ty::BIT).doc(&late), m.input("first", Ty::BIT).doc(&late));
    let members = groups.is(own).mux(costs, sizes.cost().mask()).named("member_cost");
    m.output("least", running_min("least", tree.build("word_least", members), valid, first));
    m.finish()
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (level, cost) = (sizes.level, sizes.cost());
    let lanes = level.parallel_columns;
    let m = Builder::new(
        "pcg",
        &format!(
            "PCG: adds to each column's distance a penalty for being rare in its group, and turns\n\
             each group's least cost into a belief, {} cycles after a window's last distances.",
            latency(sizes)
        ),
    );
    let next_valid = m.input("distance_next_valid", Ty::BIT);
    let next_word = m.input("distance_next_word", Ty::index(sizes.column_words()));
    let valid = m.input("distance_valid", Ty::BIT);
    let (first, last) = (m.input("distance_first", Ty::BIT), m.input("distance_last", Ty::BIT));
    let used = (m.input("distance_used", Ty::BIT.lanes(lanes)) & valid).named("used");
    let distances = m.input("distance_values", sizes.distance().lanes(lanes));
    let count = m.input("column_count", sizes.column_count());

    let (zeroing, fresh) = zero_new_columns(&m, count);
    let zero = |ty| RowAccess::writing(zeroing, fresh, m.constant(ty, 0));
    let column_group = m.wire("column_group", sizes.group());
    let learner = sizes
        .learns
        .then(|| Learner::new(sizes, count, column_group, zero(sizes.table(TableId::Seen).row)));
    let table = |id, own| {
        let table = sizes.table(id);
        let own = Option::map_or(own, zero(table.row), |own| zero(table.row).or(own));
        HostPort::new(&m, table, count).table(
            lanes,
            Some(own),
            WordAccess::reading(next_valid, next_word),
        )
    };
    let groups = table(TableId::Groups, learner.map(|learner| learner.group_access));
    let penalties = table(TableId::Penalties, learner.map(|learner| learner.penalty_access));
    column_group.drive(groups.row);

    let costs = distances.resize(cost.width) + penalties.word.resize(cost.width);
    let tree_cycles = 1 + member_tree(sizes).latency();
    let minima = m.instances("minimum", group_minimum(sizes)?, level.groups.count);
    minima
        .connect("own_group", m.lane_numbers(level.groups.count))
        .connect("groups", used.mux(groups.word, 0).staged("groups"))
        .connect("costs", used.mux(costs, cost.mask()).staged("costs"))
        .connect("valid", valid.delayed_reset("valid", tree_cycles))
        .connect("first", first.delayed("first", tree_cycles));

    let (least, winner) = contest(sizes).build("best", minima.output("least"));
    let group_costs = minima.output("least").delayed("group_costs", contest(sizes).latency());
    let worst = sizes.belief().mask();
    let excess = capped((group_costs - least).named("excess") >> level.belief.shift, worst);
    m.output("belief_valid", (valid & last).delayed_reset("last", latency(sizes)));
    m.output("belief_costs", group_costs.is_not(cost.mask()).mux(excess, worst).staged("beliefs"));
    m.output("belief_winner", winner.staged("winner"));
    m.output("busy", zeroing | learner.map_or(m.bit(false), |learner| learner.busy));
    m.cover("an image meets no column", valid & !used.any());
    m.finish()
}

/// Whether a new column's entries are being zeroed, and that column.
fn zero_new_columns<'m>(m: &'m Builder, count: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
    let zeroed = m.register_reset("zeroed_columns", count.ty(), 0);
    let zeroing = zeroed.is_not(count).named("zeroing");
    m.when(m.input("column_forget", Ty::BIT), || zeroed.set(0))
        .or_when(zeroing, || zeroed.set(zeroed + 1));
    (zeroing, zeroed)
}

/// Counts wins, records groups, and works out the penalties in two passes: the first finds each
/// group's commonest column, and the second compares every column with it.
#[derive(Clone, Copy)]
struct Learner<'m> {
    group_access: RowAccess<'m>,
    penalty_access: RowAccess<'m>,
    busy: Signal<'m>,
}

impl<'m> Learner<'m> {
    fn new(
        sizes: &Sizes,
        count: Signal<'m>,
        column_group: Signal<'m>,
        zero: RowAccess<'m>,
    ) -> Learner<'m> {
        let (m, level) = (count.builder(), sizes.level);
        let winner = m.stream_in("winner");
        let winner_column = m.input("winner_column", sizes.column());
        let member = RowAccess::writing(
            m.input("member_valid", Ty::BIT),
            m.input("member_column", sizes.column()),
            m.input("member_group", sizes.group()),
        );
        let start = m.input("pcg_start", Ty::BIT);
        let (_, [idle, raise, store, read, capture, apply]) =
            m.fsm("state", ["idle", "raise", "store", "read", "capture", "apply"]);
        winner.ready.drive(idle.active() & !zero.write);

        let stored = m.wire("stored", zero.data.ty());
        let seen = stored.sampled("seen", raise.active() | capture.active());
        let group = column_group.sampled("group", capture.active());
        let magnitude = floor_log2(seen).named("magnitude");
        let peaks = m
            .register("peaks", magnitude.ty().lanes(level.groups.count))
            .doc("each group's largest magnitude");
        let peak = peaks.select(group, 1).named("peak");
        let column = m.register("column", sizes.column());
        let comparing = m.register("comparing", Ty::BIT).doc("this is the second pass");
        let last = column.is((count - 1).resize(column.width())).named("last_column");

        idle.run(|| {
            m.when(winner.fire, || {
                column.set(winner_column);
                raise.enter();
            })
            .or_when(start & count.is_not(0), || {
                column.set(0);
                comparing.set(0);
                peaks.set(0);
                read.enter();
            });
        });
        raise.run(|| store.enter());
        store.run(|| idle.enter());
        read.run(|| capture.enter());
        capture.run(|| apply.enter());
        apply.run(|| {
            peaks.set(one_hot(group, level.groups.count).mux(peak.max(magnitude), peaks));
            column.set((!last).mux(column + 1, 0));
            comparing.set(comparing | last);
            m.when(comparing & last, || idle.enter()).otherwise(|| read.enter());
        });

        let counting = RowAccess {
            read: winner.fire | read.active(),
            write: store.active(),
            index: idle.active().mux(winner_column, column),
            data: saturating_increment(seen),
        };
        let table = HostPort::new(m, sizes.table(TableId::Seen), count);
        stored.drive(table.table(1, Some(zero.or(counting)), None).row);
        let weighing = (apply.active() & comparing).named("weighing");
        m.output("pcg_done", (start & count.is(0)) | (weighing & last));
        m.cover("a column's count of wins saturates", store.active() & seen.is(seen.ty().mask()));

        let penalty = scaled(peak - magnitude, level.pcg.penalty as usize, sizes.penalty().width);
        Learner {
            group_access: member.or(RowAccess {
                read: read.active(),
                write: m.bit(false),
                index: column,
                ..member
            }),
            penalty_access: RowAccess::writing(weighing, column, penalty.named("penalty")),
            busy: !idle.active(),
        }
    }
}
