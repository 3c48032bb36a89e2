//! Which values of a file mean black and white.

use anyhow::{Context, Result, bail, ensure};

use super::values::Values;
use crate::{Dataset, PixelRange, ReadOptions};

/// Less common scales, believed only of data that often reaches the very top.
const FULL_SCALES: [f32; 9] = [3.0, 7.0, 15.0, 16.0, 31.0, 63.0, 100.0, 1023.0, 4095.0];
/// Rounding may leave a value this share of the span outside its range.
const SLACK: f64 = 1e-3;

/// The range that the user gave, or else the training data's, or else the file's own.
pub(super) fn choose(values: &Values, options: &ReadOptions) -> Result<PixelRange> {
    let cells = values.weighted();
    let (min, max) = cells
        .clone()
        .fold((f32::MAX, f32::MIN), |(min, max), (value, _)| (min.min(value), max.max(value)));
    let stray = |range| [min, max].into_iter().find(|&value| !holds(range, value));

    if let Some(range) = options.pixel_range {
        let range = PixelRange::new(range.lo, range.hi)?;
        if let Some(value) = stray(range) {
            bail!(
                "{}: the pixel {value} is outside --pixel-range {range}; correct it, or give a \
                 range that holds {min} to {max}",
                values.place_of(value)
            );
        }
        return Ok(range);
    }
    let evident = evident_range(cells, min, max);
    let Some(known) = &options.known else {
        return evident.with_context(|| {
            format!(
                "the pixels run from {min} ({}) to {max} ({}), which does not show their scale; \
                 correct any stray value, or give the scale with --pixel-range LO..HI",
                values.place_of(min),
                values.place_of(max)
            )
        });
    };
    let range = PixelRange::new(known.pixel_range.lo, known.pixel_range.hi)?;
    let narrower = evident.is_some_and(|own| own.span() <= range.span() / 2.0);
    let faint = min < max && f64::from(max - min) <= range.span() / 8.0;
    ensure!(
        stray(range).is_none() && !narrower && !faint,
        "the pixels run from {min} ({}) to {max} ({}), but the training data's scale was {range}; \
         correct any stray value, or give this file's scale with --pixel-range LO..HI",
        values.place_of(min),
        values.place_of(max)
    );
    Ok(range)
}

fn holds(range: PixelRange, value: f32) -> bool {
    let slack = SLACK * range.span();
    (range.lo.min(range.hi) - slack..=range.lo.max(range.hi) + slack).contains(&value.into())
}

/// Dark ink on a light ground has the same range as the reverse, and would be classified at random.
pub(super) fn refuse_negatives(images: &Dataset, options: &ReadOptions) -> Result<()> {
    let trained = options.known.as_ref().and_then(|known| known.mean_pixel);
    let (Some(trained), None) = (trained, options.pixel_range) else { return Ok(()) };
    let (own, range) = (images.mean_pixel(), images.pixel_range());
    ensure!(
        own.min(trained) > u8::MAX / 3 || own.max(trained) < u8::MAX / 3 * 2,
        "these images look like negatives of the training images: their mean pixel is {own} of 255, \
         against {trained}; invert them with --pixel-range {}..{}, or keep them with --pixel-range {range}",
        range.hi,
        range.lo
    );
    Ok(())
}

/// A usual range that the values fill. A few stray values must not be what decides it.
fn evident_range(
    cells: impl Iterator<Item = (f32, usize)>,
    min: f32,
    max: f32,
) -> Option<PixelRange> {
    let (mut total, mut negative, mut lit, mut bright, mut at_top) = (0, 0, 0, 0, 0);
    for (value, count) in cells {
        total += count;
        negative += count * usize::from(value < 0.0);
        lit += count * usize::from(value > 0.0);
        bright += count * usize::from(value > max / 8.0);
        at_top += count * usize::from(value == max);
    }
    let fits = |range| holds(range, min) && holds(range, max);
    if min <= -0.9 {
        return (fits(PixelRange::SIGNED_UNIT) && negative > total / 50)
            .then_some(PixelRange::SIGNED_UNIT);
    }
    let usual = [1.0, 255.0, 65535.0].into_iter().filter(|hi| max > hi / 2.0);
    let saturated = FULL_SCALES.into_iter().filter(|&hi| max == hi && at_top > total / 200);
    let mut ranges = usual.chain(saturated).map(|hi| PixelRange { lo: 0.0, hi: hi.into() });
    ranges.find(|&range| fits(range) && bright > lit / 10)
}

/// Maps `range` to 0..255, rounding halves up.
pub(super) fn apply(values: Values, range: PixelRange) -> Vec<u8> {
    // The excess over a half lifts decimal ties, such as -0.4 in -1..1, that binary stores low.
    const HALF: f64 = 0.500_01;
    let gain = 255.0 / (range.hi - range.lo);
    values.into_pixels(|value| ((f64::from(value) - range.lo) * gain + HALF) as u8)
}
