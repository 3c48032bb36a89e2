//! Changes one segment: reinforces it, punishes it or makes it anew, and grows its synapses.
//!
//! Ports: stream `job` in (`segment`, `match`, `punishes`, `creates`); `slots_*`; the previous
//! winners, and `growth_offset`; `updater_busy`. Latency: [`JOB_CYCLES`], and a cycle for each rank
//! that growth visits.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty};

use super::LayerSizes;
use super::sizes::PERMANENCE;
use crate::parts::numbers::{lowered, lowest_lane, raised};

/// Cycles from one job to the next, without growth.
pub(super) const JOB_CYCLES: usize = 4;

/// Q: the ranks that growth may visit.
pub(super) fn visits(layer: &LayerSizes) -> usize {
    layer.ranks().next_power_of_two()
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("updater"),
        "Reads a segment, moves its permanences, grows a synapse a cycle, and writes it back.",
    );
    let (keys, slots, last_rank) = (layer.memory, layer.memory.synapses, visits(layer) - 1);
    let job = m.stream_in("job");
    let field = |name: &str, ty| m.input(&format!("job_{name}"), ty).sampled(name, job.fire);
    let (segment, matched) =
        (field("segment", layer.segment()), field("match", layer.slot_count()));
    let (punishes, creates) = (field("punishes", Ty::BIT), field("creates", Ty::BIT));
    let old_sources = m.input("slots_sources", layer.cell().lanes(slots));
    let old_distal = m.input("slots_distal", PERMANENCE.lanes(slots));
    let old_lit = m.input("slots_lit", Ty::BIT.lanes(slots));
    let had_winner = m.input("previous_present", Ty::BIT.lanes(layer.ranks()));
    let winners = m.input("previous_winners", layer.cell().lanes(layer.ranks()));
    let offset = m.input("growth_offset", layer.rank());

    let protecting = layer.protecting(&m);

    let (_, [idle, fetch, compare, adjust, grow, store]) =
        m.fsm("state", ["idle", "fetch", "compare", "adjust", "grow", "store"]);
    let sources = m.register("sources", old_sources.ty());
    let distal = m.register("distal", old_distal.ty());
    let lit = m.register("lit", old_lit.ty()).doc("the slots that growth leaves alone");
    let wanted = m.register("wanted", layer.slot_count()).doc("synapses still to grow");
    let rank = m.register("rank", layer.rank()).doc("the one after the candidate's");
    let visited = m.register("visited", layer.rank());
    let moves_on = adjust.active() | grow.active();
    let candidate = had_winner.above(winners).lookup(rank).sampled("candidate", moves_on);
    let cell = candidate.resize(layer.cell().width).named("winner");

    let is_held = (sources.is(cell) & distal.is_not(0)).any().named("is_held");
    let takes = (candidate.bit(cell.width()) & !is_held).named("takes");
    let filled = (weakest(distal, !lit) & takes).named("filled");

    let stops = (visited.is(last_rank) | (takes & wanted.is(1))).named("stops");
    let rewarded = raised(distal, keys.increment.into());
    let reinforced =
        old_lit.mux(rewarded, protecting.mux(distal, lowered(distal, u32::from(keys.decrement))));
    let punished = old_lit.mux(lowered(distal, u32::from(keys.punishment)), distal);

    fetch.run(|| compare.enter());
    compare.run(|| {
        sources.set((!creates).mux(old_sources, 0));
        distal.set((!creates).mux(old_distal, 0));
        wanted.set(lowered(m.constant(wanted.ty(), keys.growth), matched));
        rank.set((offset + segment.resize(rank.width())) & last_rank);
        adjust.enter();
    });
    adjust.run(|| {
        m.when(!creates, || distal.set(punishes.mux(punished, reinforced)));
        lit.set((!creates).mux(old_lit | (protecting & distal.ge(u32::from(keys.connected))), 0));
        visited.set(0);
        m.when(punishes | wanted.is(0), || store.enter()).otherwise(|| grow.enter());
    });
    grow.run(|| {
        sources.set(filled.mux(cell, sources));
        distal.set(filled.mux(m.constant(PERMANENCE, u32::from(keys.initial)), distal));
        lit.set(lit | filled);
        m.when(takes, || wanted.set(wanted - 1));
        visited.set(visited + 1);
        m.when(stops, || store.enter());
    });
    store.run(|| idle.enter());
    m.when(moves_on, || rank.set((rank + 1) & last_rank));
    m.when(job.fire, || fetch.enter());

    job.ready.drive(idle.active() | store.active());
    m.output("slots_read", fetch.active());
    m.output("slots_write", store.active());
    m.output("slots_segment", segment);
    m.output("slots_new_sources", sources);
    m.output("slots_new_distal", distal);
    m.output("updater_busy", !idle.active());
    let emptied = (distal.is_not(0) & reinforced.is(0)).any();
    m.cover("a segment is punished", adjust.active() & punishes);
    m.cover("a synapse withers", adjust.active() & !punishes & emptied);
    m.cover("a synapse is replaced", grow.active() & (filled & distal.is_not(0)).any());
    m.cover("growth runs out of winners", grow.active() & visited.is(last_rank) & !takes);
    m.finish()
}

/// A bit for each slot: 1 in the first of least permanence among `allowed`. It drops the slots
/// that lose on each bit in turn, which is smaller and faster than a tree of comparators.
fn weakest<'m>(permanences: Signal<'m>, allowed: Signal<'m>) -> Signal<'m> {
    let least = (0..permanences.width()).rev().fold(allowed, |left, bit| {
        let ones = permanences.bit(bit);
        (left & !(ones & (left & !ones).any())).named(&format!("least_from_bit{bit}"))
    });
    lowest_lane(least)
}
