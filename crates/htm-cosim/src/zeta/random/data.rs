//! Images that can be learned, and learned states that training would take long to reach.

use std::ops::RangeInclusive;

use anyhow::Result;
use htm_config::{Level, TamLayout, TopKind, ZetaConfig};
use htm_model::zeta::{belief, pcg, tam, window::element_range};
use htm_model::{Table, ZetaModel};
use rand::Rng;

use crate::random::Draw;

/// A few labelled pictures, of which most images are noisy copies.
pub(crate) struct Gallery {
    pictures: Vec<(Vec<u8>, usize)>,
}

impl Gallery {
    pub fn new(random: &mut impl Rng, config: &ZetaConfig) -> Gallery {
        let count = random.random_range(2..=8);
        let labelled = |_| (picture(random, config), random.edgy(0..=config.classes - 1));
        Gallery { pictures: (0..count).map(labelled).collect() }
    }

    pub fn draw(&self, random: &mut impl Rng, config: &ZetaConfig) -> (Vec<u8>, usize) {
        if random.one_in(4) {
            return (picture(random, config), random.random_range(0..config.classes));
        }
        let (mut image, label) = random.pick(&self.pictures);
        for _ in 0..random.edgy(0..=image.len().div_ceil(8)) {
            image[random.random_range(0..config.image.pixels())] = random.random();
        }
        (image, label)
    }
}

/// Flat pictures make ties, and black and white ones the largest gradients and distances.
fn picture(random: &mut impl Rng, config: &ZetaConfig) -> Vec<u8> {
    let (kind, grey) = (random.random_range(0..8), random.edgy(0..=255));
    let (across, down) = (random.random_range(0..3), random.random_range(0..3));
    let band = random.random_range(1..=4);
    let pixel = |at: usize| {
        let (x, y) = (at % config.image.width, at / config.image.width);
        match kind {
            0 => grey,
            1 | 2 => 255 * ((x * across + y * down) / band % 2) as u8,
            3 | 4 => random.pick(&[0, 255]),
            _ => random.random(),
        }
    };
    (0..config.image.pixels()).map(pixel).collect()
}

/// A core with any legal numbers in its tables.
pub(super) fn state(random: &mut impl Rng, config: &ZetaConfig) -> Result<ZetaModel> {
    let mut tables = ZetaModel::new(config)?.tables();
    let mut count = 0;
    for Table { name, fields, values } in &mut tables {
        let (level, table) = place(config, name);
        let mut any = |rows: usize| random.numbers(legal(config, name), rows * *fields);
        *values = match (table, level.map(|index| &config.levels[index])) {
            ("column_count", level) => {
                let capacity = level.map_or(config.top_capacity(), |it| it.columns.capacity);
                count = match (level, config.top.kind) {
                    (None, TopKind::Linear) => capacity * usize::from(!random.one_in(8)),
                    _ => random.edgy(0..=capacity),
                };
                vec![count as i32]
            }
            ("tam", Some(level)) => laid_out(level, count, any(tam::pair_count(count))),
            ("priors", _) => any(count.min(1)),
            _ => any(count),
        };
    }
    ZetaModel::from_tables(config, &tables)
}

/// A row that is legal in place of any other. A square TAM has none, since it is symmetric.
pub(super) fn row(
    random: &mut impl Rng,
    config: &ZetaConfig,
    name: &str,
    fields: usize,
) -> Option<Vec<i32>> {
    match place(config, name) {
        (Some(level), "tam") if config.levels[level].tam.layout == TamLayout::Square => None,
        _ => Some(random.numbers(legal(config, name), fields)),
    }
}

fn laid_out(level: &Level, columns: usize, triangle: Vec<i32>) -> Vec<i32> {
    let counts = triangle.into_iter().map(|count| count as u16).collect();
    tam::Tam::from_counts(&level.tam, columns, counts).table(level.columns.capacity)
}

/// A table's level, unless it is the top node's, and the last part of its name.
fn place<'a>(config: &ZetaConfig, name: &'a str) -> (Option<usize>, &'a str) {
    let level = (0..config.levels.len()).find(|index| name.starts_with(&format!("level{index}.")));
    (level, name.rsplit('.').next().unwrap_or(name))
}

fn legal(config: &ZetaConfig, name: &str) -> RangeInclusive<i32> {
    let (index, table) = place(config, name);
    let (top, ones) = (&config.top, |bits: u32| (1 << bits) - 1);
    let below = || &config.levels[index.unwrap_or(config.levels.len()) - 1];
    let most = match (table, index.map(|index| &config.levels[index])) {
        ("centres", Some(level)) => {
            let range = element_range(&config.image, level);
            return (*range.start()).into()..=(*range.end()).into();
        }
        ("fractions", Some(level)) => ones(level.columns.fraction_bits),
        ("seen", Some(level)) => pcg::max_seen(&level.pcg),
        ("tam", Some(level)) => ones(level.tam.count_bits),
        ("groups", Some(level)) => level.groups.count as u32 - 1,
        ("penalties", Some(level)) => pcg::max_penalty(&level.pcg),
        ("weights", Some(level)) => ones(level.pcg.weight_bits),
        ("forgotten", _) => 1,
        ("columns", None) if top.kind == TopKind::Nearest => belief::max_cost(below()).into(),
        ("columns", _) => below().groups.count as u32 - 1,
        ("priors", _) => ones(top.prior_bits),
        ("weights", None) if top.kind == TopKind::Nearest => top.max_weight(),
        ("weights", None) => return -(top.max_weight() as i32)..=top.max_weight() as i32,
        _ => unreachable!("table {name} has no range"),
    };
    0..=most as i32
}
