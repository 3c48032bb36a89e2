//! The keys of `docs/region.md`, added at random to a config of one layer.

use htm_config::cla::{ClaConfig, Gate, Inputs, Layer, Pooler};
use rand::Rng;

use super::config::{memory, pooler};
use crate::random::Draw;

pub(super) fn extend(random: &mut impl Rng, config: &mut ClaConfig) {
    if random.one_in(2) {
        (0..random.mostly(1..=2, 4)).for_each(|_| stack(random, config));
    }
    for Layer { pooler, .. } in &mut config.layers {
        if random.one_in(3) {
            pooler.assist = random.mostly(1..=4, 255);
        }
        if pooler.boost.is_none() && random.one_in(3) {
            pooler.persistence = random.mostly(1..=3, 10);
        }
    }
    let layers = config.layers.len();
    if let Some(classifier) = &mut config.classifier {
        classifier.layer = random.random_range(0..layers);
    }
    let Some(predictor) = &mut config.predictor else { return };
    predictor.layer = random.random_range(0..layers);
    if random.one_in(2) {
        predictor.horizons.retain(|&horizon| horizon != 1);
        predictor.horizons.insert(0, 1);
        predictor.horizons.truncate(8);
        config.gate = Some(Gate {
            bits: random.edgy(1..=16),
            tolerance: random.edgy(0..=65535),
            patience: random.mostly(0..=3, 255),
        });
    }
}

fn stack(random: &mut impl Rng, config: &mut ClaConfig) {
    let index = config.layers.len();
    let parts = random.random_range(1..8);
    let mut source = |part: u8| (parts & part != 0).then(|| random.random_range(0..index));
    let mut inputs =
        Inputs { fields: parts & 1 != 0, columns: source(2), predicted_cells: source(4) };
    // A wide pooler is slow to build, and shows nothing that a narrow one does not.
    if inputs.predicted_cells.is_some_and(|source| config.layers[source].total_cells() > 512) {
        inputs.columns = inputs.predicted_cells.take();
    }
    config.layers.push(Layer { inputs: Some(inputs), ..config.layers[0] });
    let pooler = pooler(random, config.layer_input_bits(index).div_ceil(2));
    config.layers[index].pooler = Pooler { reconstruct: false, ..pooler };
    config.layers[index].memory = memory(random, pooler.active);
}
