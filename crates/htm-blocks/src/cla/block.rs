//! The lists of the core's blocks and of a layer's, each of which can be made alone.

use std::sync::Arc;

use anyhow::Result;
use netlist::Module;

use super::packets::ResultLayout;
use super::*;
use crate::bus::{axi_lite, register_file, result_writer, state_port};

/// A block's name, and what makes it from sizes of type `S`.
type Block<S> = (&'static str, fn(&S) -> Result<Arc<Module>>);

fn present<S, const N: usize>(blocks: [(bool, Block<S>); N]) -> Vec<Block<S>> {
    blocks.into_iter().filter_map(|(is_in, block)| is_in.then_some(block)).collect()
}

/// The blocks of the top module, in the order of the data's flow.
pub(super) fn of_core<'a>(sizes: &Sizes<'a>) -> Vec<Block<Sizes<'a>>> {
    let (predicts, classifies) =
        (sizes.config.predictor.is_some(), sizes.config.classifier.is_some());
    present([
        (true, ("receiver", receiver::build)),
        (true, ("sequencer", sequencer::build)),
        (true, ("history", history::build)),
        (true, ("encoder", encoder::build)),
        (true, ("layer", |sizes| layer::build(&sizes.layer))),
        (true, ("anomaly", anomaly::build)),
        (predicts || classifies, ("features", features::build)),
        (predicts, ("predictor", predictor::build)),
        (classifies, ("classifier", classifier::build)),
        (true, ("answer", answer::build)),
        (true, ("result_writer", writer)),
        (true, ("axi_lite", |_| axi_lite::build())),
        (true, ("registers", |_| register_file::build(registers::ALL))),
        (true, ("control", control::build)),
        (true, ("state_port", |sizes| state_port::build(&sizes.state_tables()))),
    ])
}

fn writer(sizes: &Sizes) -> Result<Arc<Module>> {
    let words = ResultLayout::new(sizes.config).words;
    result_writer::build(words, sizes.config.bus.result_bytes_per_beat / 2)
}

/// The blocks within a layer.
pub(super) fn of_layer(layer: &LayerSizes) -> Vec<Block<LayerSizes>> {
    present([
        (true, ("random", random::build)),
        (true, ("pooler", pooler::build)),
        (layer.pooler.boost.is_some(), ("boost", boost::build)),
        (true, ("inhibition", inhibition::build)),
        (true, ("segments", segments::build)),
        (true, ("matches", matches::build)),
        (true, ("memory", memory::build)),
        (true, ("pool", pool::build)),
        (true, ("updater", updater::build)),
    ])
}

pub(crate) fn names(sizes: &Sizes) -> Vec<&'static str> {
    let inner = of_layer(&sizes.layer).into_iter().map(|(name, _)| name);
    of_core(sizes).into_iter().map(|(name, _)| name).chain(inner).collect()
}

/// The block of this name, if the core has it.
pub(crate) fn build(sizes: &Sizes, name: &str) -> Option<Result<Arc<Module>>> {
    fn find<S>(blocks: Vec<Block<S>>, sizes: &S, name: &str) -> Option<Result<Arc<Module>>> {
        blocks.into_iter().find(|block| block.0 == name).map(|(_, build)| build(sizes))
    }
    find(of_core(sizes), sizes, name).or_else(|| find(of_layer(&sizes.layer), &sizes.layer, name))
}
