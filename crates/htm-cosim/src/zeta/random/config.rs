//! Legal configs, so small that memories fill and counters saturate within a few images.

use htm_config::*;
use rand::Rng;

use crate::random::Draw;

const LARGEST_MARGIN: u32 = (1 << 30) - 1;

pub(crate) fn config(random: &mut impl Rng) -> ZetaConfig {
    let image = Image {
        width: random.mostly(1..=8, 17),
        height: random.mostly(1..=8, 12),
        pixel_bits: random.edgy(1..=8),
    };
    let plain = ZetaConfig {
        version: VERSION,
        name: "random".to_owned(),
        description: String::new(),
        image,
        classes: if random.one_in(40) { random.edgy(33..=256) } else { random.mostly(2..=7, 17) },
        bus: Bus {
            pixels_per_beat: random.mostly(1..=9, 128),
            result_bytes_per_beat: 2 * random.mostly(1..=5, 32),
        },
        levels: vec![level(random, image)],
        top: top(random),
        normalizer: Normalizer { bits: random.edgy(1..=16) },
    };
    super::kinds::vary(random, plain)
}

fn level(random: &mut impl Rng, image: Image) -> Level {
    let filter = random.pick(&[Filter::None, Filter::Sobel]);
    let size: usize = if filter == Filter::Sobel { random.edgy(3..=5) } else { random.edgy(1..=4) };
    let least_pad = size.saturating_sub(image.width.min(image.height)).div_ceil(2);
    let pad = random.edgy(least_pad..=size - 1);
    let capacity = random.mostly(1..=17, 40);
    let mut level = Level {
        nodes: Nodes::Shared,
        filter,
        distance: Distance::Absolute,
        scan: Scan::Raster,
        scan_reach: 0,
        window: Window { size, stride: random.mostly(1..=4, 256), pad },
        training_images: random.edgy(1..=6),
        columns: Columns {
            capacity,
            threshold: LARGEST_MARGIN,
            fraction_bits: random.edgy(0..=8),
            fixed: false,
            forget_below: 0,
        },
        tam: Tam {
            look_back: random.mostly(1..=4, 8),
            count_bits: random.mostly(1..=8, 16),
            layout: TamLayout::Triangle,
        },
        groups: Groups {
            count: random.mostly(1..=capacity.min(9), capacity),
            max_size: random.mostly(1..=capacity.min(5), capacity),
            min_size: 0,
            growth: Growth::SummedLinks,
            neighbours: 0,
            link_bits: 0,
        },
        pcg: Pcg {
            seen_bits: random.mostly(1..=8, 24),
            penalty: random.mostly(0..=3, 15),
            weight_bits: 0,
        },
        belief: Belief {
            format: BeliefFormat::Cost,
            bits: random.edgy(1..=8),
            shift: random.mostly(0..=image.pixel_bits - 1, 8),
            sigma_tenths: 0,
        },
        parallel_columns: random.mostly(1..=capacity.min(8), capacity),
    };
    if !random.one_in(16) {
        let typical_distance = (level.elements() as u32) << image.pixel_bits >> 2;
        level.columns.threshold = random.edgy(0..=typical_distance);
    }
    level
}

fn top(random: &mut impl Rng) -> Top {
    let capacity: usize = random.mostly(1..=20, 70);
    let weight_bits = random.edgy(2..=12);
    let max_weight = (1 << (weight_bits - 1)) - 1;
    let parallel_matches = random.edgy(1..=capacity.min(4));
    let most_rounds = capacity.div_ceil(parallel_matches);
    Top {
        kind: TopKind::Columns,
        capacity,
        energy_step: random.mostly(1..=12, 1024),
        weight_bits,
        first_weight: random.edgy(1..=max_weight),
        update_margin: random.mostly(0..=255 * max_weight, LARGEST_MARGIN),
        insert_margin: random.mostly(0..=255 * max_weight, LARGEST_MARGIN),
        epochs: random.mostly(1..=7, 255),
        rate_shift: random.edgy(0..=7),
        epochs_per_shift: random.mostly(1..=3, 255),
        translate: !random.one_in(4),
        unmoved_epochs: 0,
        threshold: 0,
        prior_bits: 0,
        step_halvings: 0,
        parallel_groups: 0,
        parallel_matches,
        parallel_scores: parallel_matches * random.edgy(1..=most_rounds.min(3)),
    }
}
