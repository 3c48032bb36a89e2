//! Sizes past which data is refused.

use anyhow::{Result, ensure};

/// Bytes in one line of a text file.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// Bytes in a text file, after decompression.
pub const MAX_TEXT_BYTES: u64 = 4 << 30;
/// Bytes in one PNG picture.
pub const MAX_PICTURE_BYTES: usize = 64 << 20;
/// Images in a set, and lines in a text file.
pub const MAX_IMAGES: usize = 1 << 24;
/// Pixels in all the images of a set together.
pub const MAX_PIXELS: usize = 1 << 30;
/// Classes in a set.
pub const MAX_CLASSES: usize = 65_000;
/// Lines of titles and headers above the first image.
pub const MAX_TITLE_LINES: usize = 100;

/// The pixels in one image, if that size is possible.
pub(crate) fn image_pixels(width: usize, height: usize) -> Result<usize> {
    let pixels = width.saturating_mul(height);
    ensure!(
        (1..=MAX_PIXELS).contains(&pixels),
        "an image of {width}x{height} is impossible: it needs 1 to {MAX_PIXELS} pixels"
    );
    Ok(pixels)
}

pub(crate) fn check_set_size(images: usize, pixels_each: usize) -> Result<()> {
    ensure!(
        images <= MAX_IMAGES && images.saturating_mul(pixels_each) <= MAX_PIXELS,
        "{images} images of {pixels_each} pixels are past the limit of {MAX_IMAGES} images and \
         {MAX_PIXELS} pixels in all; use fewer images"
    );
    Ok(())
}
