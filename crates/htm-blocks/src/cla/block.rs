//! The lists of the core's blocks and of a layer's, each of which can be made alone.

use std::sync::Arc;

use anyhow::Result;
use netlist::Module;

use super::packets::ResultLayout;
use super::*;
use crate::bus::{axi_lite, register_file, result_writer, state_port};

/// What makes a block.
type Maker<'a> = Box<dyn Fn() -> Result<Arc<Module>> + 'a>;
/// Whether a block is there, its name, and what makes it from sizes of type `S`.
type Entry<S> = (bool, &'static str, fn(&S) -> Result<Arc<Module>>);
/// One of the top module's, which each layer may have.
type LayerEntry<'a> = Entry<(Sizes<'a>, LayerSizes)>;

fn present<'a, S: Copy + 'a>(sizes: S, entries: &[Entry<S>]) -> Vec<(String, Maker<'a>)> {
    let maker = |&(_, name, build): &Entry<S>| -> (_, Maker) {
        (name.to_owned(), Box::new(move || build(&sizes)))
    };
    entries.iter().filter(|entry| entry.0).map(maker).collect()
}

/// The blocks of `layer`, under names that no other layer's have.
fn numbered<'a>(layer: &LayerSizes, blocks: Vec<(String, Maker<'a>)>) -> Vec<(String, Maker<'a>)> {
    blocks.into_iter().map(|(name, maker)| (layer.module_name(&name), maker)).collect()
}

/// The blocks of the top module, in the order of the data's flow.
pub(super) fn of_core<'a>(sizes: &Sizes<'a>) -> Vec<(String, Maker<'a>)> {
    let config = sizes.config;
    let for_layers = |entries: &dyn Fn(&LayerSizes) -> Vec<LayerEntry<'a>>| {
        let blocks = |layer| numbered(&layer, present((*sizes, layer), &entries(&layer)));
        sizes.layers().flat_map(blocks).collect()
    };
    let parts: [Vec<_>; 5] = [
        present(
            *sizes,
            &[
                (true, "receiver", receiver::build),
                (true, "sequencer", sequencer::build),
                (config.gate.is_some(), "gate", gate::build),
                (true, "history", history::build),
                (true, "encoder", encoder::build),
            ],
        ),
        for_layers(&|layer| {
            vec![
                (layer.sources.is_some(), "feed", |(sizes, layer)| feed::build(sizes, layer)),
                (true, "layer", |(_, layer)| layer::build(layer)),
            ]
        }),
        present(*sizes, &[(true, "anomaly", anomaly::build)]),
        for_layers(&|layer| {
            vec![(sizes.is_read(layer), "features", |(sizes, layer)| features::build(sizes, layer))]
        }),
        present(
            *sizes,
            &[
                (config.predictor.is_some(), "predictor", predictor::build),
                (config.classifier.is_some(), "classifier", classifier::build),
                (true, "answer", answer::build),
                (true, "result_writer", writer),
                (true, "axi_lite", |_| axi_lite::build()),
                (true, "registers", |_| register_file::build(registers::ALL)),
                (true, "control", control::build),
                (true, "state_port", |sizes| state_port::build(&sizes.state_tables())),
            ],
        ),
    ];
    parts.into_iter().flatten().collect()
}

fn writer(sizes: &Sizes) -> Result<Arc<Module>> {
    let words = ResultLayout::new(sizes.config).words;
    result_writer::build(words, sizes.config.bus.result_bytes_per_beat / 2)
}

/// The blocks within a layer.
pub(super) fn of_layer<'a>(layer: &LayerSizes) -> Vec<(String, Maker<'a>)> {
    present(
        *layer,
        &[
            (true, "random", random::build),
            (true, "pooler", pooler::build),
            (layer.is_assisted(), "assist", assist::build),
            (layer.pooler.boost.is_some(), "boost", boost::build),
            (layer.persists(), "persistence", persistence::build),
            (true, "inhibition", inhibition::build),
            (true, "segments", segments::build),
            (true, "matches", matches::build),
            (true, "memory", memory::build),
            (true, "pool", pool::build),
            (true, "updater", updater::build),
        ],
    )
}

fn all<'a>(sizes: &Sizes<'a>) -> impl Iterator<Item = (String, Maker<'a>)> {
    let inner = sizes.layers().flat_map(|layer| numbered(&layer, of_layer(&layer)));
    of_core(sizes).into_iter().chain(inner)
}

pub(crate) fn names(sizes: &Sizes) -> Vec<String> {
    all(sizes).map(|(name, _)| name).collect()
}

/// The block of this name, if the core has it.
pub(crate) fn build(sizes: &Sizes, name: &str) -> Option<Result<Arc<Module>>> {
    all(sizes).find(|block| block.0 == name).map(|(_, make)| make())
}

/// A dotted path below the core, without its layer's number: `layer2.pool` is `layer.pool`.
pub fn in_any_layer(path: &str) -> String {
    match path.split_once('.') {
        Some((block, rest)) => format!("{}.{rest}", block.trim_end_matches(char::is_numeric)),
        None => path.to_owned(),
    }
}
