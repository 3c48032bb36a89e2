//! The phases of a training run, and how long the core may take over them.

use anyhow::{Result, ensure};
use htm_blocks::zeta::registers::Phase;
use htm_config::{BeliefFormat, Level, Scan, TamLayout, TopKind, ZetaConfig};

/// One phase of training.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub phase: Phase,
    /// Or the level, in the phases that train one.
    pub epoch: usize,
    /// It takes this many of the first images.
    pub images: usize,
}

/// The usual training on `count` images.
pub(super) fn passes(config: &ZetaConfig, count: usize) -> Vec<Pass> {
    let of_level = |(epoch, level): (usize, &Level)| {
        let first = count.min(level.training_images);
        let phases = [(Phase::LearnColumns, first), (Phase::LearnTam, first), (Phase::Group, 0)];
        phases.map(|(phase, images)| Pass { phase, epoch, images })
    };
    let top = |epoch| Pass { phase: Phase::LearnTop, epoch, images: count };
    let levels = config.levels.iter().enumerate().flat_map(of_level);
    levels.chain((0..config.top.epochs).map(top)).collect()
}

/// Several times the cycles that a working core can go without taking a beat: it empties a
/// pipeline of images, or groups full column memories. Nodes are taken to work in turn.
pub(super) fn patience(config: &ZetaConfig) -> u64 {
    let (window, image, top) = (config.levels[0].window, config.image, &config.top);
    let raster = window.scan_positions(image.width) * window.scan_positions(image.height);
    let moves = 2 * (2 * config.reach() + 1).pow(2);
    let zigzags = config.levels.iter().any(|level| level.scan == Scan::Zigzag);
    let of_level = |(index, level): (usize, &Level)| {
        let (columns, groups) = (level.columns.capacity, level.groups.count);
        let windows = raster.max(usize::from(zigzags) * moves * config.positions(index));
        let clearing = if level.tam.layout == TamLayout::Square || zigzags { columns } else { 0 };
        let dividing = if level.belief.format == BeliefFormat::Cost { 0 } else { 32 * groups };
        let search = columns.div_ceil(level.parallel_columns) + 8 * level.tam.look_back + 64;
        let grouping = config.nodes(index) * (columns + groups) * (columns + 64);
        windows as u64 * (search + clearing + dividing) as u64 + grouping as u64
    };
    let words = match top.kind {
        TopKind::Linear => config.top_capacity(),
        TopKind::Columns => top.capacity.div_ceil(top.parallel_matches),
        TopKind::Nearest => top.capacity * config.windows(),
    };
    let levels: u64 = config.levels.iter().enumerate().map(of_level).sum();
    16 * (levels + (4 * words + 32 * config.classes) as u64) + 4096
}

pub(super) fn check_images(config: &ZetaConfig, images: &[impl AsRef<[u8]>]) -> Result<()> {
    let (width, height) = (config.image.width, config.image.height);
    for (index, pixels) in images.iter().map(|image| image.as_ref().len()).enumerate() {
        ensure!(
            pixels == width * height,
            "image {index} has {pixels} pixels, but the config takes {width}x{height}"
        );
    }
    Ok(())
}

pub(super) fn check_examples(
    config: &ZetaConfig,
    images: &[impl AsRef<[u8]>],
    labels: &[impl Copy + Into<usize>],
) -> Result<()> {
    let (count, last) = (images.len(), config.classes - 1);
    ensure!(count == labels.len(), "there are {count} images and {} labels", labels.len());
    for (index, label) in labels.iter().map(|&label| label.into()).enumerate() {
        ensure!(
            label <= last,
            "image {index} has label {label}, but the config has classes 0 to {last}"
        );
    }
    check_images(config, images)
}
