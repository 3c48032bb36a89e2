//! From pixels to windows of elements: quantising, zero padding, the filter and the positions.

use std::ops::RangeInclusive;

use htm_config::{Filter, Image, Level};

/// How far every window is moved, as (down, right).
pub type Translation = (isize, isize);

/// The windows in their own places.
pub const UNMOVED: Translation = (0, 0);

/// The moves that the top node's training takes in turn.
pub const TRANSLATIONS: [Translation; 5] = [UNMOVED, (0, 1), (0, -1), (1, 0), (-1, 0)];

/// The longest row of a window. Copying this many is one vector move; the next row overwrites the
/// excess.
const ROW_COPY: usize = 16;

/// The values that an element can take.
pub fn element_range(image: &Image, level: &Level) -> RangeInclusive<i16> {
    let brightest = (1 << image.pixel_bits) - 1;
    match level.filter {
        Filter::None => 0..=brightest,
        Filter::Sobel => -brightest..=brightest,
    }
}

/// Cuts images into windows.
///
/// An image is filtered once, on a canvas with room for the padding and for any translation. A
/// window is then a fixed pattern of offsets from its origin on that canvas.
#[derive(Clone, Debug)]
pub struct Windows {
    image: Image,
    level: Level,
    reach: usize,
    margin: usize,
    pitch: usize,
    plane: usize,
    /// The elements in a row of a window, and where each row starts.
    side: usize,
    rows: Vec<usize>,
}

impl Windows {
    /// The windows of `level` over `image`, for translations of one pixel.
    pub fn new(image: &Image, level: &Level) -> Self {
        Self::with_reach(image, level, 1)
    }

    /// The same for translations of up to `reach` pixels.
    pub fn with_reach(image: &Image, level: &Level, reach: usize) -> Self {
        let margin = level.window.pad + reach;
        let pitch = image.width + 2 * margin;
        let plane = pitch * (image.height + 2 * margin);
        let (planes, side) = match level.filter {
            Filter::None => (1, level.window.size),
            Filter::Sobel => (2, level.window.size - 2),
        };
        let rows =
            (0..planes).flat_map(|n| (0..side).map(move |y| n * plane + y * pitch)).collect();
        Self { image: *image, level: level.clone(), reach, margin, pitch, plane, side, rows }
    }

    /// The elements of each window that infers, window after window in raster order.
    ///
    /// # Panics
    /// If `pixels` is not the size of an image.
    pub fn strided(&self, pixels: &[u8], translation: Translation) -> Vec<i16> {
        self.cut(pixels, self.level.window.stride, translation)
    }

    /// The same at stride 1: the windows of a raster scan.
    pub fn scan(&self, pixels: &[u8]) -> Vec<i16> {
        self.cut(pixels, 1, UNMOVED)
    }

    /// The windows in a row of [`Self::scan`].
    pub fn scan_width(&self) -> usize {
        self.level.window.scan_positions(self.image.width)
    }

    fn cut(&self, pixels: &[u8], stride: usize, (down, right): Translation) -> Vec<i16> {
        assert!(down.abs().max(right.abs()) <= self.reach as isize, "the translation is too far");
        let mut canvas = self.filter(pixels);
        canvas.extend([0; ROW_COPY]);
        let origins = |extent, moved: isize| {
            let first = self.reach.wrapping_add_signed(moved);
            (first..first + self.level.window.scan_positions(extent)).step_by(stride)
        };
        let (rows, columns) = (origins(self.image.height, down), origins(self.image.width, right));
        let count = rows.len() * columns.len() * self.level.elements();
        let (mut elements, mut next) = (vec![0; count + ROW_COPY], 0);
        for y in rows {
            for x in columns.clone() {
                let window = &canvas[y * self.pitch + x..];
                for &row in &self.rows {
                    elements[next..next + ROW_COPY].copy_from_slice(&window[row..row + ROW_COPY]);
                    next += self.side;
                }
            }
        }
        elements.truncate(count);
        elements
    }

    fn filter(&self, pixels: &[u8]) -> Vec<i16> {
        assert_eq!(pixels.len(), self.image.pixels(), "the image has the wrong size");
        let mut canvas = vec![0; self.plane];
        let rows = canvas.chunks_exact_mut(self.pitch).skip(self.margin);
        for (row, pixels) in rows.zip(pixels.chunks_exact(self.image.width)) {
            for (cell, pixel) in row[self.margin..].iter_mut().zip(pixels) {
                *cell = i16::from(pixel >> (8 - self.image.pixel_bits));
            }
        }
        match self.level.filter {
            Filter::None => canvas,
            Filter::Sobel => sobel(&canvas, self.pitch),
        }
    }
}

/// A plane of horizontal gradients, then one of vertical gradients. Each is stored at the top left
/// of its 3x3 pixels. Those that wrap round the right edge lie in no window.
fn sobel(canvas: &[i16], pitch: usize) -> Vec<i16> {
    let count = canvas.len() - 2 * pitch - 2;
    let tap = |y: usize, x: usize| &canvas[y * pitch + x..][..count];
    let (nw, n, ne, w) = (tap(0, 0), tap(0, 1), tap(0, 2), tap(1, 0));
    let (e, sw, s, se) = (tap(1, 2), tap(2, 0), tap(2, 1), tap(2, 2));
    let mut planes = vec![0; 2 * canvas.len()];
    let (gx, gy) = planes.split_at_mut(canvas.len());
    let (gx, gy) = (&mut gx[..count], &mut gy[..count]);
    for i in 0..count {
        gx[i] = (ne[i] + 2 * e[i] + se[i] - nw[i] - 2 * w[i] - sw[i]) / 4;
        gy[i] = (sw[i] + 2 * s[i] + se[i] - nw[i] - 2 * n[i] - ne[i]) / 4;
    }
    planes
}
