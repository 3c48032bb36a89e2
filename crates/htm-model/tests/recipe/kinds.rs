//! Turns a config of one shared level under a columns top into one of any kind, legal or not.

use htm_config::*;
use rand::Rng;

pub fn vary(config: &mut ZetaConfig, rng: &mut impl Rng) {
    (config.image.width, config.image.height) = (rng.random_range(3..10), rng.random_range(3..10));
    let template = config.levels[0].clone();
    let first = &mut config.levels[0];
    if rng.random() {
        first.distance = Distance::Squared;
    }
    if rng.random() {
        (first.columns.fixed, first.columns.fraction_bits) = (true, 0);
    }
    for _ in 0..rng.random_range(0..3) {
        let window =
            Window { size: rng.random_range(1..3), stride: rng.random_range(1..3), pad: 0 };
        let mut level = Level { filter: Filter::None, window, ..template.clone() };
        (level.columns.threshold, level.columns.fraction_bits) = (rng.random_range(0..3), 0);
        (level.belief.bits, level.belief.shift) = (rng.random_range(1..9), rng.random_range(0..2));
        config.levels.push(level);
    }
    for (index, level) in config.levels.iter_mut().enumerate() {
        vary_level(level, index > 0, rng);
    }

    let top = &mut config.top;
    top.kind = [TopKind::Columns, TopKind::Linear, TopKind::Nearest][rng.random_range(0..3)];
    (top.unmoved_epochs, top.step_halvings) = (rng.random_range(0..3), rng.random_range(0..8));
    (top.threshold, top.prior_bits) = (rng.random_range(0..20), rng.random_range(1..5));
    (top.capacity, top.parallel_groups) = (rng.random_range(1..12), 1);
}

fn vary_level(level: &mut Level, is_upper: bool, rng: &mut impl Rng) {
    level.nodes = if rng.random() { Nodes::PerPosition } else { Nodes::Shared };
    if is_upper || level.nodes == Nodes::PerPosition || rng.random() {
        (level.scan, level.scan_reach) = (Scan::Zigzag, 1 + usize::from(rng.random_ratio(1, 6)));
    }
    level.columns.forget_below = [0, 0, 2, 5, 40][rng.random_range(0..5)];
    level.tam.layout = if rng.random() { TamLayout::Square } else { TamLayout::Triangle };
    let groups = &mut level.groups;
    groups.count = groups.count.min(rng.random_range(1..40));
    groups.min_size = rng.random_range(0..=groups.max_size);
    if rng.random() {
        groups.growth = Growth::TopNeighbours;
        (groups.neighbours, groups.link_bits) = (rng.random_range(1..4), rng.random_range(1..6));
    }
    if rng.random() {
        level.belief.format = BeliefFormat::Probability;
        level.belief.sigma_tenths = 5 << rng.random_range(0..10);
        level.pcg.weight_bits = rng.random_range(1..9);
    }
}
