//! PCG: how typical each column is of its temporal group, and from that a window's beliefs.
//!
//! With costs, a column's cost is its distance plus a penalty for being rare in its group. A
//! group's belief is its least cost, less the least of all, scaled and capped. Probabilities come
//! from a weight matrix, in `probability.rs`, and leave as costs too.
//!
//! Ports: `distance` in; `belief` out (`valid`, `costs`, `winner`), [`latency`] cycles after a
//! window's last distances. To learn: stream `winner` in, every [`WINNER_INTERVAL`] cycles at
//! most; `member` in; `pcg_start` and `pcg_done`, [`most_weighing_cycles`] apart at most.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::pcg_learner::Learner;
use super::state::TableId;
use super::{Sizes, probability};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::capped;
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
    if sizes.has_probabilities() {
        return probability::latency(sizes);
    }
    3 + member_tree(sizes).latency() + contest(sizes).latency()
}

/// The fewest cycles from one window's last distances to the next one's.
pub fn least_interval(sizes: &Sizes) -> usize {
    if sizes.has_probabilities() { probability::least_interval(sizes) } else { 1 }
}

/// The most cycles from `pcg_start` to `pcg_done`.
pub fn most_weighing_cycles(sizes: &Sizes) -> usize {
    6 * sizes.level.columns.capacity + 2 + Learner::weighing_latency(sizes)
}

/// A word of distances, and where it stands in its window's scan.
#[derive(Clone, Copy)]
pub(super) struct Distances<'m> {
    pub valid: Signal<'m>,
    pub first: Signal<'m>,
    pub last: Signal<'m>,
    pub used: Signal<'m>,
    pub values: Signal<'m>,
}

/// A window's cost for each group, and its winning group.
pub(super) struct Belief<'m> {
    pub valid: Signal<'m>,
    pub costs: Signal<'m>,
    pub winner: Signal<'m>,
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let lanes = sizes.level.parallel_columns;
    let job = if sizes.has_probabilities() {
        "weighs each column's Gaussian activation by its weight for each group, and turns\n\
         each group's share of the total"
    } else {
        "adds to each column's distance a penalty for being rare in its group, and turns\n\
         each group's least cost"
    };
    let cycles = latency(sizes);
    let m = Builder::new(
        "pcg",
        &format!("PCG: {job} into a belief, {cycles} cycles after a window's last distances."),
    );
    let next_valid = m.input("distance_next_valid", Ty::BIT);
    let next_word = m.input("distance_next_word", Ty::index(sizes.column_words()));
    let valid = m.input("distance_valid", Ty::BIT);
    let mut distances = Distances {
        valid,
        first: m.input("distance_first", Ty::BIT),
        last: m.input("distance_last", Ty::BIT),
        used: (m.input("distance_used", Ty::BIT.lanes(lanes)) & valid).named("used"),
        values: m.input("distance_values", sizes.distance().lanes(lanes)),
    };
    let count = m.input("column_count", sizes.column_count());

    let (zeroing, fresh) = zero_new_columns(&m, count);
    let zero = |id| RowAccess::writing(zeroing, fresh, m.constant(sizes.table(id).row, 0));
    let column_group = m.wire("column_group", sizes.group());
    let learner = (sizes.learns)
        .then(|| Learner::new(sizes, count, column_group, zero(TableId::Seen)))
        .transpose()?;
    let table = |id| {
        let (table, own) = (sizes.table(id), learner.as_ref().map(|learner| learner.access(id)));
        let own = Some(own.map_or(zero(id), |own| zero(id).or(own)));
        let words = WordAccess::reading(next_valid, next_word).filter(|_| table.used_in_inference);
        HostPort::new(&m, table, count).table(words.map_or(1, |_| lanes), own, words)
    };

    let belief = if sizes.has_probabilities() {
        let unused = m.constant(sizes.group(), 0);
        column_group.drive(if sizes.learns { table(TableId::Groups).row } else { unused });
        probability::belief(sizes, distances, table(TableId::GroupWeights).word)?
    } else {
        let (groups, penalties) = (table(TableId::Groups), table(TableId::Penalties));
        column_group.drive(groups.row);
        if sizes.marks_forgotten() {
            distances.used = (distances.used & !table(TableId::Forgotten).word).named("remembered");
        }
        cost_belief(sizes, distances, groups.word, penalties.word)?
    };
    m.output("belief_valid", belief.valid);
    m.output("belief_costs", belief.costs);
    m.output("belief_winner", belief.winner);
    m.output("busy", zeroing | learner.map_or(m.bit(false), |learner| learner.busy));
    m.cover("an image meets no column", valid & !distances.used.any());
    m.finish()
}

/// `groups` and `penalties` are those of the columns whose distances these are.
fn cost_belief<'m>(
    sizes: &Sizes,
    distances: Distances<'m>,
    groups: Signal<'m>,
    penalties: Signal<'m>,
) -> Result<Belief<'m>> {
    let (m, level, cost) = (groups.builder(), sizes.level, sizes.cost());
    let Distances { valid, first, last, used, values } = distances;
    let costs = values.resize(cost.width) + penalties.resize(cost.width);
    let tree_cycles = 1 + member_tree(sizes).latency();
    let minima = m.instances("minimum", group_minimum(sizes)?, level.groups.count);
    minima
        .connect("own_group", m.lane_numbers(level.groups.count))
        .connect("groups", used.mux(groups, 0).staged("groups"))
        .connect("costs", used.mux(costs, cost.mask()).staged("costs"))
        .connect("valid", valid.delayed_reset("valid", tree_cycles))
        .connect("first", first.delayed("first", tree_cycles));

    let (least, winner) = contest(sizes).build("best", minima.output("least"));
    let group_costs = minima.output("least").delayed("group_costs", contest(sizes).latency());
    let worst = sizes.belief().mask();
    let excess = capped((group_costs - least).named("excess") >> level.belief.shift, worst);
    Ok(Belief {
        valid: (valid & last).delayed_reset("last", latency(sizes)),
        costs: group_costs.is_not(cost.mask()).mux(excess, worst).staged("beliefs"),
        winner: winner.staged("winner"),
    })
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

/// Whether a new column's entries are being zeroed, and that column.
fn zero_new_columns<'m>(m: &'m Builder, count: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
    let zeroed = m.register_reset("zeroed_columns", count.ty(), 0);
    let zeroing = zeroed.is_not(count).named("zeroing");
    m.when(m.input("column_forget", Ty::BIT), || zeroed.set(0))
        .or_when(zeroing, || zeroed.set(zeroed + 1));
    (zeroing, zeroed)
}
