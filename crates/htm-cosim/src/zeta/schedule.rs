//! The phases of a training run, and how long the core may take over them.

use anyhow::{Result, ensure};
use htm_blocks::zeta::registers::Phase;
use htm_config::ZetaConfig;

/// One phase of training.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub phase: Phase,
    pub epoch: usize,
    /// It takes this many of the first images.
    pub images: usize,
}

/// The usual training on `count` images.
pub(super) fn passes(config: &ZetaConfig, count: usize) -> Vec<Pass> {
    let first = count.min(config.levels[0].training_images);
    let level = [(Phase::LearnColumns, first), (Phase::LearnTam, first), (Phase::Group, 0)];
    let level = level.map(|(phase, images)| Pass { phase, epoch: 0, images });
    let top = |epoch| Pass { phase: Phase::LearnTop, epoch, images: count };
    level.into_iter().chain((0..config.top.epochs).map(top)).collect()
}

/// Several times the cycles that a working core can go without taking a beat: it empties a
/// pipeline of images, or groups a full column memory.
pub(super) fn patience(config: &ZetaConfig) -> u64 {
    let (level, top, image) = (&config.levels[0], &config.top, config.image);
    let columns = level.columns.capacity;
    let windows =
        level.window.scan_positions(image.width) * level.window.scan_positions(image.height);
    let window = columns.div_ceil(level.parallel_columns) + 8 * level.tam.look_back + 64;
    let top_node = 4 * top.capacity.div_ceil(top.parallel_matches) + 32 * config.classes;
    let grouping = (columns + level.groups.count) * (columns + 64);
    (16 * (windows * window + top_node + grouping) + 4096) as u64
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
