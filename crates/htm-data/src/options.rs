//! What the caller says about a file.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

use crate::limits;

/// The values in a file that become the pixels 0 and 255. Written `LO..HI`; with LO above HI,
/// the images are inverted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelRange {
    /// Becomes 0.
    pub lo: f64,
    /// Becomes 255.
    pub hi: f64,
}

impl PixelRange {
    /// `0..255`: pixels are taken as they are.
    pub const BYTE: Self = Self { lo: 0.0, hi: 255.0 };
    /// `0..1`.
    pub const UNIT: Self = Self { lo: 0.0, hi: 1.0 };
    /// `-1..1`, as in USPS.
    pub const SIGNED_UNIT: Self = Self { lo: -1.0, hi: 1.0 };

    /// A range with two different, finite ends.
    pub fn new(lo: f64, hi: f64) -> Result<Self> {
        ensure!(
            lo != hi && (hi - lo).is_finite(),
            "a pixel range needs two different, finite ends, not {lo}..{hi}"
        );
        Ok(Self { lo, hi })
    }

    pub(crate) fn span(self) -> f64 {
        (self.hi - self.lo).abs()
    }
}

impl fmt::Display for PixelRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}..{}", self.lo, self.hi)
    }
}

impl FromStr for PixelRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (lo, hi) = text
            .split_once("..")
            .and_then(|(lo, hi)| Some((lo.trim().parse().ok()?, hi.trim().parse().ok()?)))
            .with_context(|| {
                format!("{text:?} is not a pixel range; write LO..HI, as in 0..255 or -1..1")
            })?;
        Self::new(lo, hi)
    }
}

/// Where a table keeps its labels. Written `first`, `last` or a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LabelColumn {
    /// Before the pixels, and after an index column if there is one.
    First,
    /// After the pixels.
    Last,
    /// Under this name in the header, in any letter case.
    Named(String),
}

impl FromStr for LabelColumn {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "the label column is first, last or a name in the header");
        Ok(match text.trim().to_lowercase().as_str() {
            "first" => Self::First,
            "last" => Self::Last,
            name => Self::Named(name.to_owned()),
        })
    }
}

/// How the training data was read, which test data has to match.
#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    /// The name of each class, by index.
    pub class_names: Vec<String>,
    /// The scale of the training file.
    pub pixel_range: PixelRange,
    /// The [mean](crate::Dataset::mean_pixel) of the training images, where it is known.
    pub mean_pixel: Option<u8>,
}

/// What [`read`](crate::read) expects of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadOptions {
    /// Pixels in a row.
    pub width: usize,
    /// Rows in an image.
    pub height: usize,
    /// The most classes that the core holds.
    pub max_classes: usize,
    /// `--label-column`; found from the file if `None`.
    pub label_column: Option<LabelColumn>,
    /// `--label-offset`: added to every label, all of which must then be numbers.
    pub label_offset: Option<i32>,
    /// `--pixel-range`: the scale of this file, even if `known` has another.
    pub pixel_range: Option<PixelRange>,
    /// `None` for training data, which must have labels. Test data may lack them.
    pub known: Option<Known>,
}

impl ReadOptions {
    /// Options for training data, with everything else found from the file.
    pub fn new(width: usize, height: usize, max_classes: usize) -> Self {
        Self {
            width,
            height,
            max_classes,
            label_column: None,
            label_offset: None,
            pixel_range: None,
            known: None,
        }
    }

    /// These options for test data, to go with a training set or a saved model.
    #[must_use]
    pub fn matching(&self, known: Known) -> Self {
        Self { known: Some(known), ..self.clone() }
    }

    pub(crate) fn pixels(&self) -> usize {
        self.width * self.height
    }

    /// The images in an array of this shape, if they have the expected size.
    pub(crate) fn count_images(&self, shape: &[usize]) -> Result<usize> {
        let count = match *shape {
            [count, pixels] if pixels == self.pixels() => count,
            [count, height, width] | [count, height, width, 1] | [count, 1, height, width] => {
                self.check_size(width, height).map(|()| count)?
            }
            _ => bail!(
                "the sizes {shape:?} are not grey images of {}; use a config of the file's image size",
                self.size()
            ),
        };
        ensure!(count > 0, "the file is empty: its header counts no images");
        limits::check_set_size(count, self.pixels()).map(|()| count)
    }

    pub(crate) fn check_size(&self, width: usize, height: usize) -> Result<()> {
        ensure!(
            (width, height) == (self.width, self.height),
            "the images are {width}x{height}, but the config expects {}; use a config of the file's image size",
            self.size()
        );
        Ok(())
    }

    /// The expected size, for messages.
    pub(crate) fn size(&self) -> String {
        format!("{}x{} = {} pixels", self.width, self.height, self.pixels())
    }
}
