//! Each segment's owner and use, and the search for a new segment's place.
//!
//! Ports: `pool_count`; `owner_*`, a read that is answered in the next cycle; the pulse `credit`,
//! which counts a use of `job_segment`; the pulse `place_start`, with `place_owner`, which
//! `place_done` answers with `place_found` and `place_segment`; `probe_draw` and `memory_random`.
//! Latency: 3 cycles for a credit; 1 for a place at the end of the pool, and up to
//! [`MOST_SEARCH_CYCLES`] for another.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::state::LayerTableId;
use super::{LayerSizes, clear, random};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{saturating_increment, scaled};
use crate::parts::table::RowAccess;

const PROBES: usize = 16;
/// Cycles from `place_start` to `place_done`, if the last probe finds the place.
pub(super) const MOST_SEARCH_CYCLES: usize = 4 * PROBES + 1;

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("pool"),
        "Keeps each segment's owner and use, and finds places for new segments.",
    );
    let (capacity, width) = (layer.memory.segments, layer.segment().width);
    let credit = m.input("credit", Ty::BIT);
    let credited = m.input("job_segment", layer.segment());
    let start = m.input("place_start", Ty::BIT);
    let random = m.input("memory_random", random::NUMBER);

    let count = m.register_reset("count", layer.segment_count(), 0);
    let in_use = m.register("in_use", count.ty()).doc("segments of use above 0");
    let segment = m.register("segment", layer.segment());
    let probes = m.register("probes", Ty::index(PROBES));
    let (_, [idle, recall, reward, draw, aim, look, judge, claim]) =
        m.fsm("state", ["idle", "recall", "reward", "draw", "aim", "look", "judge", "claim"]);

    let table = layer.table(LayerTableId::Uses);
    let (write, data) = (m.wire("changes_use", Ty::BIT), m.wire("new_use", table.row));
    let access = RowAccess { read: recall.active() | look.active(), write, index: segment, data };
    let uses = HostPort::new(&m, table, count).table(1, Some(access), None).row;
    let is_unused = uses.is(0).named("is_unused");
    let is_crowded = in_use.gt(3 * capacity / 4).named("is_crowded");
    let ages = (judge.active() & !is_unused & is_crowded).named("ages");
    let gives_up = (judge.active() & !is_unused & probes.is(PROBES - 1)).named("gives_up");
    write.drive(reward.active() | ages | claim.active());
    data.drive(reward.active().mux(saturating_increment(uses), judge.active().mux(uses - 1, 0)));

    idle.run(|| {
        m.when(credit, || {
            segment.set(credited);
            recall.enter();
        })
        .or_when(start & count.is(capacity), || {
            probes.set(0);
            draw.enter();
        })
        .or_when(start, || {
            segment.set(count.resize(width));
            count.set(count + 1);
            claim.enter();
        });
    });
    recall.run(|| reward.enter());
    reward.run(|| {
        m.when(is_unused, || in_use.set(in_use + 1));
        idle.enter();
    });
    draw.run(|| aim.enter());
    aim.run(|| {
        segment.set(scaled(random >> 16, capacity, 16 + width) >> 16);
        look.enter();
    });
    look.run(|| judge.enter());
    judge.run(|| {
        probes.set(probes + 1);
        m.when(is_crowded & uses.is(1), || in_use.set(in_use - 1));
        m.when(is_unused, || claim.enter())
            .or_when(gives_up, || idle.enter())
            .otherwise(|| draw.enter());
    });
    claim.run(|| idle.enter());

    let table = layer.table(LayerTableId::Pool);
    let loads = m.input(&table.port("write"), Ty::BIT);
    let loaded = m.input(&table.port("wdata"), table.row).resize(count.width());
    m.output(&table.port("rdata"), m.join(&[count, in_use]).resize(table.row.width));
    m.when(clear::start(&m), || [count, in_use].iter().for_each(|part| part.set(0))).or_when(
        loads,
        || {
            count.set(loaded.lane(0));
            in_use.set(loaded.lane(1));
        },
    );

    let mut read = m.input("owner_read", Ty::BIT);
    if layer.is_assisted() {
        read = read | m.input("assist_owner_read", Ty::BIT);
    }
    let access = RowAccess {
        read,
        write: claim.active(),
        index: claim.active().mux(segment, m.input("match_segment", layer.segment())),
        data: m.input("place_owner", layer.cell()),
    };
    let owners = HostPort::new(&m, layer.table(LayerTableId::Owners), count);
    m.output("owner_cell", owners.table(1, Some(access), None).row);
    m.output("pool_count", count);
    m.output("probe_draw", draw.active());
    m.output("place_done", claim.active() | gives_up.staged_reset("gave_up"));
    m.output("place_found", claim.active());
    m.output("place_segment", segment);
    m.output("pool_busy", !idle.active());
    m.cover("a segment is replaced", judge.active() & is_unused);
    m.cover("a probe lowers a use", ages);
    m.cover("a new segment finds no place", gives_up);
    m.cover("a use saturates", reward.active() & uses.is(3));
    m.finish()
}
