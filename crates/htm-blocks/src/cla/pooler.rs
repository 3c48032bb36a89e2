//! The spatial pooler's synapses: overlaps, learning, reconstruction, and their first values.
//!
//! Ports: `input_*`, or with `assist` the pulse `assist_ready` for `input_valid`;
//! `overlap_*`, a word of columns in each cycle and 0 between scans; `chosen_*`,
//! the active columns; `pooler_draw` and `pooler_random`; `reconstruction`; `pooler_busy` while it
//! seeds. Latency: [`latency`] to the first word. Learning ends with `chosen_done`.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Signal, Ty, bits_for};

use super::sizes::PERMANENCE;
use super::state::LayerTableId;
use super::strength::Stage;
use super::{LayerSizes, clear, random};
use crate::bus::state_port::HostPort;
use crate::parts::numbers::{any_of, lowered, pulse_line, raised, wrapping_counter};
use crate::parts::table::{RowAccess, WordAccess};
use crate::parts::tree::Tree;
use crate::parts::walk::Visit;

/// The bit of a permanence that connects its synapse.
const CONNECTED: u32 = 3;
/// The synapses that one draw seeds.
const PER_DRAW: usize = 4;

fn tree(layer: &LayerSizes) -> Tree {
    Tree::sum(layer.column_synapses(), 4)
}

/// Cycles from `input_valid` to the first word of overlaps.
pub(super) fn latency(layer: &LayerSizes) -> usize {
    tree(layer).latency() + 3
}

/// The cycles for which it is busy after `clear_start`.
pub(super) fn seeding_cycles(layer: &LayerSizes) -> usize {
    layer.pooler.columns * layer.column_synapses().div_ceil(PER_DRAW) + 2
}

pub(super) fn build(layer: &LayerSizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &layer.module_name("pooler"),
        "The columns' synapses on the input: finds overlaps, and teaches the active columns.",
    );
    let (keys, synapses) = (layer.pooler, layer.column_synapses());
    let lanes = keys.parallel_columns;
    let start = layer.pooler_start(&m);
    let input =
        m.input(&layer.port("input_bits"), Ty::BIT.lanes(layer.inputs)).pad(0, layer.inputs % 2);
    let [even, odd] = [0, 1].map(|choice| input.shuffle(choice, &[(synapses, 2)]));
    let learns = m.input("step_learns", Ty::BIT) & m.bit(keys.learning);
    let chosen = m.input("chosen_present", Ty::BIT);
    let column = m.input("chosen_column", layer.column());
    let random = m.input("pooler_random", random::NUMBER);

    let scanning = m.register_reset("scanning", Ty::BIT, 0);
    let (word, last_word) = wrapping_counter("word", layer.column_words(), scanning);
    scanning.set(start | (scanning & !last_word));
    let (seed_draw, seeds) = seed(layer, random);
    let table = |id, own| {
        let host = HostPort::fixed(&m, layer.table(id));
        host.table(lanes, Some(own), WordAccess::reading(scanning, word))
    };
    let index = seeds.write.mux(seeds.index, column);
    let choices = RowAccess { read: chosen, index, data: seeds.data.bit(4), ..seeds };
    let choices = table(LayerTableId::Choices, choices);
    let visit = Visit { valid: chosen, index: column, revises: learns };
    let proximal = visit.on("column", PERMANENCE.lanes(synapses), |own| {
        table(LayerTableId::Proximal, RowAccess { data: seeds.data.resize(4), ..seeds }.or(own))
    });

    let heard = choices.word.mux(odd.tile(lanes), even.tile(lanes));
    let hits = (heard & proximal.word.bit(CONNECTED)).named("hits");
    let sum =
        |lane| tree(layer).build(&format!("sum{lane}"), hits.slice(lane * synapses, synapses));
    let sums =
        m.join(&(0..lanes).map(sum).collect::<Vec<_>>()).resize(Stage::Overlap.word(layer).width);
    let summed = scanning.delayed_reset("scanning", latency(layer) - 2);
    let is_last = last_word.delayed("last_word", latency(layer) - 2);
    let spare = layer.spare_lanes(&m);
    let counts = (summed & !(spare & is_last) & sums.ge(keys.min_overlap)).named("counts");
    Stage::Overlap
        .output(summed.staged_reset("valid"), counts.mux(sums, 0).staged_reset("overlaps"));

    m.output("pooler_draw", seed_draw | (chosen & learns));
    let drawn = chosen.staged_reset("drawn");
    let chance = |name, low, shift| {
        (random.bits(low, 16) & ((1u32 << shift) - 1)).is(0).sampled(name, drawn)
    };
    let raises = chance("raises", 0, keys.raise_shift);
    let lowers = chance("lowers", 16, keys.lower_shift);
    let (choice, old) = (choices.row.sampled("choice", drawn), proximal.row);
    let higher = raises.mux(raised(old, keys.increment.into()), old);
    let lower = lowers.mux(lowered(old, u32::from(keys.decrement)), old);
    proximal.revised.drive(choice.mux(odd, even).named("on_set_input").mux(higher, lower));

    if keys.reconstruct {
        let votes = Ty::signed(bits_for(keys.active as u64) + 1);
        let vote = old.bit(CONNECTED).mux(m.constant(votes, 1), -1).tile(2);
        let votes = m.register("votes", votes.lanes(2 * synapses)).doc("even inputs, then odd");
        m.when(start, || votes.set(0)).or_when(proximal.valid, || {
            votes.set(votes + m.join(&[!choice, choice]).mux(vote, 0));
        });
        m.output("reconstruction", votes.gt(0).transpose(2).slice(0, layer.inputs));
    }
    m.cover("a column's synapses gain", proximal.writes & raises);
    m.cover("a column's synapses lose", proximal.writes & lowers);
    m.finish()
}

/// Draws each column's synapses after `clear_start`. Gives the draws, and the writes of rows whose
/// lanes are a choice above a permanence.
fn seed<'m>(layer: &LayerSizes, random: Signal<'m>) -> (Signal<'m>, RowAccess<'m>) {
    let (m, synapses) = (random.builder(), layer.column_synapses());
    let draws = synapses.div_ceil(PER_DRAW);
    let seeding = m.register_reset("seeding", Ty::BIT, 0);
    let (_, last_draw) = wrapping_counter("draw", draws, seeding);
    let ends_column = (seeding & last_draw).named("ends_column");
    let (column, last_column) = wrapping_counter("seeded", layer.pooler.columns, ends_column);
    seeding.set(clear::start(m) | (seeding & !(last_draw & last_column)));

    let line = pulse_line("seeding", seeding, 2);
    let seeds = m.register("seeds", Ty::unsigned(5).lanes(draws * PER_DRAW));
    let bytes = random.cast(Ty::unsigned(8).lanes(PER_DRAW)).resize(5);
    m.when(line[1], || seeds.set(m.join(&[seeds, bytes]).slice(PER_DRAW, seeds.lanes())));
    m.output("pooler_busy", any_of(&line));
    let write = ends_column.delayed_reset("ends_column", 2);
    (seeding, RowAccess::writing(write, column.delayed("seeded", 2), seeds.slice(0, synapses)))
}
