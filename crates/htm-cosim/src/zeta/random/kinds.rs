//! Turns a random config of the plainest kind into one of any kind.

use htm_config::*;
use rand::Rng;

use crate::random::Draw;

/// More nodes only make a run longer.
const MOST_NODES: usize = 6;

/// A third of the configs stay as they are.
pub(super) fn vary(random: &mut impl Rng, plain: ZetaConfig) -> ZetaConfig {
    if random.one_in(3) {
        return plain;
    }
    loop {
        let mut config = plain.clone();
        if random.one_in(2) {
            vary_levels(random, &mut config);
        }
        vary_groups(random, &mut config.levels[0]);
        vary_top(random, &mut config);
        if config.validate().is_ok() {
            return config;
        }
    }
}

fn vary_levels(random: &mut impl Rng, config: &mut ZetaConfig) {
    let template = config.levels[0].clone();
    let first = &mut config.levels[0];
    if random.one_in(2) {
        first.distance = Distance::Squared;
        first.columns.threshold = first.columns.threshold.saturating_mul(4).min((1 << 30) - 1);
        first.belief.shift *= 2;
    }
    if !random.one_in(3) {
        (first.columns.fixed, first.columns.fraction_bits) = (true, 0);
    }
    vary_node(random, config, 0);
    while config.levels.len() < 3 && random.one_in(2) {
        let (rows, columns) = config.grid(config.levels.len() - 1);
        let size = random.edgy(1..=rows.min(columns).min(3));
        let window = Window { size, stride: random.edgy(1..=3), pad: 0 };
        let mut level = Level { filter: Filter::None, window, ..template.clone() };
        (level.columns.threshold, level.columns.fraction_bits) = (random.mostly(0..=2, 300), 0);
        level.groups.count = random.edgy(1..=level.columns.capacity.min(9));
        (level.belief.bits, level.belief.shift) = (random.edgy(1..=8), random.mostly(0..=1, 20));
        vary_groups(random, &mut level);
        config.levels.push(level);
        vary_node(random, config, config.levels.len() - 1);
    }
}

fn vary_node(random: &mut impl Rng, config: &mut ZetaConfig, index: usize) {
    let per_position = !random.one_in(4);
    while per_position && config.positions(index) > MOST_NODES {
        config.levels[index].window.stride += 1;
    }
    let level = &mut config.levels[index];
    if per_position {
        level.nodes = Nodes::PerPosition;
    }
    if per_position || index > 0 || random.one_in(2) {
        (level.scan, level.scan_reach) = (Scan::Zigzag, random.mostly(1..=1, 4));
    }
    level.tam.layout = random.pick(&[TamLayout::Triangle, TamLayout::Square]);
    if random.one_in(2) {
        level.columns.forget_below = random.edgy(1..=((1 << level.pcg.seen_bits) - 1).min(12));
    }
    if random.one_in(2) {
        level.groups.growth = Growth::TopNeighbours;
        level.groups.neighbours = random.mostly(1..=3, 16);
        level.groups.link_bits = random.mostly(1..=5, 16);
    }
    if random.one_in(2) {
        level.belief.format = BeliefFormat::Probability;
        level.belief.bits = level.belief.bits.min(config.normalizer.bits);
        level.belief.sigma_tenths = random.mostly(5..=10 << config.image.pixel_bits, 65_535);
        (level.pcg.penalty, level.pcg.weight_bits) = (0, random.edgy(1..=8));
    }
}

fn vary_groups(random: &mut impl Rng, level: &mut Level) {
    level.groups.min_size = random.edgy(0..=level.groups.max_size);
}

fn vary_top(random: &mut impl Rng, config: &mut ZetaConfig) {
    let (groups, strongest) =
        (config.last_level().groups.count, 1 << config.last_level().belief.bits);
    let mut top = config.top.clone();
    top.unmoved_epochs = random.mostly(0..=2, 255);
    top.kind = random.pick(&[TopKind::Columns, TopKind::Linear, TopKind::Nearest]);
    if top.kind != TopKind::Columns {
        (top.energy_step, top.first_weight, top.insert_margin, top.rate_shift) = (0, 0, 0, 0);
        (top.epochs_per_shift, top.parallel_scores) = (0, 0);
    }
    match top.kind {
        TopKind::Columns => {}
        TopKind::Linear => {
            (top.capacity, top.parallel_matches) = (0, 0);
            top.step_halvings = random.edgy(0..=7);
            let divisors: Vec<_> = (1..=groups).filter(|n| groups % n == 0).collect();
            top.parallel_groups = random.pick(&divisors);
        }
        TopKind::Nearest => {
            top.update_margin = 0;
            top.weight_bits = random.mostly(2..=4, 32);
            top.prior_bits = random.mostly(1..=4, 24);
            top.threshold = random.edgy(0..=strongest * strongest);
        }
    }
    config.top = top;
}
