//! SDIGIT: printed digits under random translation, scale and rotation.
//!
//! Only `+ - * /`, square roots and rounding are used. IEEE 754 fixes their results, so every
//! platform draws the same pixels.

mod glyphs;

use anyhow::{Result, ensure};

use crate::limits::{self, MAX_CLASSES};
use crate::random::{Random, Stream};
use crate::{Dataset, PixelRange};
use glyphs::{Point, Segment};

/// Half an unscaled glyph's width and height, as fractions of the image's.
const GLYPH_HALF_SIZE: Point = [0.19, 0.28];
/// The pen's radius, as a fraction of the image's shorter side.
const PEN_RADIUS: f64 = 0.04;
/// In pixels. A finer pen would leave small images nearly blank.
const LEAST_PEN_RADIUS: f64 = 0.5;

/// How far patterns depart from their glyph. Each amount is drawn uniformly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variation {
    /// The share, 0 to 1, of the room around the glyph over which it moves.
    pub translation: f64,
    /// Width and height are each multiplied by 1 plus or minus up to this, 0 to 0.9.
    pub scale: f64,
    /// The largest turn either way, 0 to 90.
    pub rotation_degrees: f64,
}

impl Variation {
    /// Upright, centred glyphs: the primary patterns.
    pub const NONE: Self = Self { translation: 0.0, scale: 0.0, rotation_degrees: 0.0 };
    /// Nearly centred and upright, as digits cut from a page are. A few hundred teach a small core.
    pub const MILD: Self = Self { translation: 0.25, scale: 0.15, rotation_degrees: 15.0 };
}

impl Default for Variation {
    /// Makes nearest neighbour at 16x16 score about as it does in the thesis.
    fn default() -> Self {
        Self { translation: 1.0, scale: 0.3, rotation_degrees: 40.0 }
    }
}

/// The built-in data set. Image `i` has class `i % classes`, and a longer set extends a shorter.
///
/// ```
/// let digits = htm_data::Sdigit::new(16, 16, 10);
/// let (train, test) = (digits.train(250, 1)?, digits.test(1000, 1)?);
/// assert_eq!(train.labels()?[..3], [0, 1, 2]);
/// assert_ne!(train.image(0), test.image(0));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sdigit {
    /// Pixels in a row.
    pub width: usize,
    /// Rows in an image.
    pub height: usize,
    /// The first ten classes are the digits; the rest are generated runes.
    pub classes: usize,
    /// How much the patterns of a class differ.
    pub variation: Variation,
}

impl Sdigit {
    /// A generator with the default variation.
    pub fn new(width: usize, height: usize, classes: usize) -> Self {
        Self { width, height, classes, variation: Variation::default() }
    }

    /// `count` training images.
    pub fn train(&self, count: usize, seed: u64) -> Result<Dataset> {
        self.draw(count, Random::new(seed, Stream::SdigitTrain))
    }

    /// `count` test images, independent of the training images of any seed.
    pub fn test(&self, count: usize, seed: u64) -> Result<Dataset> {
        self.draw(count, Random::new(seed, Stream::SdigitTest))
    }

    fn draw(&self, count: usize, mut random: Random) -> Result<Dataset> {
        let each = limits::image_pixels(self.width, self.height)?;
        limits::check_set_size(count, each)?;
        ensure!(
            (1..=MAX_CLASSES).contains(&self.classes),
            "SDIGIT has 1 to {MAX_CLASSES} classes, not {}",
            self.classes
        );
        let Variation { translation, scale, rotation_degrees } = self.variation;
        for (name, value, most) in [
            ("translation", translation, 1.0),
            ("scale", scale, 0.9),
            ("rotation", rotation_degrees, 90.0),
        ] {
            ensure!(
                (0.0..=most).contains(&value),
                "SDIGIT's {name} must be 0 to {most}, not {value}"
            );
        }

        let labels: Vec<u16> = (0..count).map(|index| (index % self.classes) as u16).collect();
        let outlines: Vec<_> = glyphs::outlines().take(self.classes.min(count)).collect();
        let mut pixels = vec![0; count * each];
        for (image, &class) in pixels.chunks_exact_mut(each).zip(&labels) {
            let mut outline = outlines[usize::from(class)].clone();
            self.place(outline.as_flattened_mut(), &mut random);
            for segment in outline {
                self.stroke(image, segment);
            }
        }
        let names = (0..self.classes).map(|class| class.to_string()).collect();
        Dataset::new(self.width, self.height, pixels, Some(labels), names, PixelRange::BYTE)
    }

    fn pen_radius(&self) -> f64 {
        (PEN_RADIUS * self.width.min(self.height) as f64).max(LEAST_PEN_RADIUS)
    }

    /// Scales, turns and moves a glyph's points into pixel coordinates.
    fn place(&self, points: &mut [Point], random: &mut Random) {
        let half_size =
            GLYPH_HALF_SIZE.map(|half| half * (1.0 + self.variation.scale * random.signed_unit()));
        let (sin, cos) = sin_cos(self.variation.rotation_degrees * random.signed_unit());
        for point in points.iter_mut() {
            let [x, y] = [0, 1].map(|axis| point[axis] * half_size[axis]);
            *point =
                [(x * cos - y * sin) * self.width as f64, (x * sin + y * cos) * self.height as f64];
        }
        for (axis, side) in [self.width as f64, self.height as f64].into_iter().enumerate() {
            let least = points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min);
            let most = points.iter().map(|point| point[axis]).fold(f64::MIN, f64::max);
            let room = ((side - (most - least)) / 2.0 - self.pen_radius()).max(0.0);
            let shift = (side - least - most) / 2.0
                + room * self.variation.translation * random.signed_unit();
            points.iter_mut().for_each(|point| point[axis] += shift);
        }
    }

    /// Draws with a round pen whose edge fades over one pixel.
    fn stroke(&self, image: &mut [u8], [from, to]: Segment) {
        let reach = self.pen_radius() + 0.5;
        let touched = |axis: usize, side: usize| {
            (from[axis].min(to[axis]) - reach) as usize
                ..side.min((from[axis].max(to[axis]) + reach) as usize + 1)
        };
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        for row in touched(1, self.height) {
            for column in touched(0, self.width) {
                let (x, y) = (column as f64 + 0.5 - from[0], row as f64 + 0.5 - from[1]);
                let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
                let (x, y) = (x - along * dx, y - along * dy);
                let ink = (reach - (x * x + y * y).sqrt()).clamp(0.0, 1.0);
                let pixel = &mut image[row * self.width + column];
                *pixel = (*pixel).max((ink * 255.0 + 0.5) as u8);
            }
        }
    }
}

/// By Taylor series, as each platform's own sine rounds differently.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let angle = degrees * (std::f64::consts::PI / 180.0);
    let (mut sin, mut cos, mut term) = (0.0, 0.0, 1.0);
    for power in (1..16).step_by(2).map(f64::from) {
        cos += term;
        term *= angle / power;
        sin += term;
        term *= -angle / (power + 1.0);
    }
    (sin, cos)
}
