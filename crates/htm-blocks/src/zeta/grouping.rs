//! Greedy grouping: partitions the columns into temporal groups by their TAM.
//!
//! All the work is passes over the columns. `sum` adds up one column's TAM row. `seed` finds the
//! free column with the largest such sum. `grow` adds the newest member's row to each free column's
//! link to the group, and finds the strongest; with top neighbours, it reads the row of the member
//! whose turn it is. `adopt` finds a leftover's strongest grouped neighbour.
//!
//! Ports: `grouping_start` and `grouping_done`; `column_count`; the TAM's read port `pair`;
//! `member` out (`valid`, `column`, `group`), once for each column; `member_asked` and
//! `member_rare`, if rare columns are forgotten. Latency: [`most_cycles`].

use std::sync::Arc;

use anyhow::Result;
use htm_config::Growth;
use netlist::{Builder, MemoryRole, Module, Ty, bits_for};

use super::Sizes;
use super::tam::READ_LATENCY;
use super::turns::{Growing, Turns};
use crate::parts::numbers::pulse_line;
use crate::parts::table::{RowAccess, Table};

/// Cycles from a pass's last column to acting on its result.
const PASS_LATENCY: usize = READ_LATENCY + 2;

/// The most cycles from start to done.
pub fn most_cycles(sizes: &Sizes) -> usize {
    let columns = sizes.level.columns.capacity;
    let pass = |cycles_per_column| columns * cycles_per_column + PASS_LATENCY + 1;
    // A column takes a sum, then a seed or nothing, then a grow or an adopt. Only a leftover or a
    // group's first column needs a seed, and a leftover's two passes are quicker than one grow.
    // With top neighbours, a member takes the pass that finds it and the one that ends its turn.
    let turns = if sizes.level.groups.growth == Growth::TopNeighbours { 2 } else { 0 };
    columns * (pass(1) + pass(2) + PASS_LATENCY + 1 + turns)
        + (sizes.level.groups.count + 1) * pass(1)
}

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (level, column) = (sizes.level, sizes.column());
    let m = Builder::new(
        "grouping",
        "Greedy grouping: seeds each temporal group with the best-connected free column, grows it\n\
         by the strongest links, and lets each leftover follow its strongest neighbour.",
    );
    let start = m.input("grouping_start", Ty::BIT) & sizes.level_input(&m).is(sizes.index);
    let count = m.input("column_count", sizes.column_count());
    let pair_count = m.input("pair_count", Ty::unsigned(level.tam.count_bits));
    let (_, [idle, sum, seed, join, grow, adopt]) =
        m.fsm("state", ["idle", "sum", "seed", "enrol", "grow", "adopt"]);

    let most = |columns: usize| bits_for(columns as u64 * pair_count.ty().mask());
    let strength = Ty::unsigned(most(level.columns.capacity));
    let sums_links = level.groups.growth == Growth::SummedLinks;
    let link_bits = if sums_links { most(level.groups.max_size) } else { 0 };
    let link = Ty::unsigned(link_bits.max(sizes.group().width));
    let linking = if sums_links { grow.active() } else { m.bit(false) };
    let [free, member, leftover] = [("FREE", 0), ("MEMBER", 1), ("LEFTOVER", 2)]
        .map(|(name, code)| m.constant(Ty::unsigned(2), code).named(name));

    let subject = m.register("subject", column).doc("the column whose TAM row is read");
    let groups = m.register("groups", Ty::up_to(level.groups.count)).doc("groups finished");
    let size =
        m.register("size", Ty::up_to(level.groups.max_size)).doc("members of the growing group");
    let scanning = m.register_reset("scanning", Ty::BIT, 0);
    let other = m.register_reset("other", column, 0).doc("the column that the pass is at");

    // Summing links writes each entry back, so it reads only in every other cycle.
    let resting = m.register_reset("resting", Ty::BIT, 0);
    let step = (scanning & !resting).named("step");
    resting.set(step & linking);
    let last_column = (count - 1).resize(column.width).named("last_column");
    let last = other.is(last_column).named("last_other");
    m.when(step, || {
        other.set((!last).mux(other + 1, 0));
        scanning.set(!last);
    });
    let valid = pulse_line("step", step, READ_LATENCY + 1);
    let pass_done = (step & last).delayed_reset("last_step", PASS_LATENCY);
    let read_column = other.delayed("other", READ_LATENCY - 2);
    let candidate = read_column.delayed("candidate", 3);

    // An entry is {status, row sum, link}. A member's link holds its group.
    let stored = m.wire("stored", Ty::unsigned(2 + strength.width + link.width));
    let entry = stored.staged("entry");
    let status = (entry >> (strength.width + link.width)).named("status");
    let row_sum = entry.bits(link.width, strength.width).named("row_sum");
    let old_link = entry.resize(link.width).named("old_link");
    let new_link =
        (size.is_not(1).mux(old_link, 0) + pair_count.resize(link.width)).named("new_link");
    let tally = linking.mux(new_link.resize(strength.width), pair_count.resize(strength.width));
    let value = seed.active().mux(row_sum, tally).staged("value");
    let eligible = status.is(adopt.active().mux(member, free)).staged("eligible");
    let kept_sum = row_sum.staged("kept_sum");
    let kept_link = linking.mux(new_link, old_link).staged("kept_link");

    let found = m.register("found", Ty::BIT);
    let best = m.register("best", strength).doc("the largest value so far, or the row sum so far");
    let best_column = m.register("best_column", column);
    let best_group = m.register("best_group", sizes.group());
    let best_sum = m.register("best_sum", strength);
    m.when(idle.active() | pass_done, || {
        found.set(0);
        best.set(0);
    })
    .or_when(valid[5] & sum.active(), || best.set(best + value))
    .or_when(valid[5] & eligible & (!found | value.gt(best)), || {
        found.set(1);
        best.set(value);
        best_column.set(candidate);
        best_sum.set(kept_sum);
        best_group.set(kept_link.resize(best_group.width()));
    });

    let undersized = found & size.lt(level.groups.min_size);
    let turns = (!sums_links).then(|| {
        let growing = Growing {
            seeded: seed.active() & pass_done,
            joining: join.active(),
            judged: grow.active() & pass_done,
            size,
            found,
            undersized,
            best,
            best_column,
            best_sum,
        };
        Turns::new(sizes, growing)
    });
    if let Some(turns) = &turns {
        m.when(turns.recalling, || scanning.set(1));
    }

    let next_group = || {
        scanning.set(1);
        groups.set(groups + 1);
        seed.enter();
    };
    let empty = count.is(0).named("empty");
    idle.run(|| {
        m.when(start & !empty, || {
            subject.set(0);
            groups.set(0);
            scanning.set(1);
            sum.enter();
        });
    });
    sum.run(|| {
        m.when(pass_done, || {
            scanning.set(1);
            m.when(subject.is(last_column), || seed.enter()).otherwise(|| subject.set(subject + 1));
        });
    });
    seed.run(|| {
        m.when(pass_done, || {
            subject.set(best_column);
            size.set(0);
            m.when(!found, || idle.enter())
                .or_when(groups.is_not(level.groups.count), || join.enter())
                .otherwise(|| {
                    scanning.set(1);
                    adopt.enter();
                });
        });
    });
    join.run(|| {
        size.set(size + 1);
        m.when(size.is(level.groups.max_size - 1), next_group).otherwise(|| {
            scanning.set(u32::from(sums_links));
            grow.enter();
        });
    });
    grow.run(|| {
        m.when(pass_done, || {
            let joins = turns.as_ref().map_or(best.is_not(0) | undersized, |turns| turns.accepted);
            let ended = m.when(joins, || {
                subject.set(best_column);
                join.enter();
            });
            match &turns {
                Some(turns) => _ = ended.or_when(!turns.passes_on, next_group),
                None => ended.otherwise(next_group),
            }
        });
    });
    adopt.run(|| {
        m.when(pass_done, || {
            scanning.set(1);
            seed.enter();
        });
    });

    let group = groups.resize(sizes.group().width).named("group");
    let adopted = (adopt.active() & pass_done).named("adopted");
    // A forgotten column is settled at once, like a leftover of group 0.
    let mut rare = m.bit(false);
    if level.columns.forget_below > 0 {
        m.output("member_asked", sum.active() & step & last);
        rare = sum.active() & m.input("member_rare", Ty::BIT);
    }
    let new_status =
        (sum.active() & !rare).mux(free, join.active().mux(member, leftover)).named("new_status");
    let verdict = RowAccess::writing(
        (sum.active() & pass_done) | join.active() | adopted,
        subject,
        new_status.above(best).above(group.resize(link.width)),
    );
    let relinking = (valid[5] & linking & eligible).named("relinking");
    let pass = RowAccess {
        read: valid[2] & !sum.active(),
        write: relinking,
        index: relinking.mux(candidate, read_column),
        data: free.above(kept_sum).above(kept_link),
    };
    let table = Table {
        name: "sums",
        doc: "For each column: whether it is grouped, its TAM row sum, and its link to the group.",
        role: MemoryRole::Buffer,
        rows: level.columns.capacity,
        rows_per_word: 1,
        row: stored.ty(),
    };
    stored.drive(table.build(&m, verdict.or(pass), None).row);

    m.output("pair_valid", step & !seed.active());
    m.output("pair_a", turns.map_or(subject, |turns| grow.active().mux(turns.leader, subject)));
    m.output("pair_b", other);
    m.output("member_valid", join.active() | adopted | (rare & pass_done));
    m.output("member_column", subject);
    m.output("member_group", (join.active() | rare).mux(group, best_group));
    m.output("grouping_done", (start & empty) | (seed.active() & pass_done & !found));
    m.cover("a group stops for lack of links", grow.active() & pass_done & best.is(0) & found);
    m.cover("a rare column is forgotten", rare & pass_done);
    m.cover("a leftover has no grouped neighbour", adopted & best.is(0));
    m.finish()
}
