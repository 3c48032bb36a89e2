//! A set of images in memory, and the ways to reorder and split it.

use std::slice::ChunksExact;

use anyhow::{Context, Result, ensure};

use crate::random::{Random, Stream};
use crate::{Known, PixelRange, limits};

/// Grey images of one size, row by row, each with a class unless the set is unlabelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
    labels: Option<Vec<u16>>,
    class_names: Vec<String>,
    pixel_range: PixelRange,
    files: Vec<String>,
}

impl Dataset {
    /// A set of whole images. `labels`, one an image, index `class_names`.
    pub fn new(
        width: usize,
        height: usize,
        pixels: Vec<u8>,
        labels: Option<Vec<u16>>,
        class_names: Vec<String>,
        pixel_range: PixelRange,
    ) -> Result<Self> {
        let each = limits::image_pixels(width, height)?;
        ensure!(
            pixels.len().is_multiple_of(each),
            "{} pixels are not whole {width}x{height} images",
            pixels.len()
        );
        if let Some(labels) = &labels {
            let (images, classes) = (pixels.len() / each, class_names.len());
            ensure!(labels.len() == images, "{images} images have {} labels", labels.len());
            ensure!(
                labels.iter().all(|&label| usize::from(label) < classes),
                "a label is past the {classes} class names"
            );
        }
        Ok(Self { width, height, pixels, labels, class_names, pixel_range, files: Vec::new() })
    }

    /// Says which file each image came from.
    pub(crate) fn with_files(self, files: Vec<String>) -> Self {
        Self { files, ..self }
    }

    /// Each image's file, within its folder. Empty unless the set was read from a folder.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// Pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Rows in an image.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.pixels.len() / self.image_len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.pixels.is_empty()
    }

    /// Every image, one after another.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// One image. Panics if `index` is not below [`len`](Self::len).
    pub fn image(&self, index: usize) -> &[u8] {
        &self.pixels[index * self.image_len()..][..self.image_len()]
    }

    /// The images in order.
    pub fn images(&self) -> ChunksExact<'_, u8> {
        self.pixels.chunks_exact(self.image_len())
    }

    /// Each image's index into [`class_names`](Self::class_names); an error if unlabelled.
    pub fn labels(&self) -> Result<&[u16]> {
        self.labels.as_deref().context("the images have no labels, which training and scoring need")
    }

    /// The name of each class, by index.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// The values in the source that became 0 and 255.
    pub fn pixel_range(&self) -> PixelRange {
        self.pixel_range
    }

    /// The mean of all pixels, which shows whether the background is dark or light.
    pub fn mean_pixel(&self) -> u8 {
        let sum: u64 = self.pixels.iter().map(|&pixel| u64::from(pixel)).sum();
        (sum / self.pixels.len().max(1) as u64) as u8
    }

    /// What test data has to match, if this is the training data.
    pub fn known(&self) -> Known {
        let (class_names, mean_pixel) = (self.class_names.clone(), Some(self.mean_pixel()));
        Known { class_names, pixel_range: self.pixel_range, mean_pixel }
    }

    /// Reorders the images, and gives each one's former index. The order depends only on `seed`
    /// and the number of images.
    pub fn shuffle(&mut self, seed: u64) -> Vec<usize> {
        let order = crate::shuffled_order(self.len(), seed);
        *self = self.select(&order);
        order
    }

    /// Keeps at most the first `count` images, and every class name.
    pub fn limit(&mut self, count: usize) {
        self.pixels.truncate(count.saturating_mul(self.image_len()));
        if let Some(labels) = &mut self.labels {
            labels.truncate(count);
        }
        self.files.truncate(count);
    }

    /// The first `count` images and the rest, each in order. Panics if there are fewer.
    pub fn split_at(&self, count: usize) -> (Self, Self) {
        let all = Vec::from_iter(0..self.len());
        let (first, rest) = all.split_at(count);
        (self.select(first), self.select(rest))
    }

    /// Splits into `(train, test)`, drawing `fraction` of each class at random for the test.
    ///
    /// The training part keeps its order. The test part is shuffled, so that a
    /// [`limit`](Self::limit) on it is a fair sample.
    pub fn holdout(&self, fraction: f64, seed: u64) -> Result<(Self, Self)> {
        ensure!(
            fraction > 0.0 && fraction < 1.0,
            "--holdout must be above 0 and below 1, as in 0.2, not {fraction}"
        );
        let (labels, total) = (self.labels()?, self.len());
        let count = (fraction * total as f64).round() as usize;
        ensure!(
            count > 0 && count < total,
            "--holdout {fraction} of {total} images leaves {} to train and {count} to test; both need at least one",
            total - count
        );
        let order = Random::new(seed, Stream::Holdout).permutation(total);
        let mut by_class = order.clone();
        by_class.sort_by_key(|&image| labels[image]);
        let mut held = vec![false; total];
        for pick in 0..count as u64 {
            let evenly_spaced = (2 * pick + 1) * total as u64 / (2 * count as u64);
            held[by_class[evenly_spaced as usize]] = true;
        }
        let train: Vec<_> = (0..total).filter(|&image| !held[image]).collect();
        let test: Vec<_> = order.into_iter().filter(|&image| held[image]).collect();
        Ok((self.select(&train), self.select(&test)))
    }

    /// Every image at every whole-pixel position that keeps all its non-zero pixels in the frame.
    pub fn translations(&self) -> Result<Self> {
        let (mut sources, mut shifts) = (Vec::new(), Vec::new());
        for (index, image) in self.images().enumerate() {
            let ink = || (0..image.len()).filter(|&at| image[at] != 0);
            let room = |place: &dyn Fn(usize) -> usize, side: usize| {
                let before = ink().map(place).min().unwrap_or(0);
                let after = ink().map(place).max().map_or(0, |last| side - 1 - last);
                -(before as isize)..=after as isize
            };
            let across = room(&|at| at % self.width, self.width);
            for down in room(&|at| at / self.width, self.height) {
                shifts.extend(across.clone().map(|right| down * self.width as isize + right));
            }
            limits::check_set_size(shifts.len(), self.image_len())?;
            sources.resize(shifts.len(), index);
        }
        let mut moved = self.select(&sources);
        for (image, shift) in moved.pixels.chunks_exact_mut(self.image_len()).zip(shifts) {
            // Only background wraps round.
            image.rotate_right(shift.rem_euclid(image.len() as isize) as usize);
        }
        Ok(moved)
    }

    fn image_len(&self) -> usize {
        self.width * self.height
    }

    fn select(&self, indices: &[usize]) -> Self {
        Self {
            pixels: indices.iter().map(|&index| self.image(index)).collect::<Vec<_>>().concat(),
            labels: self
                .labels
                .as_ref()
                .map(|labels| indices.iter().map(|&index| labels[index]).collect()),
            class_names: self.class_names.clone(),
            files: indices.iter().filter_map(|&index| self.files.get(index).cloned()).collect(),
            ..*self
        }
    }
}
