//! Growth by top neighbours: the members of a group take turns, in the order of joining, to bring
//! in the free columns that most often follow them.

use netlist::{MemoryRole, Signal, Ty};

use super::Sizes;
use crate::parts::table::{RowAccess, Table};

/// What the grouping shows of the group that it grows.
pub(super) struct Growing<'m> {
    /// A pass has looked for a seed.
    pub seeded: Signal<'m>,
    /// The best column becomes a member.
    pub joining: Signal<'m>,
    /// A pass has read the leader's row.
    pub judged: Signal<'m>,
    pub size: Signal<'m>,
    /// That pass met a free column.
    pub found: Signal<'m>,
    /// And the group must take it.
    pub undersized: Signal<'m>,
    /// That column's count to the leader, its number and its row sum.
    pub best: Signal<'m>,
    pub best_column: Signal<'m>,
    pub best_sum: Signal<'m>,
}

pub(super) struct Turns<'m> {
    /// The leader is being read, so a pass can start in the next cycle.
    pub recalling: Signal<'m>,
    /// The member whose turn it is.
    pub leader: Signal<'m>,
    /// When judged: the best column joins.
    pub accepted: Signal<'m>,
    /// Or else: another member has its turn.
    pub passes_on: Signal<'m>,
}

impl<'m> Turns<'m> {
    pub fn new(sizes: &Sizes, growing: Growing<'m>) -> Turns<'m> {
        let Growing { seeded, joining, judged, size, found, undersized, best, .. } = growing;
        let (m, groups) = (size.builder(), sizes.level.groups);
        let turn = m.register("turn", size.ty()).doc("the leader's place in the group");
        let picks = m.register("picks", Ty::index(groups.neighbours)).doc("brought in this turn");
        let recalling = m.register_reset("recalling", Ty::BIT, 0);

        let joiner = growing.best_sum.above(growing.best_column);
        let table = Table {
            name: "members",
            doc: "The growing group's columns and their row sums, in the order of joining.",
            role: MemoryRole::Buffer,
            rows: groups.max_size,
            rows_per_word: 1,
            row: joiner.ty(),
        };
        let index = joining.mux(size, turn);
        let access = RowAccess { read: recalling, write: joining, index, data: joiner };
        let member = table.build(m, access, None).row;
        let leader_sum = (member >> sizes.column().width).named("leader_sum");

        // The normalised count is not 0, with no need to divide.
        let count = best.resize(sizes.level.tam.count_bits) << groups.link_bits;
        let width = count.width().max(leader_sum.width());
        let holds = (count.is_not(0) & count.resize(width).ge(leader_sum.resize(width)))
            .named("link_holds");
        let accepted = (holds | undersized).named("accepted");
        let passes_on = (found & !accepted & (turn + 1).is_not(size)).named("passes_on");

        m.when(seeded, || {
            turn.set(0);
            picks.set(0);
        })
        .or_when(judged & accepted & picks.is_not(groups.neighbours - 1), || picks.set(picks + 1))
        .or_when(judged, || {
            turn.set(turn + 1);
            picks.set(0);
        });
        recalling.set((joining & size.is_not(groups.max_size - 1)) | (judged & passes_on));
        m.cover("a link is too weak to hold", judged & count.is_not(0) & !holds);
        m.cover("a turn passes to the next member", judged & passes_on);
        let leader = member.resize(sizes.column().width).named("leader");
        Turns { recalling, leader, accepted, passes_on }
    }
}
