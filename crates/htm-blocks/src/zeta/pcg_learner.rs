//! The learning side of the PCG: counts wins, records groups, and works out penalties or weights.
//!
//! That takes two passes: the first finds each group's commonest column, and the second compares
//! every column with it.

use anyhow::Result;
use netlist::{Signal, Ty};

use super::Sizes;
use super::state::TableId;
use crate::bus::state_port::HostPort;
use crate::divider;
use crate::parts::numbers::{floor_log2, one_hot, saturating_increment, scaled};
use crate::parts::table::RowAccess;
use crate::parts::wiring::prefixed;

pub(super) struct Learner<'m> {
    groups: RowAccess<'m>,
    forgotten: RowAccess<'m>,
    /// To the penalties or the weights.
    weighed: RowAccess<'m>,
    pub busy: Signal<'m>,
}

impl<'m> Learner<'m> {
    /// Cycles from comparing a column with its group's commonest to writing the outcome.
    pub fn weighing_latency(sizes: &Sizes) -> usize {
        if sizes.has_probabilities() { 1 + sizes.level.pcg.weight_bits as usize } else { 0 }
    }

    /// Its access to one of the block's tables.
    pub fn access(&self, id: TableId) -> RowAccess<'m> {
        match id {
            TableId::Groups => self.groups,
            TableId::Forgotten => self.forgotten,
            _ => self.weighed,
        }
    }

    /// `column_group` is the row read from the groups, and `zero` clears a new column's wins.
    pub fn new(
        sizes: &Sizes,
        count: Signal<'m>,
        column_group: Signal<'m>,
        zero: RowAccess<'m>,
    ) -> Result<Learner<'m>> {
        let (m, level) = (count.builder(), sizes.level);
        let winner = m.stream_in("winner");
        let winner_column = m.input("winner_column", sizes.column());
        let member = RowAccess::writing(
            m.input("member_valid", Ty::BIT),
            m.input("member_column", sizes.column()),
            m.input("member_group", sizes.group()),
        );
        let start = m.input("pcg_start", Ty::BIT) & sizes.level_input(m).is(sizes.index);
        let (_, [idle, raise, store, read, capture, apply]) =
            m.fsm("state", ["idle", "raise", "store", "read", "capture", "apply"]);
        winner.ready.drive(idle.active() & !zero.write);

        let stored = m.wire("stored", zero.data.ty());
        let seen = stored.sampled("seen", raise.active() | capture.active());
        let group = column_group.sampled("group", capture.active());
        let magnitude =
            if sizes.has_probabilities() { seen } else { floor_log2(seen).named("magnitude") };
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

        let mut counting = RowAccess {
            read: winner.fire | read.active(),
            write: store.active(),
            index: idle.active().mux(winner_column, column),
            data: saturating_increment(seen),
        };
        let least_seen = level.columns.forget_below;
        if least_seen > 0 {
            let asked = m.input("member_asked", Ty::BIT).doc("is `member_column` rare?");
            counting = counting.or(RowAccess {
                read: asked,
                write: m.bit(false),
                index: member.index,
                ..counting
            });
            m.output("member_rare", stored.lt(least_seen).staged("member_rare"))
                .doc("from two cycles after asking");
        }
        let table = HostPort::new(m, sizes.table(TableId::Seen), count);
        stored.drive(table.table(1, Some(zero.or(counting)), None).row);
        m.cover("a column's count of wins saturates", store.active() & seen.is(seen.ty().mask()));

        let weighing = (apply.active() & comparing).named("weighing");
        let (rare, latency) = (seen.lt(least_seen), Learner::weighing_latency(sizes));
        let weighed = if sizes.has_probabilities() {
            let bits = level.pcg.weight_bits;
            let divider = prefixed("weight_", divider::build(seen.width(), bits)?);
            let divider = (m.instance("divider", divider))
                .connect("valid", weighing.staged_reset("weighing"))
                .connect("dividend", divider::full_scale(seen, bits).sampled("dividend", weighing))
                .connect("divisor", peak.max(1).sampled("divisor", weighing));
            let own = one_hot(group.delayed("group", latency), level.groups.count);
            let weights =
                (own & !rare.delayed("rare", latency)).mux(divider.output("quotient").max(1), 0);
            let (valid, column) =
                (divider.output("quotient_valid"), column.delayed("column", latency));
            RowAccess::writing(valid, column, weights.named("new_weights"))
        } else {
            let penalty =
                scaled(peak - magnitude, level.pcg.penalty as usize, sizes.penalty().width);
            RowAccess::writing(weighing, column, (!rare).mux(penalty, 0).named("penalty"))
        };
        let finished = (weighing & last).delayed_reset("finished", latency);
        m.output("pcg_done", (start & count.is(0)) | finished);

        let fetch = RowAccess { read: read.active(), write: m.bit(false), index: column, ..member };
        Ok(Learner {
            groups: member.or(fetch),
            forgotten: RowAccess::writing(weighing, column, rare),
            weighed,
            busy: !idle.active(),
        })
    }
}
