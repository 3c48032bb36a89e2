//! Where a command's images come from: one file, or the built-in set.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use htm_config::ZetaConfig;
use htm_data::{Dataset, LabelColumn, Odours, PixelRange, ReadOptions, Sdigit, Variation};

use super::SeriesArgs;

const BUILT_IN_TRAINING_PER_CLASS: usize = 30;
const BUILT_IN_TESTS_PER_CLASS: usize = 20;
const ODOUR_PRESENTATIONS: usize = 7;
const ODOUR_NOISE: f64 = 0.1;

/// One file of images, or the built-in set.
#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub(super) struct SourceArgs {
    /// Images as CSV, USPS text, LIBSVM, MNIST IDX, NumPy or a folder of PNGs; or a series as CSV [default: built in]
    #[arg(long, value_name = "FILE")]
    pub(super) data: Option<PathBuf>,
    /// Use at most this many images of each file, after shuffling
    #[arg(long, value_name = "N")]
    pub(super) limit: Option<NonZeroUsize>,
    /// Decides every random choice
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub(super) seed: u64,
    /// Take the images in file order
    #[arg(long)]
    pub(super) in_order: bool,
    /// Where the labels are: first, last or a name in the header
    #[arg(long, value_name = "COLUMN", requires = "data")]
    pub(super) label_column: Option<LabelColumn>,
    /// Add this to every label
    #[arg(long, value_name = "N", allow_negative_numbers = true, requires = "data")]
    pub(super) label_offset: Option<i32>,
    /// The values in --data that mean 0 and 255, as in -1..1
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true, requires = "data")]
    pub(super) pixel_range: Option<PixelRange>,
    /// The share of a built-in odour's bits that are flipped [default: 0.1]
    #[arg(long, value_name = "SHARE", conflicts_with = "data", allow_negative_numbers = true)]
    pub(super) noise: Option<f64>,
    /// How often each built-in odour or digit is shown in training [default: 7, or 30 digits]
    #[arg(long, value_name = "N", conflicts_with = "data")]
    pub(super) presentations: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(super) series: SeriesArgs,
}

/// What a core takes for an image.
#[derive(Clone, Copy)]
pub struct Images {
    pub width: usize,
    pub height: usize,
    pub classes: usize,
    /// Whether the built-in set is odours, and not digits.
    pub are_odours: bool,
    /// Whether a class depends on the images before, so that none may be shuffled.
    pub is_sequence: bool,
}

impl From<&ZetaConfig> for Images {
    fn from(ZetaConfig { image, classes, .. }: &ZetaConfig) -> Images {
        Images {
            width: image.width,
            height: image.height,
            classes: *classes,
            are_odours: false,
            is_sequence: false,
        }
    }
}

impl SourceArgs {
    pub(super) fn check(&self, images: Images) -> Result<()> {
        ensure!(
            self.series == SeriesArgs::default(),
            "--column, --time-column, --range, --dates, --decimal and --signal are for a series, \
             which this core does not take"
        );
        ensure!(images.are_odours || self.noise.is_none(), "--noise is for the built-in odours");
        Ok(())
    }

    pub(super) fn read_options(&self, images: Images) -> ReadOptions {
        ReadOptions {
            label_column: self.label_column.clone(),
            label_offset: self.label_offset,
            pixel_range: self.pixel_range,
            ..ReadOptions::new(images.width, images.height, images.classes)
        }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit.map_or(usize::MAX, NonZeroUsize::get)
    }

    pub(super) fn shuffles(&self, images: Images) -> bool {
        !self.in_order && !images.is_sequence
    }

    /// Shuffles before it cuts, as the head of a file that is sorted by class is no fair sample.
    pub(super) fn test_sample(&self, mut images: Dataset, config: Images) -> TestSet {
        let mut positions = match self.limit() < images.len() && self.shuffles(config) {
            true => images.shuffle(self.seed),
            false => (0..images.len()).collect(),
        };
        images.limit(self.limit());
        positions.truncate(images.len());
        TestSet { images, positions }
    }

    pub(super) fn built_in_training(&self, images: Images) -> Result<Dataset> {
        let each = |usual| self.presentations.map_or(usual, NonZeroUsize::get);
        match images.are_odours {
            true => self.odours(images).train(each(ODOUR_PRESENTATIONS), self.noise()),
            false => digits(images)
                .train(each(BUILT_IN_TRAINING_PER_CLASS).saturating_mul(images.classes), self.seed),
        }
    }

    pub(super) fn built_in_test(&self, images: Images) -> Result<Dataset> {
        match images.are_odours {
            true => self.odours(images).test(BUILT_IN_TESTS_PER_CLASS, self.noise()),
            false => digits(images).test(BUILT_IN_TESTS_PER_CLASS * images.classes, self.seed),
        }
    }

    fn odours(&self, images: Images) -> Odours {
        Odours::new(images.width, images.classes, self.seed)
    }

    fn noise(&self) -> f64 {
        self.noise.unwrap_or(ODOUR_NOISE)
    }
}

fn digits(images: Images) -> Sdigit {
    let digits = Sdigit::new(images.width, images.height, images.classes);
    Sdigit { variation: Variation::MILD, ..digits }
}

/// Images to classify.
pub struct TestSet {
    pub images: Dataset,
    /// Each image's index in its source.
    pub positions: Vec<usize>,
}
