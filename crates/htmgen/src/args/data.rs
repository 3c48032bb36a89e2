//! Which images a command works on, and in what order.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use htm_config::ZetaConfig;
use htm_data::{Dataset, Known, LabelColumn, PixelRange, ReadOptions};
use htm_model::ModelFile;
use htm_stream::before_holdout;

use super::source::{Images, SourceArgs, TestSet};

pub(super) const DEFAULT_HOLDOUT: f64 = 0.2;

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
        Ok(source.test_sample(images, config))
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
    pub(super) test_label_column: Option<LabelColumn>,
    /// The label offset of --test [default: --label-offset]
    #[arg(long, value_name = "N", allow_negative_numbers = true, requires = "test")]
    pub(super) test_label_offset: Option<i32>,
    /// The pixel range of --test [default: that of the training data]
    #[arg(long, value_name = "LO..HI", allow_hyphen_values = true, requires = "test")]
    pub(super) test_pixel_range: Option<PixelRange>,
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
            let (train, test) = match config.is_sequence {
                true => all.split_at(before_holdout(all.len(), fraction)?),
                false => all.holdout(fraction, source.seed)?,
            };
            (train, Some(test))
        } else if let Some(path) = &self.test {
            let test = self.read_test(path, config, &all)?;
            (all, Some(test))
        } else {
            (all, built_in.then(|| source.built_in_test(config)).transpose()?)
        };
        if source.shuffles(config) {
            train.shuffle(source.seed);
        }
        train.limit(source.limit());
        Ok(Sets { train, test: test.map(|test| source.test_sample(test, config).images), built_in })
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
