//! Which images a command works on, and in what order.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use htm_config::ZetaConfig;
use htm_data::{Dataset, Known, LabelColumn, Odours, PixelRange, ReadOptions, Sdigit, Variation};
use htm_model::ModelFile;

use super::SeriesArgs;

const BUILT_IN_TRAINING_PER_CLASS: usize = 30;
const BUILT_IN_TESTS_PER_CLASS: usize = 20;
const ODOUR_PRESENTATIONS: usize = 7;
const ODOUR_NOISE: f64 = 0.1;
const DEFAULT_HOLDOUT: f64 = 0.2;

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
    noise: Option<f64>,
    /// How often each built-in odour or digit is shown in training [default: 7, or 30 digits]
    #[arg(long, value_name = "N", conflicts_with = "data")]
    presentations: Option<NonZeroUsize>,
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
}

impl From<&ZetaConfig> for Images {
    fn from(ZetaConfig { image, classes, .. }: &ZetaConfig) -> Images {
        Images { width: image.width, height: image.height, classes: *classes, are_odours: false }
    }
}

impl SourceArgs {
    fn check(&self, images: Images) -> Result<()> {
        ensure!(
            self.series == SeriesArgs::default(),
            "--column, --time-column, --range, --dates, --decimal and --signal are for a series, \
             which this core does not take"
        );
        ensure!(images.are_odours || self.noise.is_none(), "--noise is for the built-in odours");
        Ok(())
    }

    fn read_options(&self, images: Images) -> ReadOptions {
        ReadOptions {
            label_column: self.label_column.clone(),
            label_offset: self.label_offset,
            pixel_range: self.pixel_range,
            ..ReadOptions::new(images.width, images.height, images.classes)
        }
    }

    fn limit(&self) -> usize {
        self.limit.map_or(usize::MAX, NonZeroUsize::get)
    }

    /// Shuffles before it cuts, as the head of a file that is sorted by class is no fair sample.
    fn test_sample(&self, mut images: Dataset) -> TestSet {
        let mut positions = match self.limit() < images.len() && !self.in_order {
            true => images.shuffle(self.seed),
            false => (0..images.len()).collect(),
        };
        images.limit(self.limit());
        positions.truncate(images.len());
        TestSet { images, positions }
    }

    fn built_in_training(&self, images: Images) -> Result<Dataset> {
        let each = |usual| self.presentations.map_or(usual, NonZeroUsize::get);
        match images.are_odours {
            true => self.odours(images).train(each(ODOUR_PRESENTATIONS), self.noise()),
            false => digits(images)
                .train(each(BUILT_IN_TRAINING_PER_CLASS).saturating_mul(images.classes), self.seed),
        }
    }

    fn built_in_test(&self, images: Images) -> Result<Dataset> {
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

/// The data of a command that classifies with a saved model.
#[derive(clap::Args)]
pub struct TestArgs {
    #[command(flatten)]
    pub(super) source: SourceArgs,
}

impl TestArgs {
    pub fn file(&self) -> Option<&Path> {
        self.source.data.as_deref()
    }

    pub fn seed(&self) -> u64 {
        self.source.seed
    }

    pub fn load(&self, model: &ModelFile) -> Result<TestSet> {
        self.load_as(model.config.zeta()?.into(), model)
    }

    pub(super) fn load_as(&self, config: Images, model: &ModelFile) -> Result<TestSet> {
        let source = &self.source;
        source.check(config)?;
        let images = match &source.data {
            Some(path) => {
                let range =
                    model.pixel_range.map(|(lo, hi)| PixelRange::new(lo, hi)).transpose()?;
                let known = Known {
                    class_names: model.class_names.clone(),
                    pixel_range: range.unwrap_or(PixelRange::BYTE),
                    mean_pixel: model.mean_pixel,
                };
                htm_data::read(path, &source.read_options(config).matching(known))?
            }
            None => {
                let images = source.built_in_test(config)?;
                ensure!(
                    model.pixel_range.is_none() && model.class_names == images.class_names(),
                    "this model was not trained on the built-in digits or odours; give its images with --data FILE"
                );
                images
            }
        };
        Ok(source.test_sample(images))
    }
}

/// The data of a command that trains and then tests.
#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct TrainingArgs {
    #[command(flatten)]
    pub(super) source: SourceArgs,
    /// Images to test on
    #[arg(long, value_name = "FILE")]
    pub(super) test: Option<PathBuf>,
    /// Test on this fraction of each class, and train on the rest
    #[arg(long, value_name = "F", conflicts_with = "test", allow_negative_numbers = true)]
    pub(super) holdout: Option<f64>,
    /// The label column of --test [default: --label-column]
    #[arg(long, value_name = "COLUMN", requires = "test")]
    test_label_column: Option<LabelColumn>,
    /// The label offset of --test [default: --label-offset]
    #[arg(long, value_name = "N", allow_negative_numbers = true, requires = "test")]
    test_label_offset: Option<i32>,
    /// The pixel range of --test [default: that of the training data]
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true, requires = "test")]
    test_pixel_range: Option<PixelRange>,
}

/// Training and test images, shuffled and limited.
pub struct Sets {
    pub train: Dataset,
    /// `None` for a file that came with neither `--test` nor `--holdout`.
    pub test: Option<Dataset>,
    /// Whether `train` is the built-in set.
    pub built_in: bool,
}

impl Sets {
    /// The training data in a few words.
    pub fn describe(&self) -> String {
        let origin = if self.built_in { "built-in " } else { "" };
        let (images, classes) = (self.train.len(), self.train.class_names().len());
        format!("{images} {origin}images of {classes} classes")
    }
}

impl TrainingArgs {
    pub fn seed(&self) -> u64 {
        self.source.seed
    }

    pub fn load(&self, config: impl Into<Images>) -> Result<Sets> {
        let (source, config) = (&self.source, config.into());
        source.check(config)?;
        let built_in = source.data.is_none();
        let all = match &source.data {
            Some(path) => htm_data::read(path, &source.read_options(config))?,
            None => source.built_in_training(config)?,
        };
        let (mut train, test) = if let Some(fraction) = self.holdout {
            all.holdout(fraction, source.seed).map(|(train, test)| (train, Some(test)))?
        } else if let Some(path) = &self.test {
            let test = self.read_test(path, config, &all)?;
            (all, Some(test))
        } else {
            (all, built_in.then(|| source.built_in_test(config)).transpose()?)
        };
        if !source.in_order {
            train.shuffle(source.seed);
        }
        train.limit(source.limit());
        Ok(Sets { train, test: test.map(|test| source.test_sample(test).images), built_in })
    }

    fn read_test(&self, path: &Path, config: Images, train: &Dataset) -> Result<Dataset> {
        let shared = self.source.read_options(config);
        let options = ReadOptions {
            label_column: self.test_label_column.clone().or(shared.label_column.clone()),
            label_offset: self.test_label_offset.or(shared.label_offset),
            pixel_range: self.test_pixel_range,
            ..shared.matching(train.known())
        };
        // The reader's advice names the options of --data, which would not mend this file.
        htm_data::read(path, &options).map_err(|error| {
            let advice = format!("{error:#}").replace(" --label-", " --test-label-");
            anyhow!(advice.replace(" --pixel-range", " --test-pixel-range"))
        })
    }
}

/// The data of a command that chooses between designs, and so must never see a test set.
#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct ValidationArgs {
    #[command(flatten)]
    pub(super) source: SourceArgs,
    /// Score on this fraction of each class, and train on the rest
    #[arg(long, value_name = "F", default_value_t = DEFAULT_HOLDOUT, allow_negative_numbers = true)]
    holdout: f64,
}

impl ValidationArgs {
    /// The images to train on and to score on: the same that `train --holdout` takes.
    pub fn load(self, config: &ZetaConfig) -> Result<(Dataset, Dataset)> {
        let sets = self.into_training().load(config)?;
        Ok((sets.train, sets.test.expect("a holdout makes a test set")))
    }

    pub fn into_training(self) -> TrainingArgs {
        TrainingArgs {
            source: self.source,
            holdout: Some(self.holdout),
            test: None,
            test_label_column: None,
            test_label_offset: None,
            test_pixel_range: None,
        }
    }
}

impl From<TestArgs> for ValidationArgs {
    fn from(args: TestArgs) -> ValidationArgs {
        ValidationArgs { source: args.source, holdout: DEFAULT_HOLDOUT }
    }
}
