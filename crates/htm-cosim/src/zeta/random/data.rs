//! Images that can be learned, and learned states that training would take long to reach.

use anyhow::Result;
use htm_blocks::bus::state_table::{Extent, StateTable};
use htm_blocks::zeta::Sizes;
use htm_config::ZetaConfig;
use htm_model::zeta::window::element_range;
use htm_model::{Table, ZetaModel};
use rand::Rng;

use crate::Variant;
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
    let layouts = Sizes::new(config, Variant::Learning).state_tables();
    let mut tables = ZetaModel::new(config)?.tables();
    let mut count = 0;
    for Table { name, fields, values } in &mut tables {
        *values = match layouts.iter().find(|layout| layout.name == *name) {
            Some(layout) if layout.extent == Extent::Count => {
                count = random.edgy(0..=layout.largest.unwrap_or(0) as usize);
                vec![count as i32]
            }
            Some(layout) => rows(random, config, layout, layout.extent.rows(|_| count)),
            None => vec![0; count * *fields],
        };
    }
    ZetaModel::from_tables(config, &tables)
}

/// Legal rows of a table: of any numbers, or mostly of one, as ties and overflows need.
pub(super) fn rows(
    random: &mut impl Rng,
    config: &ZetaConfig,
    layout: &StateTable,
    rows: usize,
) -> Vec<i32> {
    let (centres, heaviest) =
        (element_range(&config.image, &config.levels[0]), config.top.max_weight());
    let legal = match layout.name.rsplit('.').next() {
        Some("centres") => (*centres.start()).into()..=(*centres.end()).into(),
        Some("columns") => 0..=config.levels[0].groups.count as i32 - 1,
        Some("weights") => -(heaviest as i32)..=heaviest as i32,
        _ => 0..=layout.largest.unwrap_or(layout.row.mask() as u32) as i32,
    };
    let common = random.pick(&[*legal.start(), 0, *legal.end()]);
    let odds = random.pick(&[1, 1, 4, 64]);
    let value = |_| if random.one_in(odds) { random.edgy(legal.clone()) } else { common };
    (0..rows * layout.row.lanes).map(value).collect()
}
