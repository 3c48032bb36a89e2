//! The labelled steps that a cla core trains on, or classifies.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use htm_config::ClaConfig;
use htm_config::cla::FieldKind;
use htm_data::series::Cell;
use htm_data::{Dataset, PixelRange, shuffled_order};
use htm_model::cla::{Input, Value};
use htm_model::{ModelFile, Table};
use htm_stream::{Feed, Scaling, Step, is_orderless};

use super::data::DEFAULT_HOLDOUT;
use super::source::{Images, SourceArgs};
use super::{Origin, TestArgs, TrainingArgs};

/// Steps to train on and to test on.
pub struct Samples {
    pub train: Vec<Step>,
    pub test: Option<Vec<Step>>,
    /// The training data in a few words.
    pub source: String,
    /// How the training rows were scaled.
    pub scaling: Scaling,
    /// Of vectors of bits from a file.
    pixel_range: Option<(f64, f64)>,
}

impl Samples {
    pub fn model(&self, tables: Vec<Table>) -> ModelFile {
        ModelFile { pixel_range: self.pixel_range, ..self.scaling.save(tables) }
    }
}

/// A classifier of one vector of bits takes the files of images, with a column for each bit.
fn as_images(config: &ClaConfig) -> Option<Images> {
    let [field] = &config.fields[..] else { return None };
    let classes = config.classifier.filter(|_| field.kind == FieldKind::Bits)?.classes;
    Some(Images {
        width: field.buckets,
        height: 1,
        classes,
        are_odours: true,
        is_sequence: !is_orderless(config),
    })
}

fn steps_of(set: &Dataset, positions: impl Iterator<Item = usize>, images: Images) -> Vec<Step> {
    let step = |(at, position): (usize, usize)| {
        let bits = Value::Bits(set.image(at).iter().map(|&pixel| pixel >= 128).collect());
        let label = set.labels().ok().map(|labels| labels[at]);
        Step {
            index: position as u64 + 1,
            timestamp: String::new(),
            value: Cell::Missing,
            label: label.map(|label| set.class_names()[usize::from(label)].clone()),
            known_classes: set.class_names().len(),
            input: Input { reset: at == 0 || !images.is_sequence, label, ..Input::new(vec![bits]) },
            notes: Vec::new(),
        }
    };
    (0..set.len()).zip(positions).map(step).collect()
}

impl SourceArgs {
    fn origin(&self) -> Origin<'_> {
        Origin {
            data: self.data.as_deref(),
            label_column: self.label_column.as_ref(),
            skip: 0,
            limit: self.limit.map(|limit| limit.get() as u64),
            seed: self.seed,
        }
    }

    pub(super) fn feed(&self, scaling: Scaling) -> Result<Feed> {
        self.refuse_image_options()?;
        self.series.feed(self.origin(), scaling)
    }

    fn refuse_image_options(&self) -> Result<()> {
        let has_none = self.label_offset.is_none() && self.pixel_range.is_none();
        ensure!(has_none, "--label-offset and --pixel-range are for images, not for a series");
        let has_none = self.noise.is_none() && self.presentations.is_none();
        ensure!(has_none, "--noise and --presentations are for built-in images, not for a series");
        Ok(())
    }

    /// A file's steps. Those in a free order are shuffled before they are cut, as images are.
    fn steps(
        &self,
        mut origin: Origin,
        scaling: Scaling,
        shuffle: bool,
    ) -> Result<(Vec<Step>, Scaling, String)> {
        self.refuse_image_options()?;
        let is_free = is_orderless(scaling.config());
        let shuffle = shuffle && is_free && !self.in_order;
        origin.limit = origin.limit.filter(|_| !shuffle || origin.data.is_none());
        let feed = self.series.feed(origin, scaling)?;
        let (source, series) = (feed.describe(), feed.load()?);
        let mut steps = series.steps;
        steps.iter_mut().for_each(|step| step.input.reset |= is_free);
        if shuffle {
            let order = shuffled_order(steps.len(), self.seed).into_iter();
            let order = order.take(self.limit.map_or(usize::MAX, NonZeroUsize::get));
            steps = order.map(|at| steps[at].clone()).collect();
        }
        Ok((steps, series.scaling, source))
    }

    fn test_steps(&self, origin: Origin, mut scaling: Scaling) -> Result<Vec<Step>> {
        // Once rewound, the scaling would take a range other than the one that the core learned.
        self.series.choose_ranges(&mut scaling)?;
        let (mut steps, ..) = self.steps(origin, scaling.rewound(), self.limit.is_some())?;
        if let Some(first) = steps.first_mut() {
            first.input.reset = true;
        }
        Ok(steps)
    }
}

impl TrainingArgs {
    /// Whether the user said how much data there is, by a file or a limit.
    pub fn is_sized(&self) -> bool {
        self.source.data.is_some() || self.source.limit.is_some()
    }

    pub fn samples(&self, config: &ClaConfig) -> Result<Samples> {
        let (source, mut scaling) = (&self.source, Scaling::new(config));
        if let Some(images) = as_images(config) {
            let sets = self.load(images)?;
            sets.train.labels()?;
            let PixelRange { lo, hi } = sets.train.pixel_range();
            scaling.class_names = sets.train.class_names().to_vec();
            return Ok(Samples {
                train: steps_of(&sets.train, 0.., images),
                test: sets.test.map(|test| steps_of(&test, 0.., images)),
                source: if sets.built_in { "built-in odours" } else { "vectors of bits" }.into(),
                scaling,
                pixel_range: (!sets.built_in).then_some((lo, hi)),
            });
        }
        ensure!(
            self.test_label_offset.is_none() && self.test_pixel_range.is_none(),
            "--test-label-offset and --test-pixel-range are for images, not for a series"
        );
        let (mut train, scaling, words) = source.steps(source.origin(), scaling, true)?;
        ensure!(
            config.classifier.is_none() || !scaling.class_names.is_empty(),
            "no row has a label; name their column with --label-column"
        );
        let is_built_in = source.data.is_none() && config.classifier.is_some();
        let test = match (&self.test, self.holdout.or(is_built_in.then_some(DEFAULT_HOLDOUT))) {
            (Some(path), _) => {
                let label_column = self.test_label_column.as_ref().or(source.label_column.as_ref());
                let origin = Origin { data: Some(path), label_column, ..source.origin() };
                Some(source.test_steps(origin, scaling.clone())?)
            }
            (None, Some(fraction)) => {
                let kept = htm_stream::before_holdout(train.len(), fraction)?;
                Some(train.split_off(kept))
            }
            (None, None) => None,
        };
        Ok(Samples { train, test, source: words, scaling, pixel_range: None })
    }
}

impl TestArgs {
    /// Whether the user named a file or a built-in series.
    pub fn names_series(&self) -> bool {
        self.file().is_some() || self.source.series.signal.is_some()
    }

    /// The series of a cla core.
    pub fn feed(&self, scaling: Scaling) -> Result<Feed> {
        self.source.feed(scaling)
    }

    pub fn samples(&self, model: &ModelFile) -> Result<Vec<Step>> {
        let config = model.config.cla()?;
        let Some(images) = as_images(config) else {
            return self.source.test_steps(self.source.origin(), Scaling::resume(model)?);
        };
        let set = self.load_as(images, model)?;
        Ok(steps_of(&set.images, set.positions.into_iter(), images))
    }
}
