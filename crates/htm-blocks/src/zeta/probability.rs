//! A node's beliefs as probabilities: Gaussian activations, times the weight matrix, through the
//! fixed-point normalizer.

use std::sync::Arc;

use anyhow::Result;
use htm_config::GAUSSIAN_BITS;
use netlist::{Builder, Module, Signal, Ty, bits_for};

use super::Sizes;
use super::pcg::{Belief, Distances};
use crate::normalizer::Normalizer;
use crate::parts::numbers::{capped, pulse_line};
use crate::parts::tree::{ArgMin, Tree};
use crate::parts::wiring::prefixed;

const ACTIVATION: Ty = Ty::unsigned(GAUSSIAN_BITS);

/// A group's sum over all columns.
fn total(sizes: &Sizes) -> Ty {
    let columns = sizes.level.columns.capacity as u64;
    Ty::unsigned(bits_for(columns * ACTIVATION.mask() * sizes.group_weights().mask()))
}

fn product_tree(sizes: &Sizes) -> Tree {
    Tree::sum(sizes.level.parallel_columns, 2)
}

fn contest(sizes: &Sizes) -> ArgMin {
    ArgMin::new(sizes.level.groups.count, total(sizes).width)
}

fn normalizer(sizes: &Sizes) -> Normalizer {
    let scores = Ty::signed(total(sizes).width + 1).lanes(sizes.level.groups.count);
    Normalizer { scores, bits: sizes.config.normalizer.bits, tag: sizes.group() }
}

/// Cycles from a word of distances to its being in the groups' sums.
fn summing(sizes: &Sizes) -> usize {
    2 + product_tree(sizes).latency()
}

pub(super) fn latency(sizes: &Sizes) -> usize {
    summing(sizes) + 1 + contest(sizes).latency() + normalizer(sizes).latency()
}

/// The normalizer must be idle again, and the sums must hold until it has taken them.
pub(super) fn least_interval(sizes: &Sizes) -> usize {
    let normalizer = normalizer(sizes);
    1 + normalizer.latency().max(contest(sizes).latency() + normalizer.intake())
}

/// One group's sum of activation times weight.
fn group_sum(sizes: &Sizes) -> Result<Arc<Module>> {
    let (lanes, tree) = (sizes.level.parallel_columns, product_tree(sizes));
    let m = Builder::new("group_sum", "One temporal group: sums activation times weight.");
    let activations = m.input("activations", ACTIVATION.lanes(lanes));
    let weights = m.input("weights", sizes.group_weights().lanes(lanes));
    let late = format!("{} cycles after the weights", tree.latency());
    let (valid, first) =
        (m.input("valid", Ty::BIT).doc(&late), m.input("first", Ty::BIT).doc(&late));
    let sum = m.register("sum", total(sizes));
    let products = tree.build("word_sum", activations.times(weights).named("product"));
    m.when(valid, || sum.set((!first).mux(sum, 0) + products.resize(sum.width())));
    m.output("sum", sum);
    m.finish()
}

/// `weights` are the rows of the columns whose distances these are.
pub(super) fn belief<'m>(
    sizes: &Sizes,
    distances: Distances<'m>,
    weights: Signal<'m>,
) -> Result<Belief<'m>> {
    let (m, level) = (weights.builder(), sizes.level);
    let Distances { valid, first, last, used, values } = distances;
    let (groups, gaussian) = (level.groups.count, level.belief.gaussian());
    let entry = capped(values >> level.belief.shift, gaussian.len() as u64).named("entry");
    let table = m.constants(ACTIVATION, gaussian.into_iter().map(i64::from).chain([0]));
    let activations = used.mux(table.named("GAUSSIAN").lookup(entry), 0).staged("activations");
    let weights = used.repeat(groups).mux(weights, 0).staged("weights");

    let sums = m.instances("group", group_sum(sizes)?, groups);
    sums.connect("activations", activations)
        .connect("weights", weights.transpose(level.parallel_columns).named("weights_by_group"))
        .connect("valid", valid.delayed_reset("valid", summing(sizes) - 1))
        .connect("first", first.delayed("first", summing(sizes) - 1));
    let decided = summing(sizes) + contest(sizes).latency();
    let finished = pulse_line("last", valid & last, decided);
    let totals = sums.output("sum").sampled("totals", finished[summing(sizes)]);
    // Inverting the bits reverses the order.
    let (_, winner) = contest(sizes).build("best", !totals);

    let offered = m.register_reset("offered", Ty::BIT, 0).doc("the totals await the normalizer");
    let shares = (m.instance("normalizer", prefixed("belief_", normalizer(sizes).build()?)))
        .connect("scores_valid", offered)
        .connect("scores_values", totals.to_signed())
        .connect("scores_tag", winner)
        .connect("result_ready", 1);
    m.when(finished[decided], || offered.set(1))
        .or_when(shares.output("scores_ready"), || offered.set(0));
    let valid = shares.output("result_valid");
    m.cover("a window activates no weighted column", valid & shares.output("result_empty"));
    let dropped = sizes.config.normalizer.bits - level.belief.bits;
    let costs = !(shares.output("result_beliefs") >> dropped);
    Ok(Belief { valid, costs, winner: shares.output("result_tag") })
}
